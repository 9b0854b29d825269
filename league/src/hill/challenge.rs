//! What happens when a warrior challenges a hill.

use ferromars_engine::tournament::Schedule;
use serde::Serialize;

use super::{Hill, Submission};
use crate::Result;
use crate::report::{Identity, Results, RoundRobin};

/// The report of a challenge.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Challenge {
    /// The standings, with both the challenger and the loser in them.
    #[serde(flatten)]
    pub round_robin: RoundRobin,
    /// Who challenged.
    pub challenger: Identity,
    /// Its place in those standings, from 1.
    pub rank: usize,
    /// Whether it stays on the hill.
    pub entered: bool,
    /// Who leaves, which is the challenger itself if it did not enter.
    pub pushed_off: Option<Identity>,
    /// The challenger's results against each member, best member first.
    #[serde(skip)]
    pub results: Vec<(Identity, Results)>,
}

impl Hill {
    /// Plays a challenger against the members, on a schedule of [its contest](Self::contest). Gives
    /// the report, and the hill that follows if the challenger entered. This hill is not changed.
    ///
    /// # Errors
    /// If its code is already on the hill, it cannot play a member, or the run is cancelled.
    pub fn challenge(
        &self,
        submission: Submission,
        schedule: &Schedule,
    ) -> Result<(Challenge, Option<Self>)> {
        let mut next = self.clone();
        let newcomer = next.members.len();
        next.add(submission)?;
        let mut round_robin = next.standings(schedule)?;

        let loser = round_robin.standings.get(self.size).cloned();
        let entered = loser.as_ref().is_none_or(|loser| loser.entrant != newcomer);
        if entered {
            for member in &mut next.members[..newcomer] {
                member.age += 1;
            }
            next.show_ages(&mut round_robin);
        }
        let above = round_robin
            .standings
            .iter()
            .take_while(|standing| standing.entrant != newcomer);
        let report = Challenge {
            challenger: (&next.members[newcomer].entrant).into(),
            rank: above.count() + 1,
            entered,
            pushed_off: loser.as_ref().map(|loser| loser.identity.clone()),
            results: results_of(newcomer, &round_robin),
            round_robin,
        };
        if let Some(loser) = loser {
            next.members.remove(loser.entrant);
        }
        Ok((report, entered.then_some(next)))
    }
}

/// One entrant's results against each of the others, in the order of the standings.
fn results_of(entrant: usize, round_robin: &RoundRobin) -> Vec<(Identity, Results)> {
    let mut by_opponent = vec![None; round_robin.standings.len()];
    for (own, opponent, results) in round_robin.matches.from_both_sides() {
        if own == entrant {
            by_opponent[opponent] = Some(results);
        }
    }
    let mut listed = Vec::new();
    for standing in &round_robin.standings {
        if let Some(results) = by_opponent[standing.entrant] {
            listed.push((standing.identity.clone(), results));
        }
    }
    listed
}

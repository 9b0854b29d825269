//! What happens when a warrior challenges a hill.

use std::time::SystemTime;

use ferromars_asm::text;
use ferromars_engine::Tally;
use serde::Serialize;

use super::{Event, Hill, Member, Refusal, Submission};
use crate::Result;
use crate::report::{Identity, RoundRobin};

/// The report of a challenge.
#[derive(Clone, Debug, Serialize)]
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
    /// Its player's own members that made way for it, by `;kill` or by the limit for each player.
    pub replaced: Vec<Identity>,
    /// Whether all this is only what would happen.
    pub dry_run: bool,
    /// The names on its `;kill` lines that are not of a named player's own members.
    #[serde(skip)]
    pub failed_kills: Vec<String>,
    /// The challenger's results against each member, best member first.
    #[serde(skip)]
    pub results: Vec<(Identity, Tally)>,
}

impl Challenge {
    /// The challenger's score.
    pub fn score(&self) -> f64 {
        self.round_robin.standings[self.rank - 1].score.mean
    }
}

impl Hill {
    /// The hill that would follow a challenge, and the report. `rank` gives a hill's standings.
    pub(super) fn challenge(
        &self,
        submission: Submission,
        time: SystemTime,
        rank: impl FnOnce(&Self) -> Result<RoundRobin>,
    ) -> Result<(Self, Challenge)> {
        let dry_run = submission.is_dry_run;
        self.check_is_new(&submission.entrant)?;
        self.check_may_replace(&submission)?;
        let id = submission.id.clone();
        let mut next = self.clone();
        let (replaced, failed_kills) = next.make_way(&submission);
        let newcomer = next.members.len();
        next.add(submission);
        let mut round_robin = rank(&next)?;

        let loser = round_robin.standings.get(self.policy.size).cloned();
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
            replaced,
            dry_run,
            failed_kills,
            results: round_robin.results_of(newcomer),
            round_robin,
        };

        next.record(&report, id, time);
        if let Some(loser) = loser {
            next.members.remove(loser.entrant);
        }
        next.entries -= u64::from(!entered);
        if entered {
            let is_gone = |old: &&Member| next.members.iter().all(|it| it.number() != old.number());
            next.displaced = Some(self.members.iter().filter(is_gone).cloned().collect());
        }
        Ok((next, report))
    }

    /// Anybody can type an author, so only a named player may replace a member.
    fn check_may_replace(&self, newcomer: &Submission) -> Result<()> {
        if newcomer.entrant.player().is_some() || self.oldest_to_replace(newcomer).is_none() {
            return Ok(());
        }
        let Identity { file, author, .. } = (&newcomer.entrant).into();
        Err(Refusal::NeedsPlayer { file, author }.into())
    }

    /// Takes off those of a newcomer's player's members that it kills, or has no room beside. Gives
    /// them, and the names on its `;kill` lines that are of none.
    fn make_way(&mut self, newcomer: &Submission) -> (Vec<Identity>, Vec<String>) {
        let may_kill = newcomer.entrant.player().is_some();
        let mut gone = Vec::new();
        let mut failed = Vec::new();
        for name in &newcomer.kills {
            let victims = self.members.extract_if(.., |member| {
                may_kill
                    && member.belongs_with(newcomer)
                    && text::decode(member.entrant.warrior_name()).trim() == name
            });
            let before = gone.len();
            gone.extend(victims);
            if gone.len() == before {
                failed.push(name.clone());
            }
        }
        while let Some(oldest) = self.oldest_to_replace(newcomer) {
            gone.push(self.members.remove(oldest));
        }
        (
            gone.iter().map(|member| (&member.entrant).into()).collect(),
            failed,
        )
    }

    /// Adds a challenge to the history, while the challenger is still the last member.
    fn record(&mut self, report: &Challenge, id: Option<String>, time: SystemTime) {
        let challenger = self.members.last().expect("it has been added");
        let replaced: Vec<_> = report.replaced.iter().map(Identity::label).collect();
        let mut event = Event {
            rank: Some(report.rank),
            score: Some(report.score()),
            entered: Some(report.entered),
            challenge: id,
            ..Event::new("challenge", time).about(challenger)
        };
        if report.entered {
            event.pushed_off = report.pushed_off.as_ref().map(Identity::label);
            event.replaced = (!replaced.is_empty()).then(|| replaced.join(", "));
            event.ranking = self.ranking(&report.round_robin);
        } else {
            event.file = None;
        }
        self.history.push(event);
    }
}

//! How a hill is run, and changing that.

use std::time::SystemTime;

use ferromars_engine::scoring::Scoring;
use serde::Serialize;

use super::{Event, Hill};
use crate::Result;
use crate::report::RoundRobin;

/// How a hill is run, besides its rules.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Policy {
    /// How its members are scored.
    pub scoring: Scoring,
    /// The most members that one player may have.
    pub per_player: Option<usize>,
    /// What its reports and its site are called.
    pub title: Option<String>,
}

/// The report of a change of policy.
#[derive(Clone, Debug, Serialize)]
pub struct Upgrade {
    /// The standings afterwards.
    #[serde(flatten)]
    pub standings: RoundRobin,
    /// What changed, each in a sentence.
    pub changes: Vec<String>,
}

impl Policy {
    fn changes_from(&self, old: &Self) -> Vec<String> {
        let mut changes = Vec::new();
        let Scoring {
            is_recursive,
            has_self_fights,
        } = self.scoring;
        if is_recursive != old.scoring.is_recursive {
            let system = if is_recursive { "recursive" } else { "flat" };
            changes.push(format!("Scores are {system}."));
        }
        if has_self_fights != old.scoring.has_self_fights {
            let who = if has_self_fights { "Each" } else { "No" };
            changes.push(format!("{who} warrior plays itself."));
        }
        if self.per_player != old.per_player {
            let most = self.per_player.map(|most| most.to_string());
            let most = most.as_deref().unwrap_or("any number");
            changes.push(format!(
                "From its next entry on, a player may have {most} of the warriors."
            ));
        }
        if let Some(title) = self.title.as_ref().filter(|_| self.title != old.title) {
            changes.push(format!("The hill is called {title}."));
        }
        changes
    }
}

impl Hill {
    /// The same members, of the same ages, under another policy. `rank` gives a hill's standings.
    pub(super) fn upgraded(
        self,
        policy: Policy,
        time: SystemTime,
        rank: impl Fn(&Self) -> Result<RoundRobin>,
    ) -> Result<(Self, Upgrade)> {
        let mut changes = policy.changes_from(&self.policy);
        let before = rank(&self)?;
        if changes.is_empty() {
            return Ok((
                self,
                Upgrade {
                    standings: before,
                    changes,
                },
            ));
        }
        let mut hill = Self { policy, ..self };
        let standings = rank(&hill)?;
        hill.history.push(Event {
            ranking: hill.ranking(&standings),
            ..Event::new("upgraded", time)
        });
        for new in &standings.standings {
            let old = before
                .standings
                .iter()
                .find(|old| old.entrant == new.entrant);
            if let Some(old) = old.filter(|old| old.rank != new.rank) {
                let name = new.identity.label();
                changes.push(format!(
                    "{name} moves from rank {} to {}.",
                    old.rank, new.rank
                ));
            }
        }
        Ok((hill, Upgrade { standings, changes }))
    }
}

//! How a hill is run, and changing that.

use std::time::SystemTime;

use ferromars_asm::text::counted;
use ferromars_engine::scoring::Scoring;
use serde::Serialize;

use super::history::date;
use super::{Event, Hill, Refusal};
use crate::Result;
use crate::report::{Identity, RoundRobin};

/// How a hill is run, besides its rules.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Policy {
    /// The warriors that it holds.
    pub size: usize,
    /// How its members are scored.
    pub scoring: Scoring,
    /// The most members that one player may have, if the keeper has chosen. 0 is any number.
    pub per_player: Option<usize>,
    /// What its reports and its site are called.
    pub title: Option<String>,
    /// From when it takes no more challenges.
    pub closes: Option<SystemTime>,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            size: 20,
            scoring: Scoring::default(),
            per_player: None,
            title: None,
            closes: None,
        }
    }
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
    /// The most members that one player may have, if there is a limit.
    pub fn most_per_player(&self) -> Option<usize> {
        self.per_player.filter(|&most| most > 0)
    }

    /// Its closing time, as in `2026-12-25T18:30:00Z`.
    pub fn closing_time(&self) -> Option<String> {
        self.closes.map(date)
    }

    /// Checks that it takes challenges at this `time`.
    ///
    /// # Errors
    /// If it has closed.
    pub fn check_is_open(&self, time: SystemTime) -> Result<()> {
        match self.closes.filter(|&closes| closes <= time) {
            Some(closes) => Err(Refusal::Closed { time: date(closes) }.into()),
            None => Ok(()),
        }
    }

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
            let most = self.most_per_player().map(|most| most.to_string());
            let most = most.as_deref().unwrap_or("any number");
            changes.push(format!(
                "From its next entry on, a player may have {most} of the warriors."
            ));
        }
        if let Some(title) = self.title.as_ref().filter(|_| self.title != old.title) {
            changes.push(format!("The hill is called {title}."));
        }
        if self.size != old.size {
            changes.push(format!("It holds {}.", counted(self.size, "warrior")));
        }
        if self.closes != old.closes {
            changes.push(match self.closing_time() {
                Some(time) => format!("It closes at {time}."),
                None => "It never closes.".into(),
            });
        }
        changes
    }
}

impl Hill {
    /// The members that there is room for, of the same ages, under another policy. `rank` gives a hill's standings.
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
        let everyone = rank(&hill)?;
        let surplus = hill.take_surplus(&everyone);
        let standings = rank(&hill)?;
        hill.history.push(Event {
            ranking: hill.ranking(&standings),
            ..Event::new("upgraded", time)
        });
        for member in &surplus {
            let name = Identity::from(&member.entrant).label();
            changes.push(format!("There is no room for {name}."));
            hill.history.push(Event::new("removed", time).about(member));
        }
        for new in &standings.standings {
            let old = before
                .standings
                .iter()
                .find(|old| old.identity.file == new.identity.file);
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

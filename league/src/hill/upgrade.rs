//! Changing a hill's customs.

use std::time::SystemTime;

use super::{Customs, Event, Hill};
use crate::report::{Identity, RoundRobin};

/// What an upgrade changed, each in a sentence.
pub type Changes = Vec<String>;

impl Hill {
    /// The same members, of the same ages, under these customs. Rank it, and then tell it so by
    /// [`Self::record_upgrade`].
    pub fn upgraded(&self, customs: Customs) -> (Self, Changes) {
        let mut changes = Vec::new();
        let before = self.customs();
        if customs.scoring.is_recursive != before.scoring.is_recursive {
            let system = if customs.scoring.is_recursive {
                "recursive"
            } else {
                "flat"
            };
            changes.push(format!("Scores are {system}."));
        }
        if customs.scoring.has_self_fights != before.scoring.has_self_fights {
            let who = if customs.scoring.has_self_fights {
                "Each"
            } else {
                "No"
            };
            changes.push(format!("{who} warrior plays itself."));
        }
        if customs.per_player != before.per_player {
            let most = customs
                .per_player
                .map_or("any number".into(), |most| most.to_string());
            changes.push(format!(
                "From its next entry on, a player may have {most} of the warriors."
            ));
        }
        if let Some(title) = customs
            .title
            .as_ref()
            .filter(|_| customs.title != before.title)
        {
            changes.push(format!("The hill is called {title}."));
        }
        (
            Self {
                customs,
                ..self.clone()
            },
            changes,
        )
    }

    /// Adds an upgrade to the history, given the standings before it and after. Gives a sentence
    /// for each member whose rank has changed.
    pub fn record_upgrade(
        &mut self,
        before: &RoundRobin,
        after: &RoundRobin,
        time: SystemTime,
    ) -> Changes {
        self.history.push(Event {
            ranking: self.ranking(after),
            ..Event::new("upgraded", time)
        });
        let mut old_ranks = vec![0; self.members.len()];
        for standing in &before.standings {
            old_ranks[standing.entrant] = standing.rank;
        }
        let mut moves = Vec::new();
        for standing in &after.standings {
            let old = old_ranks[standing.entrant];
            if old != standing.rank {
                let name = Identity::label(&standing.identity);
                moves.push(format!(
                    "{name} moves from rank {old} to {}.",
                    standing.rank
                ));
            }
        }
        moves
    }
}

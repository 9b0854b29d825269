//! Moving a hill of format 1 to the new ways, and changing any hill's customs.

use std::time::SystemTime;

use ferromars_engine::Rules;

use super::{Customs, Event, Hill, with_length_limit};
use crate::report::{Identity, RoundRobin};
use crate::{Result, random_seed};

/// What an upgrade changed, each in a sentence.
pub type Changes = Vec<String>;

impl Hill {
    /// The same members, of the same ages, under these customs. Rank it, and then tell it so by
    /// [`Self::record_upgrade`].
    ///
    /// # Errors
    /// If the system has no randomness for a new seed.
    pub fn upgraded(&self, customs: Customs) -> Result<(Self, Changes)> {
        let mut changes = Vec::new();
        let mut next = self.clone();
        if self.customs.is_none() {
            next = self.in_format_2(&mut changes)?;
        }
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
        next.customs = Some(customs);
        Ok((next, changes))
    }

    fn in_format_2(&self, changes: &mut Changes) -> Result<Self> {
        let lengths = self
            .members
            .iter()
            .map(|member| member.entrant.warrior.length() as u32);
        let rules = with_length_limit(self.contest().rules(), lengths.max().unwrap_or(1));
        changes.extend([
            "The hill is now of format 2, which an older ferromars cannot open.".into(),
            "It has a new seed, in the file `seed`, which only its owner can read.".into(),
            "Each match has its own placements, so all have been played again.".into(),
            "It knows players, heeds `;test` and `;kill`, and keeps a history from now on.".into(),
        ]);
        if let Rules::Rvm(rules) = &rules
            && let Some(length) = rules.length
        {
            changes.push(format!("A program may have at most {length} words."));
        }
        let rounds = self.contest().rounds();
        Ok(Self {
            entries: self.entries,
            members: self.members.clone(),
            id: random_seed()?,
            ..Self::empty(
                rules,
                rounds,
                random_seed()?,
                self.size,
                Some(Customs::default()),
            )?
        })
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

//! A keeper's corrections: undoing a challenge, and renaming a player.

use std::time::SystemTime;

use super::{Event, Hill, Member, Refusal, Upgrade};
use crate::Result;
use crate::names::player_key;
use crate::report::{Identity, RoundRobin, label};

impl Hill {
    /// The hill as it was before its last challenge, which stays in the history. `rank` gives a hill's
    /// standings.
    pub(super) fn undone(
        mut self,
        time: SystemTime,
        rank: impl FnOnce(&Self) -> Result<RoundRobin>,
    ) -> Result<(Self, Upgrade)> {
        let refuse = |reason| Err(Refusal::NothingToUndo(reason).into());
        match self.history.last().and_then(|event| event.entered) {
            Some(true) => {}
            Some(false) => return refuse("the last challenger did not make the hill"),
            None => return refuse("the last change to the hill was no challenge"),
        }
        let Some((displaced, challenger)) = self.displaced.take().zip(self.members.pop()) else {
            return refuse("the last challenge was played by a version that could not undo it");
        };

        let name = |member: &Member| Identity::from(&member.entrant).label();
        let mut changes = vec![format!("{} leaves the hill.", name(&challenger))];
        changes.extend(displaced.iter().map(|it| format!("{} is back.", name(it))));
        for member in &mut self.members {
            member.age = member.age.saturating_sub(1);
        }
        self.members.extend(displaced);
        self.members.sort_by_key(Member::number);

        let standings = rank(&self)?;
        self.history.push(Event {
            ranking: self.ranking(&standings),
            ..Event::new("undone", time).about(&challenger)
        });
        Ok((self, Upgrade { standings, changes }))
    }

    /// Puts a player's `new` name wherever the `old` one is, and tells whether it was anywhere. No event
    /// records that, since the old name may be the very thing that should not be shown.
    pub(super) fn rename(&mut self, old: &str, new: &str) -> bool {
        let key = player_key(old);
        let mut spellings = Vec::new();
        let displaced = self.displaced.iter_mut().flatten();
        for member in self.members.iter_mut().chain(displaced) {
            if member.is_played_by(old) {
                spellings.push(Identity::from(&member.entrant).name);
                member.entrant = member.entrant.clone().played_by(new, true);
            }
        }
        let players = self.history.iter_mut().filter_map(|it| it.player.as_mut());
        for player in players.filter(|player| player_key(player) == key) {
            spellings.push(std::mem::replace(player, new.into()));
        }
        for work in self.handed_in.iter_mut().filter(|it| it.player == key) {
            work.player = player_key(new);
        }

        // A founder who has left is known only by the words of the event that took it off.
        spellings.push(old.into());
        let mut is_known = spellings.len() > 1;
        spellings.sort();
        spellings.dedup();
        let lists = self.history.iter_mut();
        let lists = lists.flat_map(|event| [&mut event.pushed_off, &mut event.replaced]);
        for list in lists.flatten() {
            for spelling in &spellings {
                let [from, to] = [spelling, new].map(|name| format!(", {}", label(name, "")));
                let renamed = format!(", {list}").replace(&from, &to).split_off(2);
                is_known |= renamed != *list;
                *list = renamed;
            }
        }
        is_known
    }
}

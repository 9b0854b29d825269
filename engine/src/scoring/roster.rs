//! Who takes part in a job, and what for.

use ferromars_asm::Warrior;

use super::Aim;
use crate::{Contest, Error};

/// The warriors of a job. Everything else names them by their indices here.
#[derive(Clone, Debug)]
pub struct Roster {
    /// What they play under.
    pub contest: Contest,
    /// Any candidates, and then their opponents.
    pub warriors: Vec<Warrior>,
    /// How many are candidates. With none, everybody is scored.
    pub candidates: usize,
    /// What they play for.
    pub aim: Aim,
    /// By warrior.
    pub(crate) digests: Vec<[u8; 32]>,
    pub(crate) remembers: Vec<bool>,
}

impl Roster {
    /// Checks that the `aim` suits the first `candidates` of these `warriors`.
    pub fn new(
        contest: &Contest,
        warriors: &[&Warrior],
        candidates: usize,
        aim: Aim,
    ) -> Result<Self, Error> {
        let remembers = warriors
            .iter()
            .map(|warrior| contest.arena().remembers(warrior));
        Ok(Self {
            contest: contest.clone(),
            warriors: warriors.iter().copied().cloned().collect(),
            candidates: candidates.min(warriors.len()),
            aim: aim.settled(candidates)?,
            digests: warriors.iter().map(|warrior| warrior.digest()).collect(),
            remembers: remembers.collect(),
        })
    }

    /// The warriors whose scores are wanted are the first this many.
    pub fn scored(&self) -> usize {
        if self.candidates > 0 {
            self.candidates
        } else {
            self.warriors.len()
        }
    }

    /// The seed that replays a duel, if it has its own.
    pub fn match_seed(&self, seats: [usize; 2]) -> Option<u64> {
        self.contest
            .match_seed(&seats.map(|index| self.digests[index]))
    }

    /// The warriors of a line-up, by seat.
    pub(crate) fn seated(&self, lineup: &[usize]) -> impl Iterator<Item = &Warrior> {
        lineup.iter().map(|&index| &self.warriors[index])
    }
}

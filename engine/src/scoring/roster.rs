//! Who takes part in a job, and what for.

use ferromars_asm::Warrior;

use super::Aim;
use crate::job::Driver;
use crate::{Contest, Error, Match, Observer};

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

    /// Plays one match of a job on this thread, and tells `observer` of its rounds. It has the contest's
    /// seed, unless it is given one of its own.
    pub(crate) fn play(
        &self,
        lineup: &[usize],
        seed: Option<u64>,
        game: Match,
        driver: &Driver,
        observer: &mut dyn Observer,
    ) -> Result<(), Error> {
        driver.check()?;
        let seated: Vec<_> = lineup.iter().map(|&index| &self.warriors[index]).collect();
        let game = Match {
            warriors: &seated,
            is_cancelled: &|| driver.is_cancelled(),
            ..game
        };
        let reseeded = seed.map(|seed| self.contest.arena().reseeded(seed));
        let arena = reseeded.as_ref().unwrap_or(self.contest.arena());
        let played = self
            .contest
            .with_scorer(|scorer| scorer.play(arena, &game, observer));
        played.map_err(|error| error.in_lineup(lineup))?;
        // An observer that is cancelled ends its match early.
        driver.check()
    }
}

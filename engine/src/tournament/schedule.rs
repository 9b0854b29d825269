//! Spreading matches, and the rounds of a match, over threads.

use std::ops::{ControlFlow, Range};

use ferromars_asm::Warrior;
use rayon::prelude::*;

use crate::{Error, Machine, Outcomes, Round};

/// Follows a run. Its methods are called from many threads at once.
pub trait Monitor: Sync {
    /// Some more rounds are done, which took this many instructions.
    fn advanced(&self, _rounds: u64, _instructions: u64) {}

    /// One round has been played.
    fn played(&self, _round: &Round) {}

    /// The result of a match, if it is known and need not be played.
    fn recall(&self, _warriors: &[&Warrior], _rounds: &Range<u32>) -> Option<Outcomes> {
        None
    }

    /// A match has been played to its end.
    fn finished(&self, _warriors: &[&Warrior], _rounds: &Range<u32>, _outcomes: &Outcomes) {}

    /// Whether to stop, with [`Error::Cancelled`]. It is asked every million steps or so.
    fn is_cancelled(&self) -> bool {
        false
    }
}

impl Monitor for () {}

/// Two monitors that both follow one run.
impl Monitor for (&dyn Monitor, &dyn Monitor) {
    fn advanced(&self, rounds: u64, instructions: u64) {
        [self.0, self.1]
            .iter()
            .for_each(|monitor| monitor.advanced(rounds, instructions));
    }

    fn played(&self, round: &Round) {
        [self.0, self.1]
            .iter()
            .for_each(|monitor| monitor.played(round));
    }

    fn recall(&self, warriors: &[&Warrior], rounds: &Range<u32>) -> Option<Outcomes> {
        self.0
            .recall(warriors, rounds)
            .or_else(|| self.1.recall(warriors, rounds))
    }

    fn finished(&self, warriors: &[&Warrior], rounds: &Range<u32>, outcomes: &Outcomes) {
        [self.0, self.1]
            .iter()
            .for_each(|monitor| monitor.finished(warriors, rounds, outcomes));
    }

    fn is_cancelled(&self) -> bool {
        self.0.is_cancelled() || self.1.is_cancelled()
    }
}

/// A finished match between two of a list of warriors.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Duel {
    /// The warriors' indices in the list, as they were seated.
    pub seats: [usize; 2],
    /// How each round ended.
    pub outcomes: Outcomes,
}

/// Plays matches that all have the same machine and the same rounds.
#[derive(Clone)]
pub struct Schedule<'a> {
    pub(super) machine: &'a dyn Machine,
    pub(super) rounds: Range<u32>,
    pub(super) monitor: &'a dyn Monitor,
}

impl<'a> Schedule<'a> {
    /// Each match will have these rounds, which count from 0.
    pub fn new(machine: &'a dyn Machine, rounds: Range<u32>) -> Self {
        Self {
            machine,
            rounds,
            monitor: &(),
        }
    }

    /// Reports to `monitor`.
    #[must_use]
    pub fn monitored(self, monitor: &'a dyn Monitor) -> Self {
        Self { monitor, ..self }
    }

    /// Plays one match: a solo run, a duel or a melee.
    pub fn battle(&self, warriors: &[&Warrior]) -> Result<Outcomes, Error> {
        self.play(warriors, 1)
    }

    /// Plays a duel for each pair of indices into `warriors`, and gives them in the same order.
    pub fn duels(&self, warriors: &[&Warrior], pairs: &[[usize; 2]]) -> Result<Vec<Duel>, Error> {
        self.check_room(pairs.len())?;
        if pairs.iter().flatten().any(|&index| index >= warriors.len()) {
            return Err(Error::Rules(
                "a pair names a warrior that is not in the list".into(),
            ));
        }
        let duel = |&seats: &[usize; 2]| match self
            .play(&seats.map(|index| warriors[index]), pairs.len())
        {
            Ok(outcomes) => Ok(Duel { seats, outcomes }),
            Err(Error::Warrior { index, reason }) => Err(Error::Warrior {
                index: seats[index],
                reason,
            }),
            Err(other) => Err(other),
        };
        pairs
            .par_iter()
            .with_max_len(1 + pairs.len() / 4096)
            .map(duel)
            .collect()
    }

    /// Plays each candidate, seated first, against each opponent in turn. The duels' seats are
    /// indices into the list that comes with them: the candidates, and then the opponents.
    pub fn gauntlet<'w>(
        &self,
        candidates: &[&'w Warrior],
        opponents: &[&'w Warrior],
    ) -> Result<(Vec<&'w Warrior>, Vec<Duel>), Error> {
        let warriors = [candidates, opponents].concat();
        self.check_room(candidates.len().saturating_mul(opponents.len()))?;
        let others = candidates.len()..warriors.len();
        let pairs: Vec<_> = (0..candidates.len())
            .flat_map(|a| others.clone().map(move |b| [a, b]))
            .collect();
        self.duels(&warriors, &pairs).map(|duels| (warriors, duels))
    }

    /// Checks that the results of this many duels can be kept in memory.
    pub fn check_room(&self, duels: usize) -> Result<(), Error> {
        const MOST_BYTES: usize = 1 << 31;
        const BYTES_PER_EMPTY_DUEL: usize = 100;
        let rounds = self.rounds.len();
        if duels.saturating_mul(rounds / 4 + BYTES_PER_EMPTY_DUEL) > MOST_BYTES {
            return Err(Error::Rules(format!(
                "the results of {duels} matches of {rounds} rounds pass the limit of 2 GiB"
            )));
        }
        Ok(())
    }

    /// Plays one of `matches` matches, in pieces if they are too few to keep every thread busy.
    fn play(&self, warriors: &[&Warrior], matches: usize) -> Result<Outcomes, Error> {
        const PIECES_PER_THREAD: usize = 4;
        const SHORTEST_PIECE: usize = 4;
        let (start, count) = (self.rounds.start, self.rounds.len());
        if let Some(known) = self.monitor.recall(warriors, &self.rounds) {
            self.monitor.advanced(count as u64, 0);
            return Ok(known);
        }
        let is_divisible = count >= 2 * SHORTEST_PIECE
            && !warriors
                .iter()
                .any(|warrior| self.machine.remembers(warrior));
        let pieces = match if is_divisible {
            rayon::current_num_threads()
        } else {
            1
        } {
            1 => 1,
            threads => (threads * PIECES_PER_THREAD)
                .div_ceil(matches)
                .min(count / SHORTEST_PIECE),
        };
        let mut outcomes = if pieces == 1 {
            self.play_piece(warriors, self.rounds.clone())?
        } else {
            let bound = |piece: usize| start + (count as u64 * piece as u64 / pieces as u64) as u32;
            let piece = |piece| self.play_piece(warriors, bound(piece)..bound(piece + 1));
            let played: Vec<_> = (0..pieces)
                .into_par_iter()
                .with_max_len(1)
                .map(piece)
                .collect();
            let mut joined = Outcomes::new(warriors.len());
            played
                .into_iter()
                .try_for_each(|piece| piece.map(|piece| joined.append(&piece)))?;
            joined
        };
        outcomes.shrink_to_fit();
        self.monitor.finished(warriors, &self.rounds, &outcomes);
        Ok(outcomes)
    }

    fn play_piece(&self, warriors: &[&Warrior], rounds: Range<u32>) -> Result<Outcomes, Error> {
        // Reporting every round would make threads fight over the monitor when rounds are short.
        const INSTRUCTIONS_PER_REPORT: u64 = 1 << 21;
        const ROUNDS_PER_REPORT: u64 = 1 << 10;
        let mut outcomes = Outcomes::new(warriors.len());
        let (mut unreported, mut instructions) = (0, 0);
        if !self.monitor.is_cancelled() {
            self.machine.play(
                warriors,
                rounds.clone(),
                &|| self.monitor.is_cancelled(),
                &mut |round| {
                    outcomes.push(round.scorers.iter().copied());
                    self.monitor.played(&round);
                    unreported += 1;
                    instructions += round.instructions;
                    if instructions < INSTRUCTIONS_PER_REPORT && unreported < ROUNDS_PER_REPORT {
                        return ControlFlow::Continue(());
                    }
                    self.monitor.advanced(
                        std::mem::take(&mut unreported),
                        std::mem::take(&mut instructions),
                    );
                    if self.monitor.is_cancelled() {
                        ControlFlow::Break(())
                    } else {
                        ControlFlow::Continue(())
                    }
                },
            )?;
        }
        self.monitor.advanced(unreported, instructions);
        if outcomes.rounds() as usize == rounds.len() {
            Ok(outcomes)
        } else {
            Err(Error::Cancelled)
        }
    }
}

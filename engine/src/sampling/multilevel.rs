//! Multilevel Monte Carlo for matches with p-space, with randomly truncated levels.
//!
//! A round there depends on all before it, so none can be skipped, but a match can be given up. Level
//! l is the match's first n(l) rounds, repeated to its full length. That is wrong by as much as the
//! warriors' memory changes their play. The matches that go on measure this: each further level also
//! has a *coarse replay*, which plays the same placements as new matches of the length n(l − 1). Most
//! warriors soon forget how a match began, so the two end round for round alike, and their difference
//! has next to no luck in it. If level l is reached with probability q(l), and L is the last reached,
//!
//! ```text
//! y = fine(L) + Σ over 0 < l ≤ L of (1 / q(l) − 1) · (fine(l) − coarse(l))
//! ```
//!
//! That is unbiased however long a warrior remembers.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::trace::{Count, Feedback, LEVELS, LevelTrace, Observation, WinRates};
use crate::Error;

/// How a match is cut into levels. Stored traces depend on this.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Levels {
    /// The rounds that have been played after each. Each divides the next, unless that is the last.
    pub ends: [u32; LEVELS],
}

impl Levels {
    /// For a match of `rounds`, which are dealt from a deck of this size.
    pub fn new(rounds: u32, deck_size: Option<u32>) -> Self {
        // A coarse replay's placements are as fair as a new match's only if they come from one shuffle.
        if deck_size.is_none_or(|size| rounds > size) {
            return Self {
                ends: [rounds; LEVELS],
            };
        }
        let first = rounds.div_ceil(50);
        Self {
            ends: [first, 3 * first, 12 * first, rounds].map(|end| end.min(rounds)),
        }
    }

    /// The rounds of a whole match.
    pub fn rounds(&self) -> u32 {
        self.ends[LEVELS - 1]
    }

    /// The rounds of one level. In a short match, the later ones have none.
    pub fn rounds_of(&self, level: usize) -> Range<u32> {
        let start = level.checked_sub(1).map_or(0, |last| self.ends[last]);
        start..self.ends[level]
    }

    /// The wins of a whole match that repeats these `rounds`.
    fn repeated(&self, rounds: &[Count]) -> [u32; 2] {
        let whole = rounds.iter().cycle().take(self.rounds() as usize);
        whole.copied().sum::<Count>().wins
    }
}

/// How far one stratum's matches are played, in one stage.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Truncation {
    /// The probability that each level is played. They start at 1, and never rise.
    pub chances: [f64; LEVELS],
}

impl Truncation {
    /// Plays every match to its end.
    pub const NEVER: Self = Self {
        chances: [1.0; LEVELS],
    };

    /// The levels that a match plays, if it has drawn this `uniform` from `0..1`.
    fn levels_played(&self, uniform: f64) -> usize {
        1 + self.chances[1..].partition_point(|&chance| uniform < chance)
    }

    /// A level that every match plays has nothing to correct.
    fn has_coarse_replay(&self, level: usize) -> bool {
        level > 0 && self.chances[level] < 1.0
    }

    /// The rounds that a match and its coarse replays play on average.
    pub fn expected_rounds(&self, levels: &Levels) -> f64 {
        let of_level = |level: usize| {
            let times = if self.has_coarse_replay(level) {
                2.0
            } else {
                1.0
            };
            times * self.chances[level] * levels.rounds_of(level).len() as f64
        };
        (0..LEVELS).map(of_level).sum()
    }

    /// The same for the match that has drawn this `uniform`.
    pub fn rounds_played(&self, levels: &Levels, uniform: f64) -> u64 {
        let of_level = |level| {
            levels.rounds_of(level).len() as u64 * (1 + u64::from(self.has_coarse_replay(level)))
        };
        (0..self.levels_played(uniform)).map(of_level).sum()
    }

    /// Plays a match as far as its `uniform` takes it. `play` plays some of its placements as a new
    /// match, and counts each round apart.
    pub fn play(
        &self,
        levels: &Levels,
        uniform: f64,
        mut play: impl FnMut(Range<u32>) -> Result<Vec<Count>, Error>,
    ) -> Result<Vec<LevelTrace>, Error> {
        let levels_played = self.levels_played(uniform);
        let rounds = play(0..levels.ends[levels_played - 1])?;
        let mut traces = Vec::with_capacity(levels_played);
        for level in 0..levels_played {
            let Range { start, end } = levels.rounds_of(level);
            let mut coarse = None;
            if self.has_coarse_replay(level) {
                let mut replayed = rounds[..start as usize].to_vec();
                for first in (start..end).step_by(start as usize) {
                    replayed.extend(play(first..end.min(first + start))?);
                }
                coarse = Some(levels.repeated(&replayed));
            }
            let so_far = &rounds[..end as usize];
            traces.push(LevelTrace {
                so_far: so_far.iter().copied().sum(),
                wins: levels.repeated(so_far),
                coarse,
            });
        }
        Ok(traces)
    }

    /// What a match counts for. Gives nothing if its `uniform` needs more than the `traces` hold, as may
    /// happen with those that were stored by another run.
    pub fn observe(
        &self,
        levels: &Levels,
        traces: &[LevelTrace],
        uniform: f64,
    ) -> Option<Observation> {
        let rates =
            |wins: [u32; 2]| WinRates(wins.map(f64::from)) * f64::from(levels.rounds()).recip();
        let traces = traces.get(..self.levels_played(uniform))?;
        let last = traces.last().filter(|last| last.so_far.rounds() > 0)?;
        let mut value = rates(last.wins);
        let mut corrections = [None; LEVELS];
        for (level, trace) in traces.iter().enumerate() {
            if self.has_coarse_replay(level) {
                let correction = rates(trace.wins) - rates(trace.coarse?);
                // It stands in for the matches that were given up before this level.
                value = value + correction * (self.chances[level].recip() - 1.0);
                corrections[level] = Some(correction);
            }
        }
        Some(Observation {
            value,
            played: last.so_far,
            full_steps: last.so_far.steps.into(),
            feedback: Feedback::Match(corrections),
        })
    }
}

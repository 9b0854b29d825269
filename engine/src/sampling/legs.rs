//! A match with p-space, which may be given up between its legs, but never within a round.
//!
//! A round there depends on all before it, so none can be skipped. A match that is given up counts as
//! if its rounds so far were repeated to its end. That is wrong by as much as the warriors' memory
//! changes their play, so the matches that go on measure that. Each of their later legs has an *echo*:
//! the same placements, played as new matches of the length that went before. Most warriors soon
//! forget how a match began, and then the leg and its echo end round for round alike. Their difference
//! therefore has next to no luck in it, and a few of them correct all the rest.
//!
//! This is multilevel Monte Carlo. It is unbiased however long a warrior remembers.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::trace::{Count, Judged, Lesson, Shares};
use crate::Error;

/// The legs of a match. The first is always played.
pub(super) const LEGS: usize = 4;

/// How a match is cut into legs. Stored traces depend on this.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Legs {
    /// The rounds that have been played after each. Each divides the next, unless that is the last.
    pub ends: [u32; LEGS],
}

impl Legs {
    /// For a match of `rounds`, which are dealt from a deck of this size.
    pub fn new(rounds: u32, deck_size: Option<u32>) -> Self {
        // An echo's placements are as fair as a new match's only if they come from one shuffle.
        if deck_size.is_none_or(|size| rounds > size) {
            return Self {
                ends: [rounds; LEGS],
            };
        }
        let first = rounds.div_ceil(50);
        Self {
            ends: [first, 3 * first, 12 * first, rounds].map(|end| end.min(rounds)),
        }
    }

    /// The rounds of a whole match.
    pub fn rounds(&self) -> u32 {
        self.ends[LEGS - 1]
    }

    /// The rounds of one leg. In a short match, the later ones have none.
    pub fn rounds_of(&self, leg: usize) -> Range<u32> {
        let start = leg.checked_sub(1).map_or(0, |last| self.ends[last]);
        start..self.ends[leg]
    }

    /// The wins of a whole match that repeats these `rounds`.
    fn repeated(&self, rounds: &[Count]) -> [u32; 2] {
        let whole = rounds.iter().cycle().take(self.rounds() as usize);
        whole.copied().sum::<Count>().wins
    }
}

/// What was seen of one leg.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct LegTrace {
    /// The match up to the leg's end.
    pub so_far: Count,
    /// The wins of a whole match that repeats those rounds.
    wins: [u32; 2],
    /// The same with the echo in place of the leg, if that was played.
    echo: Option<[u32; 2]>,
}

/// How far one pairing's matches are played, in one stage.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Cutoff {
    /// The chance that each leg is played. They start at 1, and never rise.
    pub chances: [f64; LEGS],
}

impl Cutoff {
    /// Plays every match to its end.
    pub const NEVER: Self = Self {
        chances: [1.0; LEGS],
    };

    /// The legs that a match plays, if it has drawn this `ticket` from `0..1`.
    fn legs_played(&self, ticket: f64) -> usize {
        1 + self.chances[1..].partition_point(|&chance| ticket < chance)
    }

    /// A leg that every match plays has nothing to correct.
    fn has_echo(&self, leg: usize) -> bool {
        leg > 0 && self.chances[leg] < 1.0
    }

    /// The rounds that a match and its echoes play on average.
    pub fn expected_rounds(&self, legs: &Legs) -> f64 {
        let of_leg = |leg: usize| {
            let times = if self.has_echo(leg) { 2.0 } else { 1.0 };
            times * self.chances[leg] * legs.rounds_of(leg).len() as f64
        };
        (0..LEGS).map(of_leg).sum()
    }

    /// Plays a match as far as its `ticket` takes it. `play` plays some of its placements as a new
    /// match, and counts each round apart.
    pub fn play(
        &self,
        legs: &Legs,
        ticket: f64,
        mut play: impl FnMut(Range<u32>) -> Result<Vec<Count>, Error>,
    ) -> Result<Vec<LegTrace>, Error> {
        let legs_played = self.legs_played(ticket);
        let rounds = play(0..legs.ends[legs_played - 1])?;
        let mut traces = Vec::with_capacity(legs_played);
        for leg in 0..legs_played {
            let Range { start, end } = legs.rounds_of(leg);
            let mut echo = None;
            if self.has_echo(leg) {
                let mut echoed = rounds[..start as usize].to_vec();
                for first in (start..end).step_by(start as usize) {
                    echoed.extend(play(first..end.min(first + start))?);
                }
                echo = Some(legs.repeated(&echoed));
            }
            let so_far = &rounds[..end as usize];
            traces.push(LegTrace {
                so_far: so_far.iter().copied().sum(),
                wins: legs.repeated(so_far),
                echo,
            });
        }
        Ok(traces)
    }

    /// What a match counts for. Gives nothing if its `ticket` needs more than the `traces` hold, as may
    /// happen with those that were stored by another run.
    pub fn judge(&self, legs: &Legs, traces: &[LegTrace], ticket: f64) -> Option<Judged> {
        let shares =
            |wins: [u32; 2]| Shares(wins.map(f64::from)) * f64::from(legs.rounds()).recip();
        let traces = traces.get(..self.legs_played(ticket))?;
        let last = traces.last().filter(|last| last.so_far.rounds() > 0)?;
        let mut value = shares(last.wins);
        let mut corrections = [None; LEGS];
        for (leg, trace) in traces.iter().enumerate() {
            if self.has_echo(leg) {
                let correction = shares(trace.wins) - shares(trace.echo?);
                // It stands in for the matches that were given up before this leg.
                value = value + correction * (self.chances[leg].recip() - 1.0);
                corrections[leg] = Some(correction);
            }
        }
        Some(Judged {
            value,
            played: last.so_far,
            full_steps: last.so_far.steps.into(),
            lesson: Lesson::Match(corrections),
        })
    }
}

//! What was seen of one sampled round.

use std::ops::{Add, Mul, Sub};

use serde::{Deserialize, Serialize};

use crate::Checkpoint;

/// How many times a round may be paused, to decide whether to play it on.
pub(super) const CHECKPOINTS: usize = 3;

/// The cycles after which that is done, in a round of at most `cycles`.
pub(super) fn checkpoints(cycles: u64) -> [u64; CHECKPOINTS] {
    [1, 4, 16].map(|sixty_fourths| (cycles / 64).max(1) * sixty_fourths)
}

/// A round, as far as it was played. With p-space it is a whole match, and for an exact score a part
/// of the deck. Stores hold these, so a change needs a new version in their description.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Trace {
    /// The checkpoints that it reached.
    pub pauses: [Option<Pause>; CHECKPOINTS],
    /// How it ended, unless it was given up at its last pause.
    pub end: Option<Count>,
}

impl Trace {
    /// The rounds that were begun.
    pub fn rounds(&self) -> u64 {
        self.played().rounds().max(1)
    }

    /// All that was played.
    pub fn played(&self) -> Count {
        let last_pause = self.pauses.iter().flatten().last();
        self.end
            .or(last_pause.map(|pause| pause.so_far))
            .unwrap_or_default()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Pause {
    /// Within a round, how the two warriors stood, as a number below [`STATES`].
    pub state: u8,
    pub so_far: Count,
}

/// The rounds of a draw that have ended, and all its steps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Count {
    /// By seat, the rounds that it won alone.
    pub wins: [u32; 2],
    pub ties: u32,
    pub steps: u32,
}

impl Count {
    pub fn count(&mut self, scorers: &[bool], steps: u64) {
        match scorers {
            [true, false] => self.wins[0] += 1,
            [false, true] => self.wins[1] += 1,
            _ => self.ties += 1,
        }
        self.steps = self.steps.saturating_add(saturated(steps));
    }

    pub fn rounds(&self) -> u64 {
        u64::from(self.wins[0]) + u64::from(self.wins[1]) + u64::from(self.ties)
    }

    pub fn shares(&self) -> Shares {
        Shares(self.wins.map(|wins| f64::from(wins) / self.rounds() as f64))
    }
}

fn saturated(steps: u64) -> u32 {
    steps.try_into().unwrap_or(u32::MAX)
}

/// Strengths are told apart by powers of four: 1, 2 to 7, 8 to 31, and so on up to 2,048 or more.
const LEVELS: u32 = 7;
pub(super) const STATES: usize = (LEVELS * (LEVELS + 1)) as usize;

impl From<Checkpoint> for Pause {
    fn from(checkpoint: Checkpoint) -> Self {
        let level = |strength: u32| strength.max(1).ilog2().div_ceil(2).min(LEVELS - 1);
        let [first, second] = checkpoint.strengths;
        // Within one level it still matters who is ahead, since that decides a game on the RVM.
        let row = if level(first) == level(second) && first > second {
            LEVELS
        } else {
            level(first)
        };
        Self {
            state: (row * LEVELS + level(second)) as u8,
            so_far: Count {
                steps: saturated(checkpoint.steps),
                ..Count::default()
            },
        }
    }
}

/// By seat, the share of rounds that it wins alone. The rest are ties. An estimate from few rounds
/// may lie outside `0..1`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Shares(pub [f64; 2]);

impl Shares {
    pub fn ties(self) -> f64 {
        1.0 - self.0[0] - self.0[1]
    }

    /// A seat's points in an average round.
    pub fn points(self, seat: usize) -> f64 {
        3.0 * self.0[seat] + self.ties()
    }

    /// Half the gap between a seat's points in two draws. Its square estimates the variance of their mean.
    pub fn half_difference(self, other: Self, seat: usize) -> f64 {
        (self.points(seat) - other.points(seat)) / 2.0
    }

    /// The variance of a seat's points in one round, if these are the chances.
    pub fn variance(self, seat: usize) -> f64 {
        9.0 * self.0[seat] + self.ties() - self.points(seat).powi(2)
    }
}

impl Add for Shares {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self([self.0[0] + other.0[0], self.0[1] + other.0[1]])
    }
}

impl Sub for Shares {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + other * -1.0
    }
}

impl Mul<f64> for Shares {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        Self(self.0.map(|share| share * factor))
    }
}

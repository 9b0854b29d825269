//! What was seen of one draw, and the observation that the estimator makes of that.

use std::iter::Sum;
use std::ops::{Add, Mul, Sub};

use serde::{Deserialize, Serialize};

use crate::Checkpoint;

/// How many times a round may be paused, to decide whether to play it on.
pub(super) const CHECKPOINTS: usize = 3;

/// The cycles after which that is done, in a round of at most `cycles`.
pub(super) fn checkpoints(cycles: u64) -> [u64; CHECKPOINTS] {
    [1, 4, 16].map(|sixty_fourths| (cycles / 64).max(1) * sixty_fourths)
}

/// The levels of a match with p-space. The first is always played.
pub(super) const LEVELS: usize = 4;

/// A draw of any [unit](super::strata::Unit), as far as it was played. Stores hold these, so a change
/// needs a new version in their description.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Trace {
    #[default]
    Unplayed,
    Round(RoundTrace),
    Match(Vec<LevelTrace>),
    DeckPart(Count),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct RoundTrace {
    /// The checkpoints that it reached.
    pub pauses: [Option<Pause>; CHECKPOINTS],
    /// How it ended, unless it was given up at its last pause.
    pub end: Option<Count>,
}

/// What was seen of one level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct LevelTrace {
    /// The match up to the level's end.
    pub so_far: Count,
    /// The wins of a whole match that repeats those rounds.
    pub wins: [u32; 2],
    /// The same with the coarse replay in place of the level, if that was played.
    pub coarse: Option<[u32; 2]>,
}

/// What a draw counts for, in one stage.
pub(super) struct Observation {
    /// On average this is the draw's result.
    pub value: WinRates,
    /// What it takes to play that far.
    pub played: Count,
    /// Its steps, with those predicted for the rest if it is a round that was given up.
    pub full_steps: f64,
    pub feedback: Feedback,
}

/// What a draw shows about how far later ones should be played.
pub(super) enum Feedback {
    Round {
        /// The checkpoints at which it was played on.
        passed: [Option<Pause>; CHECKPOINTS],
        /// Its result, or else its last prediction.
        last_seen: WinRates,
    },
    /// By how much each level differed from its coarse replay.
    Match([Option<WinRates>; LEVELS]),
    None,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Pause {
    /// How the two warriors stood, as a number below [`STATES`].
    pub state: u8,
    pub steps: u32,
}

impl Pause {
    pub fn so_far(self) -> Count {
        Count {
            steps: self.steps,
            ..Count::default()
        }
    }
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
    /// One round that has ended.
    pub fn of(scorers: &[bool], steps: u64) -> Self {
        let wins = [scorers == [true, false], scorers == [false, true]];
        Self {
            wins: wins.map(u32::from),
            ties: (wins == [false; 2]).into(),
            steps: saturated(steps),
        }
    }

    pub fn rounds(&self) -> u64 {
        u64::from(self.wins[0]) + u64::from(self.wins[1]) + u64::from(self.ties)
    }

    /// The results of an average round. With no rounds, nobody has won.
    pub fn rates(&self) -> WinRates {
        let rounds = self.rounds().max(1) as f64;
        WinRates(self.wins.map(|wins| f64::from(wins) / rounds))
    }
}

impl Sum for Count {
    fn sum<I: Iterator<Item = Self>>(counts: I) -> Self {
        counts.fold(Self::default(), |sum, count| Self {
            wins: [0, 1].map(|seat| sum.wins[seat] + count.wins[seat]),
            ties: sum.ties + count.ties,
            steps: sum.steps.saturating_add(count.steps),
        })
    }
}

fn saturated(steps: u64) -> u32 {
    steps.try_into().unwrap_or(u32::MAX)
}

/// Strengths are told apart by powers of four: 1, 2 to 7, 8 to 31, and so on up to 2,048 or more.
const STRENGTHS: u32 = 7;
pub(super) const STATES: usize = (STRENGTHS * (STRENGTHS + 1)) as usize;

impl From<Checkpoint> for Pause {
    fn from(checkpoint: Checkpoint) -> Self {
        let class = |strength: u32| strength.max(1).ilog2().div_ceil(2).min(STRENGTHS - 1);
        let [first, second] = checkpoint.strengths;
        // Within one class it still matters who is ahead, since that decides a game on the RVM.
        let row = if class(first) == class(second) && first > second {
            STRENGTHS
        } else {
            class(first)
        };
        Self {
            state: (row * STRENGTHS + class(second)) as u8,
            steps: saturated(checkpoint.steps),
        }
    }
}

/// By seat, the share of rounds that it wins alone. The rest are ties. An estimate from few rounds
/// may lie outside `0..1`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct WinRates(pub [f64; 2]);

impl WinRates {
    pub fn ties(self) -> f64 {
        1.0 - self.0[0] - self.0[1]
    }

    /// What two pieces of `evidence` suggest together. Each makes a result so many times likelier
    /// than it is in the `pool`.
    pub fn combined(evidence: [Self; 2], pool: Self) -> Self {
        let product = |share: fn(Self) -> f64| {
            let [first, second] = evidence.map(|rates| share(rates).max(1e-6));
            first * second / share(pool).max(1e-6)
        };
        let wins = Self([product(|rates| rates.0[0]), product(|rates| rates.0[1])]);
        let total = wins.0[0] + wins.0[1] + product(Self::ties);
        wins * total.recip()
    }

    /// A seat's points in an average round.
    pub fn points(self, seat: usize) -> f64 {
        3.0 * self.0[seat] + self.ties()
    }

    /// What a seat gains, if these are the differences between two draws.
    pub fn gain(self, seat: usize) -> f64 {
        self.points(seat) - Self::default().points(seat)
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

impl Add for WinRates {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self([self.0[0] + other.0[0], self.0[1] + other.0[1]])
    }
}

impl Sub for WinRates {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + other * -1.0
    }
}

impl Mul<f64> for WinRates {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        Self(self.0.map(|share| share * factor))
    }
}

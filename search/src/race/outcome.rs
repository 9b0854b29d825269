//! What a search gives in the end.

use ferromars_asm::Warrior;
use ferromars_engine::scoring::{Rank, Score};
use serde::Serialize;

use super::{Ancestor, Point};

/// One of the winners of a search.
#[derive(Clone, Debug, Serialize)]
pub struct Finalist<G> {
    /// The candidate.
    #[serde(skip)]
    pub genome: G,
    /// Its warrior.
    #[serde(skip)]
    pub warrior: Warrior,
    /// What its island started from.
    pub origin: String,
    /// The most telling steps of its descent, from its founder.
    pub ancestry: Vec<Ancestor>,
    /// Its score against all opponents, or against the search's champions if there were none.
    #[serde(flatten)]
    pub all: Score,
    /// Its score against those that it was trained on, if there were any.
    pub training: Option<Score>,
    /// Its score against those that were set aside, if there were any.
    pub set_aside: Option<Score>,
    /// How much better it does against the first than the second. The margin allows for the luck of
    /// which were set aside, so a gap beyond it means that it suits its training too well.
    pub gap: Option<Score>,
}

/// How the warrior that was given does in the same test.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Baseline {
    /// Its score.
    #[serde(flatten)]
    pub all: Score,
    /// How much more the first winner scores.
    pub gain: Score,
}

/// How a warrior does in a round robin with the best of the opponents that it was trained on.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct HillPlace {
    /// Its score.
    #[serde(flatten)]
    pub score: Score,
    /// Its rank.
    #[serde(flatten)]
    pub rank: Rank,
}

/// What a search found.
#[derive(Clone, Debug)]
pub struct Outcome<G> {
    /// One winner or more, in the order of the halving. If the baseline beat the first of them in
    /// the test, and is a candidate, it comes before them.
    pub finalists: Vec<Finalist<G>>,
    /// The first winner's place, if the search aimed at a hill and could afford to find it.
    pub hill: Option<HillPlace>,
    /// Its mean fitness in fresh bouts, if the search was for one and could afford those.
    pub fitness: Option<Score>,
    /// The breed's baseline, if it has one.
    pub baseline: Option<Baseline>,
    /// The leader's score as the search went on.
    pub curve: Vec<Point>,
    /// What it took.
    pub effort: Effort,
}

/// What a search played.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Effort {
    /// How many opponents were trained on.
    pub opponents_trained_on: usize,
    /// How many were set aside.
    pub opponents_set_aside: usize,
    /// The seed of the test.
    pub test_seed: u64,
    /// The rounds of a match with p-space in the test.
    pub test_rounds: u32,
    /// The rounds played in all.
    pub rounds_played: u64,
    /// The different candidates that played.
    pub candidates: u64,
    /// The different candidates that were no warriors, as when they fail an `;assert`.
    pub dropped: u64,
    /// Whether it was stopped before its budget was spent.
    pub interrupted: bool,
}

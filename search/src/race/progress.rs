//! How a search stands, and how it got there. None of these lists grows beyond a fixed length.

use serde::{Deserialize, Serialize};

/// How a search stands between two epochs.
#[derive(Clone, Debug, Serialize)]
pub struct Progress {
    /// The share of the search that is done, from 0 to 1.
    pub done: f64,
    /// The time that it has taken, with any before it was resumed.
    pub seconds: f64,
    /// The rounds that it has played.
    pub rounds_played: u64,
    /// The different candidates that have played.
    pub candidates: u64,
    /// The leader's likely score, or fitness, in the bouts that it is trained on. It is rough.
    pub score: f64,
    /// Every island that has a member, best first.
    pub islands: Vec<IslandProgress>,
}

/// How one island stands.
#[derive(Clone, Debug, Serialize)]
pub struct IslandProgress {
    /// Its number, from 1.
    pub island: usize,
    /// What it started from.
    pub origin: String,
    /// As [`Progress::score`], for its own leader.
    pub score: f64,
    /// Whether it is still among those that are given work.
    pub active: bool,
}

/// The leader's score at one time.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Point {
    /// The rounds that the search had played.
    pub rounds: u64,
    /// See [`Progress::score`].
    pub score: f64,
}

impl Point {
    /// Adds a point to a curve. A full curve loses the point whose neighbours are closest.
    pub(super) fn extend(curve: &mut Vec<Self>, rounds: u64, score: f64) {
        const LONGEST: usize = 200;
        curve.push(Self { rounds, score });
        if curve.len() > LONGEST {
            let span = |&index: &usize| curve[index + 1].rounds - curve[index - 1].rounds;
            let closest = (1..LONGEST).min_by_key(span);
            curve.remove(closest.unwrap_or(1));
        }
    }
}

/// One step in the descent of a candidate.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ancestor {
    /// How many generations it is from the founder.
    pub generation: u64,
    /// The rounds that the search had played when it was born.
    pub rounds: u64,
    /// Its likely score at that time.
    pub score: f64,
    /// How it differs from its parent.
    pub change: String,
}

impl Ancestor {
    /// Adds a child to its parent's ancestry. A full one loses the step that gained the least.
    pub(super) fn extend(ancestry: &mut Vec<Self>, rounds: u64, score: f64, change: String) {
        const LONGEST: usize = 30;
        let generation = ancestry.last().map_or(0, |parent| parent.generation + 1);
        ancestry.push(Self {
            generation,
            rounds,
            score,
            change,
        });
        if ancestry.len() > LONGEST {
            let gain = |index: usize| ancestry[index].score - ancestry[index - 1].score;
            let least = (1..LONGEST).min_by(|&first, &second| gain(first).total_cmp(&gain(second)));
            ancestry.remove(least.unwrap_or(1));
        }
    }
}

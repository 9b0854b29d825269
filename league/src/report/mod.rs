//! The results of each kind of run, as data. A report serializes as the JSON object that
//! docs/commands.md describes, and a front end adds only the layout.

mod battle;
mod benchmark;
mod round_robin;

use std::fmt;

pub use battle::{Battle, BattleRow, Game, Halts, WinsBy};
pub use benchmark::{Benchmark, Candidate, Comparison, Group, Opponent};
use ferromars_asm::text::{self, counted};
use ferromars_engine::tournament::Score;
use ferromars_engine::{Contest, Seed, Settings, Tally};
pub use round_robin::{Matches, RoundRobin};
use serde::Serialize;

use crate::Entrant;

/// The settings of a run, which open every report. It displays as a line for people.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Header {
    /// `mars` or `rvm`.
    pub machine: String,
    /// Every setting in force.
    pub rules: Settings,
    /// The rounds of each match.
    pub rounds: u32,
    /// The seed, unless it is pMARS's or a secret.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seed: Option<u64>,
    /// The seed, if warriors were placed as pMARS places them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pmars_seed: Option<u32>,
    #[serde(skip)]
    rules_in_words: String,
}

impl Header {
    /// Describes a contest.
    pub fn new(contest: &Contest) -> Self {
        let rules = contest.rules();
        let mut header = Self {
            machine: rules.language().to_string(),
            rules: rules.settings(),
            rounds: contest.rounds(),
            seed: None,
            pmars_seed: None,
            rules_in_words: rules.to_string(),
        };
        match contest.seed() {
            Seed::Native(seed) => header.seed = Some(seed),
            Seed::Pmars(seed) => header.pmars_seed = Some(seed),
        }
        header
    }
}

impl fmt::Display for Header {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}, {}",
            self.rules_in_words,
            counted(self.rounds as usize, "round")
        )?;
        if let Some(seed) = self.seed {
            write!(f, ", seed {seed}")?;
        }
        if let Some(seed) = self.pmars_seed {
            write!(f, ", pMARS seed {seed}")?;
        }
        Ok(())
    }
}

/// Which warrior a row is about. Its text is decoded, but otherwise as its author wrote it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Identity {
    /// The path that it was loaded from.
    pub file: String,
    /// Its name, or the one that it was given.
    pub name: String,
    /// Its author.
    pub author: String,
}

impl From<&Entrant> for Identity {
    fn from(entrant: &Entrant) -> Self {
        Self {
            file: entrant.file.clone(),
            name: text::decode(entrant.warrior.name()).into(),
            author: text::decode(entrant.warrior.author()).into(),
        }
    }
}

/// How some rounds went for one warrior.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Results {
    /// The rounds that it won alone.
    pub wins: u64,
    /// The rounds that it shared.
    pub ties: u64,
    /// The rounds that it lost.
    pub losses: u64,
}

impl From<Tally> for Results {
    fn from(
        Tally {
            wins, ties, losses, ..
        }: Tally,
    ) -> Self {
        Self { wins, ties, losses }
    }
}

impl Results {
    /// Wins, ties and losses as percentages.
    pub fn percentages(self) -> [f64; 3] {
        let rounds = (self.wins + self.ties + self.losses).max(1) as f64;
        [self.wins, self.ties, self.losses].map(|count| 100.0 * count as f64 / rounds)
    }

    /// The same duel, as the opponent saw it.
    #[must_use]
    pub fn reversed(self) -> Self {
        Self {
            wins: self.losses,
            ties: self.ties,
            losses: self.wins,
        }
    }
}

/// A score, and the results behind it.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Scored {
    /// Points per 100 rounds, averaged over opponents.
    pub score: f64,
    /// See [`Score::margin`].
    pub margin: Option<f64>,
    /// Against all those opponents together.
    #[serde(flatten)]
    pub results: Results,
}

impl From<Score> for Scored {
    fn from(score: Score) -> Self {
        Self {
            score: score.value(),
            margin: score.margin,
            results: score.tally.into(),
        }
    }
}

/// A margin to one decimal, as people are shown it. It is rounded up, so that only an exact score
/// shows 0.
pub fn rounded_margin(margin: f64) -> f64 {
    (margin * 10.0).ceil() / 10.0
}

/// One line of a ranking.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Standing {
    /// Its place, from 1.
    pub rank: usize,
    /// Who it is.
    #[serde(flatten)]
    pub identity: Identity,
    /// How it did.
    #[serde(flatten)]
    pub scored: Scored,
    /// On a hill, the challengers that have entered since it did.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub age: Option<u64>,
    /// Its index among the entrants that were ranked.
    #[serde(skip)]
    pub entrant: usize,
}

/// Ranks entrants, given each one's score in the same order. Equals keep their order.
fn rank(entrants: &[Entrant], scores: &[Scored]) -> Vec<Standing> {
    let mut order: Vec<_> = (0..scores.len()).collect();
    order.sort_by(|&a, &b| scores[b].score.total_cmp(&scores[a].score));
    let mut standings = Vec::with_capacity(order.len());
    for (rank, entrant) in (1..).zip(order) {
        standings.push(Standing {
            rank,
            identity: (&entrants[entrant]).into(),
            scored: scores[entrant],
            age: None,
            entrant,
        });
    }
    standings
}

//! The results of each kind of run, as data. A report serializes as the JSON object that
//! docs/commands.md describes, and a front end adds only the layout.

mod battle;
mod benchmark;
mod round_robin;

use std::fmt;

pub use battle::{Battle, BattleRow, Game, Halts, WinsBy};
pub use benchmark::{Benchmark, Candidate, Comparison, Group, Opponent, Place};
use ferromars_asm::text::{self, counted};
use ferromars_engine::sampling::Estimates;
use ferromars_engine::tournament::Score;
use ferromars_engine::{Contest, Seed, Settings, Sharing, Tally};
pub use round_robin::{Matches, RoundRobin};
use serde::Serialize;

use crate::scoring::Evidence;
use crate::{Entrant, Sampled, Scoring};

/// A name is cut to this many characters.
pub const LONGEST_NAME: usize = 200;

/// A name as a report or a hill keeps it.
pub(crate) fn cut_name(name: &[u8]) -> String {
    text::decode(name).chars().take(LONGEST_NAME).collect()
}

/// The settings of a run, which open every report. It displays as a line for people.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Header {
    /// `mars` or `rvm`.
    pub machine: String,
    /// Every setting in force.
    pub rules: Settings,
    /// The rounds of each match. In a sampled run, only matches with p-space have just this many.
    pub rounds: u32,
    /// The seed, unless it is pMARS's or a secret.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seed: Option<u64>,
    /// The seed, if warriors were placed as pMARS places them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pmars_seed: Option<u32>,
    /// `own`, if matches do not all share their placements.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub placements: Option<&'static str>,
    /// How a sampled run went.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sampling: Option<SamplingSummary>,
    /// `recursive`, if scores are.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scoring: Option<&'static str>,
    /// Whether each warrior also played itself.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub self_fights: bool,
    #[serde(skip)]
    rules_in_words: String,
}

/// How a sampled run went.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct SamplingSummary {
    /// The margin that it aimed for.
    pub margin: Option<f64>,
    /// The rounds that it began, in all matches together.
    pub rounds_played: u64,
    /// Whether it found it cheaper to play every placement.
    pub exact: bool,
    /// Whether it was cut short, as by Ctrl-C.
    pub interrupted: bool,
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
            placements: has_seeds_to_show(contest).then_some("own"),
            sampling: None,
            scoring: None,
            self_fights: false,
            rules_in_words: rules.to_string(),
        };
        match contest.seed() {
            Seed::Native(seed) => header.seed = Some(seed),
            Seed::Pmars(seed) => header.pmars_seed = Some(seed),
        }
        header
    }

    fn scored(self, scoring: Scoring) -> Self {
        Self {
            scoring: scoring.is_recursive.then_some("recursive"),
            self_fights: scoring.has_self_fights,
            ..self
        }
    }

    fn of_sampled(contest: &Contest, run: &Sampled) -> Self {
        let summary = SamplingSummary {
            margin: run.margin,
            rounds_played: run.estimates.rounds(),
            exact: run.estimates.is_exact(),
            interrupted: run.is_interrupted,
        };
        Self {
            placements: None,
            sampling: Some(summary),
            ..Self::new(contest)
        }
    }
}

/// Whether each match has a seed of its own, which is no secret.
fn has_seeds_to_show(contest: &Contest) -> bool {
    !matches!(contest.sharing(), Sharing::Shared | Sharing::Secret)
}

impl fmt::Display for Header {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, ", self.rules_in_words)?;
        match self.sampling {
            None => write!(f, "{}", counted(self.rounds as usize, "round"))?,
            Some(sampling) if sampling.exact => write!(f, "exact, from every placement")?,
            Some(sampling) => write!(f, "sampled from {} rounds", sampling.rounds_played)?,
        }
        if self.placements.is_some() {
            write!(f, ", own placements")?;
        }
        if let Some(scoring) = self.scoring {
            write!(f, ", {scoring} scores")?;
        }
        if self.self_fights {
            write!(f, ", self-fights")?;
        }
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
    /// The name that the operator gave its player, which is then its `name` too.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub player: Option<String>,
    /// If it has a player, the name that its file gives it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub warrior: Option<String>,
}

impl Identity {
    /// Its two columns in a table: its name and author, or where the table `has_players`, its
    /// player and its warrior. An author who stands in for a player is marked with `?`.
    pub fn columns(&self, has_players: bool) -> [String; 2] {
        match &self.warrior {
            Some(warrior) => [self.name.clone(), warrior.clone()],
            None if has_players => [format!("?{}", self.author), self.name.clone()],
            None => [self.name.clone(), self.author.clone()],
        }
    }

    /// Its name in a sentence: `Dwarf`, or with a player, `ann's Dwarf`.
    pub fn label(&self) -> String {
        let name = text::clipped(&self.name);
        match &self.warrior {
            Some(warrior) => format!("{name}'s {}", text::clipped(warrior)),
            None => name,
        }
    }
}

impl From<&Entrant> for Identity {
    fn from(entrant: &Entrant) -> Self {
        Self {
            file: entrant.file.clone(),
            name: cut_name(entrant.warrior.name()),
            author: cut_name(entrant.warrior.author()),
            player: entrant.player().map(cut_name),
            warrior: entrant.own_name.as_deref().map(cut_name),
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
    /// In a sampled run, whether this score is an estimate. If so, its results are the rounds that
    /// were begun, shared out in the estimated proportions.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sampled: Option<bool>,
}

impl From<Score> for Scored {
    fn from(score: Score) -> Self {
        Self {
            score: score.value(),
            margin: score.margin,
            results: score.tally.into(),
            sampled: None,
        }
    }
}

impl Scored {
    pub(crate) fn of_sampled(score: Score) -> Self {
        Self {
            sampled: Some(score.margin != Some(0.0)),
            ..score.into()
        }
    }
}

/// The sampled scores of these `warriors` in a round robin of just them.
fn sampled_scores(
    scoring: Scoring,
    warriors: &[usize],
    estimates: &Estimates,
    self_fights: &[Scored],
) -> Vec<Scored> {
    let evidence = Evidence {
        against: &|warrior, wanted| Scored::of_sampled(estimates.score_against(warrior, wanted)),
        self_fights,
    };
    scoring.scores(warriors, &evidence)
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

/// Gives each match's seed, where matches have their own.
#[derive(Clone, Debug)]
struct MatchSeeds {
    contest: Contest,
    /// By entrant.
    digests: Vec<[u8; 32]>,
}

impl MatchSeeds {
    fn new(contest: &Contest, entrants: &[Entrant]) -> Self {
        let digests = entrants.iter().map(|entrant| entrant.warrior.digest());
        Self {
            contest: contest.clone(),
            digests: digests.collect(),
        }
    }

    fn of(&self, seats: [usize; 2]) -> Option<u64> {
        let digests = seats.map(|entrant| self.digests[entrant]);
        has_seeds_to_show(&self.contest).then(|| self.contest.match_seed(&digests))?
    }
}

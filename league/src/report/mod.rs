//! The results of each kind of run, as data. A report serializes as the JSON object that
//! docs/commands.md describes, and a front end adds only the layout.

mod battle;
mod benchmark;
mod explained;
mod round_robin;

use std::fmt;

pub use battle::{Battle, BattleRow, Game, Halts};
pub use benchmark::{Benchmark, Candidate, Comparison, Group, Opponent};
pub use explained::{Explained, Rival};
use ferromars_asm::text::{self, counted};
use ferromars_engine::job::Driver;
use ferromars_engine::scoring::{Aim, SamplingSummary, Score, Tournament};
use ferromars_engine::{Contest, Seed, Settings, Sharing};
pub use round_robin::{Duels, RoundRobin};
use serde::Serialize;

use crate::entrants::{blame, warriors};
use crate::{Entrant, Error, Result};

/// A name is cut to this many characters.
pub const LONGEST_NAME: usize = 200;

/// A name as a report or a hill keeps it.
pub(crate) fn cut_name(name: &[u8]) -> String {
    text::decode(name).chars().take(LONGEST_NAME).collect()
}

/// The settings of a run, which open every report. It displays as a line for people.
#[derive(Clone, Debug, Serialize)]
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

    fn of(tournament: &dyn Tournament) -> Self {
        let roster = tournament.roster();
        let plain = Self::new(&roster.contest);
        Self {
            placements: plain.placements.filter(|_| !roster.aim.is_sampled()),
            sampling: tournament.sampling(),
            scoring: roster.aim.scoring.is_recursive.then_some("recursive"),
            self_fights: roster.aim.scoring.has_self_fights,
            ..plain
        }
    }
}

/// Whether each match has a seed of its own, which is no secret.
fn has_seeds_to_show(contest: &Contest) -> bool {
    !matches!(
        contest.sharing(),
        Sharing::Shared | Sharing::Secret | Sharing::Trial(_)
    )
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
        match &self.warrior {
            Some(warrior) => label(&self.name, warrior),
            None => text::clipped(&self.name),
        }
    }

    /// The name that its file gives it.
    pub fn warrior_name(&self) -> &str {
        self.warrior.as_ref().unwrap_or(&self.name)
    }
}

/// `ann's Dwarf`
pub(crate) fn label(player: &str, warrior: &str) -> String {
    format!("{}'s {}", text::clipped(player), text::clipped(warrior))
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

/// One line of a ranking.
#[derive(Clone, Debug, Serialize)]
pub struct Standing {
    /// Its place, from 1.
    pub rank: usize,
    /// Who it is.
    #[serde(flatten)]
    pub identity: Identity,
    /// How it did.
    #[serde(flatten)]
    pub score: Score,
    /// On a hill, the challengers that have entered since it did.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub age: Option<u64>,
    /// Its index among the entrants that were ranked.
    #[serde(skip)]
    pub entrant: usize,
}

/// Ranks the entrants that a tournament has scored.
fn rank(entrants: &[Entrant], tournament: &dyn Tournament) -> Vec<Standing> {
    let standing = |(rank, (entrant, score)): (usize, (usize, Score))| Standing {
        rank,
        identity: (&entrants[entrant]).into(),
        score,
        age: None,
        entrant,
    };
    (1..).zip(tournament.ranking()).map(standing).collect()
}

/// Plays [a tournament](Contest::tournament). A sampled one that is cancelled keeps what it has.
fn play(
    contest: &Contest,
    entrants: &[Entrant],
    candidates: usize,
    aim: Aim,
    driver: &Driver,
) -> Result<Box<dyn Tournament>> {
    use ferromars_engine::Error::{Cancelled, Rules};
    let mut tournament = match contest.tournament(&warriors(entrants), candidates, aim) {
        Err(Rules(reason)) if aim.is_sampled() => return Err(Error::Usage(reason)),
        made => made.map_err(blame(entrants))?,
    };
    match tournament.run(driver) {
        Err(Cancelled) if aim.is_sampled() => {}
        played => played.map_err(blame(entrants))?,
    }
    Ok(tournament)
}

/// The seed that replays a duel, if it has one to show.
fn seed_to_show(tournament: &dyn Tournament, seats: [usize; 2]) -> Option<u64> {
    let roster = tournament.roster();
    (has_seeds_to_show(&roster.contest) && !roster.aim.is_sampled())
        .then(|| roster.match_seed(seats))?
}

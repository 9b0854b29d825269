//! The options of classes and hills: who the players are, and how they are scored.

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, ValueEnum};
use ferromars_engine::scoring::Scoring;
use ferromars_league::class::ClassRoster;
use ferromars_league::players::Players;

#[derive(Clone, Copy, ValueEnum)]
enum PlayersBy {
    /// Each subfolder is a player
    Folder,
    /// Each file is a player
    File,
}

#[derive(Args)]
#[command(next_help_heading = "Players")]
pub struct PlayerOptions {
    /// Name each player by where its file is, and not by what the file says
    #[arg(long, value_name = "folder|file")]
    players_by: Option<PlayersBy>,
    /// Take the players from this roster, and find their work by its paths, ids or names
    #[arg(long, value_name = "FILE.csv", conflicts_with = "players_by")]
    pub roster: Option<PathBuf>,
}

impl PlayerOptions {
    pub fn to_players(&self) -> Result<Option<Players>> {
        Ok(match (self.players_by, &self.roster) {
            (Some(PlayersBy::Folder), _) => Some(Players::ByFolder),
            (Some(PlayersBy::File), _) => Some(Players::ByFile),
            (None, Some(path)) => Some(Players::Roster(ClassRoster::read(path)?)),
            (None, None) => None,
        })
    }
}

#[derive(Args)]
#[command(next_help_heading = "Players")]
pub struct MarksOption {
    /// Also write the roster with each student's rank and score
    #[arg(long, value_name = "FILE.csv", requires = "roster")]
    pub marks: Option<PathBuf>,
}

#[derive(Args)]
#[command(next_help_heading = "Players")]
pub struct ClassOptions {
    #[command(flatten)]
    pub marks: MarksOption,
    /// Also write a page for each player in this folder: their errors, their results and why they lose
    #[arg(long, value_name = "DIR")]
    pub feedback: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum System {
    /// Every opponent counts alike
    Flat,
    /// The strong count for more, where there are over 100 warriors
    Recursive,
}

#[derive(Args)]
#[command(next_help_heading = "Scoring")]
pub struct ScoringOptions {
    /// How matches add up to a score [default: flat]
    #[arg(long, value_name = "flat|recursive")]
    scoring: Option<System>,
    /// Each warrior also plays a copy of itself; `--self-fights=false` ends that on a hill
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true", hide_possible_values = true)]
    self_fights: Option<bool>,
}

impl ScoringOptions {
    /// `scoring`, with whatever was asked for changed.
    pub fn applied_to(&self, mut scoring: Scoring) -> Scoring {
        if let Some(system) = self.scoring {
            scoring.is_recursive = system == System::Recursive;
        }
        scoring.has_self_fights = self.self_fights.unwrap_or(scoring.has_self_fights);
        scoring
    }
}

//! The `hill` commands, as they are typed.

use std::path::PathBuf;
use std::time::SystemTime;

use clap::builder::NonEmptyStringValueParser;
use clap::{Args, Subcommand};
use ferromars_league::hill::{Hill, Policy};

use crate::options::{MarksOption, MatchOptions, PlayerOptions, RunOptions, ScoringOptions};

#[derive(Subcommand)]
pub enum Command {
    /// Found a hill in a new folder, with a secret seed
    #[command(
        mut_arg("seed", |seed| seed.help("Seed of the placements [default: random]")),
        )]
    Create(Box<Create>),
    /// Challenge a hill with one warrior, or with all that are new in a folder or on a roster
    Submit(Submit),
    /// Undo the last challenge
    Undo(Common),
    /// Take a warrior off a hill
    Remove {
        #[command(flatten)]
        common: Common,
        /// Its file as the standings give it, its name, or its player's
        warrior: String,
    },
    /// Print a hill's standings
    Show(Show),
    /// List a hill's challenges
    History(Common),
    /// Write a hill's site, which is safe to put on the web
    Publish {
        #[command(flatten)]
        common: Common,
        /// The site's folder, in which all but hidden files and CNAME is replaced
        #[arg(value_name = "OUT")]
        site: PathBuf,
        /// Show each warrior's source on its page
        #[arg(long)]
        sources: bool,
        /// Link each match-up to the browser page at this address, which plays it
        #[arg(long, value_name = "URL", requires = "sources")]
        page: Option<String>,
    },
    /// Change a hill's title, size, scoring, closing time or limit for each player
    Upgrade {
        #[command(flatten)]
        common: Common,
        #[command(flatten)]
        policy: PolicyOptions,
    },
    /// Give a player another public name
    Rename {
        #[command(flatten)]
        common: Common,
        /// Their present name
        old: String,
        /// Their new one
        new: String,
    },
    /// Give a player, or a whole roster, a token for `ferromars-server`
    Invite(Invite),
    /// End a player's token
    Revoke {
        #[command(flatten)]
        common: Common,
        /// Their public name
        name: String,
    },
    /// List the players of a hill's server
    Players(Common),
}

impl Command {
    pub fn common(&self) -> &Common {
        match self {
            Self::Create(arguments) => &arguments.common,
            Self::History(common)
            | Self::Undo(common)
            | Self::Players(common)
            | Self::Submit(Submit { common, .. })
            | Self::Show(Show { common, .. })
            | Self::Invite(Invite { common, .. })
            | Self::Remove { common, .. }
            | Self::Publish { common, .. }
            | Self::Upgrade { common, .. }
            | Self::Rename { common, .. }
            | Self::Revoke { common, .. } => common,
        }
    }
}

#[derive(Args)]
pub struct Common {
    /// The hill's folder
    #[arg(value_name = "DIR")]
    pub folder: PathBuf,
    #[command(flatten)]
    pub run: RunOptions,
}

impl Common {
    /// The options of a report, which has the hill's title unless it is given another.
    pub fn for_hill(&self, hill: &Hill) -> RunOptions {
        let mut run = self.run.clone();
        run.title = run.title.or(hill.policy().title.clone());
        run
    }
}

#[derive(Args)]
pub struct PolicyOptions {
    /// The warriors that the hill holds [default: 20]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    size: Option<u16>,
    /// When it stops taking challenges, in UTC, as in "2027-03-01 18:00"; or `never`
    #[arg(long, value_name = "TIME", value_parser = closing_time)]
    closes: Option<ClosingTime>,
    /// The warriors that one player may have, or 0 for any number; a new one replaces the oldest
    #[arg(long, value_name = "N")]
    per_player: Option<u16>,
    #[command(flatten)]
    scoring: ScoringOptions,
}

#[derive(Clone, Copy)]
struct ClosingTime(Option<SystemTime>);

fn closing_time(text: &str) -> Result<ClosingTime, &'static str> {
    if text == "never" {
        return Ok(ClosingTime(None));
    }
    let time = humantime::parse_rfc3339_weak(text);
    let time = time
        .or_else(|_| humantime::parse_rfc3339_weak(&format!("{}:00", text.trim_end_matches('Z'))));
    let time =
        time.map_err(|_| "expected `never`, or a time in UTC such as \"2027-03-01 18:00\"")?;
    Ok(ClosingTime(Some(time)))
}

impl PolicyOptions {
    pub fn applied_to(&self, mut policy: Policy, run: &RunOptions) -> Policy {
        policy.scoring = self.scoring.applied_to(policy.scoring);
        policy.size = self.size.map_or(policy.size, usize::from);
        policy.per_player = self.per_player.map(usize::from).or(policy.per_player);
        policy.closes = self.closes.map_or(policy.closes, |closes| closes.0);
        policy.title = run.title.clone().or(policy.title);
        policy
    }
}

#[derive(Args)]
pub struct Create {
    #[command(flatten)]
    pub common: Common,
    /// The founding warriors, and folders to search for them
    #[arg(value_name = "PATH")]
    pub founders: Vec<PathBuf>,
    #[command(flatten)]
    pub policy: PolicyOptions,
    #[command(flatten)]
    pub players: PlayerOptions,
    #[command(flatten)]
    pub matches: MatchOptions,
}

#[derive(Args)]
pub struct Submit {
    #[command(flatten)]
    pub common: Common,
    /// The challenger; or several, or folders or zip files of them
    #[arg(value_name = "PATH", required_unless_present = "roster")]
    pub paths: Vec<PathBuf>,
    /// Say where it would rank, and leave the hill as it is
    #[arg(long)]
    pub dry_run: bool,
    /// Enter it even if its `;redcode` line names another hill, or the hill has closed
    #[arg(long)]
    pub force: bool,
    /// Whose it is, whatever the file says
    #[arg(long, value_name = "NAME", conflicts_with_all = ["players_by", "roster"])]
    #[arg(value_parser = NonEmptyStringValueParser::new(), help_heading = "Players")]
    pub player: Option<String>,
    #[command(flatten)]
    pub players: PlayerOptions,
}

#[derive(Args)]
pub struct Show {
    #[command(flatten)]
    pub common: Common,
    /// Also write a page with the standings and a heat map
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
    /// The class that is to have marks
    #[arg(
        long,
        value_name = "FILE.csv",
        requires = "marks",
        help_heading = "Players"
    )]
    pub roster: Option<PathBuf>,
    #[command(flatten)]
    pub marks: MarksOption,
}

#[derive(Args)]
pub struct Invite {
    #[command(flatten)]
    pub common: Common,
    /// What the public is to know them by
    #[arg(required_unless_present = "roster")]
    pub name: Option<String>,
    /// What you know them by, such as an address. Nobody else is shown it
    #[arg(long, value_name = "TEXT")]
    pub identity: Option<String>,
    /// Invite all on this roster who have not been invited before
    #[arg(long, value_name = "FILE.csv", conflicts_with_all = ["name", "identity"])]
    pub roster: Option<PathBuf>,
}

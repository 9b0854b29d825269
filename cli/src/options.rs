//! The options that several commands share, as they are typed.

use std::num::NonZeroU16;
use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use clap::{ArgMatches, Args, FromArgMatches, ValueEnum};
use ferromars_engine::rvm::LoadMode;
use ferromars_engine::{Rounds, mars};

#[derive(Clone, Copy, ValueEnum)]
pub enum MachineName {
    /// ICWS'88 and '94 Redcode
    Mars,
    /// DCoreWars
    Rvm,
}

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Rules")]
pub struct RuleOptions {
    /// The rules of a well-known hill [default: 94]
    #[arg(long, value_name = "NAME", value_parser = PossibleValuesParser::new(mars::Rules::PRESETS.iter().map(|preset| preset.0)))]
    pub rules: Option<String>,
    /// The machine, where the files' names do not say
    #[arg(long)]
    pub machine: Option<MachineName>,
    /// Cells in the core; on the RVM, one size for all RVMs or one for each
    #[arg(long, value_name = "N", value_delimiter = ',')]
    pub core_size: Vec<u32>,
    /// Cycles until a tie; on the RVM, ticks
    #[arg(long, value_name = "N")]
    pub cycles: Option<u64>,
    /// Most processes of a warrior; on the RVM, of a process group
    #[arg(long, value_name = "N")]
    pub processes: Option<u32>,
    /// Most instructions in a warrior
    #[arg(long, value_name = "N")]
    pub length: Option<u32>,
    /// Least distance between warriors [default: the length]
    #[arg(long, value_name = "N")]
    pub distance: Option<u32>,
    /// Cells of p-space
    #[arg(long, value_name = "N")]
    pub pspace: Option<u32>,
    /// Width of the window that an instruction can read
    #[arg(long, value_name = "N")]
    pub read_limit: Option<u32>,
    /// Width of the window that an instruction can write
    #[arg(long, value_name = "N")]
    pub write_limit: Option<u32>,
    /// Define an EQU, or override the source's
    #[arg(short = 'D', long = "define", value_name = "NAME=EXPR", value_parser = assignment)]
    pub definitions: Vec<(String, String)>,

    /// Play the distributed game, on this many RVMs
    #[arg(long, value_name = "R", help_heading = DISTRIBUTED)]
    pub rvms: Option<u32>,
    /// Ticks that a cycle takes, for all RVMs or for each [default: 1]
    #[arg(long, value_name = "N", value_delimiter = ',', help_heading = DISTRIBUTED)]
    pub speed: Vec<u32>,
    /// Words that an incoming buffer holds, for all RVMs or for each [default: 16]
    #[arg(long, value_name = "N", value_delimiter = ',', help_heading = DISTRIBUTED)]
    pub buffer: Vec<u32>,
    /// Where programs start: together, apart or scattered [default: together]
    #[arg(long, value_name = "MODE", help_heading = DISTRIBUTED)]
    pub load: Option<LoadMode>,
}

const DISTRIBUTED: &str = "The distributed game";

#[derive(Clone, Copy)]
pub enum SeedChoice {
    Given(u64),
    Random,
}

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Matches")]
pub struct MatchOptions {
    /// Rounds in each match; `all` plays every placement [default: 200, or all if fewer]
    #[arg(long, value_name = "N|all", value_parser = rounds)]
    pub rounds: Option<Rounds>,
    /// Seed of the placements [default: 1]
    #[arg(long, value_name = "N|random", value_parser = seed)]
    pub seed: Option<SeedChoice>,
    /// Place warriors as `pmars -F N` does
    #[arg(long, value_name = "N", conflicts_with = "seed")]
    pub pmars_seed: Option<u32>,
    #[command(flatten)]
    pub rules: RuleOptions,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum Format {
    #[default]
    Table,
    Json,
    Csv,
}

#[derive(Args)]
pub struct RunOptions {
    /// How to print the results
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
    /// Threads to use [default: one for each core]
    #[arg(long, short, value_name = "N", value_parser = jobs)]
    pub jobs: Option<NonZeroU16>,
}

impl RunOptions {
    pub fn start_threads(&self) -> anyhow::Result<()> {
        let threads = self.jobs.map_or(0, |jobs| jobs.get().into());
        Ok(rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build_global()?)
    }
}

#[derive(Args)]
pub struct KeepOptions {
    /// Keep every match in this store, and replay none that is there
    #[arg(long, value_name = "FILE")]
    pub db: Option<PathBuf>,
    /// Also write a page with the standings and a heat map
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
}

/// The warriors of one match, in the order in which they were typed.
#[derive(Clone)]
pub struct Seats(pub Vec<Seat>);

#[derive(Clone)]
pub struct Seat {
    pub path: PathBuf,
    pub name: Option<String>,
}

#[derive(Args)]
struct TypedSeats {
    /// Source files or images
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// A file, and a name to show instead of its own
    #[arg(long = "player", value_name = "NAME=FILE", value_parser = assignment)]
    players: Vec<(String, String)>,
}

impl Args for Seats {
    fn augment_args(command: clap::Command) -> clap::Command {
        TypedSeats::augment_args(command)
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        TypedSeats::augment_args_for_update(command)
    }
}

impl FromArgMatches for Seats {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let TypedSeats { files, players } = TypedSeats::from_arg_matches(matches)?;
        let places = |id| matches.indices_of(id).into_iter().flatten();
        let files = files.into_iter().map(|path| Seat { path, name: None });
        let players = players.into_iter().map(|(name, path)| Seat {
            path: path.into(),
            name: Some(name),
        });
        let mut seats: Vec<_> = places("files")
            .zip(files)
            .chain(places("players").zip(players))
            .collect();
        seats.sort_by_key(|&(place, _)| place);
        Ok(Self(seats.into_iter().map(|(_, seat)| seat).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|seats| *self = seats)
    }
}

pub fn assignment(text: &str) -> Result<(String, String), &'static str> {
    match text.split_once('=') {
        Some((name, value)) if !name.trim().is_empty() => Ok((name.trim().into(), value.into())),
        _ => Err("expected a name, `=` and a value"),
    }
}

fn rounds(text: &str) -> Result<Rounds, String> {
    match (text, text.parse()) {
        ("all", _) => Ok(Rounds::All),
        (_, Ok(count @ 1..)) => Ok(Rounds::Count(count)),
        _ => Err(format!(
            "expected `all`, or a number from 1 to {}",
            u32::MAX
        )),
    }
}

fn seed(text: &str) -> Result<SeedChoice, &'static str> {
    match text {
        "random" => Ok(SeedChoice::Random),
        _ => text
            .parse()
            .map(SeedChoice::Given)
            .or(Err("expected `random`, or a whole number below 2^64")),
    }
}

fn jobs(text: &str) -> Result<NonZeroU16, &'static str> {
    text.parse()
        .ok()
        .filter(|jobs: &NonZeroU16| jobs.get() <= 1024)
        .ok_or("expected a number from 1 to 1024")
}

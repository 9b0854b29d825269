//! The options that several commands share, as they are typed.

mod league;
mod rules;
mod sampling;
mod search;
mod seats;

use std::num::NonZeroU16;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use clap::{Args, ValueEnum};
use ferromars_engine::{Rounds, Seed};
use ferromars_league::{Entry, Options, file, random_seed};
pub use league::{ClassOptions, MarksOption, PlayerOptions, ScoringOptions};
pub use rules::RuleOptions;
pub use sampling::{PlacementOptions, SamplingOptions};
pub use search::{SearchOptions, budget};
pub use seats::Seats;

#[derive(Clone, Copy, PartialEq)]
pub enum SeedChoice {
    Given(u64),
    Random,
}

#[derive(Args, Clone, Default, PartialEq)]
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

impl MatchOptions {
    /// The same choices, as the league takes them. A random seed is drawn here.
    pub fn to_options(&self) -> Result<Options> {
        let mut options = self.rules.to_options()?;
        options.rounds = self.rounds.unwrap_or(options.rounds);
        options.seed = match self.seed {
            Some(SeedChoice::Given(seed)) => Some(Seed::Native(seed)),
            Some(SeedChoice::Random) => Some(Seed::Native(random_seed()?)),
            None => self.pmars_seed.map(Seed::Pmars),
        };
        Ok(options)
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum Format {
    #[default]
    Table,
    Json,
    Csv,
}

#[derive(Args, Clone)]
pub struct RunOptions {
    /// How to print the results [default: table]
    #[arg(long, value_enum)]
    pub format: Option<Format>,
    /// A heading for the report
    #[arg(long, value_name = "TEXT")]
    pub title: Option<String>,
    /// Threads to use [default: one for each core]
    #[arg(long, short, value_name = "N", value_parser = jobs)]
    pub jobs: Option<NonZeroU16>,
}

impl RunOptions {
    pub fn format(&self) -> Format {
        self.format.unwrap_or_default()
    }

    pub fn start_threads(&self) -> Result<()> {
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

impl KeepOptions {
    /// Refuses, before any match is played, to write over an input or the store.
    pub fn check(&self, inputs: &[Entry], players: &PlayerOptions) -> Result<()> {
        let mut inputs: Vec<&Path> = inputs.iter().map(Entry::as_ref).collect();
        inputs.extend(players.roster.as_deref());
        if let Some(store) = &self.db {
            file::check_store(store, &inputs)?;
            inputs.push(store);
        }
        if let Some(page) = &self.html {
            file::check_destination_spares_sources(page, &inputs)?;
        }
        Ok(())
    }
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    match text.split_once('=') {
        Some((name, value)) if !name.trim().is_empty() => Ok((name.trim().into(), value.into())),
        _ => Err("expected a name, `=` and a value"),
    }
}

fn rounds(text: &str) -> Result<Rounds, String> {
    match text.parse() {
        Ok(count @ 1..) => Ok(Rounds::Count(count)),
        _ if text == "all" => Ok(Rounds::All),
        _ => Err(format!(
            "expected `all`, or a number from 1 to {}",
            u32::MAX
        )),
    }
}

fn seed(text: &str) -> Result<SeedChoice, &'static str> {
    match text.parse() {
        Ok(seed) => Ok(SeedChoice::Given(seed)),
        _ if text == "random" => Ok(SeedChoice::Random),
        _ => Err("expected `random`, or a whole number below 2^64"),
    }
}

fn jobs(text: &str) -> Result<NonZeroU16, &'static str> {
    match text.parse::<NonZeroU16>() {
        Ok(jobs) if jobs.get() <= 1024 => Ok(jobs),
        _ => Err("expected a number from 1 to 1024"),
    }
}

/// Reads a number and its unit, such as `90s` or `1.5h`.
pub fn duration(text: &str) -> Option<Duration> {
    // Scripts work times out, and give `.5s` or `0.3333333333333333s`. The library takes neither, so
    // it is asked only for the unit.
    let number = text.trim_end_matches(char::is_alphabetic);
    let unit = humantime::parse_duration(&format!("1{}", &text[number.len()..])).ok()?;
    Duration::try_from_secs_f64(number.parse::<f64>().ok()? * unit.as_secs_f64()).ok()
}

#[test]
fn durations_are_read_as_scripts_write_them() {
    for (text, milliseconds) in [
        ("90s", 90_000),
        ("10min", 600_000),
        ("1.5h", 5_400_000),
        (".5s", 500),
        ("1e2ms", 100),
        ("0.3333333333333333m", 20_000),
    ] {
        assert_eq!(
            duration(text),
            Some(Duration::from_millis(milliseconds)),
            "{text}"
        );
    }
    for text in ["5", "s", "-1s", "1parsec", "1e99h", ""] {
        assert_eq!(duration(text), None, "{text}");
    }
}

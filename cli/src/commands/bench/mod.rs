//! `ferromars bench`

mod report;

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::builder::PossibleValuesParser;
use clap::{ArgGroup, value_parser};
use ferromars_benches::{Bench, Draw, Race, Rival, Track, Workload};
use ferromars_engine::Engine;

use crate::failure::usage;
use crate::loading;
use crate::options::{MatchOptions, RunOptions, Seats};
use crate::output::{Progress, Report, messages};

const PATHS: &str =
    "Time a round robin of these, under the options, instead of the fixed workloads";
const RACES: &str = "Races";
const USUAL_REPEATS: usize = 5;

#[derive(clap::Args)]
#[command(
    mut_arg("files", |files| files.value_name("PATH").help(PATHS)),
    mut_arg("jobs", |jobs| jobs.default_value("1").help("Threads to use")),
    group = ArgGroup::new("rival").multiple(true),
)]
pub struct Arguments {
    #[command(flatten)]
    paths: Seats,
    /// Time only these of the fixed workloads
    #[arg(long, value_name = "NAME", value_delimiter = ',', conflicts_with_all = ["files", "players"],
        value_parser = PossibleValuesParser::new(Workload::names()))]
    workload: Vec<String>,
    /// Draw this many matches from PATH at random, instead of a round robin [default with --peer or
    /// --seats: 24]
    #[arg(long = "matches", value_name = "N", value_parser = value_parser!(u16).range(1..))]
    drawn_matches: Option<u16>,
    /// Warriors in each match that is drawn [default: 2]
    #[arg(long, value_name = "N", value_parser = value_parser!(u8).range(1..))]
    seats: Option<u8>,
    /// Times to play each workload [default: 5; in a race, until the interval is narrow]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..))]
    repeats: Option<u16>,
    #[command(flatten)]
    run: RunOptions,
    /// Take turns with another ferromars, and say which is faster
    #[arg(long, value_name = "EXE", group = "rival", help_heading = RACES)]
    baseline: Option<PathBuf>,
    /// Take turns with each of this program's engines
    #[arg(long, group = "rival", help_heading = RACES)]
    engines: bool,
    /// Take turns with a program that has pMARS's options, and check that the results agree
    #[arg(long, value_name = "COMMAND", group = "rival", help_heading = RACES)]
    peer: Vec<String>,
    /// Exit with 1 if this build is surely slower on some workload, and by more than this
    #[arg(long, value_name = "PERCENT", requires = "rival", value_parser = percent, help_heading = RACES)]
    fail_if_slower: Option<f64>,
    #[command(flatten)]
    matches: MatchOptions,
}

fn percent(text: &str) -> Result<f64, &'static str> {
    match text.trim_end_matches('%').parse() {
        Ok(percent @ 0.0..=f64::MAX) => Ok(percent),
        _ => Err("expected a number that is not negative"),
    }
}

pub fn run(arguments: &Arguments) -> Result<()> {
    arguments.run.start_threads()?;
    let program = std::env::current_exe().context("cannot find this program's own file")?;
    let rivals = arguments.rivals()?;
    let workloads = arguments.workloads(!rivals.is_empty())?;
    if !rivals.is_empty() {
        return race(arguments, &workloads, &rivals, &program);
    }
    let repeats = arguments.repeats.map_or(USUAL_REPEATS, usize::from);
    let progress = Progress::for_steps();
    let bench = Bench::run(&workloads, repeats, &program, &|name| {
        progress.show(name.into())
    })?;
    progress.clear();
    bench.print(&arguments.run)
}

fn race(
    arguments: &Arguments,
    workloads: &[Workload],
    rivals: &[Rival],
    program: &Path,
) -> Result<()> {
    let jobs = arguments.run.jobs.map_or(1, u16::from);
    // Cores differ in speed, so both sides get the same one, where the system lets us choose.
    let last_core = core_affinity::get_core_ids().and_then(|mut cores| cores.pop());
    if let Some(core) = last_core.filter(|_| jobs == 1) {
        core_affinity::set_for_current(core);
    }
    let progress = Progress::for_steps();
    let track = Track {
        program,
        jobs,
        turns: arguments.repeats.map(usize::from),
        progress: &|name| progress.show(name.into()),
    };
    let race = Race::run(workloads, rivals, track)?;
    progress.clear();

    for reason in &race.skipped {
        messages::warning(format_args!("skipped {reason}"));
    }
    for difference in &race.disagreements {
        messages::error(difference);
    }
    if !race.comparisons.is_empty() {
        race.print(&arguments.run)?;
    }
    if !race.disagreements.is_empty() {
        bail!("the results differ");
    }
    if race.comparisons.is_empty() {
        bail!("there is no workload that both programs can play");
    }
    check_speed(&race, arguments.fail_if_slower)
}

fn check_speed(race: &Race, allowed_percent: Option<f64>) -> Result<()> {
    let Some(percent) = allowed_percent else {
        return Ok(());
    };
    let rows = race.comparisons.iter();
    let slower = rows.filter(|row| row.speed.is_slower_by(percent));
    let names: Vec<_> = slower.map(|row| row.name).collect();
    if !names.is_empty() {
        bail!(
            "this build is more than {percent}% slower: {}",
            names.join(", ")
        );
    }
    Ok(())
}

impl Arguments {
    fn rivals(&self) -> Result<Vec<Rival>> {
        let mut rivals = Vec::from_iter(self.baseline.clone().map(Rival::Baseline));
        if self.engines {
            let forced = Engine::ALL.iter().filter(|&&engine| engine != Engine::Auto);
            rivals.extend(forced.copied().map(Rival::Engine));
        }
        for command in &self.peer {
            // A path is taken whole, whatever spaces or backslashes it has.
            let words = if Path::new(command).is_file() {
                vec![command.clone()]
            } else {
                // On Windows a backslash is part of a path, and escapes nothing.
                shlex::split(&command.replace(MAIN_SEPARATOR, "/")).unwrap_or_default()
            };
            let Some((program, rest)) = words.split_first() else {
                return Err(usage(format!("--peer needs a command, not {command:?}")));
            };
            rivals.push(Rival::Peer(program.into(), rest.into()));
        }
        Ok(rivals)
    }

    fn workloads(&self, is_for_a_race: bool) -> Result<Vec<Workload>> {
        let options = self.matches.to_options()?;
        let entries = loading::search(&self.paths.0, options.machine)?;
        let is_drawn = self.drawn_matches.is_some() || self.seats.is_some();
        if entries.is_empty() {
            if is_drawn || self.matches != MatchOptions::default() {
                return Err(usage(
                    "without a PATH the workloads are fixed, so --rounds, --rules and the other \
                     options of matches cannot be given",
                ));
            }
            return Ok(Workload::fixed(&self.workload, is_for_a_race)?);
        }
        let draw = Draw {
            matches: self.drawn_matches.map_or(Rival::PEER_MATCHES, usize::from),
            seats: self.seats.map_or(2, usize::from),
        };
        let setup = loading::setup(&options, &entries, draw.seats)?;
        let field = loading::load_field(&setup, &entries);
        let draw = is_drawn.then_some(draw);
        Ok(vec![Workload::given(setup.contest(), field, draw)?])
    }
}

//! `ferromars battle`

mod filter;
mod report;
mod trace;

use anyhow::Result;
use ferromars_engine::job::Driver;
use ferromars_league::entrants::warriors;
use ferromars_league::report::Battle;
use ferromars_league::{Entrant, Entry, Setup};

use self::filter::Filter;
use self::trace::Trace;
use crate::failure::usage;
use crate::loading;
use crate::options::{MatchOptions, PlacementOptions, RunOptions, Seats};
use crate::output::{Report, messages};
use crate::running::Follower;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    seats: Seats,
    /// List every round: where the warriors stood, how long it took, and who won
    #[arg(long)]
    detail: bool,
    /// Play only the round with this number, and list it
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..u32::MAX.into()))]
    round: Option<u32>,
    /// Print a line for each instruction executed, instead of the results
    #[arg(long, conflicts_with = "detail")]
    trace: bool,
    /// With --trace, also show the values that each instruction writes
    #[arg(long, requires = "trace")]
    values: bool,
    #[command(flatten)]
    run: RunOptions,
    #[command(flatten)]
    filter: Filter,
    #[command(flatten)]
    matches: MatchOptions,
    #[command(flatten)]
    placements: PlacementOptions,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let Seats(seats) = &arguments.seats;
    if seats.is_empty() {
        return Err(usage("a battle needs at least one file"));
    }
    let mut options = arguments.matches.to_options()?;
    options.sharing = arguments.placements.sharing();
    arguments.run.start_threads()?;
    let setup = loading::setup(&options, seats, seats.len())?;
    let entrants = loading::load_seats(&setup, seats)?;
    warn_of_missed_networks(&setup, &entrants);
    let (contest, first_round) = match arguments.round {
        Some(round) => (setup.contest().clone().with_rounds(1), round - 1),
        None => (setup.contest().clone(), 0),
    };
    if arguments.trace {
        let load =
            |(seat, entry): (usize, &Entry)| entry.load(&setup.loader_for(seat, seats.len()));
        let trace = Trace {
            players: seats
                .iter()
                .enumerate()
                .map(load)
                .collect::<Result<_, _>>()?,
            filter: &arguments.filter,
            format: arguments.run.format(),
            shows_values: arguments.values,
        };
        return trace.print(&contest, &entrants, first_round);
    }

    let in_detail = arguments.detail || arguments.round.is_some();
    let follower = Follower::default();
    let report = Battle::play(
        &contest,
        &entrants,
        first_round,
        in_detail,
        &Driver::monitored(&follower),
    )?;
    follower.progress.clear();
    report.print(&arguments.run)
}

fn warn_of_missed_networks(setup: &Setup, entrants: &[Entrant]) {
    for (seat, operation) in
        ferromars_debugger::missed_networks(setup.contest(), &warriors(entrants))
    {
        messages::warning(format_args!(
            "{} halts at `{}`, which needs a network: try `--rvms 2`",
            entrants[seat].file,
            operation.mnemonic()
        ));
    }
}

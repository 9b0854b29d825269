//! `ferromars battle`

mod report;
mod trace;

use anyhow::Result;
use ferromars_engine::job::Driver;
use ferromars_league::entrants::warriors;
use ferromars_league::report::Battle;
use ferromars_league::{Entrant, Setup};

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
    /// Print a line for each instruction executed, instead of the results
    #[arg(long, conflicts_with = "detail")]
    trace: bool,
    /// With --trace, also show the values that each instruction writes
    #[arg(long, requires = "trace")]
    values: bool,
    #[command(flatten)]
    run: RunOptions,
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
    if arguments.trace {
        return trace::print(
            setup.contest(),
            &entrants,
            arguments.run.format(),
            arguments.values,
        );
    }

    let report = Battle::play(
        setup.contest(),
        &entrants,
        arguments.detail,
        &Driver::monitored(&Follower::default()),
    )?;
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

//! `ferromars battle`

mod report;
mod trace;

use anyhow::Result;
use ferromars_engine::Sharing;
use ferromars_league::Setup;
use ferromars_league::report::Battle;

use crate::failure::usage;
use crate::loading;
use crate::options::{MatchOptions, PlacementOptions, RunOptions, Seats};
use crate::output::{Progress, Report};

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
    arguments
        .placements
        .apply(&mut options, Sharing::PerOpponent);
    let setup = Setup::from_options(&options, seats, seats.len())?;
    let entrants = loading::load_seats(&setup, seats)?;
    if arguments.trace {
        return trace::print(setup.contest(), &entrants, arguments.run.format);
    }
    arguments.run.start_threads()?;

    let play = if arguments.detail {
        Battle::play_in_detail
    } else {
        Battle::play
    };
    let report = play(setup.contest(), &entrants, &Progress::for_matches())?;
    report.print(&arguments.run)
}

//! `ferromars watch`

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use anyhow::{Result, bail};
use ferromars_league::Entry;

use crate::failure::usage;
use crate::loading;
use crate::options::{MatchOptions, PlacementOptions, Seats};
use crate::viewer::{self, Viewer};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    seats: Seats,
    /// The round to show, numbered as `battle --detail` lists them
    #[arg(long, value_name = "N", default_value_t = 1)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    round: u32,
    /// Open the round at this cycle, or tick
    #[arg(long, value_name = "N")]
    cycle: Option<u64>,
    /// Stop before executing this address, or any copy of the instruction with this label
    #[arg(long = "break", value_name = "ADDRESS|LABEL")]
    breakpoints: Vec<String>,
    #[command(flatten)]
    matches: MatchOptions,
    #[command(flatten)]
    placements: PlacementOptions,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let mut seats = arguments.seats.0.clone();
    let count = if seats.is_empty() { 2 } else { seats.len() };
    let mut options = arguments.matches.to_options()?;
    options.sharing = arguments.placements.sharing();
    let setup = loading::setup(&options, &seats, count)?;
    if seats.is_empty() {
        seats = ferromars_corpus::showpieces(&setup.contest().rules())
            .map(Entry::in_corpus)
            .into();
    }
    // This shows any diagnostics in full, and leaves them on the screen that the viewer returns to.
    loading::load_seats(&setup, &seats)?;

    let mut viewer = Viewer::new(setup, seats, arguments.round - 1)?;
    for target in &arguments.breakpoints {
        viewer.toggle_breakpoint(target).map_err(usage)?;
    }
    if let Some(cycle) = arguments.cycle {
        viewer.jump_to_cycle(cycle);
    }
    if !io::stdout().is_terminal() {
        bail!("watch needs a terminal; for a script, use `battle --trace`");
    }
    viewer::show(viewer)
}

//! `ferromars watch`

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use anyhow::{Result, bail};
use ferromars_engine::Rules;

use crate::entrants::{self, corpus_path};
use crate::failure::usage;
use crate::options::{MatchOptions, Seat, Seats};
use crate::settings::Settings;
use crate::viewer::{self, Viewer};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    seats: Seats,
    /// The round to show, numbered as `battle --detail` lists them
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    round: u32,
    /// Stop before executing this address, or any copy of the instruction with this label
    #[arg(long = "break", value_name = "ADDRESS|LABEL")]
    breakpoints: Vec<String>,
    #[command(flatten)]
    matches: MatchOptions,
}

pub fn run(
    Arguments {
        seats: Seats(given),
        round,
        breakpoints,
        matches,
    }: &Arguments,
) -> Result<ExitCode> {
    let settings = Settings::new(
        matches,
        given,
        if given.is_empty() { 2 } else { given.len() },
    )?;
    let seats = if given.is_empty() {
        showpieces(&settings)
    } else {
        given.clone()
    };
    // This shows any diagnostics in full, and leaves them on the screen that the viewer returns to.
    entrants::load_seats(&settings, &seats)?;
    let mut viewer = Viewer::new(settings, seats, round - 1)?;
    breakpoints
        .iter()
        .try_for_each(|target| viewer.toggle_breakpoint(target))
        .map_err(usage)?;
    if !io::stdout().is_terminal() {
        bail!("watch needs a terminal; for a script, use `battle --trace`");
    }
    viewer::show(viewer)
}

/// Two corpus warriors that suit the rules, and make a good sight.
fn showpieces(settings: &Settings) -> Vec<Seat> {
    let paths = match settings.contest.rules() {
        Rules::Rvm(rules) if rules.distributed => ["rvm/worm.war", "rvm/spore.war"],
        Rules::Rvm(_) => ["rvm/spore.war", "rvm/mortar.war"],
        Rules::Mars(rules) if rules.core_size == 80 => ["nano/flake.red", "nano/ember.red"],
        Rules::Mars(rules) if rules.core_size == 800 => ["tiny/tinsel.red", "tiny/kiln.red"],
        Rules::Mars(rules) if rules.dialect.name() == "88" => ["94/leaf.red", "94/filing.red"],
        Rules::Mars(_) => ["94/foil.red", "94/lodestone.red"],
    };
    paths
        .map(|path| Seat {
            path: corpus_path(path),
            name: None,
        })
        .into()
}

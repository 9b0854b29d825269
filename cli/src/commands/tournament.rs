//! `ferromars tournament`

use anyhow::Result;
use ferromars_league::html::Page;
use ferromars_league::report::RoundRobin;
use ferromars_league::{Setup, entrants};

use crate::options::{KeepOptions, MatchOptions, RunOptions, Seats};
use crate::output::Report;
use crate::{loading, running};

const PATHS: &str = "Warriors, and folders to search for them";

#[derive(clap::Args)]
#[command(mut_arg("files", |files| files.value_name("PATH").help(PATHS)))]
pub struct Arguments {
    #[command(flatten)]
    paths: Seats,
    #[command(flatten)]
    run: RunOptions,
    #[command(flatten)]
    keep: KeepOptions,
    #[command(flatten)]
    matches: MatchOptions,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let Arguments {
        paths,
        run,
        keep,
        matches,
    } = arguments;
    let options = matches.to_options()?;
    let entries = entrants::search(&paths.0, options.machine)?;
    let setup = Setup::from_options(&options, &entries, 2)?;
    keep.check(&entries)?;
    run.start_threads()?;

    let field = loading::load_field(&setup, &entries);
    field.check_has_a_pair("a tournament")?;
    let contest = setup.contest();
    let report = running::follow(contest, keep.db.as_deref(), |schedule| {
        RoundRobin::play(contest, schedule, field)
    })?;
    report.print_with_page(run.format, keep.html.as_deref(), |report| {
        Page::of_round_robin("Tournament", report)
    })
}

//! `ferromars tournament`

use anyhow::Result;
use ferromars_engine::Sharing;
use ferromars_league::Setup;
use ferromars_league::html::Page;
use ferromars_league::report::RoundRobin;

use crate::options::{KeepOptions, MatchOptions, RunOptions, SamplingOptions, Seats};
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
    #[command(flatten)]
    sampling: SamplingOptions,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let Arguments {
        paths,
        run,
        keep,
        matches,
        ..
    } = arguments;
    let sampling = arguments.sampling.to_sampling();
    arguments.sampling.check(&sampling, matches.pmars_seed)?;
    let mut options = matches.to_options()?;
    arguments
        .sampling
        .placements
        .apply(&mut options, Sharing::PerMatch);
    let entries = loading::search(&paths.0, options.machine)?;
    let setup = Setup::from_options(&options, &entries, 2)?;
    keep.check(&entries)?;
    run.start_threads()?;

    let field = loading::load_field(&setup, &entries);
    field.check_has_a_pair("a tournament")?;
    let contest = setup.contest();
    let store = keep.db.as_deref();
    let report = if sampling.is_wanted() {
        running::follow_sampling(store, |helpers| {
            RoundRobin::sample(contest, &sampling, helpers, field)
        })?
    } else {
        running::follow(contest, store, |schedule| {
            RoundRobin::play(contest, schedule, field)
        })?
    };
    report.print_with_page(run.format, keep.html.as_deref(), |report| {
        Page::of_round_robin("Tournament", report)
    })
}

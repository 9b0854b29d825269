//! `ferromars tournament`

use anyhow::Result;
use ferromars_engine::Sharing;
use ferromars_league::html::Page;
use ferromars_league::report::RoundRobin;

use crate::options::{
    KeepOptions, MatchOptions, PlayerOptions, RunOptions, SamplingOptions, ScoringOptions, Seats,
};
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
    #[command(flatten)]
    players: PlayerOptions,
    #[command(flatten)]
    scoring: ScoringOptions,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let Arguments {
        paths,
        run,
        keep,
        matches,
        ..
    } = arguments;
    let mut aim = arguments.sampling.to_aim();
    arguments.sampling.check(aim, matches.pmars_seed)?;
    let mut options = matches.to_options()?;
    options.sharing = arguments.sampling.sharing(matches, Sharing::PerMatch);
    let players = arguments.players.to_players()?;
    let entries = loading::search_players(&paths.0, players.as_ref(), options.machine)?;
    run.start_threads()?;
    let setup = loading::setup(&options, &entries, 2)?;
    keep.check(&entries, &arguments.players)?;

    let field = loading::load_field(&setup, &entries);
    field.check_has_a_pair("a tournament")?;
    aim.scoring = arguments.scoring.applied_to(setup.scoring());
    let share = 2.0 / field.entrants.len() as f64;
    let report = running::follow(aim, share, keep.db.as_deref(), |driver| {
        RoundRobin::play(setup.contest(), field, aim, driver)
    })?;
    report.print_with_page(run, keep.html.as_deref(), |report| {
        Page::of_round_robin(run.title.as_deref().unwrap_or("Tournament"), report)
    })
}

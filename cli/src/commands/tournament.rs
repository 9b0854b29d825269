//! `ferromars tournament`

use anyhow::Result;
use ferromars_engine::Sharing;
use ferromars_league::class::Feedback;
use ferromars_league::html::Page;
use ferromars_league::report::{Identity, RoundRobin};

use crate::class::WithLikenesses;
use crate::options::{
    ClassOptions, KeepOptions, MatchOptions, PlayerOptions, RunOptions, SamplingOptions,
    ScoringOptions, Seats,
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
    class: ClassOptions,
    #[command(flatten)]
    scoring: ScoringOptions,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let Arguments {
        paths,
        run,
        keep,
        matches,
        class,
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
    class.check(players.as_ref(), &entries)?;

    let field = loading::load_field(&setup, &entries);
    field.check_has_a_pair("a tournament")?;
    aim.scoring = arguments.scoring.applied_to(setup.scoring());
    let share = 2.0 / field.entrants.len() as f64;
    let report = running::follow(aim, share, keep.db.as_deref(), |driver| {
        RoundRobin::play(setup.contest(), field.clone(), aim, driver)
    })?;
    let shown = WithLikenesses::new(&report, &field.entrants, setup.contest());
    let printed = shown.print_with_page(run, keep.html.as_deref(), |_| {
        Page::of_round_robin(run.title.as_deref().unwrap_or("Tournament"), &report)
    });

    let labelled = |(opponent, results): (Identity, _)| (opponent.label(), results);
    let results = Feedback {
        title: run.title.as_deref(),
        setup: &setup,
        entries: &entries,
        class: &field,
        benchmark: None,
        standings: &report.standings,
        match_ups: &|entrant| {
            report
                .results_of(entrant)
                .into_iter()
                .map(labelled)
                .collect()
        },
    };
    class.write(players.as_ref(), &results).and(printed)
}

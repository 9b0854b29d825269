//! `ferromars battle`

mod filter;
mod report;
mod trace;

use anyhow::Result;
use ferromars_engine::job::Driver;
use ferromars_league::entrants::warriors;
use ferromars_league::players::Players;
use ferromars_league::report::Battle;
use ferromars_league::{Entrant, Entrants, Entry, Options, Setup, Skipped};

use self::filter::Filter;
use self::trace::Trace;
use crate::failure::usage;
use crate::loading;
use crate::options::{
    MarksOption, MatchOptions, PlacementOptions, PlayerOptions, RunOptions, Seats,
};
use crate::output::{Report, messages};
use crate::running::Follower;

const PATHS: &str =
    "Warriors; or folders and hills, whose warriors all meet in one melee and are ranked";

#[derive(clap::Args)]
#[command(mut_arg("files", |files| files.value_name("PATH").help(PATHS)))]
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
    #[command(flatten)]
    players: PlayerOptions,
    #[command(flatten)]
    marks: MarksOption,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let Seats(given) = &arguments.seats;
    let players = arguments.players.to_players()?;
    if given.is_empty() && players.is_none() {
        return Err(usage("a battle needs at least one file"));
    }
    let mut options = arguments.matches.to_options()?;
    options.sharing = arguments.placements.sharing();
    arguments.run.start_threads()?;
    let (seats, skipped) = match players.is_some() || given.iter().any(Entry::is_a_collection) {
        true => seat_a_field(given, players.as_ref(), &options)
            .map(|(seats, rest)| (seats, Some(rest)))?,
        false => (given.clone(), None),
    };
    let seats = &seats;
    arguments.marks.check(players.as_ref(), seats)?;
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
    let mut report = Battle::play(
        &contest,
        &entrants,
        first_round,
        in_detail,
        &Driver::monitored(&follower),
    )?;
    follower.progress.clear();
    if let Some(skipped) = skipped {
        report = report.ranked(skipped);
    }
    let printed = report.print(&arguments.run);
    let title = arguments.run.title.as_deref();
    let marked = arguments.marks.write(
        players.as_ref(),
        title,
        &report.standings(),
        report.skipped(),
    );
    marked.and(printed)
}

/// All that can play among some folders, hills and players, and the rest.
fn seat_a_field(
    given: &[Entry],
    players: Option<&Players>,
    options: &Options,
) -> Result<(Vec<Entry>, Vec<Skipped>)> {
    let mut entries = loading::search_players(given, players, options.machine)?;
    let field = Entrants::load(&Setup::from_options(options, &entries, 2)?, &entries);
    loading::show_skipped(&field.skipped);
    field.check_has_a_pair("a melee")?;
    entries.retain(|entry| field.entrants.iter().any(|it| it.path == entry.path));
    Ok((entries, field.skipped))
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

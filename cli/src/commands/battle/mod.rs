//! `ferromars battle`

mod detail;
mod report;
mod trace;

use std::sync::Mutex;

use anyhow::Result;
use ferromars_engine::rvm::Reason;
use ferromars_engine::tournament::Monitor;
use ferromars_engine::{Arena, Outcomes, Round};

use self::report::{BattleReport, WinsBy};
use crate::entrants;
use crate::failure::usage;
use crate::options::{MatchOptions, RunOptions, Seats};
use crate::output::{Header, Progress, Report};
use crate::settings::Settings;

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
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let Seats(seats) = &arguments.seats;
    if seats.is_empty() {
        return Err(usage("a battle needs at least one file"));
    }
    let settings = Settings::new(&arguments.matches, seats, seats.len())?;
    let entrants = entrants::load_seats(&settings, seats)?;
    if arguments.trace {
        return trace::print(&settings.contest, &entrants, arguments.run.format);
    }
    arguments.run.start_threads()?;
    let (contest, warriors) = (&settings.contest, entrants::warriors(&entrants));
    let progress = Progress::new(1, contest.rounds());
    let reasons = Reasons(Mutex::new(vec![WinsBy::default(); seats.len()]));
    let played = if arguments.detail {
        detail::play(contest, &warriors, &progress).map(|games| {
            let mut outcomes = Outcomes::new(seats.len());
            for game in &games {
                outcomes.push(game.scorers.iter().copied());
                reasons.count(&game.scorers, game.reason);
            }
            (outcomes, Some(games))
        })
    } else {
        let monitor: (&dyn Monitor, &dyn Monitor) = (&progress, &reasons);
        contest
            .schedule()
            .monitored(&monitor)
            .battle(&warriors)
            .map(|outcomes| (outcomes, None))
    };
    drop(progress);
    let (outcomes, games) = played.map_err(|error| entrants::blame(error, &entrants))?;
    let wins_by = reasons
        .0
        .into_inner()
        .ok()
        .filter(|_| matches!(contest.arena(), Arena::Rvm(_)));
    BattleReport::new(Header::new(contest), &entrants, &outcomes, wins_by, games)
        .print(arguments.run.format)
}

/// Counts why each seat won its games on the RVM.
struct Reasons(Mutex<Vec<WinsBy>>);

impl Reasons {
    fn count(&self, scorers: &[bool], reason: Option<Reason>) {
        let Some(reason @ (Reason::LastAlive | Reason::MostCells)) = reason else {
            return;
        };
        if let (Some(winner), Ok(mut seats)) =
            (scorers.iter().position(|&scored| scored), self.0.lock())
        {
            let WinsBy {
                last_alive,
                most_cells,
            } = &mut seats[winner];
            *(if reason == Reason::LastAlive {
                last_alive
            } else {
                most_cells
            }) += 1;
        }
    }
}

impl Monitor for Reasons {
    fn played(&self, round: &Round) {
        self.count(round.scorers, round.reason);
    }
}

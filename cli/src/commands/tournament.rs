//! `ferromars tournament`

use anyhow::{Result, bail};

use crate::entrants::{self, Field};
use crate::options::{MatchOptions, RunOptions, Seats};
use crate::output::standings::RoundRobin;
use crate::output::{Header, Progress, Report};
use crate::settings::Settings;

#[derive(clap::Args)]
#[command(mut_arg("files", |files| files.value_name("PATH").help("Warriors, and folders to search for them")))]
pub struct Arguments {
    #[command(flatten)]
    paths: Seats,
    #[command(flatten)]
    run: RunOptions,
    #[command(flatten)]
    matches: MatchOptions,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let seats = entrants::search(&arguments.paths.0, &arguments.matches)?;
    let settings = Settings::new(&arguments.matches, &seats, 2)?;
    arguments.run.start_threads()?;
    let Field { entrants, skipped } = Field::load(&settings, &seats);
    if entrants.len() < 2 {
        bail!(
            "a tournament needs two warriors that suit the rules, but there are {}",
            entrants.len()
        );
    }
    let (contest, warriors) = (&settings.contest, entrants::warriors(&entrants));
    let pairs = contest.round_robin(&warriors);
    let progress = Progress::new(pairs.len(), contest.rounds());
    let duels = contest.schedule().monitored(&progress).duels(&warriors, &pairs);
    drop((progress, pairs));
    let duels = duels.map_err(|error| entrants::blame(error, &entrants))?;
    let ranking = contest.schedule().standings(&warriors, &duels).ranking();
    RoundRobin::new(Header::new(contest), &entrants, &ranking, &duels, &skipped)
        .print(arguments.run.format)
}

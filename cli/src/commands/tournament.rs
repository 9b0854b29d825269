//! `ferromars tournament`

use anyhow::{Result, bail};

use crate::entrants::{self, Field};
use crate::matches;
use crate::options::{KeepOptions, MatchOptions, RunOptions, Seats};
use crate::output::standings::RoundRobin;
use crate::output::{Header, Report, html};
use crate::settings::Settings;

#[derive(clap::Args)]
#[command(mut_arg("files", |files| files.value_name("PATH").help("Warriors, and folders to search for them")))]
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
    let seats = entrants::search(&arguments.paths.0, &arguments.matches)?;
    let settings = Settings::new(&arguments.matches, &seats, 2)?;
    arguments.keep.check(&seats)?;
    arguments.run.start_threads()?;
    let Field { entrants, skipped } = Field::load(&settings, &seats);
    if entrants.len() < 2 {
        bail!(
            "a tournament needs two warriors that suit the rules, but there are {}",
            entrants.len()
        );
    }
    let played = matches::round_robin(&settings.contest, &entrants, arguments.keep.db.as_deref())?;
    let report = RoundRobin::new(Header::new(&settings.contest), &entrants, &played, &skipped);
    let written = arguments.keep.html.as_deref().map_or(Ok(()), |page| {
        html::write_round_robin(page, "Tournament", &report, &played)
    });
    // Results that took hours are printed even if the page cannot be written.
    report.print(arguments.run.format).and(written)
}

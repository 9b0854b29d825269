//! `ferromars hill`

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Subcommand;
use ferromars_asm::text::{self, clipped};
use ferromars_league::hill::{Challenge, Folder, Hill};
use ferromars_league::html::Page;
use ferromars_league::report::{Identity, RoundRobin};
use ferromars_league::{Entry, Error, Field, Setup, file};
use serde::Serialize;

use crate::failure::usage;
use crate::options::{MatchOptions, RunOptions, SeedChoice};
use crate::output::{Report, Table, messages};
use crate::{loading, running};

#[derive(Subcommand)]
pub enum Command {
    /// Found a hill in a new folder, with a secret seed
    #[command(
        mut_arg("seed", |seed| seed.help("Seed of the placements [default: random]")),
        mut_arg("pmars_seed", |seed| seed.hide(true)),
    )]
    Create {
        #[command(flatten)]
        common: Common,
        /// The founding warriors, and folders to search for them
        #[arg(value_name = "PATH")]
        founders: Vec<PathBuf>,
        /// The warriors that the hill holds
        #[arg(long, value_name = "N", default_value_t = 20)]
        #[arg(value_parser = clap::value_parser!(u16).range(1..))]
        size: u16,
        #[command(flatten)]
        matches: Box<MatchOptions>,
    },
    /// Challenge a hill
    Submit {
        #[command(flatten)]
        common: Common,
        /// The challenger
        file: PathBuf,
    },
    /// Take a warrior off a hill
    Remove {
        #[command(flatten)]
        common: Common,
        /// Its name, or its file as the standings give it
        warrior: String,
    },
    /// Print a hill's standings
    Show {
        #[command(flatten)]
        common: Common,
        /// Also write a page with the standings and a heat map
        #[arg(long, value_name = "FILE")]
        html: Option<PathBuf>,
    },
}

#[derive(clap::Args)]
pub struct Common {
    /// The hill's folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    #[command(flatten)]
    run: RunOptions,
}

pub fn run(command: &Command) -> Result<()> {
    match command {
        Command::Create {
            common,
            founders,
            size,
            matches,
        } => create(common, founders, *size, matches),
        Command::Submit { common, file } => submit(common, file),
        Command::Remove { common, warrior } => remove(common, warrior),
        Command::Show { common, html } => show(common, html.as_deref()),
    }
}

fn say_waiting() {
    messages::note("waiting for another change to this hill");
}

fn standings(folder: &Folder, hill: &Hill) -> Result<RoundRobin> {
    running::follow(hill.contest(), Some(&folder.store()), |schedule| {
        hill.standings(schedule)
    })
}

fn create(common: &Common, founders: &[PathBuf], size: u16, matches: &MatchOptions) -> Result<()> {
    common.run.start_threads()?;
    let mut matches = matches.clone();
    matches.seed.get_or_insert(SeedChoice::Random);
    let options = matches.to_options()?;
    if matches.pmars_seed.is_some() || !options.definitions.is_empty() {
        return Err(usage("a hill takes neither --pmars-seed nor -D"));
    }
    let entries = loading::search(&Entry::all(founders), options.machine)?;
    let setup = Setup::from_options(&options, &entries, 2)?;
    let field = if entries.is_empty() {
        Field::default()
    } else {
        loading::load_field(&setup, &entries)
    };

    let folder = Folder::create(&common.folder, say_waiting)?;
    let mut hill = Hill::new(setup.contest().clone(), size.into())?;
    let duplicates = hill.add_founders(&field.entrants)?;
    for duplicate in &duplicates {
        messages::warning(format_args!("skipping {}", duplicate.reason));
    }
    let surplus = running::follow(setup.contest(), Some(&folder.store()), |schedule| {
        hill.trim(schedule)
    })?;
    for member in surplus {
        let name = text::decode(member.entrant.warrior.name());
        messages::note(format_args!("{name} does not make the hill"));
    }
    folder.save(&hill)?;

    let mut report = standings(&folder, &hill)?;
    report.skipped = [field.skipped, duplicates].concat();
    report.print(common.run.format)
}

fn submit(common: &Common, path: &Path) -> Result<()> {
    common.run.start_threads()?;
    let (folder, hill) = Folder::open_to_change(&common.folder, say_waiting)?;
    let submission = hill.read_submission(path).inspect_err(|error| {
        if let Error::Load { file, error } = error {
            messages::diagnostics(file, error.diagnostics());
        }
    })?;
    messages::diagnostics(&submission.file, &submission.assembly.warnings);

    let (report, next) = running::follow(hill.contest(), Some(&folder.store()), |schedule| {
        hill.challenge(submission, schedule)
    })?;
    if let Some(next) = next {
        folder.save(&next)?;
    }
    // A slow reader of the report must not keep other challengers waiting.
    drop(folder);
    report.print(common.run.format)
}

fn remove(common: &Common, warrior: &str) -> Result<()> {
    common.run.start_threads()?;
    let (folder, mut hill) = Folder::open_to_change(&common.folder, say_waiting)?;
    hill.remove(warrior)?;
    folder.save(&hill)?;
    standings(&folder, &hill)?.print(common.run.format)
}

fn show(common: &Common, page: Option<&Path>) -> Result<()> {
    common.run.start_threads()?;
    let (folder, hill) = Folder::open(&common.folder)?;
    if let Some(page) = page {
        file::check_destination_spares_sources(page, &folder.files())?;
    }
    let report = standings(&folder, &hill)?;
    report.print_with_page(common.run.format, page, |report| {
        Page::of_round_robin("Hill", report)
    })
}

impl Report for Challenge {
    fn rows(&self) -> &[impl Serialize] {
        self.round_robin.rows()
    }

    fn write_table(&self, out: &mut dyn Write) -> io::Result<()> {
        let name = |identity: &Identity| text::printable(clipped(&identity.name).as_bytes());
        let mut table = Table::new(&["Against", ">Wins", ">Ties", ">Losses"]);
        for (opponent, results) in &self.results {
            table.row(&[
                &name(opponent),
                &results.wins,
                &results.ties,
                &results.losses,
            ]);
        }
        writeln!(out, "{table}\n")?;
        self.round_robin.write_table(out)?;

        let fate = match &self.pushed_off {
            _ if !self.entered => "did not make the hill".into(),
            Some(loser) => format!(
                "enters at rank {}, and pushes off {}",
                self.rank,
                name(loser)
            ),
            None => format!("enters at rank {}", self.rank),
        };
        writeln!(out, "\n{} {fate}.", name(&self.challenger))
    }
}

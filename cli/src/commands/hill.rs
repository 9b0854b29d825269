//! `ferromars hill`

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::Subcommand;
use ferromars_asm::text;
use ferromars_engine::Seed;
use serde::Serialize;

use crate::entrants::{self, Entrant, Field, Skipped, file_name};
use crate::failure::usage;
use crate::hill::Hill;
use crate::matches::{self, Played};
use crate::options::{MatchOptions, RunOptions, Seat, SeedChoice};
use crate::output::standings::{Results, RoundRobin};
use crate::output::{Header, Identity, Report, Table, html, messages};
use crate::settings::Settings;

#[derive(Subcommand)]
pub enum Command {
    /// Found a hill in a new folder, with a secret seed
    #[command(mut_arg("seed", |seed| seed.help("Seed of the placements [default: random]")), mut_arg("pmars_seed", |seed| seed.hide(true)))]
    Create {
        #[command(flatten)]
        common: Common,
        /// The founding warriors, and folders to search for them
        #[arg(value_name = "PATH")]
        founders: Vec<PathBuf>,
        /// The warriors that the hill holds
        #[arg(long, value_name = "N", default_value_t = 20, value_parser = clap::value_parser!(u16).range(1..))]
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
    let (Command::Create { common, .. }
    | Command::Submit { common, .. }
    | Command::Remove { common, .. }
    | Command::Show { common, .. }) = command;
    let Common { folder, run } = common;
    run.start_threads()?;
    let (hill, skipped) = match command {
        Command::Submit { file, .. } => return submit(Hill::open_to_change(folder)?, file, run),
        Command::Create {
            founders,
            size,
            matches,
            ..
        } => create(folder, founders, (*size).into(), matches)?,
        Command::Remove { warrior, .. } => {
            (remove(Hill::open_to_change(folder)?, warrior)?, Vec::new())
        }
        Command::Show { .. } => (Hill::open(folder)?, Vec::new()),
    };
    let page = if let Command::Show { html, .. } = command {
        html.as_deref()
    } else {
        None
    };
    html::check_destination(page, &hill.files())?;
    let played = play(&hill)?;
    let report = standings(&hill, &hill.entrants, &played, &skipped);
    let written = page.map_or(Ok(()), |page| {
        html::write_round_robin(page, "Hill", &report, &played)
    });
    report.print(run.format).and(written)
}

/// Members are listed oldest first, so of equal scores the younger ranks lower.
fn play(hill: &Hill) -> Result<Played> {
    matches::round_robin(&hill.settings.contest, &hill.entrants, Some(&hill.store()))
}

fn standings<'a>(
    hill: &Hill,
    entrants: &'a [Entrant],
    played: &Played,
    skipped: &'a [Skipped],
) -> RoundRobin<'a> {
    let mut report = RoundRobin::new(
        Header::new(&hill.settings.contest).without_seed(),
        entrants,
        played,
        skipped,
    );
    report
        .standings
        .iter_mut()
        .zip(&played.ranking)
        .for_each(|(standing, &(index, _))| standing.age = Some(hill.age(index)));
    report
}

/// Loads a warrior from the very bytes that the hill will keep.
fn enter(hill: &mut Hill, path: &Path) -> Result<()> {
    let (loader, source, file) = (
        hill.settings.loader(),
        entrants::read(path)?,
        file_name(path),
    );
    if ferromars_asm::Language::of_path(path).is_some_and(|language| language != loader.language())
    {
        bail!(
            "{file} is not for this hill's machine, the {}",
            loader.language()
        );
    }
    let entrant = [Entrant {
        warrior: entrants::shown(path, loader.load_bytes(path, &source))?.warrior,
        file,
    }];
    hill.settings
        .contest
        .machine()
        .admit(&[&entrant[0].warrior])
        .map_err(|error| entrants::blame(error, &entrant))?;
    let [entrant] = entrant;
    hill.add(entrant, source)
}

fn create(
    folder: &Path,
    founders: &[PathBuf],
    size: usize,
    options: &MatchOptions,
) -> Result<(Hill, Vec<Skipped>)> {
    let seats = entrants::search(&Seat::unnamed(founders), options)?;
    let options = MatchOptions {
        seed: options.seed.or(Some(SeedChoice::Random)),
        ..options.clone()
    };
    let settings = Settings::new(&options, &seats, 2)?;
    let (Seed::Native(seed), []) = (
        settings.contest.seed(),
        options.rules.definitions.as_slice(),
    ) else {
        return Err(usage("a hill takes neither --pmars-seed nor -D"));
    };
    let Field {
        entrants,
        mut skipped,
    } = if seats.is_empty() {
        Field::default()
    } else {
        Field::load(&settings, &seats)
    };
    let mut hill = Hill::found(folder, settings, seed, size)?;
    for entrant in entrants {
        let (file, seat) = (
            entrant.file.clone(),
            seats
                .iter()
                .find(|seat| file_name(&seat.path) == entrant.file),
        );
        if let Err(error) = hill.add(
            entrant,
            entrants::read(seat.map_or(file.as_ref(), |seat| &seat.path))?,
        ) {
            messages::warning(format_args!("skipping {error}"));
            skipped.push(Skipped {
                file,
                reason: error.to_string(),
            });
        }
    }
    let mut surplus: Vec<_> = play(&hill)?
        .ranking
        .iter()
        .skip(size)
        .map(|&(index, _)| index)
        .collect();
    surplus.sort_unstable();
    for index in surplus.into_iter().rev() {
        messages::note(format_args!(
            "{} does not make the hill",
            text::decode(hill.remove(index).warrior.name())
        ));
    }
    hill.save().map(|()| (hill, skipped))
}

fn remove(mut hill: Hill, wanted: &str) -> Result<Hill> {
    let is_wanted = |&index: &usize| {
        let Entrant { file, warrior } = &hill.entrants[index];
        Path::new(file).ends_with(wanted) || text::decode(warrior.name()).trim() == wanted.trim()
    };
    match (0..hill.entrants.len())
        .filter(is_wanted)
        .collect::<Vec<_>>()[..]
    {
        [index] if !wanted.is_empty() => _ = hill.remove(index),
        [] | [_] => bail!("no warrior on the hill has the name or the file `{wanted}`"),
        ref several => {
            let files: Vec<_> = several
                .iter()
                .map(|&index| hill.entrants[index].file.as_str())
                .collect();
            bail!(
                "`{wanted}` could be any of {}; give the file",
                files.join(", ")
            )
        }
    }
    hill.save().map(|()| hill)
}

/// The standings with the challenger and the loser both in them, and what became of each.
#[derive(Serialize)]
struct Challenge<'a> {
    #[serde(flatten)]
    round_robin: RoundRobin<'a>,
    challenger: Identity,
    rank: usize,
    entered: bool,
    pushed_off: Option<Identity>,
    #[serde(skip)]
    results: Vec<(Identity, Results)>,
}

fn submit(mut hill: Hill, path: &Path, run: &RunOptions) -> Result<()> {
    enter(&mut hill, path)?;
    let (played, entrants) = (play(&hill)?, hill.entrants.clone());
    let newest = entrants.len() - 1;
    let last = played.ranking.get(hill.size()).map(|&(index, _)| index);
    let entered = last != Some(newest);
    if entered {
        hill.grow_older();
    }
    let result = |&(index, _): &(usize, _)| {
        let duel = played
            .duels
            .iter()
            .find(|duel| duel.seats == [index, newest] || duel.seats == [newest, index])?;
        Some((
            (&entrants[index]).into(),
            duel.outcomes
                .tally(usize::from(duel.seats[1] == newest))
                .into(),
        ))
    };
    let report = Challenge {
        round_robin: standings(&hill, &entrants, &played, &[]),
        challenger: (&entrants[newest]).into(),
        rank: 1 + played
            .ranking
            .iter()
            .take_while(|&&(index, _)| index != newest)
            .count(),
        entered,
        pushed_off: last.map(|index| (&entrants[index]).into()),
        results: played.ranking.iter().filter_map(result).collect(),
    };
    if entered {
        last.into_iter().for_each(|index| _ = hill.remove(index));
        hill.save()?;
    }
    // A slow reader of the report must not keep other challengers waiting.
    drop(hill);
    report.print(run.format)
}

impl Report for Challenge<'_> {
    fn rows(&self) -> &[impl Serialize] {
        self.round_robin.rows()
    }

    fn write_table(&self, out: &mut dyn Write) -> io::Result<()> {
        let name = |identity: &Identity| text::printable(Table::clipped(&identity.name).as_bytes());
        let mut table = Table::new(&["Against", ">Wins", ">Ties", ">Losses"]);
        self.results.iter().for_each(|(opponent, results)| {
            table.row(&[
                &name(opponent),
                &results.wins,
                &results.ties,
                &results.losses,
            ])
        });
        writeln!(out, "{table}\n")?;
        self.round_robin.write_table(out)?;
        match (&self.pushed_off, name(&self.challenger), self.rank) {
            (_, challenger, _) if !self.entered => {
                writeln!(out, "\n{challenger} did not make the hill.")
            }
            (Some(last), challenger, rank) => writeln!(
                out,
                "\n{challenger} enters at rank {rank}, and pushes off {}.",
                name(last)
            ),
            (None, challenger, rank) => writeln!(out, "\n{challenger} enters at rank {rank}."),
        }
    }
}

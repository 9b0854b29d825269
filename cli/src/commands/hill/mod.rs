//! `ferromars hill`

mod report;

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, bail};
use clap::builder::NonEmptyStringValueParser;
use clap::{Args, Subcommand};
use ferromars_league::hill::{Customs, Folder, Hill, Migration, Sources, Submission};
use ferromars_league::html::Page;
use ferromars_league::report::{Identity, RoundRobin};
use ferromars_league::{Entry, Error, Field, Setup, file};

use self::report::{History, Upgrade};
use crate::failure::usage;
use crate::options::{MatchOptions, PlayerOptions, RunOptions, ScoringOptions, SeedChoice};
use crate::output::{Report, messages};
use crate::{loading, running};

#[derive(Subcommand)]
pub enum Command {
    /// Found a hill in a new folder, with a secret seed
    #[command(
        mut_arg("seed", |seed| seed.help("Seed of the placements [default: random]")),
        )]
    Create(Box<Create>),
    /// Challenge a hill
    Submit(Submit),
    /// Take a warrior off a hill
    Remove {
        #[command(flatten)]
        common: Common,
        /// Its file as the standings give it, its name, or its player's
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
    /// List a hill's challenges
    History(Common),
    /// Write a hill's site, which is safe to put on the web
    Publish {
        #[command(flatten)]
        common: Common,
        /// The site's folder, which is replaced whole
        #[arg(value_name = "OUT")]
        site: PathBuf,
        /// Show each warrior's source on its page
        #[arg(long)]
        sources: bool,
        /// Link each match-up to the browser page at this address, which plays it
        #[arg(long, value_name = "URL", requires = "sources")]
        page: Option<String>,
    },
    /// Change a hill's title, its scoring, or its limit for each player
    Upgrade {
        #[command(flatten)]
        common: Common,
        #[command(flatten)]
        customs: CustomOptions,
    },
}

#[derive(Args)]
pub struct Common {
    /// The hill's folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    #[command(flatten)]
    run: RunOptions,
}

impl Common {
    /// The options of a report, which has the hill's title unless it is given another.
    fn for_hill(&self, hill: &Hill) -> RunOptions {
        let mut run = self.run.clone();
        run.title = run.title.or(hill.customs().title.clone());
        run
    }
}

#[derive(Args)]
pub struct CustomOptions {
    /// The warriors that one player may have, or 0 for any number; a new one replaces the oldest
    #[arg(long, value_name = "N")]
    per_player: Option<u16>,
    #[command(flatten)]
    scoring: ScoringOptions,
}

impl CustomOptions {
    fn applied_to(&self, mut customs: Customs, run: &RunOptions) -> Customs {
        customs.scoring = self.scoring.applied_to(customs.scoring);
        if let Some(most) = self.per_player {
            customs.per_player = (most > 0).then_some(most.into());
        }
        customs.title = run.title.clone().or(customs.title);
        customs
    }
}

#[derive(Args)]
pub struct Create {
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
    customs: CustomOptions,
    #[command(flatten)]
    players: PlayerOptions,
    #[command(flatten)]
    matches: MatchOptions,
}

#[derive(Args)]
pub struct Submit {
    #[command(flatten)]
    common: Common,
    /// The challenger
    file: PathBuf,
    /// Say where it would rank, and leave the hill as it is
    #[arg(long)]
    dry_run: bool,
    /// Enter it even if its `;redcode` line names another hill
    #[arg(long)]
    force: bool,
    /// Whose it is, whatever the file says
    #[arg(long, value_name = "NAME", conflicts_with_all = ["players_by", "roster"])]
    #[arg(value_parser = NonEmptyStringValueParser::new(), help_heading = "Players")]
    player: Option<String>,
    #[command(flatten)]
    players: PlayerOptions,
}

pub fn run(command: &Command) -> Result<()> {
    match command {
        Command::Create(arguments) => create(arguments),
        Command::Submit(arguments) => submit(arguments),
        Command::Remove { common, warrior } => remove(common, warrior),
        Command::Show { common, html } => show(common, html.as_deref()),
        Command::History(common) => history(common),
        Command::Publish {
            common,
            site,
            sources,
            page,
        } => {
            let sources = match page {
                Some(page) => Sources::Playable(page.clone()),
                None if *sources => Sources::Shown,
                None => Sources::Hidden,
            };
            publish(common, site, &sources)
        }
        Command::Upgrade { common, customs } => upgrade(common, customs),
    }
}

fn say_waiting() {
    messages::note("waiting for another change to this hill");
}

/// Says if opening a hill has migrated it.
fn noted((folder, hill): (Folder, Hill)) -> (Folder, Hill) {
    if let Some(migration) = folder.migration() {
        let until = match migration {
            Migration::Saved => "from now on",
            Migration::InMemory => "for this run alone, since its folder is read-only",
        };
        messages::note(format_args!(
            "this hill of format 1 has format 2 and a new seed {until}"
        ));
    }
    (folder, hill)
}

fn standings(folder: &Folder, hill: &Hill) -> Result<RoundRobin> {
    running::follow_hill(folder, hill, None, |schedule| hill.standings(schedule))
}

fn create(arguments: &Create) -> Result<()> {
    let common = &arguments.common;
    common.run.start_threads()?;
    let mut matches = arguments.matches.clone();
    matches.seed.get_or_insert(SeedChoice::Random);
    let options = matches.to_options()?;
    if matches.pmars_seed.is_some() || !options.definitions.is_empty() {
        return Err(usage("a hill takes neither --pmars-seed nor -D"));
    }
    let players = arguments.players.to_players()?;
    let mut entries = loading::search_players(
        &Entry::all(&arguments.founders),
        players.as_ref(),
        options.machine,
    )?;
    if let Some(players) = &players {
        players.keep_chosen(&mut entries, &arguments.founders);
    }
    let setup = loading::setup(&options, &entries, 2)?;
    let mut customs = Customs::default();
    customs.scoring = setup.scoring();
    let customs = arguments.customs.applied_to(customs, &common.run);
    let mut hill = Hill::new(setup.contest(), arguments.size.into(), customs)?;
    let field = if entries.is_empty() {
        Field::default()
    } else {
        loading::load_field(&Setup::new(hill.contest().clone())?, &entries)
    };

    let refused = hill.add_founders(&field.entrants)?;
    let folder = Folder::create(&common.folder, say_waiting)?;
    for founder in &refused {
        messages::warning(format_args!(
            "skipping {}: {}",
            founder.file, founder.reason
        ));
    }
    let founded = hill.clone();
    let surplus = running::follow_hill(&folder, &founded, None, |schedule| {
        hill.trim(schedule, SystemTime::now())
    })?;
    for member in surplus {
        let name = Identity::from(&member.entrant).label();
        messages::note(format_args!("{name} does not make the hill"));
    }
    folder.save(&hill)?;

    // These matches have just been played, so there is no progress to show.
    let (mut report, _) = folder.play(&hill, &(), None, |schedule| hill.standings(schedule))?;
    report.skipped = [field.skipped, refused].concat();
    report.print(&common.run)
}

fn submit(arguments: &Submit) -> Result<()> {
    let common = &arguments.common;
    common.run.start_threads()?;
    let (mut folder, mut hill) = noted(Folder::open(&common.folder)?);
    let submission = arguments.assemble(&hill, folder.read_submission(&arguments.file)?)?;
    if !submission.is_dry_run {
        (folder, hill) = Folder::open_to_change(&common.folder, say_waiting)?;
    }
    warn_of(&submission, &hill);

    let trial = submission
        .is_dry_run
        .then(|| submission.entrant.warrior.clone());
    let (report, next) = running::follow_hill(&folder, &hill, trial.as_ref(), |schedule| {
        hill.challenge(submission, schedule, SystemTime::now())
    })?;
    if let Some(next) = next {
        folder.save(&next)?;
    }
    // A slow reader of the report must not keep other challengers waiting.
    drop(folder);
    for name in &report.failed_kills {
        let cause = match report.challenger.player {
            Some(_) => "this player has no warrior of that name on the hill",
            None => "anybody can type an author, so it needs `--player`",
        };
        messages::warning(format_args!("`;kill {name}` is ignored: {cause}"));
    }
    let printed = report.print(&common.for_hill(&hill));
    let standing = if report.entered && !report.dry_run {
        "the warrior did enter"
    } else {
        "the challenge was played"
    };
    printed.with_context(|| {
        format!(
            "{standing} ({}), but its report is lost",
            report::fate(&report)
        )
    })
}

impl Submit {
    fn assemble(&self, hill: &Hill, source: Vec<u8>) -> Result<Submission> {
        let mut player = self.player.clone();
        if let Some(players) = self.players.to_players()? {
            player = players.player_of(&self.file);
            if player.is_none() {
                bail!("{} is no player's on the roster", file::name(&self.file));
            }
        }
        let assembled = hill.submission(&self.file, source, player.as_deref());
        if let Err(Error::Load { file, error }) = &assembled {
            messages::diagnostics(file, error.diagnostics());
        }
        let mut submission = assembled?;
        submission.is_dry_run |= self.dry_run;
        if !self.force {
            submission.check_is_addressed_to(hill)?;
        }
        Ok(submission)
    }
}

fn warn_of(submission: &Submission, hill: &Hill) {
    let entrant = &submission.entrant;
    messages::diagnostics(&entrant.file, &entrant.warnings);
    let members = hill.members().iter().map(|member| &member.entrant);
    loading::warn_of_forfeits(hill.contest(), members.chain([entrant]));
}

fn remove(common: &Common, warrior: &str) -> Result<()> {
    common.run.start_threads()?;
    let (folder, mut hill) = noted(Folder::open_to_change(&common.folder, say_waiting)?);
    let member = hill.remove(warrior, SystemTime::now())?;
    folder.save(&hill)?;
    let report = standings(&folder, &hill)?;
    drop(folder);
    let printed = report.print(&common.for_hill(&hill));
    printed.with_context(|| {
        format!(
            "{} was removed, but the report is lost",
            member.entrant.file
        )
    })
}

fn show(common: &Common, page: Option<&Path>) -> Result<()> {
    common.run.start_threads()?;
    let (folder, hill) = noted(Folder::open(&common.folder)?);
    if let Some(page) = page {
        file::check_destination_spares_sources(page, &folder.files())?;
    }
    let run = common.for_hill(&hill);
    standings(&folder, &hill)?.print_with_page(&run, page, |report| {
        Page::of_round_robin(run.title.as_deref().unwrap_or("Hill"), report)
    })
}

fn history(common: &Common) -> Result<()> {
    let (_, hill) = noted(Folder::open(&common.folder)?);
    let history = hill.history();
    History { history }.print(&common.for_hill(&hill))
}

fn publish(common: &Common, site: &Path, sources: &Sources) -> Result<()> {
    common.run.start_threads()?;
    let (folder, hill) = noted(Folder::open_to_publish(&common.folder, say_waiting)?);
    let run = common.for_hill(&hill);
    let report = standings(&folder, &hill)?;
    folder.publish(
        &hill,
        &report,
        run.title.as_deref().unwrap_or("Hill"),
        sources,
        site,
    )?;
    drop(folder);
    messages::note(format_args!(
        "wrote the site: open {}",
        file::name(&site.join("index.html"))
    ));
    report.print(&run)
}

fn upgrade(common: &Common, customs: &CustomOptions) -> Result<()> {
    common.run.start_threads()?;
    let (folder, old) = noted(Folder::open_to_change(&common.folder, say_waiting)?);
    let (mut hill, mut changes) =
        old.upgraded(customs.applied_to(old.customs().clone(), &common.run));
    let before = standings(&folder, &old)?;
    let mut after = before.clone();
    if !changes.is_empty() {
        after = standings(&folder, &hill)?;
        changes.extend(hill.record_upgrade(&before, &after, SystemTime::now()));
        folder.save(&hill)?;
    }
    drop(folder);
    let report = Upgrade {
        standings: after,
        changes,
    };
    report
        .print(&common.for_hill(&hill))
        .context("the hill is upgraded, but the report is lost")
}

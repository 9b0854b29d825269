//! `ferromars hill`

mod report;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::builder::NonEmptyStringValueParser;
use clap::{Args, Subcommand};
use ferromars_league::hill::{Hill, Keeper, Migration, Notice, Policy, Sources, Submission};
use ferromars_league::html::Page;
use ferromars_league::report::Identity;
use ferromars_league::{Entrants, Entry, Error, Setup, file};

use self::report::History;
use crate::loading;
use crate::options::{MatchOptions, PlayerOptions, RunOptions, ScoringOptions, SeedChoice};
use crate::output::{Report, messages};
use crate::running::{Follower, note_store_use};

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
        policy: PolicyOptions,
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
        run.title = run.title.or(hill.policy().title.clone());
        run
    }
}

#[derive(Args)]
pub struct PolicyOptions {
    /// The warriors that one player may have, or 0 for any number; a new one replaces the oldest
    #[arg(long, value_name = "N")]
    per_player: Option<u16>,
    #[command(flatten)]
    scoring: ScoringOptions,
}

impl PolicyOptions {
    fn applied_to(&self, mut policy: Policy, run: &RunOptions) -> Policy {
        policy.scoring = self.scoring.applied_to(policy.scoring);
        if let Some(most) = self.per_player {
            policy.per_player = (most > 0).then_some(most.into());
        }
        policy.title = run.title.clone().or(policy.title);
        policy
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
    policy: PolicyOptions,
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
    let common = match command {
        Command::Create(arguments) => &arguments.common,
        Command::Submit(arguments) => &arguments.common,
        Command::History(common)
        | Command::Remove { common, .. }
        | Command::Show { common, .. }
        | Command::Publish { common, .. }
        | Command::Upgrade { common, .. } => common,
    };
    common.run.start_threads()?;
    let follower = Follower::default();
    let keeper = Keeper {
        path: &common.folder,
        monitor: &follower,
        on_notice: &|notice| say(notice, &follower),
    };
    match command {
        Command::Create(arguments) => create(keeper, arguments),
        Command::Submit(arguments) => submit(keeper, arguments),
        Command::Remove { warrior, .. } => {
            let (hill, report, member) = keeper.remove(warrior)?;
            let lost = format!(
                "{} was removed, but the report is lost",
                member.entrant.file
            );
            report.print(&common.for_hill(&hill)).context(lost)
        }
        Command::Show { html, .. } => show(keeper, common, html.as_deref()),
        Command::History(_) => {
            let (_, hill) = keeper.open()?;
            let history = hill.history();
            History { history }.print(&common.for_hill(&hill))
        }
        Command::Publish {
            site,
            sources,
            page,
            ..
        } => {
            let sources = match page {
                Some(page) => Sources::Playable(page.clone()),
                None if *sources => Sources::Shown,
                None => Sources::Hidden,
            };
            let (hill, report) = keeper.publish(common.run.title.as_deref(), &sources, site)?;
            let index = file::name(&site.join("index.html"));
            messages::note(format_args!("wrote the site: open {index}"));
            report.print(&common.for_hill(&hill))
        }
        Command::Upgrade { policy, .. } => {
            let (hill, report) = keeper.upgrade(|old| policy.applied_to(old, &common.run))?;
            let printed = report.print(&common.for_hill(&hill));
            printed.context("the hill is upgraded, but the report is lost")
        }
    }
}

fn say(notice: Notice, follower: &Follower) {
    match notice {
        Notice::Waiting => messages::note("waiting for another change to this hill"),
        Notice::Migrated(migration) => {
            let until = match migration {
                Migration::Saved => "from now on",
                Migration::InMemory => "for this run alone, since its folder is read-only",
            };
            messages::note(format_args!(
                "this hill of format 1 has format 2 and a new seed {until}"
            ));
        }
        Notice::Challenging(Submission { entrant, .. }, hill) => {
            messages::diagnostics(&entrant.file, &entrant.warnings);
            let members = hill.members().iter().map(|member| &member.entrant);
            loading::warn_of_forfeits(hill.contest(), members.chain([entrant]));
        }
        Notice::Played(used) => {
            follower.progress.clear();
            note_store_use(used, "match");
        }
        Notice::Surplus(member) => {
            let name = Identity::from(&member.entrant).label();
            messages::note(format_args!("{name} does not make the hill"));
        }
    }
}

fn create(keeper: Keeper, arguments: &Create) -> Result<()> {
    let run = &arguments.common.run;
    let mut matches = arguments.matches.clone();
    matches.seed.get_or_insert(SeedChoice::Random);
    let options = matches.to_options()?;
    let players = arguments.players.to_players()?;
    let founders = Entry::all(&arguments.founders);
    let mut entries = loading::search_players(&founders, players.as_ref(), options.machine)?;
    if let Some(players) = &players {
        players.keep_chosen(&mut entries, &arguments.founders);
    }
    let setup = loading::setup(&options, &entries, 2)?;
    let usual = Policy {
        scoring: setup.scoring(),
        ..Policy::default()
    };
    let policy = arguments.policy.applied_to(usual, run);
    let hill = Hill::new(setup.contest(), arguments.size.into(), policy)?;
    let field = if entries.is_empty() {
        Entrants::default()
    } else {
        loading::load_field(&Setup::new(hill.contest().clone())?, &entries)
    };

    let unloaded = field.skipped.len();
    let (_, report) = keeper.found(hill, field)?;
    for refused in &report.skipped[unloaded..] {
        messages::warning(format_args!(
            "skipping {}: {}",
            refused.file, refused.reason
        ));
    }
    report.print(run)
}

fn submit(keeper: Keeper, arguments: &Submit) -> Result<()> {
    let Submit { common, file, .. } = arguments;
    let mut player = arguments.player.clone();
    if let Some(players) = arguments.players.to_players()? {
        let missing = format!("{} is no player's on the roster", file::name(file));
        player = Some(players.player_of(file).context(missing)?);
    }
    let submitted = keeper.submit(|folder, hill| {
        let mut submission =
            hill.submission(file, folder.read_submission(file)?, player.as_deref())?;
        submission.is_dry_run |= arguments.dry_run;
        if !arguments.force {
            submission.check_is_addressed_to(hill)?;
        }
        Ok(submission)
    });
    if let Err(Error::Load { file, error }) = &submitted {
        messages::diagnostics(file, error.diagnostics());
    }
    let (hill, report) = submitted?;

    for name in &report.failed_kills {
        let cause = match report.challenger.player {
            Some(_) => "this player has no warrior of that name on the hill",
            None => "anybody can type an author, so it needs `--player`",
        };
        messages::warning(format_args!("`;kill {name}` is ignored: {cause}"));
    }
    let standing = match report.entered && !report.dry_run {
        true => "the warrior did enter",
        false => "the challenge was played",
    };
    let lost = format!(
        "{standing} ({}), but its report is lost",
        report::fate(&report)
    );
    report.print(&common.for_hill(&hill)).context(lost)
}

fn show(keeper: Keeper, common: &Common, page: Option<&Path>) -> Result<()> {
    let (folder, hill) = keeper.open()?;
    if let Some(page) = page {
        file::check_destination_spares_sources(page, &folder.files())?;
    }
    let run = common.for_hill(&hill);
    keeper
        .standings(&folder, &hill)?
        .print_with_page(&run, page, |report| {
            Page::of_round_robin(run.title.as_deref().unwrap_or("Hill"), report)
        })
}

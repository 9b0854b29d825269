//! `ferromars hill`

mod arguments;
mod players;
mod report;

use std::path::Path;

use anyhow::{Context, Result};
use ferromars_league::class::ClassRoster;
use ferromars_league::hill::{
    Hill, Keeper, Manner, Migration, Notice, Policy, Sources, Submission,
};
use ferromars_league::html::Page;
use ferromars_league::players::Players;
use ferromars_league::report::Identity;
use ferromars_league::{Entrants, Entry, Error, Setup, file, live};

pub use self::arguments::Command;
use self::arguments::{Create, Show, Submit};
use self::report::History;
use crate::loading;
use crate::options::SeedChoice;
use crate::output::{Report, messages};
use crate::running::{Follower, note_store_use};

pub fn run(command: &Command) -> Result<()> {
    let common = command.common();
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
        Command::Show(arguments) => show(keeper, arguments),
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
        Command::Undo(_) => {
            let (hill, report) = keeper.undo()?;
            let printed = report.print(&common.for_hill(&hill));
            printed.context("the challenge is undone, but the report is lost")
        }
        Command::Rename { old, new, .. } => {
            live::rename(keeper, old, new)?;
            let (folder, hill) = keeper.open()?;
            let report = keeper.standings(&folder, &hill)?;
            report.print(&common.for_hill(&hill))
        }
        Command::Invite(arguments) => players::invite(arguments),
        Command::Revoke { name, .. } => players::revoke(common, name),
        Command::Players(_) => players::list(common),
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
                "this hill of format 1 has the present format and a new seed {until}"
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
    let hill = Hill::new(setup.contest(), policy)?;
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
    let players = arguments.players.to_players()?;
    let manner = Manner {
        is_dry_run: arguments.dry_run,
        is_forced: arguments.force,
    };
    match &arguments.paths[..] {
        [file] if !Entry::new(file).is_a_collection() => {
            submit_one(keeper, arguments, file, players, manner)
        }
        _ => submit_all(keeper, arguments, players, manner),
    }
}

fn submit_all(
    keeper: Keeper,
    arguments: &Submit,
    players: Option<Players>,
    manner: Manner,
) -> Result<()> {
    let (_, hill) = keeper.open()?;
    let machine = hill.contest().rules().language();
    let mut entries = loading::search_players(
        &Entry::all(&arguments.paths),
        players.as_ref(),
        Some(machine),
    )?;
    if let Some(players) = &players {
        players.keep_chosen(&mut entries, &arguments.paths);
    }
    for entry in entries.iter_mut().filter(|_| arguments.player.is_some()) {
        entry.name.clone_from(&arguments.player);
    }
    // A line for each challenge would bury the report.
    let on_notice = |notice: Notice| match notice {
        Notice::Played(used) if used.trouble.is_none() => {}
        other => (keeper.on_notice)(other),
    };
    let keeper = Keeper {
        on_notice: &on_notice,
        ..keeper
    };
    let (hill, report) = keeper.submit_all(&entries, manner)?;
    let printed = report.print(&arguments.common.for_hill(&hill));
    printed.context("the challenges were played, but their report is lost")
}

fn submit_one(
    keeper: Keeper,
    arguments: &Submit,
    file: &Path,
    players: Option<Players>,
    manner: Manner,
) -> Result<()> {
    let common = &arguments.common;
    let mut player = arguments.player.clone();
    if let Some(players) = players {
        let missing = format!("{} is no player's on the roster", file::name(file));
        player = Some(players.player_of(file).context(missing)?);
    }
    let submitted =
        keeper.submit(|folder, hill| hill.submission_from(folder, file, player.as_deref(), manner));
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

fn show(keeper: Keeper, arguments: &Show) -> Result<()> {
    let (folder, hill) = keeper.open()?;
    let page = arguments.html.as_deref();
    if let Some(page) = page {
        file::check_destination_spares_sources(page, &folder.files())?;
    }
    let roster = arguments.roster.as_deref().map(ClassRoster::read);
    let players = roster.transpose()?.map(Players::Roster);
    arguments
        .marks
        .check(players.as_ref(), &Entry::all(&folder.files()))?;

    let run = arguments.common.for_hill(&hill);
    let report = keeper.standings(&folder, &hill)?;
    let printed = report.print_with_page(&run, page, |report| {
        Page::of_round_robin(run.title.as_deref().unwrap_or("Hill"), report)
    });
    let marked = arguments.marks.write(
        players.as_ref(),
        run.title.as_deref(),
        &report.standings,
        &[],
    );
    marked.and(printed)
}

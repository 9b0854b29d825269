//! `ferromars score`

mod report;
mod versions;

use std::path::PathBuf;

use anyhow::{Result, bail};
use ferromars_engine::Sharing;
use ferromars_engine::scoring::{Aim, Scoring};
use ferromars_league::html::Page;
use ferromars_league::report::Benchmark;
use ferromars_league::{Entrant, Entrants, Entry, Setup, players};

use self::report::ScoreReport;
use crate::failure::usage;
use crate::options::{
    Format, KeepOptions, MatchOptions, PlayerOptions, RunOptions, SamplingOptions, ScoringOptions,
};
use crate::output::{Report, messages};
use crate::{loading, running};

#[derive(clap::Args)]
pub struct Arguments {
    /// The warriors to score
    #[arg(value_name = "FILE", required_unless_present = "roster")]
    files: Vec<PathBuf>,
    /// An opponent, a folder of them, or a hill; may be repeated [default: the built-in corpus]
    #[arg(long, value_name = "PATH")]
    against: Vec<PathBuf>,
    /// List every opponent for each file, even if there are several files or more than 40 opponents
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    run: RunOptions,
    #[command(flatten)]
    keep: KeepOptions,
    #[command(flatten)]
    matches: MatchOptions,
    #[command(flatten)]
    sampling: SamplingOptions,
    /// Sample until one file is really better, or the best are within the margin [default: 2]
    #[arg(long, help_heading = "Sampling")]
    until_decided: bool,
    /// Also say where each file would rank among the opponents, whose scores are sampled too
    #[arg(long, conflicts_with = "until_decided", help_heading = "Sampling")]
    rank: bool,
    #[command(flatten)]
    players: PlayerOptions,
    #[command(flatten)]
    scoring: ScoringOptions,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let Arguments {
        files,
        against,
        run,
        keep,
        matches,
        ..
    } = arguments;
    let mut aim = Aim {
        until_decided: arguments.until_decided,
        rank: arguments.rank,
        ..arguments.sampling.to_aim()
    };
    arguments.sampling.check(aim, matches.pmars_seed)?;
    let mut options = matches.to_options()?;
    options.sharing = arguments.sampling.sharing(matches, Sharing::PerOpponent);

    if !aim.rank && arguments.scoring.applied_to(Scoring::default()) != Scoring::default() {
        return Err(usage("--scoring and --self-fights need --rank"));
    }
    // One file is somebody's own, so the players are then its opponents.
    let players = arguments.players.to_players()?;
    let (own_players, their_players) = match files.as_slice() {
        [file] if !file.is_dir() && (!against.is_empty() || arguments.players.roster.is_some()) => {
            (None, players)
        }
        _ => (players, None),
    };
    let mut own =
        loading::search_players(&Entry::all(files), own_players.as_ref(), options.machine)?;
    let mut theirs = loading::search_players(
        &Entry::all(against),
        their_players.as_ref(),
        options.machine,
    )?;
    players::excuse(&mut own, &theirs);
    players::excuse(&mut theirs, &own);
    let inputs = [own.as_slice(), &theirs].concat();
    run.start_threads()?;
    let setup = loading::setup(&options, &inputs, 2)?;
    keep.check(&inputs, &arguments.players)?;

    let (candidates, opponents) = load(&setup, &own, own_players.is_some(), &theirs)?;
    aim.scoring = arguments.scoring.applied_to(setup.scoring());
    let share = 1.0 / candidates.len() as f64;
    let benchmark = running::follow(aim, share, keep.db.as_deref(), |driver| {
        Benchmark::play(
            setup.contest(),
            &candidates,
            opponents,
            against,
            aim,
            driver,
        )
    })?;

    let report = ScoreReport {
        benchmark,
        lists_all: arguments.all,
    };
    report.print_with_page(run, keep.html.as_deref(), |report| {
        Page::of_benchmark(
            run.title.as_deref().unwrap_or("Benchmark"),
            &report.benchmark,
        )
    })?;
    if !aim.is_sampled() && run.format() == Format::Table && matches.pmars_seed.is_none() {
        suggest_sampling(&report.benchmark);
    }
    Ok(())
}

/// Gives the candidates and the opponents. Every candidate must load, unless they `are_a_class`.
fn load(
    setup: &Setup,
    own: &[Entry],
    are_a_class: bool,
    theirs: &[Entry],
) -> Result<(Vec<Entrant>, Entrants)> {
    let (candidates, absent) = if are_a_class {
        let class = loading::load_field(setup, own);
        (class.entrants, class.skipped)
    } else {
        (
            loading::load_all(own, |_| setup.loader().clone())?,
            Vec::new(),
        )
    };
    if candidates.is_empty() {
        bail!("no player has a warrior that suits the rules");
    }
    let mut opponents =
        loading::load_opponents(setup, theirs, if are_a_class { &[] } else { &candidates })?;
    opponents.skipped.splice(..0, absent);
    Ok((candidates, opponents))
}

fn suggest_sampling(benchmark: &Benchmark) {
    let usual = Aim::USUAL_MARGIN;
    let mut margins = benchmark
        .ranking
        .iter()
        .map(|standing| standing.score.margin);
    if margins.any(|margin| margin.is_none_or(|margin| margin > usual)) {
        messages::note(format_args!(
            "hint: `--margin {usual}` gives a score to ± {usual}, for far less work than more rounds would"
        ));
    }
}

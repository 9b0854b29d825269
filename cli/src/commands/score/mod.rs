//! `ferromars score`

mod report;
mod versions;

use std::path::PathBuf;

use anyhow::{Result, bail};
use ferromars_engine::Sharing;
use ferromars_engine::scoring::{Aim, Scoring};
use ferromars_league::class::Feedback;
use ferromars_league::html::Page;
use ferromars_league::report::{Benchmark, Opponent};
use ferromars_league::{Entrants, Entry, Setup, players};

use self::report::ScoreReport;
use crate::class::WithLikenesses;
use crate::failure::usage;
use crate::options::{
    ClassOptions, Format, KeepOptions, MatchOptions, PlayerOptions, RunOptions, SamplingOptions,
    ScoringOptions,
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
    class: ClassOptions,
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
        class,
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
        [file]
            if !Entry::new(file).is_a_collection()
                && (!against.is_empty() || arguments.players.roster.is_some()) =>
        {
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
    class.check(own_players.as_ref(), &own)?;

    let (field, opponents) = load(&setup, &own, own_players.is_some(), &theirs)?;
    let candidates = &field.entrants;
    aim.scoring = arguments.scoring.applied_to(setup.scoring());
    let share = 1.0 / candidates.len() as f64;
    let benchmark = running::follow(aim, share, keep.db.as_deref(), |driver| {
        Benchmark::play(
            setup.contest(),
            candidates,
            opponents.clone(),
            against,
            aim,
            driver,
        )
    })?;

    let report = ScoreReport {
        benchmark,
        lists_all: arguments.all,
    };
    let shown = WithLikenesses::new(&report, candidates, setup.contest());
    let printed = shown.print_with_page(run, keep.html.as_deref(), |_| {
        let title = run.title.as_deref().unwrap_or("Benchmark");
        Page::of_benchmark(title, &report.benchmark)
    });

    let named = |opponent: &Opponent| (opponent.name.clone(), opponent.score.results());
    let results = Feedback {
        title: run.title.as_deref(),
        setup: &setup,
        entries: &own,
        class: &field,
        benchmark: Some(&opponents.entrants),
        standings: &report.benchmark.ranking,
        match_ups: &|entrant| {
            let opponents = &report.benchmark.warriors[entrant].opponents;
            opponents.iter().map(named).collect()
        },
    };
    class.write(own_players.as_ref(), &results).and(printed)?;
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
) -> Result<(Entrants, Entrants)> {
    let candidates = match are_a_class {
        true => loading::load_field(setup, own),
        false => Entrants {
            entrants: loading::load_all(own, |_| setup.loader().clone())?,
            skipped: Vec::new(),
        },
    };
    if candidates.entrants.is_empty() {
        bail!("no player has a warrior that suits the rules");
    }
    let advised: &[_] = if are_a_class {
        &[]
    } else {
        &candidates.entrants
    };
    let mut opponents = loading::load_opponents(setup, theirs, advised)?;
    opponents.skipped.splice(..0, candidates.skipped.clone());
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

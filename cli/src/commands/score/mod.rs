//! `ferromars score`

mod report;

use std::path::PathBuf;

use anyhow::Result;
use ferromars_engine::Sharing;
use ferromars_league::html::Page;
use ferromars_league::report::Benchmark;
use ferromars_league::{Entry, Sampling, Setup};

use self::report::ScoreReport;
use crate::options::{Format, KeepOptions, MatchOptions, RunOptions, SamplingOptions};
use crate::output::{Report, messages};
use crate::{loading, running};

#[derive(clap::Args)]
pub struct Arguments {
    /// The warriors to score
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// An opponent, or a folder of them; may be repeated [default: the built-in corpus]
    #[arg(long, value_name = "PATH")]
    against: Vec<PathBuf>,
    /// List every opponent in the table, even if there are more than 40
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
    let mut sampling = arguments.sampling.to_sampling();
    sampling.until_decided = arguments.until_decided;
    sampling.rank = arguments.rank;
    arguments.sampling.check(&sampling, matches.pmars_seed)?;
    let mut options = matches.to_options()?;
    arguments
        .sampling
        .placements
        .apply(&mut options, Sharing::PerOpponent);

    let own = loading::search(&Entry::all(files), options.machine)?;
    let theirs = loading::search(&Entry::all(against), options.machine)?;
    let inputs = [own.as_slice(), &theirs].concat();
    let setup = Setup::from_options(&options, &inputs, 2)?;
    keep.check(&inputs)?;
    run.start_threads()?;

    let candidates = loading::load_all(&own, |_| setup.loader().clone())?;
    let opponents = loading::load_opponents(&setup, &theirs, &candidates)?;
    let contest = setup.contest();
    let store = keep.db.as_deref();
    let benchmark = if sampling.is_wanted() {
        running::follow_sampling(store, |helpers| {
            Benchmark::sample(contest, &sampling, helpers, &candidates, opponents, against)
        })?
    } else {
        running::follow(contest, store, |schedule| {
            Benchmark::play(contest, schedule, &candidates, opponents, against)
        })?
    };

    let report = ScoreReport {
        benchmark,
        lists_all: arguments.all,
    };
    report.print_with_page(run.format, keep.html.as_deref(), |report| {
        Page::of_benchmark(&report.benchmark)
    })?;
    if !sampling.is_wanted() && run.format == Format::Table && matches.pmars_seed.is_none() {
        suggest_sampling(&report.benchmark);
    }
    Ok(())
}

fn suggest_sampling(benchmark: &Benchmark) {
    let usual = Sampling::USUAL_MARGIN;
    let mut margins = benchmark
        .ranking
        .iter()
        .map(|standing| standing.scored.margin);
    if margins.any(|margin| margin.is_none_or(|margin| margin > usual)) {
        messages::note(format_args!(
            "hint: `--margin {usual}` gives a score to ± {usual}, for far less work than more rounds would"
        ));
    }
}

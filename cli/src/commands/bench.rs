//! `ferromars bench`

use std::io::{self, Write};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use anyhow::{Result, bail};
use ferromars_engine::tournament::Monitor;
use ferromars_engine::{Outcomes, Rounds};
use serde::Serialize;
use sha2::{Digest, Sha256};

use crate::entrants::{self, Field, corpus_path};
use crate::options::{MachineName, MatchOptions, RuleOptions, RunOptions, Seat, Seats};
use crate::output::{Report, Table};
use crate::settings::Settings;

#[derive(clap::Args)]
#[command(
    mut_arg("files", |files| files.value_name("PATH").help("Time a round robin of these, under the options, instead of the fixed workloads")),
    mut_arg("jobs", |jobs| jobs.default_value("1").help("Threads to use")),
)]
pub struct Arguments {
    #[command(flatten)]
    paths: Seats,
    #[command(flatten)]
    run: RunOptions,
    #[command(flatten)]
    matches: MatchOptions,
}

/// A round robin, or with `is_melee` one match of everybody.
struct Workload {
    name: &'static str,
    options: MatchOptions,
    /// None means the whole corpus.
    seats: Vec<Seat>,
    is_melee: bool,
    /// How often to play it. More rounds would not do: a repeated placement is not played again.
    repeats: usize,
}

fn fixed_workloads() -> Vec<Workload> {
    let workload = |name, rounds, rules: RuleOptions, files: &str| Workload {
        name,
        options: MatchOptions {
            rounds: Some(Rounds::Count(rounds)),
            rules,
            ..MatchOptions::default()
        },
        seats: files
            .split_whitespace()
            .map(|file| Seat {
                path: corpus_path(&format!("94/{file}.red")),
                name: None,
            })
            .collect(),
        is_melee: name == "melee",
        repeats: 1,
    };
    let preset = |name: &str| RuleOptions {
        rules: Some(name.into()),
        ..RuleOptions::default()
    };
    let rvm = |rvms| RuleOptions {
        machine: Some(MachineName::Rvm),
        rvms,
        ..RuleOptions::default()
    };
    let eight = "chain compass foil furnace hammer leaf lodestone spark";
    vec![
        workload("duel", 40, preset("94"), eight),
        workload("melee", 150, preset("94"), eight),
        workload("pspace", 300, preset("94"), "alloy lodestone"),
        Workload {
            repeats: 50,
            ..workload("nano", 142, preset("nano"), "")
        },
        workload("rvm", 60, rvm(None), ""),
        workload("rvm-network", 20, rvm(Some(3)), ""),
    ]
}

#[derive(Serialize)]
struct Timing {
    name: &'static str,
    machine: String,
    instructions: u64,
    seconds: f64,
    rounds: u64,
}

#[derive(Serialize)]
struct BenchReport {
    workloads: Vec<Timing>,
    signature: String,
}

pub fn run(
    Arguments {
        paths,
        run,
        matches,
    }: &Arguments,
) -> Result<()> {
    run.start_threads()?;
    let workloads = match entrants::search(&paths.0, matches)? {
        seats if seats.is_empty() => fixed_workloads(),
        seats => vec![Workload {
            name: "given",
            options: matches.clone(),
            seats,
            is_melee: false,
            repeats: 1,
        }],
    };
    let mut results = Sha256::new();
    let workloads = workloads
        .iter()
        .map(|workload| time(workload, &mut results))
        .collect::<Result<_>>()?;
    let signature = hex::encode(&results.finalize()[..8]);
    BenchReport {
        workloads,
        signature,
    }
    .print(run.format)
}

#[derive(Default)]
struct Counter(AtomicU64);

impl Monitor for Counter {
    fn advanced(&self, _rounds: u64, instructions: u64) {
        self.0.fetch_add(instructions, Ordering::Relaxed);
    }
}

/// Plays a workload, and adds the outcome of its every round to `results`.
fn time(
    Workload {
        name,
        options,
        seats,
        is_melee,
        repeats,
    }: &Workload,
    results: &mut Sha256,
) -> Result<Timing> {
    let settings = Settings::new(options, seats, if *is_melee { seats.len() } else { 2 })?;
    let Field { entrants, .. } = Field::load(&settings, seats);
    if entrants.len() < 2 {
        bail!(
            "a benchmark needs two warriors that suit the rules, but there are {}",
            entrants.len()
        );
    }
    let (contest, warriors, counter) = (
        &settings.contest,
        entrants::warriors(&entrants),
        Counter::default(),
    );
    let (schedule, start) = (contest.schedule().monitored(&counter), Instant::now());
    let play = || match is_melee {
        true => schedule.battle(&warriors).map(|outcomes| vec![outcomes]),
        false => schedule
            .duels(&warriors, &contest.round_robin(&warriors)?)
            .map(|duels| duels.into_iter().map(|duel| duel.outcomes).collect()),
    };
    let matches: Result<Vec<Vec<Outcomes>>, _> = (0..*repeats).map(|_| play()).collect();
    let seconds = start.elapsed().as_secs_f64();
    let matches = matches
        .map_err(|error| entrants::blame(error, &entrants))?
        .concat();
    matches
        .iter()
        .for_each(|outcomes| results.update(outcomes.as_bytes()));
    let rounds = matches.len() as u64 * u64::from(contest.rounds());
    Ok(Timing {
        name,
        machine: contest.rules().language().to_string(),
        instructions: counter.0.into_inner(),
        seconds,
        rounds,
    })
}

impl Report for BenchReport {
    fn rows(&self) -> &[impl Serialize] {
        &self.workloads
    }

    fn write_table(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut table = Table::new(&[
            "Workload",
            "Machine",
            ">Instructions",
            ">Seconds",
            ">Million instr./s",
            ">Rounds/s",
        ]);
        for Timing {
            name,
            machine,
            instructions,
            seconds,
            rounds,
        } in &self.workloads
        {
            let [millions, rounds] = [*instructions as f64 / 1e6, *rounds as f64]
                .map(|count| format!("{:.0}", count / seconds));
            table.row(&[
                name,
                machine,
                instructions,
                &format!("{seconds:.3}"),
                &millions,
                &rounds,
            ]);
        }
        writeln!(out, "{table}\n\nsignature {}", self.signature)
    }
}

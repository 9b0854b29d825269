//! Timing workloads in this process.

use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use cpu_time::ProcessTime;
use ferromars_engine::job::{Driver, Monitor};
use serde::Serialize;
use sha2::{Digest, Sha256};

use crate::calls::{Calls, Executable};
use crate::workload::{Play, Workload};
use crate::{Platform, median, quantile};
use ferromars_league::Result;

/// How long one workload took.
#[derive(Clone, Debug, Serialize)]
pub struct Timing {
    /// Which workload it was.
    pub name: &'static str,
    /// `mars` or `rvm`.
    pub machine: String,
    /// The instructions really executed.
    pub instructions: u64,
    /// The median time on the clock.
    pub seconds: f64,
    /// The rounds of all its matches.
    pub rounds: u64,
    /// The instructions that the stepping machine would execute, which no engine changes.
    pub steps: u64,
    /// The median CPU time, of all threads together.
    pub cpu_seconds: f64,
    /// The width of the middle half of the CPU times, as a share of their median.
    pub spread: f64,
    /// `steps` over `cpu_seconds`.
    pub steps_per_second: f64,
    /// How often it was timed.
    pub repeats: usize,
    /// A digest of its every round's outcome.
    pub signature: String,
}

/// The times of some workloads.
#[derive(Clone, Debug, Serialize)]
pub struct Bench {
    /// What was timed.
    #[serde(flatten)]
    pub platform: Platform,
    /// In the order given.
    pub workloads: Vec<Timing>,
    /// A digest of the outcomes of the given workload, or of the first six fixed ones. Two builds
    /// that differ in it do not play alike.
    pub signature: String,
}

impl Bench {
    /// Times each workload this many `repeats`, at least once, going round them all so that a slow
    /// spell does not fall on one. `program` is this one, for a workload that times whole processes.
    /// `progress` is told each workload's name as it starts.
    ///
    /// # Errors
    /// If some of a workload's warriors cannot play.
    pub fn run(
        workloads: &[Workload],
        repeats: usize,
        program: &Path,
        progress: &dyn Fn(&str),
    ) -> Result<Self> {
        let mut all_runs: Vec<Vec<Repeat>> = workloads.iter().map(|_| Vec::new()).collect();
        for _ in 0..repeats.max(1) {
            for (workload, runs) in workloads.iter().zip(&mut all_runs) {
                progress(workload.name);
                runs.push(Repeat::of(workload, program)?);
            }
        }

        let mut signed = Vec::new();
        let mut timings = Vec::new();
        for (workload, runs) in workloads.iter().zip(&all_runs) {
            if workload.is_signed {
                signed.extend_from_slice(&runs[0].outcomes);
            }
            timings.push(Timing::of(workload, runs));
        }
        Ok(Self {
            platform: Platform::find()?,
            workloads: timings,
            signature: signature(&signed),
        })
    }
}

fn signature(outcomes: &[u8]) -> String {
    hex::encode(&Sha256::digest(outcomes)[..8])
}

impl Timing {
    fn of(workload: &Workload, runs: &[Repeat]) -> Self {
        let first = &runs[0];
        let cpu_times = || runs.iter().map(|run| run.cpu_seconds);
        // Some clocks tick too seldom to see a tiny workload.
        let cpu_seconds = median(cpu_times()).max(1e-9);
        Self {
            name: workload.name,
            machine: workload.contest.rules().language().to_string(),
            instructions: first.instructions.0.load(Ordering::Relaxed),
            seconds: median(runs.iter().map(|run| run.seconds)),
            rounds: first.rounds,
            steps: first.steps,
            cpu_seconds,
            spread: (quantile(cpu_times(), 0.75) - quantile(cpu_times(), 0.25)) / cpu_seconds,
            steps_per_second: first.steps as f64 / cpu_seconds,
            repeats: runs.len(),
            signature: signature(&first.outcomes),
        }
    }
}

/// One timing of one workload.
#[derive(Default)]
struct Repeat {
    seconds: f64,
    cpu_seconds: f64,
    rounds: u64,
    steps: u64,
    instructions: InstructionCounter,
    /// The bytes of each match's in turn.
    outcomes: Vec<u8>,
}

impl Repeat {
    fn of(workload: &Workload, program: &Path) -> Result<Self> {
        let mut run = Self::default();
        let start = Instant::now();
        let cpu_start = ProcessTime::now();
        for _ in 0..workload.passes {
            let played = workload.play_here(&Driver::monitored(&run.instructions))?;
            run.steps += played.details.steps;
            for outcomes in played.outcomes() {
                run.rounds += u64::from(outcomes.rounds());
                run.outcomes.extend_from_slice(outcomes.as_bytes());
            }
        }
        run.cpu_seconds = cpu_start.elapsed().as_secs_f64();
        run.seconds = start.elapsed().as_secs_f64();
        if workload.play == Play::Calls {
            run.time_calls(workload, &Executable::new(program).as_pmars())?;
        }
        Ok(run)
    }

    /// Replaces its times by those of the same rounds, each in a process of its own.
    fn time_calls(&mut self, workload: &Workload, program: &Executable) -> Result<()> {
        let lineups = workload.lineups.as_deref().unwrap_or_default();
        let calls = Calls::of_pmars(workload, lineups, None)?;
        let start = Instant::now();
        self.cpu_seconds = 0.0;
        for _ in 0..workload.passes {
            for call in &calls.all {
                self.cpu_seconds += calls.run(program, call)?.seconds;
            }
        }
        self.seconds = start.elapsed().as_secs_f64();
        Ok(())
    }
}

#[derive(Default)]
struct InstructionCounter(AtomicU64);

impl Monitor for InstructionCounter {
    fn advanced(&self, _rounds: u64, instructions: u64) {
        self.0.fetch_add(instructions, Ordering::Relaxed);
    }
}

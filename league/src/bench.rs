//! Timing the engine on fixed workloads, or on given warriors.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use ferromars_asm::{Language, Warrior};
use ferromars_engine::tournament::{Monitor, Schedule};
use ferromars_engine::{Contest, Outcomes, Rounds};
use serde::Serialize;
use sha2::{Digest, Sha256};

use crate::entrants::warriors;
use crate::{Entrant, Entry, Error, Field, Options, Result, Setup};

/// Some matches to time: a round robin, or one melee of everybody.
#[derive(Clone, Debug)]
pub struct Workload {
    name: &'static str,
    contest: Contest,
    entrants: Vec<Entrant>,
    is_melee: bool,
    /// How often to play it. More rounds would not do: a repeated placement is not played again.
    repeats: usize,
}

impl Workload {
    /// A round robin of a field.
    ///
    /// # Errors
    /// If it has fewer than two warriors.
    pub fn round_robin(name: &'static str, setup: &Setup, field: Field) -> Result<Self> {
        field.check_has_a_pair("a benchmark")?;
        Ok(Self {
            name,
            contest: setup.contest().clone(),
            entrants: field.entrants,
            is_melee: false,
            repeats: 1,
        })
    }

    /// The workloads that cover both machines, from the built-in warriors.
    ///
    /// # Errors
    /// As for [`Setup::new`].
    pub fn fixed() -> Result<Vec<Self>> {
        let eight = [
            "chain",
            "compass",
            "foil",
            "furnace",
            "hammer",
            "leaf",
            "lodestone",
            "spark",
        ];
        let standard = Options::default();
        let nano = Options {
            preset: Some("nano".into()),
            ..Options::default()
        };
        let rvm = Options {
            machine: Some(Language::Rvm),
            ..Options::default()
        };
        let mut network = rvm.clone();
        network.settings.rvms = Some(3);
        Ok(vec![
            Self::built_in("duel", &standard, 40, &eight)?,
            Self {
                is_melee: true,
                ..Self::built_in("melee", &standard, 150, &eight)?
            },
            Self::built_in("pspace", &standard, 300, &["alloy", "lodestone"])?,
            Self {
                repeats: 50,
                ..Self::built_in("nano", &nano, 142, &[])?
            },
            Self::built_in("rvm", &rvm, 60, &[])?,
            Self::built_in("rvm-network", &network, 20, &[])?,
        ])
    }

    /// A round robin of these standard warriors, or with none, of all that suit the rules.
    fn built_in(
        name: &'static str,
        options: &Options,
        rounds: u32,
        warriors: &[&str],
    ) -> Result<Self> {
        let options = Options {
            rounds: Rounds::Count(rounds),
            ..options.clone()
        };
        let entry = |warrior: &&str| Entry::in_corpus(&format!("94/{warrior}.red"));
        let entries: Vec<_> = warriors.iter().map(entry).collect();
        let setup = Setup::from_options(&options, &entries, 2)?;
        Self::round_robin(name, &setup, Field::load(&setup, &entries))
    }

    /// Plays it, and adds the outcome of its every round to `signature`.
    fn time(&self, signature: &mut Sha256) -> Result<Timing> {
        let warriors = warriors(&self.entrants);
        let counter = InstructionCounter::default();
        let schedule = self.contest.schedule().monitored(&counter);

        let start = Instant::now();
        let mut matches = Vec::new();
        for _ in 0..self.repeats {
            let played = self.play(&schedule, &warriors);
            matches.extend(played.map_err(|error| Error::blaming(error, &self.entrants))?);
        }
        let seconds = start.elapsed().as_secs_f64();

        for outcomes in &matches {
            signature.update(outcomes.as_bytes());
        }
        Ok(Timing {
            name: self.name,
            machine: self.contest.rules().language().to_string(),
            instructions: counter.0.load(Ordering::Relaxed),
            seconds,
            rounds: matches.len() as u64 * u64::from(self.contest.rounds()),
        })
    }

    fn play(
        &self,
        schedule: &Schedule,
        warriors: &[&Warrior],
    ) -> Result<Vec<Outcomes>, ferromars_engine::Error> {
        if self.is_melee {
            return Ok(vec![schedule.battle(warriors)?]);
        }
        let duels = schedule.duels(warriors, &self.contest.round_robin(warriors)?)?;
        Ok(duels.into_iter().map(|duel| duel.outcomes).collect())
    }
}

#[derive(Default)]
struct InstructionCounter(AtomicU64);

impl Monitor for InstructionCounter {
    fn advanced(&self, _rounds: u64, instructions: u64) {
        self.0.fetch_add(instructions, Ordering::Relaxed);
    }
}

/// How long one workload took.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Timing {
    /// Which workload it was.
    pub name: &'static str,
    /// `mars` or `rvm`.
    pub machine: String,
    /// The instructions really executed.
    pub instructions: u64,
    /// The time on the clock.
    pub seconds: f64,
    /// The rounds of all its matches.
    pub rounds: u64,
}

/// The times of some workloads.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Bench {
    /// In the order given.
    pub workloads: Vec<Timing>,
    /// A digest of every round's outcome. Two builds that differ in it do not play alike.
    pub signature: String,
}

impl Bench {
    /// Times each workload in turn.
    ///
    /// # Errors
    /// If two of a workload's warriors cannot play.
    pub fn run(workloads: &[Workload]) -> Result<Self> {
        let mut signature = Sha256::new();
        let mut timings = Vec::new();
        for workload in workloads {
            timings.push(workload.time(&mut signature)?);
        }
        Ok(Self {
            workloads: timings,
            signature: hex::encode(&signature.finalize()[..8]),
        })
    }
}

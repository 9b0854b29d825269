//! What ran: how often each of a warrior's instructions did, and how soon.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::parts::Source;

/// Counts over some rounds that were stepped through to their end.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Usage {
    rounds: u64,
    /// By offset.
    instructions: Vec<Use>,
    /// Those that ran none of them.
    foreign_steps: u64,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Use {
    steps: u64,
    /// The rounds in which it ran.
    rounds: u64,
    /// Those in which it first ran before any harm, and the sum of those cycles.
    starts: u64,
    first_cycles: u64,
}

/// How much one part ran.
#[derive(Clone, Debug, Serialize)]
pub struct PartUse {
    /// Its first label, or its first line.
    pub part: String,
    /// Its share of the warrior's steps.
    pub steps: f64,
    /// The share of rounds in which its commonest instruction ran.
    pub reached: f64,
    /// The same for each of its lines.
    pub lines: Vec<LineUse>,
}

/// How much one line ran. One that a loop of the assembler repeats has its instructions added up.
#[derive(Clone, Debug, Serialize)]
pub struct LineUse {
    /// Its number.
    pub line: usize,
    /// Its label.
    pub label: Option<String>,
    /// Its text, without a comment.
    pub text: String,
    /// Its share of the warrior's steps.
    pub steps: f64,
    /// The share of rounds in which its commonest instruction ran.
    pub reached: f64,
}

/// The time before a warrior's main code starts, as while it boots or quickscans.
#[derive(Clone, Copy)]
pub(super) struct Opening {
    /// The cycle in which it usually ends.
    pub end: u64,
    /// The part that takes most of it.
    pub part: usize,
}

pub(super) fn percent(part: u64, whole: u64) -> f64 {
    100.0 * part as f64 / whole.max(1) as f64
}

impl Usage {
    /// For one round, of a warrior of this `length`.
    pub fn of_round(length: usize) -> Self {
        Self {
            rounds: 1,
            instructions: vec![Use::default(); length],
            foreign_steps: 0,
        }
    }

    /// Counts a step of that round. It has a `cycle` unless a harm has come first.
    pub fn count(&mut self, offset: Option<u16>, cycle: Option<u64>) {
        let Some(offset) = offset else {
            return self.foreign_steps += 1;
        };
        let own = &mut self.instructions[usize::from(offset)];
        if own.steps == 0 {
            own.rounds = 1;
            own.starts = cycle.is_some().into();
            own.first_cycles = cycle.unwrap_or(0);
        }
        own.steps += 1;
    }

    pub fn add(&mut self, other: &Self) {
        self.rounds += other.rounds;
        self.foreign_steps += other.foreign_steps;
        let length = self.instructions.len().max(other.instructions.len());
        self.instructions.resize(length, Use::default());
        for (own, more) in self.instructions.iter_mut().zip(&other.instructions) {
            own.steps += more.steps;
            own.rounds += more.rounds;
            own.starts += more.starts;
            own.first_cycles += more.first_cycles;
        }
    }

    fn of(&self, offset: usize) -> Use {
        self.instructions.get(offset).copied().unwrap_or_default()
    }

    fn own_steps(&self) -> u64 {
        self.instructions.iter().map(|own| own.steps).sum()
    }

    pub fn foreign_share(&self) -> f64 {
        percent(self.foreign_steps, self.foreign_steps + self.own_steps())
    }

    pub fn parts(&self, source: &Source) -> Vec<PartUse> {
        let all_steps = self.foreign_steps + self.own_steps();
        let mut uses = Vec::new();
        for part in &source.parts {
            let mut by_number = BTreeMap::new();
            for offset in part.offsets.clone() {
                let own = &source.lines[offset];
                let line = by_number.entry(own.number).or_insert_with(|| LineUse {
                    line: own.number,
                    label: source.labels[offset].clone(),
                    text: own.text.clone(),
                    steps: 0.0,
                    reached: 0.0,
                });
                line.steps += percent(self.of(offset).steps, all_steps);
                line.reached = line
                    .reached
                    .max(percent(self.of(offset).rounds, self.rounds));
            }
            let lines: Vec<_> = by_number.into_values().collect();
            uses.push(PartUse {
                part: part.name.clone(),
                steps: lines.iter().map(|line| line.steps).sum(),
                reached: lines.iter().map(|line| line.reached).fold(0.0, f64::max),
                lines,
            });
        }
        uses
    }

    /// The main code is whatever works on the core, and takes a good share of the steps that do.
    pub fn opening(&self, source: &Source) -> Option<Opening> {
        const MAIN_SHARE: f64 = 2.0;
        let workers = (0..source.lines.len()).filter(|&offset| source.works[offset]);
        let work: u64 = workers.map(|offset| self.of(offset).steps).sum();
        let start = |offset: usize| {
            self.of(offset)
                .first_cycles
                .checked_div(self.of(offset).starts)
        };
        let is_main = |&offset: &usize| {
            source.works[offset] && percent(self.of(offset).steps, work) >= MAIN_SHARE
        };
        let end = (0..source.lines.len())
            .filter(is_main)
            .filter_map(start)
            .min()?;
        let steps_before = |index: &usize| {
            let offsets = source.parts[*index].offsets.clone();
            let early = offsets.filter(|&offset| start(offset).is_some_and(|start| start < end));
            early.map(|offset| self.of(offset).steps).sum::<u64>()
        };
        let has_main = |index: usize| source.parts[index].offsets.clone().any(|it| is_main(&it));
        let others = (0..source.parts.len()).filter(|&index| !has_main(index));
        let part = others
            .max_by_key(steps_before)
            .filter(|part| steps_before(part) > 0)?;
        Some(Opening { end, part })
    }
}

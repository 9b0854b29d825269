//! Every moment of a round, from checkpoints and replay, in bounded memory.

use std::collections::BTreeMap;

use crate::Snapshot;

/// When checkpoints outgrow this, every other one is dropped, though never the last two.
const CHECKPOINT_BYTES: usize = 48 << 20;
const MOST_SAMPLES: usize = 1024;

/// Things that are kept at every `interval`th position, from 0.
#[derive(Debug)]
struct Series<T> {
    items: Vec<T>,
    interval: u64,
}

impl<T> Series<T> {
    fn is_due(&self, position: u64) -> bool {
        position == self.items.len() as u64 * self.interval
    }

    fn up_to(&self, position: u64) -> &[T] {
        let count = (position / self.interval) as usize + 1;
        &self.items[..count.min(self.items.len())]
    }

    fn thin(&mut self) {
        self.items = std::mem::take(&mut self.items)
            .into_iter()
            .step_by(2)
            .collect();
        self.interval *= 2;
    }

    fn forget_after(&mut self, position: u64) {
        self.items.truncate(self.up_to(position).len());
    }
}

/// How one warrior stood at one moment, for a graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Population {
    /// Its processes.
    pub processes: u32,
    /// Its [territory](Snapshot::territory).
    pub cells: u32,
}

impl Snapshot {
    /// How a seat stands now.
    pub fn population(&self, seat: usize) -> Population {
        Population {
            processes: self.stepper().process_count(seat),
            cells: self.territory(seat),
        }
    }

    fn populations(&self) -> Vec<Population> {
        (0..self.stepper().seats())
            .map(|seat| self.population(seat))
            .collect()
    }
}

/// The present moment of a round, and enough of the others to reach any of them quickly.
#[derive(Debug)]
pub(crate) struct Timeline {
    now: Snapshot,
    checkpoints: Series<Snapshot>,
    /// Each is by seat.
    samples: Series<Vec<Population>>,
    /// The positions at which one RVM was given an extra cycle, which a replay must repeat.
    extra_cycles: BTreeMap<u64, usize>,
}

impl Timeline {
    pub fn new(start: Snapshot) -> Self {
        Self {
            checkpoints: Series {
                items: vec![start.clone()],
                interval: 4096,
            },
            samples: Series {
                items: vec![start.populations()],
                interval: 1,
            },
            extra_cycles: BTreeMap::new(),
            now: start,
        }
    }

    pub fn now(&self) -> &Snapshot {
        &self.now
    }

    /// Evenly spaced samples, from the start of the round until now.
    pub fn history(&self) -> &[Vec<Population>] {
        self.samples.up_to(self.now.position())
    }

    /// Whether the seed no longer reproduces this round.
    pub fn is_altered(&self) -> bool {
        !self.extra_cycles.is_empty()
    }

    /// Takes one step, and gives whether there was one to take.
    pub fn step(&mut self) -> bool {
        if self.now.stepper().is_over() {
            return false;
        }
        self.now
            .step(self.extra_cycles.get(&self.now.position()).copied());
        let position = self.now.position();
        if self.samples.is_due(position) {
            self.samples.items.push(self.now.populations());
            if self.samples.items.len() > MOST_SAMPLES {
                self.samples.thin();
            }
        }
        if self.checkpoints.is_due(position) {
            self.checkpoints.items.push(self.now.clone());
            if self.checkpoints.items.len() > 2 && self.checkpoint_bytes() > CHECKPOINT_BYTES {
                self.checkpoints.thin();
            }
        }
        true
    }

    fn checkpoint_bytes(&self) -> usize {
        self.checkpoints.items.iter().map(Snapshot::size).sum()
    }

    /// Runs an extra cycle of one RVM, which replaces the future.
    pub fn extra_cycle(&mut self, rvm: usize) {
        if self.now.stepper().is_over() {
            return;
        }
        let position = self.now.position();
        self.checkpoints.forget_after(position);
        self.samples.forget_after(position);
        self.extra_cycles.retain(|&earlier, _| earlier < position);
        self.extra_cycles.insert(position, rvm);
        self.step();
    }

    /// Goes to a position, or to the end if that comes first.
    pub fn seek(&mut self, position: u64) {
        self.approach(|moment| moment.position() <= position);
        while self.now.position() < position && self.step() {}
    }

    /// Goes to the latest known moment that `is_early_enough`, or else to the start.
    pub fn approach(&mut self, is_early_enough: impl Fn(&Snapshot) -> bool) {
        let checkpoints = &self.checkpoints.items;
        let latest = checkpoints.iter().rfind(|moment| is_early_enough(moment));
        let latest = latest.unwrap_or(&checkpoints[0]);
        if !is_early_enough(&self.now) || latest.position() > self.now.position() {
            self.now = latest.clone();
        }
    }
}

#[cfg(test)]
mod tests {
    use ferromars_engine::{Contest, Rounds, Rules, Seed, mars, rvm};
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn timeline(rules: Rules, paths: [&str; 2], seed: u64) -> Timeline {
        let contest = Contest::new(rules, Rounds::Usual, Seed::Native(seed), 2).unwrap();
        let [a, b] = paths.map(|path| {
            let source = ferromars_corpus::find(path).unwrap().source;
            contest
                .loader()
                .assemble(source.as_bytes())
                .unwrap()
                .warrior
        });
        let stepper = contest.stepper(&[&a, &b], 1).unwrap();
        Timeline::new(Snapshot::new(stepper, &[&a, &b]))
    }

    fn on_a_network(seed: u64) -> Timeline {
        let network = rvm::RulesBuilder {
            rvms: Some(2),
            memory: vec![2000],
            ..rvm::RulesBuilder::default()
        };
        timeline(
            Rules::Rvm(network.build().unwrap()),
            ["rvm/worm.war", "rvm/spore.war"],
            seed,
        )
    }

    fn with_pspace(seed: u64) -> Timeline {
        timeline(
            Rules::Mars(mars::Rules::default()),
            ["94/alloy.red", "94/foil.red"],
            seed,
        )
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 40,
            rng_seed: RngSeed::Fixed(6),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn steps_back_undo_steps_forward(
            on_rvm: bool,
            seed: u64,
            start in 0..9000u64,
            count in 1..12usize,
            leap in 0..9000u64,
        ) {
            let mut timeline = if on_rvm { on_a_network(seed) } else { with_pspace(seed) };
            timeline.seek(start);
            let mut seen = Vec::new();
            for index in 0..count {
                seen.push(timeline.now().clone());
                if on_rvm && index % 3 == 0 {
                    timeline.extra_cycle(index % 2);
                } else {
                    timeline.step();
                }
            }
            timeline.seek(timeline.now().position() + leap);
            for earlier in seen.iter().rev() {
                timeline.seek(earlier.position());
                prop_assert!(timeline.now() == earlier);
            }
        }
    }

    #[test]
    fn memory_is_bounded_in_a_long_round() {
        let rules = mars::Rules {
            cycles: 400_000,
            ..mars::Rules::default()
        };
        let mut timeline = timeline(Rules::Mars(rules), ["94/filing.red"; 2], 1);
        timeline.seek(u64::MAX);
        assert_eq!(timeline.now().position(), 800_000);
        assert!(timeline.checkpoints.interval > 4096 && timeline.history().len() <= MOST_SAMPLES);
        assert!(timeline.checkpoint_bytes() <= CHECKPOINT_BYTES);
    }
}

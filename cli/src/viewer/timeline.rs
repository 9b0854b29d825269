//! Every moment of a round, from checkpoints and replay, in bounded memory.

use std::collections::BTreeMap;

use super::world::World;

/// When checkpoints outgrow this, every other one is dropped.
const CHECKPOINT_BYTES: usize = 48 << 20;
const MOST_SAMPLES: usize = 1024;

/// Things that are kept at every `interval`th position, from 0.
struct Series<T> {
    items: Vec<T>,
    interval: u64,
}

impl<T> Series<T> {
    fn is_due(&self, position: u64) -> bool {
        position == self.items.len() as u64 * self.interval
    }

    fn up_to(&self, position: u64) -> &[T] {
        &self.items[..self
            .items
            .len()
            .min((position / self.interval) as usize + 1)]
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

/// Each seat's processes and cells.
pub type Sample = Vec<[u32; 2]>;

fn sample(world: &World) -> Sample {
    world
        .cells
        .iter()
        .enumerate()
        .map(|(seat, &cells)| [world.stepper.process_count(seat), cells])
        .collect()
}

pub struct Timeline {
    world: World,
    checkpoints: Series<World>,
    samples: Series<Sample>,
    /// The positions at which one RVM was given an extra cycle, which a replay must repeat.
    extra_cycles: BTreeMap<u64, usize>,
}

impl Timeline {
    pub fn new(world: World) -> Self {
        Self {
            checkpoints: Series {
                items: vec![world.clone()],
                interval: 4096,
            },
            samples: Series {
                items: vec![sample(&world)],
                interval: 1,
            },
            extra_cycles: BTreeMap::new(),
            world,
        }
    }

    pub fn world(&self) -> &World {
        &self.world
    }

    /// Evenly spaced samples, from the start of the round until now.
    pub fn history(&self) -> &[Sample] {
        self.samples.up_to(self.world.position)
    }

    /// Whether the seed no longer reproduces this round.
    pub fn is_altered(&self) -> bool {
        !self.extra_cycles.is_empty()
    }

    /// Takes one step, unless the round is over.
    pub fn step(&mut self) -> bool {
        if self.world.stepper.next().is_none() {
            return false;
        }
        self.world
            .step(self.extra_cycles.get(&self.world.position).copied());
        if self.samples.is_due(self.world.position) {
            self.samples.items.push(sample(&self.world));
            if self.samples.items.len() > MOST_SAMPLES {
                self.samples.thin();
            }
        }
        if self.checkpoints.is_due(self.world.position) {
            self.checkpoints.items.push(self.world.clone());
            if self.checkpoints.items.len() > 2
                && self
                    .checkpoints
                    .items
                    .iter()
                    .map(World::size)
                    .sum::<usize>()
                    > CHECKPOINT_BYTES
            {
                self.checkpoints.thin();
            }
        }
        true
    }

    /// Runs an extra cycle of one RVM, which replaces the future.
    pub fn extra_cycle(&mut self, rvm: usize) {
        let position = self.world.position;
        self.checkpoints.forget_after(position);
        self.samples.forget_after(position);
        self.extra_cycles.split_off(&position);
        self.extra_cycles.insert(position, rvm);
        if !self.step() {
            self.extra_cycles.remove(&position);
        }
    }

    /// Goes to a position, or to the end if that comes first.
    pub fn seek(&mut self, position: u64) {
        self.approach(|world| world.position <= position);
        while self.world.position < position && self.step() {}
    }

    /// Goes to the latest known moment that `is_early_enough`, or else to the start.
    pub fn approach(&mut self, is_early_enough: impl Fn(&World) -> bool) {
        let checkpoints = &self.checkpoints.items;
        let latest = checkpoints
            .iter()
            .rfind(|world| is_early_enough(world))
            .unwrap_or(&checkpoints[0]);
        if !is_early_enough(&self.world) || latest.position > self.world.position {
            self.world = latest.clone();
        }
    }
}

#[cfg(test)]
mod tests {
    use ferromars_engine::{Contest, Rounds, Rules, Seed, mars, rvm};
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::stepper::Stepper;

    fn timeline(rules: Rules, paths: [&str; 2], seed: u64) -> Timeline {
        let contest = Contest::new(rules, Rounds::Usual, Seed::Native(seed), 2).unwrap();
        let [a, b] = paths.map(|path| {
            contest
                .loader()
                .assemble(ferromars_corpus::find(path).unwrap().source.as_bytes())
                .unwrap()
                .warrior
        });
        Timeline::new(World::new(
            Stepper::new(&contest, &[&a, &b], 1).unwrap(),
            &[&a, &b],
        ))
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 40, rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn steps_back_undo_steps_forward(on_rvm: bool, seed: u64, start in 0..9000u64, count in 1..12usize, leap in 0..9000u64) {
            let mut network = rvm::RulesBuilder::default();
            (network.rvms, network.memory) = (Some(2), vec![2000]);
            let mut timeline = match on_rvm {
                true => timeline(Rules::Rvm(network.build().unwrap()), ["rvm/worm.war", "rvm/spore.war"], seed),
                false => timeline(Rules::Mars(mars::Rules::default()), ["94/alloy.red", "94/foil.red"], seed),
            };
            timeline.seek(start);
            let mut seen = Vec::new();
            for index in 0..count {
                seen.push(timeline.world().clone());
                if on_rvm && index % 3 == 0 { timeline.extra_cycle(index % 2) } else { _ = timeline.step() }
            }
            timeline.seek(timeline.world().position + leap);
            for earlier in seen.iter().rev() {
                timeline.seek(earlier.position);
                prop_assert!(timeline.world() == earlier);
            }
        }
    }

    #[test]
    fn memory_is_bounded_in_a_long_round() {
        let mut rules = mars::Rules::default();
        rules.cycles = 400_000;
        let mut timeline = timeline(Rules::Mars(rules), ["94/filing.red"; 2], 1);
        timeline.seek(u64::MAX);
        assert_eq!(timeline.world().position, 800_000);
        assert!(timeline.checkpoints.interval > 4096 && timeline.history().len() <= MOST_SAMPLES);
        assert!(
            timeline
                .checkpoints
                .items
                .iter()
                .map(World::size)
                .sum::<usize>()
                <= CHECKPOINT_BYTES
        );
    }
}

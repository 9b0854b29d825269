//! How near the tuner's race comes to giving every candidate the full rounds, at a fifth of the cost.
//!
//! Both pick a value for a corpus warrior's constant. Their picks are then judged on 2,000 rounds
//! under another seed.

use std::collections::HashMap;

use ferromars_asm::{Loader, Warrior};
use ferromars_engine::tournament::{Budget, Variants};
use ferromars_engine::{Contest, Rounds, Rules, Seed, mars};

const CHOICES: u64 = 60;
const ROUNDS: u32 = 200;
const SEEDS: u64 = 4;

struct Constant {
    path: &'static str,
    name: &'static str,
    first: u64,
    step: u64,
}

impl Variants for Constant {
    fn count(&self) -> u64 {
        CHOICES
    }

    fn build(&self, number: u64) -> Option<Warrior> {
        let Loader::Mars(assembler) = contest(ROUNDS, 1).loader() else {
            return None;
        };
        let assembler = assembler
            .define(self.name, &(self.first + self.step * number).to_string())
            .ok()?;
        Some(
            Loader::Mars(assembler)
                .assemble(ferromars_corpus::find(self.path)?.source.as_bytes())
                .ok()?
                .warrior,
        )
    }
}

fn contest(rounds: u32, seed: u64) -> Contest {
    Contest::new(
        Rules::Mars(mars::Rules::default()),
        Rounds::Count(rounds),
        Seed::Native(seed),
        2,
    )
    .unwrap()
}

fn score(contest: &Contest, warrior: &Warrior, opponents: &[&Warrior]) -> f64 {
    let (warriors, duels) = contest.schedule().gauntlet(&[warrior], opponents).unwrap();
    contest
        .schedule()
        .standings(&warriors, &duels)
        .score(0)
        .value()
}

fn main() {
    let load = |path| {
        contest(ROUNDS, 1)
            .loader()
            .assemble(ferromars_corpus::find(path).unwrap().source.as_bytes())
            .unwrap()
            .warrior
    };
    let owned = ["94/furnace.red", "94/lodestone.red", "94/compass.red"].map(load);
    let opponents = owned.each_ref();
    let judge = contest(2000, 1000);
    let in_full = CHOICES * u64::from(ROUNDS) * opponents.len() as u64;
    println!("warrior           mean choice  in full    raced  share of the rounds");
    for constant in [
        Constant {
            path: "94/rivet.red",
            name: "step",
            first: 105,
            step: 130,
        },
        Constant {
            path: "94/hammer.red",
            name: "step",
            first: 104,
            step: 128,
        },
        Constant {
            path: "94/compass.red",
            name: "step",
            first: 115,
            step: 130,
        },
    ] {
        let variants: Vec<_> = (0..CHOICES)
            .map(|number| constant.build(number).unwrap())
            .collect();
        let mut judged = HashMap::new();
        let mut quality = |number: usize| {
            *judged
                .entry(number)
                .or_insert_with(|| score(&judge, &variants[number], &opponents))
        };
        let mut sums = [0.0; 4];
        for seed in 1..=SEEDS {
            let contest = contest(ROUNDS, seed);
            let scores: Vec<_> = variants
                .iter()
                .map(|variant| score(&contest, variant, &opponents))
                .collect();
            let best = (0..scores.len())
                .max_by(|&a, &b| scores[a].total_cmp(&scores[b]))
                .unwrap();
            let raced = contest
                .schedule()
                .tune(&constant, &opponents, Budget::Rounds(in_full / 5), seed)
                .unwrap()
                .unwrap();
            let row = [
                scores.iter().sum::<f64>() / CHOICES as f64,
                quality(best),
                quality(raced.number as usize),
                raced.rounds_played as f64 / in_full as f64,
            ];
            for (sum, value) in sums.iter_mut().zip(row) {
                *sum += value;
            }
        }
        let [mean, full, raced, share] = sums.map(|sum| sum / SEEDS as f64);
        println!(
            "{:17} {mean:11.1} {full:8.1} {raced:8.1}  {share:.3}",
            constant.path
        );
    }
}

//! Aiming at a hill. A hill holds only strong warriors, so before the search the opponents play a
//! sampled round robin, and each then counts according to its place. In a large field the best quarter
//! play another, since those that do best against the weak are seldom the best among themselves.

use ferromars_asm::Warrior;
use ferromars_engine::job::{Driver, Run};
use ferromars_engine::sampling::{Sampler, Wheel};
use ferromars_engine::scoring::{Aim, Budget, Roster, Tournament};
use ferromars_engine::{Contest, Error};
use serde::{Deserialize, Serialize};

use super::bouts::Opponent;

/// How many of the best opponents make a hill.
const HILL_SIZE: usize = 25;

/// The order of a search's opponents. If it is empty, all count alike.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Seeding {
    /// Their indices, best first.
    order: Vec<usize>,
    /// For the first of those, which are met the most.
    wheels: Vec<Wheel>,
}

impl Seeding {
    /// Ranks the `opponents` as well as the `budget` allows, and gives the rounds that it took.
    pub fn new(
        contest: &Contest,
        opponents: &[Warrior],
        budget: Budget,
        driver: &Driver,
    ) -> Result<(Self, u64), Error> {
        const NARROW_ENOUGH: f64 = 3.0;
        const MOST_WHEELS: usize = 5 * HILL_SIZE;
        let contest = contest.reseeded(contest.seed().number());
        let finalists = (opponents.len() / 4).max(2 * HILL_SIZE);
        let mut stages = vec![opponents.len()];
        stages.extend((finalists < opponents.len()).then_some(finalists));
        let budget = match budget {
            Budget::Rounds(rounds) => Budget::Rounds(rounds / stages.len() as u64),
            Budget::Time(time) => Budget::Time(time / stages.len() as u32),
        };
        let aim = Aim {
            budget: Some(budget),
            ..Aim::margin(NARROW_ENOUGH)
        };

        let mut order = Vec::from_iter(0..opponents.len());
        let mut wheels = Vec::new();
        let mut rounds = 0;
        for count in stages {
            let playing = order[..count].to_vec();
            let warriors: Vec<_> = playing.iter().map(|&index| &opponents[index]).collect();
            let mut sampler = Sampler::new(Roster::new(&contest, &warriors, 0, aim)?)?;
            sampler.run(driver)?;
            rounds += sampler.rounds_played();
            let ranking = <dyn Tournament>::ranking(&sampler);
            order.splice(..count, ranking.iter().map(|&(entry, _)| playing[entry]));
            // Where a budget counts rounds and not their steps, giving one up saves nothing.
            if let Budget::Time(_) = budget {
                let best = ranking.iter().take(MOST_WHEELS);
                let replaced = ..wheels.len().min(count);
                wheels.splice(replaced, best.map(|&(entry, _)| sampler.wheel(entry)));
            }
        }
        Ok((Self { order, wheels }, rounds))
    }

    /// The `opponents`, each with its weight.
    pub fn field<'a>(&'a self, opponents: &'a [Warrior]) -> Vec<Opponent<'a>> {
        let mut field: Vec<_> = opponents.iter().map(Opponent::new).collect();
        for (place, &index) in self.order.iter().enumerate() {
            field[index].weight = weight(place + 1);
            field[index].wheel = self.wheels.get(place);
        }
        field
    }

    /// The best of the `opponents`, if they have been ranked.
    pub fn hill<'a>(&self, opponents: &'a [Warrior]) -> Vec<&'a Warrior> {
        let best = self.order.iter().take(HILL_SIZE);
        best.map(|&index| &opponents[index]).collect()
    }

    /// Whether a saved one could be of so many `opponents`.
    pub fn is_sound(&self, opponents: usize) -> bool {
        self.order.iter().all(|&index| index < opponents) && self.wheels.iter().all(Wheel::is_sound)
    }
}

/// The hill's members count in full, and all the rest together for as much again at most. With the
/// members alone, a line would come to suit those few, and not strong warriors in general.
fn weight(place: usize) -> f64 {
    (HILL_SIZE as f64 / place as f64).powi(2).min(1.0)
}

#[test]
fn the_strong_count_in_full_and_the_weak_hardly() {
    use ferromars_engine::{Rounds, Rules, Seed, mars};
    let rules = Rules::Mars(mars::Rules::preset("nano").unwrap());
    let contest = Contest::new(rules, Rounds::Usual, Seed::Native(1), 2).unwrap();
    let assemble = |source: String| {
        contest
            .loader()
            .assemble(source.as_bytes())
            .unwrap()
            .warrior
    };
    // Every second one lives.
    let warrior = |number: usize| assemble(format!("{} 0, {number}", ["dat", "jmp"][number % 2]));
    let opponents: Vec<_> = (0..50).map(warrior).collect();
    let budget = Budget::Rounds(5000);
    let (seeding, _) = Seeding::new(&contest, &opponents, budget, &Driver::default()).unwrap();

    let field = seeding.field(&opponents);
    let counts_in_full = |number: usize| field[number].weight == 1.0;
    assert!((0..50).all(|number| counts_in_full(number) == (number % 2 == 1)));
    assert_eq!(
        field.iter().map(|it| it.weight).reduce(f64::min),
        Some(0.25)
    );
    assert_eq!(seeding.hill(&opponents).len(), 25);
}

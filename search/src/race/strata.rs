//! Stratified sampling of the opponents, for successive halving.
//!
//! A paper ties with other papers whatever its constants, and those rounds are the longest. So by
//! Neyman's allocation, an opponent gets bouts in proportion to weight · σ / √cost. Each of its bouts
//! then counts for less, so that the score stays the weighted mean.

use ferromars_asm::Warrior;
use ferromars_engine::Error;
use ferromars_engine::job::parallel;
use ferromars_engine::scoring::statistics::Moments;
use rand::Rng;

use super::bouts::{BoutList, Ground, Layout, Opponent, moments, rounded};
use super::breed::random_for;
use super::budget::Cost;

/// Each opponent is a stratum.
pub(super) struct Strata<'a> {
    opponents: &'a [Opponent<'a>],
    /// By opponent, the scores in its bouts so far, and the work that they took.
    seen: Vec<(Moments, f64)>,
    rounds_per_bout: u32,
}

impl<'a> Strata<'a> {
    pub fn new(opponents: &'a [Opponent], rounds_per_bout: u32) -> Self {
        Self {
            opponents,
            seen: vec![Default::default(); opponents.len()],
            rounds_per_bout,
        }
    }

    /// The rounds of one bout against each opponent.
    pub fn lap(&self) -> u64 {
        self.opponents.len() as u64 * u64::from(self.rounds_per_bout)
    }

    /// Has all the `warriors` play the same bouts. Gives the sum of the scores that each would be
    /// expected to get in as many bouts, if every opponent were met as often as its weight says.
    pub fn play(
        &mut self,
        ground: Ground,
        layout: Layout,
        warriors: &[&Warrior],
    ) -> Result<(Vec<f64>, Cost), Error> {
        // A bout for a fitness has several opponents, so they are no strata.
        if ground.fitness.is_some() {
            let list = BoutList::new(ground, layout, self.opponents);
            let mut spent = Cost::default();
            let sum = |(card, cost): (Vec<f32>, Cost)| {
                spent += cost;
                moments(&card).sum
            };
            let runs = parallel::try_map(warriors, |warrior| list.run(warrior))?;
            let sums = runs.into_iter().map(sum).collect();
            return Ok((sums, spent));
        }
        let random = &mut random_for(&[layout.seed]);
        let whole: f64 = self.opponents.iter().map(|it| it.weight).sum();
        let dues = self.dues(layout.bouts);
        let mut samples = Vec::new();
        for (opponent, bouts) in rounded(&dues, random).into_iter().enumerate() {
            let fair = layout.bouts as f64 * self.opponents[opponent].weight / whole;
            let due = dues[opponent];
            let weight = fair / if due < 1.0 { due } else { bouts as f64 };
            let layout = Layout {
                seed: random.next_u64(),
                bouts,
                ..layout
            };
            if bouts > 0 {
                samples.push((opponent, weight, layout));
            }
        }

        let results = parallel::try_map(&samples, |&(opponent, _, layout)| {
            let list = BoutList::new(ground, layout, &self.opponents[opponent..=opponent]);
            parallel::try_map(warriors, |warrior| list.run(warrior))
        })?;
        let mut points = vec![0.0; warriors.len()];
        let mut spent = Cost::default();
        for ((opponent, weight, _), runs) in samples.into_iter().zip(results) {
            let (seen, work) = &mut self.seen[opponent];
            for (points, (card, cost)) in points.iter_mut().zip(runs) {
                *points += weight * moments(&card).sum;
                card.into_iter().for_each(|score| seen.add(score.into()));
                *work += cost.work as f64;
                spent += cost;
            }
        }
        Ok((points, spent))
    }

    /// Each opponent's share of a `count` of bouts.
    fn dues(&self, count: usize) -> Vec<f64> {
        // Each is taken to have played this many more bouts, which were like any others.
        const PRIOR_BOUTS: f64 = 0.5;
        let usual_variance = 10_000.0 / f64::from(self.rounds_per_bout);
        let bouts: f64 = self.seen.iter().map(|(moments, _)| moments.count).sum();
        let work: f64 = self.seen.iter().map(|(_, work)| work).sum();
        let usual_work = (work + 1.0) / (bouts + 1.0);
        let merit = |((moments, work), opponent): (&(Moments, f64), &Opponent)| {
            let spread = moments.spread() + PRIOR_BOUTS * usual_variance;
            opponent.weight * (spread / (work + PRIOR_BOUTS * usual_work)).sqrt()
        };
        let merits: Vec<_> = self.seen.iter().zip(self.opponents).map(merit).collect();
        let whole: f64 = merits.iter().sum();
        let due = |merit: &f64| count as f64 * merit / whole;
        merits.iter().map(due).collect()
    }
}

//! Stratified sampling of the opponents, for successive halving.
//!
//! A paper ties with other papers whatever its constants, and those rounds are the longest. So by
//! Neyman's allocation, an opponent gets bouts in proportion to σ / √cost. Each of its bouts then counts
//! for less, so that the score stays a flat mean.

use ferromars_asm::Warrior;
use ferromars_engine::Error;
use ferromars_engine::job::parallel;
use ferromars_engine::scoring::statistics::Moments;
use rand::{Rng, RngExt};

use super::bouts::{BoutList, Ground, Layout};
use super::breed::random_for;
use super::budget::Cost;

/// Each opponent is a stratum.
pub(super) struct Strata {
    opponents: Vec<Warrior>,
    /// By opponent, the points of its bouts so far, and the work that they took.
    seen: Vec<(Moments, f64)>,
    rounds_per_bout: u32,
}

impl Strata {
    pub fn new(opponents: &[Warrior], rounds_per_bout: u32) -> Self {
        let seen = vec![Default::default(); opponents.len()];
        Self {
            opponents: opponents.into(),
            seen,
            rounds_per_bout,
        }
    }

    /// The rounds of one bout against each opponent.
    pub fn lap(&self) -> u64 {
        self.opponents.len() as u64 * u64::from(self.rounds_per_bout)
    }

    /// Has all the `warriors` play the same bouts. Gives the points that each would be expected to
    /// get in as many bouts, if every opponent were met alike.
    pub fn play(
        &mut self,
        ground: Ground,
        layout: Layout,
        warriors: &[&Warrior],
    ) -> Result<(Vec<f64>, Cost), Error> {
        let random = &mut random_for(&[layout.seed]);
        let fair = layout.bouts as f64 / self.opponents.len() as f64;
        // Rounding a running total keeps the sum right, and each count right on average.
        let mut total: f64 = random.random();
        let mut samples = Vec::new();
        for (opponent, share) in self.shares().into_iter().enumerate() {
            let due = share * layout.bouts as f64;
            let bouts = ((total + due).floor() - total.floor()) as usize;
            total += due;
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
            let list = BoutList::new(ground, layout, &self.opponents[opponent..=opponent], &[]);
            parallel::try_map(warriors, |warrior| list.run(warrior))
        })?;
        let mut points = vec![0.0; warriors.len()];
        let mut spent = Cost::default();
        for ((opponent, weight, _), runs) in samples.into_iter().zip(results) {
            let (moments, work) = &mut self.seen[opponent];
            for (points, (card, cost)) in points.iter_mut().zip(runs) {
                *points += weight * card.iter().copied().map(f64::from).sum::<f64>();
                card.into_iter()
                    .for_each(|points| moments.add(points.into()));
                *work += cost.work as f64;
                spent += cost;
            }
        }
        Ok((points, spent))
    }

    /// Each opponent's share of the bouts.
    fn shares(&self) -> Vec<f64> {
        // Each is taken to have played this many more bouts, which were like any others.
        const PRIOR_BOUTS: f64 = 0.5;
        let usual_variance = f64::from(self.rounds_per_bout);
        let bouts: f64 = self.seen.iter().map(|(moments, _)| moments.count).sum();
        let work: f64 = self.seen.iter().map(|(_, work)| work).sum();
        let usual_work = (work + 1.0) / (bouts + 1.0);
        let merit = |(moments, work): &(Moments, f64)| {
            let spread = moments.spread() + PRIOR_BOUTS * usual_variance;
            (spread / (work + PRIOR_BOUTS * usual_work)).sqrt()
        };
        let whole: f64 = self.seen.iter().map(merit).sum();
        self.seen.iter().map(|seen| merit(seen) / whole).collect()
    }
}

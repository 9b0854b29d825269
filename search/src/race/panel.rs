//! The opponents of a play-off, and how often each is worth playing.
//!
//! A paper ties with other papers whatever its constants, and those rounds are the longest. So an
//! opponent is met more often the more its results vary, and the less they cost. Each bout then
//! counts for less, so that the score stays a flat mean.

use ferromars_asm::Warrior;
use ferromars_engine::Error;
use rand::{Rng, RngExt};
use rayon::prelude::*;

use super::breed::random_for;
use super::course::{Card, Cost, Course, Layout, Venue};

/// One opponent, and what its bouts have shown.
struct Judge {
    warrior: Warrior,
    bouts: f64,
    points: f64,
    squares: f64,
    work: f64,
}

pub(super) struct Panel {
    judges: Vec<Judge>,
    rounds_per_bout: u32,
}

impl Panel {
    pub fn new(opponents: &[Warrior], rounds_per_bout: u32) -> Self {
        let judge = |warrior: &Warrior| Judge {
            warrior: warrior.clone(),
            bouts: 0.0,
            points: 0.0,
            squares: 0.0,
            work: 0.0,
        };
        Self {
            judges: opponents.iter().map(judge).collect(),
            rounds_per_bout,
        }
    }

    /// The rounds of one bout against each opponent.
    pub fn lap(&self) -> u64 {
        self.judges.len() as u64 * u64::from(self.rounds_per_bout)
    }

    /// Has all the `warriors` play the same bouts. Gives the points that each would be expected to
    /// get in as many bouts, if every opponent were met alike.
    pub fn judge(
        &mut self,
        venue: Venue,
        layout: Layout,
        warriors: &[&Warrior],
    ) -> Result<(Vec<f64>, Cost), Error> {
        let random = &mut random_for(&[layout.seed]);
        let shares = self.shares();
        let fair = layout.bouts as f64 / self.judges.len() as f64;
        // Rounding a running total keeps the sum right, and each count right on average.
        let mut total: f64 = random.random();
        let mut sittings = Vec::new();
        for (judge, share) in self.judges.iter_mut().zip(shares) {
            let due = share * layout.bouts as f64;
            let bouts = ((total + due).floor() - total.floor()) as usize;
            total += due;
            let worth = fair / if due < 1.0 { due } else { bouts as f64 };
            let seed = random.next_u64();
            if bouts > 0 {
                sittings.push((
                    judge,
                    worth,
                    Layout {
                        seed,
                        bouts,
                        ..layout
                    },
                ));
            }
        }

        let sit = |(judge, _, layout): &(&mut Judge, f64, Layout)| {
            let course = Course::new(venue, *layout, std::slice::from_ref(&judge.warrior), &[]);
            warriors
                .par_iter()
                .map(|warrior| course.run(warrior))
                .collect()
        };
        let results: Vec<Vec<_>> = sittings.par_iter().map(sit).collect::<Result<_, _>>()?;
        let mut points = vec![0.0; warriors.len()];
        let mut spent = Cost::default();
        for ((judge, worth, _), runs) in sittings.into_iter().zip(results) {
            for (points, (card, cost)) in points.iter_mut().zip(runs) {
                *points += worth * card.iter().copied().map(f64::from).sum::<f64>();
                judge.learn(&card, cost);
                spent += cost;
            }
        }
        Ok((points, spent))
    }

    /// Each judge's share of the bouts, by Neyman's rule.
    fn shares(&self) -> Vec<f64> {
        // Each judge is taken to have sat for this many more bouts, which were like any others.
        const PRIOR_BOUTS: f64 = 0.5;
        let usual_variance = f64::from(self.rounds_per_bout);
        let bouts: f64 = self.judges.iter().map(|judge| judge.bouts).sum();
        let work: f64 = self.judges.iter().map(|judge| judge.work).sum();
        let usual_work = (work + 1.0) / (bouts + 1.0);
        let merit = |judge: &Judge| {
            let spread = judge.squares - judge.points.powi(2) / judge.bouts.max(1.0);
            let spread = spread + PRIOR_BOUTS * usual_variance;
            (spread / (judge.work + PRIOR_BOUTS * usual_work)).sqrt()
        };
        let whole: f64 = self.judges.iter().map(merit).sum();
        self.judges
            .iter()
            .map(|judge| merit(judge) / whole)
            .collect()
    }
}

impl Judge {
    fn learn(&mut self, card: &Card, cost: Cost) {
        for points in card.iter().copied().map(f64::from) {
            self.bouts += 1.0;
            self.points += points;
            self.squares += points * points;
        }
        self.work += cost.work as f64;
    }
}

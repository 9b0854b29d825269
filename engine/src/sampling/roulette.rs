//! Russian roulette, with a prediction as the control variate: rounds whose result is easy to foresee
//! are given up, as path tracers give up on dim rays.
//!
//! At each checkpoint a round's result is predicted, and the round is played on with probability q:
//!
//! ```text
//! y = prediction                                  if it is given up
//! y = prediction + (result − prediction) / q      if it goes on
//! ```
//!
//! That is unbiased however poor the predictions are: they decide only how much is saved.

use serde::{Deserialize, Serialize};

use super::trace::{CHECKPOINTS, Feedback, Observation, Pause, RoundTrace, STATES, WinRates};

/// How many rounds the pool of all warriors counts for, beside one warrior's own.
const POOL_WEIGHT: f64 = 6.0;
pub(super) const CELLS: usize = CHECKPOINTS * STATES;

/// What has become of rounds that stood in one state at one checkpoint: sums over them.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Cell {
    rounds: f32,
    wins: [f32; 2],
    steps_left: f32,
}

/// What to expect of a round from here.
#[derive(Clone, Copy)]
pub(super) struct Prediction {
    pub rates: WinRates,
    pub steps_left: f64,
}

impl Cell {
    /// Its mean, as if it had also seen `weight` rounds that went as `prior` says.
    fn shrunk(&self, prior: Prediction, weight: f64) -> Prediction {
        let rounds = f64::from(self.rounds) + weight;
        Prediction {
            rates: (WinRates(self.wins.map(f64::from)) + prior.rates * weight) * rounds.recip(),
            steps_left: (f64::from(self.steps_left) + prior.steps_left * weight) / rounds,
        }
    }

    fn add(&mut self, seen: Prediction) {
        // Past this, single precision would stop counting. The mean is settled long before.
        if self.rounds < 1e6 {
            self.rounds += 1.0;
            self.wins[0] += seen.rates.0[0] as f32;
            self.wins[1] += seen.rates.0[1] as f32;
            self.steps_left += seen.steps_left as f32;
        }
    }
}

/// Predicts rounds from how they stand at a checkpoint, and from who is playing.
#[derive(Clone, Serialize, Deserialize)]
pub struct Predictor {
    /// The steps of a round that reaches the cycle limit.
    longest_round: f64,
    /// By checkpoint and state.
    pool: Vec<Cell>,
    /// The same, by warrior and by the seat that it had.
    own: Vec<Cell>,
}

impl Predictor {
    pub(super) fn new(warriors: usize, cycles: u64) -> Self {
        Self {
            longest_round: 2.0 * cycles as f64,
            pool: vec![Cell::default(); CELLS],
            own: vec![Cell::default(); warriors * 2 * CELLS],
        }
    }

    /// The indices of a pause's cell in the pool, and in each seat's own cells.
    fn locate(seats: [u32; 2], checkpoint: usize, pause: Pause) -> (usize, [usize; 2]) {
        let cell = checkpoint * STATES + usize::from(pause.state) % STATES;
        let own = |seat: usize| Self::first_cell(seats[seat], seat) + cell;
        (cell, [own(0), own(1)])
    }

    fn first_cell(warrior: u32, seat: usize) -> usize {
        (warrior as usize * 2 + seat) * CELLS
    }

    /// What to expect of any two warriors.
    fn pooled(&self, cell: usize) -> Prediction {
        let blind = Prediction {
            rates: WinRates([0.3, 0.3]),
            steps_left: self.longest_round / 2.0,
        };
        self.pool[cell].shrunk(blind, 1.0)
    }

    /// The seat in which more of a warrior's rounds have been seen.
    pub(super) fn usual_seat(&self, warrior: u32) -> usize {
        let rounds = |seat| -> f32 {
            let cells = &self.own[Self::first_cell(warrior, seat)..][..CELLS];
            cells.iter().map(|cell| cell.rounds).sum()
        };
        usize::from(rounds(1) >= rounds(0))
    }

    /// What to expect of a warrior in a seat against anybody, unless hardly any round has stood so.
    pub(super) fn against_a_newcomer(
        &self,
        warrior: u32,
        seat: usize,
        cell: usize,
    ) -> Option<Prediction> {
        let own = &self.own[Self::first_cell(warrior, seat) + cell];
        let is_known = f64::from(self.pool[cell].rounds) > POOL_WEIGHT;
        is_known.then(|| own.shrunk(self.pooled(cell), POOL_WEIGHT))
    }

    fn predict(&self, seats: [u32; 2], checkpoint: usize, pause: Pause) -> Prediction {
        let (cell, own) = Self::locate(seats, checkpoint, pause);
        let pool = self.pooled(cell);
        let [first, second] = own.map(|index| self.own[index].shrunk(pool, POOL_WEIGHT));
        Prediction {
            rates: WinRates::combined([first.rates, second.rates], pool.rates),
            steps_left: first.steps_left * second.steps_left / pool.steps_left,
        }
    }

    /// Takes account of a round that has been [observation](Roulette::observe).
    pub(super) fn learn(&mut self, seats: [u32; 2], observation: &Observation) {
        let Feedback::Round { passed, last_seen } = observation.feedback else {
            return;
        };
        for (checkpoint, pause) in passed.iter().flatten().enumerate() {
            let seen = Prediction {
                rates: last_seen,
                steps_left: (observation.full_steps - f64::from(pause.steps)).max(1.0),
            };
            let (pooled, own) = Self::locate(seats, checkpoint, *pause);
            self.pool[pooled].add(seen);
            for index in own {
                self.own[index].add(seen);
            }
        }
    }
}

/// The chances of playing on, for one stratum in one stage.
#[derive(Clone, Copy)]
pub(super) struct Roulette<'a> {
    pub predictor: &'a Predictor,
    pub seats: [u32; 2],
    pub terms: Terms,
}

/// What a stage's plan says about playing one stratum's rounds on.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Terms {
    /// By seat, the steps that it is worth to be rid of a variance of 1 in its points.
    pub prices: [f64; 2],
    /// See [`least_chance`].
    pub least_chance: f64,
}

/// No round is less likely than this to be played to its end, in a stage that aims for `margin`. A
/// rough score rests on few rounds, so one surprise that counted many times would swamp it.
pub(super) fn least_chance(margin: f64) -> f64 {
    (margin / 30.0).clamp(0.05, 1.0)
}

impl Roulette<'_> {
    /// The chance that a round is played past a checkpoint, were there none before. A round's `uniform`
    /// is drawn from `0..1`, and it goes on for as long as that is below every chance that it meets.
    pub fn chance(&self, checkpoint: usize, pause: Pause) -> f64 {
        self.foresee(checkpoint, pause).1
    }

    /// A prediction, and the chance of playing on.
    fn foresee(&self, checkpoint: usize, pause: Pause) -> (Prediction, f64) {
        let prediction = self.predictor.predict(self.seats, checkpoint, pause);
        (prediction, self.chance_for(prediction))
    }

    fn chance_for(&self, prediction: Prediction) -> f64 {
        let worth =
            |seat: usize| self.terms.prices[seat] * prediction.rates.variance(seat).max(0.0);
        ((worth(0) + worth(1)) / prediction.steps_left)
            .sqrt()
            .max(self.terms.least_chance)
            .min(1.0)
    }

    /// What a round counts for. Gives nothing if its uniform takes it farther than the trace goes, as
    /// may happen with one that was stored by another run.
    pub fn observe(&self, trace: &RoundTrace, uniform: f64) -> Option<Observation> {
        let mut value = WinRates::default();
        let mut last_seen = WinRates::default();
        let mut chance_so_far = 1.0f64;
        let mut passed = [None; CHECKPOINTS];
        for (checkpoint, &pause) in trace.pauses.iter().flatten().enumerate() {
            let (prediction, chance) = self.foresee(checkpoint, pause);
            value = value + (prediction.rates - last_seen) * chance_so_far.recip();
            last_seen = prediction.rates;
            chance_so_far = chance_so_far.min(chance);
            if uniform >= chance_so_far {
                return Some(Observation {
                    value,
                    played: pause.so_far(),
                    full_steps: f64::from(pause.steps) + prediction.steps_left,
                    feedback: Feedback::Round { passed, last_seen },
                });
            }
            passed[checkpoint] = Some(pause);
        }
        let end = trace.end.filter(|end| end.rounds() > 0)?;
        Some(Observation {
            value: value + (end.rates() - last_seen) * chance_so_far.recip(),
            played: end,
            full_steps: end.steps.into(),
            feedback: Feedback::Round {
                passed,
                last_seen: end.rates(),
            },
        })
    }
}

//! The [roulette](super::roulette) of duels against one known warrior, for any newcomer. A search
//! plays too few rounds with each candidate to learn a predictor, so it borrows a sampled run's.

use std::ops::ControlFlow;

use ferromars_asm::Warrior;
use serde::{Deserialize, Serialize};

use super::draws::uniform;
use super::roulette::{CELLS, Predictor};
use super::trace::{self, Count, Pause, STATES};
use crate::job::Driver;
use crate::{Arena, Checkpoint, Error, Match, Observer, Placements, Round, Scorer};

/// Candidates are compared on few rounds, so no surprise may count for more than five.
const LEAST_CHANCE: f32 = 0.2;

/// Gives up some of the rounds against one opponent whose results are easy to foresee. The points
/// that it gives are unbiased. Get one from [`Sampler::wheel`](super::Sampler::wheel).
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Wheel {
    /// Whether the opponent has the first seat, as it had in most of the rounds that were learnt from.
    opponent_is_first: bool,
    /// By checkpoint and state.
    stops: Vec<Stop>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Stop {
    /// The newcomer's predicted points.
    points: f32,
    /// The chance of playing on.
    chance: f32,
}

impl Wheel {
    pub(super) fn new(predictor: &Predictor, opponent: u32, cycles: u64) -> Self {
        // The steps that a variance of 1 is worth. An average round takes about that many.
        let price = cycles as f64 / 3.0;
        let seat = predictor.usual_seat(opponent);
        let stop = |cell: usize| match predictor.against_a_newcomer(opponent, seat, cell) {
            Some(prediction) => {
                let worth = price * prediction.rates.variance(1 - seat).max(0.0);
                let chance = (worth / prediction.steps_left).sqrt() as f32;
                Stop {
                    points: prediction.rates.points(1 - seat) as f32,
                    chance: chance.clamp(LEAST_CHANCE, 1.0),
                }
            }
            None => Stop {
                points: 1.0,
                chance: 1.0,
            },
        };
        Self {
            opponent_is_first: seat == 0,
            stops: (0..CELLS).map(stop).collect(),
        }
    }

    /// Whether one that was read from a file could have been made.
    pub fn is_sound(&self) -> bool {
        let is_a_stop =
            |stop: &Stop| stop.points.abs() < 4.0 && (LEAST_CHANCE..=1.0).contains(&stop.chance);
        self.stops.len() == CELLS && self.stops.iter().all(is_a_stop)
    }

    /// Plays some `rounds` of the series that [`Placements::Spread`] has for a `seed`. Gives the
    /// newcomer's estimated points, and the steps that were played.
    ///
    /// # Errors
    /// As for [`Scorer::play`].
    pub fn play(
        &self,
        scorer: &mut Scorer,
        arena: &Arena,
        [newcomer, opponent]: [&Warrior; 2],
        (seed, rounds): (u64, &[u32]),
        driver: &Driver,
    ) -> Result<(f64, u64), Error> {
        let warriors = match self.opponent_is_first {
            true => [opponent, newcomer],
            false => [newcomer, opponent],
        };
        let game = Match {
            checkpoints: &trace::checkpoints(arena.rules().cycles()),
            is_cancelled: &|| driver.is_cancelled(),
            ..Match::new(&warriors, Placements::Spread { seed, rounds })
        };
        let mut spin = Spin {
            wheel: self,
            seed,
            rounds,
            prediction: 0.0,
            chance: 1.0,
            points: 0.0,
            steps: 0,
        };
        scorer.play(arena, &game, &mut spin)?;
        Ok((spin.points, spin.steps))
    }
}

/// Adds up a match, in which each change of prediction counts for 1 / the chance of seeing it.
struct Spin<'a> {
    wheel: &'a Wheel,
    seed: u64,
    /// The present round, and those after it.
    rounds: &'a [u32],
    /// The present round's last prediction, and its chance of having come this far.
    prediction: f64,
    chance: f64,
    points: f64,
    steps: u64,
}

impl Spin<'_> {
    fn revise(&mut self, prediction: f64) {
        self.points += (prediction - self.prediction) / self.chance;
        self.prediction = prediction;
    }

    fn end_round(&mut self, steps: u64) {
        self.rounds = &self.rounds[1..];
        self.prediction = 0.0;
        self.chance = 1.0;
        self.steps += steps;
    }
}

impl Observer for Spin<'_> {
    fn round_ended(&mut self, round: Round) -> ControlFlow<()> {
        let seat = usize::from(self.wheel.opponent_is_first);
        self.revise(Count::of(round.scorers, round.steps).rates().points(seat));
        self.end_round(round.steps);
        ControlFlow::Continue(())
    }

    fn plays_on(&mut self, checkpoint: Checkpoint) -> bool {
        let state = usize::from(Pause::from(checkpoint).state);
        let stop = self.wheel.stops[checkpoint.index * STATES + state];
        self.revise(stop.points.into());
        self.chance = self.chance.min(stop.chance.into());
        let plays_on = uniform(self.seed, self.rounds[0]) < self.chance;
        if !plays_on {
            self.end_round(checkpoint.steps);
        }
        plays_on
    }
}

#[test]
fn a_wheel_saves_steps_and_is_unbiased_even_if_its_predictions_are_wrong() {
    use crate::{Contest, Rounds, Rules, Seed, mars};
    let rules = Rules::Mars(mars::Rules::preset("tiny").unwrap());
    let contest = Contest::new(rules, Rounds::Usual, Seed::Native(1), 2).unwrap();
    let assemble = |source: &[u8]| contest.loader().assemble(source).unwrap().warrior;
    let stone = assemble(b"add #44, 3\nmov 2, @2\njmp -2");
    let paper = assemble(b"spl 1\nspl @0, 231\nmov }-1, >-1");
    let rounds = Vec::from_iter(0..20_000);
    let play = |points, chance, opponent_is_first| {
        let wheel = Wheel {
            opponent_is_first,
            stops: vec![Stop { points, chance }; CELLS],
        };
        let (scorer, driver) = (&mut Scorer::default(), &Driver::default());
        let played = wheel.play(
            scorer,
            contest.arena(),
            [&stone, &paper],
            (7, &rounds),
            driver,
        );
        let (points, steps) = played.unwrap();
        (points / 200.0, steps)
    };
    let (score, all_steps) = play(0.0, 1.0, false);
    assert!((100.0..250.0).contains(&score), "{score}");
    for (wrong_points, opponent_is_first) in [(3.0, false), (0.0, true)] {
        let (estimate, steps) = play(wrong_points, 0.5, opponent_is_first);
        assert!((estimate - score).abs() < 5.0, "{estimate} for {score}");
        assert!(3 * steps < 2 * all_steps);
    }
}

//! The task of sampling: some draws of one block, to be recalled or played.
//!
//! A stratum's draws are numbered, and each number always means the same placement and the same
//! uniform random number. So a run gives the same estimates whichever of them were already stored.

use std::ops::{ControlFlow, Range};

use serde::{Deserialize, Serialize};

use super::multilevel::{Levels, Truncation};
use super::roulette::{Predictor, Roulette, Terms};
use super::trace::{self, Count, Feedback, Observation, Pause, RoundTrace, Trace};
use crate::job::{BatchKey, Cache, Driver, RoundCounter, encode};
use crate::round::random::{derive, fraction};
use crate::round::spread::batch_from;
use crate::scoring::Roster;
use crate::{Checkpoint, Error, Match, Observer, Placements, Round, Sharing};

/// Raise this when a draw's number, or the bytes of a batch, come to mean something else.
const FORMAT_VERSION: u32 = 2;
/// The rounds of a [`Method::DeckPart`].
pub(super) const DECK_PART: u32 = 512;

/// The same draws of some strata of one block.
#[derive(Serialize, Deserialize)]
pub struct Task {
    /// Its place in its stage.
    pub(super) slice: usize,
    pub(super) strata: Vec<Draws>,
    pub(super) is_done: bool,
}

/// Whole batches of the draws of one stratum.
#[derive(Serialize, Deserialize)]
pub(super) struct Draws {
    pub stratum: usize,
    pub seats: [u32; 2],
    pub seed: u64,
    pub method: Method,
    pub numbers: Range<u32>,
    /// By draw, what is known of it. It may be empty.
    pub traces: Vec<Trace>,
    /// The numbers of those that had to be played.
    pub played: Vec<u32>,
}

/// How far the draws of each [unit](super::strata::Unit) are played.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) enum Method {
    Round(Terms),
    Match(Levels, Truncation),
    DeckPart,
}

/// The random number from `0..1` that decides how far a draw is played.
pub(super) fn uniform(seed: u64, draw: u32) -> f64 {
    // Keys below 2^32 choose positions.
    fraction(seed, 1 << 32 | u64::from(draw))
}

impl Draws {
    fn roulette<'a>(&self, predictor: &'a Predictor, terms: Terms) -> Roulette<'a> {
        Roulette {
            predictor,
            seats: self.seats,
            terms,
        }
    }

    fn trace(&self, draw: u32) -> Option<&Trace> {
        self.traces.get((draw - self.numbers.start) as usize)
    }

    /// What a draw counts for, unless its trace holds too little to say.
    pub fn observe(&self, predictor: &Predictor, draw: u32) -> Option<Observation> {
        let uniform = uniform(self.seed, draw);
        match (self.method, self.trace(draw)?) {
            (Method::Round(terms), Trace::Round(round)) => {
                self.roulette(predictor, terms).observe(round, uniform)
            }
            (Method::Match(levels, truncation), Trace::Match(played)) => {
                truncation.observe(&levels, played, uniform)
            }
            (Method::DeckPart, &Trace::DeckPart(count)) if count.rounds() > 0 => {
                Some(Observation {
                    value: count.rates(),
                    played: count,
                    full_steps: count.steps.into(),
                    feedback: Feedback::None,
                })
            }
            _ => None,
        }
    }

    /// The numbers of its draws, in the batches that a store keeps.
    fn batches(&self) -> impl Iterator<Item = Range<u32>> + use<> {
        let (end, is_deck) = (self.numbers.end, matches!(self.method, Method::DeckPart));
        let from = move |first: u32| match is_deck {
            true => first..first + 1,
            false => first..2 * batch_from(first / 2).end,
        };
        std::iter::successors(Some(from(self.numbers.start)), move |last| {
            (last.end < end).then(|| from(last.end))
        })
    }

    fn indices(&self, batch: &Range<u32>) -> Range<usize> {
        (batch.start - self.numbers.start) as usize..(batch.end - self.numbers.start) as usize
    }

    /// The description of its batches in a store.
    pub fn settings(&self, roster: &Roster, sharing: Sharing) -> String {
        let (machine, sharing) = (roster.contest.arena().fingerprint(), sharing.fingerprint());
        let draws = match self.method {
            Method::Round(_) => format!("{sharing} spread"),
            Method::Match(..) => format!("{sharing} rounds={}", roster.contest.rounds()),
            Method::DeckPart => " deck".into(),
        };
        format!("{machine} sampled/{FORMAT_VERSION}{draws}")
    }

    pub fn recall(&mut self, settings: &str, digests: [[u8; 32]; 2], cache: &dyn Cache) {
        self.traces.resize(self.numbers.len(), Trace::Unplayed);
        for batch in self.batches() {
            let bytes = cache.recall_batch(&BatchKey {
                settings,
                digests,
                first: batch.start,
            });
            // A batch that makes no sense is played again, and replaced.
            if let Ok(stored) = postcard::from_bytes::<Vec<Trace>>(&bytes.unwrap_or_default())
                && stored.len() == batch.len()
            {
                let indices = self.indices(&batch);
                self.traces.splice(indices, stored);
            }
        }
    }

    /// Keeps each batch that has gained something.
    pub fn keep(&self, settings: &str, digests: [[u8; 32]; 2], cache: &dyn Cache) {
        let has_gained = |batch: &Range<u32>| self.played.iter().any(|draw| batch.contains(draw));
        for batch in self.batches().filter(has_gained) {
            let key = BatchKey {
                settings,
                digests,
                first: batch.start,
            };
            cache.keep_batch(&key, &encode(&self.traces[self.indices(&batch)]));
        }
    }

    /// Plays each draw that cannot yet be observed.
    pub fn play(
        &mut self,
        roster: &Roster,
        predictor: &Predictor,
        driver: &Driver,
    ) -> Result<(), Error> {
        let mut counter = RoundCounter::new(driver);
        for draw in self.numbers.clone() {
            match self.observe(predictor, draw) {
                Some(known) => counter.rounds += known.played.rounds().max(1),
                None => self.played.push(draw),
            }
        }
        let play_match = |&draw: &u32, levels: &Levels, truncation: &Truncation| {
            let seed = Some(derive(self.seed, draw.into()));
            let play = |rounds| self.count(roster, seed, rounds, driver);
            let levels = truncation.play(levels, uniform(self.seed, draw), play)?;
            Ok(Trace::Match(levels))
        };
        let play_deck_part = |&draw: &u32| {
            let deck_size = roster.contest.arena().deck_size().unwrap_or(0);
            let rounds = draw * DECK_PART..deck_size.min((draw + 1) * DECK_PART);
            let counts = self.count(roster, None, rounds, driver)?;
            Ok(Trace::DeckPart(counts.into_iter().sum()))
        };
        let missing = self.played.iter();
        let traces: Vec<_> = match &self.method {
            _ if self.played.is_empty() => return Ok(()),
            Method::Round(terms) => {
                self.trace_rounds(roster, self.roulette(predictor, *terms), driver)
            }
            Method::Match(levels, truncation) => missing
                .map(|draw| play_match(draw, levels, truncation))
                .collect(),
            Method::DeckPart => missing.map(play_deck_part).collect(),
        }
        .inspect_err(|_| self.played.clear())?;
        self.traces.resize(self.numbers.len(), Trace::Unplayed);
        for (draw, trace) in self.played.iter().zip(traces) {
            self.traces[(draw - self.numbers.start) as usize] = trace;
        }
        Ok(())
    }

    /// Plays the missing draws as single rounds, for as long as the `roulette` lets each go on.
    fn trace_rounds(
        &self,
        roster: &Roster,
        roulette: Roulette,
        driver: &Driver,
    ) -> Result<Vec<Trace>, Error> {
        let (seed, rounds) = (self.seed, &self.played[..]);
        let mut tracer = Tracer {
            seed,
            numbers: rounds,
            roulette,
            counter: RoundCounter::new(driver),
            current: RoundTrace::default(),
            traces: Vec::with_capacity(rounds.len()),
        };
        let game = Match {
            checkpoints: &trace::checkpoints(roster.contest.rules().cycles()),
            ..Match::new(&[], Placements::Spread { seed, rounds })
        };
        let seats = self.seats.map(|index| index as usize);
        roster.play(&seats, None, game, driver, &mut tracer)?;
        Ok(tracer.traces)
    }

    /// Plays some `rounds` to their ends as a new match, and counts each apart.
    fn count(
        &self,
        roster: &Roster,
        seed: Option<u64>,
        rounds: Range<u32>,
        driver: &Driver,
    ) -> Result<Vec<Count>, Error> {
        let mut counts = Vec::new();
        let mut counter = RoundCounter::new(driver);
        let game = Match {
            starts_afresh: true,
            ..Match::new(&[], Placements::Rounds(rounds))
        };
        let seats = self.seats.map(|index| index as usize);
        roster.play(&seats, seed, game, driver, &mut |round: Round| {
            counts.push(Count::of(round.scorers, round.steps));
            counter.count(round.instructions)
        })?;
        Ok(counts)
    }
}

/// Writes down what happens in each round, and spins its roulette.
struct Tracer<'a> {
    seed: u64,
    numbers: &'a [u32],
    roulette: Roulette<'a>,
    counter: RoundCounter<'a>,
    current: RoundTrace,
    traces: Vec<Trace>,
}

impl Tracer<'_> {
    fn finish_draw(&mut self, instructions: u64) -> ControlFlow<()> {
        self.traces
            .push(Trace::Round(std::mem::take(&mut self.current)));
        self.counter.count(instructions)
    }
}

impl Observer for Tracer<'_> {
    fn round_ended(&mut self, round: Round) -> ControlFlow<()> {
        self.current.end = Some(Count::of(round.scorers, round.steps));
        self.finish_draw(round.instructions)
    }

    fn plays_on(&mut self, checkpoint: Checkpoint) -> bool {
        let pause = Pause::from(checkpoint);
        self.current.pauses[checkpoint.index] = Some(pause);
        let uniform = uniform(self.seed, self.numbers[self.traces.len()]);
        let plays_on = uniform < self.roulette.chance(checkpoint.index, pause);
        if !plays_on {
            _ = self.finish_draw(checkpoint.steps);
        }
        plays_on
    }
}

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
        let from = move |first: u32| {
            first..if is_deck {
                first + 1
            } else {
                2 * batch_from(first / 2).end
            }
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
        for batch in self
            .batches()
            .filter(|batch| self.played.iter().any(|draw| batch.contains(draw)))
        {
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
        let player = Player {
            draws: self,
            roster,
            driver,
        };
        let mut counter = RoundCounter::new(driver);
        let mut missing = Vec::new();
        for draw in self.numbers.clone() {
            match self.observe(predictor, draw) {
                Some(known) => counter.rounds += known.played.rounds().max(1),
                None => missing.push(draw),
            }
        }
        let each = missing.iter();
        let traces: Vec<_> = match self.method {
            _ if missing.is_empty() => return Ok(()),
            Method::Round(terms) => player.rounds(self.roulette(predictor, terms), &missing),
            Method::Match(levels, truncation) => each
                .map(|&draw| player.levels(draw, &levels, &truncation))
                .collect(),
            Method::DeckPart => each.map(|&draw| player.deck_part(draw)).collect(),
        }?;
        self.traces.resize(self.numbers.len(), Trace::Unplayed);
        for (draw, trace) in missing.iter().zip(traces) {
            self.traces[(draw - self.numbers.start) as usize] = trace;
        }
        self.played = missing;
        Ok(())
    }
}

/// Plays some draws on one thread.
struct Player<'a> {
    draws: &'a Draws,
    roster: &'a Roster,
    driver: &'a Driver<'a>,
}

impl Player<'_> {
    fn rounds(&self, roulette: Roulette, numbers: &[u32]) -> Result<Vec<Trace>, Error> {
        let seed = self.draws.seed;
        let mut tracer = Tracer {
            seed,
            numbers,
            roulette,
            counter: RoundCounter::new(self.driver),
            current: RoundTrace::default(),
            traces: Vec::with_capacity(numbers.len()),
        };
        let checkpoints = trace::checkpoints(self.roster.contest.rules().cycles());
        self.play(
            Placements::Spread {
                seed,
                rounds: numbers,
            },
            &checkpoints,
            &mut tracer,
        )?;
        whole(tracer.traces, numbers.len())
    }

    fn levels(&self, draw: u32, levels: &Levels, truncation: &Truncation) -> Result<Trace, Error> {
        let seed = derive(self.draws.seed, draw.into());
        let play =
            |rounds: Range<u32>| self.count(rounds.len(), Placements::Reseeded { seed, rounds });
        truncation
            .play(levels, uniform(self.draws.seed, draw), play)
            .map(Trace::Match)
    }

    fn deck_part(&self, draw: u32) -> Result<Trace, Error> {
        let deck_size = self.roster.contest.arena().deck_size().unwrap_or(0);
        let rounds = draw * DECK_PART..deck_size.min((draw + 1) * DECK_PART);
        let counts = self.count(rounds.len(), Placements::Rounds(rounds))?;
        Ok(Trace::DeckPart(counts.into_iter().sum()))
    }

    /// Plays this many `rounds` to their ends, and counts each apart.
    fn count(&self, rounds: usize, placements: Placements) -> Result<Vec<Count>, Error> {
        let mut counts = Vec::new();
        let mut counter = RoundCounter::new(self.driver);
        self.play(placements, &[], &mut |round: Round| {
            counts.push(Count::of(round.scorers, round.steps));
            counter.count(round.instructions)
        })?;
        whole(counts, rounds)
    }

    fn play(
        &self,
        placements: Placements,
        checkpoints: &[u64],
        observer: &mut dyn Observer,
    ) -> Result<(), Error> {
        self.driver.check()?;
        let seats = self.draws.seats.map(|index| index as usize);
        let seated = seats.map(|index| &self.roster.warriors[index]);
        let game = Match {
            checkpoints,
            starts_afresh: true,
            is_cancelled: &|| self.driver.is_cancelled(),
            ..Match::new(&seated, placements)
        };
        let contest = &self.roster.contest;
        let played = contest.with_scorer(|scorer| scorer.play(contest.arena(), &game, observer));
        played.map_err(|error| error.in_lineup(&seats))
    }
}

/// A match that gave fewer `results` than were `wanted` was cancelled.
fn whole<T>(results: Vec<T>, wanted: usize) -> Result<Vec<T>, Error> {
    if results.len() < wanted {
        Err(Error::Cancelled)
    } else {
        Ok(results)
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

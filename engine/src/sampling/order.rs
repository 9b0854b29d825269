//! Playing some draws of one pairing, and saying what each counts for.

use std::ops::{ControlFlow, Range};

use serde::{Deserialize, Serialize};

use super::legs::{Cutoff, Legs};
use super::roulette::{Odds, Predictor, Roulette};
use super::table::Table;
use super::trace::{self, Count, Judged, Lesson, Pause, RoundTrace, Trace};
use crate::random::{derive, fraction};
use crate::tournament::monitor::BatchedProgress;
use crate::{Checkpoint, Error, Match, Observer, Placements, Round, Scorer};

/// The rounds of a [`Method::DeckPart`].
pub(super) const DECK_PART: u32 = 512;

/// Some draws of one pairing.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Order {
    pub seats: [u32; 2],
    pub seed: u64,
    pub method: Method,
    pub draws: Vec<u32>,
}

/// How far the draws of each [unit](super::field::Unit) are played.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) enum Method {
    Round(Odds),
    Match(Legs, Cutoff),
    DeckPart,
}

impl Order {
    fn roulette<'a>(&self, predictor: &'a Predictor, odds: Odds) -> Roulette<'a> {
        Roulette {
            predictor,
            seats: self.seats,
            odds,
        }
    }

    /// The lot that decides how far a draw is played.
    fn ticket(&self, draw: u32) -> f64 {
        // Keys below 2^32 choose positions.
        fraction(self.seed, 1 << 32 | u64::from(draw))
    }

    /// What a draw counts for, unless its `trace` holds too little to say.
    pub fn judge(&self, predictor: &Predictor, draw: u32, trace: &Trace) -> Option<Judged> {
        match (self.method, trace) {
            (Method::Round(odds), Trace::Round(round)) => self
                .roulette(predictor, odds)
                .judge(round, self.ticket(draw)),
            (Method::Match(legs, cutoff), Trace::Match(played)) => {
                cutoff.judge(&legs, played, self.ticket(draw))
            }
            (Method::DeckPart, &Trace::DeckPart(count)) if count.rounds() > 0 => Some(Judged {
                value: count.shares(),
                played: count,
                full_steps: count.steps.into(),
                lesson: Lesson::None,
            }),
            _ => None,
        }
    }

    /// Plays the draws, and gives a trace of each.
    pub fn play(&self, table: &Table, scorer: &mut Scorer) -> Result<Vec<Trace>, Error> {
        let mut player = Player {
            order: self,
            table,
            scorer,
        };
        let progress = &mut BatchedProgress::new(table.monitor);
        let draws = self.draws.iter();
        match self.method {
            Method::Round(odds) => player.rounds(odds, progress),
            Method::Match(legs, cutoff) => draws
                .map(|&draw| player.legs(draw, &legs, &cutoff, progress))
                .collect(),
            Method::DeckPart => draws
                .map(|&draw| player.deck_part(draw, progress))
                .collect(),
        }
    }
}

/// Plays one order on one thread.
struct Player<'a> {
    order: &'a Order,
    table: &'a Table<'a>,
    scorer: &'a mut Scorer,
}

impl Player<'_> {
    fn rounds(&mut self, odds: Odds, progress: &mut BatchedProgress) -> Result<Vec<Trace>, Error> {
        let order = self.order;
        let mut tracer = Tracer {
            order,
            roulette: order.roulette(self.table.predictor, odds),
            progress,
            current: RoundTrace::default(),
            traces: Vec::with_capacity(order.draws.len()),
        };
        let placements = Placements::Spread {
            seed: order.seed,
            rounds: &order.draws,
        };
        let checkpoints = trace::checkpoints(self.table.contest.rules().cycles());
        self.play(placements, &checkpoints, &mut tracer)?;
        if tracer.traces.len() < order.draws.len() {
            return Err(Error::Cancelled);
        }
        Ok(tracer.traces)
    }

    fn legs(
        &mut self,
        draw: u32,
        legs: &Legs,
        cutoff: &Cutoff,
        progress: &mut BatchedProgress,
    ) -> Result<Trace, Error> {
        let seed = derive(self.order.seed, draw.into());
        let played = cutoff.play(legs, self.order.ticket(draw), |rounds: Range<u32>| {
            let count = rounds.len();
            self.count(Placements::Reseeded { seed, rounds }, count, progress)
        });
        played.map(Trace::Match)
    }

    fn deck_part(&mut self, draw: u32, progress: &mut BatchedProgress) -> Result<Trace, Error> {
        let deck_size = self.table.contest.machine().deck_size().unwrap_or(0);
        let first = draw.saturating_mul(DECK_PART);
        let rounds = first..deck_size.min(first.saturating_add(DECK_PART));
        let count = rounds.len();
        let counts = self.count(Placements::Rounds(rounds), count, progress)?;
        Ok(Trace::DeckPart(counts.into_iter().sum()))
    }

    /// Plays this many `rounds` to their ends, and counts each apart.
    fn count(
        &mut self,
        placements: Placements,
        rounds: usize,
        progress: &mut BatchedProgress,
    ) -> Result<Vec<Count>, Error> {
        let mut counts = Vec::new();
        self.play(placements, &[], &mut |round: Round| {
            counts.push(Count::of(round.scorers, round.steps));
            advance(progress, round.instructions)
        })?;
        if counts.len() < rounds {
            return Err(Error::Cancelled);
        }
        Ok(counts)
    }

    fn play(
        &mut self,
        placements: Placements,
        checkpoints: &[u64],
        observer: &mut dyn Observer,
    ) -> Result<(), Error> {
        let seats = self.order.seats.map(|index| index as usize);
        let seated = seats.map(|index| self.table.warriors[index]);
        let is_cancelled = || self.table.monitor.is_cancelled();
        let game = Match {
            checkpoints,
            starts_afresh: true,
            is_cancelled: &is_cancelled,
            ..Match::new(&seated, placements)
        };
        self.scorer
            .play(self.table.contest.machine(), &game, observer)
            .map_err(|error| error.in_lineup(&seats))?;
        if is_cancelled() {
            return Err(Error::Cancelled);
        }
        Ok(())
    }
}

/// Counts a round, and ends the match if the run has been cancelled.
fn advance(progress: &mut BatchedProgress, instructions: u64) -> ControlFlow<()> {
    if progress.count(instructions) {
        ControlFlow::Continue(())
    } else {
        ControlFlow::Break(())
    }
}

/// Writes down what happens in each round of an order, and spins its roulette.
struct Tracer<'a, 'm> {
    order: &'a Order,
    roulette: Roulette<'a>,
    progress: &'a mut BatchedProgress<'m>,
    current: RoundTrace,
    traces: Vec<Trace>,
}

impl Tracer<'_, '_> {
    fn finish_draw(&mut self) {
        let round = std::mem::take(&mut self.current);
        self.traces.push(Trace::Round(round));
    }
}

impl Observer for Tracer<'_, '_> {
    fn round_ended(&mut self, round: Round) -> ControlFlow<()> {
        self.current.end = Some(Count::of(round.scorers, round.steps));
        self.finish_draw();
        advance(self.progress, round.instructions)
    }

    fn plays_on(&mut self, checkpoint: Checkpoint) -> bool {
        let pause = Pause::from(checkpoint);
        self.current.pauses[checkpoint.index] = Some(pause);
        let ticket = self.order.ticket(self.order.draws[self.traces.len()]);
        let plays_on = ticket < self.roulette.chance(checkpoint.index, pause);
        if !plays_on {
            self.progress.count(checkpoint.steps);
            self.finish_draw();
        }
        plays_on
    }
}

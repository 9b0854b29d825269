//! What happened in each round of a match, from the stepping machines.

use std::collections::BTreeMap;

use bitvec::vec::BitVec;
use ferromars_asm::Warrior;

use crate::cancel::CancelCheck;
use crate::rvm::{Halt, Reason};
use crate::tournament::Monitor;
use crate::{Cause, Contest, Error, Event, Outcomes, Place, Stepper, parallel};

/// The facts of one finished round.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RoundRecord {
    /// What each warrior did.
    pub seats: Vec<SeatRecord>,
    /// The seat that opened each cycle.
    pub first_mover: usize,
    /// The cycle, or tick, in which the round ended.
    pub cycles: u64,
    /// The seat that won alone.
    pub winner: Option<usize>,
    /// On the RVM, why the game ended as it did.
    pub reason: Option<Reason>,
}

/// What one warrior did in one round.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SeatRecord {
    /// Where it was loaded.
    pub start: Place,
    /// Whether it won or shared a tie.
    pub scored: bool,
    /// The cycle, or tick, in which it died.
    pub death_cycle: Option<u64>,
    /// The processes that it added.
    pub spawned: u64,
    /// The distinct cells that it executed.
    pub executed: u32,
    /// The distinct cells that it wrote, incremented or decremented.
    pub written: u32,
    /// On the RVM, the cells that it owned at the end.
    pub cells: Option<u32>,
    /// On the RVM, how many of its processes halted, by cause.
    pub halts: BTreeMap<Halt, u64>,
}

impl Outcomes {
    /// Who scored in each of these rounds, of a match of `seats` warriors.
    pub fn of_records(seats: usize, records: &[RoundRecord]) -> Self {
        let mut outcomes = Self::new(seats);
        for record in records {
            outcomes.push(record.seats.iter().map(|seat| seat.scored));
        }
        outcomes
    }
}

impl Contest {
    /// Plays a match on the stepping machine, on every thread, and gives the facts of each round.
    /// That is several times slower than a [schedule](Self::schedule).
    ///
    /// # Errors
    /// If these warriors cannot meet, or `monitor` cancels the match.
    pub fn records(
        &self,
        warriors: &[&Warrior],
        monitor: &dyn Monitor,
    ) -> Result<Vec<RoundRecord>, Error> {
        let pieces = self.schedule().pieces(warriors, 1);
        let record_piece = |piece: usize| {
            let is_cancelled = || monitor.is_cancelled();
            let mut cancel = CancelCheck::new(&is_cancelled);
            let mut records = Vec::new();
            self.step_through(warriors, pieces[piece].clone(), |_, stepper| {
                records.push(record(stepper, &mut cancel)?);
                monitor.advanced(1, stepper.steps());
                if is_cancelled() {
                    Err(Error::Cancelled)
                } else {
                    Ok(())
                }
            })?;
            Ok::<_, Error>(records)
        };
        let mut records = Vec::new();
        for piece in parallel::map(pieces.len(), record_piece) {
            records.extend(piece?);
        }
        Ok(records)
    }
}

/// Plays a round from its start to its end.
fn record(stepper: &mut Stepper, cancel: &mut CancelCheck) -> Result<RoundRecord, Error> {
    let mut recorder = Recorder::new(stepper);
    while !stepper.is_over() {
        let cycle = stepper.cycle();
        stepper.step(&mut |event| recorder.note(event));
        recorder.note_deaths(stepper, cycle);
        cancel.after(1)?;
    }
    Ok(recorder.finish(stepper))
}

/// Adds up the events of one round.
struct Recorder {
    seats: Vec<SeatRecord>,
    /// By seat, a bit for each cell. A space takes up `stride` bits.
    executed: Vec<BitVec>,
    written: Vec<BitVec>,
    stride: usize,
    /// On the RVM a player lives by its cells as well as its processes, so a write can kill one,
    /// and a write or a fork can bring one back.
    lives_by_cells: bool,
    may_have_killed: bool,
}

impl Recorder {
    fn new(stepper: &Stepper) -> Self {
        let sizes = stepper.sizes();
        let stride = sizes.iter().copied().max().unwrap_or(0);
        let untouched = vec![BitVec::repeat(false, stride * sizes.len()); stepper.seats()];
        Self {
            seats: vec![SeatRecord::default(); stepper.seats()],
            executed: untouched.clone(),
            written: untouched,
            stride,
            lives_by_cells: stepper.as_rvm().is_some(),
            may_have_killed: false,
        }
    }

    #[inline]
    fn note(&mut self, event: Event) {
        let bit = |place: Place| place.space * self.stride + place.address as usize;
        match event {
            Event::Executed { seat, place } => self.executed[seat].set(bit(place), true),
            Event::Changed { seat, place } | Event::Replaced { seat, place, .. } => {
                self.written[seat].set(bit(place), true);
                self.may_have_killed |= self.lives_by_cells;
            }
            Event::Spawned { seat } => {
                self.seats[seat].spawned += 1;
                self.may_have_killed |= self.lives_by_cells;
            }
            Event::Died { seat, cause, .. } => {
                if let Cause::Rvm(halt) = cause {
                    *self.seats[seat].halts.entry(halt).or_default() += 1;
                }
                self.may_have_killed = true;
            }
        }
    }

    /// Notes who is dead after a step that was taken in `cycle`.
    #[inline]
    fn note_deaths(&mut self, stepper: &Stepper, cycle: u64) {
        if !std::mem::take(&mut self.may_have_killed) {
            return;
        }
        for (seat, record) in self.seats.iter_mut().enumerate() {
            if stepper.is_alive(seat) {
                record.death_cycle = None;
            } else {
                record.death_cycle.get_or_insert(cycle);
            }
        }
    }

    fn finish(mut self, stepper: &Stepper) -> RoundRecord {
        let scorers = stepper.scorers();
        for (seat, record) in self.seats.iter_mut().enumerate() {
            record.start = stepper.start(seat);
            record.scored = scorers[seat];
            record.executed = self.executed[seat].count_ones() as u32;
            record.written = self.written[seat].count_ones() as u32;
            record.cells = stepper.as_rvm().map(|game| game.score(seat));
        }
        RoundRecord {
            seats: self.seats,
            first_mover: stepper.first_mover(),
            cycles: stepper.cycle(),
            winner: stepper.winner(),
            reason: stepper.reason(),
        }
    }
}

//! Recording a round from a stepping machine's events. The fast engines are tested against this.

use bitvec::vec::BitVec;

use crate::round::cancel::CancelCheck;
use crate::{Cause, Error, Event, Place, Recording, RoundRecord, SeatRecord, Stepper};

/// Plays a round from its start until it is decided, and leaves `stepper` there.
pub(crate) fn record(
    stepper: &mut Stepper,
    recording: Recording,
    cancel: &mut CancelCheck,
) -> Result<RoundRecord, Error> {
    let mut recorder = Recorder::new(stepper);
    recorder.follow(stepper, cancel)?;
    let mut cycles = stepper.cycle();
    if recording.plays_on {
        let mut sequel = stepper.clone();
        sequel.play_on(&mut |event| recorder.note(event));
        recorder.note_deaths(&sequel);
        recorder.follow(&mut sequel, cancel)?;
        cycles = sequel.cycle();
    }

    let mut seats = recorder.seats;
    for ((seat, record), scored) in seats.iter_mut().enumerate().zip(stepper.scorers()) {
        record.start = stepper.start(seat);
        record.scored = scored;
        record.cells = stepper.as_rvm().map(|game| game.score(seat));
        if recording.counts_activity {
            record.executed = recorder.executed[seat].count_ones() as u32;
            record.written = recorder.written[seat].count_ones() as u32;
        } else {
            record.spawned = 0;
        }
    }
    let first_mover = stepper.first_mover();
    Ok(RoundRecord::new(
        seats,
        first_mover,
        cycles,
        stepper.reason(),
    ))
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
    /// The cycle of the last step.
    cycle: u64,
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
            cycle: 0,
        }
    }

    fn follow(&mut self, stepper: &mut Stepper, cancel: &mut CancelCheck) -> Result<(), Error> {
        while !stepper.is_over() {
            self.cycle = stepper.cycle();
            stepper.step(&mut |event| self.note(event));
            self.note_deaths(stepper);
            cancel.after(1)?;
        }
        Ok(())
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
            Event::Sent { .. } => {}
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

    /// Notes who is dead after the last step.
    #[inline]
    fn note_deaths(&mut self, stepper: &Stepper) {
        if !std::mem::take(&mut self.may_have_killed) {
            return;
        }
        for (seat, record) in self.seats.iter_mut().enumerate() {
            if stepper.is_alive(seat) {
                record.death_cycle = None;
            } else {
                record.death_cycle.get_or_insert(self.cycle);
            }
        }
    }
}

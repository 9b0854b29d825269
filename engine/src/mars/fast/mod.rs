//! The fast engine. docs/engines.md says why it is built as it is.
//!
//! A [`Runner`] plays rounds, and leaves runs of steps to an [`Executor`]: a [`table`] of handlers
//! in one of three [forms](form), or [`native`] code for a duel. Executors check no index. They rest
//! on these invariants, and this module trusts no other crate for any of them:
//!
//! | | Invariant | Upheld by | If it were broken |
//! |---|---|---|---|
//! | 1 | Every field, and every value in p-space, is below the core size. Every slot of the queues, stale or not, is the index of one of the executor's cells | [`Cell::new`] and [`Runner::begin_round`] assert it, and every step reduces what it writes. The queues are wiped whenever the executor or the core size changes | An access outside the core |
//! | 2 | Every cell's kind is one of the match's [`Kinds`] | [`Cell::new`]; steps only copy kinds | A jump through a wild pointer |
//! | 3 | At least two warriors are alive whenever a step begins, or one in a form that plays alone | [`Table::can_play`]; a run stops at a death | A stale slot would be run as a process |
//! | 4 | Before a run, the queues have room for each step to add two processes | [`Queues::make_room`] | A write past the queues |
//! | 5 | A run is at most [`Executor::longest_run`] steps | [`Runner::run`] | The stack could overflow where calls are not turned into jumps |
#![allow(unsafe_code)]

mod cell;
mod clock;
mod core;
mod execute;
mod form;
mod handlers;
mod kind;
#[cfg_attr(
    not(all(feature = "native", target_arch = "x86_64", any(unix, windows))),
    path = "no_native.rs"
)]
mod native;
mod queues;
mod runner;
mod table;
#[cfg(test)]
mod tests;

use ferromars_asm::mars::Program;

use self::cell::Cell;
use self::form::{Full, Plain, Roomy};
use self::kind::{Kind, Kinds};
use self::native::Compiler;
use self::queues::Queues;
use self::runner::Runner;
use self::table::Table;
use super::Rules;
use super::pspace::Pspace;
use crate::round::cancel::CancelCheck;
use crate::{Deal, Engine, Error, Place, Recording, RoundRecord, SeatRecord};

/// The steps between two looks at the queues, while those looks may still pay.
const SHORT_RUN: u64 = 1024;

/// A core, and a way of running steps in it.
trait Executor {
    /// Empties the core, and puts each program at its position.
    fn load(&mut self, programs: &[Vec<Cell>], positions: &[u32]);

    /// The most steps in one run: at least [`SHORT_RUN`].
    fn longest_run(&self) -> u64;

    /// Executes from 1 to `steps` steps, stopping at a warrior's death, and gives their number.
    ///
    /// # Safety
    /// The module's invariants must hold, `steps` must not be 0, and `pspace` must be the match's.
    unsafe fn run(&mut self, steps: usize, queues: &mut Queues, pspace: &mut Pspace) -> usize;

    /// The cell at an address, or at a process's place in a queue.
    fn cell(&self, address: usize) -> Cell;

    /// The address of a cell of a `wanted` kind, looking from `start` round a core of `size`.
    fn find(
        &self,
        kinds: &Kinds,
        wanted: fn(Kind) -> bool,
        start: usize,
        size: usize,
    ) -> Option<usize> {
        let mut addresses = (start..size).chain(0..start);
        addresses.find(|&address| wanted(kinds[self.cell(address).kind]))
    }
}

/// Every executor, and which of them is playing.
#[derive(Default)]
struct Executors {
    plain: Table<Plain>,
    roomy: Table<Roomy>,
    full: Table<Full>,
    compiler: Compiler,
    choice: Choice,
    /// Whether the chosen table has this match's handlers. Native code may never need them.
    is_table_ready: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Choice {
    #[default]
    Plain,
    Roomy,
    Full,
    Native,
}

impl Executors {
    /// Chooses the one that now seems best for a round, and makes it ready.
    fn choose(&mut self, runner: &Runner) {
        if self.compiler.plays_next_round(runner) {
            self.choice = Choice::Native;
            self.is_table_ready = false;
            return;
        }
        if std::mem::replace(&mut self.is_table_ready, true) {
            return;
        }
        self.choice = if Table::<Plain>::can_play(runner) {
            self.plain.begin_match(runner);
            Choice::Plain
        } else if Table::<Roomy>::can_play(runner) {
            self.roomy.begin_match(runner);
            Choice::Roomy
        } else {
            self.full.begin_match(runner);
            Choice::Full
        };
    }

    fn chosen(&mut self) -> &mut dyn Executor {
        match self.choice {
            Choice::Plain => &mut self.plain,
            Choice::Roomy => &mut self.roomy,
            Choice::Full => &mut self.full,
            Choice::Native => self.compiler.executor(),
        }
    }
}

/// The memory of the fast engine, which serves one match after another.
#[derive(Default)]
pub(crate) struct Workspace {
    runner: Runner,
    executors: Executors,
    /// The executor and the core size that the queues' stale slots are good for.
    queued_for: (Choice, u32),
}

impl Workspace {
    /// Gets ready for a match of this many `rounds`.
    ///
    /// # Panics
    /// Unless the programs suit the rules.
    pub(super) fn begin_match(
        &mut self,
        rules: &Rules,
        programs: &[&Program],
        recording: Recording,
        engine: Engine,
        rounds: usize,
    ) {
        let executors = &mut self.executors;
        executors.compiler.end_match(&self.runner);
        self.runner.begin_match(rules, programs, recording);
        executors.compiler.begin_match(engine, rounds, &self.runner);
        executors.is_table_ready = false;
    }

    /// Loads a round, on the executor that now seems best for it.
    pub(super) fn begin_round(&mut self, deal: &Deal) {
        self.executors.choose(&self.runner);
        let wanted = (self.executors.choice, self.runner.rules.core_size);
        if std::mem::replace(&mut self.queued_for, wanted) != wanted {
            self.runner.queues.wipe();
        }
        self.runner.begin_round(self.executors.chosen(), deal);
    }

    /// Plays until the round is over, or a duel has played its `last_cycle`.
    pub(super) fn run(
        &mut self,
        last_cycle: Option<u64>,
        cancel: &mut CancelCheck,
    ) -> Result<(), Error> {
        // SAFETY: an executor changes only in `begin_match`, which ends any round, and in
        // `begin_round`, which then loads the new one.
        unsafe { self.runner.run(self.executors.chosen(), last_cycle, cancel) }
    }

    /// Plays a whole round, and gives the facts that the match records.
    pub(super) fn record(
        &mut self,
        deal: &Deal,
        cancel: &mut CancelCheck,
    ) -> Result<RoundRecord, Error> {
        self.begin_round(deal);
        self.run(None, cancel)?;
        let mut seats = Vec::with_capacity(deal.positions.len());
        for (seat, &address) in deal.positions.iter().enumerate() {
            seats.push(SeatRecord {
                start: Place::new(0, address),
                scored: self.runner.is_alive(seat),
                ..SeatRecord::default()
            });
        }

        self.runner.reopen_for_winner();
        if !self.runner.is_over() {
            // What the winner stores now must not reach the next round.
            let pspace = self.runner.pspace.clone();
            self.run(None, cancel)?;
            self.runner.pspace = pspace;
        }

        let note_death = |seat: usize, cycle| seats[seat].death_cycle = Some(cycle);
        let cycles = self
            .runner
            .clock(note_death)
            .cycle_of(self.runner.last_step());
        if self.executors.choice == Choice::Full {
            self.executors.full.count_activity(&mut seats);
        }
        Ok(RoundRecord::new(seats, deal.first_mover, cycles, None))
    }

    /// How the round stands.
    pub(super) fn round(&self) -> &Runner {
        &self.runner
    }
}

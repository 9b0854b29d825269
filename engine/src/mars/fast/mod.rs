//! The fast engine, for two or more warriors in a core of 16-bit addresses with no read or write
//! limit. docs/performance.md says why it is built as it is.
//!
//! A [`Runner`] plays rounds, and leaves runs of steps to an [`Executor`]: the [`table`] of
//! handlers, or [`native`] code made for one duel. Executors check no index. They rest on these
//! invariants, and this module trusts no other crate for any of them:
//!
//! | | Invariant | Upheld by | If it were broken |
//! |---|---|---|---|
//! | 1 | Every field, and every value in p-space, is below the core size. Every slot of the queues, stale or not, is the index of one of the executor's cells | [`Cell::pack`] and [`Runner::begin_round`] assert it, and every step reduces what it writes. The queues are wiped whenever the executor changes | An access outside the core |
//! | 2 | Every cell's kind is one of the match's [`Kinds`](kind::Kinds) | [`Cell::pack`]; steps only copy kinds | A jump through a wild pointer |
//! | 3 | At least two warriors are alive whenever a step begins | [`can_play`]; a run stops at a death | A stale slot would be run as a process |
//! | 4 | Before a run, the queues have room for each step to add two processes | [`Queues::make_room`] | A write past the queues |
//! | 5 | A run is at most [`Executor::longest_run`] steps | [`Runner::run`] | The stack could overflow where calls are not turned into jumps |
#![allow(unsafe_code)]

mod cell;
mod execute;
mod kind;
#[cfg_attr(
    not(all(feature = "native", target_arch = "x86_64", unix)),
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
use self::native::Compiler;
use self::queues::Queues;
use self::runner::Runner;
use self::table::Table;
use super::Rules;
use super::pspace::Pspace;
use crate::cancel::CancelCheck;
use crate::{Deal, Engine, Error};

/// The steps between two looks at the queues, while those looks may still pay.
const SHORT_RUN: u64 = 1024;

pub(super) fn can_play(rules: &Rules, warriors: usize) -> bool {
    warriors >= 2
        && rules.core_size <= u16::MAX.into()
        && rules.read_limit == rules.core_size
        && rules.write_limit == rules.core_size
}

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
}

/// The memory of the fast engine, which serves one match after another.
#[derive(Default)]
pub(crate) struct Workspace {
    runner: Runner,
    table: Table,
    compiler: Compiler,
}

impl Workspace {
    /// Gets ready for a match of this many `rounds`.
    ///
    /// # Panics
    /// Unless the engine [can play](can_play) it, and the programs suit the rules.
    pub(super) fn begin_match(
        &mut self,
        rules: &Rules,
        programs: &[&Program],
        engine: Engine,
        rounds: usize,
    ) {
        self.runner.begin_match(rules, programs);
        self.table.begin_match(rules, &self.runner.kinds);
        self.compiler.begin_match(engine, rounds, &self.runner);
    }

    /// Loads a round, on the executor that now seems best for it.
    pub(super) fn begin_round(&mut self, deal: &Deal) {
        self.compiler.begin_round(&mut self.runner);
        match self.compiler.executor() {
            Some(native) => self.runner.begin_round(native, deal),
            None => self.runner.begin_round(&mut self.table, deal),
        }
    }

    /// Plays until the round is over, or a duel has played its `last_cycle`.
    pub(super) fn run(
        &mut self,
        last_cycle: Option<u64>,
        cancel: &mut CancelCheck,
    ) -> Result<(), Error> {
        // SAFETY: the compiler changes its executor only in `begin_match`, which ends any round,
        // and in `begin_round`, which then loads the new one.
        unsafe {
            match self.compiler.executor() {
                Some(native) => self.runner.run(native, last_cycle, cancel),
                None => self.runner.run(&mut self.table, last_cycle, cancel),
            }
        }
    }

    /// How the round stands.
    pub(super) fn round(&self) -> &Runner {
        &self.runner
    }
}

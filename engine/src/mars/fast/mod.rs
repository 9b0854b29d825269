//! The fast engine. docs/engines.md says why it is built as it is.
//!
//! A [`Runner`] plays rounds in its [`core`], and leaves runs of steps to an executor: the [`portable`]
//! one, or [`generated`] code. Executors check no index. They rest on these invariants, and this module
//! trusts no other crate for any of them:
//!
//! | | Invariant | Upheld by | If it were broken |
//! |---|---|---|---|
//! | 1 | Every field, and every value in p-space, is below the core size. Every process is the address of a cell or a sentinel | `Cell::new` and [`Runner::begin_round`] assert it, and every step reduces what it writes | An access outside the core |
//! | 2 | Every cell has tags that the executor gave the core | [`Workspace::begin_round`] loads the core after any executor has laid it out; steps only copy tags | A jump through a wild pointer |
//! | 3 | Every living lane has a process whenever a step begins | A run stops at a death | A stale slot would be run as a process |
//! | 4 | Before a run, the queues have room for each step to add two processes | `Queues::make_room` | A write past the queues |
//! | 5 | Each lane points at its warrior's p-space, and at its marks if the match counts those | [`Runner::run`] | An access through a dangling pointer |
#![allow(unsafe_code)]

mod activity;
mod cell;
mod clock;
mod core;
#[cfg_attr(not(generates_code), path = "never_generated.rs")]
mod generated;
mod kind;
mod portable;
mod processor;
mod queues;
mod runner;
#[cfg(test)]
mod tests;

use ferromars_asm::mars::{Instruction, Program};

use self::generated::Compiler;
use self::portable::Portable;
use self::runner::Runner;
use super::Rules;
use crate::round::cancel::CancelCheck;
use crate::{Deal, Engine, Error, Place, Recording, RoundRecord, SeatRecord};

/// Whether this build can make machine code for a duel, and the system lets it run that. If not, the
/// portable engine plays every match.
pub fn generates_code() -> bool {
    let rules = Rules::default();
    let dud = Program::new(rules.core_size, vec![Instruction::EMPTY], 0);
    let dud = dud.expect("an empty cell suits any core");
    let mut trial = Workspace::default();
    trial.begin_match(
        &rules,
        &[&dud, &dud],
        Recording::default(),
        Engine::Native,
        1,
    );
    trial.compiler.plays_next_round(&mut trial.runner)
}

/// The memory of the fast engine, which serves one match after another.
#[derive(Default)]
pub(crate) struct Workspace {
    runner: Runner,
    portable: Portable,
    compiler: Compiler,
    /// Whether the core is laid out for the portable executor and this match.
    is_portable: bool,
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
        self.compiler.end_match(&self.runner);
        self.runner.begin_match(rules, programs, recording);
        self.compiler.begin_match(engine, rounds, &self.runner);
        self.is_portable = false;
    }

    /// Loads a round, for the executor that now seems best for it.
    pub(super) fn begin_round(&mut self, deal: &Deal) {
        let was_portable = self.is_portable;
        self.is_portable = !self.compiler.plays_next_round(&mut self.runner);
        if self.is_portable && !was_portable {
            self.portable.begin_match(&mut self.runner);
        }
        self.runner.begin_round(deal);
    }

    /// Plays until the round is over, or a duel has played its `last_cycle`.
    pub(super) fn run(
        &mut self,
        last_cycle: Option<u64>,
        cancel: &mut CancelCheck,
    ) -> Result<(), Error> {
        let executor = self.compiler.executor().unwrap_or(&self.portable);
        // SAFETY: an executor changes only in `begin_match`, which ends any round, and in
        // `begin_round`, which then loads the new one.
        unsafe { self.runner.run(executor, last_cycle, cancel) }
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
        self.runner.count_activity(&mut seats);
        Ok(RoundRecord::new(seats, deal.first_mover, cycles, None))
    }

    /// How the round stands.
    pub(super) fn round(&self) -> &Runner {
        &self.runner
    }
}

//! The fast engine, for two or more warriors in a core of 16-bit addresses with no read or write
//! limit. docs/performance.md says why it is built as it is.
//!
//! This module plays rounds, and leaves runs of steps to an [`Executor`]: the [`table`] of handlers,
//! or [`native`] code made for one duel. Their unchecked accesses rest on these invariants:
//!
//! 1. Every field is below the core size, and every slot of the queues, stale or not, is the index
//!    of one of the executor's cells.
//! 2. Every cell's kind is one of the match's [`Kinds`].
//! 3. At least two warriors are alive whenever a step begins.
//! 4. Before a run of steps, the queues have room for each of them to add two processes.
//! 5. A run is at most [`Executor::longest_run`] steps.
#![allow(unsafe_code)]

mod cell;
mod execute;
mod kind;
#[cfg(all(target_arch = "x86_64", unix))]
mod native;
mod queues;
mod table;
#[cfg(test)]
mod tests;

use ferromars_asm::mars::{Opcode, Program};

use self::cell::Cell;
use self::kind::Kinds;
use self::queues::Queues;
use self::table::Table;
use super::battle::{budget_after_death, full_budget};
use super::placement::Deal;
use super::pspace::Pspace;
use super::{Engine, Rules, any_has};
use crate::Error;
use crate::lookout::Lookout;

/// The steps between two looks at the queues, while those looks may still pay.
const SHORT_RUN: u64 = 1024;

pub(super) fn can_play(rules: &Rules, warriors: usize) -> bool {
    let Rules {
        core_size,
        read_limit,
        write_limit,
        ..
    } = *rules;
    warriors >= 2
        && core_size <= u16::MAX.into()
        && read_limit == core_size
        && write_limit == core_size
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
    /// The invariants must hold, and `pspace` must be the match's.
    unsafe fn run(&mut self, steps: usize, queues: &mut Queues, pspace: &mut Pspace) -> usize;

    /// The cell at an address, or at a process's place in a queue.
    fn cell(&self, address: usize) -> Cell;
}

pub(super) struct Match {
    referee: Referee,
    table: Table,
    #[cfg(all(target_arch = "x86_64", unix))]
    compiler: native::Compiler,
}

impl Match {
    /// A match of this many `rounds`. The rules must admit the programs.
    pub fn new(rules: &Rules, programs: &[&Program], engine: Engine, rounds: usize) -> Self {
        let referee = Referee::new(rules, programs);
        #[cfg(not(all(target_arch = "x86_64", unix)))]
        let _ = (engine, rounds);
        Self {
            table: Table::new(rules, &referee.kinds),
            #[cfg(all(target_arch = "x86_64", unix))]
            compiler: native::Compiler::new(engine, rounds, &referee),
            referee,
        }
    }

    /// Plays one round, marks who survives it, and gives the instructions executed.
    pub fn play(
        &mut self,
        deal: &Deal,
        survivors: &mut [bool],
        lookout: &mut Lookout,
    ) -> Result<u64, Error> {
        #[cfg(all(target_arch = "x86_64", unix))]
        if let Some(native) = self.compiler.for_next_round(&mut self.referee) {
            return self.referee.play(native, deal, survivors, lookout);
        }
        self.referee.play(&mut self.table, deal, survivors, lookout)
    }
}

/// All of a match that does not depend on the executor.
struct Referee {
    rules: Rules,
    kinds: Kinds,
    programs: Vec<Vec<Cell>>,
    starts: Vec<u32>,
    queues: Queues,
    pspace: Pspace,
    early_ties: bool,
    /// Where a cell that can kill was last seen.
    last_lethal: usize,
    /// How often the first two seats were about to execute each kind when a run ended.
    samples: [Vec<u32>; 2],
    runs: u64,
    executed: u64,
}

impl Referee {
    fn new(rules: &Rules, programs: &[&Program]) -> Self {
        assert!(can_play(rules, programs.len()));
        assert!(
            programs
                .iter()
                .all(|program| program.core_size() == rules.core_size)
        );
        let mut kinds = Kinds::new();
        let pack = |program: &&Program| {
            program
                .code()
                .iter()
                .map(|&instruction| Cell::pack(instruction, &mut kinds))
                .collect()
        };
        Self {
            rules: *rules,
            programs: programs.iter().map(pack).collect(),
            starts: programs.iter().map(|program| program.start()).collect(),
            queues: Queues::new(),
            pspace: Pspace::new(rules, programs),
            // The rest of a tied round could still store something that a later round loads.
            early_ties: !(any_has(programs, Opcode::Stp) && any_has(programs, Opcode::Ldp)),
            last_lethal: 0,
            samples: [(); 2].map(|()| vec![0; kinds.as_slice().len()]),
            kinds,
            runs: 0,
            executed: 0,
        }
    }

    fn play(
        &mut self,
        executor: &mut impl Executor,
        deal: &Deal,
        survivors: &mut [bool],
        lookout: &mut Lookout,
    ) -> Result<u64, Error> {
        executor.load(&self.programs, &deal.positions);
        let seats = (deal.first_mover..self.programs.len()).chain(0..deal.first_mover);
        let start = |seat: usize| {
            ((deal.positions[seat] + self.starts[seat]) % self.rules.core_size) as u16
        };
        self.queues.reset(seats.map(|seat| (seat, start(seat))));
        survivors.fill(true);
        let (mut budget, before) = (full_budget(&self.rules, self.programs.len()), self.executed);
        while budget > 0 {
            self.runs += 1;
            let steps = self.run_length(budget, executor.longest_run());
            self.queues.make_room(steps);
            // SAFETY: `load` and `reset` establish invariants 1 and 2, and every step keeps them.
            // The round ends when fewer than two are alive.
            let steps = unsafe { executor.run(steps, &mut self.queues, &mut self.pspace) } as u64;
            self.executed += steps;
            budget -= steps;
            lookout.passed(steps)?;
            if let Some(seat) = self.queues.just_died() {
                survivors[seat] = false;
                budget = budget_after_death(budget + 1, self.queues.warriors());
                if budget > 0 {
                    self.queues.remove_dead();
                }
                continue;
            }
            self.sample(executor);
            if self.early_ties && budget > 0 && self.must_tie(executor, budget) {
                break;
            }
        }
        self.pspace.record(survivors, self.rules.core_size);
        Ok(self.executed - before)
    }

    /// Runs grow as samples add up, but are short again once full queues could end the round.
    fn run_length(&self, budget: u64, longest: u64) -> usize {
        let before_ties = budget.saturating_sub(2 * u64::from(self.rules.processes));
        // They also vary, so that samples do not fall in step with a warrior's loop.
        let jitter = self.runs.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 58;
        budget.min((32 * self.runs).min(before_ties).clamp(SHORT_RUN, longest) - jitter) as usize
    }

    fn sample(&mut self, executor: &impl Executor) {
        for (lane, &address) in self
            .queues
            .lanes
            .iter()
            .zip(&self.queues.slots[self.queues.head..])
        {
            if let Some(counts) = self.samples.get_mut(lane.seat) {
                let count = &mut counts[usize::from(executor.cell(address.into()).kind)];
                *count = count.saturating_add(1);
            }
        }
    }

    /// Whether nobody can die in the `budget` steps that are left.
    fn must_tie(&mut self, executor: &impl Executor, budget: u64) -> bool {
        if self.queues.all_outlast(budget) {
            return true;
        }
        // No instruction makes a new kind, so a core with no lethal cell never gets one.
        let mut addresses =
            (self.last_lethal..self.rules.core_size as usize).chain(0..self.last_lethal);
        let found = addresses.find(|&address| self.kinds[executor.cell(address).kind].is_lethal());
        self.last_lethal = found.unwrap_or(0);
        found.is_none()
    }
}

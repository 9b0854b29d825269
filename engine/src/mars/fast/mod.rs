//! The fast engine, for two or more warriors in a core of 16-bit addresses with no read or write
//! limit. docs/performance.md says why it is built as it is.
//!
//! Its unchecked accesses rest on these invariants:
//!
//! 1. Every field in the core, and every slot of the queues, stale or not, is below the core size.
//! 2. Every cell's kind is an index into the match's [`Kinds`].
//! 3. At least two warriors are alive whenever a step begins.
//! 4. Before a run of steps, the queues have room for each of them to add two processes.
//! 5. A run is at most [`table::LONGEST_RUN`] steps, so the stack is bounded without tail calls.
#![allow(unsafe_code)]

mod cell;
mod execute;
mod kind;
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
use super::{Rules, any_has};

pub(super) fn can_play(rules: &Rules, warriors: usize) -> bool {
    let Rules { core_size, read_limit, write_limit, .. } = *rules;
    warriors >= 2
        && core_size <= u16::MAX.into()
        && read_limit == core_size
        && write_limit == core_size
}

pub(super) struct Match {
    rules: Rules,
    kinds: Kinds,
    /// Each seat's code, and the offset at which it starts.
    programs: Vec<(Vec<Cell>, u32)>,
    core: Vec<Cell>,
    queues: Queues,
    pspace: Pspace,
    table: Table,
    early_ties: bool,
    /// Where a cell that can kill was last seen.
    last_lethal: usize,
}

impl Match {
    /// The rules must admit the programs.
    pub fn new(rules: &Rules, programs: &[&Program]) -> Self {
        assert!(can_play(rules, programs.len()));
        assert!(programs.iter().all(|program| program.core_size() == rules.core_size));
        let mut kinds = Kinds::new();
        let packed = programs.iter().map(|program| {
            (
                program
                    .code()
                    .iter()
                    .map(|&instruction| Cell::pack(instruction, &mut kinds))
                    .collect(),
                program.start(),
            )
        });

        Self {
            rules: *rules,
            programs: packed.collect(),
            core: vec![Cell::EMPTY; rules.core_size as usize],
            queues: Queues::new(),
            pspace: Pspace::new(rules, programs),
            table: Table::new(&kinds),
            kinds,
            // The rest of a tied round could still store something that a later round loads.
            early_ties: !(any_has(programs, Opcode::Stp) && any_has(programs, Opcode::Ldp)),
            last_lethal: 0,
        }
    }

    /// Plays one round, marks who survives it, and gives the instructions executed.
    pub fn play(&mut self, deal: &Deal, survivors: &mut [bool]) -> u64 {
        self.load(deal);
        survivors.fill(true);
        let mut budget = full_budget(&self.rules, self.programs.len());
        let mut executed = 0;
        while budget > 0 {
            let steps = self.run(budget);
            executed += steps;
            budget -= steps;
            if let Some(seat) = self.queues.just_died() {
                survivors[seat] = false;
                budget = budget_after_death(budget + 1, self.queues.warriors());
                if budget > 0 {
                    self.queues.remove_dead();
                }
            } else if self.early_ties && budget > 0 && self.must_tie(budget) {
                break;
            }
        }
        self.pspace.record(survivors, self.rules.core_size);
        executed
    }

    fn load(&mut self, deal: &Deal) {
        self.core.fill(Cell::EMPTY);
        for ((code, _), &position) in self.programs.iter().zip(&deal.positions) {
            self.core[position as usize..][..code.len()].copy_from_slice(code);
        }
        let seats = (deal.first_mover..self.programs.len()).chain(0..deal.first_mover);
        let start = |seat: usize| {
            ((deal.positions[seat] + self.programs[seat].1) % self.rules.core_size) as u16
        };
        self.queues.reset(seats.map(|seat| (seat, start(seat))));
    }

    /// Executes at least one step and at most `budget`, stopping at a warrior's death.
    fn run(&mut self, budget: u64) -> u64 {
        let steps = budget.min(table::LONGEST_RUN) as usize;
        let Self { rules, core, queues, pspace, table, .. } = self;
        // SAFETY: `new` and `load` establish invariants 1 and 2, and every step keeps them.
        // `play` ends the round when fewer than two are alive.
        unsafe { table.run(steps, core, queues, pspace, rules.processes) as u64 }
    }

    /// Whether nobody can die in the `budget` steps that are left.
    fn must_tie(&mut self, budget: u64) -> bool {
        if self.queues.all_outlast(budget) {
            return true;
        }
        // No instruction makes a new kind, so a core with no lethal cell never gets one.
        let mut addresses = (self.last_lethal..self.core.len()).chain(0..self.last_lethal);
        let found = addresses.find(|&address| self.kinds[self.core[address].kind].is_lethal());
        self.last_lethal = found.unwrap_or(0);
        found.is_none()
    }
}

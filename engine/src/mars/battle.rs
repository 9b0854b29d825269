//! The stepping machine: turns, rounds and what can be seen between steps.

use std::collections::VecDeque;
use std::sync::Arc;

use ferromars_asm::mars::{Instruction, Program};

use super::Rules;
use super::placement::Dealer;
use super::pspace::Pspace;
use super::step::{Event, Step};

/// A match that is played one instruction at a time. A clone is a checkpoint.
///
/// Methods that take a seat panic if there is no such seat.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Battle {
    rules: Rules,
    programs: Arc<[Program]>,
    dealer: Dealer,
    core: Vec<Instruction>,
    queues: Vec<VecDeque<u32>>,
    pspace: Pspace,
    turn: usize,
    /// The steps that are left to all warriors together. It is 0 once the round is over.
    budget: u64,
    steps: u64,
    cycle: u64,
}

/// The steps that a round starts with.
pub(super) fn full_budget(rules: &Rules, warriors: usize) -> u64 {
    rules.cycles.saturating_mul(warriors as u64)
}

/// The steps that are left after one that kills a warrior, given the budget and the number alive
/// before it. The dead warrior takes its share with it.
pub(super) fn budget_after_death(budget: u64, alive: usize) -> u64 {
    if alive <= 2 {
        0
    } else {
        budget.saturating_sub(2 + (budget - 1) / alive as u64)
    }
}

impl Battle {
    pub(super) fn new(rules: Rules, programs: &[&Program], dealer: Dealer) -> Self {
        let mut battle = Self {
            rules,
            programs: programs.iter().copied().cloned().collect(),
            dealer,
            core: vec![Instruction::EMPTY; rules.core_size as usize],
            queues: vec![VecDeque::new(); programs.len()],
            pspace: Pspace::new(&rules, programs),
            turn: 0,
            budget: 0,
            steps: 0,
            cycle: 0,
        };
        battle.load();
        battle
    }

    fn load(&mut self) {
        let deal = self.dealer.deal();
        let size = self.rules.core_size;
        for ((program, &position), queue) in self
            .programs
            .iter()
            .zip(&deal.positions)
            .zip(&mut self.queues)
        {
            self.core[position as usize..][..program.code().len()].copy_from_slice(program.code());
            queue.clear();
            queue.push_back((position + program.start()) % size);
        }
        self.turn = deal.first_mover;
        self.budget = full_budget(&self.rules, self.programs.len());
        (self.steps, self.cycle) = (0, 1);
    }

    /// Plays what is left of this round, and sets up the next.
    pub fn next_round(&mut self) {
        self.finish_round(&mut |_| {});
        self.core.fill(Instruction::EMPTY);
        self.load();
    }

    /// Plays what is left of this round.
    pub fn finish_round(&mut self, observer: &mut impl FnMut(Event)) {
        while !self.is_over() {
            self.step(observer);
        }
    }

    /// Executes one instruction, unless the round is over.
    pub fn step(&mut self, observer: &mut impl FnMut(Event)) {
        let Some((seat, pc)) = self.next_process() else {
            return;
        };
        let Self {
            rules,
            core,
            pspace,
            queues,
            ..
        } = self;
        queues[seat].pop_front();
        Step {
            rules,
            core,
            pspace,
            queue: &mut queues[seat],
            seat,
            pc,
            observer,
        }
        .execute();
        self.steps += 1;
        self.budget = match self.is_alive(seat) {
            true => self.budget - 1,
            false => budget_after_death(
                self.budget,
                self.survivors().filter(|&alive| alive).count() + 1,
            ),
        };
        if self.is_over() {
            let survivors: Vec<_> = self.survivors().collect();
            return self.pspace.record(&survivors, self.rules.core_size);
        }
        loop {
            self.turn = if self.turn + 1 == self.queues.len() {
                0
            } else {
                self.turn + 1
            };
            self.cycle += u64::from(self.turn == self.first_mover());
            if self.is_alive(self.turn) {
                return;
            }
        }
    }

    fn survivors(&self) -> impl Iterator<Item = bool> {
        self.queues.iter().map(|queue| !queue.is_empty())
    }

    /// Whether this round has ended.
    pub fn is_over(&self) -> bool {
        self.budget == 0
    }

    /// Whether a warrior has a process left.
    pub fn is_alive(&self, seat: usize) -> bool {
        !self.queues[seat].is_empty()
    }

    /// The seat and address of the next instruction, unless the round is over.
    pub fn next_process(&self) -> Option<(usize, u32)> {
        (!self.is_over()).then(|| (self.turn, self.queues[self.turn][0]))
    }

    /// The instructions executed in this round.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// The cycle, from 1, of the next instruction, or of the last one if the round is over.
    pub fn cycle(&self) -> u64 {
        self.cycle
    }

    /// The address at which each warrior was loaded.
    pub fn positions(&self) -> &[u32] {
        &self.dealer.current().positions
    }

    /// The seat that opens each cycle of this round.
    pub fn first_mover(&self) -> usize {
        self.dealer.current().first_mover
    }

    /// Every cell.
    pub fn core(&self) -> &[Instruction] {
        &self.core
    }

    /// The addresses of a warrior's processes, in the order in which they will run.
    pub fn processes(&self, seat: usize) -> impl ExactSizeIterator<Item = u32> {
        self.queues[seat].iter().copied()
    }

    /// A warrior's p-space, from cell 0.
    pub fn pspace(&self, seat: usize) -> impl Iterator<Item = u32> {
        (0..self.rules.pspace).map(move |number| self.pspace.load(seat, number))
    }
}

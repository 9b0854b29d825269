//! The stepping machine: turns, rounds and what can be seen between steps.

use std::collections::VecDeque;
use std::sync::Arc;

use ferromars_asm::mars::{Instruction, Opcode, Program};

use super::Rules;
use super::placement::Dealer;
use super::pspace::Pspace;
use super::step::{Event, Step, reads_operands};
use crate::Deal;

/// A match that is played one instruction at a time. A clone is a checkpoint.
///
/// Methods that take a seat panic if there is no such seat.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Battle {
    rules: Rules,
    programs: Arc<[Program]>,
    dealer: Dealer,
    /// How this round started.
    deal: Deal,
    core: Vec<Instruction>,
    queues: Vec<VecDeque<u32>>,
    pspace: Pspace,
    turn: usize,
    /// The steps that are left to all warriors together. It is 0 once the round is over.
    budget: u64,
    steps: u64,
    cycle: u64,
    /// The last step's opcode, and the addresses of its operands.
    last_step: (Opcode, [u32; 2]),
}

const NO_STEP: (Opcode, [u32; 2]) = (Opcode::Nop, [0; 2]);

/// The steps that a round starts with.
pub(super) fn full_budget(rules: &Rules, warriors: usize) -> u64 {
    rules.cycles.saturating_mul(warriors as u64)
}

/// The steps that are left after one that kills a warrior, given the budget and the number alive
/// before it. The dead warrior takes its share with it.
pub(super) fn budget_after_death(budget: u64, alive: usize) -> u64 {
    if alive <= 2 {
        return 0;
    }
    let share_of_the_dead = (budget - 1) / alive as u64 + 1;
    (budget - 1).saturating_sub(share_of_the_dead)
}

impl Battle {
    pub(super) fn new(rules: Rules, programs: &[&Program], mut dealer: Dealer) -> Self {
        let deal = dealer.deal().clone();
        let mut battle = Self {
            rules,
            programs: programs.iter().copied().cloned().collect(),
            dealer,
            deal: deal.clone(),
            core: Vec::new(),
            queues: vec![VecDeque::new(); programs.len()],
            pspace: Pspace::new(&rules, programs),
            turn: 0,
            budget: 0,
            steps: 0,
            cycle: 0,
            last_step: NO_STEP,
        };
        battle.load(deal);
        battle
    }

    /// Starts a round in an empty core.
    pub(super) fn load(&mut self, deal: Deal) {
        let size = self.rules.core_size;
        self.core.clear();
        self.core.resize(size as usize, Instruction::EMPTY);
        for (seat, program) in self.programs.iter().enumerate() {
            let position = deal.positions[seat];
            for (address, &instruction) in (position..).zip(program.code()) {
                self.core[(address % size) as usize] = instruction;
            }
            self.queues[seat].clear();
            self.queues[seat].push_back((position + program.start()) % size);
        }
        self.turn = deal.first_mover;
        self.deal = deal;
        self.budget = full_budget(&self.rules, self.programs.len());
        self.steps = 0;
        self.cycle = 1;
        self.last_step = NO_STEP;
    }

    /// Plays what is left of this round, and sets up the next.
    pub fn next_round(&mut self) {
        self.finish_round(&mut |_| {});
        let deal = self.dealer.deal().clone();
        self.load(deal);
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
        let opcode = self.core[pc as usize].opcode;
        let queue = &mut self.queues[seat];
        queue.pop_front();
        let step = Step {
            rules: &self.rules,
            core: &mut self.core,
            pspace: &mut self.pspace,
            queue,
            seat,
            pc,
            observer,
        };
        self.last_step = (opcode, step.execute());

        self.steps += 1;
        if self.is_alive(seat) {
            self.budget -= 1;
        } else {
            self.budget = budget_after_death(self.budget, self.alive() + 1);
        }
        if self.is_over() {
            let survivors: Vec<_> = self.survivors().collect();
            self.pspace.record(&survivors, self.rules.core_size);
        } else {
            self.pass_the_turn();
        }
    }

    /// Lets the winner of a round that is over have the rest of its cycles.
    pub(crate) fn play_on(&mut self) {
        if self.alive() == 1 && !self.is_alive(self.turn) {
            let last_cycle = self.cycle;
            self.pass_the_turn();
            self.budget = (self.rules.cycles + 1).saturating_sub(self.cycle);
            if self.is_over() {
                self.cycle = last_cycle;
            }
        }
    }

    /// Moves on to the next warrior that is alive.
    fn pass_the_turn(&mut self) {
        loop {
            self.turn += 1;
            if self.turn == self.queues.len() {
                self.turn = 0;
            }
            if self.turn == self.first_mover() {
                self.cycle += 1;
            }
            if self.is_alive(self.turn) {
                return;
            }
        }
    }

    /// For each seat, whether it is alive.
    pub(crate) fn survivors(&self) -> impl Iterator<Item = bool> {
        self.queues.iter().map(|queue| !queue.is_empty())
    }

    /// How many warriors are alive.
    pub(crate) fn alive(&self) -> usize {
        self.survivors().filter(|&alive| alive).count()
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

    /// The cells that the last instruction copied, tested or reckoned with. Pointers do not count.
    pub fn just_read(&self) -> impl Iterator<Item = u32> {
        let (opcode, addresses) = self.last_step;
        let operands = addresses.into_iter().zip(reads_operands(opcode));
        operands.filter_map(|(address, is_read)| is_read.then_some(address))
    }

    /// The cycle, from 1, of the next instruction, or of the last one if the round is over.
    pub fn cycle(&self) -> u64 {
        self.cycle
    }

    /// The address at which each warrior was loaded.
    pub fn positions(&self) -> &[u32] {
        &self.deal.positions
    }

    /// The seat that opens each cycle of this round.
    pub fn first_mover(&self) -> usize {
        self.deal.first_mover
    }

    /// Every cell, by address.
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

//! All of a match that does not depend on the executor: deaths, the cycle limit and early ties.

use ferromars_asm::mars::{Opcode, Program};

use super::activity::Activity;
use super::cell::Cell;
use super::clock::Clock;
use super::core::Core;
use super::kind::{Kind, Kinds};
use super::queues::{Mark, PrivateMemory, Queues};
use crate::mars::Rules;
use crate::mars::battle::{budget_after_death, full_budget};
use crate::mars::pspace::Pspace;
use crate::round::cancel::CancelCheck;
use crate::{Deal, Error, Recording, SeatRecord};

/// The steps between two looks at the queues, while those looks may still pay.
pub(super) const SHORT_RUN: u64 = 1024;

/// A way of running steps, in a core that it has [laid out](Core::lay_out).
pub(super) trait Executor {
    /// The most steps that it wants in one run: at least [`SHORT_RUN`].
    fn longest_run(&self) -> u64;

    /// Executes from 1 to `steps` steps, stopping at a warrior's death, and gives their number. It
    /// leaves the head where it was.
    ///
    /// # Safety
    /// The engine's invariants must hold, and `steps` must not be 0.
    unsafe fn run(&self, steps: usize, core: &mut Core, queues: &mut Queues) -> usize;
}

/// Cuts each round into runs of steps for an executor, and looks at the result between them.
#[derive(Default)]
pub(in crate::mars) struct Runner {
    pub(super) rules: Rules,
    pub(super) recording: Recording,
    pub(super) kinds: Kinds,
    pub(super) programs: Vec<Vec<Cell>>,
    starts: Vec<u32>,
    pub(super) core: Core,
    pub(super) queues: Queues,
    pub(super) pspace: Pspace,
    activity: Activity,
    /// Whether a round may be ended as soon as it is sure to be a tie.
    pub(super) early_ties: bool,
    /// Whether the rest of a tied round could store something that a later round loads.
    passes_on: bool,
    /// Where a cell that can kill was last seen, and one that stores in p-space.
    last_lethal: usize,
    last_store: usize,
    /// How often each duellist was about to execute each kind when a run ended, once any has been noted.
    pub(super) samples: [Vec<u32>; 2],
    /// The runs in this match so far, and their steps.
    pub(super) runs: u64,
    pub(super) executed: u64,
    round: Round,
}

/// How the present round stands.
#[derive(Default)]
struct Round {
    survivors: Vec<bool>,
    /// Each seat that has died, and the number of its last step.
    deaths: Vec<(usize, u64)>,
    /// The steps that are left to all warriors together. It is 0 once the round is over.
    budget: u64,
    executed: u64,
    /// The steps that an early tie saved.
    skipped: u64,
    /// The steps that it took to decide the round, if the winner has played on since.
    decided_after: Option<u64>,
}

impl Runner {
    /// Takes new rules and programs, and checks all that the executors will rely on.
    pub(super) fn begin_match(
        &mut self,
        rules: &Rules,
        programs: &[&Program],
        recording: Recording,
    ) {
        self.round.budget = 0;
        assert!(!programs.is_empty() && rules.processes >= 1 && rules.pspace >= 1);
        // The number of survivors is written to p-space, and from there may reach a field.
        assert!(programs.len() <= rules.core_size as usize);

        self.rules = *rules;
        self.recording = recording;
        self.kinds.clear();
        self.starts.clear();
        self.programs.resize_with(programs.len(), Vec::new);
        for (cells, program) in self.programs.iter_mut().zip(programs) {
            assert!(program.code().len() <= rules.core_size as usize);
            cells.clear();
            for &instruction in program.code() {
                cells.push(Cell::new(instruction, rules.core_size, &mut self.kinds));
            }
            self.starts.push(program.start() % rules.core_size);
        }
        self.samples.iter_mut().for_each(Vec::clear);

        self.pspace.reset(rules, programs);
        self.activity.clear(0, 0);
        self.early_ties = !recording.counts_activity;
        let has = |opcode| {
            self.kinds
                .as_slice()
                .iter()
                .any(|kind| kind.opcode == opcode)
        };
        self.passes_on = has(Opcode::Ldp) && has(Opcode::Stp);
        self.last_lethal = 0;
        self.last_store = 0;
        self.runs = 0;
        self.executed = 0;
    }

    /// Whether the match has a read or a write limit.
    pub(super) fn has_limits(&self) -> bool {
        self.rules.read_limit.min(self.rules.write_limit) < self.rules.core_size
    }

    /// Loads a round into the core, which an executor must have laid out for this match.
    pub(super) fn begin_round(&mut self, deal: &Deal) {
        self.round.budget = 0;
        let seats = self.programs.len();
        let size = self.rules.core_size;
        assert!(deal.positions.len() == seats && deal.first_mover < seats);
        assert!(deal.positions.iter().all(|&position| position < size));

        self.core.load(&self.programs, &deal.positions);
        if self.recording.counts_activity {
            self.activity.clear(seats, size as usize);
        }
        let start = |seat: usize| {
            let address = deal.positions[seat] + self.starts[seat];
            address.checked_sub(size).unwrap_or(address)
        };
        let processes = self.rules.processes;
        self.queues.reset(seats, deal.first_mover, processes, start);

        self.round.survivors.clear();
        self.round.survivors.resize(seats, true);
        self.round.deaths.clear();
        self.round.executed = 0;
        self.round.skipped = 0;
        self.round.decided_after = None;
        self.round.budget = full_budget(&self.rules, seats);
    }

    /// Plays until the round is over, or a duel has played its `last_cycle`.
    ///
    /// # Safety
    /// `executor` must be the one that laid out the core for this round.
    pub(super) unsafe fn run(
        &mut self,
        executor: &dyn Executor,
        last_cycle: Option<u64>,
        cancel: &mut CancelCheck,
    ) -> Result<(), Error> {
        let budget_at_pause =
            last_cycle.map_or(0, |cycle| self.rules.cycles.saturating_sub(cycle) * 2);
        // A checkpoint must see the same round whichever engine plays, so none is cut short.
        let early_ties = self.early_ties && last_cycle.is_none();
        self.lend_memory();
        while self.round.budget > budget_at_pause {
            self.runs += 1;
            let most = self
                .run_length(executor.longest_run())
                .min(self.round.budget - budget_at_pause);
            self.queues.make_room(most as usize);
            // SAFETY: `begin_round` establishes invariants 1 and 2, and every step keeps them. The
            // budget is 0 after the last death. The lines above give 4 and 5.
            let steps = unsafe { executor.run(most as usize, &mut self.core, &mut self.queues) };
            self.queues.advance(steps);
            let steps = steps as u64;
            self.executed += steps;
            self.round.executed += steps;
            self.round.budget -= steps;

            if let Some(seat) = self.queues.just_died() {
                self.bury(seat);
            } else {
                // After a short run, a sample would cost more than it could gain.
                if steps >= SHORT_RUN / 2 {
                    self.sample();
                }
                if early_ties && self.round.budget > 0 && self.is_settled() {
                    self.round.skipped = std::mem::take(&mut self.round.budget);
                }
            }
            if self.is_over() {
                self.pspace
                    .record(&self.round.survivors, self.rules.core_size);
            }
            cancel.after(steps)?;
        }
        Ok(())
    }

    /// Establishes invariant 5.
    fn lend_memory(&mut self) {
        for lane in &mut self.queues.lanes {
            let (bank, result) = self.pspace.pointers(lane.seat);
            let marks = self.activity.pointers(lane.seat);
            lane.memory = PrivateMemory {
                bank,
                result,
                marks,
            };
        }
    }

    /// Fills in what each seat has done in this round, if the match counts that.
    pub(super) fn count_activity(&self, seats: &mut [SeatRecord]) {
        if !self.recording.counts_activity {
            return;
        }
        for lane in &self.queues.lanes {
            let record = &mut seats[lane.seat];
            record.spawned = lane.spawned;
            record.executed = self.activity.count(lane.seat, Mark::Executed);
            record.written = self.activity.count(lane.seat, Mark::Written);
        }
    }

    /// Takes out the warrior that the last step killed.
    fn bury(&mut self, seat: usize) {
        self.round.survivors[seat] = false;
        self.round.deaths.push((seat, self.round.executed));
        self.round.budget = budget_after_death(self.round.budget + 1, self.queues.warriors());
        if self.round.budget > 0 {
            self.queues.remove_dead();
        }
    }

    /// Lets the winner of a round that is over have the rest of its cycles, if the match does that.
    pub(super) fn reopen_for_winner(&mut self) {
        let has_winner = self.queues.warriors() == 2 && self.queues.just_died().is_some();
        if self.recording.plays_on && self.is_over() && has_winner {
            self.queues.remove_dead();
            let next_cycle = self.clock(|_, _| {}).cycle_of(self.round.executed + 1);
            self.round.decided_after = Some(self.round.executed);
            self.round.budget = (self.rules.cycles + 1).saturating_sub(next_cycle);
        }
    }

    /// A clock that has passed every death so far. `died` is told each one's seat and cycle.
    pub(super) fn clock(&self, mut died: impl FnMut(usize, u64)) -> Clock {
        let mut clock = Clock::new(self.programs.len());
        for &(seat, step) in &self.round.deaths {
            died(seat, clock.bury(step));
        }
        clock
    }

    /// Runs grow as samples add up, but are short wherever a look could soon show a tie.
    fn run_length(&self, longest: u64) -> u64 {
        // In about this many steps, a core can lose its last lethal cell.
        let sweep = (4 * u64::from(self.rules.core_size)).max(SHORT_RUN / 4);
        // Runs vary, by up to 63, so that samples do not fall in step with a warrior's loop.
        let jitter = self.runs.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 58;
        let wanted = (32 * self.runs).clamp(SHORT_RUN, longest).min(sweep) - jitter;
        // From here on, full queues outlast the round.
        let last_lap = 2 * u64::from(self.rules.processes) - 2;
        match self.round.budget.saturating_sub(last_lap) {
            0 => wanted.min(SHORT_RUN),
            before_last_lap => wanted.min(before_last_lap),
        }
    }

    /// Notes the kind that each duellist is about to execute, for the compiler.
    fn sample(&mut self) {
        if self.programs.len() != 2 {
            return;
        }
        let next_addresses = &self.queues.slots[self.queues.head..];
        for (lane, &address) in self.queues.in_turn().zip(next_addresses) {
            let kind = self.core.cell(address as usize).kind;
            let counts = &mut self.samples[lane.seat];
            counts.resize(self.kinds.as_slice().len(), 0);
            let count = &mut counts[usize::from(kind)];
            *count = count.saturating_add(1);
        }
    }

    /// Whether the steps that are left can change neither the result nor p-space. No instruction makes
    /// a new kind, so one that has left the core never comes back.
    fn is_settled(&mut self) -> bool {
        let holds = |wanted: fn(Kind) -> bool, last_seen: &mut usize| {
            let found = self.core.find(*last_seen, |kind| wanted(self.kinds[kind]));
            *last_seen = found.unwrap_or(0);
            found.is_some()
        };
        let must_tie = self.queues.all_outlast(self.round.budget)
            || !holds(Kind::is_lethal, &mut self.last_lethal);
        must_tie && !(self.passes_on && holds(Kind::is_store, &mut self.last_store))
    }

    pub fn is_over(&self) -> bool {
        self.round.budget == 0
    }

    pub fn is_alive(&self, seat: usize) -> bool {
        self.round.survivors[seat]
    }

    pub fn process_count(&self, seat: usize) -> u32 {
        self.queues.process_count(seat) as u32
    }

    /// The instructions really executed in this round.
    pub fn instructions(&self) -> u64 {
        self.round.executed
    }

    /// The instructions that the stepping machine would have executed to decide this round.
    pub fn steps(&self) -> u64 {
        self.round.decided_after.unwrap_or(self.last_step())
    }

    /// The same, with those of a winner that has played on.
    pub(super) fn last_step(&self) -> u64 {
        self.round.executed + self.round.skipped
    }
}

//! The executor that works on every target: a core, and a table of [handlers](super::handlers).

use std::ptr;

use super::cell::{Cell, Packed};
use super::core::{Core, Window};
use super::execute::{Context, Marks};
use super::form::Form;
use super::handlers::{Handler, RunningLane, handler_for};
use super::kind::Kind;
use super::queues::{Queues, Slot};
use super::runner::Runner;
use super::{Executor, SHORT_RUN};
use crate::SeatRecord;
use crate::mars::pspace::Pspace;

pub(super) struct Table<F: Form> {
    cells: Vec<F::Cell>,
    size: usize,
    processes: usize,
    read_window: Window,
    write_window: Window,
    /// By the number of the kind.
    handlers: Vec<Handler<F>>,
    /// The folded kinds, for the handler of rare opcodes.
    folded: Vec<Kind>,
    lanes: Vec<RunningLane<F>>,
    /// By seat. It is empty unless the match counts these.
    activities: Vec<Activity>,
}

/// What one warrior has done in this round.
#[derive(Default)]
struct Activity {
    /// By address.
    marks: Vec<Marks>,
    spawned: u64,
}

// SAFETY: the only pointers are those in `lanes`, which each run sets before it uses them.
unsafe impl<F: Form> Send for Table<F> {}

impl<F: Form> Default for Table<F> {
    fn default() -> Self {
        Self {
            cells: Vec::new(),
            size: 0,
            processes: 0,
            read_window: Window::default(),
            write_window: Window::default(),
            handlers: Vec::new(),
            folded: Vec::new(),
            lanes: Vec::new(),
            activities: Vec::new(),
        }
    }
}

impl<F: Form> Table<F> {
    /// Whether this form can play the runner's match.
    pub fn can_play(runner: &Runner) -> bool {
        let may_be_alone = runner.programs.len() == 1 || runner.recording.plays_on;
        runner.rules.core_size <= F::Cell::LARGEST_CORE
            && (F::PLAYS_ALONE || !may_be_alone)
            && (F::IS_FULL || !runner.needs_full_form())
    }

    /// # Panics
    /// Unless it [can play](Self::can_play) the match.
    pub fn begin_match(&mut self, runner: &Runner) {
        assert!(Self::can_play(runner));
        let rules = &runner.rules;
        self.size = rules.core_size as usize;
        self.processes = rules.processes as usize;
        if F::IS_FULL {
            self.read_window = Window::new(rules.read_limit, rules.core_size);
            self.write_window = Window::new(rules.write_limit, rules.core_size);
        }
        self.folded.clear();
        self.handlers.clear();
        for kind in runner.kinds.as_slice() {
            let folded = kind.folded();
            self.folded.push(folded);
            self.handlers.push(handler_for(folded));
        }
        if runner.recording.counts_activity {
            let seats = runner.programs.len();
            self.activities.resize_with(seats, Activity::default);
        } else {
            self.activities.clear();
        }
    }

    /// Fills in what each seat has done in this round, if the match counts that.
    pub fn count_activity(&self, seats: &mut [SeatRecord]) {
        for (record, activity) in seats.iter_mut().zip(&self.activities) {
            record.spawned = activity.spawned;
            for marks in &activity.marks {
                record.executed += u32::from(marks.executed);
                record.written += u32::from(marks.written);
            }
        }
    }
}

impl<F: Form> Executor for Table<F> {
    fn load(&mut self, programs: &[Vec<Cell>], positions: &[u32]) {
        self.cells.clear();
        self.cells.resize(self.size, F::Cell::pack(Cell::EMPTY));
        for (code, &position) in programs.iter().zip(positions) {
            for (address, &cell) in (position as usize..).zip(code) {
                let address = address.checked_sub(self.size).unwrap_or(address);
                self.cells[address] = F::Cell::pack(cell);
            }
        }
        for activity in &mut self.activities {
            activity.marks.clear();
            activity.marks.resize(self.size, Marks::default());
            activity.spawned = 0;
        }
    }

    /// This bounds the stack even without tail calls.
    fn longest_run(&self) -> u64 {
        SHORT_RUN
    }

    fn cell(&self, address: usize) -> Cell {
        self.cells[address].unpack()
    }

    /// # Safety
    /// See [`Executor::run`].
    unsafe fn run(&mut self, steps: usize, queues: &mut Queues, pspace: &mut Pspace) -> usize {
        let slots = queues.slots.as_mut_ptr();
        let stride = queues.warriors();
        let head = slots.wrapping_add(queues.head);
        let pspace = ptr::from_mut(pspace);
        self.lanes.clear();
        for lane in &queues.lanes {
            let activity = self.activities.get_mut(lane.seat);
            self.lanes.push(RunningLane {
                tail: slots.wrapping_add(lane.tail),
                next: ptr::null_mut(),
                stride,
                full: (self.processes + 1).saturating_mul(stride * size_of::<Slot>()),
                stop: head.wrapping_add(steps),
                handlers: self.handlers.as_ptr(),
                kinds: self.folded.as_ptr(),
                spawned: 0,
                context: Context {
                    seat: lane.seat,
                    pspace,
                    read_window: self.read_window,
                    write_window: self.write_window,
                    marks: activity.map_or(ptr::null_mut(), |own| own.marks.as_mut_ptr()),
                },
            });
        }
        let core = Core {
            cells: self.cells.as_mut_ptr(),
            size: self.cells.len(),
        };
        let lanes = self.lanes.as_mut_ptr();

        // SAFETY: `lanes` has `stride` entries. The caller gives the invariants.
        let executed = unsafe {
            for turn in 1..stride {
                (*lanes.add(turn - 1)).next = lanes.add(turn);
            }
            (*lanes.add(stride - 1)).next = lanes;
            let pc = *head as usize;
            let first = (*lanes).handler_at(core, pc);
            let second = (*lanes).handler_at(core, *head.add(1) as usize);
            let end = first.0(core, lanes, head, pc, second);
            end.offset_from_unsigned(head)
        };

        for (lane, running) in queues.lanes.iter_mut().zip(&self.lanes) {
            lane.tail = (running.tail.addr() - slots.addr()) / size_of::<Slot>();
            if let Some(activity) = self.activities.get_mut(lane.seat) {
                activity.spawned += running.spawned;
            }
        }
        queues.advance(executed);
        executed
    }
}

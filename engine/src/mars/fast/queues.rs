//! All warriors' process queues, woven into one line in the order in which they will run.
//!
//! With n warriors alive, each has every nth slot. A step pops by moving the one shared head on,
//! so nothing ever wraps; between runs the line slides back to the start.

use std::ptr::null_mut;

/// The address of one process.
pub(super) type Slot = u32;

/// The bytes of a slot.
pub(super) const SLOT: usize = size_of::<Slot>();

#[derive(Default)]
pub(super) struct Queues {
    pub slots: Vec<Slot>,
    /// The slot of the next process to run.
    pub head: usize,
    /// Those of the living in the order of their seats, and then those of the dead.
    pub lanes: Vec<Lane>,
    alive: usize,
    /// The lane that the head is in.
    pub turn: usize,
    /// The process limit.
    processes: usize,
}

/// One warrior's share of the line, with all else that a step needs to know of the warrior.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Lane {
    /// The bytes from its next process's slot to its first free one: a stride for each process.
    pub reach: usize,
    /// The bytes from one of its slots to its next.
    pub stride: usize,
    /// Its reach at the process limit.
    pub full_reach: usize,
    /// The bytes from this lane to the one that moves next.
    pub to_next: isize,
    /// The processes that it has added in this round, if the match counts those.
    pub spawned: u64,
    pub seat: usize,
    pub memory: PrivateMemory,
}

/// What is one warrior's own. It is set before each series of runs.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct PrivateMemory {
    /// Its p-space, and that space's cell 0.
    pub bank: *mut u32,
    pub result: *mut u32,
    /// By [`Mark`], a flag for each address. They are null unless the match counts those.
    pub marks: [*mut bool; 2],
}

/// What a warrior can do to a cell.
#[derive(Clone, Copy)]
pub(super) enum Mark {
    Executed,
    Written,
}

// SAFETY: the pointers are into memory that has the same owner, and are used only while it is borrowed.
unsafe impl Send for PrivateMemory {}

impl Queues {
    /// Gives each seat one process, at the `start` for that seat, and a limit of so many `processes`.
    pub fn reset(
        &mut self,
        seats: usize,
        first_mover: usize,
        processes: u32,
        start: impl Fn(usize) -> Slot,
    ) {
        self.slots.resize(self.slots.len().max(3 * seats), 0);
        self.head = 0;
        self.alive = seats;
        self.turn = first_mover;
        self.processes = processes as usize;
        for (slot, seat) in self.slots.iter_mut().zip(in_turn(first_mover, seats)) {
            *slot = start(seat);
        }
        let lane = |seat| Lane {
            reach: seats * SLOT,
            stride: 0,
            full_reach: 0,
            to_next: 0,
            spawned: 0,
            seat,
            memory: PrivateMemory {
                bank: null_mut(),
                result: null_mut(),
                marks: [null_mut(); 2],
            },
        };
        self.lanes.clear();
        self.lanes.extend((0..seats).map(lane));
        self.link();
    }

    /// Joins the living lanes in a ring.
    fn link(&mut self) {
        let stride = self.alive * SLOT;
        for lane in &mut self.lanes[..self.alive] {
            lane.stride = stride;
            lane.full_reach = self.processes.saturating_mul(stride);
            lane.to_next = size_of::<Lane>() as isize;
        }
        self.lanes[self.alive - 1].to_next *= 1 - self.alive as isize;
    }

    /// How many warriors are alive.
    pub fn warriors(&self) -> usize {
        self.alive
    }

    /// The living lanes, starting with the one at the head.
    pub fn in_turn(&self) -> impl Iterator<Item = &Lane> {
        in_turn(self.turn, self.alive).map(|lane| &self.lanes[lane])
    }

    pub fn process_count(&self, seat: usize) -> usize {
        let lane = self.lanes.iter().find(|lane| lane.seat == seat);
        lane.map_or(0, |lane| lane.reach / lane.stride)
    }

    /// A seat's processes, in their order.
    #[cfg(test)]
    pub fn processes(&self, seat: usize) -> impl Iterator<Item = Slot> {
        let turn = self.in_turn().position(|lane| lane.seat == seat);
        let own = self.slots[self.head + turn.unwrap_or(0)..].iter();
        own.step_by(self.alive)
            .take(self.process_count(seat))
            .copied()
    }

    /// Whether every warrior has more processes than it has turns in the next `steps`.
    pub fn all_outlast(&self, steps: u64) -> bool {
        let last_process = |(turn, lane): (usize, &Lane)| turn + lane.reach / SLOT - self.alive;
        let mut lanes = self.in_turn().enumerate();
        lanes.all(|lane| last_process(lane) as u64 >= steps)
    }

    /// Establishes invariant 4 for a run of `steps`.
    pub fn make_room(&mut self, steps: usize) {
        let reaches = self.lanes[..self.alive].iter().map(|lane| lane.reach);
        let length = reaches.max().unwrap_or(0) / SLOT + self.alive;
        // Sliding only after more steps than there are slots to move keeps it cheap.
        if self.head >= 3 * length {
            self.slots.copy_within(self.head..self.head + length, 0);
            self.head = 0;
        }
        let needed = self.head + length + 2 * steps + 3 * self.alive;
        if self.slots.len() < needed {
            self.slots.resize(needed, 0);
        }
    }

    /// Moves the head on past `steps` that were executed.
    pub fn advance(&mut self, steps: usize) {
        self.head += steps;
        self.turn = match self.alive {
            2 => (self.turn + steps) % 2,
            alive => (self.turn + steps) % alive,
        };
    }

    /// The lane that took the last step.
    fn last_mover(&self) -> usize {
        self.turn.checked_sub(1).unwrap_or(self.alive - 1)
    }

    /// The seat that took the last step, if that left it with no process.
    pub fn just_died(&self) -> Option<usize> {
        let last = &self.lanes[self.last_mover()];
        (last.reach == 0).then_some(last.seat)
    }

    /// Weaves the line again without the warrior that just died.
    pub fn remove_dead(&mut self) {
        let (old_width, width) = (self.alive, self.alive - 1);
        let dead = self.last_mover();
        self.lanes[dead..old_width].rotate_left(1);
        self.alive = width;
        self.turn = dead % width;
        let mut rows = 0;
        for lane in &mut self.lanes[..width] {
            let processes = lane.reach / lane.stride;
            lane.reach = processes * width * SLOT;
            rows = rows.max(processes);
        }
        for row in 0..rows {
            let from = self.head + row * old_width;
            self.slots.copy_within(from..from + width, row * width);
        }
        self.head = 0;
        self.link();
    }
}

fn in_turn(first: usize, count: usize) -> impl Iterator<Item = usize> {
    (first..count).chain(0..first)
}

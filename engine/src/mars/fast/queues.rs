//! All warriors' process queues, woven into one line in the order in which they will run.
//!
//! With n warriors alive, each has every nth slot. A step pops by moving the one shared head on,
//! so nothing ever wraps; between runs the line slides back to the start.

/// The address of one process.
pub(super) type Slot = u32;

#[derive(Default)]
pub(super) struct Queues {
    pub slots: Vec<Slot>,
    /// The slot of the next process to run.
    pub head: usize,
    /// The living warriors, starting with the one at the head.
    pub lanes: Vec<Lane>,
}

/// One warrior's share of the line.
#[derive(Clone, Copy)]
pub(super) struct Lane {
    pub seat: usize,
    /// Its first free slot.
    pub tail: usize,
}

impl Queues {
    /// Forgets every address, since a stale one may lie outside another executor's cells.
    pub fn wipe(&mut self) {
        self.slots.clear();
        self.lanes.clear();
        self.head = 0;
    }

    /// Gives each seat one process, in the order of their turns.
    pub fn reset(&mut self, starts: impl Iterator<Item = (usize, Slot)> + Clone) {
        let count = starts.clone().count();
        self.slots.resize(self.slots.len().max(count), 0);
        self.head = 0;
        self.lanes.clear();
        for (turn, (seat, address)) in starts.enumerate() {
            self.slots[turn] = address;
            self.lanes.push(Lane {
                seat,
                tail: turn + count,
            });
        }
    }

    /// How many warriors are alive.
    pub fn warriors(&self) -> usize {
        self.lanes.len()
    }

    pub fn process_count(&self, seat: usize) -> usize {
        let turn = self.lanes.iter().position(|lane| lane.seat == seat);
        turn.map_or(0, |turn| {
            (self.lanes[turn].tail - self.head - turn) / self.warriors()
        })
    }

    /// The processes of the warrior that moves in `turn` steps from now.
    #[cfg(test)]
    pub fn processes(&self, turn: usize) -> impl Iterator<Item = Slot> {
        self.slots[self.head + turn..self.lanes[turn].tail]
            .iter()
            .step_by(self.warriors())
            .copied()
    }

    /// Whether every warrior has more processes than it has turns in the next `steps`.
    pub fn all_outlast(&self, steps: u64) -> bool {
        let last_process = |lane: &Lane| (lane.tail - self.warriors() - self.head) as u64;
        self.lanes.iter().all(|lane| last_process(lane) >= steps)
    }

    /// Establishes invariant 4 for a run of `steps`.
    pub fn make_room(&mut self, steps: usize) {
        let end = self.lanes.iter().map(|lane| lane.tail).max().unwrap_or(0);
        // Sliding only after more steps than there are slots to move keeps it cheap.
        if self.head >= 3 * (end - self.head) {
            self.slots.copy_within(self.head..end, 0);
            for lane in &mut self.lanes {
                lane.tail -= self.head;
            }
            self.head = 0;
        }
        let needed = end + 2 * (steps + self.warriors());
        if self.slots.len() < needed {
            self.slots.resize(needed, 0);
        }
    }

    /// Moves the head on past `steps` that were executed.
    pub fn advance(&mut self, steps: usize) {
        self.head += steps;
        match self.lanes.as_mut_slice() {
            [first, second] if steps % 2 == 1 => std::mem::swap(first, second),
            [_, _] => {}
            lanes => lanes.rotate_left(steps % lanes.len()),
        }
    }

    /// The seat that took the last step, if that left it with no process.
    pub fn just_died(&self) -> Option<usize> {
        let last = self.lanes.last()?;
        (last.tail < self.head + self.warriors()).then_some(last.seat)
    }

    /// Weaves the line again without the warrior that just died.
    pub fn remove_dead(&mut self) {
        let old_width = self.warriors();
        let width = old_width - 1;
        self.lanes.pop();
        let mut rows = 0;
        for (turn, lane) in self.lanes.iter_mut().enumerate() {
            let length = (lane.tail - self.head - turn) / old_width;
            lane.tail = turn + length * width;
            rows = rows.max(length);
        }
        for row in 0..rows {
            let from = self.head + row * old_width;
            self.slots.copy_within(from..from + width, row * width);
        }
        self.head = 0;
    }
}

//! The cell, the player and the process that someone is looking at.

use ferromars_engine::Place;

use crate::{Hit, ProcessId, Snapshot};

/// What a [`Cursor`] does as time moves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Focus {
    /// It stays where it is.
    Fixed,
    /// It shows the chosen player's next instruction.
    #[default]
    Player,
    /// It goes where this process goes.
    Process(ProcessId),
}

/// Where a viewer is looking. Call [`Self::track`] whenever time has moved.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cursor {
    /// The cell that is shown.
    pub place: Place,
    /// The player whose state is shown in full.
    pub seat: usize,
    /// What moves it.
    pub focus: Focus,
}

impl Cursor {
    /// The process that is followed, or else the chosen player's next, on this RVM if it has one.
    pub fn process(&self, now: &Snapshot) -> Option<(ProcessId, Place)> {
        let processes = now.processes(self.seat);
        if let Focus::Process(followed) = self.focus {
            return processes.into_iter().find(|&(id, _)| id == followed);
        }
        let on_this_rvm = processes
            .iter()
            .find(|(_, place)| place.space == self.place.space);
        on_this_rvm.or(processes.first()).copied()
    }

    /// Moves to what it follows. For a dead player, that is where it died.
    pub fn track(&mut self, now: &Snapshot) {
        if self.focus == Focus::Fixed {
            return;
        }
        let mut target = self.process(now).map(|(_, place)| place);
        if target.is_none() && self.focus == Focus::Player {
            target = now.last_death_of(self.seat).map(|death| death.place);
        }
        if let Some(place) = target.filter(|&place| now.cell(place).is_some()) {
            self.place = place;
        }
    }

    /// Goes to a cell and stays there, unless that is outside memory.
    pub fn fix(&mut self, now: &Snapshot, place: Place) {
        if now.cell(place).is_some() {
            self.place = place;
            self.focus = Focus::Fixed;
        }
    }

    /// Goes to the breakpoint that has stopped a run.
    pub fn show_hit(&mut self, now: &Snapshot, hit: Hit) {
        self.fix(now, hit.place());
        // The steps that follow are of interest, and so are that process's registers.
        if let (Hit::Instruction(_), Some(process)) = (hit, now.next_process()) {
            self.seat = process.seat;
            self.focus = Focus::Player;
        }
    }

    /// Follows a process in its cell, the chosen player's if it can, and gives whether there is one.
    pub fn follow_process_here(&mut self, now: &Snapshot) -> bool {
        let mut processes = now
            .processes(self.seat)
            .into_iter()
            .chain(now.all_processes());
        let Some((process, _)) = processes.find(|&(_, place)| place == self.place) else {
            return false;
        };
        self.seat = process.seat;
        self.focus = Focus::Process(process);
        true
    }
}

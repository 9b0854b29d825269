//! The cell, the player and the process that someone is looking at.

use ferromars_engine::Place;

use crate::{Death, Hit, ProcessId, Snapshot};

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
    /// The position at which that was last [chosen](Self::follow).
    chosen_at: Option<u64>,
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

    /// Follows a player, even if the round is over.
    pub fn follow(&mut self, now: &Snapshot, seat: usize) {
        self.seat = seat;
        self.focus = Focus::Player;
        self.chosen_at = Some(now.position());
    }

    /// Follows a player that is about to move, on the RVM where it does.
    pub fn follow_next(&mut self, now: &Snapshot, seat: usize) {
        self.follow(now, seat);
        if let Some((_, place)) = now
            .stepper()
            .next_instruction()
            .filter(|&(_, it)| now.cell(it).is_some())
        {
            self.place = place;
        }
    }

    /// The death that has decided the round, if the cursor shows that and not what it follows.
    pub fn ending<'a>(&self, now: &'a Snapshot) -> Option<&'a Death> {
        let is_free = self.focus != Focus::Fixed && self.chosen_at != Some(now.position());
        let death = now
            .notable_death(self.seat)
            .filter(|death| now.defeat_of(death.seat).is_some());
        death.filter(|_| is_free && now.stepper().is_over())
    }

    /// Moves to what it follows. For a dead player, that is where it died, and for a process that has
    /// left memory, where it did so.
    pub fn track(&mut self, now: &Snapshot) {
        if self.focus == Focus::Fixed {
            return;
        }
        let own_defeat = now
            .defeat_of(self.seat)
            .filter(|_| self.focus == Focus::Player);
        let target = match (self.ending(now).or(own_defeat), self.process(now)) {
            (Some(death), _) => Some(death.site()),
            (None, Some((_, place))) if now.cell(place).is_some() => Some(place),
            (None, process) => process.and_then(|(id, _)| Some(now.last_turn(id.number)?.place)),
        };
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

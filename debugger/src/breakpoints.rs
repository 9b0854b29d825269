//! The reasons to stop a run.

use std::collections::BTreeSet;

use ferromars_asm::Assembly;
use ferromars_engine::Place;
use serde::{Deserialize, Serialize};

use crate::Snapshot;

/// Where and when a run stops, in either direction. By default that is only at `;break`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Breakpoints {
    /// Stop before executing these cells.
    pub places: BTreeSet<Place>,
    /// Stop before executing an instruction with one of these labels, wherever it is loaded or
    /// copied. They outlive a reload.
    pub labels: BTreeSet<String>,
    /// The same for the first instruction of these lines, each given as a seat and a line's number.
    /// [`Debugger::break_at_lines`](crate::Debugger::break_at_lines) sets them.
    #[serde(skip)]
    pub lines: BTreeSet<(usize, usize)>,
    /// Stop after a write to these cells.
    pub writes: BTreeSet<Place>,
    /// Stop after any process ends.
    pub on_death: bool,
    /// Pass over the instructions that their sources mark with `;break`.
    pub ignores_source_marks: bool,
}

/// Which breakpoint stopped a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hit {
    /// This cell is about to be executed.
    Instruction(Place),
    /// This cell has just been written.
    Write(Place),
    /// A process has just ended here.
    Death(Place),
}

impl Hit {
    /// The cell that it concerns, which for a death on the RVM may be outside memory.
    pub fn place(self) -> Place {
        let (Self::Instruction(place) | Self::Write(place) | Self::Death(place)) = self;
        place
    }
}

/// Gives whether the item is now in the set.
fn toggle<T: Ord>(set: &mut BTreeSet<T>, item: T) -> bool {
    !set.remove(&item) && set.insert(item)
}

impl Breakpoints {
    /// Sets or clears one of [`Self::places`], and gives whether it is now set.
    pub fn toggle_place(&mut self, place: Place) -> bool {
        toggle(&mut self.places, place)
    }

    /// The same for [`Self::labels`].
    pub fn toggle_label(&mut self, label: &str) -> bool {
        toggle(&mut self.labels, label.to_owned())
    }

    /// The same for [`Self::writes`].
    pub fn toggle_write(&mut self, place: Place) -> bool {
        toggle(&mut self.writes, place)
    }

    /// Leaves nothing that would stop a run.
    pub fn clear(&mut self) {
        *self = Self {
            ignores_source_marks: true,
            ..Self::default()
        };
    }

    /// Whether a run stops before executing this cell.
    pub(crate) fn guards(&self, place: Place, now: &Snapshot, players: &[Assembly]) -> bool {
        if self.places.contains(&place) {
            return true;
        }
        let Some(origin) = now.cell(place).and_then(|cell| cell.origin) else {
            return false;
        };
        let map = &players[usize::from(origin.seat)].map;
        let offset = usize::from(origin.offset);
        let is_marked = !self.ignores_source_marks && map.breakpoints.contains(&offset);
        let line_of = |offset: usize| map.lines.get(offset).map(|line| line.number);
        // One line of DCoreWars may be several words, and should stop a run only once.
        let is_continuation = now.stepper().as_rvm().is_some()
            && offset > 0
            && line_of(offset - 1) == line_of(offset);
        let line = line_of(offset).filter(|_| !is_continuation);
        is_marked
            || line.is_some_and(|line| self.lines.contains(&(origin.seat.into(), line)))
            || self
                .labels
                .iter()
                .any(|label| map.labels.get(label) == Some(&offset))
    }

    /// The reason to stop at this moment, if there is one.
    pub(crate) fn hit(&self, now: &Snapshot, players: &[Assembly]) -> Option<Hit> {
        if let Some(&place) = now
            .just_written()
            .iter()
            .find(|place| self.writes.contains(place))
        {
            return Some(Hit::Write(place));
        }
        if self.on_death
            && let Some(death) = now.last_death()
            && death.position == now.position()
        {
            return Some(Hit::Death(death.site()));
        }
        let (_, place) = now.stepper().next_instruction()?;
        self.guards(place, now, players)
            .then_some(Hit::Instruction(place))
    }
}

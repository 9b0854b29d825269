//! The reasons to stop a run.

use std::collections::BTreeSet;

use ferromars_asm::Assembly;

use super::world::World;
use crate::stepper::Place;

#[derive(Default)]
pub struct Breakpoints {
    pub places: BTreeSet<Place>,
    /// These follow an instruction wherever it is loaded or copied, and outlive a reload.
    pub labels: BTreeSet<String>,
    pub writes: BTreeSet<Place>,
    pub on_death: bool,
    pub ignores_marks: bool,
}

/// Gives whether the item is now in the set.
pub fn toggle<T: Ord>(set: &mut BTreeSet<T>, item: T) -> bool {
    !set.remove(&item) && set.insert(item)
}

impl Breakpoints {
    /// Whether a run stops before executing this cell.
    pub fn guards(&self, place: Place, world: &World, players: &[Assembly]) -> bool {
        let is_marked = world
            .mark(place)
            .and_then(|mark| mark.origin)
            .is_some_and(|origin| {
                let (map, offset) = (
                    &players[usize::from(origin.seat)].map,
                    usize::from(origin.offset),
                );
                !self.ignores_marks && map.breakpoints.contains(&offset)
                    || self
                        .labels
                        .iter()
                        .any(|label| map.labels.get(label) == Some(&offset))
            });
        is_marked || self.places.contains(&place)
    }

    /// The reason to stop at this moment, if there is one, and the cell that it concerns.
    pub fn hit(&self, world: &World, players: &[Assembly]) -> Option<(&'static str, Place)> {
        let written = || {
            world
                .just_written
                .iter()
                .find(|place| self.writes.contains(place))
                .map(|&place| ("a write to", place))
        };
        let death = || {
            world
                .last_death()
                .filter(|death| death.position == world.position)
                .map(|death| ("a death at", death.place))
        };
        let next = world
            .stepper
            .next()
            .map(|(_, place)| place)
            .filter(|&place| self.guards(place, world, players));
        written()
            .or_else(|| self.on_death.then(death)?)
            .or(next.map(|place| ("the breakpoint at", place)))
    }
}

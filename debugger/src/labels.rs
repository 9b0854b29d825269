//! The label of each instruction of a round as it is executed, for a trace.

use ferromars_asm::Assembly;
use ferromars_engine::Stepper;

use crate::{Origin, Snapshot};

/// Gives an item for each step of a round, which is nothing if the cell is a copy of no labelled code.
pub struct Labels<'a> {
    now: Snapshot,
    players: &'a [Assembly],
}

/// Where an instruction stands in its source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Label<'a> {
    /// The seat whose source that is, which for a bomb is not the one that runs it.
    pub seat: usize,
    /// The last label at or before it.
    pub name: &'a str,
    /// The instructions from that label to it.
    pub distance: usize,
}

impl<'a> Labels<'a> {
    /// For a round of these `players` that has not begun.
    pub fn new(stepper: &Stepper, players: &'a [Assembly]) -> Self {
        let warriors: Vec<_> = players.iter().map(|player| &player.warrior).collect();
        Self {
            now: Snapshot::new(stepper.clone(), &warriors),
            players,
        }
    }

    fn label(&self, origin: Origin) -> Option<Label<'a>> {
        let (seat, offset) = (usize::from(origin.seat), usize::from(origin.offset));
        let labels = self.players[seat].map.labels.iter();
        let earlier = labels.filter_map(|(name, &at)| Some((offset.checked_sub(at)?, name)));
        let (distance, name) = earlier.min()?;
        Some(Label {
            seat,
            name,
            distance,
        })
    }
}

impl<'a> Iterator for Labels<'a> {
    type Item = Option<Label<'a>>;

    fn next(&mut self) -> Option<Self::Item> {
        let (_, place) = self.now.stepper().next_instruction()?;
        let origin = self.now.cell(place).and_then(|cell| cell.origin);
        self.now.step(None);
        Some(origin.and_then(|origin| self.label(origin)))
    }
}

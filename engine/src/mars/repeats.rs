//! The results of a duel's placements, so that one that is dealt again need not be played again.

use ferromars_asm::mars::{Opcode, Program};

use super::placement::Deal;
use super::{Rules, any_has};

/// Who survived, by position and first mover. It is empty if it cannot or need not remember.
pub(super) struct Repeats(Vec<Option<[bool; 2]>>);

impl Repeats {
    pub fn new(rules: &Rules, programs: &[&Program], rounds: usize) -> Self {
        let placements = 2 * rules.core_size as usize;
        // With fewer rounds, under one in a hundred is a repeat.
        let repays = rounds * 50 >= placements;
        let depends_on_placement_alone = programs.len() == 2 && !any_has(programs, Opcode::Ldp);
        Self(vec![
            None;
            if repays && depends_on_placement_alone {
                placements
            } else {
                0
            }
        ])
    }

    /// Marks the survivors of `deal`, by calling `play` if they are not known. Gives the
    /// instructions executed.
    pub fn recall_or<E>(
        &mut self,
        deal: &Deal,
        survivors: &mut [bool],
        play: impl FnOnce(&mut [bool]) -> Result<u64, E>,
    ) -> Result<u64, E> {
        // The first seat is always at address 0.
        match self
            .0
            .get_mut(2 * deal.positions[1] as usize + deal.first_mover)
        {
            Some(Some(known)) => {
                survivors.copy_from_slice(known);
                Ok(0)
            }
            Some(unknown) => {
                play(survivors).inspect(|_| *unknown = Some([survivors[0], survivors[1]]))
            }
            None => play(survivors),
        }
    }
}

//! The results of a duel's placements, so that one that is dealt again need not be played again.

use super::Rules;
use crate::Deal;

/// How a round ended.
#[derive(Clone, Copy)]
pub(super) struct Known {
    pub survivors: [bool; 2],
    pub steps: u32,
}

/// Results by position and first mover, for a duel without p-space whose first seat is always at
/// address 0. The default keeps nothing.
#[derive(Default)]
pub(super) struct Repeats(Vec<Option<Known>>);

impl Repeats {
    /// Keeps results only if a match of this many `rounds` will repay that.
    pub fn new(rules: &Rules, rounds: usize) -> Self {
        let placements = 2 * rules.core_size as usize;
        // With fewer rounds, under one in a hundred is a repeat.
        if rounds.saturating_mul(50) < placements {
            return Self::default();
        }
        Self(vec![None; placements])
    }

    pub fn recall(&self, deal: &Deal) -> Option<Known> {
        *self.0.get(Self::index(deal)?)?
    }

    pub fn keep(&mut self, deal: &Deal, survivors: &[bool], steps: u64) {
        if let Some(slot) = Self::index(deal).and_then(|index| self.0.get_mut(index))
            && let (Ok(survivors), Ok(steps)) = (survivors.try_into(), steps.try_into())
        {
            *slot = Some(Known { survivors, steps });
        }
    }

    fn index(deal: &Deal) -> Option<usize> {
        let position = *deal.positions.get(1)?;
        Some(2 * position as usize + deal.first_mover)
    }
}

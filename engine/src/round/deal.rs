//! The start of one round.

use crate::Error;

/// Where each warrior is loaded, and who moves first. A seed deals these, or you can give your own
/// to a [`Scorer`](crate::Scorer).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Deal {
    /// By seat, the address of the warrior's first instruction.
    pub positions: Vec<u32>,
    /// By seat, the RVM that it is loaded on. A seat that is not listed is on RVM 0.
    pub rvms: Vec<usize>,
    /// The seat that moves first. On the RVM it is player 1.
    pub first_mover: usize,
}

impl Deal {
    /// A start in the MARS's core, or on RVM 0.
    pub fn new(positions: Vec<u32>, first_mover: usize) -> Self {
        Self {
            positions,
            rvms: Vec::new(),
            first_mover,
        }
    }

    /// The deal of a round that goes through `deals` again and again.
    pub(crate) fn of_round(deals: &[Self], round: u32) -> Result<&Self, Error> {
        let index = (round as usize).checked_rem(deals.len());
        let index = index.ok_or_else(|| Error::Rules("the list of deals is empty".into()))?;
        Ok(&deals[index])
    }

    pub(crate) fn rvm(&self, seat: usize) -> usize {
        self.rvms.get(seat).copied().unwrap_or(0)
    }

    /// Checks that programs of these `lengths` start in memories of these `sizes`, clear of each
    /// other. A program may run over the end of a memory only if that `wraps`.
    pub(crate) fn check(&self, lengths: &[usize], sizes: &[u32], wraps: bool) -> Result<(), Error> {
        let seats = lengths.len();
        if self.positions.len() != seats || self.first_mover >= seats {
            return Err(Error::Rules(format!(
                "a deal for {seats} warrior(s) needs as many positions, and one of them to move first"
            )));
        }
        for (seat, &position) in self.positions.iter().enumerate() {
            let refuse = |problem: &str| Error::Warrior {
                index: seat,
                reason: format!("at address {position} it {problem}"),
            };
            let size = sizes.get(self.rvm(seat)).copied().unwrap_or(0);
            let length = lengths[seat] as u32;
            if position >= size || !wraps && position + length > size {
                return Err(refuse("lies outside memory"));
            }
            for earlier in (0..seat).filter(|&earlier| self.rvm(earlier) == self.rvm(seat)) {
                let gap = (position + size - self.positions[earlier]) % size;
                if gap < lengths[earlier] as u32 || size - gap < length {
                    return Err(refuse("overlaps another warrior"));
                }
            }
        }
        Ok(())
    }
}

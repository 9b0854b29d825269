//! What every engine of either machine can do with a round that has been set up.

use crate::round::cancel::CancelCheck;
use crate::{Checkpoint, Error, Observer};

/// A round in progress.
pub(crate) trait Simulator {
    /// Plays until the round is over, or a duel has played its `last_cycle`.
    fn run(&mut self, last_cycle: Option<u64>, cancel: &mut CancelCheck) -> Result<(), Error>;

    fn is_over(&self) -> bool;

    /// The instructions that the stepping machine would have executed in this round.
    fn steps(&self) -> u64;

    /// See [`Checkpoint::strengths`].
    fn strength(&self, seat: usize) -> u32;

    /// Plays the round, and gives whether `observer` let it pass all the `checkpoints`.
    #[inline]
    fn play(
        &mut self,
        checkpoints: &[u64],
        observer: &mut dyn Observer,
        cancel: &mut CancelCheck,
    ) -> Result<bool, Error> {
        for (index, &cycle) in checkpoints.iter().enumerate() {
            self.run(Some(cycle), cancel)?;
            if self.is_over() {
                return Ok(true);
            }
            let checkpoint = Checkpoint {
                index,
                steps: self.steps(),
                strengths: [self.strength(0), self.strength(1)],
            };
            if !observer.plays_on(checkpoint) {
                return Ok(false);
            }
        }
        self.run(None, cancel)?;
        Ok(true)
    }
}

//! Asking now and then, within a long round, whether to stop.

use crate::Error;

/// A few milliseconds' worth.
const STEPS_PER_LOOK: u64 = 1 << 20;

pub(crate) struct Lookout<'a> {
    is_cancelled: &'a dyn Fn() -> bool,
    steps: u64,
}

impl<'a> Lookout<'a> {
    pub fn new(is_cancelled: &'a dyn Fn() -> bool) -> Self {
        Self {
            is_cancelled,
            steps: 0,
        }
    }

    /// Takes account of some more steps, and fails if it is time to stop.
    #[inline(always)]
    pub fn passed(&mut self, steps: u64) -> Result<(), Error> {
        self.steps += steps;
        if self.steps >= STEPS_PER_LOOK {
            self.steps = 0;
            if (self.is_cancelled)() {
                return Err(Error::Cancelled);
            }
        }
        Ok(())
    }
}

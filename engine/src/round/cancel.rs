//! Asking now and then, within a long round, whether to stop.

use crate::Error;

/// A few milliseconds' worth.
const STEPS_PER_CHECK: u64 = 1 << 20;

/// Counts steps, and calls `is_cancelled` only after many, since that call may take a lock.
pub(crate) struct CancelCheck<'a> {
    is_cancelled: &'a dyn Fn() -> bool,
    unchecked_steps: u64,
}

impl<'a> CancelCheck<'a> {
    pub fn new(is_cancelled: &'a dyn Fn() -> bool) -> Self {
        Self {
            is_cancelled,
            unchecked_steps: 0,
        }
    }

    /// Takes account of some more steps, and fails if it is time to stop.
    #[inline(always)]
    pub fn after(&mut self, steps: u64) -> Result<(), Error> {
        self.unchecked_steps += steps;
        if self.unchecked_steps >= STEPS_PER_CHECK {
            self.unchecked_steps = 0;
            if (self.is_cancelled)() {
                return Err(Error::Cancelled);
            }
        }
        Ok(())
    }
}

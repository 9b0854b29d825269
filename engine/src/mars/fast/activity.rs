//! Which cells each warrior has executed and written, for a match that counts those.

use std::ptr::null_mut;

use super::queues::Mark;

/// By seat, [`Mark`] and address, whether that has been done in this round.
#[derive(Default)]
pub(super) struct Activity {
    flags: Vec<bool>,
    size: usize,
}

impl Activity {
    /// Makes room for so many `seats`, which may be none, in a core of this `size`.
    pub fn clear(&mut self, seats: usize, size: usize) {
        self.size = size;
        self.flags.clear();
        self.flags.resize(2 * seats * size, false);
    }

    /// A seat's flags, by mark. They are null if there is no room for it.
    pub fn pointers(&mut self, seat: usize) -> [*mut bool; 2] {
        if self.flags.is_empty() {
            return [null_mut(); 2];
        }
        let flags = self.flags.as_mut_ptr();
        [Mark::Executed, Mark::Written].map(|mark| flags.wrapping_add(self.start(seat, mark)))
    }

    /// The cells that a seat has marked so.
    pub fn count(&self, seat: usize, mark: Mark) -> u32 {
        let flags = &self.flags[self.start(seat, mark)..][..self.size];
        // Sums that fit in a byte are taken many at a time.
        let count = |chunk: &[bool]| chunk.iter().map(|&flag| u8::from(flag)).sum::<u8>();
        flags.chunks(224).map(count).map(u32::from).sum()
    }

    fn start(&self, seat: usize, mark: Mark) -> usize {
        (2 * seat + mark as usize) * self.size
    }
}

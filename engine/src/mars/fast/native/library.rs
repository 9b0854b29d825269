//! Threaded code: a handler for each kind and seat, made once and kept for every later match.

use memmap2::{Mmap, MmapMut};

use super::emit::{self, ALIGNMENT};
use super::tree::Leaf;
use super::x64::Target;
use crate::mars::fast::kind::Kind;

/// The bytes of one seat's handlers: all that a [place](Library::place) can reach, and room for
/// every kind that there is. Pages that are never written cost nothing.
const REACH: usize = ALIGNMENT << u16::BITS;
/// Seat 1's handler for a kind lies this far after seat 0's. It is no power of two, so that the two
/// do not compete for one set of a cache.
const SEAT_STRIDE: usize = REACH + 0x2a40;

/// The handlers for one [`Target`]. It starts with the code's entry.
#[derive(Default)]
pub(super) struct Library {
    pages: Option<Mmap>,
    used: usize,
    /// By [`index`], a handler's place. It is 0 if there is none yet.
    places: Vec<u16>,
}

fn index(leaf: Leaf) -> usize {
    match leaf {
        Leaf::Execute(kind) => kind.index(),
        Leaf::Wrap => Kind::COUNT,
        Leaf::Exit => Kind::COUNT + 1,
    }
}

impl Library {
    /// Adds handlers for those `leaves` that have none. If the system refuses, it is left empty.
    pub fn stock(&mut self, target: &Target, leaves: &[Leaf]) -> Option<()> {
        self.places.resize(index(Leaf::Exit) + 1, 0);
        let mut missing = Vec::new();
        for &leaf in leaves {
            if self.places[index(leaf)] == 0 && !missing.contains(&leaf) {
                missing.push(leaf);
            }
        }
        if !missing.is_empty() {
            *self = std::mem::take(self).with(target, &missing)?;
        }
        Some(())
    }

    fn with(mut self, target: &Target, leaves: &[Leaf]) -> Option<Self> {
        let (pieces, offsets) = emit::threaded(target, leaves, self.used == 0)?;
        let mut pages = match self.pages {
            Some(pages) => pages.make_mut().ok()?,
            None => MmapMut::map_anon(2 * SEAT_STRIDE).ok()?,
        };
        let start = self.used;
        for (own_pages, bytes) in pages.chunks_mut(SEAT_STRIDE).zip(&pieces) {
            let end = start + bytes.len();
            own_pages.get_mut(start..end)?.copy_from_slice(bytes);
            self.used = self.used.max(end.next_multiple_of(ALIGNMENT));
        }
        self.pages = Some(pages.make_exec().ok()?);
        for (&leaf, offset) in leaves.iter().zip(offsets) {
            self.places[index(leaf)] = ((start + offset) / ALIGNMENT).try_into().ok()?;
        }
        Some(self)
    }

    /// # Panics
    /// If nothing has been stocked.
    pub fn entry(&self) -> *const u8 {
        self.pages.as_ref().expect("it has been stocked").as_ptr()
    }

    /// By seat, the address from which its handlers are placed.
    pub fn origins(&self) -> [u64; 2] {
        [0, SEAT_STRIDE].map(|offset| (self.entry().addr() + offset) as u64)
    }

    /// How far a leaf's handlers lie from their [origins](Self::origins), in units of [`ALIGNMENT`].
    ///
    /// # Panics
    /// If that leaf has not been stocked.
    pub fn place(&self, leaf: Leaf) -> u16 {
        let place = self.places[index(leaf)];
        assert!(place != 0);
        place
    }
}

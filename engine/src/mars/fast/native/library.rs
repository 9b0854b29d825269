//! Threaded code: a handler for each kind and seat, made once and kept for every later match.

use memmap2::{Mmap, MmapMut};

use super::emit;
use super::tree::Leaf;
use super::x64::Target;
use crate::mars::fast::kind::Kind;

/// Room for every kind that there is. Pages that are never written cost nothing.
const CAPACITY: usize = 8 << 20;

/// The handlers for one [`Target`]. It starts with the code's entry.
#[derive(Default)]
pub(super) struct Library {
    pages: Option<Mmap>,
    used: usize,
    /// By [`index`] and seat, a handler's offset. It is 0 if there is none yet.
    offsets: Vec<[u32; 2]>,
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
        self.offsets.resize(index(Leaf::Exit) + 1, [0; 2]);
        let mut missing = Vec::new();
        for &leaf in leaves {
            if self.offsets[index(leaf)][0] == 0 && !missing.contains(&leaf) {
                missing.push(leaf);
            }
        }
        if !missing.is_empty() {
            *self = std::mem::take(self).with(target, &missing)?;
        }
        Some(())
    }

    fn with(mut self, target: &Target, leaves: &[Leaf]) -> Option<Self> {
        let (bytes, offsets) = emit::threaded(target, leaves, self.used == 0)?;
        let mut pages = match self.pages {
            Some(pages) => pages.make_mut().ok()?,
            None => MmapMut::map_anon(CAPACITY).ok()?,
        };
        let end = self.used + bytes.len();
        pages.get_mut(self.used..end)?.copy_from_slice(&bytes);
        self.pages = Some(pages.make_exec().ok()?);
        for (&leaf, offsets) in leaves.iter().zip(offsets) {
            self.offsets[index(leaf)] = offsets.map(|offset| (self.used + offset) as u32);
        }
        self.used = end.next_multiple_of(emit::ALIGNMENT);
        Some(self)
    }

    /// # Panics
    /// If nothing has been stocked.
    pub fn entry(&self) -> *const u8 {
        self.pages.as_ref().expect("it has been stocked").as_ptr()
    }

    /// By seat, the addresses of a leaf's handlers.
    ///
    /// # Panics
    /// If that leaf has not been stocked.
    pub fn addresses(&self, leaf: Leaf) -> [u64; 2] {
        let offsets = self.offsets[index(leaf)];
        assert!(offsets[0] != 0);
        offsets.map(|offset| self.entry().addr() as u64 + u64::from(offset))
    }
}

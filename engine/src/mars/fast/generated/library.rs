//! Threaded code: a handler for each kind and role, made once and kept for every later match.

use super::action::Action;
use super::emit;
use super::masm::ALIGNMENT;
use super::system::Pages;
use super::target::{Role, Target};
use crate::mars::fast::kind::Kind;

/// The bytes of one role's handlers: all that a [place](Library::place) can reach, and room for
/// every kind that there is. Pages that are never written cost nothing.
const REACH: usize = ALIGNMENT << u16::BITS;
/// One role's handler for a kind lies this far after another's. It is no power of two, so that the two
/// do not compete for one set of a cache.
const ROLE_STRIDE: usize = REACH + 0x2a40;

/// The handlers for one [`Target`]. It starts with the code's entry.
#[derive(Default)]
pub(super) struct Library {
    pages: Option<Pages>,
    used: usize,
    /// By [`index`], a handler's place. It is 0 if there is none yet. Kinds that fold alike share one.
    places: Vec<u16>,
}

fn index(action: Action) -> usize {
    match action {
        Action::Execute(kind) => kind.index(),
        Action::Wrap => Kind::COUNT,
        Action::Exit => Kind::COUNT + 1,
    }
}

impl Library {
    /// Adds handlers for those `kinds` that have none. If the system refuses, it is left empty.
    pub fn stock(&mut self, target: &Target, kinds: &[Kind]) -> Option<()> {
        self.places.resize(index(Action::Exit) + 1, 0);
        if kinds.iter().all(|kind| self.places[kind.index()] != 0) {
            return Some(());
        }
        let mut missing = Vec::new();
        let folded = kinds.iter().map(|kind| Action::Execute(kind.folded()));
        for action in folded.chain(Action::OF_SENTINELS) {
            if self.places[index(action)] == 0 && !missing.contains(&action) {
                missing.push(action);
            }
        }
        if !missing.is_empty() {
            *self = std::mem::take(self).with(target, &missing)?;
        }
        for kind in kinds {
            self.places[kind.index()] = self.places[kind.folded().index()];
        }
        Some(())
    }

    fn with(mut self, target: &Target, actions: &[Action]) -> Option<Self> {
        let start = self.used;
        let (pieces, offsets) = emit::threaded(target, actions, start == 0)?;
        let longest = pieces.iter().map(Vec::len).max()?;
        self.used = (start + longest).next_multiple_of(ALIGNMENT);
        if self.used > REACH {
            return None;
        }
        let starts = (start..).step_by(ROLE_STRIDE);
        let pieces: Vec<_> = starts.zip(pieces).collect();
        self.pages = Some(match self.pages {
            Some(pages) => pages.with(&pieces)?,
            None => Pages::new(pieces.len() * ROLE_STRIDE, &pieces)?,
        });
        for (&action, offset) in actions.iter().zip(offsets) {
            self.places[index(action)] = ((start + offset) / ALIGNMENT) as u16;
        }
        Some(self)
    }

    /// # Panics
    /// If nothing has been stocked.
    pub fn pages(&self) -> &Pages {
        self.pages.as_ref().expect("it has been stocked")
    }

    /// How far an action's handlers lie from their roles' [origins](origin), in units of [`ALIGNMENT`].
    ///
    /// # Panics
    /// If that action has not been stocked.
    #[inline]
    pub fn place(&self, action: Action) -> u16 {
        let place = self.places[index(action)];
        assert!(place != 0);
        place
    }
}

/// The offset in a library from which a role's handlers are placed.
pub(super) fn origin(target: &Target, role: Role) -> usize {
    let earlier = target.roles().iter().take_while(|&&other| other != role);
    earlier.count() * ROLE_STRIDE
}

//! What a process does on reaching a cell or a sentinel. Each action has a handler.

use crate::mars::fast::core::SENTINELS;
use crate::mars::fast::kind::Kind;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Action {
    Execute(Kind),
    /// It has run off the end of the core, and goes on at its start.
    Wrap,
    /// The run ends here.
    Exit,
}

impl Action {
    pub const OF_SENTINELS: [Self; SENTINELS] = [Self::Wrap, Self::Wrap, Self::Exit];

    /// That of the kind with this `number` among some `kinds`, or else of a sentinel after them.
    #[inline]
    pub fn numbered(number: usize, kinds: &[Kind]) -> Self {
        match kinds.get(number) {
            Some(&kind) => Self::Execute(kind),
            None => Self::OF_SENTINELS[number - kinds.len()],
        }
    }
}

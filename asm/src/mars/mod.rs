//! ICWS'88 and '94 Redcode, as pMARS 0.9.4 reads it.

mod assembler;
mod image;
mod instruction;
mod listing;
mod meaning;
mod program;
mod rules;

pub use assembler::{Assembler, Formula, LONGEST_LINE, split_warriors};
pub(crate) use image::MAGIC as IMAGE_MAGIC;
pub use instruction::{Instruction, Mode, Modifier, Opcode};
pub(crate) use meaning::terms;
pub use program::Program;
pub use rules::{Dialect, Rules, RulesBuilder, RulesError};

/// The pMARS release whose behaviour is followed, as the name `VERSION` gives it.
pub const PMARS_VERSION: i64 = 94;

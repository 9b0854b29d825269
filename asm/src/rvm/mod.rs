//! DCoreWars RedCode: a MIPS-like language with nothing in common with ICWS'94.

mod assembler;
mod isa;
mod labelled;
mod meaning;
mod names;
mod program;

pub use assembler::Assembler;
pub(crate) use assembler::is_the_language_of;
pub use isa::{Operation, Word};
pub(crate) use meaning::terms;
pub use names::SYSTEM_CALLS;
pub use program::Program;

//! DCoreWars RedCode: a MIPS-like language with nothing in common with ICWS'94.

mod assembler;
mod isa;
mod program;

pub(crate) use assembler::assemble;
pub use isa::{Operation, Word};
pub use program::Program;

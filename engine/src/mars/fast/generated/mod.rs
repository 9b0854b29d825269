//! Machine code for a match, with its rules as constants. It is either threaded code from a
//! [`library`], or made for one duel with a [`tree`] for each warrior.
//!
//! The generator is written once, in the operations of a [macro assembler](masm). The module `isa` is
//! the back end that assembles those for this processor.

#![allow(
    clippy::useless_conversion,
    reason = "dynasm converts every register number"
)]

mod action;
mod compiler;
mod emit;
mod executor;
mod instruction;
#[cfg_attr(target_arch = "aarch64", path = "aarch64.rs")]
#[cfg_attr(target_arch = "x86_64", path = "x64.rs")]
mod isa;
mod library;
mod masm;
mod system;
mod target;
mod tree;

pub(super) use self::compiler::Compiler;

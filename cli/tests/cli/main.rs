//! The real binary, run as users run it.

mod asm;
mod battle;
mod pmars;
mod sandbox;
mod tournament;

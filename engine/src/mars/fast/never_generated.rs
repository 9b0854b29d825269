//! What stands in for `generated/` where no code can be made: a compiler that never compiles.

use super::runner::{Executor, Runner};
use crate::Engine;

#[derive(Default)]
pub(super) struct Compiler {}

impl Compiler {
    pub fn end_match(&mut self, _runner: &Runner) {}

    pub fn begin_match(&mut self, _engine: Engine, _rounds: usize, _runner: &Runner) {}

    pub fn plays_next_round(&mut self, _runner: &mut Runner) -> bool {
        false
    }

    pub fn executor(&self) -> Option<&dyn Executor> {
        None
    }
}

//! What stands in for `native/` where no code can be made: a compiler that never compiles.

use super::Executor;
use super::runner::Runner;
use crate::Engine;

#[derive(Default)]
pub(super) struct Compiler {}

impl Compiler {
    pub fn end_match(&mut self, _runner: &Runner) {}

    pub fn begin_match(&mut self, _engine: Engine, _rounds: usize, _runner: &Runner) {}

    pub fn plays_next_round(&mut self, _runner: &Runner) -> bool {
        false
    }

    pub fn executor(&mut self) -> &mut dyn Executor {
        unreachable!("it never offers to play a round")
    }
}

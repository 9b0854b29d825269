//! What stands in for `native/` where no code can be made: a compiler that never compiles.

use super::runner::Runner;
use super::table::Table;
use crate::Engine;

#[derive(Default)]
pub(super) struct Compiler {}

impl Compiler {
    pub fn begin_match(&mut self, _engine: Engine, _rounds: usize, _runner: &Runner) {}

    pub fn begin_round(&mut self, _runner: &mut Runner) {}

    pub fn executor(&mut self) -> Option<&mut Table> {
        None
    }
}

//! A fitness that Python computes.

use ferromars_asm::Warrior;
use ferromars_engine::Error;
use ferromars_search::Fitness;
use pyo3::prelude::*;

use crate::program::Program;

/// Python's `Judge`.
#[derive(FromPyObject)]
pub struct Judge {
    name: String,
    is_melee: bool,
    pub opponents: usize,
    /// Takes a candidate, its opponents, the rounds and the seed.
    play: Py<PyAny>,
}

impl Fitness for Judge {
    fn name(&self) -> &str {
        &self.name
    }

    fn opponents_per_bout(&self) -> usize {
        self.opponents
    }

    fn matches_per_bout(&self) -> usize {
        if self.is_melee { 1 } else { self.opponents }
    }

    fn judge(
        &self,
        candidate: &Warrior,
        opponents: &[&Warrior],
        rounds: u32,
        seed: u64,
    ) -> Result<f32, Error> {
        let opponents: Vec<_> = opponents.iter().map(|&it| Program(it.clone())).collect();
        let arguments = (Program(candidate.clone()), opponents, rounds, seed);
        let fitness = Python::attach(|py| self.play.call1(py, arguments)?.extract(py));
        fitness.map_err(|error: PyErr| Error::Rules(format!("the fitness failed: {error}")))
    }
}

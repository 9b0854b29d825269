//! Why a warrior loses.

use ferromars_asm::Assembly;
use ferromars_league::report::Explained;
use ferromars_league::{Entrant, Entrants, NO_INSTRUCTIONS};
use pyo3::prelude::*;

use crate::contest::Contest;
use crate::program::Program;
use crate::threads::Threads;
use crate::value_error;

/// The JSON of the report on a `program`, whose lines are those of its `source` if it has one.
#[pyfunction]
pub fn explain(
    py: Python<'_>,
    contest: &Contest,
    program: &Program,
    source: Option<&[u8]>,
    opponents: Vec<Bound<'_, Program>>,
    rounds: Option<u32>,
    threads: &Threads,
) -> PyResult<String> {
    let setup = &contest.setup;
    let assembly = match source {
        Some(source) => setup.loader().assemble(source).map_err(value_error)?,
        None => Assembly::from(program.0.clone()),
    };
    if assembly.warrior.length() == 0 {
        return Err(value_error(NO_INSTRUCTIONS));
    }
    // Errors name a warrior by its file, and these have none.
    let enter = |warrior: &ferromars_asm::Warrior| {
        Entrant::new(
            ferromars_asm::text::printable(warrior.name()),
            warrior.clone(),
        )
    };
    let subject = enter(&assembly.warrior);
    let opponents = Entrants {
        entrants: opponents
            .iter()
            .map(|program| enter(&program.get().0))
            .collect(),
        skipped: Vec::new(),
    };
    let explained = threads.run(py, |driver| {
        Explained::play(
            setup.contest(),
            &subject,
            assembly,
            opponents,
            rounds,
            driver,
        )
    })?;
    serde_json::to_string(&explained.map_err(value_error)?).map_err(value_error)
}

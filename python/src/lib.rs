//! The native half of the Python package. It deals in plain values and packed bytes; the Python
//! half gives them names, shapes and documentation.

mod contest;
mod explain;
mod finding;
mod fitness;
mod job;
mod program;
mod round;
mod rules;
mod search;
mod threads;
mod tournament;

use std::fmt::Display;
use std::time::Duration;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

fn value_error(error: impl Display) -> PyErr {
    PyValueError::new_err(error.to_string())
}

fn time_limit(seconds: f64) -> PyResult<Duration> {
    match Duration::try_from_secs_f64(seconds) {
        Ok(time) if !time.is_zero() => Ok(time),
        _ => Err(value_error("a time must be a positive number of seconds")),
    }
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add(
        "BUILD",
        concat!(env!("CARGO_PKG_VERSION"), "+", env!("SOURCES")),
    )?;
    module.add("LARGEST_FILE", ferromars_asm::limits::FILE_SIZE)?;
    module.add("PRESETS", rules::presets())?;
    module.add_class::<contest::Contest>()?;
    module.add_class::<program::Program>()?;
    module.add("NAMES", round::names())?;
    module.add_class::<round::Round>()?;
    module.add_class::<job::Job>()?;
    module.add_class::<threads::Threads>()?;
    module.add_function(wrap_pyfunction!(explain::explain, module)?)?;
    module.add_function(wrap_pyfunction!(rules::resolve_rules, module)?)?;
    module.add_function(wrap_pyfunction!(finding::machine_of, module)?)?;
    module.add_function(wrap_pyfunction!(finding::rules_of_source, module)?)?;
    module.add_function(wrap_pyfunction!(finding::find_warriors, module)?)
}

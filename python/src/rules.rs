//! Rules, to and from a preset's name and a dictionary of settings.

use ferromars_engine::{Rules, mars, rvm};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::value_error;

const RVM: &str = "rvm";

pub fn presets() -> Vec<&'static str> {
    mars::Rules::PRESETS
        .iter()
        .map(|preset| preset.0)
        .chain([RVM])
        .collect()
}

pub fn build(preset: &str, settings: &Bound<'_, PyDict>) -> PyResult<Rules> {
    let (mut on_mars, mut on_rvm) = (mars::RulesBuilder::default(), rvm::RulesBuilder::default());
    for (key, value) in settings {
        let one_or_each = || {
            value
                .extract()
                .or_else(|_| value.extract().map(|one| vec![one]))
        };
        match (preset == RVM, key.extract::<String>()?.as_str()) {
            (false, "core_size") => on_mars.core_size = value.extract()?,
            (false, "cycles") => on_mars.cycles = value.extract()?,
            (false, "processes") => on_mars.processes = value.extract()?,
            (false, "length") => on_mars.length = value.extract()?,
            (false, "distance") => on_mars.distance = value.extract()?,
            (false, "pspace") => on_mars.pspace = value.extract()?,
            (false, "read_limit") => on_mars.read_limit = value.extract()?,
            (false, "write_limit") => on_mars.write_limit = value.extract()?,
            (true, "core_size") => on_rvm.memory = one_or_each()?,
            (true, "cycles") => on_rvm.ticks = value.extract()?,
            (true, "processes") => on_rvm.processes = value.extract()?,
            (true, "rvms") => on_rvm.rvms = value.extract()?,
            (true, "speed") => on_rvm.speed = one_or_each()?,
            (true, "buffer") => on_rvm.buffer = one_or_each()?,
            (true, "load") => {
                on_rvm.load = Some(value.extract::<String>()?.parse().map_err(value_error)?)
            }
            (_, key) => {
                return Err(PyTypeError::new_err(format!(
                    "the {preset} rules have no setting {key:?}"
                )));
            }
        }
    }
    match preset {
        RVM => on_rvm.build().map(Rules::Rvm).map_err(value_error),
        _ => mars::Rules::preset(preset)
            .and_then(|base| on_mars.build(base))
            .map(Rules::Mars)
            .map_err(value_error),
    }
}

/// Checks some settings, and gives every setting that is then in force.
#[pyfunction]
pub fn resolve_rules<'py>(
    preset: &str,
    settings: &Bound<'py, PyDict>,
) -> PyResult<Bound<'py, PyDict>> {
    let all = PyDict::new(settings.py());
    match build(preset, settings)? {
        Rules::Mars(rules) => {
            all.set_item("core_size", rules.core_size)?;
            all.set_item("cycles", rules.cycles)?;
            all.set_item("processes", rules.processes)?;
            all.set_item("length", rules.length)?;
            all.set_item("distance", rules.distance)?;
            all.set_item("pspace", rules.pspace)?;
            all.set_item("read_limit", rules.read_limit)?;
            all.set_item("write_limit", rules.write_limit)?;
        }
        Rules::Rvm(rules) => {
            let each = |setting: fn(&rvm::Hardware) -> u32| {
                rules.rvms.iter().map(setting).collect::<Vec<_>>()
            };
            all.set_item("core_size", rules.rvms[0].memory)?;
            all.set_item("cycles", rules.ticks)?;
            all.set_item("processes", rules.processes)?;
            if rules.distributed {
                all.set_item("core_size", each(|rvm| rvm.memory))?;
                all.set_item("rvms", rules.rvms.len())?;
                all.set_item("speed", each(|rvm| rvm.speed))?;
                all.set_item("buffer", each(|rvm| rvm.buffer))?;
                all.set_item("load", rules.load.name())?;
            }
        }
    }
    Ok(all)
}

//! Rules, to and from a preset's name and the engine's settings as JSON.

use ferromars_asm::Language;
use ferromars_engine::{Rules, Settings, SettingsError, mars};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;

use crate::value_error;

/// In Python the RVM is chosen as if it were a preset.
const RVM: &str = "rvm";

pub fn presets() -> Vec<&'static str> {
    let on_mars = mars::Rules::PRESETS.iter().map(|&(name, _)| name);
    on_mars.chain([RVM]).collect()
}

/// The preset that these rules equal, or else their machine's usual one.
pub fn nearest_preset(rules: &Rules) -> &'static str {
    match rules {
        Rules::Mars(rules) => rules.preset_name().unwrap_or(mars::Rules::PRESETS[0].0),
        Rules::Rvm(_) => RVM,
    }
}

pub fn build(preset: &str, settings: &str) -> PyResult<Rules> {
    let no_such =
        |key: &str| PyTypeError::new_err(format!("the {preset} rules have no setting {key:?}"));
    let json = &mut serde_json::Deserializer::from_str(settings);
    let settings: Settings = serde_path_to_error::deserialize(json).map_err(|error| {
        if error.inner().to_string().starts_with("unknown field") {
            no_such(&error.path().to_string())
        } else {
            PyTypeError::new_err(error.to_string())
        }
    })?;
    let rules = match preset {
        RVM => settings.to_rules(Language::Rvm, None),
        _ => settings.to_rules(Language::Mars, Some(preset)),
    };
    rules.map_err(|error| match error {
        SettingsError::OtherMachine(key) => no_such(key),
        other => value_error(other),
    })
}

/// Checks some settings, and gives every setting that is then in force.
#[pyfunction]
pub fn resolve_rules(preset: &str, settings: &str) -> PyResult<String> {
    serde_json::to_string(&build(preset, settings)?.settings()).map_err(value_error)
}

//! Rules, as the options of the command line that ask for them.

use ferromars_engine::{Rules, mars, rvm};
use serde_json::Value;

/// An option for every setting but the dialect, which has none and only decides who is admitted.
pub fn all(rules: &Rules) -> Vec<String> {
    let mut settings = rules.settings();
    settings.dialect = None;
    let Ok(Value::Object(settings)) = serde_json::to_value(settings) else {
        unreachable!("settings are a plain struct")
    };
    let flag = |(key, value): (String, Value)| {
        let value = value.to_string().replace(['[', ']', '"'], "");
        [format!("--{}", key.replace('_', "-")), value]
    };
    settings.into_iter().flat_map(flag).collect()
}

/// As few as mean the same whatever rules the files ask for.
pub fn shortest(rules: &Rules) -> Vec<String> {
    let own = match rules {
        Rules::Rvm(own) if *own == rvm::Rules::default() => return Vec::new(),
        Rules::Rvm(_) => return all(rules),
        Rules::Mars(own) => own,
    };
    let presets = || mars::Rules::PRESETS.iter();
    let same = presets().find(|(_, preset)| preset == own);
    let alike = same.or_else(|| presets().find(|(_, preset)| preset.dialect == own.dialect));
    let mut flags = Vec::from_iter(
        alike
            .into_iter()
            .flat_map(|&(name, _)| ["--rules".into(), name.into()]),
    );
    if same.is_none() {
        flags.extend(all(rules));
    }
    flags
}

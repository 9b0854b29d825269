//! The rules of either machine, and their one description as named settings.

use std::fmt;

use ferromars_asm::Language;
use ferromars_asm::mars::Dialect;
use ferromars_asm::text::counted;
use serde::{Deserialize, Serialize};

use crate::{mars, rvm};

/// The rules of either machine. They display as a few words, such as `tiny rules`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Rules {
    /// The ICWS'94 MARS.
    Mars(mars::Rules),
    /// DCoreWars.
    Rvm(rvm::Rules),
}

impl Rules {
    /// The machine that they are for.
    pub fn language(&self) -> Language {
        match self {
            Self::Mars(_) => Language::Mars,
            Self::Rvm(_) => Language::Rvm,
        }
    }

    /// The cycles, or on the RVM the ticks, after which a round is stopped.
    pub fn cycles(&self) -> u64 {
        match self {
            Self::Mars(rules) => rules.cycles,
            Self::Rvm(rules) => rules.ticks,
        }
    }

    /// Every setting in force. [`Settings::to_rules`] gives these rules back.
    pub fn settings(&self) -> Settings {
        match self {
            Self::Mars(rules) => Settings::of_mars(rules),
            Self::Rvm(rules) => Settings::of_rvm(rules),
        }
    }
}

impl fmt::Display for Rules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cycles = self.cycles();
        match self {
            Self::Mars(rules) => match rules.preset_name() {
                Some(name) => write!(f, "{name} rules"),
                None => write!(
                    f,
                    "core {}, {cycles} cycles, {} processes",
                    rules.core_size, rules.processes
                ),
            },
            Self::Rvm(rules) if rules.distributed => {
                let rvms = counted(rules.rvms.len(), "RVM");
                write!(
                    f,
                    "network of {rvms}, loaded {}, {cycles} ticks",
                    rules.load.name()
                )
            }
            Self::Rvm(rules) => {
                let memory = rules.rvms.first().map_or(0, |rvm| rvm.memory);
                write!(f, "one RVM of {memory} words, {cycles} ticks")
            }
        }
    }
}

/// Rules by name, as reports, hills, Python and the command line all spell them. A setting that is
/// absent keeps its default.
///
/// ```
/// use ferromars_asm::Language;
/// use ferromars_engine::Settings;
///
/// let settings: Settings = serde_json::from_str(r#"{"cycles": 400}"#)?;
/// let rules = settings.to_rules(Language::Mars, Some("nano"))?;
/// assert_eq!(rules.to_string(), "core 80, 400 cycles, 80 processes");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    /// The cells in the core, or the words of each RVM's memory.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub core_size: Option<PerRvm>,
    /// The cycles until a tie, or the RVM's ticks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cycles: Option<u64>,
    /// The most processes of a warrior, or of a process group.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub processes: Option<u32>,
    /// The most instructions in a warrior, or words in a program.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub length: Option<u32>,
    /// See [`mars::Rules::distance`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub distance: Option<u32>,
    /// See [`mars::Rules::pspace`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pspace: Option<u32>,
    /// See [`mars::Rules::read_limit`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub read_limit: Option<u32>,
    /// See [`mars::Rules::write_limit`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub write_limit: Option<u32>,
    /// The [name](Dialect::name) of the instructions that are accepted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dialect: Option<String>,
    /// The number of RVMs. Any number, even 1, selects the distributed game.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rvms: Option<u32>,
    /// See [`rvm::Hardware::speed`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub speed: Option<PerRvm>,
    /// See [`rvm::Hardware::buffer`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub buffer: Option<PerRvm>,
    /// The [name](rvm::LoadMode::name) of the way in which programs are loaded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub load: Option<String>,
}

/// A setting that may differ from one RVM to the next. In JSON it is a number or a list.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a whole number, or a list of them")]
pub enum PerRvm {
    /// One value for all.
    All(u32),
    /// A value for each.
    Each(Vec<u32>),
}

/// The values that were given, which may be none.
fn values(setting: &Option<PerRvm>) -> Vec<u32> {
    match setting {
        None => Vec::new(),
        Some(PerRvm::All(value)) => vec![*value],
        Some(PerRvm::Each(values)) => values.clone(),
    }
}

/// Why some [`Settings`] give no rules.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SettingsError {
    /// The setting with this key is one that only the other machine has.
    #[error("the setting {0} is for the other machine")]
    OtherMachine(&'static str),
    /// A value is out of range, or at odds with another.
    #[error("{0}")]
    Invalid(String),
}

fn invalid(cause: impl fmt::Display) -> SettingsError {
    SettingsError::Invalid(cause.to_string())
}

/// Fails on the first of these keys that was given.
fn refuse(keys: &[(&'static str, bool)]) -> Result<(), SettingsError> {
    match keys.iter().find(|&&(_, is_given)| is_given) {
        Some(&(key, _)) => Err(SettingsError::OtherMachine(key)),
        None => Ok(()),
    }
}

impl Settings {
    /// Applies these settings to a machine's default rules, or to one of the MARS's
    /// [presets](mars::Rules::PRESETS).
    ///
    /// # Errors
    /// If a setting is not this machine's, or the rules that result cannot be played. A preset on
    /// the RVM is refused under the key `rules`.
    pub fn to_rules(
        &self,
        language: Language,
        preset: Option<&str>,
    ) -> Result<Rules, SettingsError> {
        match language {
            Language::Mars => self.to_mars(preset).map(Rules::Mars),
            Language::Rvm => self.to_rvm(preset).map(Rules::Rvm),
        }
    }

    /// Whether they give the size of a core.
    pub fn has_core_size(&self) -> bool {
        !values(&self.core_size).is_empty()
    }

    /// These settings, and `others` wherever these have none.
    #[must_use]
    pub fn or(self, others: Self) -> Self {
        let given =
            |setting: Option<PerRvm>| setting.filter(|each| *each != PerRvm::Each(Vec::new()));
        Self {
            core_size: given(self.core_size).or(others.core_size),
            cycles: self.cycles.or(others.cycles),
            processes: self.processes.or(others.processes),
            length: self.length.or(others.length),
            distance: self.distance.or(others.distance),
            pspace: self.pspace.or(others.pspace),
            read_limit: self.read_limit.or(others.read_limit),
            write_limit: self.write_limit.or(others.write_limit),
            dialect: self.dialect.or(others.dialect),
            rvms: self.rvms.or(others.rvms),
            speed: given(self.speed).or(others.speed),
            buffer: given(self.buffer).or(others.buffer),
            load: self.load.or(others.load),
        }
    }

    fn to_mars(&self, preset: Option<&str>) -> Result<mars::Rules, SettingsError> {
        let core_sizes = values(&self.core_size);
        if core_sizes.len() > 1 {
            return Err(invalid(
                "a list of core sizes is for the rvm, but this run is on the mars",
            ));
        }
        refuse(&[
            ("rvms", self.rvms.is_some()),
            ("speed", !values(&self.speed).is_empty()),
            ("buffer", !values(&self.buffer).is_empty()),
            ("load", self.load.is_some()),
        ])?;
        let mut base = match preset {
            Some(name) => mars::Rules::preset(name).map_err(invalid)?,
            None => mars::Rules::default(),
        };
        if let Some(name) = &self.dialect {
            base.dialect = name.parse::<Dialect>().map_err(invalid)?;
        }
        let changes = mars::RulesBuilder {
            core_size: core_sizes.first().copied(),
            cycles: self.cycles,
            processes: self.processes,
            length: self.length,
            distance: self.distance,
            pspace: self.pspace,
            read_limit: self.read_limit,
            write_limit: self.write_limit,
        };
        changes.build(base).map_err(invalid)
    }

    fn to_rvm(&self, preset: Option<&str>) -> Result<rvm::Rules, SettingsError> {
        refuse(&[
            ("rules", preset.is_some()),
            ("distance", self.distance.is_some()),
            ("pspace", self.pspace.is_some()),
            ("read_limit", self.read_limit.is_some()),
            ("write_limit", self.write_limit.is_some()),
            ("dialect", self.dialect.is_some()),
        ])?;
        let load = self.load.as_deref().map(str::parse);
        let changes = rvm::RulesBuilder {
            rvms: self.rvms,
            memory: values(&self.core_size),
            speed: values(&self.speed),
            buffer: values(&self.buffer),
            processes: self.processes,
            ticks: self.cycles,
            length: self.length,
            load: load.transpose().map_err(invalid)?,
        };
        changes.build().map_err(invalid)
    }

    fn of_mars(rules: &mars::Rules) -> Self {
        Self {
            core_size: Some(PerRvm::All(rules.core_size)),
            cycles: Some(rules.cycles),
            processes: Some(rules.processes),
            length: Some(rules.length),
            distance: Some(rules.distance),
            pspace: Some(rules.pspace),
            read_limit: Some(rules.read_limit),
            write_limit: Some(rules.write_limit),
            dialect: Some(rules.dialect.name().into()),
            ..Self::default()
        }
    }

    fn of_rvm(rules: &rvm::Rules) -> Self {
        let uniprocessor = Self {
            core_size: rules.rvms.first().map(|rvm| PerRvm::All(rvm.memory)),
            cycles: Some(rules.ticks),
            length: rules.length,
            processes: Some(rules.processes),
            ..Self::default()
        };
        if !rules.distributed {
            return uniprocessor;
        }
        let each = |setting: fn(&rvm::Hardware) -> u32| {
            Some(PerRvm::Each(rules.rvms.iter().map(setting).collect()))
        };
        Self {
            core_size: each(|rvm| rvm.memory),
            rvms: Some(rules.rvms.len() as u32),
            speed: each(|rvm| rvm.speed),
            buffer: each(|rvm| rvm.buffer),
            load: Some(rules.load.name().into()),
            ..uniprocessor
        }
    }
}

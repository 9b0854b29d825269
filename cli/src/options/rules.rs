//! The options that choose a machine and its rules.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Arg, Args, Command, ValueEnum};
use ferromars_asm::Language;
use ferromars_engine::mars;
use ferromars_league::Options;
use serde::Serialize;

use super::assignment;
use crate::commands::pmars;

const DISTRIBUTED: &str = "The distributed game";

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum MachineName {
    /// ICWS'88 and '94 Redcode
    Mars,
    /// DCoreWars
    Rvm,
}

#[derive(Args, Clone, Default, PartialEq)]
#[command(next_help_heading = "Rules")]
pub struct RuleOptions {
    /// The rules of a well-known hill, or a file of pMARS's options [default: those that most of the
    /// files name or assert, or else 94]
    #[arg(long, value_name = "NAME|FILE", value_parser = PresetOrFile)]
    rules: Option<BaseRules>,
    /// The machine, where the files' names do not say
    #[arg(long)]
    machine: Option<MachineName>,
    /// Define a constant, or override the source's
    #[arg(short = 'D', long = "define", value_name = "NAME=TEXT", value_parser = assignment)]
    definitions: Vec<(String, String)>,
    #[command(flatten)]
    settings: SettingFlags,
}

/// The rules that the other options change.
#[derive(Clone, PartialEq)]
enum BaseRules {
    Preset(String),
    File(PathBuf),
}

/// Takes a preset's name, or else a path. Help and completions list the presets.
#[derive(Clone)]
struct PresetOrFile;

impl TypedValueParser for PresetOrFile {
    type Value = BaseRules;

    fn parse_ref(
        &self,
        command: &Command,
        option: Option<&Arg>,
        value: &OsStr,
    ) -> Result<BaseRules, clap::Error> {
        let path = Path::new(value);
        match PossibleValuesParser::new(presets()).parse_ref(command, option, value) {
            Ok(name) => Ok(BaseRules::Preset(name)),
            Err(_) if path.extension().is_some() || path.exists() && !path.is_dir() => {
                Ok(BaseRules::File(path.into()))
            }
            Err(error) => Err(error),
        }
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        Some(Box::new(presets().map(PossibleValue::new)))
    }
}

fn presets() -> impl Iterator<Item = &'static str> {
    mars::Rules::PRESETS.iter().map(|&(name, _)| name)
}

// The help for the engine's `Settings`, which give them their meaning. Each reaches the setting of
// the same name through serde.
#[derive(Args, Clone, Default, PartialEq, Serialize)]
struct SettingFlags {
    /// Cells in the core; on the RVM, one size for all RVMs or one for each
    #[arg(long, value_name = "N", value_delimiter = ',')]
    core_size: Vec<u32>,
    /// Cycles until a tie; on the RVM, ticks
    #[arg(long, value_name = "N")]
    cycles: Option<u64>,
    /// Most processes of a warrior; on the RVM, of a process group
    #[arg(long, value_name = "N")]
    processes: Option<u32>,
    /// Most instructions in a warrior; on the RVM, words in a program
    #[arg(long, value_name = "N")]
    length: Option<u32>,
    /// Least distance between warriors [default: the length]
    #[arg(long, value_name = "N")]
    distance: Option<u32>,
    /// Cells of p-space
    #[arg(long, value_name = "N")]
    pspace: Option<u32>,
    /// Width of the window that an instruction can read
    #[arg(long, value_name = "N")]
    read_limit: Option<u32>,
    /// Width of the window that an instruction can write
    #[arg(long, value_name = "N")]
    write_limit: Option<u32>,
    /// Play the distributed game, on this many RVMs
    #[arg(long, value_name = "R", help_heading = DISTRIBUTED)]
    rvms: Option<u32>,
    /// Ticks that a cycle takes, for all RVMs or for each [default: 1]
    #[arg(long, value_name = "N", value_delimiter = ',', help_heading = DISTRIBUTED)]
    speed: Vec<u32>,
    /// Words that an incoming buffer holds, for all RVMs or for each [default: 16]
    #[arg(long, value_name = "N", value_delimiter = ',', help_heading = DISTRIBUTED)]
    buffer: Vec<u32>,
    /// Where programs start: together, apart or scattered [default: together]
    #[arg(long, value_name = "MODE", help_heading = DISTRIBUTED)]
    load: Option<String>,
}

impl RuleOptions {
    /// The same choices, as the league takes them.
    pub fn to_options(&self) -> Result<Options> {
        let mut options = Options {
            machine: self.machine.map(|machine| match machine {
                MachineName::Mars => Language::Mars,
                MachineName::Rvm => Language::Rvm,
            }),
            definitions: self.definitions.clone(),
            settings: serde_json::from_value(serde_json::to_value(&self.settings)?)?,
            ..Options::default()
        };
        match &self.rules {
            Some(BaseRules::Preset(name)) => options.preset = Some(name.clone()),
            Some(BaseRules::File(path)) => pmars::fill_in_from_file(&mut options, path)?,
            None => {}
        }
        Ok(options)
    }

    /// Whether a core size was asked for, by itself or through a preset.
    pub fn names_a_core_size(&self) -> bool {
        self.rules.is_some() || !self.settings.core_size.is_empty()
    }
}

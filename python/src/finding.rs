//! Finding warriors, and the rules that they are meant for, as the command line does.

use std::path::PathBuf;

use ferromars_asm::Language;
use ferromars_league::search::Found;
use ferromars_league::{Entry, Options, Setup};
use pyo3::prelude::*;

use crate::program::Program;
use crate::{rules, value_error};

/// A preset's name, and as JSON every setting in force.
type Rules = (&'static str, String);

/// A file, and if it is a hill's member its program.
type Warrior = (PathBuf, Option<Program>);

fn rules_of(options: &Options, entries: &[Entry], seats: usize) -> PyResult<Rules> {
    let setup = Setup::from_options(options, entries, seats)
        .map_err(|error| value_error(error.to_string().replace("--rules ", "rules=")))?;
    let rules = setup.contest().rules();
    let preset = setup
        .majority()
        .map_or(rules::nearest_preset(&rules), |it| it.preset);
    let settings = serde_json::to_string(&rules.settings()).map_err(value_error)?;
    Ok((preset, settings))
}

/// The machine that a file's name stands for.
#[pyfunction]
pub fn machine_of(path: PathBuf) -> Option<&'static str> {
    Language::of_path(&path).map(Language::name)
}

/// The rules that a `source` asks for, as if it were the file at `path`.
#[pyfunction]
pub fn rules_of_source(
    path: PathBuf,
    source: Vec<u8>,
    definitions: Vec<(String, String)>,
    seats: usize,
) -> PyResult<Rules> {
    let options = Options {
        definitions,
        ..Options::default()
    };
    rules_of(&options, &[Entry::holding(path, source)], seats)
}

/// The warriors of one `machine` at or below a path, and unless the caller `has_rules`, those that
/// they ask for.
#[pyfunction]
pub fn find_warriors(
    path: PathBuf,
    machine: &str,
    has_rules: bool,
) -> PyResult<(Vec<Warrior>, Rules)> {
    let language = machine.parse().map_err(value_error)?;
    let mut entries = Found::at(&Entry::new(path), None)
        .map_err(value_error)?
        .entries;
    // What cannot be told by its name is Redcode.
    entries.retain(|entry| Language::of_path(&entry.path).unwrap_or(Language::Mars) == language);
    let options = Options {
        machine: Some(language),
        ..Options::default()
    };
    let rules = rules_of(&options, if has_rules { &[] } else { &entries }, 2)?;
    let warrior = |entry: Entry| (entry.path.clone(), entry.member().map(Program));
    Ok((entries.into_iter().map(warrior).collect(), rules))
}

//! What the editor shows of a source: its problems, its names, and what its words mean.

use std::collections::BTreeSet;

use ferromars_asm::vocabulary::{self, Role};
use ferromars_asm::{
    Assembly, Diagnostic, Extent, Language, LoadError, Loader, Severity, SourceMap, Warrior, text,
};
use ferromars_debugger::SourceFile;
use serde::Serialize;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

use crate::{Result, scenes};

/// A word of a language.
#[derive(Serialize, Tsify)]
pub struct Term {
    word: String,
    #[tsify(
        type = r#""instruction" | "directive" | "modifier" | "mode" | "constant" | "register""#
    )]
    role: &'static str,
    usage: String,
    meaning: &'static str,
}

#[wasm_bindgen]
pub fn terms(machine: &str) -> Result<Vec<Ts<Term>>> {
    let mut terms = Vec::new();
    for term in vocabulary::terms(machine.parse::<Language>()?) {
        let role = match term.role {
            Role::Instruction => "instruction",
            Role::Modifier => "modifier",
            Role::Mode => "mode",
            Role::Constant => "constant",
            Role::Register => "register",
            _ => "directive",
        };
        let term = Term {
            word: term.word,
            role,
            usage: term.usage,
            meaning: term.meaning,
        };
        terms.push(term.into_ts()?);
    }
    Ok(terms)
}

#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Analysis {
    /// Its instructions, if it assembles.
    length: Option<usize>,
    problems: Vec<Problem>,
    labels: Vec<String>,
    constants: Vec<String>,
    /// The lines that have instructions, in order.
    lines: BTreeSet<usize>,
    /// A preset under which it would assemble.
    fitting_rules: Option<&'static str>,
}

#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Problem {
    is_error: bool,
    message: String,
    help: Option<String>,
    /// Where it lies, and where the EQU that it lies in is used. It has none if it is the whole file's.
    stretches: Vec<Stretch>,
}

/// Lines and columns count from 1, in characters.
#[derive(Serialize, Tsify)]
pub struct Stretch {
    line: usize,
    start: usize,
    end: usize,
}

impl From<&Diagnostic> for Problem {
    fn from(diagnostic: &Diagnostic) -> Self {
        let stretch = |extent: Extent| Stretch {
            line: extent.line,
            start: extent.columns.start,
            end: extent.columns.end,
        };
        let extents = [diagnostic.extent(), diagnostic.extent_of_use()];
        Self {
            is_error: diagnostic.severity() == Severity::Error,
            message: diagnostic.message().into(),
            help: diagnostic.help().map(String::from),
            stretches: extents.into_iter().flatten().map(stretch).collect(),
        }
    }
}

#[derive(Serialize, Tsify)]
pub struct Explanation {
    code: String,
    meaning: String,
}

/// One seat's source, and what came of assembling it.
struct Attempt {
    loader: Loader,
    file: SourceFile,
    outcome: std::result::Result<Assembly, LoadError>,
}

impl Attempt {
    fn new(scene: &str, seat: usize) -> Result<Self> {
        let mut scene = scenes::read(scene)?;
        let seats = scene.warriors.len();
        let loader = scene.contest(seats)?.loader().seated(seat, seats);
        let file = scene.warriors.swap_remove(seat);
        Ok(Self {
            outcome: scenes::assemble(&loader, &file),
            loader,
            file,
        })
    }

    fn map(&self) -> &SourceMap {
        match &self.outcome {
            Ok(assembly) => &assembly.map,
            Err(error) => error.map(),
        }
    }
}

#[wasm_bindgen]
pub fn analyse(scene: &str, seat: usize) -> Result<Ts<Analysis>> {
    let attempt = Attempt::new(scene, seat)?;
    let (diagnostics, length, fitting_rules) = match &attempt.outcome {
        Ok(assembly) => (
            [&assembly.warnings[..], &assembly.departures].concat(),
            Some(assembly.warrior.length()),
            None,
        ),
        Err(error) => (error.diagnostics().into(), None, error.fitting_rules()),
    };
    let analysis = Analysis {
        length,
        problems: diagnostics.iter().map(Problem::from).collect(),
        labels: attempt.map().labels.keys().cloned().collect(),
        constants: attempt.map().constants.keys().cloned().collect(),
        lines: attempt.map().lines.iter().map(|line| line.number).collect(),
        fitting_rules,
    };
    Ok(analysis.into_ts()?)
}

/// The value of a label or a constant that is used on a `line`.
#[wasm_bindgen(js_name = explainName)]
pub fn explain_name(scene: &str, seat: usize, line: usize, name: &str) -> Result<Option<String>> {
    let attempt = Attempt::new(scene, seat)?;
    let map = attempt.map();
    if let Some(&offset) = map.labels.get(name) {
        let here = map.lines.iter().position(|source| source.number == line);
        let distance = here.map(|here| offset as i64 - here as i64);
        let distance = distance.filter(|&distance| distance != 0);
        let relative = distance.map_or(String::new(), |it| {
            format!(", which is {it:+} from this line")
        });
        return Ok(Some(format!(
            "The label of instruction {offset}{relative}."
        )));
    }
    let source = attempt.file.source.as_bytes();
    let calculator = attempt.loader.clone().with_constants_of(source, map);
    let value = calculator
        .evaluate(name)
        .map(|value| format!("Its value is {value}."));
    let text = map.constants.get(name).map(|place| {
        let text = text::printable(&text::normalize(source)[place.clone()]);
        format!("It stands for {text}.")
    });
    Ok(value.ok().or(text))
}

/// The first few instructions that a line becomes, and what each does.
#[wasm_bindgen(js_name = explainLine)]
pub fn explain_line(scene: &str, seat: usize, line: usize) -> Result<Vec<Ts<Explanation>>> {
    const MOST: usize = 4;
    let Ok(Assembly { warrior, map, .. }) = Attempt::new(scene, seat)?.outcome else {
        return Ok(Vec::new());
    };
    let offsets = (0..map.lines.len()).filter(|&offset| map.lines[offset].number == line);
    let mut explanations = Vec::new();
    for offset in offsets.take(MOST) {
        let (code, meaning) = match &warrior {
            Warrior::Mars(program) => {
                let instruction = program.code()[offset];
                let size = program.core_size();
                (instruction.to_text(size), instruction.describe(size))
            }
            Warrior::Rvm(program) => {
                let word = program.words()[offset];
                (word.to_string(), word.describe())
            }
        };
        explanations.push(Explanation { code, meaning }.into_ts()?);
    }
    Ok(explanations)
}

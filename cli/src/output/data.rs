//! JSON and CSV, and the keys that all commands share.

use std::fmt;
use std::io::{self, Write};

use ferromars_asm::text;
use ferromars_engine::{Contest, Rules, Seed, mars, rvm};
use serde::Serialize;
use serde_json::{Value, json};

use super::counted;
use crate::entrants::Entrant;

/// The settings of a run. It displays as a line for people.
#[derive(Serialize)]
pub struct Header {
    pub machine: String,
    pub rules: Value,
    rounds: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    seed: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pmars_seed: Option<u32>,
    #[serde(skip)]
    summary: String,
}

impl Header {
    pub fn new(contest: &Contest) -> Self {
        let (seed, pmars_seed) = match contest.seed() {
            Seed::Native(seed) => (Some(seed), None),
            Seed::Pmars(seed) => (None, Some(seed)),
        };
        let (rules, summary) = match contest.rules() {
            Rules::Mars(rules) => describe_mars(rules),
            Rules::Rvm(rules) => describe_rvm(&rules),
        };
        Self {
            machine: contest.rules().language().to_string(),
            rules,
            rounds: contest.rounds(),
            seed,
            pmars_seed,
            summary,
        }
    }

    /// Challengers must not learn a hill's seed, or they could tune to its placements.
    pub fn without_seed(self) -> Self {
        Self { seed: None, ..self }
    }
}

fn describe_mars(rules: mars::Rules) -> (Value, String) {
    let mars::Rules {
        core_size,
        cycles,
        processes,
        length,
        distance,
        pspace,
        read_limit,
        write_limit,
        ..
    } = rules;
    let settings = json!({
        "core_size": core_size, "cycles": cycles, "processes": processes, "length": length,
        "distance": distance, "pspace": pspace, "read_limit": read_limit, "write_limit": write_limit,
        "dialect": rules.dialect.name(),
    });
    let summary = match mars::Rules::PRESETS.iter().find(|preset| preset.1 == rules) {
        Some((name, _)) => format!("{name} rules"),
        None => format!("core {core_size}, {cycles} cycles, {processes} processes"),
    };
    (settings, summary)
}

fn describe_rvm(rules: &rvm::Rules) -> (Value, String) {
    let rvm::Rules {
        rvms,
        processes,
        ticks,
        load,
        ..
    } = rules;
    if !rules.distributed {
        let memory = rvms[0].memory;
        let settings = json!({ "core_size": memory, "cycles": ticks, "processes": processes });
        return (
            settings,
            format!("one RVM of {memory} words, {ticks} ticks"),
        );
    }
    let each = |setting: fn(&rvm::Hardware) -> u32| rvms.iter().map(setting).collect::<Vec<_>>();
    let settings = json!({
        "core_size": each(|rvm| rvm.memory), "cycles": ticks, "processes": processes, "rvms": rvms.len(),
        "speed": each(|rvm| rvm.speed), "buffer": each(|rvm| rvm.buffer), "load": load.name(),
    });
    (
        settings,
        format!(
            "network of {}, loaded {}, {ticks} ticks",
            counted(rvms.len(), "RVM"),
            load.name()
        ),
    )
}

impl fmt::Display for Header {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}, {}",
            self.summary,
            counted(self.rounds as usize, "round")
        )?;
        self.seed
            .iter()
            .try_for_each(|seed| write!(f, ", seed {seed}"))?;
        self.pmars_seed
            .iter()
            .try_for_each(|seed| write!(f, ", pMARS seed {seed}"))
    }
}

/// A warrior's keys, decoded but otherwise as its author wrote them.
#[derive(Clone, Serialize)]
pub struct Identity {
    pub file: String,
    pub name: String,
    pub author: String,
}

impl From<&Entrant> for Identity {
    fn from(Entrant { file, warrior }: &Entrant) -> Self {
        Self {
            file: file.clone(),
            name: text::decode(warrior.name()).into(),
            author: text::decode(warrior.author()).into(),
        }
    }
}

/// Compact JSON that also escapes what a terminal would obey, which JSON itself lets through.
struct TerminalSafe;

impl serde_json::ser::Formatter for TerminalSafe {
    fn write_string_fragment<W: ?Sized + Write>(
        &mut self,
        out: &mut W,
        fragment: &str,
    ) -> io::Result<()> {
        if fragment.bytes().all(|byte| byte < 0x7f) {
            return out.write_all(fragment.as_bytes());
        }
        for (character, shown) in fragment
            .chars()
            .zip(text::printable(fragment.as_bytes()).chars())
        {
            if character == shown {
                write!(out, "{character}")
            } else {
                write!(out, "\\u{:04x}", u32::from(character))
            }?;
        }
        Ok(())
    }
}

pub fn write_json(out: &mut dyn Write, value: &(impl Serialize + ?Sized)) -> io::Result<()> {
    value.serialize(&mut serde_json::Serializer::with_formatter(
        &mut *out,
        TerminalSafe,
    ))?;
    writeln!(out)
}

/// Writes the keys of `rows` that hold neither a list nor an object.
pub fn write_csv(out: &mut dyn Write, rows: &[impl Serialize]) -> io::Result<()> {
    let mut csv = csv::Writer::from_writer(Vec::new());
    for (index, row) in rows.iter().enumerate() {
        let Value::Object(mut row) = serde_json::to_value(row)? else {
            continue;
        };
        row.retain(|_, value| !value.is_array() && !value.is_object());
        if index == 0 {
            csv.write_record(row.keys())?;
        }
        csv.write_record(row.values().map(|value| match value {
            Value::Null => String::new(),
            Value::String(text) => inert(text),
            other => other.to_string(),
        }))?;
    }
    out.write_all(&csv.into_inner().map_err(|error| error.into_error())?)
}

/// Text that a spreadsheet will not take for a formula, even one that splits cells at semicolons.
fn inert(text: &str) -> String {
    let guard = |part: &str| {
        format!(
            "{}{part}",
            if part
                .trim_start_matches([' ', '"'])
                .starts_with(['=', '+', '-', '@'])
            {
                "'"
            } else {
                ""
            }
        )
    };
    text::printable(text.as_bytes())
        .split_inclusive(';')
        .map(guard)
        .collect()
}

//! `ferromars steps`

use std::io::{self, Write};

use anyhow::Result;
use clap::value_parser;
use ferromars_engine::mars::Rules;
use ferromars_search::steps::{Pattern, Ring, Step, rings};
use serde::Serialize;

use crate::failure::usage;
use crate::options::{Format, RunOptions};
use crate::output::{Report, Table};

/// The measures of a larger core would take minutes.
const LARGEST_CORE: i64 = 1 << 20;
const USUAL_TARGET: u32 = 10;

#[derive(clap::Args)]
pub struct Arguments {
    /// Cells in the core
    #[arg(long, value_name = "N", default_value_t = Rules::default().core_size)]
    #[arg(value_parser = value_parser!(u32).range(2..=LARGEST_CORE))]
    core_size: u32,
    /// Patterns that bomb or scan one cell in N [default: 1 to 5, and up to 10 those that divide
    /// the core size]
    #[arg(long = "mod", value_name = "N", value_delimiter = ',', value_parser = value_parser!(u32).range(1..))]
    moduli: Vec<u32>,
    /// Rank by how soon a target of this length is found, and not by the optima measure
    #[arg(long, value_name = "LENGTH", value_parser = value_parser!(u32).range(1..))]
    find: Option<u32>,
    /// How many steps to list for each pattern, and how many imp rings
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = value_parser!(u16).range(1..=1000))]
    top: u16,
    /// How to print the results [default: table]
    #[arg(long, value_enum)]
    format: Option<Format>,
}

#[derive(Serialize)]
struct StepsReport {
    core_size: u32,
    target: u32,
    steps: Vec<Row>,
    rings: Vec<Ring>,
}

#[derive(Serialize)]
struct Row {
    #[serde(rename = "mod")]
    modulus: u32,
    #[serde(flatten)]
    step: Step,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let &Arguments {
        core_size,
        find,
        top,
        ..
    } = arguments;
    let mut moduli = arguments.moduli.clone();
    if moduli.is_empty() {
        moduli.extend(
            (1..=10.min(core_size / 2))
                .filter(|&modulus| modulus <= 5 || core_size.is_multiple_of(modulus)),
        );
    }
    let target = find.unwrap_or(USUAL_TARGET);
    let mut rows = Vec::new();
    for modulus in moduli {
        if modulus > core_size / 2 {
            return Err(usage(format!(
                "mod {modulus} is more than half of a core of {core_size}"
            )));
        }
        let mut steps: Vec<_> = Pattern {
            core_size,
            modulus,
            target,
        }
        .steps()
        .collect();
        steps.sort_by(|a, b| b.optima.total_cmp(&a.optima));
        if find.is_some() {
            steps.sort_by(|a, b| a.find.total_cmp(&b.find));
        }
        rows.extend(
            steps
                .into_iter()
                .take(top.into())
                .map(|step| Row { modulus, step }),
        );
    }
    let rings = rings(core_size).take(top.into()).collect();
    let run = RunOptions {
        format: arguments.format,
        title: None,
        jobs: None,
    };
    StepsReport {
        core_size,
        target,
        steps: rows,
        rings,
    }
    .print(&run)
}

impl Report for StepsReport {
    fn rows(&self) -> &[impl Serialize] {
        &self.steps
    }

    fn write_table(&self, out: &mut dyn Write) -> io::Result<()> {
        let find = format!(">Bombs to find {}", self.target);
        let mut steps = Table::new(&[">Mod", ">Step", ">Optima", &find]);
        for Row { modulus, step } in &self.steps {
            let (optima, find) = (format!("{:.3}", step.optima), format!("{:.1}", step.find));
            steps.row(&[modulus, &step.step, &optima, &find]);
        }
        let mut rings = Table::new(&[">Imps in a ring", ">Step"]);
        for Ring { points, step } in &self.rings {
            rings.row(&[points, step]);
        }
        writeln!(
            out,
            "Steps in a core of {}. A step's negative is as good.\n",
            self.core_size
        )?;
        writeln!(out, "{steps}\n\n{rings}")
    }
}

//! `ferromars bench`

use std::io::{self, Write};

use anyhow::Result;
use ferromars_league::bench::{Bench, Timing, Workload};
use ferromars_league::{Setup, entrants};
use serde::Serialize;

use crate::loading;
use crate::options::{MatchOptions, RunOptions, Seats};
use crate::output::{Report, Table};

const PATHS: &str =
    "Time a round robin of these, under the options, instead of the fixed workloads";

#[derive(clap::Args)]
#[command(
    mut_arg("files", |files| files.value_name("PATH").help(PATHS)),
    mut_arg("jobs", |jobs| jobs.default_value("1").help("Threads to use")),
)]
pub struct Arguments {
    #[command(flatten)]
    paths: Seats,
    #[command(flatten)]
    run: RunOptions,
    #[command(flatten)]
    matches: MatchOptions,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    arguments.run.start_threads()?;
    let options = arguments.matches.to_options()?;
    let entries = entrants::search(&arguments.paths.0, options.machine)?;
    let workloads = if entries.is_empty() {
        Workload::fixed()?
    } else {
        let setup = Setup::from_options(&options, &entries, 2)?;
        let field = loading::load_field(&setup, &entries);
        vec![Workload::round_robin("given", &setup, field)?]
    };
    Bench::run(&workloads)?.print(arguments.run.format)
}

impl Report for Bench {
    fn rows(&self) -> &[impl Serialize] {
        &self.workloads
    }

    fn write_table(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut table = Table::new(&[
            "Workload",
            "Machine",
            ">Instructions",
            ">Seconds",
            ">Million instr./s",
            ">Rounds/s",
        ]);
        for Timing {
            name,
            machine,
            instructions,
            seconds,
            rounds,
            ..
        } in &self.workloads
        {
            let million_rate = format!("{:.0}", *instructions as f64 / 1e6 / seconds);
            let round_rate = format!("{:.0}", *rounds as f64 / seconds);
            table.row(&[
                name,
                machine,
                instructions,
                &format!("{seconds:.3}"),
                &million_rate,
                &round_rate,
            ]);
        }
        writeln!(out, "{table}\n\nsignature {}", self.signature)
    }
}

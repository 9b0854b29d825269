//! What `bench` prints.

use std::io::{self, Write};

use ferromars_asm::text;
use ferromars_benches::{Bench, Finding, Platform, Race};
use serde::Serialize;

use crate::output::{Report, Table};

fn write_platform(out: &mut dyn Write, platform: &Platform) -> io::Result<()> {
    let cpu = text::printable(platform.cpu.as_bytes());
    let lack = if platform.generates_code {
        ""
    } else {
        ", where it cannot generate code"
    };
    writeln!(
        out,
        "ferromars {}, {} engine, on {cpu}{lack}\n",
        platform.version, platform.engine
    )
}

impl Report for Bench {
    fn rows(&self) -> &[impl Serialize] {
        &self.workloads
    }

    fn write_table(&self, out: &mut dyn Write) -> io::Result<()> {
        write_platform(out, &self.platform)?;
        let mut table = Table::new(&[
            "Workload",
            "Machine",
            ">Steps",
            ">CPU seconds",
            ">Spread",
            ">Million steps/s",
            ">Rounds/s",
        ]);
        for timing in &self.workloads {
            table.row(&[
                &timing.name,
                &timing.machine,
                &timing.steps,
                &format!("{:.3}", timing.cpu_seconds),
                &format!("{:.1}%", 100.0 * timing.spread),
                &format!("{:.0}", timing.steps_per_second / 1e6),
                &format!("{:.0}", timing.rounds as f64 / timing.cpu_seconds),
            ]);
        }
        writeln!(out, "{table}\n\nsignature {}", self.signature)
    }
}

impl Report for Race {
    fn rows(&self) -> &[impl Serialize] {
        &self.comparisons
    }

    fn write_table(&self, out: &mut dyn Write) -> io::Result<()> {
        write_platform(out, &self.platform)?;
        for rows in self.comparisons.chunk_by(|a, b| a.rival == b.rival) {
            let mut table = Table::new(&[
                "Workload",
                ">Turns",
                ">Our ms",
                ">Their ms",
                ">Speed",
                "Interval",
                "Verdict",
            ]);
            for row in rows {
                let speed = row.speed;
                let verdict = match speed.verdict {
                    Finding::Faster => "faster",
                    Finding::Slower => "slower",
                    _ => "no difference",
                };
                table.row(&[
                    &row.name,
                    &row.turns,
                    &format!("{:.1}", 1e3 * row.cpu_seconds),
                    &format!("{:.1}", 1e3 * row.rival_cpu_seconds),
                    &format!("{:.3}", speed.speed),
                    &format!("{:.3} to {:.3}", speed.low, speed.high.min(999.0)),
                    &verdict,
                ]);
            }
            let rival = text::printable(rows[0].rival.as_bytes());
            writeln!(out, "Against {rival}:\n{table}\n")?;
        }
        writeln!(
            out,
            "Speed is their CPU time over ours, with its 99.9% interval."
        )
    }
}

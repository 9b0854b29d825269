//! pMARS's scores, and its two ways of printing them.

use std::cmp::Reverse;
use std::io::{self, Write};

use ferromars_asm::mars::{Formula, PMARS_VERSION, Program};
use ferromars_engine::Outcomes;

struct Entry<'a> {
    seat: usize,
    program: &'a Program,
    score: i64,
    /// The rounds that it survived alone, with one other, and so on; and last, those it died in.
    counts: Vec<u32>,
}

impl Entry<'_> {
    fn all_counts(&self) -> String {
        self.counts
            .iter()
            .map(|count| format!(" {count}"))
            .collect()
    }
}

/// The warriors, in the order in which they are printed.
pub struct Results<'a>(Vec<Entry<'a>>);

impl<'a> Results<'a> {
    pub fn new(
        programs: &'a [Program],
        outcomes: &Outcomes,
        formula: &Formula,
        sorted: bool,
    ) -> Self {
        let seats = programs.len();
        let mut entries = Vec::new();
        for (seat, program) in programs.iter().enumerate() {
            let mut counts = vec![0; seats + 1];
            for round in 0..outcomes.rounds() {
                // pMARS counts a lone warrior as a survivor even if it dies.
                let survived = seats == 1 || outcomes.scored(round, seat);
                let others_alive = outcomes.scorers(round).saturating_sub(1);
                counts[if survived { others_alive } else { seats }] += 1;
            }
            let mut score = 0i64;
            for (&count, &points) in counts.iter().zip(formula.points()) {
                score = score.wrapping_add(points.wrapping_mul(i64::from(count)));
            }
            entries.push(Entry {
                seat,
                program,
                score,
                counts,
            });
        }
        if sorted {
            entries.sort_by_key(|entry| Reverse(entry.score));
        }
        Self(entries)
    }

    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        for entry in &self.0 {
            out.write_all(&[entry.program.name(), b" by ", entry.program.author()].concat())?;
            writeln!(out, " scores {}", entry.score)?;
            if self.0.len() > 2 {
                writeln!(out, "  Results:{}", entry.all_counts())?;
            }
        }
        match self.0[0].counts[..] {
            [wins, ties, losses] => writeln!(out, "Results: {wins} {losses} {ties}"),
            _ => Ok(()),
        }
    }

    pub fn write_koth(&self, out: &mut dyn Write) -> io::Result<()> {
        for entry in &self.0 {
            match entry.counts[..] {
                [wins, ties, _] => writeln!(out, "{wins} {ties}")?,
                _ => writeln!(out, "{}{}", entry.score, entry.all_counts())?,
            }
        }
        Ok(())
    }

    /// How many warriors use the p-space of an earlier one. One with no PIN joins a `PIN 0`.
    fn pspace_sharers(&self) -> usize {
        let shares = |entry: &&Entry| {
            let pin = Some(entry.program.pin().unwrap_or(0));
            self.0
                .iter()
                .any(|other| other.seat < entry.seat && other.program.pin() == pin)
        };
        self.0.iter().filter(shares).count()
    }

    /// The exit code that `-Q` asks for.
    pub fn answer(&self, query: u32) -> i64 {
        let printed = |number: u32| self.0.get(number.checked_sub(1)? as usize);
        if let Some(number) = identity(query) {
            return number;
        }
        match query {
            2000 => 1 + self.pspace_sharers() as i64,
            100.. => printed(query - 100).map_or(-1, |entry| entry.seat as i64 + 1),
            _ => printed(query).map_or(-1, |entry| entry.score),
        }
    }
}

/// The answer to a `-Q` that is about the program, and so needs no match: its version, its variant,
/// both in one, and its features.
pub fn identity(query: u32) -> Option<i64> {
    match query {
        1000 => Some(PMARS_VERSION),
        1001 => Some(0),
        1002 => Some(10 * PMARS_VERSION),
        1003 => Some(4),
        _ => None,
    }
}

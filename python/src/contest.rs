//! Loading warriors under some rules, and playing them.

use std::path::PathBuf;

use ferromars_asm::{Assembly, Diagnostic, LoadError, Loader, Severity, Warrior};
use ferromars_engine::tournament::Duel;
use ferromars_engine::{Error, Outcomes, Rounds, Rules, Seed};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use rayon::prelude::*;

use crate::program::Program;
use crate::{rules, statistics, value_error, work};

/// Whether it is an error, its line and column, its message, and all that laid out.
type Note = (bool, Option<usize>, Option<usize>, String, String);

#[pyclass(frozen, module = "ferromars._native")]
pub struct Contest {
    contest: ferromars_engine::Contest,
    seats: usize,
}

fn warriors<'a>(programs: &'a [Bound<'_, Program>]) -> Vec<&'a Warrior> {
    programs.iter().map(|program| &program.get().0).collect()
}

/// Unpacks indices of 32 bits, which must be below `count`.
fn indices(packed: &[u8], count: usize) -> PyResult<Vec<usize>> {
    let index = |&bytes| Some(u32::from_le_bytes(bytes) as usize).filter(|&index| index < count);
    packed
        .as_chunks()
        .0
        .iter()
        .map(index)
        .collect::<Option<_>>()
        .ok_or_else(|| value_error("no such warrior"))
}

fn explain(error: Error, warriors: &[&Warrior]) -> PyErr {
    match error {
        Error::Warrior { index, reason } => value_error(format!(
            "{}: {reason}",
            ferromars_asm::text::printable(warriors[index].name())
        )),
        other => value_error(other),
    }
}

#[pymethods]
impl Contest {
    /// `rounds` is 0 for all, and absent for the usual number.
    #[new]
    fn new(
        preset: &str,
        settings: &Bound<'_, PyDict>,
        rounds: Option<u32>,
        seed: u64,
        pmars_seed: Option<u32>,
        seats: usize,
    ) -> PyResult<Self> {
        let rounds = rounds.map_or(Rounds::Usual, |count| {
            if count == 0 {
                Rounds::All
            } else {
                Rounds::Count(count)
            }
        });
        let seed = pmars_seed.map_or(Seed::Native(seed), Seed::Pmars);
        let contest =
            ferromars_engine::Contest::new(rules::build(preset, settings)?, rounds, seed, seats)
                .map_err(value_error)?;
        Ok(Self { contest, seats })
    }

    fn rounds(&self) -> u32 {
        self.contest.rounds()
    }

    /// Loads `source` as if it were the file at `path`, or else that file.
    fn load(
        &self,
        path: PathBuf,
        source: Option<&[u8]>,
        definitions: Vec<(String, String)>,
    ) -> PyResult<(Option<Program>, Vec<Note>)> {
        let loader = match self.contest.loader() {
            Loader::Mars(assembler) => {
                let defined = definitions.iter().try_fold(
                    assembler.seated(0, self.seats),
                    |assembler, (name, text)| assembler.define(name, text),
                );
                Loader::Mars(defined.map_err(value_error)?)
            }
            other if definitions.is_empty() => other,
            _ => return Err(value_error("only Redcode has constants to define")),
        };
        let loaded: Result<Assembly, LoadError> = source.map_or_else(
            || loader.load(&path),
            |source| loader.load_bytes(&path, source),
        );
        let file = if path.as_os_str().is_empty() {
            "<text>".into()
        } else {
            path.to_string_lossy()
        };
        let note = |found: &Diagnostic| {
            (
                found.severity() == Severity::Error,
                found.line(),
                found.column(),
                found.message().into(),
                found.render(&file, false),
            )
        };
        let notes = loaded
            .as_ref()
            .map_or_else(|error| error.diagnostics(), |assembly| &assembly.warnings)
            .iter()
            .map(note)
            .collect();
        Ok((loaded.ok().map(|assembly| Program(assembly.warrior)), notes))
    }

    /// The built-in warriors that suit the rules.
    fn corpus(&self) -> Vec<Program> {
        let files = match self.contest.rules() {
            Rules::Mars(rules) => ferromars_corpus::for_core_size(rules.core_size),
            Rules::Rvm(_) => ferromars_corpus::RVM,
        };
        let loaded = files
            .iter()
            .filter_map(|file| self.contest.loader().assemble(file.source.as_bytes()).ok());
        loaded
            .map(|assembly| assembly.warrior)
            .filter(|warrior| self.contest.machine().admit(&[warrior]).is_ok())
            .map(Program)
            .collect()
    }

    fn round_robin(&self, programs: Vec<Bound<'_, Program>>) -> PyResult<Vec<u8>> {
        let pairs = self
            .contest
            .round_robin(&warriors(&programs))
            .map_err(value_error)?;
        Ok(pairs
            .into_iter()
            .flatten()
            .flat_map(|index| (index as u32).to_le_bytes())
            .collect())
    }

    /// Checks, before any work is sent away, that these can play this many matches.
    fn admit(&self, programs: Vec<Bound<'_, Program>>, matches: usize) -> PyResult<()> {
        self.contest
            .schedule()
            .check_room(matches)
            .map_err(value_error)?;
        warriors(&programs).iter().try_for_each(|&warrior| {
            self.contest
                .machine()
                .admit(&vec![warrior; self.seats])
                .map_err(|error| explain(error, &vec![warrior; self.seats]))
        })
    }

    /// Plays a match for each line-up, and gives all their outcomes and, if asked, statistics.
    fn play(
        &self,
        py: Python<'_>,
        programs: Vec<Bound<'_, Program>>,
        lineups: &[u8],
        wants_statistics: bool,
        jobs: u16,
    ) -> PyResult<(Vec<u8>, Vec<u8>)> {
        let (warriors, lineups) = (warriors(&programs), indices(lineups, programs.len())?);
        work::run(py, jobs, |monitor| {
            let schedule = self.contest.schedule().monitored(monitor);
            let seated = || {
                lineups.par_chunks(self.seats).map(|lineup| {
                    lineup
                        .iter()
                        .map(|&index| warriors[index])
                        .collect::<Vec<_>>()
                })
            };
            let outcomes: Vec<_> = if self.seats == 2 {
                let duels = schedule
                    .duels(&warriors, lineups.as_chunks().0)
                    .map_err(|error| explain(error, &warriors))?;
                duels.into_iter().map(|duel| duel.outcomes).collect()
            } else {
                seated()
                    .map(|lineup| {
                        schedule
                            .battle(&lineup)
                            .map_err(|error| explain(error, &lineup))
                    })
                    .collect::<PyResult<_>>()?
            };
            let gather = |lineup: Vec<_>| {
                statistics::gather(&self.contest, &lineup, monitor)
                    .map_err(|error| explain(error, &lineup))
            };
            let numbers: Vec<_> = if wants_statistics {
                seated().map(gather).collect::<PyResult<_>>()?
            } else {
                Vec::new()
            };
            Ok((
                outcomes
                    .iter()
                    .flat_map(Outcomes::as_bytes)
                    .copied()
                    .collect(),
                numbers
                    .into_iter()
                    .flatten()
                    .flat_map(i64::to_le_bytes)
                    .collect(),
            ))
        })?
    }

    /// For each match and seat: its wins, ties, losses and points.
    fn tallies(&self, outcomes: &[u8]) -> PyResult<Vec<u8>> {
        let tallies = self
            .unpack(outcomes)?
            .into_iter()
            .flat_map(|outcomes| (0..self.seats).map(move |seat| outcomes.tally(seat)));
        Ok(tallies
            .flat_map(|tally| [tally.wins, tally.ties, tally.losses, tally.points])
            .flat_map(u64::to_le_bytes)
            .collect())
    }

    /// The margins of the first `count` programs' scores in these duels.
    fn margins(
        &self,
        py: Python<'_>,
        programs: Vec<Bound<'_, Program>>,
        pairs: &[u8],
        outcomes: &[u8],
        count: usize,
        jobs: u16,
    ) -> PyResult<Vec<f64>> {
        let (warriors, pairs) = (warriors(&programs), indices(pairs, programs.len())?);
        let duels: Vec<_> = pairs
            .as_chunks()
            .0
            .iter()
            .zip(self.unpack(outcomes)?)
            .map(|(&seats, outcomes)| Duel { seats, outcomes })
            .collect();
        work::run(py, jobs, |_| {
            let standings = self.contest.schedule().standings(&warriors, &duels);
            (0..count.min(warriors.len()))
                .into_par_iter()
                .map(|index| standings.score(index).margin.unwrap_or(f64::NAN))
                .collect()
        })
    }
}

impl Contest {
    fn unpack(&self, outcomes: &[u8]) -> PyResult<Vec<Outcomes>> {
        let rounds = self.contest.rounds();
        let matches = outcomes
            .chunks((self.seats * rounds as usize).div_ceil(8))
            .map(|bytes| Outcomes::from_bytes(self.seats, rounds, bytes));
        matches
            .collect::<Option<_>>()
            .ok_or_else(|| value_error("these are not the outcomes of such matches"))
    }
}

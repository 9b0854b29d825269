//! Some rules, and loading warriors under them.

use std::path::PathBuf;

use ferromars_asm::{Diagnostic, Severity, Warrior};
use ferromars_engine::{Rounds, Seed, Sharing};
use ferromars_league::Setup;
use pyo3::prelude::*;

use crate::program::Program;
use crate::{rules, value_error};

/// Whether it is an error, its line and column, its message, and all that laid out.
type Note = (bool, Option<usize>, Option<usize>, String, String);

/// The setup for matches of a certain number of warriors.
#[pyclass(frozen, module = "ferromars._native")]
pub struct Contest {
    pub setup: Setup,
    pub seats: usize,
}

pub fn warriors<'a>(programs: &'a [Bound<'_, Program>]) -> Vec<&'a Warrior> {
    programs.iter().map(|program| &program.get().0).collect()
}

#[pymethods]
impl Contest {
    /// `rounds` is 0 for all, and absent for the usual number.
    #[new]
    fn new(
        preset: &str,
        settings: &str,
        rounds: Option<u32>,
        seed: u64,
        pmars_seed: Option<u32>,
        seats: usize,
    ) -> PyResult<Self> {
        let rules = rules::build(preset, settings)?;
        let rounds = match rounds {
            None => Rounds::Usual,
            Some(0) => Rounds::All,
            Some(count) => Rounds::Count(count),
        };
        let seed = pmars_seed.map_or(Seed::Native(seed), Seed::Pmars);
        let contest =
            ferromars_engine::Contest::new(rules, rounds, seed, seats).map_err(value_error)?;
        let setup = Setup::new(contest).map_err(value_error)?;
        Ok(Self { setup, seats })
    }

    /// The same, with placements of their own for each match or else for each opponent.
    fn with_own_placements(&self, per_match: bool) -> PyResult<Self> {
        let sharing = if per_match {
            Sharing::PerMatch
        } else {
            Sharing::PerOpponent
        };
        let contest = self.setup.contest().clone().with_sharing(sharing);
        let setup = Setup::new(contest.map_err(value_error)?).map_err(value_error)?;
        Ok(Self {
            setup,
            seats: self.seats,
        })
    }

    fn may_forfeit(&self, programs: Vec<Bound<'_, Program>>) -> Vec<usize> {
        self.setup.contest().may_forfeit(&warriors(&programs))
    }

    fn rounds(&self) -> u32 {
        self.setup.contest().rounds()
    }

    /// Loads `source` as if it were the file at `path`, for one seat.
    fn load(
        &self,
        path: PathBuf,
        source: &[u8],
        definitions: Vec<(String, String)>,
        seat: usize,
    ) -> PyResult<(Option<Program>, Vec<Note>)> {
        let setup = self
            .setup
            .clone()
            .defining(&definitions)
            .map_err(value_error)?;
        let loader = setup.loader_for(seat, self.seats);
        let loaded = loader.load_bytes(&path, source);
        let file = if path.as_os_str().is_empty() {
            "<text>".into()
        } else {
            path.to_string_lossy()
        };
        let note = |found: &Diagnostic| {
            let is_error = found.severity() == Severity::Error;
            (
                is_error,
                found.line(),
                found.column(),
                found.message().into(),
                found.render(&file, false),
            )
        };
        Ok(match loaded {
            Ok(assembly) => (
                Some(Program(assembly.warrior)),
                assembly.warnings.iter().map(note).collect(),
            ),
            Err(error) => (None, error.diagnostics().iter().map(note).collect()),
        })
    }

    /// The built-in warriors that suit the rules.
    fn corpus(&self) -> Vec<Program> {
        let suited = ferromars_corpus::suited_to(self.setup.contest());
        suited
            .into_iter()
            .map(|(_, warrior)| Program(warrior))
            .collect()
    }
}

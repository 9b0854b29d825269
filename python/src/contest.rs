//! Loading warriors under some rules, and playing them.

use std::path::PathBuf;

use ferromars_asm::{Diagnostic, Severity, Warrior, text};
use ferromars_engine::tournament::{Duel, Schedule};
use ferromars_engine::{Deal, Error, Outcomes, Recording, Rounds, Seed, Sharing};
use ferromars_league::Setup;
use pyo3::prelude::*;
use rayon::prelude::*;

use crate::program::Program;
use crate::sampling::{Findings, Goal, Run};
use crate::work::Threads;
use crate::{packing, rules, value_error};

/// Whether it is an error, its line and column, its message, and all that laid out.
type Note = (bool, Option<usize>, Option<usize>, String, String);

/// What a caller wants of some matches, besides their outcomes.
#[derive(FromPyObject)]
pub struct Wishes {
    /// The names of the statistics.
    statistics: Vec<String>,
    play_on: bool,
    /// The positions and the first mover of each round, unless the seed deals them.
    deals: Vec<(Vec<u32>, usize)>,
}

impl Wishes {
    fn recording(&self) -> Option<Recording> {
        let mut recording = Recording::default();
        recording.counts_activity = self.statistics.iter().any(|name| name != "death_cycle");
        recording.plays_on = self.play_on;
        (!self.statistics.is_empty()).then_some(recording)
    }
}

/// The setup for matches of a certain number of warriors.
#[pyclass(frozen, module = "ferromars._native")]
pub struct Contest {
    pub setup: Setup,
    seats: usize,
}

fn warriors<'a>(programs: &'a [Bound<'_, Program>]) -> Vec<&'a Warrior> {
    programs.iter().map(|program| &program.get().0).collect()
}

/// Names the warrior that an error is about.
pub fn explain(error: Error, warriors: &[&Warrior]) -> PyErr {
    match error {
        Error::Warrior { index, reason } => value_error(format!(
            "{}: {reason}",
            text::printable(warriors[index].name())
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

    /// The line-ups of a tournament.
    fn round_robin(&self, programs: Vec<Bound<'_, Program>>) -> PyResult<Vec<u8>> {
        let pairs = self.setup.contest().round_robin(&warriors(&programs));
        Ok(packing::pack_indices(&pairs.map_err(value_error)?))
    }

    /// The line-ups of a benchmark, in a list of the candidates and then the opponents.
    fn gauntlet(&self, candidates: usize, opponents: usize) -> PyResult<Vec<u8>> {
        let pairs = self
            .setup
            .contest()
            .schedule()
            .gauntlet_pairs(candidates, opponents);
        Ok(packing::pack_indices(&pairs.map_err(value_error)?))
    }

    /// Checks, before any work is sent away, that these can play this many matches.
    fn admit(&self, programs: Vec<Bound<'_, Program>>, matches: usize) -> PyResult<()> {
        let contest = self.setup.contest();
        contest
            .schedule()
            .check_room(matches)
            .map_err(value_error)?;
        for warrior in warriors(&programs) {
            let copies = vec![warrior; self.seats];
            contest
                .machine()
                .admit(&copies)
                .map_err(|error| explain(error, &copies))?;
        }
        Ok(())
    }

    /// Plays a match for each line-up, and gives all their outcomes and, if asked, statistics.
    fn play(
        &self,
        py: Python<'_>,
        programs: Vec<Bound<'_, Program>>,
        lineups: &[u8],
        wishes: Wishes,
        threads: &Threads,
    ) -> PyResult<(Vec<u8>, Vec<u8>)> {
        let warriors = warriors(&programs);
        let indices = packing::unpack_indices(lineups, programs.len())?;
        let lineups: Vec<_> = indices.chunks(self.seats).collect();
        let recording = wishes.recording();
        let deal = |(positions, first_mover)| Deal::new(positions, first_mover);
        let deals: Vec<_> = wishes.deals.into_iter().map(deal).collect();
        let played = threads.run(py, self.setup.contest(), |contest, monitor| {
            let mut schedule = contest.schedule().monitored(monitor);
            if !deals.is_empty() {
                schedule = schedule.placed(&deals);
            }
            play_and_pack(&schedule, &warriors, &lineups, recording)
        })?;
        played.map_err(|error| explain(error, &warriors))
    }

    /// Samples the first `candidates` against the rest, or with none a round robin.
    fn sample(
        &self,
        py: Python<'_>,
        programs: Vec<Bound<'_, Program>>,
        candidates: usize,
        goal: Goal,
        parcels: Option<Py<PyAny>>,
        threads: &Threads,
    ) -> PyResult<Findings> {
        let warriors = &warriors(&programs);
        let run = Run {
            warriors,
            candidates: candidates.min(warriors.len()),
            goal,
            parcels,
        };
        threads.run(py, self.setup.contest(), |contest, monitor| {
            run.play(contest, monitor)
        })?
    }

    /// A worker's part in a sampled run.
    fn play_parcel(
        &self,
        py: Python<'_>,
        programs: Vec<Bound<'_, Program>>,
        common: &[u8],
        parcel: &[u8],
        threads: &Threads,
    ) -> PyResult<Vec<u8>> {
        let warriors = warriors(&programs);
        let played = threads.run(py, self.setup.contest(), |contest, monitor| {
            contest.play_parcel(&warriors, common, parcel, monitor)
        })?;
        played.map_err(|error| explain(error, &warriors))
    }

    /// For each match and seat: its wins, ties, losses and points.
    fn tallies(&self, outcomes: &[u8]) -> PyResult<Vec<u8>> {
        let matches = packing::unpack_outcomes(outcomes, self.seats, self.rounds())?;
        Ok(packing::pack_tallies(&matches))
    }

    /// The scores and margins of the first `count` programs in these duels.
    fn scores(
        &self,
        py: Python<'_>,
        programs: Vec<Bound<'_, Program>>,
        pairs: &[u8],
        outcomes: &[u8],
        count: usize,
        threads: &Threads,
    ) -> PyResult<(Vec<f64>, Vec<f64>)> {
        let warriors = warriors(&programs);
        let indices = packing::unpack_indices(pairs, programs.len())?;
        let matches = packing::unpack_outcomes(outcomes, 2, self.rounds())?;
        let mut duels = Vec::new();
        for (&seats, outcomes) in indices.as_chunks().0.iter().zip(matches) {
            duels.push(Duel { seats, outcomes });
        }
        threads.run(py, self.setup.contest(), |contest, _| {
            let standings = contest.schedule().standings(&warriors, &duels);
            let scores = (0..count.min(warriors.len()))
                .into_par_iter()
                .map(|index| standings.score(index));
            scores
                .map(|score| (score.value(), score.margin.unwrap_or(f64::NAN)))
                .unzip()
        })
    }
}

/// The packed outcomes of each line-up, and its packed statistics if there is a `recording`.
fn play_and_pack(
    schedule: &Schedule,
    warriors: &[&Warrior],
    lineups: &[&[usize]],
    recording: Option<Recording>,
) -> Result<(Vec<u8>, Vec<u8>), Error> {
    // Records are larger than what is packed from them, so only these many matches' are held.
    const MATCHES_AT_ONCE: usize = 4096;
    let mut outcomes = Vec::new();
    let mut statistics = Vec::new();
    let Some(recording) = recording else {
        for played in schedule.matches(warriors, lineups)? {
            outcomes.extend_from_slice(played.as_bytes());
        }
        return Ok((outcomes, statistics));
    };
    for batch in lineups.chunks(MATCHES_AT_ONCE) {
        for records in schedule.records(warriors, batch, recording)? {
            outcomes.extend_from_slice(Outcomes::of_records(batch[0].len(), &records).as_bytes());
            statistics.extend(packing::pack_statistics(&records));
        }
    }
    Ok((outcomes, statistics))
}

//! The jobs that play matches, and what they find.

use std::path::PathBuf;

use ferromars_asm::text;
use ferromars_engine::scoring::{Aim, Budget, Lineups, Rank, Tournament, Verdict};
use ferromars_engine::{Deal, Recording, Tally};
use pyo3::prelude::*;

use crate::contest::{Contest, warriors};
use crate::job::{Job, Kind};
use crate::program::Program;
use crate::threads::Threads;
use crate::{time_limit, value_error};

/// Python's `Wishes`.
#[derive(FromPyObject)]
pub struct Wishes {
    statistics: Vec<String>,
    play_on: bool,
    deals: Vec<Vec<(Vec<u32>, usize)>>,
}

/// Python's `Goal`.
#[derive(FromPyObject)]
pub struct Goal {
    margin: Option<f64>,
    time: Option<f64>,
    until_decided: bool,
    rank: bool,
    db: Option<PathBuf>,
}

/// What some duels have found, as a dictionary.
#[derive(IntoPyObject)]
pub struct Findings {
    /// By candidate, or in a round robin by warrior.
    scores: Vec<f64>,
    margins: Vec<f64>,
    /// For each duel, its two warriors and then the first one's [`counts`].
    duels: Vec<u8>,
    /// By candidate: its rank, its best and worst, and the last.
    places: Vec<[usize; 4]>,
    verdict: Option<&'static str>,
    sampled: bool,
    trouble: Option<String>,
}

#[pymethods]
impl Job {
    /// The first `candidates` against the rest, one by one or in a `melee`; or else a round robin.
    #[staticmethod]
    fn scoring(
        contest: &Contest,
        programs: Vec<Bound<'_, Program>>,
        candidates: Option<usize>,
        melee: bool,
        goal: Goal,
        wishes: Wishes,
        threads: &Threads,
    ) -> PyResult<Self> {
        let warriors = warriors(&programs);
        let seats = contest.seats;
        let contest = contest
            .setup
            .contest()
            .clone()
            .with_scorers(threads.scorers.clone());
        for &warrior in &warriors {
            let name = text::printable(warrior.name());
            let admitted = contest.arena().admit(&vec![warrior; seats]);
            admitted.map_err(|error| value_error(format!("{name}: {error}")))?;
        }
        let aim = Aim {
            margin: goal.margin,
            budget: goal.time.map(time_limit).transpose()?.map(Budget::Time),
            until_decided: goal.until_decided,
            rank: goal.rank,
            ..Aim::default()
        };
        let made = match candidates {
            Some(count) if melee || count == 0 => {
                let lineup = |own| Vec::from_iter([own].into_iter().chain(count..warriors.len()));
                let matches = contest.matches(&warriors, Lineups::listed((0..count).map(lineup)));
                matches.map(|matches| Box::new(matches) as Box<dyn Tournament>)
            }
            _ => contest.tournament(&warriors, candidates.unwrap_or(0), aim),
        };
        let mut tournament = made.map_err(value_error)?;
        if let Some(matches) = tournament.as_matches() {
            let deal = |(positions, first_mover)| Deal::new(positions, first_mover);
            let list = |deals: Vec<_>| deals.into_iter().map(deal).collect();
            matches.deals = wishes.deals.into_iter().map(list).collect();
            matches.recording = (!wishes.statistics.is_empty()).then_some(Recording {
                counts_activity: wishes.statistics.iter().any(|name| name != "death_cycle"),
                plays_on: wishes.play_on,
            });
        }
        Ok(Self {
            store: goal.db,
            ..Self::new(Kind::Tournament(tournament))
        })
    }

    fn findings(&mut self, py: Python<'_>, threads: &Threads) -> PyResult<Findings> {
        let trouble = self.trouble.take();
        let tournament = &*self.tournament()?;
        let scores = threads.run(py, |_| tournament.scores())?;
        let duel = |(seats, tally): ([usize; 2], Tally)| {
            seats
                .map(|seat| seat as u64)
                .into_iter()
                .chain(counts(tally))
        };
        let ranks = (0..tournament.roster().candidates).filter_map(|own| tournament.rank(own));
        let place = |it: Rank| [it.rank, it.best_rank, it.worst_rank, it.last_rank];
        Ok(Findings {
            scores: scores.iter().map(|score| score.mean).collect(),
            margins: scores
                .iter()
                .map(|score| score.margin.unwrap_or(f64::NAN))
                .collect(),
            duels: tournament
                .duels()
                .flat_map(duel)
                .flat_map(u64::to_le_bytes)
                .collect(),
            places: ranks.map(place).collect(),
            verdict: tournament.verdict().map(|verdict| match verdict {
                Verdict::Better => "better",
                Verdict::Level => "level",
                Verdict::Undecided => "undecided",
            }),
            sampled: tournament.sampling().is_some_and(|summary| !summary.exact),
            trouble,
        })
    }

    /// Of matches of any size: the bits of who scored in each round, and each seat's [`counts`].
    fn outcomes(&mut self) -> PyResult<(Vec<u8>, Vec<u8>)> {
        let (mut bits, mut tallies) = (Vec::new(), Vec::new());
        for outcomes in self
            .tournament()?
            .as_matches()
            .iter()
            .flat_map(|it| it.outcomes())
        {
            bits.extend(outcomes.as_bytes());
            let numbers = (0..outcomes.seats()).flat_map(|seat| counts(outcomes.tally(seat)));
            tallies.extend(numbers.flat_map(u64::to_le_bytes));
        }
        Ok((bits, tallies))
    }

    fn statistics(&self) -> &[u8] {
        &self.statistics
    }
}

impl Job {
    fn tournament(&mut self) -> PyResult<&mut (dyn Tournament + 'static)> {
        match &mut self.kind {
            Kind::Tournament(tournament) => Ok(&mut **tournament),
            _ => Err(value_error("a search is no tournament")),
        }
    }
}

fn counts(tally: Tally) -> [u64; 4] {
    [tally.wins, tally.ties, tally.losses, tally.points]
}

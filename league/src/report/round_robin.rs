//! The report of a tournament, in which every warrior meets every other.

use ferromars_engine::Contest;
use ferromars_engine::sampling::{Helpers, Sampler};
use ferromars_engine::tournament::{Crosstable, Schedule};

use rayon::prelude::*;
use serde::{Serialize, Serializer};

use super::{Header, MatchSeeds, Results, Scored, Standing, rank};
use crate::entrants::warriors;
use crate::{Entrant, Error, Field, Result, Sampling, Skipped};

/// A finished round robin.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct RoundRobin {
    /// How it was played.
    #[serde(flatten)]
    pub header: Header,
    /// Best first. Of equal scores, the earlier entrant ranks higher.
    pub standings: Vec<Standing>,
    /// Every match.
    pub matches: Matches,
    /// The files that took no part.
    pub skipped: Vec<Skipped>,
}

impl RoundRobin {
    /// Plays every pair of a field, on one of the contest's schedules.
    ///
    /// # Errors
    /// If a pair cannot play, or the run is cancelled.
    pub fn play(contest: &Contest, schedule: &Schedule, field: Field) -> Result<Self> {
        let Field { entrants, skipped } = field;
        let warriors = warriors(&entrants);
        let crosstable = schedule
            .round_robin(&warriors)
            .map_err(|error| Error::blaming(error, &entrants))?;

        let standings = schedule.final_standings(&warriors, &crosstable);
        let score = |index: usize| Scored::from(standings.score(index));
        let scores: Vec<_> = (0..entrants.len()).into_par_iter().map(score).collect();
        let seeds = MatchSeeds::new(contest, &entrants);
        let matches = Matches::new(&entrants, Played::All(crosstable, Box::new(seeds)));
        Ok(Self {
            header: Header::new(contest),
            standings: rank(&entrants, &scores),
            matches,
            skipped,
        })
    }

    /// Scores a field by sampling. In a large one, a pair may never come to play.
    ///
    /// # Errors
    /// If `sampling` does not suit a round robin, or as for [`Sampling::run`].
    pub fn sample(
        contest: &Contest,
        sampling: &Sampling,
        helpers: Helpers,
        field: Field,
    ) -> Result<Self> {
        let Field { entrants, skipped } = field;
        let sampler = Sampler::round_robin(contest, &warriors(&entrants), sampling.aim())
            .map_err(Error::usage)?;
        let run = sampling
            .run(sampler, helpers)
            .map_err(|error| Error::blaming(error, &entrants))?;

        let score = |index: usize| Scored::of_sampled(run.estimates.score(index));
        let scores: Vec<_> = (0..entrants.len()).into_par_iter().map(score).collect();
        let played = run.estimates.matches();
        let played = played.map(|(seats, tally)| (seats, tally.into())).collect();
        Ok(Self {
            header: Header::of_sampled(contest, &run),
            standings: rank(&entrants, &scores),
            matches: Matches::new(&entrants, Played::Sampled(played)),
            skipped,
        })
    }
}

/// The matches of a round robin. In JSON each has the files `a` and `b`, the results of `a`, and
/// its `seed` if it has its own.
#[derive(Clone, Debug)]
pub struct Matches {
    /// By entrant. There may be millions of matches, so none has a copy of its own.
    files: Vec<String>,
    played: Played,
}

#[derive(Clone, Debug)]
enum Played {
    All(Crosstable, Box<MatchSeeds>),
    Sampled(Vec<([usize; 2], Results)>),
}

impl Matches {
    fn new(entrants: &[Entrant], played: Played) -> Self {
        let files = entrants.iter().map(|entrant| entrant.file.clone());
        Self {
            files: files.collect(),
            played,
        }
    }

    /// How many were played.
    pub fn count(&self) -> usize {
        match &self.played {
            Played::All(crosstable, _) => crosstable.matches(),
            Played::Sampled(results) => results.len(),
        }
    }

    /// For each match, its [entrants](Standing::entrant) as they were seated, and the first one's
    /// results.
    pub fn iter(&self) -> Box<dyn Iterator<Item = ([usize; 2], Results)> + '_> {
        match &self.played {
            Played::All(crosstable, _) => {
                let tallies = crosstable.tallies();
                Box::new(tallies.map(|(seats, tally)| (seats, tally.into())))
            }
            Played::Sampled(results) => Box::new(results.iter().copied()),
        }
    }

    /// Each match twice, once from either side: an entrant, its opponent, and the entrant's results.
    pub fn from_both_sides(&self) -> impl Iterator<Item = (usize, usize, Results)> {
        self.iter()
            .flat_map(|([a, b], results)| [(a, b, results), (b, a, results.reversed())])
    }
}

impl Serialize for Matches {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Row<'a> {
            a: &'a str,
            b: &'a str,
            #[serde(flatten)]
            results: Results,
            #[serde(skip_serializing_if = "Option::is_none")]
            seed: Option<u64>,
        }
        let row = |([a, b], results): ([usize; 2], Results)| Row {
            a: &self.files[a],
            b: &self.files[b],
            results,
            seed: match &self.played {
                Played::All(_, seeds) => seeds.of([a, b]),
                Played::Sampled(_) => None,
            },
        };
        serializer.collect_seq(self.iter().map(row))
    }
}

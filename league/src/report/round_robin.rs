//! The report of a tournament, in which every warrior meets every other.

use ferromars_engine::Contest;
use ferromars_engine::tournament::Schedule;
use rayon::prelude::*;
use serde::{Serialize, Serializer};

use super::{Header, Results, Scored, Standing, rank};
use crate::entrants::warriors;
use crate::{Error, Field, Result, Skipped};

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
        let pairs = contest.round_robin(&warriors)?;
        let duels = schedule
            .duels(&warriors, &pairs)
            .map_err(|error| Error::blaming(error, &entrants))?;

        let standings = schedule.standings(&warriors, &duels);
        let score = |index: usize| Scored::from(standings.score(index));
        let scores: Vec<_> = (0..entrants.len()).into_par_iter().map(score).collect();
        let matches = Matches {
            files: entrants
                .iter()
                .map(|entrant| entrant.file.clone())
                .collect(),
            results: duels
                .iter()
                .map(|duel| (duel.seats, duel.outcomes.tally(0).into()))
                .collect(),
        };
        Ok(Self {
            header: Header::new(contest),
            standings: rank(&entrants, &scores),
            matches,
            skipped,
        })
    }
}

/// The matches of a round robin. In JSON each has the files `a` and `b`, and the results of `a`.
#[derive(Clone, Debug)]
pub struct Matches {
    /// By entrant. There may be millions of matches, so none has a copy of its own.
    files: Vec<String>,
    results: Vec<([usize; 2], Results)>,
}

impl Matches {
    /// For each match, its [entrants](Standing::entrant) as they were seated, and the first one's
    /// results.
    pub fn as_slice(&self) -> &[([usize; 2], Results)] {
        &self.results
    }

    /// Each match twice, once from either side: an entrant, its opponent, and the entrant's results.
    pub fn from_both_sides(&self) -> impl Iterator<Item = (usize, usize, Results)> {
        self.results
            .iter()
            .flat_map(|&([a, b], results)| [(a, b, results), (b, a, results.reversed())])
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
        }
        let row = |&([a, b], results): &([usize; 2], Results)| Row {
            a: &self.files[a],
            b: &self.files[b],
            results,
        };
        serializer.collect_seq(self.results.iter().map(row))
    }
}

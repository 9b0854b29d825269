//! The report of a tournament, in which every warrior meets every other.

use ferromars_asm::Warrior;
use ferromars_engine::Contest;
use ferromars_engine::sampling::{Estimates, Helpers, Sampler};
use ferromars_engine::tournament::{Crosstable, Schedule};

use rayon::prelude::*;
use serde::{Serialize, Serializer};

use super::{Header, MatchSeeds, Results, Scored, Standing, rank, sampled_scores};
use crate::entrants::warriors;
use crate::scoring::Evidence;
use crate::{Entrant, Error, Field, Result, Sampling, Scoring, Skipped};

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
        Self::play_scored(contest, schedule, field, Scoring::default())
    }

    /// As [`Self::play`], under a hill's customs.
    ///
    /// # Errors
    /// The same.
    pub fn play_scored(
        contest: &Contest,
        schedule: &Schedule,
        field: Field,
        scoring: Scoring,
    ) -> Result<Self> {
        let Field { entrants, skipped } = field;
        let warriors = warriors(&entrants);
        let blame = |error| Error::blaming(error, &entrants);
        let crosstable = schedule.round_robin(&warriors).map_err(blame)?;
        let self_fights = if scoring.has_self_fights {
            play_self_fights(schedule, &warriors)?
        } else {
            Vec::new()
        };

        let standings = schedule.final_standings(&warriors, &crosstable);
        let evidence = Evidence {
            against: &|warrior, wanted| standings.score_against(warrior, wanted).into(),
            self_fights: &self_fights,
        };
        let everybody: Vec<_> = (0..entrants.len()).collect();
        let scores = scoring.scores(&everybody, &evidence);
        let seeds = MatchSeeds::new(contest, &entrants);
        let played = Played::All(crosstable, Box::new(seeds));
        Ok(Self {
            header: Header::new(contest).scored(scoring),
            standings: rank(&entrants, &scores),
            matches: Matches::new(&entrants, played, &self_fights),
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
        scoring: Scoring,
    ) -> Result<Self> {
        let Field { entrants, skipped } = field;
        let warriors = warriors(&entrants);
        let blame = |error| Error::blaming(error, &entrants);
        let sampler =
            Sampler::round_robin(contest, &warriors, sampling.aim()).map_err(Error::usage)?;
        let self_fights = sampling.self_fights(scoring, contest, &warriors, helpers)?;

        let everybody: Vec<_> = (0..entrants.len()).collect();
        let scores_of = |estimates: &Estimates| {
            if scoring != Scoring::default() {
                return sampled_scores(scoring, &everybody, estimates, &self_fights);
            }
            let score = |&index: &usize| Scored::of_sampled(estimates.score(index));
            everybody.par_iter().map(score).collect()
        };
        let run = sampling
            .run_for(sampler, helpers, &scores_of)
            .map_err(blame)?;

        let played = run.estimates.matches();
        let played = played.map(|(seats, tally)| (seats, tally.into())).collect();
        Ok(Self {
            header: Header::of_sampled(contest, &run).scored(scoring),
            standings: rank(&entrants, &scores_of(&run.estimates)),
            matches: Matches::new(&entrants, Played::Sampled(played), &self_fights),
            skipped,
        })
    }
}

/// Each warrior's score against a copy of itself.
fn play_self_fights(schedule: &Schedule, warriors: &[&Warrior]) -> Result<Vec<Scored>> {
    let count = warriors.len();
    let with_copies = warriors.repeat(2);
    let pairs: Vec<_> = (0..count).map(|index| [index, count + index]).collect();
    let duels = schedule.duels(&with_copies, &pairs)?;
    let standings = schedule.standings(&with_copies, &duels);
    Ok((0..count)
        .map(|index| standings.score(index).into())
        .collect())
}

/// The matches of a round robin. In JSON each has the files `a` and `b`, the results of `a`, and
/// its `seed` if it has its own.
#[derive(Clone, Debug)]
pub struct Matches {
    /// By entrant. There may be millions of matches, so none has a copy of its own.
    files: Vec<String>,
    played: Played,
    /// By entrant, if there were any.
    self_fights: Vec<Results>,
}

#[derive(Clone, Debug)]
enum Played {
    All(Crosstable, Box<MatchSeeds>),
    Sampled(Vec<([usize; 2], Results)>),
}

impl Matches {
    fn new(entrants: &[Entrant], played: Played, self_fights: &[Scored]) -> Self {
        let files = entrants.iter().map(|entrant| entrant.file.clone());
        Self {
            files: files.collect(),
            played,
            self_fights: self_fights.iter().map(|scored| scored.results).collect(),
        }
    }

    /// How many were played.
    pub fn count(&self) -> usize {
        let between_two = match &self.played {
            Played::All(crosstable, _) => crosstable.matches(),
            Played::Sampled(results) => results.len(),
        };
        between_two + self.self_fights.len()
    }

    /// For each match, its [entrants](Standing::entrant) as they were seated, and the first one's
    /// results.
    pub fn iter(&self) -> Box<dyn Iterator<Item = ([usize; 2], Results)> + '_> {
        let self_fights = self.self_fights.iter().enumerate();
        let self_fights = self_fights.map(|(entrant, &results)| ([entrant; 2], results));
        match &self.played {
            Played::All(crosstable, _) => {
                let tallies = crosstable.tallies();
                Box::new(
                    tallies
                        .map(|(seats, tally)| (seats, tally.into()))
                        .chain(self_fights),
                )
            }
            Played::Sampled(results) => Box::new(results.iter().copied().chain(self_fights)),
        }
    }

    /// Each match once from either side: an entrant, its opponent, and the entrant's results. A
    /// self-fight has only the one.
    pub fn from_both_sides(&self) -> impl Iterator<Item = (usize, usize, Results)> {
        self.iter().flat_map(|([a, b], results)| {
            let reversed = (a != b).then(|| (b, a, results.reversed()));
            std::iter::once((a, b, results)).chain(reversed)
        })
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

//! The report of a tournament, in which every warrior meets every other.

use std::sync::Arc;

use ferromars_engine::job::Driver;
use ferromars_engine::scoring::{Aim, Tournament};
use ferromars_engine::{Contest, Tally};
use serde::{Serialize, Serializer};

use super::{Header, Identity, Standing, play, rank, seed_to_show};
use crate::{Entrants, Result, Skipped};

/// A finished round robin.
#[derive(Clone, Debug, Serialize)]
pub struct RoundRobin {
    /// How it was played.
    #[serde(flatten)]
    pub header: Header,
    /// Best first. Of equal scores, the earlier entrant ranks higher.
    pub standings: Vec<Standing>,
    /// Every match.
    pub matches: Duels,
    /// The files that took no part.
    pub skipped: Vec<Skipped>,
}

impl RoundRobin {
    /// Plays every pair of a field, or samples them if that is the `aim`.
    ///
    /// # Errors
    /// If the aim does not suit a round robin, a pair cannot play, or fixed rounds are cancelled.
    pub fn play(contest: &Contest, field: Entrants, aim: Aim, driver: &Driver) -> Result<Self> {
        let Entrants { entrants, skipped } = field;
        let tournament = play(contest, &entrants, 0, aim, driver)?;
        Ok(Self {
            header: Header::of(&*tournament),
            standings: rank(&entrants, &*tournament),
            matches: Duels {
                files: entrants.into_iter().map(|entrant| entrant.file).collect(),
                tournament: tournament.into(),
            },
            skipped,
        })
    }

    /// One [entrant](Standing::entrant)'s results against each other, in the order of the standings.
    pub fn results_of(&self, entrant: usize) -> Vec<(Identity, Tally)> {
        let against = |standing: &Standing| {
            let score = self
                .matches
                .tournament
                .score_against(entrant, &|other| other == standing.entrant);
            (score.results().rounds() > 0).then(|| (standing.identity.clone(), score.results()))
        };
        self.standings.iter().filter_map(against).collect()
    }
}

/// The matches of a round robin. In JSON each has the files `a` and `b`, the results of `a`, and
/// its `seed` if it has its own.
#[derive(Clone, Debug)]
pub struct Duels {
    /// By entrant. There may be millions of matches, so none has a copy of its own.
    files: Vec<String>,
    tournament: Arc<dyn Tournament>,
}

impl Duels {
    /// How many were played.
    pub fn count(&self) -> usize {
        self.tournament.duels().count()
    }

    /// Each match once from either side: an [entrant](Standing::entrant), its opponent, and the
    /// entrant's results. A self-fight has only the one.
    pub fn from_both_sides(&self) -> impl Iterator<Item = (usize, usize, Tally)> {
        self.tournament.duels().flat_map(|([a, b], results)| {
            let reversed = (a != b).then(|| (b, a, results.reversed()));
            std::iter::once((a, b, results)).chain(reversed)
        })
    }
}

impl Serialize for Duels {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Row<'a> {
            a: &'a str,
            b: &'a str,
            #[serde(flatten)]
            results: Tally,
            #[serde(skip_serializing_if = "Option::is_none")]
            seed: Option<u64>,
        }
        let row = |([a, b], results): ([usize; 2], Tally)| Row {
            a: &self.files[a],
            b: &self.files[b],
            results,
            seed: seed_to_show(&*self.tournament, [a, b]),
        };
        serializer.collect_seq(self.tournament.duels().map(row))
    }
}

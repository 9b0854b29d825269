//! The report of some candidates, each scored against the same opponents.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use ferromars_asm::text::counted;
use ferromars_engine::Contest;
use ferromars_engine::tournament::{Duel, Schedule, Standings};
use serde::Serialize;

use super::{Header, Identity, Results, Scored, Standing, rank};
use crate::entrants::warriors;
use crate::{Entrant, Error, Field, Result, Skipped, file};

/// Candidates' scores against a benchmark.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Benchmark {
    /// How it was played.
    #[serde(flatten)]
    pub header: Header,
    /// The candidates, in the order given.
    pub warriors: Vec<Candidate>,
    /// The best against the next, if there are several.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub comparison: Option<Comparison>,
    /// The opponents' files that took no part.
    pub skipped: Vec<Skipped>,
    /// The candidates again, best first.
    #[serde(skip)]
    pub ranking: Vec<Standing>,
}

/// One candidate's results.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Candidate {
    /// Who it is.
    #[serde(flatten)]
    pub identity: Identity,
    /// Against all opponents.
    #[serde(flatten)]
    pub scored: Scored,
    /// Against each subfolder of opponents, if there are several.
    pub groups: Vec<Group>,
    /// Against each opponent.
    pub opponents: Vec<Opponent>,
}

/// A candidate's results against one subfolder of opponents.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Group {
    /// The subfolder.
    pub group: String,
    /// The candidate's score there.
    #[serde(flatten)]
    pub scored: Scored,
}

/// A candidate's results against one opponent.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Opponent {
    /// The opponent's path.
    pub file: String,
    /// The opponent's name.
    pub name: String,
    /// The opponent's [group](Group).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub group: Option<String>,
    /// The candidate's points per 100 rounds.
    pub score: f64,
    /// The candidate's wins, ties and losses.
    #[serde(flatten)]
    pub results: Results,
}

/// Whether the best candidate is really better than the next.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// The file with the highest score.
    pub best: String,
    /// The file with the next.
    pub next: String,
    /// How far apart those are.
    pub difference: f64,
    /// The margin of that difference.
    pub margin: Option<f64>,
    /// Whether the difference is too large to be chance.
    pub significant: bool,
}

impl Benchmark {
    /// Plays each candidate against each opponent, on one of the contest's schedules. `roots` are
    /// the paths that the opponents were found under, which groups are named from.
    ///
    /// # Errors
    /// If there is no opponent, a pair cannot play, or the run is cancelled.
    pub fn play(
        contest: &Contest,
        schedule: &Schedule,
        candidates: &[Entrant],
        opponents: Field,
        roots: &[PathBuf],
    ) -> Result<Self> {
        opponents.check_has_an_opponent()?;
        let Field {
            entrants: opponents,
            skipped,
        } = opponents;
        let everyone = [candidates, &opponents].concat();
        let played = schedule.gauntlet(&warriors(candidates), &warriors(&opponents));
        let (warriors, duels) = played.map_err(|error| Error::blaming(error, &everyone))?;

        let results = Gauntlet {
            everyone: &everyone,
            first_opponent: candidates.len(),
            groups: groups(&opponents, roots),
            standings: schedule.standings(&warriors, &duels),
        };
        let mut rows = Vec::new();
        for (index, duels) in duels.chunks(opponents.len()).enumerate() {
            rows.push(results.candidate(index, duels));
        }
        let scores: Vec<_> = rows.iter().map(|row| row.scored).collect();
        let ranking = rank(candidates, &scores);
        Ok(Self {
            header: Header::new(contest),
            warriors: rows,
            comparison: results.comparison(&ranking),
            skipped,
            ranking,
        })
    }

    /// The opponents, with the first candidate's results.
    pub fn opponents(&self) -> &[Opponent] {
        self.warriors.first().map_or(&[], |first| &first.opponents)
    }

    /// A line that says what was played.
    pub fn summary(&self) -> String {
        format!(
            "{}: {}",
            counted(self.opponents().len(), "opponent"),
            self.header
        )
    }
}

/// The duels that have been played, and who played them.
struct Gauntlet<'a> {
    /// The candidates, and then the opponents.
    everyone: &'a [Entrant],
    first_opponent: usize,
    /// By opponent, or empty if there are no groups.
    groups: Vec<String>,
    standings: Standings<'a>,
}

impl Gauntlet<'_> {
    fn group_of(&self, entrant: usize) -> Option<&String> {
        self.groups.get(entrant - self.first_opponent)
    }

    fn candidate(&self, index: usize, duels: &[Duel]) -> Candidate {
        let mut groups = Vec::new();
        for name in BTreeSet::from_iter(&self.groups) {
            let score = self
                .standings
                .score_against(index, |other| self.group_of(other) == Some(name));
            groups.push(Group {
                group: name.clone(),
                scored: score.into(),
            });
        }
        let mut opponents = Vec::new();
        for duel in duels {
            let Identity { file, name, .. } = (&self.everyone[duel.seats[1]]).into();
            let group = self.group_of(duel.seats[1]).cloned();
            let tally = duel.outcomes.tally(0);
            opponents.push(Opponent {
                file,
                name,
                group,
                score: tally.score(),
                results: tally.into(),
            });
        }
        Candidate {
            identity: (&self.everyone[index]).into(),
            scored: self.standings.score(index).into(),
            groups,
            opponents,
        }
    }

    fn comparison(&self, ranking: &[Standing]) -> Option<Comparison> {
        let [best, next] = ranking.first_chunk()?;
        let difference = best.scored.score - next.scored.score;
        let margin = self.standings.margin_between(best.entrant, next.entrant);
        Some(Comparison {
            best: best.identity.file.clone(),
            next: next.identity.file.clone(),
            difference,
            margin,
            significant: margin.is_some_and(|margin| difference > margin),
        })
    }
}

/// Each opponent's subfolder, unless that would make only one group.
fn groups(opponents: &[Entrant], roots: &[PathBuf]) -> Vec<String> {
    let mut groups = Vec::new();
    for opponent in opponents {
        let mut folder = opponent.path.parent().unwrap_or(Path::new(""));
        if let [root] = roots {
            folder = folder.strip_prefix(root).unwrap_or(folder);
        }
        let name = file::name(folder);
        groups.push(if name.is_empty() { ".".into() } else { name });
    }
    if groups.iter().all(|group| *group == groups[0]) {
        groups.clear();
    }
    groups
}

//! The report of some candidates, each scored against the same opponents.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use ferromars_asm::text::counted;
use ferromars_engine::Contest;
use ferromars_engine::sampling::{Estimates, Helpers, Sampler, Verdict};
use ferromars_engine::tournament::{Duel, Schedule, Standings};
use serde::Serialize;

use super::{Header, Identity, MatchSeeds, Results, Scored, Standing, rank, sampled_scores};
use crate::entrants::warriors;
use crate::{Entrant, Error, Field, Result, Sampled, Sampling, Scoring, Skipped, file};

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
    /// Where it would rank among them, if that was asked.
    #[serde(flatten)]
    pub place: Option<Place>,
    /// Against each subfolder of opponents, if there are several.
    pub groups: Vec<Group>,
    /// Against each opponent.
    pub opponents: Vec<Opponent>,
}

/// Where a candidate would rank in a tournament with its opponents.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Place {
    /// From 1, by the scores as they were estimated.
    pub rank: usize,
    /// If every opponent that it cannot be told from were worse.
    pub best_rank: usize,
    /// If all of those were better.
    pub worst_rank: usize,
    /// The last place, which is one more than its opponents.
    pub last_rank: usize,
}

impl Place {
    fn among(own: Scored, others: &[Scored]) -> Self {
        let doubt = |other: &Scored| other.margin.unwrap_or(0.0).hypot(own.margin.unwrap_or(0.0));
        let rank_if = |doubts: f64| {
            let is_above = |other: &&Scored| other.score - own.score > doubts * doubt(other);
            1 + others.iter().filter(is_above).count()
        };
        Self {
            rank: rank_if(0.0),
            best_rank: rank_if(1.0),
            worst_rank: rank_if(-1.0),
            last_rank: 1 + others.len(),
        }
    }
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
    /// The match's seed, if it has its own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seed: Option<u64>,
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
    /// The [name](Verdict::name) of the sequential test's verdict, if there was one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verdict: Option<&'static str>,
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
        let lineup = Lineup::new(candidates, opponents, roots)?;
        let (own, theirs) = lineup.everyone.split_at(candidates.len());
        let played = schedule.gauntlet(&warriors(own), &warriors(theirs));
        let (warriors, duels) = played.map_err(|error| Error::blaming(error, &lineup.everyone))?;
        let scores = Played {
            duels: duels.chunks(theirs.len()).collect(),
            standings: schedule.standings(&warriors, &duels),
            seeds: MatchSeeds::new(contest, &lineup.everyone),
        };
        Ok(lineup.report(Header::new(contest), &scores))
    }

    /// As [`Self::play`], by sampling. If that is to give a rank, `scoring` applies.
    ///
    /// # Errors
    /// If there is no opponent, `sampling` does not suit the candidates, or as for [`Sampling::run`].
    pub fn sample(
        contest: &Contest,
        sampling: &Sampling,
        helpers: Helpers,
        candidates: &[Entrant],
        opponents: Field,
        roots: &[PathBuf],
        scoring: Scoring,
    ) -> Result<Self> {
        let lineup = Lineup::new(candidates, opponents, roots)?;
        let (own, theirs) = lineup.everyone.split_at(candidates.len());
        let blame = |error| Error::blaming(error, &lineup.everyone);
        let sampler =
            match Sampler::gauntlet(contest, &warriors(own), &warriors(theirs), sampling.aim()) {
                Err(ferromars_engine::Error::Rules(reason)) => return Err(Error::Usage(reason)),
                sampler => sampler.map_err(blame)?,
            };
        if sampling.rank && scoring != Scoring::default() {
            return lineup.rank_by(scoring, contest, sampling, sampler, helpers);
        }
        let run = sampling.run(sampler, helpers).map_err(blame)?;

        let mut report = lineup.report(Header::of_sampled(contest, &run), &run);
        if sampling.rank {
            for (index, candidate) in report.warriors.iter_mut().enumerate() {
                let place = run.estimates.place(index);
                candidate.place = Some(Place {
                    rank: place.rank,
                    best_rank: place.best,
                    worst_rank: place.worst,
                    last_rank: place.of,
                });
            }
        }
        if let (Some(comparison), Some(verdict)) = (&mut report.comparison, run.verdict) {
            // Looking after every stage would make the plain test cry wolf.
            comparison.significant = verdict == Verdict::Better;
            comparison.verdict = Some(verdict.name());
        }
        Ok(report)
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

/// The scores of a benchmark, however they were got. Warriors are indices into a [`Lineup`].
trait Scores {
    fn total(&self, candidate: usize) -> Scored;

    fn against(&self, candidate: usize, wanted: &dyn Fn(usize) -> bool) -> Scored;

    /// Against each opponent in turn: the score, the results, and the match's own seed.
    fn by_opponent(&self, candidate: usize) -> Vec<(f64, Results, Option<u64>)>;

    fn margin_between(&self, first: usize, second: usize) -> Option<f64>;
}

/// Matches of a fixed number of rounds.
struct Played<'a> {
    /// By candidate.
    duels: Vec<&'a [Duel]>,
    standings: Standings<'a>,
    seeds: MatchSeeds,
}

impl Scores for Played<'_> {
    fn total(&self, candidate: usize) -> Scored {
        self.standings.score(candidate).into()
    }

    fn against(&self, candidate: usize, wanted: &dyn Fn(usize) -> bool) -> Scored {
        self.standings.score_against(candidate, wanted).into()
    }

    fn by_opponent(&self, candidate: usize) -> Vec<(f64, Results, Option<u64>)> {
        let row = |duel: &Duel| {
            let tally = duel.outcomes.tally(0);
            (tally.score(), tally.into(), self.seeds.of(duel.seats))
        };
        self.duels[candidate].iter().map(row).collect()
    }

    fn margin_between(&self, first: usize, second: usize) -> Option<f64> {
        self.standings.margin_between(first, second)
    }
}

impl Scores for Sampled {
    fn total(&self, candidate: usize) -> Scored {
        Scored::of_sampled(self.estimates.score(candidate))
    }

    fn against(&self, candidate: usize, wanted: &dyn Fn(usize) -> bool) -> Scored {
        Scored::of_sampled(self.estimates.score_against(candidate, wanted))
    }

    fn by_opponent(&self, candidate: usize) -> Vec<(f64, Results, Option<u64>)> {
        let scores = self.estimates.scores_by_opponent(candidate);
        scores
            .map(|(_, score)| (score.value(), score.tally.into(), None))
            .collect()
    }

    fn margin_between(&self, first: usize, second: usize) -> Option<f64> {
        Some(self.estimates.margin_between(first, second))
    }
}

/// Who takes part in a benchmark.
struct Lineup {
    /// The candidates, and then the opponents.
    everyone: Vec<Entrant>,
    first_opponent: usize,
    /// By opponent, or empty if there are no groups.
    groups: Vec<String>,
    skipped: Vec<Skipped>,
}

impl Lineup {
    fn new(candidates: &[Entrant], opponents: Field, roots: &[PathBuf]) -> Result<Self> {
        opponents.check_has_an_opponent()?;
        Ok(Self {
            everyone: [candidates, &opponents.entrants].concat(),
            first_opponent: candidates.len(),
            groups: groups(&opponents.entrants, roots),
            skipped: opponents.skipped,
        })
    }

    fn report(&self, header: Header, scores: &dyn Scores) -> Benchmark {
        let warriors: Vec<_> = (0..self.first_opponent)
            .map(|index| self.candidate(index, scores))
            .collect();
        let totals: Vec<_> = warriors.iter().map(|row| row.scored).collect();
        let ranking = rank(&self.everyone, &totals);
        Benchmark {
            header,
            warriors,
            comparison: comparison(&ranking, scores),
            skipped: self.skipped.clone(),
            ranking,
        }
    }

    /// Scores and ranks each candidate as a round robin of it and the opponents would.
    fn rank_by(
        &self,
        scoring: Scoring,
        contest: &Contest,
        sampling: &Sampling,
        sampler: Sampler,
        helpers: Helpers,
    ) -> Result<Benchmark> {
        let self_fights =
            sampling.self_fights(scoring, contest, &warriors(&self.everyone), helpers)?;
        // Each has its candidate first.
        let tables = |estimates: &Estimates| -> Vec<Vec<Scored>> {
            let table = |candidate| {
                let opponents = self.first_opponent..self.everyone.len();
                let field: Vec<_> = std::iter::once(candidate).chain(opponents).collect();
                sampled_scores(scoring, &field, estimates, &self_fights)
            };
            (0..self.first_opponent).map(table).collect()
        };
        let totals =
            |estimates: &Estimates| tables(estimates).iter().map(|table| table[0]).collect();
        let run = sampling.run_for(sampler, helpers, &totals);
        let run = run.map_err(|error| Error::blaming(error, &self.everyone))?;

        let mut report = self.report(Header::of_sampled(contest, &run).scored(scoring), &run);
        for (candidate, table) in report.warriors.iter_mut().zip(tables(&run.estimates)) {
            candidate.scored = table[0];
            candidate.place = Some(Place::among(table[0], &table[1..]));
        }
        report.ranking = rank(&self.everyone, &totals(&run.estimates));
        // The margin of a lead is known only for flat scores.
        report.comparison = None;
        Ok(report)
    }

    fn group_of(&self, entrant: usize) -> Option<&String> {
        self.groups.get(entrant - self.first_opponent)
    }

    fn candidate(&self, index: usize, scores: &dyn Scores) -> Candidate {
        let mut groups = Vec::new();
        for name in BTreeSet::from_iter(&self.groups) {
            let scored = scores.against(index, &|other| self.group_of(other) == Some(name));
            groups.push(Group {
                group: name.clone(),
                scored,
            });
        }
        let mut opponents = Vec::new();
        for (opponent, (score, results, seed)) in
            (self.first_opponent..).zip(scores.by_opponent(index))
        {
            let Identity { file, name, .. } = (&self.everyone[opponent]).into();
            let group = self.group_of(opponent).cloned();
            opponents.push(Opponent {
                file,
                name,
                group,
                score,
                results,
                seed,
            });
        }
        Candidate {
            identity: (&self.everyone[index]).into(),
            scored: scores.total(index),
            place: None,
            groups,
            opponents,
        }
    }
}

fn comparison(ranking: &[Standing], scores: &dyn Scores) -> Option<Comparison> {
    let [best, next] = ranking.first_chunk()?;
    let difference = best.scored.score - next.scored.score;
    let margin = scores.margin_between(best.entrant, next.entrant);
    Some(Comparison {
        best: best.identity.file.clone(),
        next: next.identity.file.clone(),
        difference,
        margin,
        significant: margin.is_some_and(|margin| difference > margin),
        verdict: None,
    })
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

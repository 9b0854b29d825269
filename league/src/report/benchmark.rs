//! The report of some candidates, each scored against the same opponents.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use ferromars_asm::text::counted;
use ferromars_debugger::analysis::Strategy;
use ferromars_engine::job::{Driver, parallel};
use ferromars_engine::scoring::{Aim, Rank, Score, Scoring, Tournament, Verdict};
use ferromars_engine::{Contest, Rules};
use serde::Serialize;

use super::{Header, Identity, Standing, play, rank, seed_to_show};
use crate::entrants::warriors;
use crate::{Entrant, Entrants, Result, Skipped, file};

/// Candidates' scores against a benchmark.
#[derive(Clone, Debug, Serialize)]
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
pub struct Candidate {
    /// Who it is.
    #[serde(flatten)]
    pub identity: Identity,
    /// Against all opponents.
    #[serde(flatten)]
    pub score: Score,
    /// Where it would rank among them, if that was asked.
    #[serde(flatten)]
    pub rank: Option<Rank>,
    /// Its paired lead over the first candidate, unless it is that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lead: Option<Score>,
    /// Against each subfolder of opponents, if there are several.
    pub groups: Vec<Group>,
    /// Otherwise against each strategy, if there are several.
    pub strategies: Vec<Group>,
    /// Against each opponent.
    pub opponents: Vec<Opponent>,
}

/// A candidate's results against the opponents of one subfolder, or else of one strategy.
#[derive(Clone, Debug, Serialize)]
pub struct Group {
    /// That subfolder or strategy.
    pub group: String,
    /// The candidate's score there.
    #[serde(flatten)]
    pub score: Score,
    /// Its paired lead there over the first candidate, unless it is that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lead: Option<Score>,
}

/// A candidate's results against one opponent.
#[derive(Clone, Debug, Serialize)]
pub struct Opponent {
    /// The opponent's path.
    pub file: String,
    /// The opponent's name.
    pub name: String,
    /// The opponent's subfolder, if there are several.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub group: Option<String>,
    /// Otherwise its strategy, if there are several.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub strategy: Option<String>,
    /// The candidate's score against it.
    #[serde(flatten)]
    pub score: Score,
    /// The match's seed, if it has its own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seed: Option<u64>,
}

/// Whether the best candidate is really better than the next.
#[derive(Clone, Debug, Serialize)]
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
    /// The sequential test's verdict, if there was one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verdict: Option<Verdict>,
}

impl Benchmark {
    /// Plays each candidate against each opponent, or samples them if that is the `aim`. `roots` are
    /// the paths that the opponents were found under, which groups are named from.
    ///
    /// # Errors
    /// If there is no opponent, the aim does not suit the candidates, a pair cannot play, or fixed
    /// rounds are cancelled.
    pub fn play(
        contest: &Contest,
        candidates: &[Entrant],
        opponents: Entrants,
        roots: &[PathBuf],
        aim: Aim,
        driver: &Driver,
    ) -> Result<Self> {
        opponents.check_has_an_opponent()?;
        let everyone = [candidates, &opponents.entrants].concat();
        let groups = Grouping::of(&opponents.entrants, roots, &contest.rules());
        let tournament = &*play(contest, &everyone, candidates.len(), aim, driver)?;

        let ranking = rank(&everyone, tournament);
        let mut in_order: Vec<_> = ranking.iter().collect();
        in_order.sort_by_key(|standing| standing.entrant);
        let candidate =
            |index| Candidate::new(tournament, in_order[index], &opponents.entrants, &groups);
        Ok(Self {
            header: Header::of(tournament),
            warriors: parallel::map(in_order.len(), candidate),
            comparison: Comparison::new(tournament, &ranking),
            skipped: opponents.skipped,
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

impl Candidate {
    /// Its groups of either sort, each with its name in a table, where a folder's ends with a slash.
    pub fn labelled_groups(&self) -> impl Iterator<Item = (String, &Group)> {
        let folders = self.groups.iter().map(|it| (format!("{}/", it.group), it));
        folders.chain(self.strategies.iter().map(|it| (it.group.clone(), it)))
    }

    fn new(
        tournament: &dyn Tournament,
        standing: &Standing,
        opponents: &[Entrant],
        grouping: &Grouping,
    ) -> Self {
        let own = standing.entrant;
        let first_opponent = tournament.roster().candidates;
        let lead = |wanted: &dyn Fn(usize) -> bool| {
            (own > 0).then(|| tournament.lead_against([own, 0], wanted))
        };
        let results_by = |groups: &[String]| {
            let group = |name: &String| {
                let is_in = |other: usize| {
                    other >= first_opponent && groups[other - first_opponent] == *name
                };
                Group {
                    group: name.clone(),
                    score: tournament.score_against(own, &is_in),
                    lead: lead(&is_in),
                }
            };
            BTreeSet::from_iter(groups).into_iter().map(group).collect()
        };
        let opponent = |(index, (entrant, score)): (usize, (&Entrant, Score))| {
            let Identity { file, name, .. } = entrant.into();
            Opponent {
                file,
                name,
                group: grouping.folders.get(index).cloned(),
                strategy: grouping.strategies.get(index).cloned(),
                score,
                seed: seed_to_show(tournament, [own, first_opponent + index]),
            }
        };
        let scores = opponents.iter().zip(tournament.scores_by_opponent(own));
        Self {
            identity: standing.identity.clone(),
            score: standing.score,
            rank: tournament.rank(own),
            lead: lead(&|_| true),
            groups: results_by(&grouping.folders),
            strategies: results_by(&grouping.strategies),
            opponents: scores.enumerate().map(opponent).collect(),
        }
    }
}

impl Comparison {
    fn new(tournament: &dyn Tournament, ranking: &[Standing]) -> Option<Self> {
        // The margin of a lead is known only for flat scores.
        let is_flat = tournament.roster().aim.scoring == Scoring::default();
        let [best, next] = ranking.first_chunk().filter(|_| is_flat)?;
        let lead = tournament.lead(best.entrant, next.entrant);
        let verdict = tournament.verdict();
        Some(Self {
            best: best.identity.file.clone(),
            next: next.identity.file.clone(),
            difference: lead.mean,
            margin: lead.margin,
            // Looking after every stage would make the plain test cry wolf.
            significant: verdict.map_or(lead.interval()[0] > 0.0, |verdict| {
                verdict == Verdict::Better
            }),
            verdict,
        })
    }
}

/// Each opponent's subfolder, or else its strategy. Either is left out if it would make only one group.
struct Grouping {
    folders: Vec<String>,
    strategies: Vec<String>,
}

impl Grouping {
    fn of(opponents: &[Entrant], roots: &[PathBuf], rules: &Rules) -> Self {
        let folder = |opponent: &Entrant| {
            let mut folder = opponent.path.parent().unwrap_or(Path::new(""));
            if let [root] = roots {
                folder = folder.strip_prefix(root).unwrap_or(folder);
            }
            let name = file::name(folder);
            if name.is_empty() { ".".into() } else { name }
        };
        let if_several = |groups: Vec<String>| {
            let differ = groups.iter().any(|group| *group != groups[0]);
            if differ { groups } else { Vec::new() }
        };
        let folders = if_several(opponents.iter().map(folder).collect());
        let strategies = match folders.is_empty() {
            true => Strategy::of_all(&warriors(opponents), rules),
            false => Vec::new(),
        };
        let strategies = if_several(strategies.iter().map(Strategy::to_string).collect());
        Self {
            folders,
            strategies,
        }
    }
}

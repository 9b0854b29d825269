//! What an inquiry has found, as data. It serializes as docs/output.md describes.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use ferromars_engine::job::parallel;
use ferromars_engine::scoring::Score;
use ferromars_engine::scoring::statistics::{Moments, TOP_SCORE, t_quantile, unseen};
use ferromars_engine::{Error, Rules, Tally};
use serde::Serialize;

use super::cost::{Observation, cost};
use super::example::Example;
use super::harm::{Harm, HarmKind};
use super::inquiry::{Facts, Inquiry};
use super::parts::Source;
use super::strategy::Strategy;
use super::usage::{PartUse, Usage, percent};

/// Why a warrior loses. Shares are percentages.
#[derive(Clone, Debug, Serialize)]
pub struct Explanation {
    /// Against all opponents.
    #[serde(flatten)]
    pub score: Score,
    /// The dearest first. A harm whose cost could be 0 is left out.
    pub causes: Vec<Cause>,
    /// By the opponents' strategy, the worst first.
    pub against: Vec<Against>,
    /// What ran, in the order of the source.
    pub parts: Vec<PartUse>,
    /// The share of its steps that ran none of its own instructions.
    pub foreign_steps: f64,
    /// When rounds end.
    pub endings: Vec<Ending>,
    /// The score by where the opponent starts.
    pub distances: Vec<Distance>,
    /// That of each opponent.
    #[serde(skip)]
    pub strategies: Vec<Strategy>,
}

/// The rounds in which one part was first hit in one way.
#[derive(Clone, Debug, Serialize)]
pub struct Cause {
    /// The part's first label, or its first line. There is none if nothing was hit.
    pub part: Option<String>,
    /// What it was hit by.
    pub harm: HarmKind,
    /// The points per 100 rounds that it costs.
    pub points: f64,
    /// Half the width of their 95% confidence interval.
    pub margin: Option<f64>,
    /// The share of all rounds that have it.
    pub share: f64,
    /// The score of those rounds.
    pub score_with: f64,
    /// That of the rounds against the same opponents that were spared it.
    pub score_without: f64,
    /// The line that is hit most.
    pub line: Option<usize>,
    /// The strategy that it comes from most.
    pub mostly_from: Strategy,
    /// The cycles in which it comes.
    pub when: When,
    /// A typical round.
    pub example: Example,
}

impl Cause {
    /// It in a few words, such as `stone: stunned by a SPL`.
    pub fn headline(&self) -> String {
        match &self.part {
            Some(part) => format!("{part}: {}", self.harm.in_words()),
            None => self.harm.in_words().into(),
        }
    }

    /// How often it comes, when, and from whom. `unit` is what its machine counts time in.
    pub fn circumstances(&self, unit: &str) -> String {
        let when = self.when;
        let time = match when.early == when.late {
            true => format!("in {unit} {}", when.median),
            false => format!("in {unit}s {} to {}", when.early, when.late),
        };
        let Self {
            share,
            score_with,
            score_without,
            mostly_from,
            ..
        } = self;
        let time = if self.part.is_some() {
            format!("{time}, ")
        } else {
            String::new()
        };
        format!(
            "{share:.0}% of rounds, which score {score_with:.0} and not {score_without:.0}; mostly {time}against {mostly_from}."
        )
    }
}

/// The cycles, or ticks, by which a quarter, a half and three quarters of some rounds have met a harm.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct When {
    /// A quarter.
    pub early: u64,
    /// A half.
    pub median: u64,
    /// Three quarters.
    pub late: u64,
}

/// The results against the opponents of one strategy.
#[derive(Clone, Debug, Serialize)]
pub struct Against {
    /// That strategy.
    pub strategy: Strategy,
    /// How many have it.
    pub opponents: usize,
    /// The score against them.
    #[serde(flatten)]
    pub score: Score,
}

/// The rounds that ended after the last of these, and by this cycle.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Ending {
    /// That cycle.
    pub by_cycle: u64,
    /// Their results.
    #[serde(flatten)]
    pub tally: Tally,
}

/// The rounds in which the opponent started in one stretch of memory.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Distance {
    /// How far after the warrior the middle of that stretch is. On the RVM, it may be before.
    pub distance: i64,
    /// The score there.
    #[serde(flatten)]
    pub score: Score,
}

/// One round of the sample.
#[derive(Clone, Copy)]
struct Sampled {
    opponent: usize,
    round: u32,
    facts: Facts,
    /// The index of the part that was hit, and how. A mistake is one line's, and has its number instead.
    cause: Option<(Option<usize>, HarmKind)>,
}

impl Sampled {
    fn cycle(&self) -> u64 {
        self.facts.harm.map_or(self.facts.cycles, |harm| harm.cycle)
    }

    fn is_won(&self) -> bool {
        self.facts.points == 3
    }
}

fn tally_of<'a>(rounds: impl Iterator<Item = &'a Sampled>) -> Tally {
    let mut counts = [0; 4];
    rounds.for_each(|round| counts[usize::from(round.facts.points)] += 1);
    Tally::of_duel(counts[3], counts[1], counts[0])
}

/// The margin treats the rounds as independent, and so is a little wide.
fn score_of<'a>(rounds: impl Iterator<Item = &'a Sampled> + Clone) -> Score {
    let points: Moments = rounds
        .clone()
        .map(|it| f64::from(it.facts.points))
        .collect();
    let error = (points.variance() / points.count).sqrt();
    let margin = || (t_quantile(points.count as usize - 1) * error).max(unseen(points.count));
    let tally = tally_of(rounds);
    Score {
        tally: Some(tally),
        ..Score::new(
            tally.score(),
            (points.count > 1.0).then(|| TOP_SCORE.min(100.0 * margin())),
        )
    }
}

/// The commonest of some values.
fn commonest<T: Ord + Copy>(values: impl Iterator<Item = T>) -> Option<T> {
    let mut counts = BTreeMap::<T, usize>::new();
    values.for_each(|value| *counts.entry(value).or_default() += 1);
    let most = counts
        .into_iter()
        .max_by_key(|&(value, count)| (count, Reverse(value)));
    most.map(|(value, _)| value)
}

struct Findings<'a> {
    inquiry: &'a Inquiry,
    source: Source,
    /// The latest first, by their first harm or else their end.
    rounds: Vec<Sampled>,
    strategies: Vec<Strategy>,
}

impl Inquiry {
    /// What it has found.
    ///
    /// # Errors
    /// If it has not been run to its end.
    pub fn explanation(&self) -> Result<Explanation, Error> {
        let stints = self.stints.as_deref().ok_or(Error::Cancelled)?;
        let rules = self.contest().rules();
        let source = Source::of(&self.subject);
        let mut usage = Usage::default();
        stints.iter().for_each(|stint| usage.add(&stint.usage));
        let opening = usage.opening(&source);
        let cause_of = |harm: Harm| match opening.zip(harm.change) {
            // Whatever was hit then, and by whatever, the remedy is to start sooner.
            Some((opening, (1, cycle))) if cycle < opening.end => {
                (Some(opening.part), HarmKind::Caught)
            }
            _ if harm.kind == HarmKind::Mistake => (
                Some(source.lines[usize::from(harm.offset)].number),
                harm.kind,
            ),
            _ => (Some(source.part_of(harm.offset)), harm.kind),
        };
        let mut rounds = Vec::new();
        for stint in stints {
            for (round, &facts) in stint.rounds.clone().zip(&stint.facts) {
                let cause = match facts.harm {
                    Some(harm) => Some(cause_of(harm)),
                    None if facts.points == 3 => None,
                    None if facts.is_forfeit => Some((None, HarmKind::Forfeit)),
                    None => Some((None, HarmKind::Unharmed)),
                };
                rounds.push(Sampled {
                    opponent: stint.opponent,
                    round,
                    facts,
                    cause,
                });
            }
        }
        rounds.sort_by_key(|round| Reverse(round.cycle()));
        let findings = Findings {
            inquiry: self,
            source,
            rounds,
            strategies: Strategy::of_all(&self.opponents, &rules),
        };
        Ok(Explanation {
            score: score_of(findings.rounds.iter()),
            causes: findings.causes(),
            against: findings.against(),
            parts: usage.parts(&findings.source),
            foreign_steps: usage.foreign_share(),
            endings: findings.endings(&rules),
            distances: findings.distances(&rules),
            strategies: findings.strategies,
        })
    }
}

impl Findings<'_> {
    fn causes(&self) -> Vec<Cause> {
        // The rest are too rare to tell from chance, or to matter.
        const MOST_WEIGHED: usize = 40;
        const LEAST_POINTS: f64 = 0.5;
        let mut groups = BTreeMap::<_, Vec<&Sampled>>::new();
        for round in self.rounds.iter().filter(|round| !round.is_won()) {
            groups.entry(round.cause).or_default().push(round);
        }
        let mut groups: Vec<_> = groups.into_values().collect();
        groups.sort_by_key(|failures| Reverse(failures.len()));
        groups.truncate(MOST_WEIGHED);
        let causes = parallel::map(groups.len(), |index| self.cause(&groups[index]));
        let is_real = |cause: &Cause| cause.points >= cause.margin.unwrap_or(0.0).max(LEAST_POINTS);
        let (mut causes, others): (Vec<_>, Vec<_>) =
            causes.into_iter().flatten().partition(is_real);
        // Where every harm is as fatal as the next, none costs anything by itself.
        if causes.is_empty() {
            causes.extend(others.into_iter().find(|cause| cause.score_with == 0.0));
        }
        causes.sort_by(|a, b| b.points.total_cmp(&a.points));
        causes
    }

    /// The cause of some lost and tied rounds.
    fn cause(&self, failures: &[&Sampled]) -> Option<Cause> {
        let cause = failures[0].cause;
        let (part, harm) = cause?;
        let observe = |round: &Sampled| Observation {
            opponent: round.opponent,
            round: round.round,
            points: round.facts.points.into(),
            has_cause: round.cause == cause,
            // A gate kills the imps that it stops, and this opponent has nothing else.
            is_else_won: harm == HarmKind::Imp && self.strategies[round.opponent] == Strategy::Imp,
        };
        let observations: Vec<_> = self.rounds.iter().map(observe).collect();
        let cost = cost(&observations, self.strategies.len());
        let line_of =
            |round: &Sampled| Some(self.source.lines[usize::from(round.facts.harm?.offset)].number);
        let line = commonest(failures.iter().filter_map(|round| line_of(round)));
        let strategy_of = |round: &Sampled| self.strategies[round.opponent];
        let mostly_from = commonest(failures.iter().map(|round| strategy_of(round)))?;
        let quantile =
            |quarters: usize| failures[(failures.len() - 1) * (4 - quarters) / 4].cycle();
        let typical = failures.iter().min_by_key(|round| {
            let differences = [line_of(round) != line, strategy_of(round) != mostly_from];
            (
                differences,
                round.facts.points,
                round.cycle().abs_diff(quantile(2)),
            )
        })?;
        let results = tally_of(self.rounds.iter().filter(|round| round.cause == cause));
        let share = percent(results.rounds(), self.rounds.len() as u64);
        Some(Cause {
            part: part.map(|part| match harm {
                HarmKind::Mistake => format!("line {part}"),
                _ => self.source.parts[part].name.clone(),
            }),
            harm,
            points: cost.mean,
            margin: cost.margin,
            share,
            score_with: results.score(),
            score_without: results.score() + 100.0 * cost.mean / share,
            line,
            mostly_from,
            when: When {
                early: quantile(1),
                median: quantile(2),
                late: quantile(3),
            },
            example: self.inquiry.example(
                typical.opponent,
                typical.round,
                typical.cycle(),
                typical.facts.harm,
            ),
        })
    }

    fn against(&self) -> Vec<Against> {
        let mut counts = BTreeMap::<Strategy, usize>::new();
        for &strategy in &self.strategies {
            *counts.entry(strategy).or_default() += 1;
        }
        let against = |(strategy, opponents)| Against {
            strategy,
            opponents,
            score: score_of(
                self.rounds
                    .iter()
                    .filter(|it| self.strategies[it.opponent] == strategy),
            ),
        };
        let mut all: Vec<_> = counts.into_iter().map(against).collect();
        all.sort_by(|a, b| a.score.mean.total_cmp(&b.score.mean));
        all
    }

    /// In spans that double up to the cycle limit.
    fn endings(&self, rules: &Rules) -> Vec<Ending> {
        const SPANS: u32 = 14;
        let limit = rules.cycles();
        let mut ends: Vec<_> = (0..SPANS)
            .rev()
            .map(|halvings| (limit >> halvings).max(1))
            .collect();
        ends.dedup();
        let span_of = |round: &Sampled| ends.partition_point(|&end| end < round.facts.cycles);
        let ending = |(span, &by_cycle): (usize, &u64)| Ending {
            by_cycle,
            tally: tally_of(self.rounds.iter().filter(|round| span_of(round) == span)),
        };
        ends.iter().enumerate().map(ending).collect()
    }

    fn distances(&self, rules: &Rules) -> Vec<Distance> {
        const STRETCHES: i64 = 20;
        let (size, is_ring) = match rules {
            Rules::Mars(rules) => (i64::from(rules.core_size), true),
            Rules::Rvm(rules) => (i64::from(rules.smallest_memory()), false),
        };
        let width = (if is_ring { size } else { 2 * size } / STRETCHES).max(1);
        let mut stretches = BTreeMap::<i64, Vec<&Sampled>>::new();
        for round in self.rounds.iter().filter(|round| !round.facts.is_forfeit) {
            let [ours, theirs] = round.facts.starts;
            let apart = i64::from(theirs.address) - i64::from(ours.address);
            let apart = if is_ring {
                apart.rem_euclid(size)
            } else {
                apart
            };
            if ours.space == theirs.space {
                stretches
                    .entry(apart.div_euclid(width))
                    .or_default()
                    .push(round);
            }
        }
        let distance = |(stretch, rounds): (i64, Vec<&Sampled>)| Distance {
            distance: stretch * width + width / 2,
            score: score_of(rounds.iter().copied()),
        };
        stretches.into_iter().map(distance).collect()
    }
}

//! The winners' test, and what a search gives in the end. It only chooses between the first winner
//! and the warrior that was given, so its scores hardly flatter anybody.

use std::ops::Range;

use ferromars_asm::Warrior;
use ferromars_engine::Sharing;
use ferromars_engine::tournament::{Budget, Duel, Schedule, Score, Standings};
use rand::Rng;
use serde::Serialize;

use super::breed::random_for;
use super::finals::Finals;
use super::play_off::Contender;
use super::{Ancestor, Breed, Point, Search};
use crate::Error;

/// A number of points per 100 rounds, and how far luck may have put it out.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Estimate {
    /// The number.
    pub score: f64,
    /// See [`Score::margin`].
    pub margin: Option<f64>,
}

impl From<Score> for Estimate {
    fn from(score: Score) -> Self {
        Self {
            score: score.value(),
            margin: score.margin,
        }
    }
}

/// One of the winners of a search.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Finalist<G> {
    /// The candidate.
    #[serde(skip)]
    pub genome: G,
    /// Its warrior.
    #[serde(skip)]
    pub warrior: Warrior,
    /// What its island started from.
    pub origin: String,
    /// The most telling steps of its descent, from its founder.
    pub ancestry: Vec<Ancestor>,
    /// Its score against all opponents, or against the search's champions if there were none.
    #[serde(flatten)]
    pub all: Estimate,
    /// Its score against those that it was trained on, if there were any.
    pub training: Option<Estimate>,
    /// Its score against those that were set aside, if there were any.
    pub set_aside: Option<Estimate>,
    /// How much better it does against the first than the second. The margin allows for the luck of
    /// which were set aside, so a gap beyond it means that it suits its training too well.
    pub gap: Option<Estimate>,
}

/// How the warrior that was given does in the same test.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Baseline {
    /// Its score.
    #[serde(flatten)]
    pub all: Estimate,
    /// How much more the first winner scores.
    pub gain: Estimate,
}

/// What a search found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome<G> {
    /// One winner or more, in the order of the play-off. If the baseline beat the first of them in
    /// the test, and is a candidate, it comes before them.
    pub finalists: Vec<Finalist<G>>,
    /// The breed's baseline, if it has one.
    pub baseline: Option<Baseline>,
    /// The leader's score as the search went on.
    pub curve: Vec<Point>,
    /// What it took.
    pub effort: Effort,
}

/// What a search played.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Effort {
    /// How many opponents were trained on.
    pub opponents_trained_on: usize,
    /// How many were set aside.
    pub opponents_set_aside: usize,
    /// The seed of the test. A gauntlet with that seed and its own placements repeats it.
    pub test_seed: u64,
    /// The rounds of each match in the test.
    pub test_rounds: u32,
    /// The rounds played in all.
    pub rounds_played: u64,
    /// The different candidates that played.
    pub candidates: u64,
    /// The different candidates that were no warriors, as when they fail an `;assert`.
    pub dropped: u64,
    /// Whether it was stopped before its budget was spent.
    pub interrupted: bool,
}

impl<B: Breed> Search<B> {
    /// About how many opponents the winners will meet.
    pub(super) fn tested_opponents(&self) -> usize {
        match self.opponents.training.len() + self.opponents.set_aside.len() {
            0 => self.champions().len(),
            count => count,
        }
    }

    /// The most rounds that a match of the test can use: every placement, unless p-space makes the
    /// length of a match part of the rules.
    pub(super) fn longest_test(&self) -> u32 {
        const WITHOUT_A_DECK: u32 = 10_000;
        match self.anyone_remembers() {
            true => self.contest.rounds(),
            false => self.exact_rounds().unwrap_or(WITHOUT_A_DECK),
        }
    }

    /// The rounds of a match that leaves nothing to luck, if there is such a thing.
    pub(super) fn exact_rounds(&self) -> Option<u32> {
        let deck = self.contest.reseeded(0).machine().deck_size();
        deck.filter(|_| !self.anyone_remembers())
    }

    fn anyone_remembers(&self) -> bool {
        let machine = self.contest.machine();
        let opponents = &self.opponents;
        let mut everyone = opponents.training.iter().chain(&opponents.set_aside);
        self.breed.remembers() || everyone.any(|warrior| machine.remembers(warrior))
    }
}

impl<B: Breed> Finals<'_, B> {
    /// Spends the rest of the budget on scoring the winners and the baseline.
    pub(super) fn test(
        mut self,
        mut winners: Vec<Contender<B::Genome>>,
        is_cut_short: bool,
    ) -> Result<Outcome<B::Genome>, Error> {
        let search = self.search;
        let training = search.opponents.training.len();
        let set_aside = search.opponents.set_aside.len();
        let mut opponents = [&search.opponents.training[..], &search.opponents.set_aside].concat();
        let is_in_rounds = matches!(search.purse.budget, Budget::Rounds(_));
        let rounds_left = match is_in_rounds && !is_cut_short {
            true => self.rounds_until(1.0) as usize,
            false => usize::MAX,
        };
        if opponents.is_empty() {
            opponents = std::mem::take(&mut self.partners);
            opponents.truncate(rounds_left.max(1));
        }
        let baseline = search.breed.baseline();
        let affordable = rounds_left / opponents.len();
        winners.truncate(affordable.saturating_sub(baseline.iter().len()).max(1));
        let mut tested: Vec<_> = winners.iter().map(|winner| &winner.warrior).collect();
        tested.extend(&baseline);
        let opponents: Vec<_> = opponents.iter().collect();

        let test_seed = random_for(&[search.contest.seed().number()]).next_u64() >> 11;
        let contest = search.contest.reseeded(test_seed);
        let contest = contest.with_sharing(Sharing::PerOpponent)?;
        let schedule = contest.schedule().monitored(self.monitor);
        let (duels, test_rounds) = self.play_test(&schedule, &tested, &opponents)?;
        let everyone = [&tested[..], &opponents].concat();
        let standings = schedule
            .for_rounds(0..test_rounds)
            .standings(&everyone, &duels);

        let groups = Groups {
            standings: &standings,
            training: tested.len()..tested.len() + training,
            set_aside: tested.len() + training..tested.len() + training + set_aside,
        };
        let mut comparison = baseline.as_ref().map(|_| groups.baseline(0, winners.len()));
        let mut places: Vec<_> = (0..winners.len()).collect();
        // Nobody wants a result that is worse than what the search began with.
        if comparison.is_some_and(|it| it.gain.score < 0.0)
            && let Some((genome, warrior)) = search.breed.baseline_genome().zip(baseline.clone())
        {
            let own = winners.len();
            places.retain(|&index| winners[index].member.genome != genome);
            places.insert(0, own);
            places.truncate(search.keep);
            comparison = Some(groups.baseline(own, own));
            winners.push(Contender::unraced(genome, warrior));
        }
        let finalist = |(index, winner): (usize, &Contender<B::Genome>)| Finalist {
            genome: winner.member.genome.clone(),
            warrior: winner.warrior.clone(),
            origin: search.breed.origin(winner.island),
            ancestry: winner.member.ancestry.clone(),
            all: standings.score(index).into(),
            training: groups.score(index, &groups.training),
            set_aside: groups.score(index, &groups.set_aside),
            gap: groups.gap(index),
        };
        Ok(Outcome {
            finalists: places
                .into_iter()
                .map(|index| finalist((index, &winners[index])))
                .collect(),
            baseline: comparison,
            curve: search.state.curve.clone(),
            effort: Effort {
                opponents_trained_on: training,
                opponents_set_aside: set_aside,
                test_seed,
                test_rounds,
                rounds_played: self.purse.spent.rounds,
                candidates: self.census.played,
                dropped: self.census.refused,
                interrupted: is_cut_short,
            },
        })
    }

    /// Plays as many rounds of each match as can be afforded, and gives their number. Against the
    /// clock, the first few show the pace.
    fn play_test(
        &mut self,
        schedule: &Schedule,
        tested: &[&Warrior],
        opponents: &[&Warrior],
    ) -> Result<(Vec<Duel>, u32), Error> {
        let matches = (tested.len() * opponents.len()) as u64;
        let longest = u64::from(self.search.longest_test());
        let affordable = self.rounds_until(1.0) / matches;
        let first = match self.purse.budget {
            Budget::Rounds(_) => affordable,
            Budget::Time(_) => affordable / 4,
        };
        let mut rounds = first.clamp(1, longest) as u32;
        let start = self.purse.elapsed();
        let (_, mut duels) = schedule.for_rounds(0..rounds).gauntlet(tested, opponents)?;

        if let Budget::Time(time) = self.purse.budget {
            let now = self.purse.elapsed();
            let times_over = time.saturating_sub(now).div_duration_f64(now - start);
            let more = (times_over * f64::from(rounds)) as u64;
            let end = more.saturating_add(rounds.into()).min(longest) as u32;
            if end > rounds {
                let (_, later) = schedule
                    .for_rounds(rounds..end)
                    .gauntlet(tested, opponents)?;
                for (duel, later) in duels.iter_mut().zip(later) {
                    duel.outcomes.append(&later.outcomes);
                }
                rounds = end;
            }
        }
        self.purse.spent.rounds += matches * u64::from(rounds);
        Ok((duels, rounds))
    }
}

/// The results of a test, and the indices in them of the two groups of opponents.
struct Groups<'a> {
    standings: &'a Standings<'a>,
    training: Range<usize>,
    set_aside: Range<usize>,
}

impl Groups<'_> {
    fn score(&self, warrior: usize, group: &Range<usize>) -> Option<Estimate> {
        let is_in_group = |opponent| group.contains(&opponent);
        (!group.is_empty()).then(|| self.standings.score_against(warrior, is_in_group).into())
    }

    fn baseline(&self, winner: usize, index: usize) -> Baseline {
        let all = Estimate::from(self.standings.score(index));
        let gain = Estimate {
            score: self.standings.score(winner).value() - all.score,
            margin: match winner == index {
                true => Some(0.0),
                false => self.standings.margin_between(winner, index),
            },
        };
        Baseline { all, gain }
    }

    /// Opponents differ far more than rounds do, so the margin comes from the spread between them.
    fn gap(&self, warrior: usize) -> Option<Estimate> {
        const FEWEST_FOR_A_MARGIN: usize = 8;
        let training = self.score(warrior, &self.training)?;
        let set_aside = self.score(warrior, &self.set_aside)?;
        let everyone = self.training.start..self.set_aside.end;
        let mean = self.standings.score(warrior).value();
        let squares = everyone.clone().filter_map(|opponent| {
            let against_one = self.score(warrior, &(opponent..opponent + 1))?;
            Some((against_one.score - mean).powi(2))
        });
        let variance = squares.sum::<f64>() / (everyone.len() - 1) as f64;
        let sizes = 1.0 / self.training.len() as f64 + 1.0 / self.set_aside.len() as f64;
        Some(Estimate {
            score: training.score - set_aside.score,
            margin: (everyone.len() >= FEWEST_FOR_A_MARGIN)
                .then(|| 1.96 * (variance * sizes).sqrt()),
        })
    }
}

//! The winners' test, which is a sampled run on placements that the search has not used.
//!
//! The first winner and the warrior that was given play the same rounds, until a sequential test
//! decides between them. It makes no other choice, so its scores hardly flatter anybody.

use std::ops::Range;

use ferromars_asm::Warrior;
use ferromars_engine::Contest;
use ferromars_engine::job::Run;
use ferromars_engine::sampling::Sampler;
use ferromars_engine::scoring::statistics::{Moments, NORMAL_QUANTILE};
use ferromars_engine::scoring::{Aim, Budget, Roster, Score, Tournament};
use rand::Rng;

use super::breed::random_for;
use super::finals::{Contender, Finals};
use super::{Baseline, Breed, Effort, Finalist, Outcome};
use crate::Error;

/// A test ends early once its scores are within this.
const NARROW_ENOUGH: f64 = 1.0;

impl<B: Breed> Finals<'_, B> {
    /// Spends the rest of the budget on scoring the winners and the baseline.
    pub(super) fn test(
        mut self,
        mut winners: Vec<Contender<B::Genome>>,
        is_cut_short: bool,
    ) -> Result<Outcome<B::Genome>, Error> {
        let search = self.search;
        let baseline = search.breed.baseline();
        let seed = random_for(&[search.contest.seed().number()]).next_u64() >> 11;
        // With p-space each warrior must be able to afford some matches, however short.
        let affordable = self.rounds_until(1.0) / (16 * (winners.len() as u64 + 1));
        let rounds = affordable.clamp(1, search.contest.rounds().into()) as u32;
        let contest = search.contest.reseeded(seed).with_rounds(rounds);

        let runners_up: Vec<_> = winners[1..].iter().map(|winner| &winner.warrior).collect();
        let pair: Vec<_> = [&winners[0].warrior].into_iter().chain(&baseline).collect();
        let mut second_test = None;
        if !runners_up.is_empty() {
            let share = self.share_of_runners_up(runners_up.len(), pair.len());
            second_test = Some(self.sample(&contest, &runners_up, share, false)?);
        }
        let test = self.sample(&contest, &pair, 1.0, baseline.is_some())?;

        let mut finalists = vec![self.finalist(winners.remove(0), &test, 0)];
        if let Some(test) = &second_test {
            let others = winners.into_iter().enumerate();
            finalists.extend(others.map(|(index, winner)| self.finalist(winner, test, index)));
        }
        let mut comparison = baseline.as_ref().map(|_| Baseline {
            all: test.score(1),
            gain: <dyn Tournament>::lead(&test, 0, 1),
        });
        // Nobody wants a result that is worse than what the search began with.
        if let Some(Baseline { all, gain }) = comparison.as_mut().filter(|it| it.gain.mean < 0.0)
            && let Some((genome, warrior)) = search.breed.baseline_genome().zip(baseline)
        {
            finalists.retain(|finalist| finalist.genome != genome);
            finalists.insert(
                0,
                self.finalist(Contender::unraced(genome, warrior), &test, 1),
            );
            finalists.truncate(search.keep);
            *gain = all.minus(*all, Some(0.0));
        }
        Ok(Outcome {
            finalists,
            baseline: comparison,
            curve: search.state.curve.clone(),
            effort: Effort {
                opponents_trained_on: search.opponents.training.len(),
                opponents_set_aside: search.opponents.set_aside.len(),
                test_seed: seed,
                test_rounds: rounds,
                rounds_played: self.spending.spent.rounds,
                candidates: self.census.played,
                dropped: self.census.refused,
                interrupted: is_cut_short,
            },
        })
    }

    /// The share of what is left that so many `runners_up` get, beside so many `others`.
    fn share_of_runners_up(&self, runners_up: usize, others: usize) -> f64 {
        const MOST: f64 = 0.25;
        let fair = runners_up as f64 / (runners_up + others) as f64;
        let matches = ((runners_up + others) * self.search.tested_opponents()) as u64;
        match self.search.exact_rounds() {
            Some(deck) if matches * u64::from(deck) <= self.rounds_until(1.0) => fair,
            _ => fair.min(MOST),
        }
    }

    /// Scores some `candidates`, with at most this `share` of what is left of the budget.
    fn sample(
        &mut self,
        contest: &Contest,
        candidates: &[&Warrior],
        share: f64,
        until_decided: bool,
    ) -> Result<Sampler, Error> {
        let mut everyone: Vec<_> = candidates
            .iter()
            .copied()
            .chain(self.search.opponents.all())
            .collect();
        if everyone.len() == candidates.len() {
            everyone.extend(&self.partners);
        }
        let budget = match self.spending.limits(1.0) {
            (_, Some(time)) => Budget::Time(time.mul_f64(share)),
            (rounds, None) => Budget::Rounds((rounds as f64 * share).ceil() as u64),
        };
        let aim = Aim {
            margin: (!until_decided).then_some(NARROW_ENOUGH),
            budget: Some(budget),
            until_decided,
            ..Aim::default()
        };
        let mut sampler = Sampler::new(Roster::new(contest, &everyone, candidates.len(), aim)?)?;
        sampler.run(self.driver)?;
        sampler.narrow_to(NARROW_ENOUGH);
        sampler.run(self.driver)?;
        self.spending.spent.rounds += sampler
            .sampling()
            .map_or(0, |summary| summary.rounds_played);
        Ok(sampler)
    }

    /// A winner, which is the candidate at this `index` of a `test`.
    fn finalist(
        &self,
        winner: Contender<B::Genome>,
        test: &Sampler,
        index: usize,
    ) -> Finalist<B::Genome> {
        let opponents = &self.search.opponents;
        let start = test.roster().candidates;
        let middle = start + opponents.training.len();
        let against = |group: Range<usize>| {
            (!group.is_empty()).then(|| test.score_against(index, &|other| group.contains(&other)))
        };
        let training = against(start..middle);
        let set_aside = against(middle..middle + opponents.set_aside.len());
        let gap = |groups| {
            gap(
                groups,
                &test.scores_by_opponent(index),
                opponents.training.len(),
            )
        };
        Finalist {
            genome: winner.member.genome,
            warrior: winner.warrior,
            origin: self.search.breed.origin(winner.island),
            ancestry: winner.member.ancestry,
            all: test.score(index),
            training,
            set_aside,
            gap: training.zip(set_aside).map(gap),
        }
    }
}

/// Opponents differ far more than rounds do, so the margin comes from the spread between them, unless
/// the test was so short that the scores' own margins are wider.
fn gap((training, set_aside): (Score, Score), by_opponent: &[Score], trained_on: usize) -> Score {
    const FEWEST_FOR_A_MARGIN: f64 = 8.0;
    let met = by_opponent
        .iter()
        .filter(|score| score.results().rounds() > 0);
    let scores: Moments = met.map(|score| score.mean).collect();
    let sizes = 1.0 / trained_on as f64 + 1.0 / (by_opponent.len() - trained_on) as f64;
    let from_opponents = NORMAL_QUANTILE * (scores.variance() * sizes).sqrt();
    let from_rounds = training
        .margin
        .zip(set_aside.margin)
        .map(|(a, b)| a.hypot(b));
    let margin = from_rounds.filter(|_| scores.count >= FEWEST_FOR_A_MARGIN);
    training.minus(set_aside, margin.map(|margin| margin.max(from_opponents)))
}

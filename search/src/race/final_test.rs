//! The winners' test, which is a sampled run on placements that the search has not used.
//!
//! The first winner and the warrior that was given play the same rounds, until a sequential test
//! decides between them. It makes no other choice, so its scores hardly flatter anybody.

use std::ops::Range;

use ferromars_asm::Warrior;
use ferromars_engine::Contest;
use ferromars_engine::job::Run;
use ferromars_engine::sampling::Sampler;
use ferromars_engine::scoring::statistics::{Moments, NORMAL_QUANTILE, t_quantile};
use ferromars_engine::scoring::{Aim, Roster, Score, Tournament};
use rand::Rng;

use super::bouts::{BoutList, Opponent, moments};
use super::breed::random_for;
use super::finals::{Contender, Finals};
use super::{Baseline, Breed, Effort, Finalist, HillPlace, Outcome};
use crate::Error;

/// A test ends early once its scores are within this.
const NARROW_ENOUGH: f64 = 1.0;

impl<B: Breed> Finals<'_, B> {
    /// Spends the rest of the budget on scoring the winners and the baseline, but for a share that is
    /// `reserved` for what the search was for.
    pub(super) fn test(
        mut self,
        mut winners: Vec<Contender<B::Genome>>,
        reserved: f64,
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
            let share = share * (1.0 - reserved);
            second_test = Some(self.sample(&contest, &runners_up, share, false)?);
        }
        let test = self.sample(&contest, &pair, 1.0 - reserved, baseline.is_some())?;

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
            && search.objective.fitness().is_none()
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
        let best = &finalists[0].warrior;
        let hill = self.place_on_the_hill(&contest, best)?;
        let fitness = self.fitness_of(best)?;
        Ok(Outcome {
            finalists,
            hill,
            fitness,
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
            everyone.extend(self.field.iter().map(|partner| partner.warrior));
        }
        let aim = Aim {
            margin: (!until_decided).then_some(NARROW_ENOUGH),
            budget: Some(self.spending.part_of_the_rest(share)),
            until_decided,
            ..Aim::default()
        };
        let mut sampler = Sampler::new(Roster::new(contest, &everyone, candidates.len(), aim)?)?;
        sampler.run(self.driver)?;
        sampler.narrow_to(NARROW_ENOUGH);
        sampler.run(self.driver)?;
        self.spending.spent.rounds += sampler.rounds_played();
        Ok(sampler)
    }

    /// Has the winner join a round robin of the best opponents, if those have been ranked.
    fn place_on_the_hill(
        &mut self,
        contest: &Contest,
        winner: &Warrior,
    ) -> Result<Option<HillPlace>, Error> {
        let seeded = self.search.state.seeding.iter();
        let hill = seeded.flat_map(|seeding| seeding.hill(&self.search.opponents.training));
        let everyone: Vec<_> = [winner].into_iter().chain(hill).collect();
        // Every pairing needs a round or two.
        let fewest_rounds = everyone.len().pow(2) as u64;
        if everyone.len() == 1 || self.rounds_until(1.0) < fewest_rounds {
            return Ok(None);
        }
        let aim = Aim {
            budget: Some(self.spending.part_of_the_rest(1.0)),
            rank: true,
            ..Aim::margin(NARROW_ENOUGH)
        };
        let mut sampler = Sampler::new(Roster::new(contest, &everyone, 1, aim)?)?;
        sampler.run(self.driver)?;
        self.spending.spent.rounds += sampler.rounds_played();
        let score = sampler.score(0);
        Ok(<dyn Tournament>::rank(&sampler, 0).map(|rank| HillPlace { score, rank }))
    }

    /// The winner's mean fitness, if that was the aim, against the opponents that were set aside. If
    /// those are too few for a bout, it is against the others.
    fn fitness_of(&mut self, winner: &Warrior) -> Result<Option<Score>, Error> {
        const KEY: u64 = u64::MAX - 1;
        let layout = self.layout(self.rounds_until(1.0), KEY);
        let Some((fitness, layout)) = self.ground().fitness.zip(layout) else {
            return Ok(None);
        };
        let set_aside = self.search.opponents.set_aside.iter();
        let set_aside: Vec<_> = set_aside.map(Opponent::new).collect();
        let field = match set_aside.len() >= fitness.opponents_per_bout() {
            true => &set_aside,
            false => self.field,
        };
        let (card, cost) = BoutList::new(self.ground(), layout, field).run(winner)?;
        self.spending.spent += cost;
        let bouts = moments(&card);
        let margin = t_quantile(card.len() - 1) * (bouts.variance() / bouts.count).sqrt();
        Ok(Some(Score::new(bouts.sum / bouts.count, Some(margin))))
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

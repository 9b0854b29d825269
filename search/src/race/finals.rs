//! The end of a search: sharing out what is left of its budget, and pruning the winners.

use ferromars_asm::Warrior;
use ferromars_engine::tournament::Monitor;
use rand::Rng;

use super::breed::random_for;
use super::course::{Course, Layout, Lead, Venue};
use super::island::warriors;
use super::play_off::Contender;
use super::purse::Purse;
use super::state::Census;
use super::{Breed, Outcome, Search};
use crate::Error;

/// The usual shares of the budget for choosing among the best, and for pruning the winners.
const PLAY_OFF_SHARE: f64 = 0.05;
const PRUNING_SHARE: f64 = 0.03;
/// A test that leaves no margin at all is worth up to this share.
const MOST_FOR_AN_EXACT_TEST: f64 = 0.2;

impl<B: Breed> Search<B> {
    /// Chooses the winners, prunes them, and tests them on placements that the search did not use.
    /// It changes nothing that is [saved](Self::to_bytes).
    ///
    /// # Errors
    /// If no candidate has played, or the monitor cancels the finals.
    pub fn finish(&self, monitor: &dyn Monitor) -> Result<Outcome<B::Genome>, Error> {
        self.hold_finals(self.plan().is_some(), monitor)
    }

    /// As [`Self::finish`], in a few seconds at most, for a search or finals that were cancelled.
    ///
    /// # Errors
    /// The same.
    pub fn finish_early(&self, monitor: &dyn Monitor) -> Result<Outcome<B::Genome>, Error> {
        self.hold_finals(true, monitor)
    }

    fn hold_finals(
        &self,
        is_cut_short: bool,
        monitor: &dyn Monitor,
    ) -> Result<Outcome<B::Genome>, Error> {
        if self.leader().is_none() {
            return Err(match is_cut_short {
                true => Error::Cancelled,
                false => Error::NoneAssembles {
                    tried: self.state.census.refused,
                    example: self.breed.refusal(),
                },
            });
        }
        let mut finals = Finals {
            purse: self.purse,
            work_per_round: self.work_per_round(),
            partners: warriors(&self.breed, self.champions().iter()),
            census: self.state.census.clone(),
            search: self,
            monitor,
        };
        if is_cut_short {
            let share = self.share_before_finals();
            finals.purse.cut_short(share, finals.work_per_round);
        }
        let (play_off, pruning, test) = self.shares_of_finals();
        let spent = finals.purse.share_spent().min(1.0);
        let scale = (1.0 - spent) / (play_off + pruning + test);

        let mut winners = finals.play_off(spent + scale * play_off)?;
        let count = winners.len() as f64;
        for (place, winner) in (1..).zip(&mut winners) {
            let share = play_off + pruning * f64::from(place) / count;
            finals.prune(winner, spent + scale * share)?;
        }
        finals.test(winners, is_cut_short)
    }

    /// The share of the budget that the islands get.
    pub(super) fn share_before_finals(&self) -> f64 {
        let (play_off, pruning, test) = self.shares_of_finals();
        1.0 - play_off - pruning - test
    }

    /// The shares for the play-off, for pruning and for the test.
    fn shares_of_finals(&self) -> (f64, f64, f64) {
        let has_parts = self.leader().is_some_and(|best| self.breed.parts(best) > 0);
        let pruning = if has_parts { PRUNING_SHARE } else { 0.0 };
        // The test needs a round for each of two warriors against each opponent, and has no use for
        // more than every placement.
        let whole = self.purse.whole(self.work_per_round()).max(1.0);
        let opponents = self.tested_opponents() as f64;
        let least = (2.0 * opponents / whole).min(0.5);
        let most = (self.keep + 1) as f64 * opponents * f64::from(self.longest_test()) / whole;
        let is_exact = self.exact_rounds().is_some() && most <= MOST_FOR_AN_EXACT_TEST;
        let test = match is_exact {
            // There is some to spare, since a budget of time buys an uncertain number of rounds.
            true => 1.25 * most,
            false => B::TEST_SHARE.min(1.25 * most),
        };
        let test = test.max(least);
        (
            Self::share_of_play_off(whole, pruning + test),
            pruning,
            test,
        )
    }

    /// The play-off's share of a budget of this many `rounds`, of which some share is `taken`.
    fn share_of_play_off(rounds: f64, taken: f64) -> f64 {
        const FEWEST_FOR_HEATS: f64 = 6000.0;
        const LEAST_FOR_ISLANDS: f64 = 0.15;
        if rounds < FEWEST_FOR_HEATS {
            return PLAY_OFF_SHARE;
        }
        let open = B::OPEN_ROUNDS as f64 / rounds;
        open.min(1.0 - taken - LEAST_FOR_ISLANDS)
            .max(PLAY_OFF_SHARE)
    }

    fn work_per_round(&self) -> u64 {
        self.ranking()[0].work_per_round
    }
}

/// The finals of one search, and what they have spent.
pub(super) struct Finals<'a, B: Breed> {
    pub search: &'a Search<B>,
    pub monitor: &'a dyn Monitor,
    pub purse: Purse,
    pub work_per_round: u64,
    pub partners: Vec<Warrior>,
    pub census: Census,
}

impl<B: Breed> Finals<'_, B> {
    /// Takes away each part that does nothing, until `share` of the budget is spent. A part does
    /// nothing if hardly a bout ends otherwise without it, and those that do lose no points in all.
    fn prune(&mut self, winner: &mut Contender<B::Genome>, share: f64) -> Result<(), Error> {
        // Parts that matter are found out within a few bouts. This many of the rest can be afforded.
        const FULL_RUNS: u64 = 16;
        const MOST_ROUNDS: u64 = 4000;
        const BOUTS_PER_DIFFERENCE: usize = 50;
        let breed = &self.search.breed;
        let mut rounds_left = self.rounds_until(share);
        let parts = breed.parts(&winner.member.genome);
        let layout = self.layout((rounds_left / FULL_RUNS).min(MOST_ROUNDS), u64::MAX);
        let Some(layout) = layout.filter(|_| parts > 0) else {
            return Ok(());
        };
        let is_alike = |lead: &Lead| match lead.bouts < layout.bouts {
            true => lead.differences <= 1 + lead.bouts / BOUTS_PER_DIFFERENCE,
            false => lead.differences <= lead.bouts / BOUTS_PER_DIFFERENCE && lead.points >= 0,
        };
        let spent = self.on_course(layout, |course| {
            let (mut card, mut spent) = course.run(&winner.warrior)?;
            rounds_left -= spent.rounds;
            for part in (0..parts).rev() {
                if rounds_left < course.rounds() {
                    break;
                }
                let Some(genome) = breed.without(&winner.member.genome, part) else {
                    continue;
                };
                let Some(warrior) = breed.warrior(&genome) else {
                    continue;
                };
                let (new_card, cost) = course.follow(&warrior, &card, 0, is_alike)?;
                spent += cost;
                rounds_left -= cost.rounds;
                if let Some(new_card) = new_card {
                    card = new_card;
                    winner.member.genome = genome;
                    winner.warrior = warrior;
                }
            }
            Ok(spent)
        })?;
        self.purse.spent += spent;
        Ok(())
    }

    pub fn rounds_until(&self, share: f64) -> u64 {
        self.purse.rounds_until(share, self.work_per_round)
    }

    /// A course of at most this many `rounds`, unless they are too few to tell anything.
    pub fn layout(&self, rounds: u64, key: u64) -> Option<Layout> {
        const FEWEST_BOUTS: u64 = 8;
        const MOST_BOUTS: u64 = 1 << 17;
        let rounds_per_bout = self.search.rounds_per_bout;
        let bouts = (rounds / u64::from(rounds_per_bout)).min(MOST_BOUTS);
        (bouts >= FEWEST_BOUTS).then(|| Layout {
            seed: random_for(&[self.search.contest.seed().number(), key]).next_u64(),
            bouts: bouts as usize,
            rounds_per_bout,
        })
    }

    fn on_course<T>(
        &self,
        layout: Layout,
        play: impl FnOnce(&Course) -> Result<T, ferromars_engine::Error>,
    ) -> Result<T, Error> {
        let opponents = &self.search.opponents.training;
        self.at_venue(|venue| play(&Course::new(venue, layout, opponents, &self.partners)))
    }

    pub fn at_venue<T>(
        &self,
        play: impl FnOnce(Venue) -> Result<T, ferromars_engine::Error>,
    ) -> Result<T, Error> {
        Ok(play(Venue {
            contest: &self.search.contest,
            is_cancelled: &|| self.monitor.is_cancelled(),
        })?)
    }
}

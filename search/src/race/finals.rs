//! The end of a search: sharing out what is left of its budget, and pruning the winners.

use ferromars_asm::Warrior;
use ferromars_engine::job::Driver;
use rand::Rng;

use super::bouts::{BoutList, Ground, Layout, Lead};
use super::breed::random_for;
use super::budget::Spending;
use super::island::{Member, warriors};
use super::state::Census;
use super::{Breed, Outcome, Search};
use crate::Error;

/// The usual shares of the budget for choosing among the best, and for pruning the winners.
const HALVING_SHARE: f64 = 0.05;
const PRUNING_SHARE: f64 = 0.03;
/// A test that leaves no margin at all is worth up to this share.
const MOST_FOR_AN_EXACT_TEST: f64 = 0.2;

impl<B: Breed> Search<B> {
    /// Chooses the winners, prunes them, and tests them on placements that the search did not use.
    /// It changes nothing that is [saved](Self::to_bytes).
    ///
    /// # Errors
    /// If no candidate has played, or the driver cancels the finals.
    pub fn finish(&self, driver: &Driver) -> Result<Outcome<B::Genome>, Error> {
        self.hold_finals(!self.is_over(), driver)
    }

    /// As [`Self::finish`], in a few seconds at most, for a search or finals that were cancelled.
    ///
    /// # Errors
    /// The same.
    pub fn finish_early(&self, driver: &Driver) -> Result<Outcome<B::Genome>, Error> {
        self.hold_finals(true, driver)
    }

    fn hold_finals(
        &self,
        is_cut_short: bool,
        driver: &Driver,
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
            spending: self.spending,
            work_per_round: self.work_per_round(),
            partners: warriors(&self.breed, self.champions().iter()),
            census: self.state.census.clone(),
            search: self,
            driver,
        };
        finals.spending.start_clock(driver);
        if is_cut_short {
            let share = self.share_before_finals();
            finals.spending.cut_short(share, finals.work_per_round);
        }
        let (halving, pruning, test) = self.shares_of_finals();
        let spent = finals.spending.share_spent().min(1.0);
        let scale = (1.0 - spent) / (halving + pruning + test);

        let mut winners = finals.halving(spent + scale * halving)?;
        let count = winners.len() as f64;
        for (place, winner) in (1..).zip(&mut winners) {
            let share = halving + pruning * f64::from(place) / count;
            finals.prune(winner, spent + scale * share)?;
        }
        finals.test(winners, is_cut_short)
    }

    /// The share of the budget that the islands get.
    pub(super) fn share_before_finals(&self) -> f64 {
        let (halving, pruning, test) = self.shares_of_finals();
        1.0 - halving - pruning - test
    }

    /// The shares for the halving, for pruning and for the test.
    fn shares_of_finals(&self) -> (f64, f64, f64) {
        let has_parts = self.leader().is_some_and(|best| self.breed.parts(best) > 0);
        let pruning = if has_parts { PRUNING_SHARE } else { 0.0 };
        // The test needs a round for each of two warriors against each opponent, and has no use for
        // more than every placement.
        let whole = self.spending.whole(self.work_per_round()).max(1.0);
        let opponents = self.tested_opponents() as f64;
        let least = (2.0 * opponents / whole).min(0.5);
        let matches = (self.keep + 1) as f64 * opponents;
        let test = match self
            .exact_rounds()
            .map(|deck| matches * f64::from(deck) / whole)
        {
            // There is some to spare, since a budget of time buys an uncertain number of rounds.
            Some(exact) if exact <= MOST_FOR_AN_EXACT_TEST => 1.25 * exact,
            _ => B::TEST_SHARE,
        };
        let test = test.max(least);
        (Self::share_of_halving(whole, pruning + test), pruning, test)
    }

    /// The halving's share of a budget of this many `rounds`, of which some share is `taken`.
    fn share_of_halving(rounds: f64, taken: f64) -> f64 {
        const FEWEST_FOR_HEATS: f64 = 6000.0;
        const LEAST_FOR_ISLANDS: f64 = 0.15;
        if rounds < FEWEST_FOR_HEATS {
            return HALVING_SHARE;
        }
        let open = B::OPEN_ROUNDS as f64 / rounds;
        open.min(1.0 - taken - LEAST_FOR_ISLANDS).max(HALVING_SHARE)
    }

    /// About how many opponents the winners will meet.
    pub(super) fn tested_opponents(&self) -> usize {
        match self.opponents.all().count() {
            0 => self.champions().len(),
            count => count,
        }
    }

    /// The rounds of a match that leaves nothing to luck, if there is such a thing.
    pub(super) fn exact_rounds(&self) -> Option<u32> {
        let contest = self.contest.reseeded(0);
        let remembers = |warrior| contest.arena().remembers(warrior);
        let anyone_remembers = self.breed.remembers() || self.opponents.all().any(remembers);
        contest.arena().deck_size().filter(|_| !anyone_remembers)
    }

    fn work_per_round(&self) -> u64 {
        self.ranking()[0].work_per_round
    }
}

/// A candidate that has reached the finals.
pub(super) struct Contender<G> {
    pub member: Member<G>,
    pub island: usize,
    pub warrior: Warrior,
    /// Its points in the halving so far.
    pub points: f64,
}

impl<G> Contender<G> {
    /// A candidate that is of no island's line.
    pub fn unraced(genome: G, warrior: Warrior) -> Self {
        Self {
            member: Member::unraced(genome),
            island: 0,
            warrior,
            points: 0.0,
        }
    }
}

/// The finals of one search, and what they have spent.
pub(super) struct Finals<'a, B: Breed> {
    pub search: &'a Search<B>,
    pub driver: &'a Driver<'a>,
    pub spending: Spending,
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
        let rounds_left = self.rounds_until(share);
        let parts = breed.parts(&winner.member.genome);
        let layout = self.layout((rounds_left / FULL_RUNS).min(MOST_ROUNDS), u64::MAX);
        let Some(layout) = layout.filter(|_| parts > 0) else {
            return Ok(());
        };
        let is_alike = |lead: &Lead| match lead.bouts < layout.bouts {
            true => lead.differences <= 1 + lead.bouts / BOUTS_PER_DIFFERENCE,
            false => lead.differences <= lead.bouts / BOUTS_PER_DIFFERENCE && lead.points >= 0,
        };
        let list = BoutList::new(
            self.ground(),
            layout,
            &self.search.opponents.training,
            &self.partners,
        );
        let (mut card, mut spent) = list.run(&winner.warrior)?;
        for part in (0..parts).rev() {
            if spent.rounds + list.rounds() > rounds_left {
                break;
            }
            let Some(genome) = breed.without(&winner.member.genome, part) else {
                continue;
            };
            let Some(warrior) = breed.warrior(&genome) else {
                continue;
            };
            let (new_card, cost) = list.follow(&warrior, &card, 0, is_alike)?;
            spent += cost;
            if let Some(new_card) = new_card {
                card = new_card;
                winner.member.genome = genome;
                winner.warrior = warrior;
            }
        }
        self.spending.spent += spent;
        Ok(())
    }

    pub fn rounds_until(&self, share: f64) -> u64 {
        self.spending.rounds_until(share, self.work_per_round)
    }

    /// A list of at most this many `rounds`, unless they are too few to tell anything.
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

    pub fn ground(&self) -> Ground<'_> {
        Ground {
            contest: &self.search.contest,
            driver: self.driver,
        }
    }
}

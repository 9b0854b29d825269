//! The end of a search: sharing out what is left of its budget, and pruning the winners.

use ferromars_asm::Warrior;
use ferromars_engine::job::Driver;
use rand::Rng;

use super::bouts::{BoutList, Ground, Layout, Lead, Opponent};
use super::breed::random_for;
use super::budget::Spending;
use super::island::{Member, rounds_for, warriors};
use super::state::Census;
use super::{Breed, Objective, Outcome, Search};
use crate::Error;

/// The usual shares of the budget for choosing among the best, and for pruning the winners.
const HALVING_SHARE: f64 = 0.05;
const PRUNING_SHARE: f64 = 0.03;
/// Small gains are hard to tell from luck, so pruning that keeps only what gains takes more.
const PRICED_PRUNING_SHARE: f64 = 0.1;
/// For finding the winner's place on a hill, or its fitness.
const OBJECTIVE_SHARE: f64 = 0.02;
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
        // Sparring keeps a search broad, but the winners are for the opponents, if there are any.
        let partners = warriors(&self.breed, self.champions().iter());
        let field = match self.opponents.training.is_empty() {
            true => partners.iter().map(Opponent::new).collect(),
            false => self.field(),
        };
        let mut finals = Finals {
            spending: self.spending,
            work_per_round: self.work_per_round(),
            rounds_per_bout: rounds_for(
                &self.best_leaders(),
                self.ground(driver),
                self.rounds_per_bout,
            ),
            field: &field,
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
        finals.test(winners, self.share_for_objective() / test, is_cut_short)
    }

    /// The share of the budget that the islands get.
    pub(super) fn share_before_finals(&self) -> f64 {
        let (halving, pruning, test) = self.shares_of_finals();
        1.0 - halving - pruning - test
    }

    /// The shares for the halving, for pruning and for the test.
    fn shares_of_finals(&self) -> (f64, f64, f64) {
        let pruning = match self.leader() {
            Some(best) if self.breed.price_of_a_part(best).is_some() => PRICED_PRUNING_SHARE,
            Some(best) if self.breed.parts(best) > 0 => PRUNING_SHARE,
            _ => 0.0,
        };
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
        let test = test.max(least) + self.share_for_objective();
        (Self::share_of_halving(whole, pruning + test), pruning, test)
    }

    fn share_for_objective(&self) -> f64 {
        match self.objective {
            Objective::Flat => 0.0,
            Objective::Hill | Objective::Fitness(_) => OBJECTIVE_SHARE,
        }
    }

    /// The leaders of the best two islands, which have most of the places in the finals.
    fn best_leaders(&self) -> Vec<Warrior> {
        let islands = self.ranking().into_iter().take(2);
        let leaders = islands.filter_map(|island| Some(&island.members.first()?.genome));
        warriors(&self.breed, leaders)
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
        let leaders = self.best_leaders();
        let anyone_remembers = self.opponents.all().chain(&leaders).any(remembers);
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
    pub rounds_per_bout: u32,
    /// Whom the winners are chosen by.
    pub field: &'a [Opponent<'a>],
    pub census: Census,
}

impl<B: Breed> Finals<'_, B> {
    /// Takes away each part that is not worth having, until `share` of the budget is spent.
    fn prune(&mut self, winner: &mut Contender<B::Genome>, share: f64) -> Result<(), Error> {
        // Parts that matter are found out within a few bouts. This many of the rest can be afforded.
        const FULL_RUNS: u64 = 16;
        let breed = &self.search.breed;
        let rounds_left = self.rounds_until(share);
        let parts = breed.parts(&winner.member.genome);
        let price = breed.price_of_a_part(&winner.member.genome);
        // A fitness has no scale that a price could be on.
        let price = price.map(|price| self.ground().fitness.map_or(price, |_| 0.0));
        let rounds = match price {
            Some(_) => (rounds_left / (parts as u64 + 2)).min(40_000),
            None => (rounds_left / FULL_RUNS).min(4000),
        };
        let Some(layout) = self.layout(rounds, u64::MAX).filter(|_| parts > 0) else {
            return Ok(());
        };
        let is_as_good = |lead: &Lead| match price {
            Some(price) => loses_less_than(price, lead, layout),
            None => plays_alike(lead, layout),
        };
        let list = BoutList::new(self.ground(), layout, self.field);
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
            let (new_card, cost) = list.follow(&warrior, &card, 0, is_as_good)?;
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
        let rounds_per_bout = self.rounds_per_bout;
        let cost_of_a_bout = u64::from(rounds_per_bout) * self.ground().matches_per_bout();
        let bouts = (rounds / cost_of_a_bout).min(MOST_BOUTS);
        (bouts >= FEWEST_BOUTS).then(|| Layout {
            seed: random_for(&[self.search.contest.seed().number(), key]).next_u64(),
            bouts: bouts as usize,
            rounds_per_bout,
        })
    }

    pub fn ground(&self) -> Ground<'_> {
        self.search.ground(self.driver)
    }
}

/// Whether hardly a bout has ended otherwise, and in the end those that did lose nothing in all.
fn plays_alike(lead: &Lead, layout: Layout) -> bool {
    const BOUTS_PER_DIFFERENCE: usize = 50;
    let allowed = lead.bouts / BOUTS_PER_DIFFERENCE;
    match lead.bouts < layout.bouts {
        true => lead.differences <= 1 + allowed,
        false => lead.differences <= allowed && lead.sum >= 0.0,
    }
}

/// Whether the score may yet be down by no more than `price`, and in the end is.
fn loses_less_than(price: f64, lead: &Lead, layout: Layout) -> bool {
    const STANDARD_ERRORS: f64 = 3.0;
    let doubt = match lead.bouts < layout.bouts {
        true => STANDARD_ERRORS * lead.squares.sqrt(),
        false => 0.0,
    };
    lead.sum + doubt >= -price * lead.bouts as f64
}

//! The share of a group that is due less than a batch: its chance of playing one, and with p-space, of
//! playing each [leg](super::legs).

use super::field::{Group, Unit};
use super::legs::{Cutoff, LEGS};
use super::outlook::Outlook;
use super::shares::{Allocator, Share};

/// A warrior's score never rests on fewer than about this many pairings in a stage.
const FEWEST_PAIRINGS: f64 = 12.0;
/// Nor on fewer than this many times the root of its precision. Otherwise one pairing that was chosen
/// by lot, and then surprised, would outweigh all the rest.
const PAIRINGS_PER_ROOT: f64 = 2.0;
/// With p-space, a warrior plays at least about this many couples of matches to their end in a stage, so
/// that one that changes its play late is found out.
const FEWEST_FINISHED: f64 = 0.75;

pub(super) struct Lottery<'a> {
    pub allocator: &'a Allocator<'a>,
    pub group: &'a Group,
    /// The couples of its next batch.
    pub batch: f64,
    /// By warrior.
    pub prices: &'a [f64],
}

impl Lottery<'_> {
    pub fn share(&self) -> Share {
        let least_chance = self.least_chance();
        let share_for =
            |bid: Bid| Share::new(self.batch, bid.best_chance().max(least_chance).min(1.0));
        if self.group.unit == Unit::Round {
            let forecasts = self.allocator.forecasts;
            return share_for(self.bid(|pairing| Outlook::whole(&forecasts[pairing], self.batch)));
        }
        // Every match that is begun plays some legs for sure. Each number of them is tried.
        let matches = |pairing: usize| self.allocator.matches(pairing, self.batch);
        let tries = (0..LEGS).map(|last_sure| {
            let mut share = share_for(self.bid(|pairing| matches(pairing).up_to(last_sure)));
            share.cutoff = self.cutoff(share.chance, last_sure);
            let bid = self.bid(|pairing| matches(pairing).cut_off(&share.cutoff));
            (bid.loss(share.chance), share)
        });
        let (_, best) = tries
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .expect("a match has legs");
        best
    }

    /// The best chances for the legs after the `last_sure` one, in matches that have the chance `begun`.
    fn cutoff(&self, begun: f64, last_sure: usize) -> Cutoff {
        // Against few opponents, the few matches that were finished would make a poor margin.
        let among_few = (2.0 * self.share_of_pairings(|_| FEWEST_PAIRINGS)).powi(2);
        let least = among_few.max(self.share_of_pairings(|_| FEWEST_FINISHED) / begun);
        let mut cutoff = Cutoff::NEVER;
        for leg in last_sure + 1..LEGS {
            cutoff.chances[leg] = cutoff.chances[leg - 1];
            if !self.allocator.field.legs.rounds_of(leg).is_empty() {
                let bid =
                    self.bid(|pairing| self.allocator.matches(pairing, self.batch).with_echo(leg));
                let wanted = bid.best_chance() / begun;
                cutoff.chances[leg] = wanted.max(least).min(cutoff.chances[leg]);
            }
        }
        cutoff
    }

    /// Adds up the `outlook` of each of the group's pairings.
    fn bid(&self, outlook: impl Fn(usize) -> Outlook) -> Bid {
        let mut bid = Bid::default();
        for pairing in self.group.indices() {
            let Outlook { variances, cost } = outlook(pairing);
            bid.worth += self.allocator.priced(pairing, variances, self.prices);
            bid.cost += cost;
        }
        bid
    }

    fn least_chance(&self) -> f64 {
        let field = self.allocator.field;
        let first_seat = field.pairings[self.group.indices().start].seats[0];
        // A candidate's report has a line for every opponent, so none may go unplayed.
        if self.group.couples == 0 && (first_seat as usize) < field.candidates {
            return 1.0;
        }
        self.share_of_pairings(|need| FEWEST_PAIRINGS.max(PAIRINGS_PER_ROOT * need.sqrt()))
    }

    /// Each warrior that needs this group asks for some `count` of pairings, given its need. This is the
    /// largest share of its own that any asks for.
    fn share_of_pairings(&self, count: impl Fn(f64) -> f64) -> f64 {
        let Allocator { field, needs, .. } = self.allocator;
        let pairings = field.pairings[self.group.indices()].iter();
        let warriors = pairings.flat_map(|pairing| pairing.seats.map(|index| index as usize));
        warriors
            .filter(|&warrior| needs[warrior] > 0.0)
            .map(|warrior| count(needs[warrior]) / self.allocator.opponents(warrior))
            .fold(0.0, f64::max)
    }
}

/// What some play's variance is worth, and what the play costs. Both are in steps.
#[derive(Default)]
struct Bid {
    worth: f64,
    cost: f64,
}

impl Bid {
    /// What is paid in all, in variance and in play, if it has this `chance` of being played.
    fn loss(&self, chance: f64) -> f64 {
        self.worth / chance + self.cost * chance
    }

    /// The chance that makes that least.
    fn best_chance(&self) -> f64 {
        (self.worth / self.cost).sqrt()
    }
}

//! The results of a round robin, in as little as a byte for each match.

use ferromars_asm::Warrior;

use super::Schedule;
use super::schedule::check_size;
use super::worker::Roster;
use crate::outcomes::DuelBits;
use crate::{Error, Outcomes, Tally, parallel};

/// An order of the warriors of a round robin. Of any two, the earlier has the first seat. Matches
/// are numbered in that order too, by first seat and then by second.
#[derive(Clone, Debug)]
pub(crate) struct Seating {
    /// The warriors' indices, in order.
    order: Vec<usize>,
    /// By index, each one's place in that order.
    places: Vec<usize>,
}

impl Seating {
    /// How many matches this many warriors play.
    pub fn matches_of(warriors: usize) -> usize {
        warriors.saturating_mul(warriors.saturating_sub(1)) / 2
    }

    /// Every pair as it is seated, in the order of the indices.
    pub fn pairs(&self) -> impl Iterator<Item = [usize; 2]> {
        let count = self.order.len();
        (0..count).flat_map(move |a| (a + 1..count).map(move |b| self.seat(a, b)))
    }

    fn seat(&self, a: usize, b: usize) -> [usize; 2] {
        if self.places[a] < self.places[b] {
            [a, b]
        } else {
            [b, a]
        }
    }

    /// How many matches come before those in which the warrior at `place` has the first seat.
    fn matches_before(&self, place: usize) -> usize {
        let count = self.order.len();
        Self::matches_of(count) - Self::matches_of(count - place)
    }

    fn number_of(&self, seats: [usize; 2]) -> usize {
        let [first, second] = seats.map(|warrior| self.places[warrior]);
        self.matches_before(first) + (second - first - 1)
    }

    /// The seats of each match, from the one with this number on.
    fn matches_from(&self, number: usize) -> impl Iterator<Item = [usize; 2]> {
        let starts_by = |warrior: &usize| self.matches_before(self.places[*warrior]) <= number;
        let place = self.order.partition_point(starts_by) - 1;
        let row = move |first: usize| {
            let opponents = &self.order[first + 1..];
            opponents
                .iter()
                .map(move |&second| [self.order[first], second])
        };
        (place..self.order.len())
            .flat_map(row)
            .skip(number - self.matches_before(place))
    }
}

/// Every round of a finished [round robin](Schedule::round_robin).
#[derive(Clone, Debug)]
pub struct Crosstable {
    seating: Seating,
    rounds: u32,
    /// The bytes of one match after another, in the batches that they were played in.
    batches: Vec<Box<[u8]>>,
    /// The matches in a batch are 2 to this power.
    batch_bits: u32,
}

impl Schedule<'_> {
    /// Plays every pair of `warriors`, seated as [`Contest::round_robin`](crate::Contest::round_robin)
    /// seats them. It takes far less memory than [`Self::duels`] would.
    ///
    /// # Errors
    /// As for [`Self::battle`], or if the results would pass 2 GiB.
    pub fn round_robin(&self, warriors: &[&Warrior]) -> Result<Crosstable, Error> {
        const BYTES_PER_EMPTY_BATCH: usize = 48;
        let matches = Seating::matches_of(warriors.len());
        let batch_size = self.batch_size(matches);
        let batches = matches.div_ceil(batch_size);
        let bytes_per_batch = batch_size * self.rounds.len().div_ceil(4) + BYTES_PER_EMPTY_BATCH;
        check_size(
            matches,
            self.rounds.len(),
            batches.saturating_mul(bytes_per_batch),
        )?;

        let seating = self.seating(warriors);
        let roster = Roster::new(self, warriors, matches);
        self.monitor
            .planned(matches as u64 * self.rounds.len() as u64);
        let played: Result<_, Error> = parallel::map_with(
            batches,
            || roster.worker(),
            |worker, batch| {
                let pairs = seating.matches_from(batch * batch_size).take(batch_size);
                let mut bytes = Vec::new();
                for outcomes in worker.recall_or_play(&pairs.collect::<Vec<_>>())? {
                    bytes.extend_from_slice(outcomes.as_bytes());
                }
                Ok(bytes.into())
            },
        );
        Ok(Crosstable {
            seating,
            rounds: self.rounds.len() as u32,
            batches: played?,
            batch_bits: batch_size.ilog2(),
        })
    }

    pub(crate) fn seating(&self, warriors: &[&Warrior]) -> Seating {
        let mut order: Vec<_> = (0..warriors.len()).collect();
        if !self.keeps_order {
            // This is also the order of a store's keys, in which it is quickest to fill.
            order.sort_by_cached_key(|&index| warriors[index].digest());
        }
        let mut places = vec![0; order.len()];
        for (place, &index) in order.iter().enumerate() {
            places[index] = place;
        }
        Seating { order, places }
    }
}

impl Crosstable {
    /// How many warriors took part.
    pub fn warriors(&self) -> usize {
        self.seating.order.len()
    }

    /// How many matches they played.
    pub fn matches(&self) -> usize {
        Seating::matches_of(self.warriors())
    }

    /// Each match, in the order of the warriors' indices: its seats, and the first seat's results.
    pub fn tallies(&self) -> impl Iterator<Item = ([usize; 2], Tally)> {
        let pairs = self.seating.pairs();
        pairs.map(|seats| (seats, self.outcomes(seats).tally(0)))
    }

    /// Each match's every round, in the same order.
    pub fn all_outcomes(&self) -> impl Iterator<Item = Outcomes> {
        self.seating
            .pairs()
            .map(|seats| self.outcomes(seats).into())
    }

    /// One warrior's matches, in the order of its opponents' indices.
    pub(super) fn duels_of(
        &self,
        warrior: usize,
    ) -> impl Iterator<Item = ([usize; 2], DuelBits<'_>)> {
        let opponents = (0..self.warriors()).filter(move |&other| other != warrior);
        opponents.map(move |opponent| {
            let seats = self.seating.seat(warrior, opponent);
            (seats, self.outcomes(seats))
        })
    }

    fn outcomes(&self, seats: [usize; 2]) -> DuelBits<'_> {
        let number = self.seating.number_of(seats);
        let batch = number >> self.batch_bits;
        let length = self.rounds.div_ceil(4) as usize;
        let start = (number - (batch << self.batch_bits)) * length;
        DuelBits {
            bytes: &self.batches[batch][start..][..length],
            rounds: self.rounds,
        }
    }
}

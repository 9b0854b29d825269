//! The result of a match, round by round.

use std::ops::AddAssign;

use serde::Serialize;

/// Who won or shared a tie in each round of a match: one bit for each seat.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outcomes {
    seats: u32,
    rounds: u32,
    bits: Vec<u8>,
}

/// One warrior's results over some rounds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Tally {
    /// The rounds that it won alone.
    pub wins: u64,
    /// The rounds that it shared.
    pub ties: u64,
    /// The rounds that it lost.
    pub losses: u64,
    /// Its points. Among W warriors, each of S who share a round gets (W² − 1) / S.
    #[serde(skip)]
    pub points: u64,
}

impl Tally {
    /// The results of a duel.
    pub fn of_duel(wins: u64, ties: u64, losses: u64) -> Self {
        Self {
            wins,
            ties,
            losses,
            points: 3 * wins + ties,
        }
    }

    /// The same duel, as the opponent saw it.
    #[must_use]
    pub fn reversed(self) -> Self {
        Self::of_duel(self.losses, self.ties, self.wins)
    }

    /// Wins, ties and losses as percentages.
    pub fn percentages(self) -> [f64; 3] {
        let rounds = self.rounds().max(1) as f64;
        [self.wins, self.ties, self.losses].map(|count| 100.0 * count as f64 / rounds)
    }

    /// The rounds that were played.
    pub fn rounds(&self) -> u64 {
        self.wins + self.ties + self.losses
    }

    /// Points per 100 rounds.
    pub fn score(&self) -> f64 {
        100.0 * self.points as f64 / self.rounds().max(1) as f64
    }
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.wins += other.wins;
        self.ties += other.ties;
        self.losses += other.losses;
        self.points += other.points;
    }
}

impl Outcomes {
    /// A match of `seats` warriors with no rounds yet.
    pub fn new(seats: usize) -> Self {
        Self {
            seats: seats as u32,
            rounds: 0,
            bits: Vec::new(),
        }
    }

    /// The inverse of [`Self::as_bytes`]. It gives nothing if the bytes are no such match.
    pub fn from_bytes(seats: usize, rounds: u32, bytes: &[u8]) -> Option<Self> {
        let used_bits = seats.checked_mul(rounds as usize)?;
        if bytes.len() != used_bits.div_ceil(8) {
            return None;
        }
        let outcomes = Self {
            seats: seats.try_into().ok()?,
            rounds,
            bits: bytes.to_vec(),
        };
        let has_stray_bit = (used_bits..bytes.len() * 8).any(|spare| outcomes.bit(spare));
        // Only a lone warrior can leave a round with no scorer.
        let has_empty_round = seats != 1 && (0..rounds).any(|round| outcomes.scorers(round) == 0);
        (!has_stray_bit && !has_empty_round).then_some(outcomes)
    }

    /// The bits, round by round and seat by seat, from the lowest bit of the first byte.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bits
    }

    /// The number of warriors in the match.
    pub fn seats(&self) -> usize {
        self.seats as usize
    }

    /// The number of rounds that have been pushed.
    pub fn rounds(&self) -> u32 {
        self.rounds
    }

    /// Adds a round, given whether each seat won or shared it.
    pub fn push(&mut self, scorers: impl IntoIterator<Item = bool>) {
        let first = self.rounds as usize * self.seats();
        self.rounds += 1;
        let end = first + self.seats();
        self.bits.resize(end.div_ceil(8), 0);
        for (index, scored) in (first..end).zip(scorers) {
            self.bits[index / 8] |= u8::from(scored) << (index % 8);
        }
    }

    /// Adds the `later` rounds of the same match.
    pub fn append(&mut self, later: &Self) {
        for round in 0..later.rounds {
            self.push((0..later.seats()).map(|seat| later.scored(round, seat)));
        }
    }

    pub(crate) fn clear(&mut self) {
        self.rounds = 0;
        self.bits.clear();
    }

    fn bit(&self, index: usize) -> bool {
        self.bits[index / 8] >> (index % 8) & 1 == 1
    }

    /// Whether `seat` won or shared `round`. It panics if there is no such round or seat.
    pub fn scored(&self, round: u32, seat: usize) -> bool {
        assert!(round < self.rounds && seat < self.seats());
        self.bit(round as usize * self.seats() + seat)
    }

    /// How many won or shared `round`.
    pub fn scorers(&self, round: u32) -> usize {
        (0..self.seats())
            .filter(|&seat| self.scored(round, seat))
            .count()
    }

    /// The same bits, which must be a duel's.
    pub(crate) fn as_duel(&self) -> DuelBits<'_> {
        DuelBits {
            bytes: &self.bits,
            rounds: self.rounds,
        }
    }

    /// One seat's wins, ties, losses and points.
    pub fn tally(&self, seat: usize) -> Tally {
        if self.seats == 2 {
            return self.as_duel().tally(seat);
        }
        let mut tally = Tally::default();
        for round in (0..self.rounds).filter(|&round| self.scored(round, seat)) {
            let sharers = self.scorers(round) as u64;
            if sharers == 1 {
                tally.wins += 1;
            } else {
                tally.ties += 1;
            }
            tally.points += (u64::from(self.seats).pow(2) - 1) / sharers;
        }
        tally.losses = u64::from(self.rounds) - tally.wins - tally.ties;
        tally
    }
}

/// The [outcomes](Outcomes::as_bytes) of a duel, wherever they are kept.
#[derive(Clone, Copy)]
pub(crate) struct DuelBits<'a> {
    pub bytes: &'a [u8],
    pub rounds: u32,
}

impl DuelBits<'_> {
    /// A duellist's points in each round.
    pub fn points(self, seat: usize) -> impl Iterator<Item = u32> {
        let points_by_bits = if seat == 0 {
            [0, 3, 0, 1]
        } else {
            [0, 0, 3, 1]
        };
        (0..self.rounds as usize).map(move |round| {
            let both_bits = self.bytes[round / 4] >> (round % 4 * 2) & 0b11;
            points_by_bits[usize::from(both_bits)]
        })
    }

    /// A tournament tallies hundreds of millions of rounds, so this takes four at a time.
    pub fn tally(self, seat: usize) -> Tally {
        const FIRST_SEAT: u8 = 0b0101_0101;
        let mut tally = Tally::default();
        for byte in self.bytes {
            let own = byte >> seat & FIRST_SEAT;
            let other = byte >> (1 - seat) & FIRST_SEAT;
            tally.wins += u64::from((own & !other).count_ones());
            tally.ties += u64::from((own & other).count_ones());
        }
        Tally::of_duel(
            tally.wins,
            tally.ties,
            u64::from(self.rounds) - tally.wins - tally.ties,
        )
    }
}

//! The job that plays matches of a fixed number of rounds, and keeps who scored in each round.

use std::ops::{ControlFlow, Range};

use serde::{Deserialize, Serialize};

use super::{Lineups, Roster};
use crate::job::{Cache, Driver, Job, MatchKeys, RoundCounter, Wave, parallel};
use crate::rvm::Reason;
use crate::{Deal, Error, Match, Observer, Outcomes, Placements, Recording, Round, RoundRecord};

/// Tasks are handed out at most this many at a time.
const TASKS_PER_WAVE: usize = 4096;

/// A match for each of some line-ups. A duel of 200 rounds takes 50 bytes.
#[derive(Clone, Debug)]
pub struct Matches {
    pub(super) roster: Roster,
    pub(super) lineups: Lineups,
    /// One list for all matches, or one for each opponent. If there are any, a match's rounds go through
    /// its list again and again, and none is cached.
    pub deals: Vec<Vec<Deal>>,
    /// What to record of each round, if anything. Recorded matches are not cached.
    pub recording: Option<Recording>,
    /// The number of each match's first round. Unless it is 0, none is cached.
    pub first_round: u32,
    /// What the rounds so far have told, match after match.
    pub details: Details,
    /// The matches in a task are 2 to this power.
    batch_bits: u32,
    /// For each task, the bytes of one match after another, or none if it has not been played.
    batches: Vec<Box<[u8]>>,
    /// The first task that no wave has come to.
    next: Option<usize>,
    /// What the cache's keys start with. Stores hold it, so it must never change.
    settings: String,
}

/// A seat's wins on the RVM, by their [`Reason`].
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct WinsBy {
    /// Those in which no other player was left.
    pub last_alive: u64,
    /// Those in which it had the most cells when time ran out.
    pub most_cells: u64,
    /// Those that longer programs forfeited, for want of room.
    pub forfeit: u64,
}

/// Some matches that are numbered in a row.
#[derive(Default, Serialize, Deserialize)]
pub struct Batch {
    number: usize,
    /// The bytes of one match after another, once any is known.
    outcomes: Vec<u8>,
    /// By match, whether it came from the cache. It may be empty.
    is_recalled: Vec<bool>,
    is_done: bool,
    details: Details,
}

/// What rounds tell besides who scored.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Details {
    /// The facts of each, if they were recorded.
    pub records: Vec<RoundRecord>,
    /// The instructions that the stepping machine would have executed.
    pub steps: u64,
    /// By seat, why it won. It is empty on the MARS.
    pub wins_by: Vec<WinsBy>,
}

impl Details {
    fn append(&mut self, later: Self) {
        self.records.extend(later.records);
        self.steps += later.steps;
        let seats = self.wins_by.len().max(later.wins_by.len());
        self.wins_by.resize(seats, WinsBy::default());
        for (total, more) in self.wins_by.iter_mut().zip(later.wins_by) {
            total.last_alive += more.last_alive;
            total.most_cells += more.most_cells;
            total.forfeit += more.forfeit;
        }
    }

    fn count_win(&mut self, scorers: &[bool], reason: Reason) {
        self.wins_by.resize(scorers.len(), WinsBy::default());
        let mut seats = self.wins_by.iter_mut().zip(scorers).filter(|seat| *seat.1);
        match (seats.next(), seats.next(), reason) {
            (Some((winner, _)), None, Reason::LastAlive) => winner.last_alive += 1,
            (Some((winner, _)), None, Reason::MostCells) => winner.most_cells += 1,
            (Some((winner, _)), None, Reason::Forfeit) => winner.forfeit += 1,
            _ => {}
        }
    }
}

impl Matches {
    /// The job of playing these line-ups.
    ///
    /// # Errors
    /// If they name a warrior that is not on the roster, or their results would pass 2 GiB.
    pub fn new(roster: Roster, lineups: Lineups) -> Result<Self, Error> {
        const ROUNDS_PER_TASK: usize = 256;
        const FEWEST_TASKS: usize = 1024;
        const BYTES_PER_EMPTY_BATCH: usize = 48;
        if !lineups.suit(roster.warriors.len()) {
            return Err(Error::Rules(
                "the line-ups differ in size, or name a warrior that is not there".into(),
            ));
        }
        let contest = &roster.contest;
        let (count, rounds) = (lineups.count(), contest.rounds() as usize);
        // A batch is kept only when all of it has been played, so it must stay short.
        let batch_bits = (ROUNDS_PER_TASK / rounds.max(1))
            .min(count / FEWEST_TASKS)
            .max(1)
            .ilog2();
        let batches = count.div_ceil(1 << batch_bits);
        let bytes_per_match = (rounds as u64 * lineups.seats() as u64).div_ceil(8);
        let bytes_per_batch = (bytes_per_match << batch_bits) + BYTES_PER_EMPTY_BATCH as u64;
        if bytes_per_batch.saturating_mul(batches as u64) > 1 << 31 {
            return Err(Error::Rules(format!(
                "the results of {count} matches of {rounds} rounds pass the limit of 2 GiB"
            )));
        }
        let (machine, sharing) = (
            contest.arena().fingerprint(),
            contest.sharing().fingerprint(),
        );
        Ok(Self {
            settings: format!("{machine}{sharing} rounds={rounds}"),
            roster,
            lineups,
            deals: Vec::new(),
            recording: None,
            first_round: 0,
            details: Details::default(),
            batch_bits,
            batches: vec![Box::default(); batches],
            next: None,
        })
    }

    /// Who scored in each round of each match that has been played, in the order of the line-ups.
    pub fn outcomes(&self) -> impl Iterator<Item = Outcomes> {
        let (seats, rounds) = (self.lineups.seats(), self.roster.contest.rounds());
        self.lineups
            .numbers()
            .filter_map(move |number| Outcomes::from_bytes(seats, rounds, self.bytes_of(number)?))
    }

    /// The same for one match, as bytes, if it has been played.
    pub(super) fn bytes_of(&self, number: usize) -> Option<&[u8]> {
        let batch = number >> self.batch_bits;
        let start = (number - (batch << self.batch_bits)) * self.match_bytes();
        self.batches[batch].get(start..start + self.match_bytes())
    }

    fn match_bytes(&self) -> usize {
        (self.roster.contest.rounds() as usize)
            .saturating_mul(self.lineups.seats())
            .div_ceil(8)
    }

    /// The line-ups of a batch, one after another.
    fn lineups_of(&self, batch: &Batch) -> Vec<usize> {
        let first = batch.number << self.batch_bits;
        let mut list = Vec::new();
        for number in first..self.lineups.count().min(first + (1 << self.batch_bits)) {
            self.lineups.append(number, &mut list);
        }
        list
    }

    /// The digests of a batch's duels, unless they cannot be cached.
    fn keys_of(&self, batch: &Batch) -> Option<Vec<[[u8; 32]; 2]>> {
        let is_dealt_as_usual = self.deals.is_empty() && self.first_round == 0;
        let is_plain = self.lineups.seats() == 2 && is_dealt_as_usual && self.recording.is_none();
        let digests = |seats: &[usize; 2]| seats.map(|index| self.roster.digests[index]);
        is_plain.then(|| {
            self.lineups_of(batch)
                .as_chunks()
                .0
                .iter()
                .map(digests)
                .collect()
        })
    }

    fn keys<'a>(&'a self, digests: &'a [[[u8; 32]; 2]]) -> MatchKeys<'a> {
        let rounds = self.roster.contest.rounds();
        MatchKeys {
            settings: &self.settings,
            rounds,
            digests,
        }
    }

    /// Into how many pieces to cut a match, if there are too few to keep every thread busy.
    fn pieces(&self, lineup: &[usize]) -> usize {
        const PIECES_PER_THREAD: usize = 4;
        const SHORTEST_PIECE: usize = 4;
        let rounds = self.roster.contest.rounds() as usize;
        let remembers = lineup.iter().any(|&index| self.roster.remembers[index]);
        // Asking for the number of threads starts them, so that comes last.
        if rounds < 2 * SHORTEST_PIECE || remembers || parallel::threads() == 1 {
            return 1;
        }
        let wanted = (parallel::threads() * PIECES_PER_THREAD).div_ceil(self.lineups.count());
        wanted.min(rounds / SHORTEST_PIECE)
    }

    /// Plays one match, with help from other threads if they would be idle.
    fn play_match(&self, lineup: &[usize], scribe: &mut Scribe) -> Result<(), Error> {
        let rounds = self.roster.contest.rounds();
        let count = self.pieces(lineup);
        if count == 1 {
            return self.play_rounds(lineup, 0..rounds, scribe);
        }
        let bound = |piece: usize| (u64::from(rounds) * piece as u64 / count as u64) as u32;
        let driver = scribe.driver;
        let pieces = parallel::map(count, |piece| {
            let mut scribe = Scribe::new(lineup.len(), driver);
            self.play_rounds(lineup, bound(piece)..bound(piece + 1), &mut scribe)?;
            Ok::<_, Error>((scribe.outcomes, scribe.details))
        });
        for piece in pieces {
            let (outcomes, details) = piece?;
            scribe.outcomes.append(&outcomes);
            scribe.details.append(details);
        }
        Ok(())
    }

    fn play_rounds(
        &self,
        lineup: &[usize],
        rounds: Range<u32>,
        scribe: &mut Scribe,
    ) -> Result<(), Error> {
        let digests: Vec<_> = lineup
            .iter()
            .map(|&index| self.roster.digests[index])
            .collect();
        let rounds = self.first_round + rounds.start..self.first_round + rounds.end;
        let (seed, placements) = match &self.deals[..] {
            [] => (
                self.roster.contest.match_seed(&digests),
                Placements::Rounds(rounds),
            ),
            lists => {
                let opponent = lineup[lineup.len() - 1].saturating_sub(self.roster.candidates);
                let deals = &lists[opponent % lists.len()];
                (None, Placements::Given { deals, rounds })
            }
        };
        let game = Match {
            recording: self.recording,
            ..Match::new(&[], placements)
        };
        self.roster.play(lineup, seed, game, scribe.driver, scribe)
    }
}

impl Job for Matches {
    type Task = Batch;
    type Briefing = ();

    fn plan(&mut self, driver: &Driver) -> Option<Wave<(), Batch>> {
        const PILOT: usize = 512;
        let count = self.batches.len();
        let numbers: Vec<_> = match self.next {
            Some(next) if next >= count => return None,
            // Tasks from all over show early how long the rest will take.
            None if count > TASKS_PER_WAVE && self.recording.is_none() => {
                (0..count).step_by(count / PILOT).collect()
            }
            next => (next.unwrap_or(0)..count).take(TASKS_PER_WAVE).collect(),
        };
        if self.next.is_none() {
            let rounds = u64::from(self.roster.contest.rounds());
            driver.monitor.planned(self.lineups.count() as u64 * rounds);
        }
        self.next.get_or_insert(0);
        let unplayed = numbers
            .into_iter()
            .filter(|&number| self.batches[number].is_empty());
        let tasks = unplayed.map(|number| Batch {
            number,
            ..Batch::default()
        });
        Some(Wave {
            briefing: (),
            tasks: tasks.collect(),
            time: None,
        })
    }

    fn play(&self, _: &(), batch: &mut Batch, driver: &Driver) -> Result<(), Error> {
        let (seats, length) = (self.lineups.seats(), self.match_bytes());
        let lineups = self.lineups_of(batch);
        batch.outcomes.resize(lineups.len() / seats * length, 0);
        let mut scribe = Scribe::new(seats, driver);
        for (index, lineup) in lineups.chunks(seats).enumerate() {
            if batch.is_recalled.get(index) == Some(&true) {
                scribe.counter.rounds += u64::from(self.roster.contest.rounds());
                continue;
            }
            scribe.outcomes.clear();
            self.play_match(lineup, &mut scribe)?;
            batch.outcomes[index * length..][..length].copy_from_slice(scribe.outcomes.as_bytes());
        }
        batch.details = scribe.details;
        batch.is_done = true;
        Ok(())
    }

    fn accept(&mut self, batches: Vec<Batch>) {
        let mut next = self.next.unwrap_or(0);
        for batch in batches.into_iter().take_while(|batch| batch.is_done) {
            next += usize::from(batch.number == next);
            self.batches[batch.number] = batch.outcomes.into();
            while self
                .batches
                .get(next)
                .is_some_and(|bytes| !bytes.is_empty())
            {
                next += 1;
            }
            self.details.append(batch.details);
        }
        self.next = Some(next);
    }

    fn recall(&self, _: &(), batch: &mut Batch, cache: &dyn Cache) -> Result<(), Error> {
        let Some(digests) = self.keys_of(batch) else {
            return Ok(());
        };
        for found in cache.recall(&self.keys(&digests))? {
            batch.is_recalled.push(found.is_some());
            batch
                .outcomes
                .extend(found.as_ref().map_or(&[][..], Outcomes::as_bytes));
            batch
                .outcomes
                .resize(batch.is_recalled.len() * self.match_bytes(), 0);
        }
        Ok(())
    }

    fn keep(&self, batch: &Batch, cache: &dyn Cache) {
        let Some(digests) = self.keys_of(batch).filter(|_| batch.is_done) else {
            return;
        };
        let matches = digests
            .into_iter()
            .zip(batch.outcomes.chunks(self.match_bytes()));
        let new = matches
            .zip(&batch.is_recalled)
            .filter(|(_, is_recalled)| !**is_recalled);
        let (digests, outcomes): (Vec<_>, Vec<_>) = new.map(|(row, _)| row).unzip();
        if !digests.is_empty() {
            cache.keep(&self.keys(&digests), &outcomes.concat());
        }
    }
}

/// Writes down each round.
struct Scribe<'a> {
    driver: &'a Driver<'a>,
    counter: RoundCounter<'a>,
    outcomes: Outcomes,
    details: Details,
}

impl<'a> Scribe<'a> {
    fn new(seats: usize, driver: &'a Driver<'a>) -> Self {
        Self {
            driver,
            counter: RoundCounter::new(driver),
            outcomes: Outcomes::new(seats),
            details: Details::default(),
        }
    }
}

impl Observer for Scribe<'_> {
    fn recorded(&mut self, record: RoundRecord) {
        self.details.records.push(record);
    }

    fn round_ended(&mut self, round: Round) -> ControlFlow<()> {
        self.outcomes.push(round.scorers.iter().copied());
        self.details.steps += round.steps;
        if let Some(reason) = round.reason {
            self.details.count_win(round.scorers, reason);
        }
        self.counter.count(round.instructions)
    }
}

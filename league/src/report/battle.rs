//! The report of one match: a solo run, a duel or a melee.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use ferromars_engine::rvm::{Halt, Reason};
use ferromars_engine::tournament::Monitor;
use ferromars_engine::{Contest, Outcomes, Recording, Round, RoundRecord};
use serde::{Serialize, Serializer};

use super::{Header, Identity, Results};
use crate::entrants::warriors;
use crate::{Entrant, Error, Result};

/// A finished match.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Battle {
    /// How it was played.
    #[serde(flatten)]
    pub header: Header,
    /// By seat.
    pub warriors: Vec<BattleRow>,
    /// Each round, if the match was played [in detail](Self::play_in_detail).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub games: Option<Vec<Game>>,
}

/// One warrior's part in a match.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct BattleRow {
    /// Who it is.
    #[serde(flatten)]
    pub identity: Identity,
    /// How its rounds ended.
    #[serde(flatten)]
    pub results: Results,
    /// See [`Tally::points`](ferromars_engine::Tally::points).
    pub points: u64,
    /// On the RVM, why it won.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wins_by: Option<WinsBy>,
    /// On the RVM and in detail, why its processes halted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub halts: Option<Halts>,
}

/// A player's wins on the RVM, by their [`Reason`].
#[derive(Clone, Copy, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct WinsBy {
    /// Those in which no other player was left.
    pub last_alive: u64,
    /// Those in which it had the most cells when time ran out.
    pub most_cells: u64,
    /// Those that longer programs forfeited, for want of room.
    pub forfeit: u64,
}

/// How many processes halted, by the [name](Halt::name) of the cause.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Halts(pub BTreeMap<Halt, u64>);

impl Serialize for Halts {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(cause, count)| (cause.name(), count)))
    }
}

/// One round. Its lists are by seat.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Game {
    /// The addresses that the warriors were loaded at.
    pub positions: Vec<u32>,
    /// The cycle, or tick, in which it ended.
    pub cycles: u64,
    /// The seat that won alone.
    pub winner: Option<usize>,
    /// On the MARS, the seat that moved first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first: Option<usize>,
    /// On the RVM, the [name](Reason::name) of what decided it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<&'static str>,
    /// On the RVM, where each was loaded.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rvms: Vec<usize>,
    /// On the RVM, the cells that each owned at the end.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub cells: Vec<u32>,
    /// On the RVM, why each one's processes halted.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub halts: Vec<Halts>,
    /// Whether any warrior won or shared it. Only a lone warrior's death leaves none.
    #[serde(skip)]
    pub has_scorer: bool,
}

impl From<RoundRecord> for Game {
    fn from(record: RoundRecord) -> Self {
        let on_rvm = record.reason.is_some();
        let mut game = Self {
            positions: record.seats.iter().map(|seat| seat.start.address).collect(),
            cycles: record.cycles,
            winner: record.winner,
            first: (!on_rvm).then_some(record.first_mover),
            reason: record.reason.map(Reason::name),
            rvms: Vec::new(),
            cells: Vec::new(),
            halts: Vec::new(),
            has_scorer: record.seats.iter().any(|seat| seat.scored),
        };
        if on_rvm {
            for seat in record.seats {
                game.rvms.push(seat.start.space);
                game.cells.extend(seat.cells);
                game.halts.push(Halts(seat.halts));
            }
        }
        game
    }
}

impl Battle {
    /// Plays the entrants, seated in the order given.
    ///
    /// # Errors
    /// If they cannot meet, or `monitor` cancels the match.
    pub fn play(contest: &Contest, entrants: &[Entrant], monitor: &dyn Monitor) -> Result<Self> {
        let reasons = ReasonCounter::new(entrants.len());
        let monitor: (&dyn Monitor, &dyn Monitor) = (monitor, &reasons);
        let played = contest
            .schedule()
            .monitored(&monitor)
            .battle(&warriors(entrants));
        let outcomes = played.map_err(|error| Error::blaming(error, entrants))?;
        Ok(Self::new(contest, entrants, &outcomes, reasons))
    }

    /// As [`Self::play`], and also lists each round.
    ///
    /// # Errors
    /// Also if the list would be too long to keep.
    pub fn play_in_detail(
        contest: &Contest,
        entrants: &[Entrant],
        monitor: &dyn Monitor,
    ) -> Result<Self> {
        const MOST_LISTED: usize = 2_000_000;
        let seats = entrants.len();
        if contest.rounds() as usize * seats > MOST_LISTED {
            let most = MOST_LISTED / seats;
            return Err(Error::Input(format!(
                "--detail lists at most {most} rounds of this match"
            )));
        }
        let lineup: Vec<_> = (0..seats).collect();
        let schedule = contest.schedule().monitored(monitor);
        let played = schedule.records(&warriors(entrants), &[&lineup], Recording::default());
        let records = played
            .map_err(|error| Error::blaming(error, entrants))?
            .remove(0);

        let reasons = ReasonCounter::new(seats);
        for record in &records {
            reasons.count(record.winner, record.reason);
        }
        let mut report = Self::new(
            contest,
            entrants,
            &Outcomes::of_records(seats, &records),
            reasons,
        );
        let games: Vec<_> = records.into_iter().map(Game::from).collect();
        for game in &games {
            for (row, halts) in report.warriors.iter_mut().zip(&game.halts) {
                let total = row.halts.get_or_insert_default();
                for (&cause, count) in &halts.0 {
                    *total.0.entry(cause).or_default() += count;
                }
            }
        }
        report.games = Some(games);
        Ok(report)
    }

    fn new(
        contest: &Contest,
        entrants: &[Entrant],
        outcomes: &Outcomes,
        reasons: ReasonCounter,
    ) -> Self {
        let wins_by = reasons
            .wins_by
            .into_inner()
            .unwrap_or_else(PoisonError::into_inner);
        let mut warriors = Vec::new();
        for (seat, entrant) in entrants.iter().enumerate() {
            let tally = outcomes.tally(seat);
            warriors.push(BattleRow {
                identity: entrant.into(),
                results: tally.into(),
                points: tally.points,
                wins_by: wins_by.get(seat).copied(),
                halts: None,
            });
        }
        Self {
            header: Header::new(contest),
            warriors,
            games: None,
        }
    }
}

/// Counts why each seat won. It stays empty on a machine that gives no reasons.
struct ReasonCounter {
    seats: usize,
    wins_by: Mutex<Vec<WinsBy>>,
}

impl ReasonCounter {
    fn new(seats: usize) -> Self {
        Self {
            seats,
            wins_by: Mutex::default(),
        }
    }

    fn count(&self, winner: Option<usize>, reason: Option<Reason>) {
        let Some(reason) = reason else { return };
        let mut wins_by = self.wins_by.lock().unwrap_or_else(PoisonError::into_inner);
        wins_by.resize(self.seats, WinsBy::default());
        match (winner, reason) {
            (Some(winner), Reason::LastAlive) => wins_by[winner].last_alive += 1,
            (Some(winner), Reason::MostCells) => wins_by[winner].most_cells += 1,
            (Some(winner), Reason::Forfeit) => wins_by[winner].forfeit += 1,
            _ => {}
        }
    }
}

impl Monitor for ReasonCounter {
    fn played(&self, round: &Round) {
        let mut scorers = (0..self.seats).filter(|&seat| round.scorers[seat]);
        let winner = scorers.next().filter(|_| scorers.next().is_none());
        self.count(winner, round.reason);
    }
}

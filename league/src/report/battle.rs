//! The report of one match: a solo run, a duel or a melee.

use std::collections::BTreeMap;

use ferromars_engine::job::{Driver, Run};
use ferromars_engine::rvm::{Halt, Reason};
use ferromars_engine::scoring::{Lineups, Score, WinsBy};
use ferromars_engine::{Arena, Contest, Recording, RoundRecord, Tally};
use serde::{Serialize, Serializer};

use super::{Header, Identity, Standing};
use crate::entrants::{blame, warriors};
use crate::{Entrant, Error, Result, Skipped};

/// A finished match.
#[derive(Clone, Debug, Serialize)]
pub struct Battle {
    /// How it was played.
    #[serde(flatten)]
    pub header: Header,
    /// By seat.
    pub warriors: Vec<BattleRow>,
    /// Each round, if the match was played in detail.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub games: Option<Vec<Game>>,
    /// If it is [ranked](Self::ranked), the files that took no part.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub skipped: Option<Vec<Skipped>>,
}

/// One warrior's part in a match.
#[derive(Clone, Debug, Serialize)]
pub struct BattleRow {
    /// Its place by points, from 1, if the match is [ranked](Battle::ranked). Equals share a place.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rank: Option<usize>,
    /// Who it is.
    #[serde(flatten)]
    pub identity: Identity,
    /// How its rounds ended.
    #[serde(flatten)]
    pub results: Tally,
    /// See [`Tally::points`].
    pub points: u64,
    /// On the RVM, why it won.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wins_by: Option<WinsBy>,
    /// On the RVM and in detail, why its processes halted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub halts: Option<Halts>,
}

/// How many processes halted, by the [name](Halt::name) of the cause.
#[derive(Clone, Debug, Default)]
pub struct Halts(pub BTreeMap<Halt, u64>);

impl Halts {
    fn of_seat(seat: usize, games: &[Game]) -> Self {
        let mut total = Self::default();
        for (&cause, count) in games.iter().flat_map(|game| &game.halts[seat].0) {
            *total.0.entry(cause).or_default() += count;
        }
        total
    }
}

impl Serialize for Halts {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(cause, count)| (cause.name(), count)))
    }
}

/// One round. Its lists are by seat.
#[derive(Clone, Debug, Serialize)]
pub struct Game {
    /// Its number, from 1.
    pub round: u32,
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

impl Game {
    fn new((index, record): (u32, RoundRecord)) -> Self {
        let on_rvm = record.reason.is_some();
        let mut game = Self {
            round: index + 1,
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
    /// Plays the entrants, seated in the order given, and lists each round if asked `in_detail`. The match
    /// starts at the round with the number `first_round`, from 0.
    ///
    /// # Errors
    /// If they cannot meet, the list would be too long to keep, or the driver cancels the match.
    pub fn play(
        contest: &Contest,
        entrants: &[Entrant],
        first_round: u32,
        in_detail: bool,
        driver: &Driver,
    ) -> Result<Self> {
        const MOST_LISTED: usize = 2_000_000;
        let seats = entrants.len();
        if in_detail && contest.rounds() as usize * seats > MOST_LISTED {
            let most = MOST_LISTED / seats;
            return Err(Error::Input(format!(
                "--detail lists at most {most} rounds of this match"
            )));
        }
        let mut job = contest.matches(&warriors(entrants), Lineups::one(seats))?;
        job.recording = in_detail.then(Recording::default);
        job.first_round = first_round;
        job.run(driver).map_err(blame(entrants))?;

        let outcomes = job
            .outcomes()
            .next()
            .expect("its one match has been played");
        let games: Vec<_> = (first_round..)
            .zip(job.details.records)
            .map(Game::new)
            .collect();
        let is_on_rvm = matches!(contest.arena(), Arena::Rvm(_));
        let row = |(seat, entrant): (usize, &Entrant)| BattleRow {
            rank: None,
            identity: entrant.into(),
            results: outcomes.tally(seat),
            points: outcomes.tally(seat).points,
            wins_by: job.details.wins_by.get(seat).copied(),
            halts: (is_on_rvm && in_detail).then(|| Halts::of_seat(seat, &games)),
        };
        Ok(Self {
            header: Header::new(contest),
            warriors: entrants.iter().enumerate().map(row).collect(),
            games: in_detail.then_some(games),
            skipped: None,
        })
    }

    /// The same, as the melee of a whole field from which some files were `skipped`.
    #[must_use]
    pub fn ranked(mut self, skipped: Vec<Skipped>) -> Self {
        let points: Vec<_> = self.warriors.iter().map(|row| row.points).collect();
        for row in &mut self.warriors {
            row.rank = Some(1 + points.iter().filter(|&&other| other > row.points).count());
        }
        self.skipped = Some(skipped);
        self
    }

    /// Its warriors, best first, each with its points per 100 rounds.
    pub fn standings(&self) -> Vec<Standing> {
        let standing = |(entrant, row): (usize, &BattleRow)| Standing {
            rank: row.rank.unwrap_or_default(),
            identity: row.identity.clone(),
            score: Score::new(row.results.score(), None),
            age: None,
            entrant,
        };
        let mut standings: Vec<_> = self.warriors.iter().enumerate().map(standing).collect();
        standings.sort_by_key(|standing| standing.rank);
        standings
    }
}

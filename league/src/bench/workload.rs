//! Some matches to time.

use ferromars_asm::Warrior;
use ferromars_engine::tournament::{Monitor, Schedule};
use ferromars_engine::{Contest, Outcomes, Recording};
use sha2::{Digest, Sha256};

use crate::entrants::warriors;
use crate::{Entrant, Error, Field, Result, Store};

/// Some warriors, their rules, and how they are played.
#[derive(Clone, Debug)]
pub struct Workload {
    pub(super) name: &'static str,
    pub(super) contest: Contest,
    pub(super) entrants: Vec<Entrant>,
    pub(super) play: Play,
    /// The matches, unless they are a round robin.
    pub(super) lineups: Option<Vec<Vec<usize>>>,
    /// How often to play them. More rounds would not do: a repeated placement is not played again.
    pub(super) passes: usize,
    /// Whether its results go into the signature of a whole bench.
    pub(super) is_signed: bool,
}

/// What is asked of the matches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Play {
    Results,
    /// The same, kept in a new store.
    Stored,
    /// As `battle --detail`.
    Detail,
    /// As Python's `statistics=True`.
    Statistics,
    /// A process of `ferromars pmars` for each.
    Calls,
}

/// A choice of matches at random, in place of a round robin.
#[derive(Clone, Copy, Debug)]
pub struct Draw {
    /// How many.
    pub matches: usize,
    /// The warriors in each.
    pub seats: usize,
}

impl Draw {
    /// Line-ups from this many `warriors`. They depend on nothing else but the seed.
    pub(super) fn lineups(self, warriors: usize, seed: u64) -> Vec<Vec<usize>> {
        let mut lineups = Vec::new();
        for number in 0..self.matches {
            let mut shuffled: Vec<_> = (0..warriors).collect();
            shuffled
                .sort_by_cached_key(|warrior| Sha256::digest(format!("{seed} {number} {warrior}")));
            shuffled.truncate(self.seats);
            lineups.push(shuffled);
        }
        lineups
    }
}

impl Workload {
    /// A round robin of a field, or matches drawn from it.
    ///
    /// # Errors
    /// If it has too few warriors.
    pub fn given(contest: &Contest, field: Field, draw: Option<Draw>) -> Result<Self> {
        let count = field.entrants.len();
        match draw {
            None => field.check_has_a_pair("a benchmark")?,
            Some(Draw { seats, .. }) if seats > count => {
                return Err(Error::Input(format!(
                    "a match needs {seats} warrior(s) that suit the rules, but there are {count}"
                )));
            }
            Some(_) => {}
        }
        Ok(Self {
            name: "given",
            contest: contest.clone(),
            entrants: field.entrants,
            play: Play::Results,
            lineups: draw.map(|draw| draw.lineups(count, contest.seed().number())),
            passes: 1,
            is_signed: true,
        })
    }

    /// Plays its matches once, in this process, and gives each one's outcomes.
    pub(super) fn play_here(&self, monitor: &dyn Monitor) -> Result<Vec<Outcomes>> {
        let schedule = self.contest.schedule().monitored(monitor);
        let blame = |error| Error::blaming(error, &self.entrants);
        if self.play != Play::Stored {
            return self.play_on(&schedule).map_err(blame);
        }
        let folder = super::calls::scratch_folder()?;
        let play = |store: &Store| self.play_on(&schedule.cached(store)).map_err(blame);
        Ok(Store::during(&folder.path().join("results.db"), play)?.0)
    }

    fn play_on(&self, schedule: &Schedule) -> Result<Vec<Outcomes>, ferromars_engine::Error> {
        let warriors: Vec<&Warrior> = warriors(&self.entrants);
        let Some(lineups) = &self.lineups else {
            return Ok(schedule.round_robin(&warriors)?.all_outcomes().collect());
        };
        let lineups: Vec<_> = lineups.iter().map(Vec::as_slice).collect();
        if !matches!(self.play, Play::Detail | Play::Statistics) {
            return schedule.matches(&warriors, &lineups);
        }
        let mut recording = Recording::default();
        recording.counts_activity = self.play == Play::Statistics;
        let records = schedule.records(&warriors, &lineups, recording)?;
        let of_match =
            |(lineup, records): (&&[usize], Vec<_>)| Outcomes::of_records(lineup.len(), &records);
        Ok(lineups.iter().zip(records).map(of_match).collect())
    }
}

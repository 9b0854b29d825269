//! Some matches to time.

use ferromars_engine::job::{Driver, Run};
use ferromars_engine::scoring::{Lineups, Matches};
use ferromars_engine::{Contest, Recording};
use ferromars_league::entrants::{blame, warriors};
use ferromars_league::{Entrant, Entrants, Error, Result, Store};
use sha2::{Digest, Sha256};
use tempfile::TempDir;

/// Some warriors, their rules, and how they are played.
#[derive(Clone, Debug)]
pub struct Workload {
    pub(crate) name: &'static str,
    pub(crate) contest: Contest,
    pub(crate) entrants: Vec<Entrant>,
    pub(crate) play: Play,
    /// The matches, unless they are a round robin.
    pub(crate) lineups: Option<Vec<Vec<usize>>>,
    /// How often to play them. More rounds would not do: a repeated placement is not played again.
    pub(crate) passes: usize,
    /// Whether its results go into the signature of a whole bench.
    pub(crate) is_signed: bool,
}

/// What is asked of the matches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Play {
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
    pub(crate) fn lineups(self, warriors: usize, seed: u64) -> Vec<Vec<usize>> {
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
    pub fn given(contest: &Contest, field: Entrants, draw: Option<Draw>) -> Result<Self> {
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

    /// Plays its matches once, in this process.
    pub(crate) fn play_here(&self, driver: &Driver) -> Result<Matches> {
        let warriors = warriors(&self.entrants);
        let lineups = match self.lineups.clone() {
            Some(lineups) => Lineups::listed(lineups),
            None => self.contest.round_robin(&warriors)?,
        };
        let mut job = self.contest.matches(&warriors, lineups)?;
        job.recording = matches!(self.play, Play::Detail | Play::Statistics).then(|| Recording {
            counts_activity: self.play == Play::Statistics,
            ..Recording::default()
        });
        let mut run = |driver: &Driver| job.run(driver).map_err(blame(&self.entrants));
        if self.play == Play::Stored {
            let folder = scratch_folder()?;
            Store::during(&folder.path().join("results.db"), |store| {
                run(&driver.cached(store))
            })?;
        } else {
            run(driver)?;
        }
        Ok(job)
    }
}

pub(crate) fn scratch_folder() -> Result<TempDir> {
    tempfile::tempdir().map_err(Error::io("make a folder in", &std::env::temp_dir()))
}

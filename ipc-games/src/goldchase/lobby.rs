//! The names of games, and their making and removal.
//!
//! Whoever joins, leaves or removes a game holds the segment's `flock`, the "door", and takes it
//! before the game's semaphore.

use std::str::FromStr;
use std::time::Duration;
use std::{fmt, io};

use anyhow::{Context, Result};

use super::map::{MAX_PLAYERS, Map};
use super::state::State;
use super::table::Table;
use crate::random::Random;
use crate::sys::{Mailbox, Segment, SegmentLock};

/// A name that is safe within the names of kernel objects.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct GameName(String);

impl Default for GameName {
    fn default() -> Self {
        Self("default".into())
    }
}

impl FromStr for GameName {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let is_valid = (1..=64).contains(&name.len())
            && name
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
        is_valid
            .then(|| Self(name.into()))
            .ok_or("a game's name is 1 to 64 letters, digits, `-` or `_`")
    }
}

impl fmt::Display for GameName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl GameName {
    fn prefix() -> String {
        format!("/goldchase-{}-", nix::unistd::geteuid())
    }

    /// This user's games.
    pub fn all() -> io::Result<Vec<Self>> {
        let prefix = Self::prefix();
        let mut names: Vec<_> = Segment::names()?
            .iter()
            .filter_map(|name| name.strip_prefix(&prefix)?.parse().ok())
            .collect();
        names.sort();
        Ok(names)
    }

    pub fn segment(&self) -> String {
        Self::prefix() + &self.0
    }

    /// The queue of one join, so that a slot's next player never gets the last one's mail.
    pub fn queue(&self, serial: u32) -> String {
        format!("{}.{serial}", self.segment())
    }
}

/// Opens a game's segment and takes its door.
fn enter(name: &GameName, open: fn(&str) -> io::Result<Segment>) -> Result<(Segment, SegmentLock)> {
    const PATIENCE: Duration = Duration::from_secs(5);
    loop {
        let segment = open(&name.segment())?;
        let door = segment
            .lock(PATIENCE)?
            .context("a stopped process is holding it up")?;
        // The last player may have left while this one waited at the door.
        if !segment.is_unlinked()? {
            return Ok((segment, door));
        }
    }
}

/// How many other processes are playing. Each has claimed the byte of its slot.
pub(super) fn live_players(segment: &Segment) -> io::Result<usize> {
    (0..MAX_PLAYERS)
        .map(|slot| segment.is_claimed(slot).map(usize::from))
        .sum()
}

/// A game that has been entered, with its door still held.
pub(super) struct Entry {
    pub segment: Segment,
    pub door: SegmentLock,
    pub table: Table,
}

/// Finds the game that is being played under this name, or starts one on `map`.
pub(super) fn find_or_start(name: &GameName, map: &Map, random: &mut Random) -> Result<Entry> {
    let (segment, door) = enter(name, Segment::open_or_create)?;
    let table = if live_players(&segment)? > 0 {
        Table::open(&segment)?
    } else {
        clear(name, &segment)?;
        Table::create(&segment, map, &State::new(map, random))
            .inspect_err(|_| _ = segment.unlink())?
    };
    Ok(Entry {
        segment,
        door,
        table,
    })
}

/// Removes the queues and the semaphore of a game that has no players.
fn clear(name: &GameName, segment: &Segment) -> io::Result<()> {
    let (semaphore, serials) = Table::remains(segment);
    for serial in serials {
        Mailbox::unlink(&name.queue(serial))?;
    }
    if let Some(semaphore) = semaphore {
        semaphore.remove()?;
    }
    Ok(())
}

/// Removes a game if nobody else plays it. The name goes last, so that what a death here leaves
/// behind can still be found.
pub(super) fn remove_if_empty(
    name: &GameName,
    segment: &Segment,
    _door: &SegmentLock,
) -> io::Result<()> {
    if live_players(segment)? == 0 && !segment.is_unlinked()? {
        clear(name, segment)?;
        segment.unlink()?;
    }
    Ok(())
}

#[derive(Debug, PartialEq, Eq)]
pub enum Status {
    Absent,
    Live { players: usize },
    Dead,
}

/// Says how a game stands, and if `cleans`, removes it if it is dead.
pub fn inspect(name: &GameName, cleans: bool) -> Result<Status> {
    let (segment, door) = match enter(name, Segment::open) {
        Err(error)
            if error.downcast_ref().map(io::Error::kind) == Some(io::ErrorKind::NotFound) =>
        {
            return Ok(Status::Absent);
        }
        entered => entered?,
    };
    let players = live_players(&segment)?;
    if cleans {
        remove_if_empty(name, &segment, &door)?;
    }
    Ok(if players > 0 {
        Status::Live { players }
    } else {
        Status::Dead
    })
}

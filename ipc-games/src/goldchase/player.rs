//! One process's part in a game: joining, moving, sending mail and leaving.

use std::io;
use std::os::fd::AsFd;
use std::time::Duration;

use anyhow::{Context, Result};

use super::limits;
use super::lobby::{self, Entry, GameName};
use super::mail::Mail;
use super::map::{Board, Direction, MAX_PLAYERS, Map};
use super::state::{State, Step};
use super::table::Table;
use crate::random::Random;
use crate::sys::{Guard, MailSlot, Mailbox, Process, Segment, Signal, Wait};

/// Tells a player that the board has changed. Block it before joining: by default, it kills.
pub const REDRAW: Signal = Signal::SIGUSR1;
/// Tells a player that mail has arrived. The same holds.
pub const MAIL: Signal = Signal::SIGUSR2;

/// The lock is held for microseconds, so a wait this long means that its holder is stopped.
const PATIENCE: Duration = Duration::from_millis(500);

#[derive(Debug, thiserror::Error)]
#[error("a stopped player is holding up the game")]
pub struct HeldUp;

/// Another player, as of the last time that the lock was held.
struct Peer {
    serial: u32,
    process: Process,
}

/// A copy of the game, which can be drawn at leisure.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Snapshot {
    pub state: State,
    pub board: Board,
}

/// Why mail did not arrive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Undelivered {
    Left,
    QueueFull,
}

/// A player in a game. It leaves when it is dropped.
pub struct Player {
    pub slot: usize,
    pub snapshot: Snapshot,
    name: GameName,
    segment: Segment,
    table: Table,
    mailbox: Mailbox,
    peers: [Option<Peer>; MAX_PLAYERS],
}

impl Player {
    /// Joins a game, or starts it on `map`.
    pub fn join(name: &GameName, map: &Map) -> Result<Self> {
        limits::check_pidfds()?;
        let mut random = Random::new(None)?;
        let Entry {
            segment,
            door,
            mut table,
        } = lobby::find_or_start(name, map, &mut random)?;
        let seated = take_slot(name, &segment, &mut table, &mut random);
        let (slot, mailbox, snapshot) =
            seated.inspect_err(|_| _ = lobby::remove_if_empty(name, &segment, &door))?;
        drop(door);
        let mut player = Self {
            slot,
            snapshot,
            name: name.clone(),
            segment,
            table,
            mailbox,
            peers: Default::default(),
        };
        player.refresh()?;
        player.wake_peers();
        Ok(player)
    }

    pub fn walls(&self) -> &Board {
        &self.table.walls
    }

    /// Takes a new snapshot.
    pub fn refresh(&mut self) -> Result<()> {
        self.change(|_, _| {})
    }

    pub fn step(&mut self, direction: Direction) -> Result<Step> {
        let slot = self.slot;
        let step = self.change(|state, walls| state.step(slot, direction, walls))?;
        if step == Step::Escaped {
            // Those whose queues are full learn of it from the state.
            let race = self.snapshot.state.race;
            for (other, serial) in self.others() {
                _ = self.send(other, serial, &Mail::Won { by: slot, race });
            }
        }
        Ok(step)
    }

    /// Starts another race, and gives whether it did: the last one must be decided.
    pub fn start_again(&mut self) -> Result<bool> {
        let slot = self.slot;
        let mut random = Random::new(None)?;
        self.change(|state, walls| state.start_again(slot, walls, &mut random))
    }

    /// Runs `edit` under the lock, takes a snapshot, and wakes the others if anything changed.
    fn change<T>(&mut self, edit: impl FnOnce(&mut State, &Board) -> T) -> Result<T> {
        let lock = self
            .table
            .semaphore
            .lock(PATIENCE)
            .context("the game's semaphore is gone")?
            .ok_or(HeldUp)?;
        let old = self.table.state(&lock)?;
        let mut state = without_the_dead(old, Some(self.slot), &self.name, &self.segment)?;
        let outcome = edit(&mut state, &self.table.walls);
        let has_changed = state != old;
        if has_changed {
            self.table.commit(&old, &state, &lock);
        }
        self.snapshot = Snapshot {
            state,
            board: self.table.board(&lock),
        };
        self.meet_peers(&lock);
        drop(lock);
        if has_changed {
            self.wake_peers();
        }
        Ok(outcome)
    }

    /// Brings `peers` into line with the snapshot.
    fn meet_peers(&mut self, lock: &Guard) {
        let pids = self.table.pids(lock);
        for (slot, peer) in self
            .peers
            .iter_mut()
            .enumerate()
            .filter(|&(slot, _)| slot != self.slot)
        {
            let serial = self.snapshot.state.slots[slot].serial;
            if peer.as_ref().map_or(0, |peer| peer.serial) != serial {
                // The slot is checked after the pidfd is opened. If its player is alive even then,
                // the ID cannot have passed to another process.
                let process = Process::open(pids[slot])
                    .ok()
                    .filter(|_| self.segment.is_claimed(slot).unwrap_or(false));
                *peer = process.map(|process| Peer { serial, process });
            }
        }
    }

    fn wake_peers(&self) {
        // This fails only for a peer that has just died, whose pidfd will say so.
        for peer in self.peers.iter().flatten() {
            _ = peer.process.signal(REDRAW);
        }
    }

    /// Whether the snapshot has a player who died too soon to be watched, so that it is out of date.
    pub fn has_unwatched_peer(&self) -> bool {
        self.others()
            .iter()
            .any(|&(slot, _)| self.peers[slot].is_none())
    }

    /// The other players' slots and serials.
    pub fn others(&self) -> Vec<(usize, u32)> {
        let state = &self.snapshot.state;
        state
            .players()
            .filter(|&slot| slot != self.slot)
            .map(|slot| (slot, state.slots[slot].serial))
            .collect()
    }

    /// Sends mail to the player that joined as `serial`, and never to a later one in that slot.
    pub fn send(&self, slot: usize, serial: u32, mail: &Mail) -> Result<(), Undelivered> {
        let peer = self.peers[slot]
            .as_ref()
            .filter(|peer| peer.serial == serial)
            .ok_or(Undelivered::Left)?;
        let queue = MailSlot::open(&self.name.queue(serial)).map_err(|_| Undelivered::Left)?;
        queue
            .send(&mail.encode())
            .map_err(|_| Undelivered::QueueFull)?;
        peer.process.signal(MAIL).map_err(|_| Undelivered::Left)
    }

    /// Takes the mail that is waiting.
    pub fn collect_mail(&self) -> io::Result<Vec<Mail>> {
        let mut buffer = [0; Mailbox::MESSAGE_SIZE];
        let mut mail = Vec::new();
        // The bound keeps a flood from starving the keyboard.
        for _ in 0..Mailbox::DEPTH {
            let Some(bytes) = self.mailbox.receive(&mut buffer)? else {
                break;
            };
            mail.extend(Mail::decode(bytes));
        }
        Ok(mail)
    }

    /// What becomes ready when there is mail, or when another player dies.
    pub fn waits(&self) -> impl Iterator<Item = Wait<'_>> {
        let deaths = self.peers.iter().flatten().map(|peer| peer.process.as_fd());
        [self.mailbox.as_fd()]
            .into_iter()
            .chain(deaths)
            .map(Wait::Readable)
    }

    fn leave(&mut self) -> Result<()> {
        let slot = self.slot;
        let serial = self.snapshot.state.slots[self.slot].serial;
        let door = self.segment.lock(2 * PATIENCE)?;
        // The queue goes first: once the slot is free, nobody knows its name.
        Mailbox::unlink(&self.name.queue(serial))?;
        self.segment.release(slot)?;
        // If the lock cannot be had, the others find the slot unclaimed, and free it themselves.
        _ = self.change(|state, _| {
            if state.slots[slot].serial == serial {
                state.vacate(slot);
            }
        });
        if let Some(door) = door {
            lobby::remove_if_empty(&self.name, &self.segment, &door)?;
        }
        Ok(())
    }
}

impl Drop for Player {
    fn drop(&mut self) {
        // What this cannot remove, the next player or `goldchase clean` will.
        _ = self.leave();
    }
}

fn take_slot(
    name: &GameName,
    segment: &Segment,
    table: &mut Table,
    random: &mut Random,
) -> Result<(usize, Mailbox, Snapshot)> {
    let lock = table.semaphore.lock(4 * PATIENCE)?.ok_or(HeldUp)?;
    let old = table.state(&lock)?;
    let mut state = without_the_dead(old, None, name, segment)?;
    let slot = state
        .join(&table.walls, random)
        .with_context(|| format!("it already has {MAX_PLAYERS} players"))?;
    segment.claim(slot)?;
    // The serial is recorded before the queue exists, so that no death can leave a queue unknown.
    table.commit(&old, &state, &lock);
    let queue = name.queue(state.slots[slot].serial);
    let mailbox = Mailbox::unlink(&queue)
        .and_then(|()| Mailbox::create(&queue))
        .map_err(limits::explain_queue)?;
    table.publish_pid(slot, &lock);
    Ok((
        slot,
        mailbox,
        Snapshot {
            state,
            board: table.board(&lock),
        },
    ))
}

/// Frees each slot but `own` whose byte is not claimed, and unlinks its queue.
fn without_the_dead(
    old: State,
    own: Option<usize>,
    name: &GameName,
    segment: &Segment,
) -> io::Result<State> {
    let mut state = old;
    for slot in old.players().filter(|&slot| Some(slot) != own) {
        if !segment.is_claimed(slot)? {
            Mailbox::unlink(&name.queue(old.slots[slot].serial))?;
            state.vacate(slot);
        }
    }
    Ok(state)
}

//! The layout of the shared segment, and how it survives a death in the middle of a change.
//!
//! The [`State`] is the truth, and is kept twice. A change is written to the spare copy, and one
//! byte then makes that the current one. The `mapBoard` is drawn from the state afterwards, under a
//! flag: whoever finds the flag still up draws it again.

use std::mem::offset_of;
use std::os::unix::fs::MetadataExt;

use anyhow::{Context, Result, ensure};
use bytemuck::{Pod, Zeroable};

use super::map::{Board, MAX_PLAYERS, MAX_SIDE, Map, WALL};
use super::state::State;
use crate::sys::{Guard, Mapping, Segment, Semaphore, SemaphoreId};

const MAGIC: [u8; 8] = *b"GOLDCHSE";
/// Players of two versions never share a game. Version 1 cannot start again, but its semaphore and
/// its slots are in the same places, so what it leaves can be cleaned up.
const LAYOUT_VERSION: u64 = 2;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    /// Written last, so a segment that has it is complete.
    magic: [u8; 8],
    version: u64,
    /// Process IDs and semaphore numbers mean something only within these.
    namespaces: [u64; 2],
    semaphore: SemaphoreId,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct MapBoard {
    columns: u32,
    rows: u32,
    players: u8,
    padding: [u8; 3],
    /// Zero for a free slot.
    pids: [u32; MAX_PLAYERS],
}

/// The start of the segment. The board's bytes follow.
#[repr(C)]
struct Layout {
    header: Header,
    updating: u8,
    current: u8,
    states: [State; 2],
    map_board: MapBoard,
}

const UPDATING: usize = offset_of!(Layout, updating);
const CURRENT: usize = offset_of!(Layout, current);
const MAP_BOARD: usize = offset_of!(Layout, map_board);
const SQUARES: usize = size_of::<Layout>();

fn state_offset(copy: u8) -> usize {
    offset_of!(Layout, states) + usize::from(copy & 1) * size_of::<State>()
}

fn namespaces() -> Result<[u64; 2]> {
    let inode =
        |kind| std::fs::metadata(format!("/proc/self/ns/{kind}")).context("cannot read /proc");
    Ok([inode("pid")?.ino(), inode("ipc")?.ino()])
}

/// A game's segment, checked and mapped. A method that takes a [`Guard`] needs the game's lock.
pub struct Table {
    mapping: Mapping,
    pub semaphore: Semaphore,
    /// The board without gold or players, which never changes.
    pub walls: Board,
}

impl Table {
    /// Lays out a new game, in a segment that nobody else uses.
    pub(super) fn create(segment: &Segment, map: &Map, state: &State) -> Result<Self> {
        let Board { columns, squares } = &map.walls;
        segment.reset(SQUARES + squares.len())?;
        let mut mapping = segment.map()?;
        let namespaces = namespaces()?;
        let mut semaphore = Semaphore::create().context("cannot make a semaphore")?;
        mapping.write(
            0,
            &Header {
                magic: [0; 8],
                version: LAYOUT_VERSION,
                namespaces,
                semaphore: semaphore.id(),
            },
        );
        semaphore.persist();
        mapping.write(state_offset(0), state);
        mapping.write(
            MAP_BOARD,
            &MapBoard {
                columns: *columns as u32,
                rows: map.walls.rows() as u32,
                ..MapBoard::zeroed()
            },
        );
        mapping.write_bytes(SQUARES, squares);
        // The first to take the lock draws the gold.
        mapping.write(UPDATING, &1u8);
        mapping.write(0, &MAGIC);
        Ok(Self {
            mapping,
            semaphore,
            walls: map.walls.clone(),
        })
    }

    pub fn open(segment: &Segment) -> Result<Self> {
        const DAMAGED: &str = "its shared memory is damaged";
        let mapping = segment.map()?;
        ensure!(mapping.size() >= size_of::<Header>(), DAMAGED);
        let header: Header = mapping.read(0);
        ensure!(header.magic == MAGIC, DAMAGED);
        ensure!(
            header.version == LAYOUT_VERSION,
            "it is run by another version of goldchase; use that one, or choose another --game"
        );
        ensure!(
            header.namespaces == namespaces()?,
            "its players are in another container (pid or IPC namespace)"
        );
        ensure!(mapping.size() >= SQUARES, DAMAGED);
        let MapBoard { columns, rows, .. } = mapping.read(MAP_BOARD);
        let columns = columns as usize;
        let rows = rows as usize;
        ensure!(
            [columns, rows]
                .iter()
                .all(|side| (1..=MAX_SIDE).contains(side))
                && mapping.size() == SQUARES + columns * rows,
            DAMAGED
        );
        let mut squares = vec![0; columns * rows];
        mapping.read_bytes(SQUARES, &mut squares);
        for square in &mut squares {
            *square &= WALL;
        }
        let semaphore = Semaphore::open(header.semaphore).context("its semaphore is gone")?;
        Ok(Self {
            mapping,
            semaphore,
            walls: Board { columns, squares },
        })
    }

    /// What a game with no player left still owns, as far as its segment can be believed: its
    /// semaphore, and the serials of its queues.
    pub(super) fn remains(segment: &Segment) -> (Option<Semaphore>, Vec<u32>) {
        let Some(mapping) = segment
            .map()
            .ok()
            .filter(|mapping| mapping.size() >= SQUARES)
        else {
            return (None, Vec::new());
        };
        let header: Header = mapping.read(0);
        if !(1..=LAYOUT_VERSION).contains(&header.version)
            || namespaces()
                .ok()
                .is_none_or(|[_, ipc]| ipc != header.namespaces[1])
        {
            return (None, Vec::new());
        }
        let state: State = mapping.read(state_offset(mapping.read(CURRENT)));
        (
            Semaphore::open(header.semaphore).ok(),
            state
                .players()
                .map(|slot| state.slots[slot].serial)
                .collect(),
        )
    }

    /// The state, once any change that a death cut short has been made good.
    pub fn state(&mut self, _: &Guard) -> Result<State> {
        let state: State = self.mapping.read(state_offset(self.mapping.read(CURRENT)));
        ensure!(
            state.is_sane(self.walls.squares.len()),
            "the game's shared memory is damaged"
        );
        if self.mapping.read::<u8>(UPDATING) != 0 {
            self.mapping.write_bytes(SQUARES, &self.walls.squares);
            self.draw(&state);
        }
        Ok(state)
    }

    /// Replaces the state, in an order that leaves it whole whenever this process dies.
    pub(super) fn commit(&mut self, old: &State, new: &State, _: &Guard) {
        let spare = !self.mapping.read::<u8>(CURRENT) & 1;
        self.mapping.write(UPDATING, &1u8);
        self.mapping.write(state_offset(spare), new);
        self.mapping.write(CURRENT, &spare);
        for (square, _) in old.marks() {
            self.mapping
                .write(SQUARES + square, &self.walls.squares[square]);
        }
        self.draw(new);
    }

    /// Draws the state on a board that has only its walls, and lowers the flag.
    fn draw(&mut self, state: &State) {
        for (square, flag) in state.marks() {
            let flags: u8 = self.mapping.read(SQUARES + square);
            self.mapping.write(SQUARES + square, &(flags | flag));
        }
        let mut map_board = MapBoard {
            players: state.player_bits(),
            ..self.mapping.read(MAP_BOARD)
        };
        for (pid, slot) in map_board.pids.iter_mut().zip(state.slots) {
            if slot.serial == 0 {
                *pid = 0;
            }
        }
        self.mapping.write(MAP_BOARD, &map_board);
        self.mapping.write(UPDATING, &0u8);
    }

    pub fn pids(&self, _: &Guard) -> [u32; MAX_PLAYERS] {
        self.mapping.read::<MapBoard>(MAP_BOARD).pids
    }

    pub(super) fn publish_pid(&mut self, slot: usize, _: &Guard) {
        self.mapping.write(
            MAP_BOARD + offset_of!(MapBoard, pids) + slot * size_of::<u32>(),
            &std::process::id(),
        );
    }

    pub fn board(&self, _: &Guard) -> Board {
        let mut board = self.walls.clone();
        self.mapping.read_bytes(SQUARES, &mut board.squares);
        board
    }
}

#[test]
fn a_change_cut_short_is_made_good() {
    let segment =
        Segment::open_or_create(&format!("/goldchase-test-{}", std::process::id())).unwrap();
    segment.unlink().unwrap();
    let map = Map::default();
    let mut random = crate::random::Random::new(Some(1)).unwrap();
    let state = State::new(&map, &mut random);
    let mut table = Table::create(&segment, &map, &state).unwrap();
    let lock = table
        .semaphore
        .lock(std::time::Duration::ZERO)
        .unwrap()
        .unwrap();
    table.semaphore.remove().unwrap();
    table.state(&lock).unwrap();
    let board = table.board(&lock);
    assert_eq!(
        board.empty_squares().len(),
        map.walls.empty_squares().len() - map.gold
    );

    table.mapping.write(UPDATING, &1u8);
    table.mapping.write_bytes(state_offset(1), &[0xee; 100]);
    table.mapping.write_bytes(SQUARES, &[0x1f; 900]);
    assert_eq!(
        (table.state(&lock).unwrap(), table.board(&lock)),
        (state, board)
    );
    table.mapping.write(CURRENT, &1u8);
    assert!(table.state(&lock).is_err());
}

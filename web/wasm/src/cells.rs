//! The cells of a round: all of them for the map, and one in words.

use ferromars_engine::{Place, Stepper};
use serde::Serialize;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

use crate::Result;
use crate::session::Session;

/// The bytes that the map is given for each cell. A seat is given as its number plus 1, or 0 for
/// none. A heat is 255 for what has just happened, and falls to 0.
#[wasm_bindgen]
pub enum Layer {
    Owner,
    WriteHeat,
    Executor,
    ExecutionHeat,
    Reader,
    ReadHeat,
    /// The seat of a process that waits there.
    Process,
    /// 1 if a run stops there.
    Breakpoint,
    Count,
}

#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Cell {
    address: u32,
    /// Its address, with its RVM if there are several.
    name: String,
    code: String,
    /// On the RVM, its bits.
    word: Option<u32>,
    meaning: String,
    /// Who wrote it, and when.
    provenance: String,
    owner: Option<u8>,
    label: Option<String>,
    /// The seat and the line of the source that it is a copy of.
    source: Option<(u8, usize)>,
    is_guarded: bool,
    is_watched: bool,
}

#[wasm_bindgen]
impl Session {
    /// The [`Layer`]s of up to `count` cells from the `first`. Heat lasts for `memory` cycles.
    pub fn layers(&self, space: usize, first: usize, count: usize, memory: u32) -> Vec<u8> {
        const WIDTH: usize = Layer::Count as usize;
        let now = self.now();
        let memory = u64::from(memory.max(1)) * self.debugger.ticks_per_cycle();
        let heat = |cycle: u32| {
            let age = now.cycle().saturating_sub(cycle.into());
            let left = memory.saturating_sub(age);
            if cycle == 0 {
                0
            } else {
                (255 * left / memory) as u8
            }
        };
        let cells = now.spaces()[space]
            .iter()
            .enumerate()
            .skip(first)
            .take(count);
        let mut layers: Vec<[u8; WIDTH]> = Vec::new();
        for (address, cell) in cells {
            let place = Place::new(space, address as u32);
            layers.push([
                cell.written.map_or(0, |write| write.seat + 1),
                cell.written.map_or(0, |write| heat(write.cycle)),
                cell.executor + 1,
                heat(cell.executed),
                cell.reader + 1,
                heat(cell.read),
                0,
                u8::from(self.is_guarded(place) || self.is_watched(place)),
            ]);
        }
        for seat in 0..now.stepper().seats() {
            for (_, place) in now.processes(seat) {
                let index = (place.address as usize).wrapping_sub(first);
                if let Some(cell) = layers.get_mut(index).filter(|_| place.space == space) {
                    cell[Layer::Process as usize] = seat as u8 + 1;
                }
            }
        }
        layers.into_flattened()
    }

    pub fn cell(&self, space: usize, address: u32) -> Result<Ts<Cell>> {
        Ok(self.cell_at(Place::new(space, address)).into_ts()?)
    }

    /// The name of the instruction in each of `count` cells, for a map that is zoomed far in.
    pub fn mnemonics(&self, space: usize, first: u32, count: u32) -> Vec<String> {
        let mnemonic = |address| {
            let code = self.now().stepper().disassemble(Place::new(space, address));
            code.chars().take_while(char::is_ascii_alphabetic).collect()
        };
        (first..first + count).map(mnemonic).collect()
    }
}

impl Session {
    fn is_guarded(&self, place: Place) -> bool {
        self.debugger.is_guarded(place)
    }

    fn is_watched(&self, place: Place) -> bool {
        self.debugger.breakpoints.writes.contains(&place)
    }

    /// The place may be outside an RVM's memory, as a process can be.
    pub(crate) fn cell_at(&self, place: Place) -> Cell {
        let stepper = self.now().stepper();
        let history = self.now().cell(place).unwrap_or_default();
        let address = place.address as usize;
        let memory = stepper
            .as_rvm()
            .map(|game| game.rvms()[place.space].memory());
        let word = memory
            .and_then(|cells| cells.get(address))
            .map(|cell| cell.word);
        let meaning = match stepper {
            Stepper::Mars(battle) => battle.core()[address].describe(battle.core().len() as u32),
            _ => word.map_or("A process that comes here halts.".into(), |word| {
                word.describe()
            }),
        };
        let source = self.debugger.source_of(place);
        let line = source.line.map(|line| line.number);
        Cell {
            address: place.address,
            name: self.debugger.place_name(place),
            code: stepper.disassemble(place),
            word: word.map(|word| word.0),
            meaning,
            provenance: self.debugger.provenance(history),
            owner: history.written.map(|write| write.seat),
            label: source.label.map(String::from),
            source: history.origin.map(|origin| origin.seat).zip(line),
            is_guarded: self.is_guarded(place),
            is_watched: self.is_watched(place),
        }
    }
}

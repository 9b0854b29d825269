//! All that the page's panels show of the present moment.

use std::collections::BTreeSet;

use ferromars_asm::rvm::Word;
use ferromars_debugger::Focus;
use ferromars_engine::rvm::Rvm;
use ferromars_engine::{Place, Stepper};
use serde::Serialize;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

use crate::Result;
use crate::cells::Cell;
use crate::session::Session;

/// No list of processes, p-space cells or buffered words is longer than this.
const MOST_LISTED: usize = 100;

#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct View {
    position: u64,
    cycle: u64,
    /// Who has won, once the round is over.
    verdict: Option<String>,
    is_altered: bool,
    message: Option<String>,
    /// The death that is most worth explaining.
    death: Option<String>,
    /// The seat and the cell of the next instruction.
    next: Option<(usize, Cell)>,
    players: Vec<Player>,
    /// The chosen player.
    seat: usize,
    /// The cursor's memory, and its cell.
    space: usize,
    cursor: Cell,
    /// What moves the cursor: a process's number, the chosen `player`, or `nothing`.
    #[tsify(type = r#"`${number}` | "player" | "nothing""#)]
    following: String,
    listing: Vec<Row>,
    registers: Option<Registers>,
    /// It is empty unless there is a network.
    network: Vec<Node>,
    breaks_on_death: bool,
    heeds_marks: bool,
}

#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Player {
    name: String,
    is_alive: bool,
    processes: u32,
    cells: u32,
    /// Where its processes are, in the order in which they will run.
    queue: Vec<String>,
    /// Cell 0 and those that are not 0, if anyone uses p-space.
    pspace: Vec<(usize, u32)>,
}

#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Row {
    cell: Cell,
    /// By seat, the processes that wait there.
    processes: Vec<u32>,
    is_next: bool,
}

#[derive(Serialize, Tsify)]
pub struct Registers {
    pid: u32,
    /// Its RVM.
    space: usize,
    pc: u32,
    socket: Option<usize>,
    values: Vec<Register>,
}

#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Register {
    name: String,
    value: u32,
    /// The value as an instruction.
    code: String,
    is_in_use: bool,
    is_fresh: bool,
}

/// One RVM of a network.
#[derive(Serialize, Tsify)]
pub struct Node {
    buffered: usize,
    capacity: u32,
    /// The sender, the address and the instruction of the words that wait in its buffer.
    words: Vec<(usize, u32, String)>,
    /// Each seat that has a process here with an open socket, and the RVM at its other end.
    connections: Vec<(usize, usize)>,
}

#[wasm_bindgen]
impl Session {
    /// The listing has this many `rows`.
    pub fn view(&self, rows: usize) -> Result<Ts<View>> {
        let now = self.now();
        let stepper = now.stepper();
        let explain = |death: &ferromars_debugger::Death| {
            format!(
                "{} {}",
                self.debugger.name(death.seat),
                self.debugger.explain(death)
            )
        };
        let rvms = stepper.as_rvm().map(|game| game.rvms());
        let network = rvms.filter(|rvms| rvms.len() > 1).unwrap_or_default();
        let next = stepper.next_instruction();
        let view = View {
            position: now.position(),
            cycle: now.cycle(),
            verdict: stepper.is_over().then(|| self.debugger.verdict()),
            is_altered: self.debugger.is_altered(),
            message: self.message.clone(),
            death: now.notable_death(self.cursor.seat).map(explain),
            next: next.map(|(seat, place)| (seat, self.cell_at(place))),
            players: (0..stepper.seats()).map(|seat| self.player(seat)).collect(),
            seat: self.cursor.seat,
            space: self.cursor.place.space,
            cursor: self.cell_at(self.cursor.place),
            following: match self.cursor.focus {
                _ if self.cursor.ending(now).is_some() => "nothing".into(),
                Focus::Process(process) => process.number.to_string(),
                Focus::Player => "player".into(),
                _ => "nothing".into(),
            },
            listing: self.listing(rows, next.map(|(_, place)| place)),
            registers: self.registers(),
            network: network
                .iter()
                .map(|rvm| node(rvm, stepper.seats()))
                .collect(),
            breaks_on_death: self.debugger.breakpoints.on_death,
            heeds_marks: !self.debugger.breakpoints.ignores_source_marks,
        };
        Ok(view.into_ts()?)
    }
}

impl Session {
    fn player(&self, seat: usize) -> Player {
        let now = self.now();
        let population = now.population(seat);
        let queue = now.processes(seat).into_iter().take(MOST_LISTED);
        let mut pspace = Vec::new();
        if let Stepper::Mars(battle) = now.stepper()
            && self.debugger.has_pspace()
        {
            let cells = battle.pspace(seat).enumerate();
            pspace.extend(
                cells
                    .filter(|&(number, value)| number == 0 || value != 0)
                    .take(MOST_LISTED),
            );
        }
        Player {
            name: self.debugger.name(seat),
            is_alive: now.stepper().is_alive(seat),
            processes: population.processes,
            cells: population.cells,
            queue: queue
                .map(|(_, place)| self.debugger.place_name(place))
                .collect(),
            pspace,
        }
    }

    fn listing(&self, rows: usize, next: Option<Place>) -> Vec<Row> {
        let seats = self.now().stepper().seats();
        let places = self.now().places_around(self.cursor.place, rows);
        let row = |&place: &Place| Row {
            cell: self.cell_at(place),
            processes: vec![0; seats],
            is_next: next == Some(place),
        };
        let mut listing: Vec<_> = places.iter().map(row).collect();
        for (process, place) in self.now().all_processes() {
            if let Some(index) = places.iter().position(|&shown| shown == place) {
                listing[index].processes[process.seat] += 1;
            }
        }
        listing
    }

    fn registers(&self) -> Option<Registers> {
        let (id, place) = self.cursor.process(self.now())?;
        let process = self.debugger.process(id)?;
        let registers = self.debugger.registers(id.seat, process).into_iter();
        let values = registers.map(|register| Register {
            code: Word(register.value).to_string(),
            name: register.name,
            value: register.value,
            is_in_use: register.is_in_use,
            is_fresh: register.is_fresh,
        });
        Some(Registers {
            pid: process.pid,
            space: place.space,
            pc: process.pc,
            socket: process.socket,
            values: values.collect(),
        })
    }
}

fn node(rvm: &Rvm, seats: usize) -> Node {
    let mut connections = BTreeSet::new();
    for seat in 0..seats {
        let sockets = rvm.processes(seat).filter_map(|process| process.socket);
        connections.extend(sockets.map(|other| (seat, other)));
    }
    let words = rvm.buffer().take(MOST_LISTED);
    Node {
        buffered: rvm.buffered(),
        capacity: rvm.hardware().buffer,
        words: words
            .map(|(seat, address, word)| (seat, address, word.to_string()))
            .collect(),
        connections: connections.into_iter().collect(),
    }
}

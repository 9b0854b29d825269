//! A round at one moment: the machine, and the history of each cell.

use std::collections::{BTreeMap, VecDeque};

use ferromars_asm::Warrior;
use ferromars_asm::rvm::{Operation, Word};
use ferromars_engine::{Cause, Event, Place, Stepper};

use crate::mistake::{Intent, Mistake, Pasts};

/// Names one process for as long as it lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ProcessId {
    /// Its warrior.
    pub seat: usize,
    /// Its PID on the RVM. On the MARS, processes are numbered as they are spawned.
    pub number: u32,
}

/// The instruction of a warrior that a cell was loaded or copied from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Origin {
    /// The warrior.
    pub seat: u8,
    /// The instruction's offset from that warrior's first.
    pub offset: u16,
}

/// A write to a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Write {
    /// The warrior that wrote.
    pub seat: u8,
    /// When. Cycle 0 is loading.
    pub cycle: u32,
}

/// What has happened to one cell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CellHistory {
    /// The source instruction that it is a copy of, if that is known.
    pub origin: Option<Origin>,
    /// The last write of any kind.
    pub written: Option<Write>,
    /// The last write of the whole cell, which is what puts a bomb there.
    pub replaced: Option<Write>,
    /// The last cycle in which it was executed, or 0.
    pub executed: u32,
    /// The seat that executed it then.
    pub executor: u8,
    /// The last cycle in which an instruction copied it, tested it or reckoned with it, or 0.
    pub read: u32,
    /// The seat that read it then.
    pub reader: u8,
}

impl CellHistory {
    fn note_read(&mut self, seat: usize, cycle: u64) {
        self.read = cycle as u32;
        self.reader = seat as u8;
    }
}

/// The end of one process.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Death {
    /// Its warrior.
    pub seat: usize,
    /// Where it was, which on the RVM may be outside memory.
    pub place: Place,
    /// What ended it.
    pub cause: Cause,
    /// The cycle in which it ended.
    pub cycle: u64,
    /// The [position](Snapshot::position) just after the step that ended it.
    pub position: u64,
    /// The cell as the process found it.
    pub cell: CellHistory,
    /// On the RVM, the mistake that its instruction made.
    pub mistake: Option<Mistake>,
}

/// All that is known of a round between two steps.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Snapshot {
    stepper: Stepper,
    position: u64,
    /// By space and address.
    cells: Vec<Vec<CellHistory>>,
    /// By seat, how many cells it wrote last.
    territory: Vec<u32>,
    /// By seat, the end of its last process to end.
    deaths: Vec<Option<Death>>,
    just_written: Vec<Place>,
    /// MARS processes have no identity, so their numbers are queued beside them.
    numbers: Vec<VecDeque<u32>>,
    next_number: u32,
    /// An RVM copies through registers, so a word that a seat stores is traced to where that seat
    /// last loaded it from.
    loaded: BTreeMap<(usize, u32), Origin>,
    pasts: Pasts,
}

impl Snapshot {
    pub(crate) fn new(stepper: Stepper, warriors: &[&Warrior]) -> Self {
        let blank = |size: usize| vec![CellHistory::default(); size];
        let mut cells: Vec<_> = stepper.sizes().into_iter().map(blank).collect();
        for (seat, warrior) in warriors.iter().enumerate() {
            let start = stepper.start(seat);
            let seat = seat as u8;
            let loading = Some(Write { seat, cycle: 0 });
            for offset in 0..warrior.length() {
                cells[start.space][start.address as usize + offset] = CellHistory {
                    origin: Some(Origin {
                        seat,
                        offset: offset as u16,
                    }),
                    written: loading,
                    replaced: loading,
                    ..CellHistory::default()
                };
            }
        }
        Self {
            stepper,
            position: 0,
            cells,
            territory: warriors
                .iter()
                .map(|warrior| warrior.length() as u32)
                .collect(),
            deaths: vec![None; warriors.len()],
            just_written: Vec::new(),
            numbers: vec![[1].into(); warriors.len()],
            next_number: 2,
            loaded: BTreeMap::new(),
            pasts: Pasts::default(),
        }
    }

    /// The machine at this moment.
    pub fn stepper(&self) -> &Stepper {
        &self.stepper
    }

    /// The steps taken so far, which is how a moment is named.
    pub fn position(&self) -> u64 {
        self.position
    }

    /// The cycle, or tick, of the next instruction, or the one in which the round ended.
    pub fn cycle(&self) -> u64 {
        self.stepper.cycle()
    }

    /// The history of every cell, by space and address.
    pub fn spaces(&self) -> &[Vec<CellHistory>] {
        &self.cells
    }

    /// The history of one cell, unless the place is outside memory.
    pub fn cell(&self, place: Place) -> Option<CellHistory> {
        self.cells
            .get(place.space)?
            .get(place.address as usize)
            .copied()
    }

    /// How many cells a seat was the last to write.
    pub fn territory(&self, seat: usize) -> u32 {
        self.territory[seat]
    }

    /// The cells that the last step wrote.
    pub fn just_written(&self) -> &[Place] {
        &self.just_written
    }

    /// The end of a seat's last process to end.
    pub fn last_death_of(&self, seat: usize) -> Option<&Death> {
        self.deaths[seat].as_ref()
    }

    /// The end of the last process to end, whoever's it was.
    pub fn last_death(&self) -> Option<&Death> {
        self.deaths
            .iter()
            .flatten()
            .max_by_key(|death| death.position)
    }

    /// The death most worth explaining to someone who watches `seat`: that of a whole warrior, or
    /// else the last of that seat's processes, or else the last of anyone's.
    pub fn notable_death(&self, seat: usize) -> Option<&Death> {
        let fatal = self
            .deaths
            .iter()
            .flatten()
            .filter(|death| !self.stepper.is_alive(death.seat));
        let last_fatal = fatal.max_by_key(|death| death.position);
        last_fatal
            .or(self.last_death_of(seat))
            .or(self.last_death())
    }

    /// A seat's processes, in the order in which they will run in each space.
    pub fn processes(&self, seat: usize) -> Vec<(ProcessId, Place)> {
        let mut processes = Vec::new();
        if let Stepper::Mars(battle) = &self.stepper {
            for (&number, address) in self.numbers[seat].iter().zip(battle.processes(seat)) {
                processes.push((ProcessId { seat, number }, Place::new(0, address)));
            }
        }
        if let Stepper::Rvm(game) = &self.stepper {
            for (space, rvm) in game.rvms().iter().enumerate() {
                for process in rvm.processes(seat) {
                    processes.push((
                        ProcessId {
                            seat,
                            number: process.pid,
                        },
                        Place::new(space, process.pc),
                    ));
                }
            }
        }
        processes
    }

    /// Every process of every seat.
    pub fn all_processes(&self) -> impl Iterator<Item = (ProcessId, Place)> {
        (0..self.stepper.seats()).flat_map(|seat| self.processes(seat))
    }

    /// Up to `count` cells in a row, for a listing that has `middle` in its middle if it can.
    pub fn places_around(&self, middle: Place, count: usize) -> Vec<Place> {
        let count = count as i64;
        let size = self.cells[middle.space].len() as i64;
        let mut first = i64::from(middle.address) - count.min(size) / 2;
        // The core is a ring, and an RVM's memory is not.
        if self.stepper.as_rvm().is_some() {
            first = first.min(size - count).max(0);
        }
        let addresses = first..first + count.min(size);
        addresses
            .map(|address| Place::new(middle.space, address.rem_euclid(size) as u32))
            .collect()
    }

    /// The process that runs next, unless the round is over.
    pub fn next_process(&self) -> Option<ProcessId> {
        let (seat, _) = self.stepper.next_instruction()?;
        let number = self
            .stepper
            .next_pid()
            .unwrap_or_else(|| self.numbers[seat][0]);
        Some(ProcessId { seat, number })
    }

    /// The last instruction that an RVM's process has run.
    pub(crate) fn last_instruction(&self, pid: u32) -> Option<Word> {
        self.pasts.last_instruction(pid)
    }

    /// Roughly the bytes that a copy takes.
    pub(crate) fn size(&self) -> usize {
        const MACHINE_BYTES_PER_CELL: usize = 12;
        let bytes_per_process = if self.stepper.as_rvm().is_some() {
            260
        } else {
            8
        };
        let cells: usize = self.cells.iter().map(Vec::len).sum();
        let processes: u32 = (0..self.territory.len())
            .map(|seat| self.stepper.process_count(seat))
            .sum();
        cells * (size_of::<CellHistory>() + MACHINE_BYTES_PER_CELL)
            + processes as usize * bytes_per_process
            + 4096
    }

    /// Executes one instruction, or with `extra_cycle`, one more cycle of that RVM.
    pub(crate) fn step(&mut self, extra_cycle: Option<usize>) {
        let Some((seat, _)) = self.stepper.next_instruction() else {
            return;
        };
        let cycle = self.cycle();
        let game = self.stepper.as_rvm();
        let intents = game.map_or(Vec::new(), |game| Intent::all(game, extra_cycle));
        for intent in &intents {
            self.note_load(intent, cycle);
        }
        // A process that has left memory has no intent, and is about to halt.
        if let Some(pid) = self
            .stepper
            .next_pid()
            .filter(|_| intents.is_empty() && extra_cycle.is_none())
        {
            self.pasts.forget(pid);
        }
        let mut events = Vec::new();
        let mut observer = |event| events.push(event);
        match extra_cycle {
            Some(space) => self.stepper.extra_cycle(space, &mut observer),
            None => self.stepper.step(&mut observer),
        }
        self.position += 1;
        self.just_written.clear();
        self.note_events(&events, cycle);
        for intent in &intents {
            self.note_outcome(intent, &events, cycle);
        }
        if let Stepper::Mars(battle) = &self.stepper {
            for address in battle.just_read() {
                self.cells[0][address as usize].note_read(seat, cycle);
            }
            self.renumber(seat, &events);
        }
    }

    fn note_events(&mut self, events: &[Event], cycle: u64) {
        // An instruction may change its own cell before it kills its process.
        let mut fetched = None;
        for &event in events {
            match event {
                Event::Executed { seat, place } => {
                    fetched = self.cell(place);
                    let cell = &mut self.cells[place.space][place.address as usize];
                    cell.executed = cycle as u32;
                    cell.executor = seat as u8;
                }
                Event::Changed { seat, place } => {
                    self.note_write(seat, place, cycle);
                }
                Event::Replaced { seat, place, from } => {
                    let origin = match from {
                        Some(from) => self.cell(from).and_then(|cell| cell.origin),
                        None => self.origin_of_stored(seat, place),
                    };
                    let cell = self.note_write(seat, place, cycle);
                    cell.origin = origin;
                    cell.replaced = cell.written;
                }
                Event::Died { seat, place, cause } => {
                    let cell = self.cell(place).and(fetched).unwrap_or_default();
                    self.deaths[seat] = Some(Death {
                        seat,
                        place,
                        cause,
                        cycle,
                        position: self.position,
                        cell,
                        mistake: None,
                    });
                }
                _ => {}
            }
        }
    }

    /// Notes what came of an RVM's turn, if it was taken.
    fn note_outcome(&mut self, intent: &Intent, events: &[Event], tick: u64) {
        let is_its_turn =
            |event: &Event| matches!(*event, Event::Executed { seat, .. } if seat == intent.seat);
        let death = self.deaths[intent.seat].as_mut();
        if let Some(death) = death.filter(|death| death.position == self.position)
            && let Cause::Rvm(cause) = death.cause
        {
            death.mistake = self.pasts.note_halt(intent, cause);
        } else if let Some(game) = self.stepper.as_rvm()
            && events.iter().any(is_its_turn)
        {
            self.pasts.note_turn(intent, tick, game);
        }
    }

    /// Does to the numbers of a seat's processes what these events did to its queue.
    fn renumber(&mut self, seat: usize, events: &[Event]) {
        let numbers = &mut self.numbers[seat];
        if events
            .iter()
            .any(|event| matches!(event, Event::Died { .. }))
        {
            numbers.pop_front();
        } else {
            numbers.rotate_left(1);
        }
        if events
            .iter()
            .any(|event| matches!(event, Event::Spawned { .. }))
        {
            numbers.push_back(self.next_number);
            self.next_number = self.next_number.wrapping_add(1);
        }
    }

    fn note_write(&mut self, seat: usize, place: Place, cycle: u64) -> &mut CellHistory {
        let cell = &mut self.cells[place.space][place.address as usize];
        if let Some(earlier) = cell.written {
            self.territory[usize::from(earlier.seat)] -= 1;
        }
        cell.written = Some(Write {
            seat: seat as u8,
            cycle: cycle as u32,
        });
        self.territory[seat] += 1;
        self.just_written.push(place);
        cell
    }

    /// If it is an `lw`, notes the read, and remembers where its word comes from.
    fn note_load(&mut self, intent: &Intent, tick: u64) -> Option<()> {
        if intent.word.operation() != Some(Operation::Lw) {
            return None;
        }
        let address = intent.address();
        let cell = self.cells[intent.space].get_mut(address as usize)?;
        cell.note_read(intent.seat, tick);
        let origin = cell.origin?;
        let memory = self.stepper.as_rvm()?.rvms()[intent.space].memory();
        self.loaded
            .insert((intent.seat, memory[address as usize].word.0), origin);
        Some(())
    }

    fn origin_of_stored(&self, seat: usize, place: Place) -> Option<Origin> {
        let memory = self.stepper.as_rvm()?.rvms()[place.space].memory();
        let word = memory[place.address as usize].word;
        self.loaded.get(&(seat, word.0)).copied()
    }
}

//! A round at one moment: the machine, and the history of each cell.

use std::collections::{BTreeMap, VecDeque};

use ferromars_asm::Warrior;
use ferromars_asm::rvm::{Operation, Word};
use ferromars_engine::{Cause, Event, Place, Stepper};

use crate::facts::{CellHistory, Death, Origin, ProcessId, Write};
use crate::mistake::{Intent, Pasts, Turn};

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
    /// By seat, what has put it out of the round.
    defeats: Vec<Option<Death>>,
    /// By space, the position just after the `rsw` of each word in its buffer.
    in_flight: Vec<VecDeque<u64>>,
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
            let loading = Some(Write {
                seat,
                cycle: 0,
                position: 0,
            });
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
            in_flight: vec![VecDeque::new(); cells.len()],
            defeats: vec![None; warriors.len()],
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

    /// What has put a seat out of the round, if anything has.
    pub fn defeat_of(&self, seat: usize) -> Option<&Death> {
        self.defeats[seat].as_ref()
    }

    /// The last of those.
    pub fn last_defeat(&self) -> Option<&Death> {
        self.defeats.iter().flatten().max_by_key(|it| it.position)
    }

    /// The death most worth explaining to someone who watches `seat`: that of a whole warrior, or
    /// else the last of that seat's processes, or else the last of anyone's.
    pub fn notable_death(&self, seat: usize) -> Option<&Death> {
        let own = self.defeat_of(seat).filter(|_| self.stepper.is_over());
        let fatal = own.or(self.last_defeat());
        fatal.or(self.last_death_of(seat)).or(self.last_death())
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

    /// The turn that brought an RVM's process to where it is, if that is known.
    pub(crate) fn last_turn(&self, pid: u32) -> Option<Turn> {
        self.pasts.last_turn(pid)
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
        let stray = self.stepper.next_pid();
        let stray = stray.filter(|_| intents.is_empty() && extra_cycle.is_none());
        let jump = stray.and_then(|pid| self.pasts.forget(pid));
        let mut events = Vec::new();
        let mut observer = |event| events.push(event);
        match extra_cycle {
            Some(space) => self.stepper.extra_cycle(space, &mut observer),
            None => self.stepper.step(&mut observer),
        }
        self.position += 1;
        self.just_written.clear();
        let lost_cells = self.note_events(&events, cycle, jump);
        for intent in &intents {
            self.note_outcome(intent, &events, cycle);
        }
        if let Stepper::Mars(battle) = &self.stepper {
            for address in battle.just_read() {
                self.cells[0][address as usize].note_read(seat, cycle);
            }
            self.renumber(seat, &events);
        }
        self.note_defeats(&lost_cells, cycle);
    }

    /// Records what the step has done to those whom it has put out of the round. On a network, a word
    /// that arrives may bring one back.
    fn note_defeats(&mut self, lost_cells: &[(usize, Place)], cycle: u64) {
        for seat in 0..self.defeats.len() {
            if self.stepper.is_alive(seat) {
                self.defeats[seat] = None;
            } else if self.defeats[seat].is_none() {
                let lost = lost_cells.iter().rfind(|&&(loser, place)| {
                    let rvm = self.stepper.as_rvm().map(|game| &game.rvms()[place.space]);
                    loser == seat && rvm.is_some_and(|rvm| rvm.process_count(seat) > 0)
                });
                self.defeats[seat] = match lost {
                    Some(&(_, place)) => Some(self.loss_of(seat, place, cycle)),
                    None => self.deaths[seat].as_mut().map(|death| {
                        death.is_fatal = true;
                        death.clone()
                    }),
                };
            }
        }
    }

    fn loss_of(&self, seat: usize, place: Place, cycle: u64) -> Death {
        let cell = self.cell(place).unwrap_or_default();
        Death {
            seat,
            place,
            cause: None,
            is_fatal: true,
            jump: None,
            cycle: cell.written.map_or(cycle, |write| write.cycle.into()),
            position: self.position,
            cell,
            mistake: None,
        }
    }

    /// Gives the cells of an RVM that have been written, each with the seat that had it. `jump` is what
    /// has sent this step's process out of memory, if anything has.
    fn note_events(
        &mut self,
        events: &[Event],
        cycle: u64,
        jump: Option<Turn>,
    ) -> Vec<(usize, Place)> {
        let mut lost_cells = Vec::new();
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
                    self.note_write(seat, place, cycle, self.position);
                }
                Event::Sent { space } => self.in_flight[space].push_back(self.position),
                Event::Replaced {
                    seat,
                    place,
                    from,
                    is_delivered,
                } => {
                    let owner = self.cell(place).and_then(|cell| cell.written);
                    let owner = owner.filter(|_| self.stepper.as_rvm().is_some());
                    lost_cells.extend(owner.map(|write| (write.seat.into(), place)));
                    // A buffer is emptied as its RVM's cycle begins, which may be in the next tick.
                    let (cycle, position) = match is_delivered {
                        true => (self.cycle(), self.in_flight[place.space].pop_front()),
                        false => (cycle, None),
                    };
                    let origin = match from {
                        Some(from) => self.cell(from).and_then(|cell| cell.origin),
                        None => self.origin_of_stored(seat, place),
                    };
                    let cell =
                        self.note_write(seat, place, cycle, position.unwrap_or(self.position));
                    cell.origin = origin;
                    cell.replaced = cell.written;
                }
                Event::Died { seat, place, cause } => {
                    let cell = self.cell(place).and(fetched).unwrap_or_default();
                    self.deaths[seat] = Some(Death {
                        seat,
                        place,
                        cause: Some(cause),
                        is_fatal: false,
                        jump,
                        cycle,
                        position: self.position,
                        cell,
                        mistake: None,
                    });
                }
                Event::Spawned { .. } => {}
            }
        }
        lost_cells
    }

    /// Notes what came of an RVM's turn, if it was taken.
    fn note_outcome(&mut self, intent: &Intent, events: &[Event], tick: u64) {
        let is_its_turn =
            |event: &Event| matches!(*event, Event::Executed { seat, .. } if seat == intent.seat);
        let death = self.deaths[intent.seat].as_mut();
        if let Some(death) = death.filter(|death| death.position == self.position)
            && let Some(Cause::Rvm(cause)) = death.cause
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

    fn note_write(
        &mut self,
        seat: usize,
        place: Place,
        cycle: u64,
        position: u64,
    ) -> &mut CellHistory {
        let cell = &mut self.cells[place.space][place.address as usize];
        if let Some(earlier) = cell.written {
            self.territory[usize::from(earlier.seat)] -= 1;
        }
        cell.written = Some(Write {
            seat: seat as u8,
            cycle: cycle as u32,
            position: position as u32,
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

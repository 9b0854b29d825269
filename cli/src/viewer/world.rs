//! A round at one moment: the machine, and the history of each cell.

use std::collections::{BTreeMap, VecDeque};

use ferromars_asm::Warrior;
use ferromars_asm::rvm::Operation;

use crate::stepper::{Happening, Place, Stepper};

/// A process's seat, and a number that it keeps for life.
pub type ProcessId = (usize, u32);

/// The instruction of a warrior that a cell was loaded or copied from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Origin {
    pub seat: u8,
    pub offset: u16,
}

/// A write to a cell. Cycle 0 is loading.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Write {
    pub seat: u8,
    pub cycle: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Mark {
    pub origin: Option<Origin>,
    /// The last write of any kind.
    pub written: Option<Write>,
    /// The last write of the whole cell, which is what puts a bomb there.
    pub replaced: Option<Write>,
    /// The last cycle in which it was executed.
    pub executed: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Death {
    pub seat: usize,
    pub place: Place,
    pub cause: &'static str,
    pub cycle: u64,
    pub position: u64,
    /// The cell as the process found it.
    pub mark: Mark,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct World {
    pub stepper: Stepper,
    /// The steps taken so far.
    pub position: u64,
    /// By space and address.
    pub marks: Vec<Vec<Mark>>,
    /// By seat, the cells that it wrote last.
    pub cells: Vec<u32>,
    /// By seat, the end of its last process to end.
    pub deaths: Vec<Option<Death>>,
    /// The cells that the last step wrote.
    pub just_written: Vec<Place>,
    /// MARS processes have no identity, so these run beside the queues.
    numbers: Vec<VecDeque<u32>>,
    next_number: u32,
    /// An RVM copies through registers, so a word that is stored is traced to where it was last
    /// loaded from.
    loaded: BTreeMap<(usize, u32), Origin>,
}

impl World {
    pub fn new(stepper: Stepper, warriors: &[&Warrior]) -> Self {
        let mut marks: Vec<_> = stepper
            .sizes()
            .into_iter()
            .map(|size| vec![Mark::default(); size])
            .collect();
        for (seat, warrior) in warriors.iter().enumerate() {
            let (Place { space, address }, seat) = (stepper.start(seat), seat as u8);
            for (offset, mark) in marks[space][address as usize..][..warrior.length()]
                .iter_mut()
                .enumerate()
            {
                let write = Some(Write { seat, cycle: 0 });
                *mark = Mark {
                    origin: Some(Origin {
                        seat,
                        offset: offset as u16,
                    }),
                    written: write,
                    replaced: write,
                    executed: 0,
                };
            }
        }
        Self {
            stepper,
            position: 0,
            marks,
            cells: warriors
                .iter()
                .map(|warrior| warrior.length() as u32)
                .collect(),
            deaths: vec![None; warriors.len()],
            just_written: Vec::new(),
            numbers: vec![[1].into(); warriors.len()],
            next_number: 2,
            loaded: BTreeMap::new(),
        }
    }

    pub fn mark(&self, place: Place) -> Option<Mark> {
        self.marks
            .get(place.space)?
            .get(place.address as usize)
            .copied()
    }

    /// Roughly the bytes that a copy takes.
    pub fn size(&self) -> usize {
        let per_process = if let Stepper::Mars(_) = self.stepper {
            8
        } else {
            200
        };
        let processes: usize = (0..self.cells.len())
            .map(|seat| self.stepper.process_count(seat) as usize)
            .sum();
        self.marks.iter().map(Vec::len).sum::<usize>() * (size_of::<Mark>() + 12)
            + processes * per_process
            + 4096
    }

    pub fn last_death(&self) -> Option<&Death> {
        self.deaths
            .iter()
            .flatten()
            .max_by_key(|death| death.position)
    }

    /// A seat's processes, in the order in which they will run on each RVM.
    pub fn processes(&self, seat: usize) -> Box<dyn Iterator<Item = (ProcessId, Place)> + '_> {
        match &self.stepper {
            Stepper::Mars(battle) => Box::new(
                self.numbers[seat]
                    .iter()
                    .zip(battle.processes(seat))
                    .map(move |(&number, address)| ((seat, number), Place { space: 0, address })),
            ),
            Stepper::Rvm(game) => Box::new(game.rvms().iter().enumerate().flat_map(
                move |(space, rvm)| {
                    rvm.processes(seat).map(move |process| {
                        (
                            (seat, process.pid),
                            Place {
                                space,
                                address: process.pc,
                            },
                        )
                    })
                },
            )),
        }
    }

    pub fn next_process(&self) -> Option<ProcessId> {
        match &self.stepper {
            Stepper::Mars(battle) => battle
                .next_process()
                .map(|(seat, _)| (seat, self.numbers[seat][0])),
            Stepper::Rvm(game) => game
                .next_process()
                .map(|(_, seat, process)| (seat, process.pid)),
        }
    }

    /// See [`Stepper::step`]. The round must not be over.
    pub fn step(&mut self, extra_cycle: Option<usize>) {
        let Some((seat, place)) = self.stepper.next() else {
            return;
        };
        let (cycle, fetched) = (self.stepper.cycle(), self.mark(place).unwrap_or_default());
        if extra_cycle.is_none() {
            self.note_load();
            if let Some(mark) = self.marks[place.space].get_mut(place.address as usize) {
                mark.executed = cycle as u32;
            }
        }
        self.position += 1;
        self.just_written.clear();
        let mut happenings = Vec::new();
        self.stepper
            .step(extra_cycle, &mut |happening| happenings.push(happening));
        let (mut survives, mut spawns) = (true, false);
        for happening in happenings {
            match happening {
                Happening::Changed { seat, place } => _ = self.note_write(seat, place, cycle),
                Happening::Replaced { seat, place, from } => {
                    let origin = from.map_or_else(
                        || self.origin_of_stored(seat, place),
                        |from| self.mark(from)?.origin,
                    );
                    let mark = self.note_write(seat, place, cycle);
                    (mark.origin, mark.replaced) = (origin, mark.written);
                }
                Happening::Spawned => spawns = true,
                Happening::Died { seat, place, cause } => {
                    let mark = if extra_cycle.is_none() {
                        fetched
                    } else {
                        self.mark(place).unwrap_or_default()
                    };
                    self.deaths[seat] = Some(Death {
                        seat,
                        place,
                        cause,
                        cycle,
                        position: self.position,
                        mark,
                    });
                    survives = false;
                }
            }
        }
        if let Stepper::Mars(_) = self.stepper {
            let number = self.numbers[seat].pop_front().filter(|_| survives);
            self.numbers[seat].extend(number.into_iter().chain(spawns.then_some(self.next_number)));
            self.next_number = self.next_number.wrapping_add(spawns.into());
        }
    }

    fn note_write(&mut self, seat: usize, place: Place, cycle: u64) -> &mut Mark {
        let mark = &mut self.marks[place.space][place.address as usize];
        if let Some(earlier) = mark.written.replace(Write {
            seat: seat as u8,
            cycle: cycle as u32,
        }) {
            self.cells[usize::from(earlier.seat)] -= 1;
        }
        self.cells[seat] += 1;
        self.just_written.push(place);
        mark
    }

    fn note_load(&mut self) {
        let Stepper::Rvm(game) = &self.stepper else {
            return;
        };
        let load = game.next_process().and_then(|(space, seat, process)| {
            let memory = game.rvms()[space].memory();
            let word = memory
                .get(process.pc as usize)
                .map(|cell| cell.word)
                .filter(|word| word.operation() == Some(Operation::Lw))?;
            let address = process.registers[word.rs()].wrapping_add_signed(word.signed());
            let origin = self.mark(Place { space, address })?.origin?;
            Some(((seat, memory[address as usize].word.0), origin))
        });
        self.loaded.extend(load);
    }

    fn origin_of_stored(&self, seat: usize, place: Place) -> Option<Origin> {
        let Stepper::Rvm(game) = &self.stepper else {
            return None;
        };
        self.loaded
            .get(&(
                seat,
                game.rvms()[place.space].memory()[place.address as usize]
                    .word
                    .0,
            ))
            .copied()
    }
}

//! Following one program's code through the RVMs' memories: where its copies are, and which are damaged.

use std::collections::HashMap;

use ferromars_asm::rvm::{Operation, Word};
use ferromars_engine::Place;
use ferromars_engine::rvm::{Event, Game, Halt};

use super::harm::{Damage, HarmKind, Turn};

/// A cell that was loaded or copied from one of the program's words.
#[derive(Clone, Copy)]
struct Own {
    offset: u16,
    word: Word,
    /// Who has written something else there, and in which tick.
    change: Option<(usize, u64)>,
}

pub(super) struct MemoryWatch {
    seat: usize,
    /// By RVM and address.
    cells: Vec<Vec<Option<Own>>>,
    /// By offset, whether any copy has run.
    has_run: Vec<bool>,
    /// An RVM copies through registers, so a word that is stored is traced to where it was last loaded.
    loaded: HashMap<u32, u16>,
    /// By PID, the offset that a process last ran.
    last_offsets: HashMap<u32, u16>,
}

impl MemoryWatch {
    /// For a `game` that has not begun.
    pub fn new(game: &Game, seat: usize, words: &[Word]) -> Self {
        let blank = |rvm: &ferromars_engine::rvm::Rvm| vec![None; rvm.memory().len()];
        let mut cells: Vec<_> = game.rvms().iter().map(blank).collect();
        let (rvm, start) = game.starts()[seat];
        for (offset, &word) in words.iter().enumerate() {
            cells[rvm][start as usize + offset] = Some(Own {
                offset: offset as u16,
                word,
                change: None,
            });
        }
        Self {
            seat,
            cells,
            has_run: vec![false; words.len()],
            loaded: HashMap::new(),
            last_offsets: HashMap::new(),
        }
    }

    fn own(&self, place: Place) -> Option<Own> {
        *self.cells[place.space].get(place.address as usize)?
    }

    /// Takes the next step, and tells of it if it is the watched program's.
    pub fn step(&mut self, game: &mut Game) -> Option<Turn> {
        let (rvm, mover, process) = game.next_process()?;
        let (place, pid) = (Place::new(rvm, process.pc), process.pid);
        let mut turn = (mover == self.seat).then(|| self.begin_turn(place, &process.registers));
        let tick = game.tick();
        let mut halt = None;
        game.step(&mut |event| match event {
            Event::Wrote {
                rvm,
                seat,
                address,
                word,
                ..
            } => {
                self.note_write(Place::new(rvm, address), word, (seat, tick));
            }
            Event::Halted { cause, .. } => halt = Some(cause),
            _ => {}
        });

        let own_turn = turn.as_mut()?;
        self.last_offsets
            .extend(own_turn.offset.map(|offset| (pid, offset)));
        if let Some(cause) = halt {
            // One that has left its code is traced to the last of it that it ran.
            let offset = self.last_offsets.remove(&pid);
            let mistake = offset
                .filter(|_| cause != Halt::Voluntary)
                .map(|offset| Damage {
                    kind: HarmKind::Mistake,
                    offset,
                    place,
                    change: None,
                });
            own_turn.damage = own_turn.damage.or(mistake);
        }
        turn
    }

    fn begin_turn(&mut self, place: Place, registers: &[u32]) -> Turn {
        let Some(own) = self.own(place) else {
            return Turn::default();
        };
        let damage = |kind, own: Own, place| Damage {
            kind,
            offset: own.offset,
            place,
            change: own.change,
        };
        if let Some((writer, _)) = own.change {
            let kind = if writer == self.seat {
                HarmKind::Ourselves
            } else {
                HarmKind::Overwritten
            };
            return Turn {
                offset: None,
                damage: Some(damage(kind, own, place)),
            };
        }
        self.has_run[usize::from(own.offset)] = true;
        let mut turn = Turn {
            offset: Some(own.offset),
            damage: None,
        };
        if own.word.operation() == Some(Operation::Lw) {
            let address = registers[own.word.rs()].wrapping_add_signed(own.word.signed());
            let source = Place::new(place.space, address);
            match self.own(source) {
                Some(data) if data.change.is_none() => {
                    _ = self.loaded.insert(data.word.0, data.offset)
                }
                Some(data) if data.change.is_some_and(|(writer, _)| writer != self.seat) => {
                    turn.damage = Some(damage(HarmKind::Field, data, source));
                }
                _ => {}
            }
        }
        turn
    }

    fn note_write(&mut self, place: Place, word: Word, change: (usize, u64)) {
        let is_ours = change.0 == self.seat;
        let source = self.loaded.get(&word.0).copied().filter(|_| is_ours);
        let copies_code = source.is_some_and(|offset| self.has_run[usize::from(offset)]);
        match &mut self.cells[place.space][place.address as usize] {
            // The enemy's cell halts a process, whatever it holds.
            Some(own) if !copies_code => {
                own.change = (!is_ours || word != own.word).then_some(change)
            }
            cell => {
                *cell = source.map(|offset| Own {
                    offset,
                    word,
                    change: None,
                });
            }
        }
    }
}

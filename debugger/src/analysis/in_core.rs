//! Following one warrior's code through the MARS's core: where its copies are, and which are damaged.

use ferromars_asm::mars::{Instruction, Mode, Opcode, Program};
use ferromars_engine::Place;
use ferromars_engine::mars::{Battle, Event};

use super::harm::{Damage, HarmKind, Turn};

/// A cell that was loaded or copied from one of the warrior's instructions.
#[derive(Clone, Copy)]
struct Own {
    offset: u16,
    /// What it held when it last changed, which tells what the next change has done.
    seen: Instruction,
    has_run: bool,
    has_pointed: bool,
    /// What has replaced it, if anything has.
    replaced_by: Option<HarmKind>,
    /// For the A-field and the B-field, whether it is spoilt.
    is_spoilt: [bool; 2],
    /// Who last damaged it, and in which cycle.
    change: (usize, u64),
}

pub(super) struct CoreWatch<'a> {
    seat: usize,
    code: &'a [Instruction],
    cells: Vec<Option<Own>>,
    events: Vec<Event>,
}

/// The field that a mode takes its pointer from, if it has one.
fn pointer_field(mode: Mode) -> Option<usize> {
    match mode {
        Mode::Immediate | Mode::Direct => None,
        Mode::AIndirect | Mode::APredecrement | Mode::APostincrement => Some(0),
        Mode::BIndirect | Mode::BPredecrement | Mode::BPostincrement => Some(1),
    }
}

/// Whether an instruction's course depends on its A-operand, and on its B-operand.
fn uses_operands(instruction: Instruction) -> [bool; 2] {
    use Opcode::*;
    let jumps_away = instruction.a_mode != Mode::Immediate;
    match instruction.opcode {
        Dat | Nop => [false, false],
        Jmp | Spl => [jumps_away, false],
        Jmz | Jmn | Djn => [jumps_away, true],
        _ => [true, true],
    }
}

fn differences(old: Instruction, new: Instruction) -> [bool; 2] {
    [old.a != new.a, old.b != new.b]
}

impl Own {
    fn spoil(&mut self, new: Instruction, change: (usize, u64)) {
        for (is_spoilt, differs) in self.is_spoilt.iter_mut().zip(differences(self.seen, new)) {
            *is_spoilt |= differs;
        }
        self.change = change;
    }
}

impl<'a> CoreWatch<'a> {
    /// For a `battle` that has not begun.
    pub fn new(battle: &Battle, seat: usize, program: &'a Program) -> Self {
        let size = battle.core().len();
        let mut cells = vec![None; size];
        for (offset, &seen) in program.code().iter().enumerate() {
            cells[(battle.positions()[seat] as usize + offset) % size] = Some(Own {
                offset: offset as u16,
                seen,
                has_run: false,
                has_pointed: false,
                replaced_by: None,
                is_spoilt: [false; 2],
                change: (seat, 0),
            });
        }
        Self {
            seat,
            code: program.code(),
            cells,
            events: Vec::new(),
        }
    }

    /// Takes the next step, which is the `mover`'s at `pc`. Tells of it if that is the watched warrior.
    pub fn step(&mut self, battle: &mut Battle, mover: usize, pc: u32) -> Option<Turn> {
        let instruction = battle.core()[pc as usize];
        let turn = (mover == self.seat).then(|| self.begin_turn(pc, instruction));
        let change = (mover, battle.cycle());
        let mut events = std::mem::take(&mut self.events);
        battle.step(&mut |event| {
            if matches!(event, Event::Changed { .. } | Event::Copied { .. }) {
                events.push(event);
            }
        });
        // An instruction writes to its target last, after any pointers that it steps.
        let count = events.len();
        for (index, event) in events.drain(..).enumerate() {
            match event {
                Event::Copied { from, to, .. } => {
                    let new = battle.core()[to as usize];
                    self.note_copy(pc, instruction, [from, to], new, change);
                }
                Event::Changed { address, .. } => {
                    let new = battle.core()[address as usize];
                    let writer = (index + 1 == count).then_some(instruction);
                    self.note_change(address, writer, new, change);
                }
                _ => {}
            }
        }
        self.events = events;
        turn
    }

    fn begin_turn(&mut self, pc: u32, instruction: Instruction) -> Turn {
        let Some(own) = &mut self.cells[pc as usize] else {
            return Turn::default();
        };
        own.has_run = true;
        let own = *own;
        let uses = uses_operands(instruction);
        let uses_a_spoilt_field = (0..2).any(|field| uses[field] && own.is_spoilt[field]);
        // A process that runs into its own DAT was to end there anyway.
        let is_code = self.code[usize::from(own.offset)].opcode != Opcode::Dat;
        let damage = match own.replaced_by {
            Some(kind) => is_code.then(|| self.damage(pc, own, kind)),
            None if uses_a_spoilt_field => Some(self.damage(pc, own, HarmKind::Field)),
            None => self.spoilt_pointer(pc, instruction),
        };
        Turn {
            offset: own.replaced_by.is_none().then_some(own.offset),
            damage,
        }
    }

    fn spoilt_pointer(&mut self, pc: u32, instruction: Instruction) -> Option<Damage> {
        // Bombers also take their pointers from whatever lies far away, and do not mind what that is.
        const FARTHEST: u32 = 200;
        let size = self.cells.len() as u32;
        let operands = [
            (instruction.a_mode, instruction.a),
            (instruction.b_mode, instruction.b),
        ];
        let used = operands.into_iter().zip(uses_operands(instruction));
        used.filter(|&(_, is_used)| is_used)
            .find_map(|((mode, number), _)| {
                let field = pointer_field(mode)?;
                let address = (pc + number) % size;
                let is_near = number.min(size - number) <= FARTHEST;
                let own = self.cells[address as usize].as_mut().filter(|_| is_near)?;
                own.has_pointed = true;
                let own = *own;
                own.is_spoilt[field].then(|| self.damage(address, own, HarmKind::Field))
            })
    }

    fn damage(&self, address: u32, own: Own, kind: HarmKind) -> Damage {
        Damage {
            kind: if own.change.0 == self.seat {
                HarmKind::Ourselves
            } else {
                kind
            },
            offset: own.offset,
            place: Place::new(0, address),
            change: Some(own.change),
        }
    }

    /// A field has changed. If it was an instruction's target, that is the `writer`.
    fn note_change(
        &mut self,
        address: u32,
        writer: Option<Instruction>,
        new: Instruction,
        change: (usize, u64),
    ) {
        let Some(own) = &mut self.cells[address as usize] else {
            return;
        };
        let is_stream =
            |it: Instruction| it.opcode == Opcode::Djn && pointer_field(it.b_mode).is_some();
        if change.0 != self.seat || writer.is_some_and(is_stream) {
            own.spoil(new, change);
        } else if writer.is_some_and(|it| it.opcode == Opcode::Mov) {
            for (is_spoilt, is_set) in own.is_spoilt.iter_mut().zip(differences(own.seen, new)) {
                *is_spoilt &= !is_set;
            }
        }
        own.seen = new;
    }

    /// The `instruction` at `pc` has copied a cell, which is now `new`.
    fn note_copy(
        &mut self,
        pc: u32,
        instruction: Instruction,
        [from, to]: [u32; 2],
        new: Instruction,
        change: (usize, u64),
    ) {
        let source = self.cells[from as usize];
        let target = &mut self.cells[to as usize];
        if change.0 == self.seat {
            // Code is copied from a pointer that moves, or else it has run.
            let is_fixed = matches!(
                instruction.a_mode,
                Mode::Direct | Mode::AIndirect | Mode::BIndirect
            );
            let is_bomb =
                new.opcode == Opcode::Dat || is_fixed && !source.is_some_and(|it| it.has_run);
            let is_live = |own: Own| {
                own.replaced_by.is_none() && (own.seen.opcode != Opcode::Dat || own.has_pointed)
            };
            if !(is_bomb && target.is_some_and(is_live)) {
                let copy = |source| Own {
                    seen: new,
                    has_run: false,
                    has_pointed: false,
                    ..source
                };
                *target = source.map(copy);
                return;
            }
        }
        let Some(own) = target.as_mut().filter(|own| own.seen != new) else {
            return;
        };
        own.spoil(new, change);
        let with_old_fields = Instruction {
            a: own.seen.a,
            b: own.seen.b,
            ..new
        };
        if with_old_fields != own.seen {
            own.replaced_by = Some(match new.opcode {
                Opcode::Dat => HarmKind::Dat,
                Opcode::Spl => HarmKind::Stun,
                Opcode::Jmp | Opcode::Jmz | Opcode::Jmn | Opcode::Djn => HarmKind::Trap,
                _ if from == pc => HarmKind::Imp,
                _ => HarmKind::Overwritten,
            });
        }
        own.seen = new;
    }
}

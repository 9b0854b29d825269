//! One turn of the stepping machine, written to be read beside the manual.

use ferromars_asm::rvm::{Operation, Word};

use super::process::Group;
use super::{Event, Game, Halt, Process};

impl Game {
    pub(super) fn take_turn(&mut self, rvm: usize, seat: usize, observer: &mut impl FnMut(Event)) {
        let Some(mut process) = self.rvms[rvm].groups[seat].begin_turn() else {
            return;
        };
        let address = process.pc;
        let outcome = Turn {
            game: self,
            rvm,
            seat,
            process: &mut process,
            observer,
        }
        .execute();
        self.rvms[rvm].groups[seat].end_turn(outcome.is_ok().then_some(process));
        if let Err(cause) = outcome {
            observer(Event::Halted {
                rvm,
                seat,
                address,
                cause,
            });
        }
    }
}

/// One process, taken out of its group to execute one instruction.
struct Turn<'a, O> {
    game: &'a mut Game,
    rvm: usize,
    seat: usize,
    process: &'a mut Process,
    observer: &'a mut O,
}

impl<O: FnMut(Event)> Turn<'_, O> {
    fn fetch(&mut self) -> Result<(Operation, Word), Halt> {
        let Self { rvm, seat, .. } = *self;
        let Process { pid, pc, .. } = *self.process;
        let cell = self.game.rvms[rvm].memory.get(pc as usize).copied();
        (self.observer)(Event::Executed {
            rvm,
            seat,
            pid,
            address: pc,
            word: cell.map(|cell| cell.word),
        });
        let cell = cell.ok_or(Halt::OutOfRange)?;
        if usize::from(cell.owner.ok_or(Halt::UnownedCell)?) != seat {
            return Err(Halt::ForeignCell);
        }
        Ok((
            cell.word.operation().ok_or(Halt::IllegalInstruction)?,
            cell.word,
        ))
    }

    fn execute(mut self) -> Result<(), Halt> {
        use Operation::*;
        let (operation, word) = self.fetch()?;
        let rs = self.process.registers[word.rs()];
        let rt = self.process.registers[word.rt()];
        // The immediate, sign-extended and zero-extended.
        let sx = word.signed() as u32;
        let zx = word.unsigned();
        self.process.pc += 1;
        match operation {
            Sll => self.set(word.rd(), rt << word.shamt()),
            Srl => self.set(word.rd(), rt >> word.shamt()),
            Sra => self.set(word.rd(), (rt as i32 >> word.shamt()) as u32),
            Sllv => self.set(word.rd(), rt << (rs & 31)),
            Srlv => self.set(word.rd(), rt >> (rs & 31)),
            Srav => self.set(word.rd(), (rt as i32 >> (rs & 31)) as u32),
            Add | Addu => self.set(word.rd(), rs.wrapping_add(rt)),
            Sub | Subu => self.set(word.rd(), rs.wrapping_sub(rt)),
            And => self.set(word.rd(), rs & rt),
            Or => self.set(word.rd(), rs | rt),
            Xor => self.set(word.rd(), rs ^ rt),
            Nor => self.set(word.rd(), !(rs | rt)),
            Slt => self.set(word.rd(), ((rs as i32) < rt as i32).into()),
            Sltu => self.set(word.rd(), (rs < rt).into()),
            Addi | Addiu => self.set(word.rt(), rs.wrapping_add(sx)),
            Slti => self.set(word.rt(), ((rs as i32) < sx as i32).into()),
            Sltiu => self.set(word.rt(), (rs < sx).into()),
            Andi => self.set(word.rt(), rs & zx),
            Ori => self.set(word.rt(), rs | zx),
            Xori => self.set(word.rt(), rs ^ zx),

            Mult => {
                let product = i64::from(rs as i32) * i64::from(rt as i32);
                self.process.hi = (product >> 32) as u32;
                self.process.lo = product as u32;
            }
            Divu => {
                self.process.hi = rs.checked_rem(rt).unwrap_or(0);
                self.process.lo = rs.checked_div(rt).unwrap_or(0);
            }
            Mfhi => self.set(word.rd(), self.process.hi),
            Mflo => self.set(word.rd(), self.process.lo),
            Mfpc => self.set(word.rs(), self.process.pc),

            Jr => self.process.pc = rs,
            J => self.branch(true, word.jump_offset()),
            Beq => self.branch(rs == rt, word.signed()),
            Bne => self.branch(rs != rt, word.signed()),
            Bltz => self.branch((rs as i32) < 0, word.signed()),
            Bgez => self.branch(rs as i32 >= 0, word.signed()),
            Blez => self.branch(rs as i32 <= 0, word.signed()),
            Bgtz => self.branch(rs as i32 > 0, word.signed()),

            Lw => self.set(word.rt(), self.load(rs.wrapping_add(sx))?),
            Sw => self.store(rs.wrapping_add(sx), Word(rt))?,
            Hlt => return Err(Halt::Voluntary),
            Syscall => {
                let result = self.system_call()?;
                self.set(1, result);
            }
            Frk => self.fork(self.rvm, rt),

            Open | Close | Rsw | Rfrk if !self.game.rules.distributed => {
                return Err(Halt::IllegalInstruction);
            }
            Open if self.process.socket.is_some() => return Err(Halt::BadSocket),
            Open => {
                self.process.socket =
                    Some(rt as usize).filter(|&address| address < self.game.rvms.len());
                self.set(word.rt(), self.process.socket.is_some().into());
            }
            Close => self.process.socket = None,
            Rsw => {
                let rvm = self.process.socket.ok_or(Halt::BadSocket)?;
                let remote = &mut self.game.rvms[rvm];
                let is_sent = rt < remote.hardware.memory
                    && remote.buffer.len() < remote.hardware.buffer as usize;
                if is_sent {
                    remote.buffer.push((self.seat, rt, Word(rs)));
                    (self.observer)(Event::Sent {
                        rvm,
                        address: rt,
                        word: Word(rs),
                    });
                }
                self.set(word.rs(), is_sent.into());
            }
            Rfrk => self.fork(self.process.socket.ok_or(Halt::BadSocket)?, rt),
        }
        Ok(())
    }

    fn set(&mut self, register: usize, value: u32) {
        if register != 0 {
            self.process.registers[register] = value;
        }
    }

    fn branch(&mut self, is_taken: bool, offset: i32) {
        if is_taken {
            self.process.pc = self.process.pc.wrapping_add_signed(offset);
        }
    }

    fn load(&self, address: u32) -> Result<u32, Halt> {
        Ok(self.game.rvms[self.rvm]
            .memory
            .get(address as usize)
            .ok_or(Halt::OutOfRange)?
            .word
            .0)
    }

    fn store(&mut self, address: u32, word: Word) -> Result<(), Halt> {
        self.load(address)?;
        self.game.rvms[self.rvm].write(self.seat, address, word);
        (self.observer)(Event::Wrote {
            rvm: self.rvm,
            seat: self.seat,
            address,
            word,
            is_delivered: false,
        });
        Ok(())
    }

    fn fork(&mut self, rvm: usize, address: u32) {
        if self.game.create_process(rvm, self.seat, address) {
            (self.observer)(Event::Forked {
                rvm,
                seat: self.seat,
                address,
            });
        }
    }

    fn system_call(&mut self) -> Result<u32, Halt> {
        let [_, call, argument, ..] = self.process.registers;
        if call == 1 {
            return Ok(self.game.random.draw());
        }
        let game = &*self.game;
        let local = &game.rvms[self.rvm];
        let remote = self.process.socket;
        let asked_seat = argument
            .checked_sub(1)
            .and_then(|index| game.seats.get(index as usize));
        let ask = |rvm: Option<usize>, question: fn(&Group) -> u32| {
            rvm.zip(asked_seat)
                .map_or(0, |(rvm, &seat)| question(&game.rvms[rvm].groups[seat]))
        };
        Ok(match call {
            0 => return Err(Halt::Voluntary),
            2 => local.hardware.memory,
            3 => game.rvms.len() as u32,
            4 => self.process.pid,
            5 => game.player_id(self.seat),
            6 => local
                .groups
                .iter()
                .filter(|group| group.is_runnable())
                .count() as u32,
            7 => game.seats.len() as u32,
            8 => ask(Some(self.rvm), |group| group.cells),
            11 => ask(Some(self.rvm), |group| group.processes),
            9 | 10 | 12 if !game.rules.distributed => call,
            9 => ask(remote, |group| group.is_runnable().into()),
            10 => ask(remote, |group| group.cells),
            12 => remote.map_or(0, |rvm| game.rvms[rvm].hardware.memory),
            _ => return Err(Halt::BadSystemCall),
        })
    }
}

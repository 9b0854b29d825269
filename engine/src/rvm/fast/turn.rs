//! One turn of the fast form.

use ferromars_asm::rvm::{Operation, Word};

use super::cell::{Cell, Class, HI, LO};
use super::ring::{NO_SOCKET, Process, Ring};
use super::{Rvm, Shared};
use crate::round::hint::cold;
use crate::rvm::Halt;

/// A group's next turn. Fetched a turn early, it lets a misprediction be found out sooner.
#[derive(Clone, Copy)]
pub(super) struct Fetched {
    pub process: *mut Process,
    pub cell: *mut Cell,
}

impl Fetched {
    /// The turn that follows that of `cursor`.
    ///
    /// # Safety
    /// `cursor` must be a live process.
    #[inline(always)]
    pub unsafe fn after(cursor: *mut Process) -> Self {
        // SAFETY: invariants 1 and 5.
        unsafe {
            let process = (*cursor).next;

            Self {
                process,
                cell: (*process).pc,
            }
        }
    }

    /// Moves a group's cursor to just before this turn, after a stretch in which it had this many
    /// `turns`. A halt moves the cursor itself, so nothing is done if the last turn was one.
    ///
    /// # Safety
    /// Otherwise, this must be the group's next turn.
    pub unsafe fn settle(self, group: &mut Ring, turns: u64) {
        if turns != std::mem::take(&mut group.last_halt) {
            // SAFETY: the process is live and in this group.
            unsafe { group.advance((*self.process).previous) };
        }
    }

    /// Why this turn has just halted its process. Most games never ask, so a turn does not say.
    ///
    /// # Safety
    /// The turn must be `player`'s on `rvm`, and its process still live.
    #[inline(never)]
    pub unsafe fn cause_of_halt(self, rvm: &Rvm, player: u8, is_distributed: bool) -> Halt {
        use Operation::*;
        if rvm.memory.address_of(self.cell) == rvm.memory.size() {
            return Halt::OutOfRange;
        }
        // SAFETY: invariants 1 and 5.
        let (cell, process) = unsafe { (&*self.cell, &*self.process) };
        match (cell.tag.owner(), cell.word().operation()) {
            (0, _) => Halt::UnownedCell,
            (owner, _) if owner != player => Halt::ForeignCell,
            (_, Some(Hlt)) => Halt::Voluntary,
            (_, Some(Lw | Sw)) => Halt::OutOfRange,
            (_, Some(Syscall)) if process.registers[1] == 0 => Halt::Voluntary,
            (_, Some(Syscall)) => Halt::BadSystemCall,
            (_, Some(_)) if is_distributed => Halt::BadSocket,
            _ => Halt::IllegalInstruction,
        }
    }
}

/// How a stretch of steady turns ended.
pub(super) struct Stretch {
    pub turns: u64,
    /// Whether the last turn stopped a group, or the next is remote.
    pub is_interrupted: bool,
}

/// How a turn ends.
pub(super) enum TurnEnd {
    /// It holds the group's next turn.
    Done(Fetched),
    /// The process wrote over another player's last cell.
    TookLastCell,
    Halted,
    /// The cell was stale, and the turn is still to be taken.
    Decoded,
    /// It reaches through a socket, and is still to be taken, by [`remote::take`](super::remote::take).
    Remote,
}

/// Takes a turn of `player`. With `COUNTS`, it tells the log what it executes and writes.
///
/// A process that is `ALONE` in its group has the next turn too, so its `PC` stays in the turn, and
/// the caller must store it at the end. A fork is then left untaken, as if it were remote.
///
/// # Safety
/// `turn` must be this group's, and the group unchanged since it was fetched.
/// `rvm` and `shared` must be of one game. A `DUEL` must have only two players, and a group
/// that is `ALONE` only one process.
#[inline(always)]
pub(super) unsafe fn take<const DUEL: bool, const COUNTS: bool, const ALONE: bool>(
    rvm: &mut Rvm,
    player: u8,
    turn: Fetched,
    shared: &mut Shared,
) -> TurnEnd {
    if COUNTS && let Some(log) = &mut shared.log {
        let address = rvm.memory.address_of(turn.cell);
        if address < rvm.memory.size() {
            log.note_fetch(rvm.address, player, address);
        }
    }
    // SAFETY: the caller's promise.
    unsafe { execute::<DUEL, COUNTS, ALONE>(rvm, player, turn, shared) }.unwrap_or(TurnEnd::Halted)
}

/// Gives nothing if the process halts, so that `?` can say so.
///
/// # Safety
/// As for [`take`].
#[inline(always)]
unsafe fn execute<const DUEL: bool, const COUNTS: bool, const ALONE: bool>(
    rvm: &mut Rvm,
    player: u8,
    Fetched {
        process: running,
        cell: pc,
    }: Fetched,
    shared: &mut Shared,
) -> Option<TurnEnd> {
    use Operation::*;
    // SAFETY: invariant 1. A fork changes a live process and a fetch reads one, but nothing uses
    // this after either.
    let process = unsafe { &mut *running };

    // SAFETY: invariant 5. Nothing uses this after a write to memory.
    let cell = unsafe { &*pc };
    let tag = cell.tag;
    let is = |class| tag.is::<DUEL>(player, class);
    // SAFETY: the process is live. The cell is owned, so it is no margin, and has one after it.
    let go_to = |next: *mut Cell| unsafe {
        if ALONE {
            return TurnEnd::Done(Fetched {
                process: running,
                cell: next,
            });
        }
        (*running).pc = next;
        TurnEnd::Done(Fetched::after(running))
    };
    let done = || go_to(pc.wrapping_add(1));
    // Macros, so that each arm loads only what it uses.
    macro_rules! get {
        ($field:ident) => {{
            // SAFETY: it is used only once the cell's class is known.
            let register = unsafe { cell.$field() };
            process.registers[register]
        }};
    }
    macro_rules! set {
        ($value:expr) => {{
            // A fetch that came after the write would wait for the write's address.
            let value = $value;
            let done = done();
            // SAFETY: the process is live, and the cell's class is known.
            unsafe { (*running).registers[cell.destination()] = value };
            return Some(done);
        }};
    }
    macro_rules! branch {
        ($condition:expr) => {
            if $condition {
                return Some(go_to(
                    pc.wrapping_byte_offset(cell.immediate as i32 as isize),
                ));
            }
        };
    }

    // Where there are many processes, most are often parked on a jump.
    if !ALONE && is(Class::Jump) {
        branch!(true)
    } else if is(Class::Sum) {
        set!(get!(rs).wrapping_add(get!(rt)).wrapping_add(cell.immediate));
    } else if ALONE && is(Class::Jump) {
        branch!(true)
    } else if is(Class::Compare) {
        branch!(i8::from(get!(rs) != get!(rt)) + cell.negation == 0);
    } else if is(Class::Store) {
        let address = get!(rs).wrapping_add(cell.immediate);
        let word = Word(get!(rt));

        let took_last_cell = rvm.memory.write::<DUEL>(player, address, word)?;
        if COUNTS && let Some(log) = &mut shared.log {
            log.note_write(rvm.address, player, address);
        }
        if took_last_cell {
            process.pc = pc.wrapping_add(1);
            return Some(TurnEnd::TookLastCell);
        }
    } else if is(Class::Load) {
        let source = rvm.memory.get(get!(rs).wrapping_add(cell.immediate))?;
        // SAFETY: `get` gives only cells of this memory.
        let word = unsafe { (*source).word() };
        set!(word.0);
    } else if is(Class::Less) {
        // With their top bits flipped, signed numbers compare as unsigned ones do.
        let flip = (cell.negation as u32) << 31;
        let limit = get!(rt).wrapping_add(cell.immediate);
        set!((get!(rs) ^ flip < limit ^ flip).into());
    } else if is(Class::Syscall) {
        process.registers[1] = if process.registers[1] == 1 {
            shared.random.draw()
        } else if process.registers[1] == 2 {
            rvm.memory.size()
        } else if process.socket != NO_SOCKET && matches!(process.registers[1], 9 | 10 | 12) {
            return Some(TurnEnd::Remote);
        } else {
            local_system_call(rvm, player, process, shared)?
        };
    } else if is(Class::Difference) {
        set!(get!(rs).wrapping_sub(get!(rt)));
    } else if is(Class::Divide) {
        let dividend = get!(rs);
        let divisor = get!(rt);
        process.registers[HI] = dividend.checked_rem(divisor).unwrap_or(0);
        process.registers[LO] = dividend.checked_div(divisor).unwrap_or(0);
    } else if is(Class::Sign) {
        branch!(i8::from(get!(rs) as i32 >= cell.bound.into()) + cell.negation == 0);
    } else if is(Class::Fork) {
        if ALONE {
            return Some(TurnEnd::Remote);
        }
        let start = get!(rt);
        // SAFETY: the RVM is this game's.
        unsafe { shared.create_process(rvm, player, start) };
    } else if is(Class::Other) {
        cold();
        // SAFETY: invariant 4.
        match unsafe { cell.operation.assume_init() } {
            Sll => set!(get!(rt).wrapping_shl(cell.immediate)),
            Srl => set!(get!(rt).wrapping_shr(cell.immediate)),
            Sra => set!((get!(rt) as i32).wrapping_shr(cell.immediate) as u32),
            Sllv => set!(get!(rt).wrapping_shl(get!(rs))),
            Srlv => set!(get!(rt).wrapping_shr(get!(rs))),
            Srav => set!((get!(rt) as i32).wrapping_shr(get!(rs)) as u32),
            And => set!(get!(rs) & get!(rt)),
            Or => set!(get!(rs) | get!(rt)),
            Xor => set!(get!(rs) ^ get!(rt)),
            Nor => set!(!(get!(rs) | get!(rt))),
            Andi => set!(get!(rs) & cell.immediate),
            Ori => set!(get!(rs) | cell.immediate),
            Xori => set!(get!(rs) ^ cell.immediate),

            Mult => {
                let product = i64::from(get!(rs) as i32) * i64::from(get!(rt) as i32);
                process.registers[HI] = (product >> 32) as u32;
                process.registers[LO] = product as u32;
            }

            Jr => return Some(go_to(rvm.memory.locate(get!(rs)))),
            Open | Close | Rsw | Rfrk if !shared.is_distributed => return None,
            Open if process.socket != NO_SOCKET => return None,
            Open => {
                let exists = (get!(rt) as usize) < shared.rvm_count;
                process.socket = if exists { get!(rt) } else { NO_SOCKET };
                set!(exists.into());
            }
            Close => process.socket = NO_SOCKET,
            Rsw | Rfrk if process.socket == NO_SOCKET => return None,
            Rsw | Rfrk => return Some(TurnEnd::Remote),
            Hlt => return None,
            // These have classes of their own.
            Add | Addu | Sub | Subu | Addi | Addiu | Mfhi | Mflo | Mfpc | Beq | Bne | J | Sw
            | Lw | Syscall | Divu | Slt | Sltu | Slti | Sltiu | Bltz | Bgez | Blez | Bgtz | Frk => {
                return None;
            }
        }
    } else if is(Class::Stale) {
        cold();
        // SAFETY: invariant 5.
        unsafe { rvm.memory.decode(pc) };
        return Some(TurnEnd::Decoded);
    } else {
        return None;
    }
    Some(done())
}

/// The rarer ones that need no other RVM.
#[inline(never)]
fn local_system_call(rvm: &Rvm, player: u8, process: &Process, shared: &Shared) -> Option<u32> {
    let [_, call, argument, ..] = process.registers;
    let players = shared.players;
    let asked = asked_player(argument, players);
    Some(match call {
        3 => shared.rvm_count as u32,
        4 => process.pid,
        5 => player.into(),
        6 => (1..=players).filter(|&id| rvm.is_runnable(id)).count() as u32,
        7 => players.into(),
        8 => asked.map_or(0, |id| rvm.memory.score(id)),
        11 => asked.map_or(0, |id| rvm.groups[usize::from(id)].len()),
        9 | 10 | 12 if !shared.is_distributed => call,
        9 | 10 | 12 => 0,
        _ => return None,
    })
}

/// The player that a system call's argument names, if there is one.
#[inline(always)]
pub(super) fn asked_player(argument: u32, players: u8) -> Option<u8> {
    let id = u8::try_from(argument).ok()?;
    (1..=players).contains(&id).then_some(id)
}

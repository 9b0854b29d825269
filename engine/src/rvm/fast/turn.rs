//! One turn of the fast form.

use ferromars_asm::rvm::{Operation, Word};

use super::cell::{Cell, Class, HI, LO, Tag};
use super::ring::{NO_SOCKET, Process};
use super::{Rvm, Shared};
use crate::hint::cold;

/// A group's next turn. Fetched a turn early, it lets a misprediction be found out at once.
#[derive(Clone, Copy)]
pub(super) struct Fetched {
    pub process: *mut Process,
    cell: *mut Cell,
    tag: Tag,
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
                tag: (*(*process).pc).tag,
            }
        }
    }

    /// The same turn, now that its cell is decoded.
    ///
    /// # Safety
    /// As for [`take`].
    #[inline(always)]
    pub unsafe fn again(self) -> Self {
        // SAFETY: invariant 5.
        let tag = unsafe { (*self.cell).tag };
        Self { tag, ..self }
    }

    /// Takes account of another player's write, which makes the cell theirs.
    #[inline(always)]
    pub fn notice_write(&mut self, cell: *mut Cell) {
        if cell == self.cell {
            self.tag = Tag::NONE;
        }
    }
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
}

/// Takes a turn of `player` on RVM `here`, and tells `wrote` of any local write.
///
/// # Safety
/// `turn` must be this group's, and the group and the cell unchanged since it was fetched.
/// `rvms` and `shared` must be of one game. A `DUEL` must have only two players.
#[inline(always)]
pub(super) unsafe fn take<const NETWORK: bool, const DUEL: bool>(
    rvms: &mut [Rvm],
    here: usize,
    player: u8,
    turn: Fetched,
    shared: &mut Shared,
    wrote: impl FnOnce(*mut Cell),
) -> TurnEnd {
    // SAFETY: the caller's promise.
    unsafe { execute::<NETWORK, DUEL>(rvms, here, player, turn, shared, wrote) }
        .unwrap_or(TurnEnd::Halted)
}

/// Gives nothing if the process halts, so that `?` can say so.
///
/// # Safety
/// As for [`take`].
#[inline(always)]
unsafe fn execute<const NETWORK: bool, const DUEL: bool>(
    rvms: &mut [Rvm],
    here: usize,
    player: u8,
    Fetched {
        process: running,
        cell: pc,
        tag,
    }: Fetched,
    shared: &mut Shared,
    wrote: impl FnOnce(*mut Cell),
) -> Option<TurnEnd> {
    use Operation::*;
    // SAFETY: invariant 1. A fork changes a live process and a fetch reads one, but nothing uses
    // this after either.
    let process = unsafe { &mut *running };

    // From a margin's last cell this goes too far, but that cell halts the process.
    process.pc = pc.wrapping_add(1);
    // SAFETY: invariant 5. Nothing uses this after a write to memory.
    let cell = unsafe { &*pc };
    let is = |class| tag.is::<DUEL>(player, class);
    // SAFETY: the process is live.
    let done = || TurnEnd::Done(unsafe { Fetched::after(running) });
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
                process.pc = pc.wrapping_byte_offset(cell.immediate as i32 as isize);
            }
        };
    }

    if is(Class::Sum) {
        set!(get!(rs).wrapping_add(get!(rt)).wrapping_add(cell.immediate));
    } else if is(Class::Jump) {
        branch!(true)
    } else if is(Class::Compare) {
        branch!(i8::from(get!(rs) != get!(rt)) + cell.negation == 0);
    } else if is(Class::Store) {
        let address = get!(rs).wrapping_add(cell.immediate);
        let word = Word(get!(rt));
        wrote(rvms[here].memory.get(address)?);
        let took_last_cell = rvms[here].memory.write(player, address, word)?;
        return Some(if took_last_cell {
            TurnEnd::TookLastCell
        } else {
            done()
        });
    } else if is(Class::Load) {
        let source = rvms[here]
            .memory
            .get(get!(rs).wrapping_add(cell.immediate))?;
        // SAFETY: `get` gives only cells of this memory.
        let word = unsafe { (*source).word() };
        set!(word.0);
    } else if is(Class::Syscall) {
        process.registers[1] = match process.registers[1] {
            1 => shared.random.draw(),
            2 => rvms[here].memory.size(),
            _ => {
                cold();
                rare_system_call::<NETWORK>(rvms, here, player, process, shared.players)?
            }
        };
    } else if is(Class::Difference) {
        set!(get!(rs).wrapping_sub(get!(rt)));
    } else if is(Class::Divide) {
        let dividend = get!(rs);
        let divisor = get!(rt);
        process.registers[HI] = dividend.checked_rem(divisor).unwrap_or(0);
        process.registers[LO] = dividend.checked_div(divisor).unwrap_or(0);
    } else if is(Class::Fork) {
        cold();
        let start = get!(rt);
        // SAFETY: the RVM is this game's.
        unsafe { shared.create_process(&mut rvms[here], here, player, start) };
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
            Slt => set!(((get!(rs) as i32) < get!(rt) as i32).into()),
            Sltu => set!((get!(rs) < get!(rt)).into()),
            Slti => set!(((get!(rs) as i32) < cell.immediate as i32).into()),
            Sltiu => set!((get!(rs) < cell.immediate).into()),
            Andi => set!(get!(rs) & cell.immediate),
            Ori => set!(get!(rs) | cell.immediate),
            Xori => set!(get!(rs) ^ cell.immediate),

            Mult => {
                let product = i64::from(get!(rs) as i32) * i64::from(get!(rt) as i32);
                process.registers[HI] = (product >> 32) as u32;
                process.registers[LO] = product as u32;
            }

            Jr => process.pc = rvms[here].memory.locate(get!(rs)),
            Bltz => branch!((get!(rs) as i32) < 0),
            Bgez => branch!(get!(rs) as i32 >= 0),
            Blez => branch!(get!(rs) as i32 <= 0),
            Bgtz => branch!(get!(rs) as i32 > 0),

            Open | Close | Rsw | Rfrk if !NETWORK => return None,
            Open if process.socket != NO_SOCKET => return None,
            Open => {
                let exists = (get!(rt) as usize) < rvms.len();
                process.socket = if exists { get!(rt) } else { NO_SOCKET };
                set!(exists.into());
            }
            Close => process.socket = NO_SOCKET,
            Rsw => {
                let value = Word(get!(rs));
                let address = get!(rt);
                let remote = rvms.get_mut(process.socket as usize)?;
                let is_sent = address < remote.memory.size()
                    && remote.buffer.len() < remote.hardware.buffer as usize;
                if is_sent {
                    remote.buffer.push((player, address, value));
                    shared.in_use |= 1 << process.socket;
                }
                set!(is_sent.into());
            }
            Rfrk => {
                let there = process.socket as usize;
                let start = get!(rt);
                let remote = rvms.get_mut(there)?;
                // SAFETY: the RVM is this game's.
                unsafe { shared.create_process(remote, there, player, start) };
            }
            Hlt => return None,
            // These have classes of their own.
            Add | Addu | Sub | Subu | Addi | Addiu | Mfhi | Mflo | Mfpc | Beq | Bne | J | Sw
            | Lw | Frk | Syscall | Divu => return None,
        }
    } else if is(Class::Stale) {
        cold();
        process.pc = pc;
        // SAFETY: invariant 5.
        unsafe { rvms[here].memory.decode(pc) };
        return Some(TurnEnd::Decoded);
    } else {
        return None;
    }
    Some(done())
}

#[inline(never)]
fn rare_system_call<const NETWORK: bool>(
    rvms: &[Rvm],
    here: usize,
    player: u8,
    process: &Process,
    players: u8,
) -> Option<u32> {
    let [_, call, argument, ..] = process.registers;
    let local = &rvms[here];
    let remote = rvms.get(process.socket as usize);
    let asked = u8::try_from(argument)
        .ok()
        .filter(|id| (1..=players).contains(id));
    Some(match call {
        3 => rvms.len() as u32,
        4 => process.pid,
        5 => player.into(),
        6 => (1..=players).filter(|&id| local.is_runnable(id)).count() as u32,
        7 => players.into(),
        8 => asked.map_or(0, |id| local.memory.score(id)),
        11 => asked.map_or(0, |id| local.groups[usize::from(id)].len()),
        9 | 10 | 12 if !NETWORK => call,
        9 => remote
            .zip(asked)
            .is_some_and(|(remote, id)| remote.is_runnable(id))
            .into(),
        10 => remote
            .zip(asked)
            .map_or(0, |(remote, id)| remote.memory.score(id)),
        12 => remote.map_or(0, |remote| remote.memory.size()),
        _ => return None,
    })
}

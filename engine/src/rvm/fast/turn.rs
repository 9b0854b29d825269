//! One turn of the fast form. The match on a pre-decoded operation compiles to a jump table.

use ferromars_asm::rvm::{Operation, Word};

use super::ring::{NO_SOCKET, Process};
use super::{Rvm, Shared};

/// Takes a turn of `player` on RVM `here`, and gives whether some group stopped being runnable.
///
/// # Safety
/// The group must have a process.
#[inline(always)]
pub(super) unsafe fn take<const NETWORK: bool>(
    rvms: &mut [Rvm],
    here: usize,
    player: u8,
    shared: &mut Shared,
) -> bool {
    // SAFETY: the caller gives invariant 3. A fork changes only the `next` of a live process,
    // which `execute` reaches through the raw pointer and never while it holds a reference.
    unsafe {
        let (previous, process) = rvms[here].groups[usize::from(player)].advance();
        execute::<NETWORK>(rvms, here, player, process, shared).unwrap_or_else(|| {
            let group = &mut rvms[here].groups[usize::from(player)];
            group.halt(&mut shared.pool, previous);
            group.len() == 0
        })
    }
}

/// Gives nothing if the process halts, and otherwise whether it took a player's last cell.
#[inline(always)]
unsafe fn execute<const NETWORK: bool>(
    rvms: &mut [Rvm],
    here: usize,
    player: u8,
    process: *mut Process,
    shared: &mut Shared,
) -> Option<bool> {
    use Operation::*;
    // SAFETY: invariant 1. The arms that fork make no further use of this reference.
    let process = unsafe { &mut *process };
    let cell = rvms[here].memory.get(process.pc).filter(|cell| cell.owner == player)?;
    let (word, next) = (cell.word, process.pc + 1);
    process.pc = next;

    // Macros, so that each arm loads only what it uses.
    macro_rules! get {
        ($field:ident) => {
            process.registers[cell.$field()]
        };
    }
    macro_rules! set {
        (rd = $value:expr) => {
            set!(word.rd(), $value)
        };
        ($field:ident = $value:expr) => {
            set!(cell.$field(), $value)
        };
        ($register:expr, $value:expr) => {{
            process.registers[$register] = $value;
            process.registers[0] = 0;
        }};
    }
    macro_rules! branch {
        ($condition:expr) => {
            if $condition {
                process.pc = next.wrapping_add_signed(word.signed());
            }
        };
    }

    match cell.operation {
        Sll => set!(rd = get!(rt) << word.shamt()),
        Srl => set!(rd = get!(rt) >> word.shamt()),
        Sra => set!(rd = (get!(rt) as i32 >> word.shamt()) as u32),
        Sllv => set!(rd = get!(rt).wrapping_shl(get!(rs))),
        Srlv => set!(rd = get!(rt).wrapping_shr(get!(rs))),
        Srav => set!(rd = (get!(rt) as i32).wrapping_shr(get!(rs)) as u32),
        Add | Addu => set!(rd = get!(rs).wrapping_add(get!(rt))),
        Sub | Subu => set!(rd = get!(rs).wrapping_sub(get!(rt))),
        And => set!(rd = get!(rs) & get!(rt)),
        Or => set!(rd = get!(rs) | get!(rt)),
        Xor => set!(rd = get!(rs) ^ get!(rt)),
        Nor => set!(rd = !(get!(rs) | get!(rt))),
        Slt => set!(rd = ((get!(rs) as i32) < get!(rt) as i32).into()),
        Sltu => set!(rd = (get!(rs) < get!(rt)).into()),
        Addi | Addiu => set!(rt = get!(rs).wrapping_add_signed(word.signed())),
        Slti => set!(rt = ((get!(rs) as i32) < word.signed()).into()),
        Sltiu => set!(rt = (get!(rs) < word.signed() as u32).into()),
        Andi => set!(rt = get!(rs) & word.unsigned()),
        Ori => set!(rt = get!(rs) | word.unsigned()),
        Xori => set!(rt = get!(rs) ^ word.unsigned()),

        Mult => {
            let product = i64::from(get!(rs) as i32) * i64::from(get!(rt) as i32);
            (process.hi, process.lo) = ((product >> 32) as u32, product as u32);
        }
        Divu if get!(rt) == 0 => (process.hi, process.lo) = (0, 0),
        Divu => (process.hi, process.lo) = (get!(rs) % get!(rt), get!(rs) / get!(rt)),
        Mfhi => set!(rd = process.hi),
        Mflo => set!(rd = process.lo),
        Mfpc => set!(rs = next),

        Jr => process.pc = get!(rs),
        J => process.pc = next.wrapping_add_signed(word.jump_offset()),
        Beq => branch!(get!(rs) == get!(rt)),
        Bne => branch!(get!(rs) != get!(rt)),
        Bltz => branch!((get!(rs) as i32) < 0),
        Bgez => branch!(get!(rs) as i32 >= 0),
        Blez => branch!(get!(rs) as i32 <= 0),
        Bgtz => branch!(get!(rs) as i32 > 0),

        Lw => set!(rt = rvms[here].memory.get(get!(rs).wrapping_add_signed(word.signed()))?.word.0),
        Sw => {
            let (address, value) = (get!(rs).wrapping_add_signed(word.signed()), Word(get!(rt)));
            rvms[here].memory.get(address)?;
            return Some(rvms[here].memory.write(player, address, value));
        }
        Hlt => return None,
        Syscall => {
            process.registers[1] = match process.registers[1] {
                1 => shared.random.draw(),
                2 => rvms[here].memory.size(),
                _ => rare_system_call::<NETWORK>(rvms, here, player, process, shared.players)?,
            }
        }
        Frk => {
            let pc = get!(rt);
            shared.create_process(&mut rvms[here], here, player, pc);
        }

        Open | Close | Rsw | Rfrk if !NETWORK => return None,
        Open if process.socket != NO_SOCKET => return None,
        Open => {
            let exists = (get!(rt) as usize) < rvms.len();
            process.socket = if exists { get!(rt) } else { NO_SOCKET };
            set!(rt = exists.into());
        }
        Close => process.socket = NO_SOCKET,
        Rsw => {
            let (value, address) = (Word(get!(rs)), get!(rt));
            let remote = rvms.get_mut(process.socket as usize)?;
            let is_sent = address < remote.memory.size()
                && remote.buffer.len() < remote.hardware.buffer as usize;
            if is_sent {
                remote.buffer.push((player, address, value));
            }
            set!(word.rs(), is_sent.into());
        }
        Rfrk => {
            let (there, pc) = (process.socket as usize, get!(rt));
            shared.create_process(rvms.get_mut(there)?, there, player, pc);
        }
    }
    Some(false)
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
    let (local, remote) = (&rvms[here], rvms.get(process.socket as usize));
    let asked = u8::try_from(argument).ok().filter(|id| (1..=players).contains(id));
    Some(match call {
        3 => rvms.len() as u32,
        4 => process.pid,
        5 => player.into(),
        6 => (1..=players).filter(|&id| local.is_runnable(id)).count() as u32,
        7 => players.into(),
        8 => asked.map_or(0, |id| local.memory.score(id)),
        11 => asked.map_or(0, |id| local.groups[usize::from(id)].len()),
        9 | 10 | 12 if !NETWORK => call,
        9 => remote.zip(asked).is_some_and(|(remote, id)| remote.is_runnable(id)).into(),
        10 => remote.zip(asked).map_or(0, |(remote, id)| remote.memory.score(id)),
        12 => remote.map_or(0, |remote| remote.memory.size()),
        _ => return None,
    })
}

//! The turns that reach another RVM through a socket.

use ferromars_asm::rvm::{Operation, Word};

use super::turn::{Fetched, asked_player};
use super::{Rvm, Shared};

/// Takes a turn for which [`turn::take`](super::turn::take) has just given `Remote`.
///
/// # Safety
/// It must have, and `rvms` and `shared` must be of that game.
#[inline(never)]
pub(super) unsafe fn take(rvms: &mut [Rvm], player: u8, turn: Fetched, shared: &mut Shared) {
    // SAFETY: invariants 1 and 5, and the cell was decoded to find that it is remote.
    unsafe {
        let cell = *turn.cell;
        let process = &mut *turn.process;
        process.pc = turn.cell.wrapping_add(1);
        let remote = &mut rvms[process.socket as usize];
        match cell.operation.assume_init() {
            Operation::Rsw => {
                let value = Word(process.registers[cell.rs()]);
                let address = process.registers[cell.rt()];
                let is_sent = address < remote.memory.size()
                    && remote.buffer.len() < remote.hardware.buffer as usize;
                if is_sent {
                    remote.buffer.push((player, address, value));
                    shared.in_use |= 1 << remote.address;
                }
                process.registers[cell.destination()] = is_sent.into();
            }
            Operation::Rfrk => {
                let start = process.registers[cell.rt()];
                shared.create_process(remote, player, start);
            }
            _ => {
                let [_, call, argument, ..] = process.registers;
                let asked = asked_player(argument, shared.players);
                process.registers[1] = match call {
                    9 => asked.is_some_and(|id| remote.is_runnable(id)).into(),
                    10 => asked.map_or(0, |id| remote.memory.score(id)),
                    _ => remote.memory.size(),
                };
            }
        }
    }
}

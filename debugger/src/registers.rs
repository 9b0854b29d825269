//! An RVM's registers, as a debugger shows them.

use std::collections::BTreeSet;

use ferromars_asm::rvm::{Operation, Word};
use ferromars_engine::rvm::Process;

use crate::mistake::words_of;
use crate::{Debugger, ProcessId};

/// One register of one process.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Register {
    /// `$8`; `$8/t0` if its program's source calls it so; `HI` or `LO`.
    pub name: String,
    /// What it holds.
    pub value: u32,
    /// Whether its program names it or sets it, or it holds anything but 0.
    pub is_in_use: bool,
    /// Whether the process's last instruction set it.
    pub is_fresh: bool,
}

/// These follow the numbered registers.
const HI: usize = 32;
const LO: usize = 33;

fn results_of(word: Word) -> impl Iterator<Item = usize> {
    let sets_both = matches!(word.operation(), Some(Operation::Mult | Operation::Divu));
    let both = [HI, LO].into_iter().filter(move |_| sets_both);
    word.result_register().into_iter().chain(both)
}

impl Debugger {
    /// An RVM's process, if it is alive.
    pub fn process(&self, id: ProcessId) -> Option<&Process> {
        let rvms = self.now().stepper().as_rvm()?.rvms();
        let mut own = rvms.iter().flat_map(|rvm| rvm.processes(id.seat));
        own.find(|process| process.pid == id.number)
    }

    /// All the registers of a process of `seat`'s.
    pub fn registers(&self, seat: usize, process: &Process) -> Vec<Register> {
        let player = &self.players[seat];
        let mut used = BTreeSet::new();
        for &word in words_of(&player.warrior) {
            used.extend(word.named_registers().chain(results_of(word)));
        }
        let last = self.now().last_instruction(process.pid);
        let fresh: Vec<_> = last.into_iter().flat_map(results_of).collect();

        let mut registers = Vec::new();
        let values = process
            .registers
            .into_iter()
            .chain([process.hi, process.lo]);
        for (number, value) in values.enumerate() {
            let name = match (number, player.map.register_names.get(&number)) {
                (HI, _) => "HI".into(),
                (LO, _) => "LO".into(),
                (_, Some(name)) => format!("${number}/{name}"),
                (_, None) => format!("${number}"),
            };
            let is_fresh = fresh.contains(&number);
            registers.push(Register {
                name,
                value,
                is_in_use: number > 0 && (used.contains(&number) || value != 0 || is_fresh),
                is_fresh,
            });
        }
        registers
    }
}

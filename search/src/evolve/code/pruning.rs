//! What can be taken from code, in case it does nothing.

use ferromars_asm::mars::{Dialect, Opcode};

use super::form::{Code, Line, Operand};

const PARTS_PER_LINE: usize = 5;

impl Code {
    pub(in crate::evolve) fn parts(&self) -> usize {
        PARTS_PER_LINE * self.lines.len()
    }

    /// From a line's last part to its first: its place, its instruction, all of that but the numbers,
    /// and each of its operands.
    pub(in crate::evolve) fn without(&self, part: usize, dialect: Dialect) -> Option<Self> {
        let index = part / PARTS_PER_LINE;
        let is_88 = dialect == Dialect::Icws88;
        let mut simpler = self.clone();
        let line = simpler.lines.get_mut(index)?;
        match part % PARTS_PER_LINE {
            4 => simpler.remove(index),
            3 => *line = Line::BLANK,
            2 if line.opcode != Opcode::Dat => line.keep_only_numbers(),
            2 => return None,
            side if is_88 => line.operands[side] = Operand::number(line.operands[side].mode, 0),
            side => line.operands[side] = Operand::ZERO,
        }
        (simpler != *self).then_some(simpler)
    }
}

//! The disassembler.

use std::collections::BTreeSet;

use super::{Dialect, Instruction, Mode, Opcode, Program};

impl Program {
    /// Source that assembles to the same image, under any rules that admit the program.
    pub fn to_source(&self) -> Vec<u8> {
        self.disassemble(false)
    }

    /// The same, with a label wherever a jump or a split lands directly within the program, and each
    /// instruction's address in a comment.
    pub fn to_labelled_source(&self) -> Vec<u8> {
        self.disassemble(true)
    }

    fn disassemble(&self, has_labels: bool) -> Vec<u8> {
        let instructions = || (0..).zip(self.code().iter().copied());
        let target_of =
            |offset, instruction| self.target(offset, instruction).filter(|_| has_labels);
        let targets: BTreeSet<_> = instructions()
            .filter_map(|(offset, instruction)| target_of(offset, instruction))
            .collect();
        let label_of = |offset: u32| match offset {
            _ if offset == self.start() => "START".into(),
            _ if targets.contains(&offset) => format!("L{offset}"),
            _ => String::new(),
        };
        // '88 rules refuse even the modifier that they imply.
        let is_88 = instructions().all(|(_, instruction)| Dialect::Icws88.accepts(instruction));

        let mut code = self.directives();
        for (offset, instruction) in instructions() {
            let modifier = if is_88 {
                String::new()
            } else {
                format!(".{}", instruction.modifier)
            };
            let [a, b] = instruction.signed_fields(self.core_size());
            let a = target_of(offset, instruction).map_or(a.to_string(), label_of);
            let a = format!("{}{a},", instruction.a_mode);
            let b = format!("{}{b}", instruction.b_mode);
            let line = format!(
                "{:8}{}{modifier:3} {a:8}{b}",
                label_of(offset),
                instruction.opcode
            );
            code += &if has_labels {
                format!("{line:31} ; {offset}\n")
            } else {
                line + "\n"
            };
        }
        if (self.start() as usize) < self.code().len() {
            code += "        END    START\n";
        } else {
            code += &format!("        END    {}\n", self.start());
        }
        [
            b";redcode\n;name ",
            self.name(),
            b"\n;author ",
            self.author(),
            b"\n",
            code.as_bytes(),
        ]
        .concat()
    }

    fn directives(&self) -> String {
        let pin = match self.pin() {
            // No literal reaches this one.
            Some(i64::MIN) => format!("        PIN    -{}-1\n", i64::MAX),
            Some(pin) => format!("        PIN    {pin}\n"),
            None => String::new(),
        };
        format!(";assert CORESIZE == {}\n{pin}", self.core_size())
    }

    /// The instruction of this program that the one at `offset` jumps or splits to directly.
    fn target(&self, offset: u32, instruction: Instruction) -> Option<u32> {
        use Opcode::{Djn, Jmn, Jmp, Jmz, Spl};
        let is_jump = matches!(instruction.opcode, Jmp | Jmz | Jmn | Djn | Spl);
        let target = (offset + instruction.a) % self.core_size();
        let is_inside = (target as usize) < self.code().len();
        (is_jump && instruction.a_mode == Mode::Direct && is_inside).then_some(target)
    }
}

//! The disassembler.

use super::{Dialect, Program};

impl Program {
    /// Source that assembles to the same image, under any rules that admit the program.
    pub fn to_source(&self) -> Vec<u8> {
        // '88 rules refuse even the modifier that they imply.
        let is_88 = self
            .code()
            .iter()
            .all(|&instruction| Dialect::Icws88.objection(instruction).is_none());
        let mut code = format!(";assert CORESIZE == {}\n", self.core_size());
        match self.pin() {
            // No literal reaches this one.
            Some(i64::MIN) => code += &format!("        PIN    -{}-1\n", i64::MAX),
            Some(pin) => code += &format!("        PIN    {pin}\n"),
            None => {}
        }
        for (offset, instruction) in (0..).zip(self.code()) {
            let label = if offset == self.start() { "START" } else { "" };
            let modifier = if is_88 {
                String::new()
            } else {
                format!(".{}", instruction.modifier)
            };
            let [a, b] = instruction.signed_fields(self.core_size());
            let a = format!("{}{a},", instruction.a_mode);
            let b = format!("{}{b}", instruction.b_mode);
            code += &format!("{label:8}{}{modifier:3} {a:8}{b}\n", instruction.opcode);
        }
        let starts_inside = (self.start() as usize) < self.code().len();
        code += &format!(
            "        END    {}\n",
            if starts_inside {
                "START".into()
            } else {
                self.start().to_string()
            }
        );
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
}

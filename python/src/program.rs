//! A warrior, built from its parts and taken apart again.

use ferromars_asm::mars::{self, Instruction, Mode, Modifier, Opcode};
use ferromars_asm::{Warrior, text};
use pyo3::prelude::*;

use crate::value_error;

/// Opcode, modifier, A-mode, A-field, B-mode and B-field.
type Parts<Text> = (Text, Text, Text, i64, Text, i64);

#[pyclass(frozen, module = "ferromars._native")]
pub struct Program(pub Warrior);

/// Reads an instruction's parts, or says which of them is wrong. `reduce` brings a field into range.
fn instruction(parts: &Parts<String>, reduce: impl Fn(i64) -> u32) -> Result<Instruction, String> {
    let (opcode, modifier, a_mode, a, b_mode, b) = parts;
    let unknown = |what: &str, name: &str| format!("{name:?} is not {what}");
    let mode = |name| Mode::from_name(name).ok_or_else(|| unknown("a mode", name));
    Ok(Instruction {
        opcode: Opcode::from_name(opcode).ok_or_else(|| unknown("an opcode", opcode))?,
        modifier: Modifier::from_name(modifier).ok_or_else(|| unknown("a modifier", modifier))?,
        a_mode: mode(a_mode)?,
        b_mode: mode(b_mode)?,
        a: reduce(*a),
        b: reduce(*b),
    })
}

#[pymethods]
impl Program {
    #[staticmethod]
    fn from_instructions(
        core_size: u32,
        instructions: Vec<Parts<String>>,
        start: i64,
        pin: Option<i64>,
    ) -> PyResult<Self> {
        let reduce = |value: i64| value.rem_euclid(core_size.max(1).into()) as u32;
        let mut code = Vec::new();
        for (index, parts) in instructions.iter().enumerate() {
            let read = instruction(parts, reduce);
            code.push(read.map_err(|cause| value_error(format!("instruction {index}: {cause}")))?);
        }
        let program = mars::Program::new(core_size, code, reduce(start)).map_err(value_error)?;
        Ok(Self(Warrior::Mars(program.with_pin(pin))))
    }

    #[staticmethod]
    fn from_image(machine: &str, image: &[u8]) -> PyResult<Self> {
        let language = machine.parse().map_err(value_error)?;
        Warrior::from_image(language, image)
            .map(Self)
            .map_err(value_error)
    }

    fn named(&self, name: &[u8], author: &[u8]) -> Self {
        Self(self.0.clone().named(name, author))
    }

    /// The name and the author, each as its bytes and decoded.
    fn names(&self) -> [(&[u8], String); 2] {
        [self.0.name(), self.0.author()].map(|raw| (raw, text::decode(raw).into_owned()))
    }

    fn machine(&self) -> String {
        self.0.language().to_string()
    }

    fn length(&self) -> usize {
        self.0.length()
    }

    fn image(&self) -> Vec<u8> {
        self.0.to_image()
    }

    fn digest(&self) -> Vec<u8> {
        self.0.digest().into()
    }

    /// Its source, safe to print.
    fn source(&self) -> String {
        let source = self.0.clone().printable().to_source();
        text::decode(&source).into_owned()
    }

    /// On the MARS, its core size, start and PIN.
    fn layout(&self) -> (Option<u32>, u32, Option<i64>) {
        match self.0.as_redcode() {
            Some(program) => (Some(program.core_size()), program.start(), program.pin()),
            None => (None, 0, None),
        }
    }

    fn instructions(&self) -> Vec<Parts<&'static str>> {
        let Some(program) = self.0.as_redcode() else {
            return Vec::new();
        };
        let parts = |instruction: &Instruction| {
            let Instruction {
                opcode,
                modifier,
                a_mode,
                b_mode,
                ..
            } = instruction;
            let [a, b] = instruction.signed_fields(program.core_size());
            (
                opcode.name(),
                modifier.name(),
                a_mode.name(),
                a,
                b_mode.name(),
                b,
            )
        };
        program.code().iter().map(parts).collect()
    }
}

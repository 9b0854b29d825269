//! From a program or a source to a genome.

use ferromars_asm::mars::{Instruction, Mode, Program};
use ferromars_asm::{Assembly, Loader, SourceMap};

use super::form::{Code, Constant, Line, Operand, Term};
use crate::{Setting, Settings};

/// With longer names than this, a line might be too long for pMARS however it was written.
const LONGEST_NAME: usize = 100;

/// The EQUs of a `source` that are plain numbers.
fn constants_of(loader: &Loader, source: &[u8], map: &SourceMap, core_size: u32) -> Vec<Constant> {
    // Each costs two more assemblies.
    const MOST: usize = 40;
    let calculator = loader.clone().with_constants_of(source, map);
    let constant = |name: &String| {
        Some(Constant {
            name: name.clone(),
            value: calculator.evaluate(name).ok()?.rem_euclid(core_size.into()) as u32,
            lowest: 0,
            highest: core_size - 1,
        })
    };
    let names = map
        .constants
        .keys()
        .filter(|name| name.len() <= LONGEST_NAME)
        .take(MOST);
    names.filter_map(constant).collect()
}

impl Code {
    /// As [`Self::of_source`], with the source's own EQUs for its constants.
    pub(in crate::evolve) fn lifted(
        assembly: &Assembly,
        loader: &Loader,
        source: &[u8],
    ) -> Option<Self> {
        let core_size = assembly.warrior.as_redcode()?.core_size();
        let constants = constants_of(loader, source, &assembly.map, core_size);
        Self::of_source(assembly, loader, source, constants)
    }

    /// The genome of an `assembly`, which `loader` makes from `source`. Each of the `constants` stays
    /// free if the fields move in proportion to it, which a few more assemblies show. So a step does,
    /// but a count of lines does not. There is none for a program that starts outside itself.
    pub(super) fn of_source(
        assembly: &Assembly,
        loader: &Loader,
        source: &[u8],
        constants: Vec<Constant>,
    ) -> Option<Self> {
        let code_with = |constants: &[Constant]| {
            let named = constants
                .iter()
                .map(|it| (it.name.clone(), Setting::Number(it.value.into())));
            let loader = Settings(named.collect()).applied_to(loader).ok()?;
            let warrior = loader.assemble(source).ok()?.warrior;
            Some(warrior.as_redcode()?.code().to_vec())
        };
        let mut genome = Self::of_numbers(assembly.warrior.as_redcode()?)?;
        let labels = assembly.map.labels.iter();
        let labels =
            labels.filter(|&(name, &line)| line < genome.lines.len() && name.len() <= LONGEST_NAME);
        genome.labels = labels.map(|(name, &line)| (line, name.clone())).collect();
        for constant in constants {
            let mut wider = genome.clone();
            wider.constants.push(constant);
            let mut nudged = wider.constants.clone();
            nudged[genome.constants.len()].value += 1;
            let is_used = code_with(&nudged).is_some_and(|code| wider.learn_last_constant(&code));

            // Two constants that multiply each other pass alone, but not together.
            let mut moved = wider.clone();
            for (constant, step) in moved.constants.iter_mut().zip(2..) {
                constant.value += step;
            }
            let foretold = moved.to_program().map(|program| program.code().to_vec());
            if is_used && foretold == code_with(&moved.constants) {
                genome = wider;
            }
        }
        genome.find_anchors();
        Some(genome)
    }

    fn of_numbers(program: &Program) -> Option<Self> {
        let line = |instruction: &Instruction| Line {
            opcode: instruction.opcode,
            modifier: instruction.modifier,
            operands: [
                Operand::number(instruction.a_mode, instruction.a),
                Operand::number(instruction.b_mode, instruction.b),
            ],
        };
        let start = program.start() as usize;
        (start < program.code().len()).then(|| Self {
            core_size: program.core_size(),
            lines: program.code().iter().map(line).collect(),
            start,
            constants: Vec::new(),
            labels: Vec::new(),
            pin: program.pin(),
        })
    }

    /// Gives operands their terms in the last constant, from the `code` that a value of one more
    /// gives. Tells whether any has one.
    fn learn_last_constant(&mut self, code: &[Instruction]) -> bool {
        let constant = self.constants.len() - 1;
        let value = i64::from(self.constants[constant].value);
        let mut is_used = false;
        for (line, nudged) in code.iter().enumerate().take(self.lines.len()) {
            let own = self.instruction(line);
            for (side, (old, new)) in [(own.a, nudged.a), (own.b, nudged.b)]
                .into_iter()
                .enumerate()
            {
                let factor = self.wrap(i64::from(new) - i64::from(old));
                let offset = i64::from(self.lines[line].operands[side].offset);
                let offset = self.wrap(offset - value * i64::from(factor));
                if factor != 0 {
                    let operand = &mut self.lines[line].operands[side];
                    operand.terms.push(Term { constant, factor });
                    operand.offset = offset;
                    is_used = true;
                }
            }
        }
        is_used
    }

    /// Ties each operand that points into the code, or just past it, to the nearest line.
    fn find_anchors(&mut self) {
        const NEAR: i64 = 3;
        let last = self.lines.len() as i64 - 1;
        for line in 0..self.lines.len() {
            for side in 0..2 {
                let operand = &self.lines[line].operands[side];
                let target = line as i64 + self.signed(operand.offset);
                let is_pointer = operand.mode != Mode::Immediate && operand.offset != 0;
                if is_pointer && (-NEAR..=last + NEAR).contains(&target) {
                    let anchor = target.clamp(0, last);
                    let offset = self.wrap(target - anchor);
                    let operand = &mut self.lines[line].operands[side];
                    operand.anchor = Some(anchor as usize);
                    operand.offset = offset;
                }
            }
        }
    }
}

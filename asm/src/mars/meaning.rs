//! Redcode in plain words.

use super::assembler::{Keyword, PREDEFINED};
use super::{Instruction, Mode, Modifier, Opcode};
use crate::vocabulary::{Role, Term};

pub(crate) fn terms() -> Vec<Term> {
    let mut terms = Vec::new();
    for opcode in Opcode::ALL {
        let word = opcode.name().to_lowercase();
        let usage = format!("{word} A, B");
        terms.push(Term::new(word, Role::Instruction, opcode.meaning()).used_as(usage));
    }
    for modifier in Modifier::ALL {
        let word = format!(".{modifier}").to_lowercase();
        terms.push(Term::new(word, Role::Modifier, modifier.meaning()));
    }
    for mode in Mode::ALL {
        terms.push(Term::new(mode.name(), Role::Mode, mode.meaning()));
    }
    for (name, keyword) in Keyword::DIRECTIVES {
        let (usage, meaning) = match keyword {
            Keyword::Equ => (
                "name equ text",
                "Gives a name to some text, such as a number.",
            ),
            Keyword::For => ("for count", "Repeats the lines up to `rof`."),
            Keyword::Rof => ("rof", "Ends what `for` repeats."),
            Keyword::Org => ("org label", "Says where the first process starts."),
            Keyword::Pin => (
                "pin number",
                "Shares p-space with warriors of the same number.",
            ),
            _ => ("end label", "Ends the source, and may say where it starts."),
        };
        terms.push(Term::new(name.to_lowercase(), Role::Directive, meaning).used_as(usage));
    }
    let constants = PREDEFINED.map(|(name, _, meaning)| (name, meaning));
    let counter = ("CURLINE", "The number of instructions before this line.");
    for (name, meaning) in constants.into_iter().chain([counter]) {
        terms.push(Term::new(name, Role::Constant, meaning));
    }
    terms
}

impl Instruction {
    /// What it does, in a sentence or two.
    ///
    /// ```
    /// use ferromars_asm::{Loader, mars};
    ///
    /// let loader = Loader::Mars(mars::Assembler::new(mars::Rules::default()));
    /// let stone = loader.assemble(b"add #4, 3\nmov 2, @2\ndjn -2, <-9")?.warrior;
    /// let code = stone.as_redcode().unwrap().code();
    /// assert_eq!(code[0].describe(8000), "Add 4 to the B-field of the cell 3 ahead.");
    /// assert_eq!(
    ///     code[1].describe(8000),
    ///     "Copy the cell 2 ahead to the cell that the B-field 2 ahead points at."
    /// );
    /// assert!(code[2].describe(8000).ends_with("First, the B-field 9 back is decremented."));
    /// # Ok::<(), ferromars_asm::LoadError>(())
    /// ```
    pub fn describe(self, core_size: u32) -> String {
        let [a, b] = self.signed_fields(core_size);
        let operands = [(self.a_mode, a), (self.b_mode, b)];
        let operands = operands.map(|(mode, number)| Operand { mode, number });
        let mut sentences = vec![self.action(operands)];
        sentences.extend(operands.iter().filter_map(Operand::side_effect));
        sentences.join(" ")
    }

    fn action(self, [source, target]: [Operand; 2]) -> String {
        use Opcode::*;
        let modifier = match self.modifier {
            Modifier::F | Modifier::X | Modifier::I if self.opcode.uses_pspace() => Modifier::B,
            Modifier::I if !matches!(self.opcode, Mov | Cmp | Seq | Sne) => Modifier::F,
            other => other,
        };
        let [from, to] = match modifier {
            Modifier::A => ["the A-field of ", "the A-field of "],
            Modifier::B => ["the B-field of ", "the B-field of "],
            Modifier::AB => ["the A-field of ", "the B-field of "],
            Modifier::BA => ["the B-field of ", "the A-field of "],
            Modifier::F => ["both fields of ", "both fields of "],
            Modifier::X => ["both fields, crossed, of ", "both fields of "],
            Modifier::I => ["", ""],
        };
        let there = source.cell();
        let a = match (source.mode, modifier) {
            (Mode::Immediate, Modifier::A | Modifier::AB) => source.number.to_string(),
            _ => format!("{from}{there}"),
        };
        let b = format!("{to}{}", target.cell());
        let is = if to.starts_with("both") { "are" } else { "is" };
        match self.opcode {
            Dat => "A process that runs this dies.".into(),
            Nop => "Do nothing.".into(),
            Mov => format!("Copy {a} to {b}."),
            Add => format!("Add {a} to {b}."),
            Sub => format!("Subtract {a} from {b}."),
            Mul => format!("Multiply {b} by {a}."),
            Div => format!("Divide {b} by {a}."),
            Mod => format!("Divide {b} by {a}, and keep the remainder."),
            Jmp => format!("Jump to {there}."),
            Spl => format!("Go on, and start another process at {there}."),
            Jmz => format!("Jump to {there} if {b} {is} zero."),
            Jmn => format!("Jump to {there} unless {b} {is} zero."),
            Djn => format!("Decrement {b}, and unless that leaves zero, jump to {there}."),
            Cmp | Seq => format!("Skip the next instruction if {a} and {b} are equal."),
            Sne => format!("Skip the next instruction unless {a} and {b} are equal."),
            Slt => format!("Skip the next instruction if {b} {is} more than {a}."),
            Ldp => format!("Set {b} from the p-space cell whose number is {a}."),
            Stp => format!("Store {a} in the p-space cell whose number is {b}."),
        }
    }
}

#[derive(Clone, Copy)]
struct Operand {
    mode: Mode,
    number: i64,
}

impl Operand {
    fn distance(&self) -> String {
        match self.number {
            0 => "here".into(),
            ahead @ 1.. => format!("{ahead} ahead"),
            back => format!("{} back", -back),
        }
    }

    fn pointer(&self) -> String {
        let is_a = matches!(
            self.mode,
            Mode::AIndirect | Mode::APredecrement | Mode::APostincrement
        );
        format!(
            "the {}-field {}",
            if is_a { 'A' } else { 'B' },
            self.distance()
        )
    }

    fn cell(&self) -> String {
        match (self.mode, self.number) {
            (Mode::Immediate, _) | (Mode::Direct, 0) => "this cell".into(),
            (Mode::Direct, _) => format!("the cell {}", self.distance()),
            _ => format!("the cell that {} points at", self.pointer()),
        }
    }

    fn side_effect(&self) -> Option<String> {
        let pointer = self.pointer();
        match self.mode {
            Mode::APredecrement | Mode::BPredecrement => {
                Some(format!("First, {pointer} is decremented."))
            }
            Mode::APostincrement | Mode::BPostincrement => {
                Some(format!("Once used, {pointer} is incremented."))
            }
            _ => None,
        }
    }
}

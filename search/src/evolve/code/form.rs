//! Redcode in a form that survives edits: an operand knows which line it points at, and which
//! constants it is made of.

use ferromars_asm::mars::{Instruction, Mode, Modifier, Opcode, Program, Rules};
use serde::{Deserialize, Serialize};

/// A candidate as instructions. Version 2 of a saved search has no other form.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Code {
    pub(super) core_size: u32,
    /// There is at least one.
    pub(super) lines: Vec<Line>,
    pub(super) start: usize,
    pub(super) constants: Vec<Constant>,
    /// The names that its founder's source gave to lines, each with that line's present number.
    pub(super) labels: Vec<(usize, String)>,
    /// Its founder's PIN.
    pub(super) pin: Option<i64>,
}

/// A genome as version 1 of a saved search has it: all but the PIN.
#[derive(Serialize, Deserialize)]
pub struct CodeV1(u32, Vec<Line>, usize, Vec<Constant>, Vec<(usize, String)>);

impl From<CodeV1> for Code {
    fn from(CodeV1(core_size, lines, start, constants, labels): CodeV1) -> Self {
        Self {
            core_size,
            lines,
            start,
            constants,
            labels,
            pin: None,
        }
    }
}

impl From<Code> for CodeV1 {
    fn from(genome: Code) -> Self {
        Self(
            genome.core_size,
            genome.lines,
            genome.start,
            genome.constants,
            genome.labels,
        )
    }
}

/// A number that several operands may share, and that changes in all of them at once.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Constant {
    pub name: String,
    pub value: u32,
    /// New values are drawn from here to `highest`.
    pub lowest: u32,
    pub highest: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Line {
    #[serde(with = "by_number")]
    pub opcode: Opcode,
    #[serde(with = "by_number")]
    pub modifier: Modifier,
    pub operands: [Operand; 2],
}

/// Its field is the sum of the way to its anchor, its terms and its offset.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Operand {
    #[serde(with = "by_number")]
    pub mode: Mode,
    /// The line that it points at or near, wherever that moves to.
    pub anchor: Option<usize>,
    pub terms: Vec<Term>,
    pub offset: u32,
}

/// A multiple of a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Term {
    pub constant: usize,
    pub factor: u32,
}

impl Operand {
    pub const ZERO: Self = Self::number(Mode::Direct, 0);

    pub const fn number(mode: Mode, offset: u32) -> Self {
        Self {
            mode,
            anchor: None,
            terms: Vec::new(),
            offset,
        }
    }

    pub fn pointing_at(mode: Mode, line: usize) -> Self {
        Self {
            anchor: Some(line),
            ..Self::number(mode, 0)
        }
    }
}

impl Line {
    /// What fills the core.
    pub const BLANK: Self = Self {
        opcode: Opcode::Dat,
        modifier: Modifier::F,
        operands: [Operand::ZERO, Operand::ZERO],
    };

    /// All of it but its numbers.
    pub fn shape(&self) -> (Opcode, Modifier, [Mode; 2]) {
        let modes = self.operands.each_ref().map(|operand| operand.mode);
        (self.opcode, self.modifier, modes)
    }

    /// Makes it a DAT that holds the same numbers, in a form that every dialect allows.
    pub fn keep_only_numbers(&mut self) {
        self.opcode = Opcode::Dat;
        self.modifier = Modifier::F;
        for operand in &mut self.operands {
            operand.mode = Mode::Immediate;
        }
    }

    pub fn usual_modifier(&self) -> Modifier {
        let [a, b] = &self.operands;
        self.opcode.default_modifier(a.mode, b.mode)
    }
}

impl Code {
    pub(in crate::evolve) fn to_program(&self) -> Option<Program> {
        let code = (0..self.lines.len()).map(|line| self.instruction(line));
        let program = Program::new(self.core_size, code.collect(), self.start as u32).ok()?;
        Some(program.with_pin(self.pin))
    }

    pub(in crate::evolve) fn uses_pspace(&self) -> bool {
        self.lines.iter().any(|line| line.opcode.uses_pspace())
    }

    /// Whether it is for this core, every index in it is in range, and every name is one.
    pub(in crate::evolve) fn is_sound(&self, core_size: u32) -> bool {
        let is_a_line = |line: usize| line < self.lines.len();
        let is_a_name = |name: &str| {
            let is_word = name
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
            is_word && name.starts_with(|first: char| !first.is_ascii_digit())
        };
        let is_a_term =
            |term: &Term| term.constant < self.constants.len() && term.factor < core_size;
        let is_an_operand = |operand: &Operand| {
            operand.anchor.is_none_or(is_a_line)
                && operand.offset < core_size
                && operand.terms.len() <= self.constants.len()
                && operand.terms.iter().all(is_a_term)
        };
        let is_a_constant = |constant: &Constant| {
            constant.lowest <= constant.highest
                && constant.value.max(constant.highest) <= Rules::MAX_CORE_SIZE
                && is_a_name(&constant.name)
        };
        // So few that no sum of terms overflows.
        const MOST_CONSTANTS: usize = 1000;
        self.core_size == core_size
            && self.constants.len() <= MOST_CONSTANTS
            && is_a_line(self.start)
            && self.operands().all(is_an_operand)
            && self.constants.iter().all(is_a_constant)
            && self
                .labels
                .iter()
                .all(|(line, name)| is_a_line(*line) && is_a_name(name))
    }

    pub(super) fn instruction(&self, line: usize) -> Instruction {
        let (opcode, modifier, [a_mode, b_mode]) = self.lines[line].shape();
        let [a, b] = &self.lines[line].operands;
        Instruction {
            opcode,
            modifier,
            a_mode,
            b_mode,
            a: self.field(line, a),
            b: self.field(line, b),
        }
    }

    /// What an operand's field would be on a `line`.
    pub(super) fn field(&self, line: usize, operand: &Operand) -> u32 {
        let way = operand.anchor.map_or(0, |to| to as i64 - line as i64);
        self.wrap(way + self.sum(&operand.terms) + i64::from(operand.offset))
    }

    pub(super) fn sum(&self, terms: &[Term]) -> i64 {
        let value = |term: &Term| i64::from(self.constants[term.constant].value);
        terms
            .iter()
            .map(|term| value(term) * i64::from(term.factor))
            .sum()
    }

    pub(super) fn wrap(&self, number: i64) -> u32 {
        number.rem_euclid(self.core_size.into()) as u32
    }

    /// A field as people read it, where those above half the core are negative.
    pub(super) fn signed(&self, field: u32) -> i64 {
        let wraps = field > self.core_size / 2;
        i64::from(field) - if wraps { i64::from(self.core_size) } else { 0 }
    }

    /// Puts a `line` at a place. Its anchors are to the lines as they will then be numbered.
    pub(super) fn insert(&mut self, place: usize, line: Line) {
        self.renumber(|old| old + usize::from(old >= place));
        self.lines.insert(place, line);
    }

    /// Takes out a line, unless it is the only one. What pointed at it points at the next.
    pub(super) fn remove(&mut self, place: usize) {
        if self.lines.len() == 1 {
            return;
        }
        self.lines.remove(place);
        self.labels.retain(|&(line, _)| line != place);
        self.renumber(|old| old - usize::from(old > place));
        let end = self.lines.len();
        self.start = self.start.min(end - 1);
        let core_size = self.core_size;
        for operand in self.operands_mut().filter(|it| it.anchor == Some(end)) {
            operand.anchor = Some(end - 1);
            operand.offset = (operand.offset + 1) % core_size;
        }
    }

    /// Exchanges two lines. What pointed at either goes with it.
    pub(super) fn swap(&mut self, first: usize, second: usize) {
        let start = self.start;
        self.lines.swap(first, second);
        self.renumber(|old| match old {
            _ if old == first => second,
            _ if old == second => first,
            _ => old,
        });
        self.start = start;
    }

    fn renumber(&mut self, new: impl Fn(usize) -> usize) {
        self.start = new(self.start);
        for (line, _) in &mut self.labels {
            *line = new(*line);
        }
        for operand in self.operands_mut() {
            operand.anchor = operand.anchor.map(&new);
        }
    }

    pub(super) fn operands(&self) -> impl Iterator<Item = &Operand> {
        self.lines.iter().flat_map(|line| &line.operands)
    }

    fn operands_mut(&mut self) -> impl Iterator<Item = &mut Operand> {
        self.lines.iter_mut().flat_map(|line| &mut line.operands)
    }

    /// The indices of the constants that some operand is made of.
    pub(super) fn constants_in_use(&self) -> Vec<usize> {
        let terms = self.operands().flat_map(|operand| &operand.terms);
        let mut indices: Vec<_> = terms.map(|term| term.constant).collect();
        indices.sort_unstable();
        indices.dedup();
        indices
    }
}

/// Stores the parts of an instruction by the numbers that they have in images.
mod by_number {
    use ferromars_asm::mars::{Mode, Modifier, Opcode};
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};

    pub trait Numbered: Copy + PartialEq + 'static {
        const VALUES: &[Self];
    }

    impl Numbered for Opcode {
        const VALUES: &[Self] = Self::ALL;
    }

    impl Numbered for Modifier {
        const VALUES: &[Self] = Self::ALL;
    }

    impl Numbered for Mode {
        const VALUES: &[Self] = Self::ALL;
    }

    pub fn serialize<T: Numbered, S: Serializer>(value: &T, to: S) -> Result<S::Ok, S::Error> {
        let before = T::VALUES.iter().take_while(|other| *other != value);
        to.serialize_u8(before.count() as u8)
    }

    pub fn deserialize<'a, T: Numbered, D: Deserializer<'a>>(from: D) -> Result<T, D::Error> {
        let value = T::VALUES.get(usize::from(u8::deserialize(from)?));
        value
            .copied()
            .ok_or(D::Error::custom("no such instruction"))
    }
}

#[test]
fn operands_follow_their_lines_through_edits() {
    use ferromars_asm::mars::Assembler;

    let loader = ferromars_asm::Loader::Mars(Assembler::new(Rules::default()));
    let assemble = |source: &str| loader.assemble(source.as_bytes()).unwrap();
    let dwarf =
        assemble("dat 0, 0\ngo add #4, bomb\nmov bomb, @bomb\njmp go, <500\nbomb dat 0, 0\nend go");
    let mut genome = Code::of_source(&dwarf, &loader, b"", Vec::new()).unwrap();
    genome.insert(2, Line::BLANK);
    genome.remove(0);
    genome.swap(3, 4);
    let edited =
        assemble("go add #4, bomb\ndat 0, 0\nmov bomb, @bomb\nbomb dat 0, 0\njmp go, <500");
    assert_eq!(genome.to_program().as_ref(), edited.warrior.as_redcode());
}

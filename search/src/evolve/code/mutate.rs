//! Random code, and changes that know Redcode.

use ferromars_asm::mars::{Dialect, Mode, Modifier, Opcode, Rules};
use rand::seq::IndexedRandom;
use rand::{Rng, RngExt, SeedableRng};

use super::form::{Code, Line, Operand, Term};
use super::idioms::Idiom;
use crate::Random;
use crate::evolve::chance::{Change, any_mode, any_opcode, nudge, some_of};

type Make = fn(&mut Mutation) -> Option<()>;

const CHANGES: &[Change<Make>] = &[
    (60, "a new constant", |it| it.redraw_constant()),
    (8, "a nudged constant", |it| it.nudge_constant()),
    (20, "a new field", |it| it.redraw_field()),
    (8, "a nudged field", |it| it.nudge_field()),
    (12, "a new mode", |it| it.change_mode()),
    (5, "a new modifier", |it| it.change_modifier()),
    (4, "a new opcode", |it| it.change_opcode()),
    (6, "a new operand", |it| it.replace_operand()),
    (5, "two operands at one cell", |it| it.share_target()),
    (3, "a shared number", |it| it.share_number()),
    (6, "a new line", |it| it.replace_line()),
    (6, "an inserted line", |it| it.insert_line()),
    (4, "a repeated line", |it| it.repeat_line()),
    (3, "an idiom", |it| it.insert_idiom()),
    (5, "a deleted line", |it| it.delete_line()),
    (3, "two lines swapped", |it| it.swap_lines()),
    (1, "a new start", |it| it.move_start()),
    (3, "lines from a mate", |it| it.splice()),
    (5, "crossed with a mate", |it| it.cross()),
];

/// A genome that is being changed.
struct Mutation<'a> {
    genome: Code,
    mate: &'a Code,
    rules: &'a Rules,
    random: &'a mut Random,
}

/// A short program of random lines and idioms.
pub(in crate::evolve) fn random_genome(rules: &Rules, random: &mut Random) -> Code {
    const LONGEST: usize = 10;
    const SHARE_OF_IDIOMS: f64 = 0.6;
    let most = (rules.length as usize).min(LONGEST);
    let length = random.random_range(most.div_ceil(2)..=most);
    let blank = Code {
        core_size: rules.core_size,
        lines: vec![Line::BLANK; length],
        start: 0,
        constants: Vec::new(),
        labels: Vec::new(),
        pin: None,
    };
    let mut mutation = Mutation::new(&blank, &blank, rules, random);
    let mut place = 0;
    while place < length {
        let idiom = Idiom::any(mutation.random);
        if place + idiom.length() <= length && mutation.random.random_bool(SHARE_OF_IDIOMS) {
            mutation.write(idiom, place);
            place += idiom.length();
        } else {
            mutation.genome.lines[place] = mutation.any_line(place);
            place += 1;
        }
    }
    mutation.finish()
}

/// `parent` with one change or a few, and their names.
pub(in crate::evolve) fn mutate(
    parent: &Code,
    mate: &Code,
    rules: &Rules,
    random: &mut Random,
) -> (Code, String) {
    let choices = &mut Random::seed_from_u64(random.next_u64());
    let mut mutation = Mutation::new(parent, mate, rules, random);
    let names = some_of(CHANGES, choices, |change, _| change(&mut mutation));
    (mutation.finish(), names)
}

impl<'a> Mutation<'a> {
    fn new(genome: &Code, mate: &'a Code, rules: &'a Rules, random: &'a mut Random) -> Self {
        Self {
            genome: genome.clone(),
            mate,
            rules,
            random,
        }
    }

    /// Brings the genome within the rules.
    fn finish(mut self) -> Code {
        while self.genome.lines.len() > self.rules.length as usize {
            // Room is made among the blank lines, if there are any.
            let blank = self
                .genome
                .lines
                .iter()
                .position(|line| *line == Line::BLANK);
            let line = blank.unwrap_or_else(|| self.place());
            self.genome.remove(line);
        }
        if self.rules.dialect == Dialect::Icws88 {
            (0..self.genome.lines.len()).for_each(|line| self.make_88(line));
        }
        self.genome
    }

    /// Redraws a line's modes, and in the end its opcode, until the '88 rules accept it.
    fn make_88(&mut self, index: usize) {
        const MODES: [Mode; 4] = [
            Mode::Immediate,
            Mode::Direct,
            Mode::BIndirect,
            Mode::BPredecrement,
        ];
        for tries in 1.. {
            let line = &mut self.genome.lines[index];
            line.modifier = line.usual_modifier();
            if Dialect::Icws88.accepts(self.genome.instruction(index)) {
                return;
            }
            let line = &mut self.genome.lines[index];
            let side = self.random.random_range(0..2);
            line.operands[side].mode = MODES[self.random.random_range(0..MODES.len())];
            if tries % 16 == 0 {
                line.opcode = any_opcode(self.random);
            }
        }
    }

    // Changes to numbers.

    fn redraw_constant(&mut self) -> Option<()> {
        let index = *self.genome.constants_in_use().choose(self.random)?;
        let constant = &mut self.genome.constants[index];
        constant.value = self.random.random_range(constant.lowest..=constant.highest);
        Some(())
    }

    fn nudge_constant(&mut self) -> Option<()> {
        let index = *self.genome.constants_in_use().choose(self.random)?;
        self.genome.constants[index].value = self.nudged(self.genome.constants[index].value);
        Some(())
    }

    fn redraw_field(&mut self) -> Option<()> {
        let (line, side) = self.site();
        let mode = self.genome.lines[line].operands[side].mode;
        self.genome.lines[line].operands[side] = self.any_field(mode);
        Some(())
    }

    fn nudge_field(&mut self) -> Option<()> {
        let (line, side) = self.site();
        let offset = self.nudged(self.genome.lines[line].operands[side].offset);
        self.genome.lines[line].operands[side].offset = offset;
        Some(())
    }

    /// Points an operand where another points, as a loop needs its pointer both read and moved.
    fn share_target(&mut self) -> Option<()> {
        let (from, side) = self.site();
        let mut shared = self.genome.lines[from].operands[side].clone();
        shared.anchor.get_or_insert(from);
        self.set_field(shared);
        Some(())
    }

    /// Gives an operand another's number or its negative, as a step must often be used twice.
    fn share_number(&mut self) -> Option<()> {
        let (from, side) = self.site();
        let mut shared = self.genome.lines[from].operands[side].clone();
        shared.anchor = None;
        if self.random.random() {
            let negated = |number: u32| self.genome.wrap(-i64::from(number));
            shared.offset = negated(shared.offset);
            for Term { factor, .. } in &mut shared.terms {
                *factor = negated(*factor);
            }
        }
        self.set_field(shared);
        Some(())
    }

    // Changes to one line.

    fn change_mode(&mut self) -> Option<()> {
        let (line, side) = self.site();
        self.genome.lines[line].operands[side].mode = *Mode::ALL.choose(self.random)?;
        Some(())
    }

    fn change_modifier(&mut self) -> Option<()> {
        let (line, _) = self.site();
        self.genome.lines[line].modifier = *Modifier::ALL.choose(self.random)?;
        Some(())
    }

    fn change_opcode(&mut self) -> Option<()> {
        let (index, _) = self.site();
        let other = self.any_line(index);
        let line = &mut self.genome.lines[index];
        line.opcode = other.opcode;
        line.modifier = other.modifier;
        Some(())
    }

    fn replace_operand(&mut self) -> Option<()> {
        let (line, side) = self.site();
        self.genome.lines[line].operands[side] = self.any_operand();
        Some(())
    }

    fn replace_line(&mut self) -> Option<()> {
        let (line, _) = self.site();
        self.genome.lines[line] = self.any_line(line);
        Some(())
    }

    // Changes to the order of lines.

    fn insert_line(&mut self) -> Option<()> {
        let place = self.open_gap(1);
        self.genome.lines[place] = self.any_line(place);
        Some(())
    }

    fn repeat_line(&mut self) -> Option<()> {
        let (from, _) = self.site();
        self.genome.insert(from + 1, Line::BLANK);
        let mut copy = self.genome.lines[from].clone();
        // A copy that throws bombs is of more use if it throws them elsewhere.
        for operand in copy.operands.iter_mut().filter(|it| it.anchor.is_none()) {
            if self.random.random() {
                *operand = Operand::number(operand.mode, self.any_number());
            }
        }
        self.genome.lines[from + 1] = copy;
        Some(())
    }

    fn insert_idiom(&mut self) -> Option<()> {
        let idiom = Idiom::any(self.random);
        let place = self.open_gap(idiom.length());
        self.write(idiom, place);
        Some(())
    }

    fn write(&mut self, idiom: Idiom, place: usize) {
        let lines = idiom.lines(&self.genome, place, self.random);
        self.genome.lines.splice(place..place + lines.len(), lines);
    }

    fn delete_line(&mut self) -> Option<()> {
        let (line, _) = self.site();
        self.genome.remove(line);
        Some(())
    }

    fn swap_lines(&mut self) -> Option<()> {
        let (line, _) = self.site();
        self.genome.swap(line.checked_sub(1)?, line);
        Some(())
    }

    fn move_start(&mut self) -> Option<()> {
        self.genome.start = self.site().0;
        Some(())
    }

    // Changes that take from the mate.

    /// Copies a few of the mate's lines in, between the genome's own or over them.
    fn splice(&mut self) -> Option<()> {
        const LONGEST: usize = 4;
        let mate = self.mate;
        let first = self.random.random_range(0..mate.lines.len());
        let count = self
            .random
            .random_range(1..=LONGEST.min(mate.lines.len() - first));
        let place = match self.random.random() {
            true => self.open_gap(count),
            false => self.site().0,
        };
        for (from, to) in (first..first + count).zip(place..self.genome.lines.len()) {
            let mut line = mate.lines[from].clone();
            for operand in &mut line.operands {
                let anchor = operand
                    .anchor
                    .and_then(|anchor| (anchor + to).checked_sub(from));
                let anchor = anchor.filter(|&anchor| anchor < self.genome.lines.len());
                let way = anchor.map_or(0, |anchor| anchor as i64 - to as i64);
                let offset = mate.wrap(i64::from(mate.field(from, operand)) - way);
                *operand = Operand {
                    anchor,
                    ..Operand::number(operand.mode, offset)
                };
            }
            self.genome.lines[to] = line;
        }
        Some(())
    }

    /// Takes about half of what differs in a close relation, so that two gains can meet.
    fn cross(&mut self) -> Option<()> {
        let genome = &mut self.genome;
        let is_alike = genome.lines.len() == self.mate.lines.len()
            && genome.constants.len() == self.mate.constants.len();
        if !is_alike || genome == self.mate {
            return None;
        }
        for (ours, theirs) in genome.lines.iter_mut().zip(&self.mate.lines) {
            if self.random.random() {
                ours.clone_from(theirs);
            }
        }
        for (ours, theirs) in genome.constants.iter_mut().zip(&self.mate.constants) {
            if self.random.random() {
                ours.value = theirs.value;
            }
        }
        Some(())
    }

    // Choices at random.

    fn place(&mut self) -> usize {
        self.random.random_range(0..self.genome.lines.len())
    }

    /// A line and one of its operands. Blank lines are seldom chosen, and nor are comparisons or
    /// jumps over them, which in a quickscan are most of the code and make little difference.
    fn site(&mut self) -> (usize, usize) {
        const TRIES: usize = 12;
        let lines = &self.genome.lines;
        let compares = |line: usize| lines[line].opcode == Opcode::Seq;
        let is_dull = |line: usize| {
            lines[line] == Line::BLANK || compares(line) || line > 0 && compares(line - 1)
        };
        let mut line = 0;
        for _ in 0..self.random.random_range(1..=TRIES) {
            line = self.random.random_range(0..lines.len());
            if !is_dull(line) {
                break;
            }
        }
        (line, self.random.random_range(0..2))
    }

    /// Inserts this many blank lines somewhere, and gives the first one's place.
    fn open_gap(&mut self, count: usize) -> usize {
        let (line, after) = self.site();
        let place = line + after;
        let was_the_start = self.genome.start == place;
        for _ in 0..count {
            self.genome.insert(place, Line::BLANK);
        }
        // Lines before the start would never be run.
        if was_the_start {
            self.genome.start = place;
        }
        place
    }

    /// Gives some operand this field, and leaves it its mode.
    fn set_field(&mut self, field: Operand) {
        let (line, side) = self.site();
        let operand = &mut self.genome.lines[line].operands[side];
        *operand = Operand {
            mode: operand.mode,
            ..field
        };
    }

    fn any_line(&mut self, place: usize) -> Line {
        let opcode = any_opcode(self.random);
        let mut line = Line {
            opcode,
            modifier: Modifier::ALL[self.random.random_range(0..Modifier::ALL.len())],
            operands: [self.any_operand(), self.any_operand()],
        };
        let is_jump = matches!(
            opcode,
            Opcode::Djn | Opcode::Jmp | Opcode::Jmz | Opcode::Jmn
        );
        if opcode == Opcode::Mov && self.random.random_bool(0.9) {
            line.modifier = Modifier::I;
        } else if is_jump && self.random.random_bool(0.7) {
            // Most jumps that are of any use close a short loop.
            let target = place.saturating_sub(self.random.random_range(1..=4));
            line.operands[0] = Operand::pointing_at(Mode::Direct, target);
        }
        line
    }

    fn any_operand(&mut self) -> Operand {
        let mode = any_mode(self.random);
        self.any_field(mode)
    }

    /// An operand that points at a line, near one, or anywhere.
    fn any_field(&mut self, mode: Mode) -> Operand {
        match self.random.random_range(0..10) {
            0..3 => Operand::pointing_at(mode, self.site().0),
            3 => Operand {
                offset: self.nudged(0),
                ..Operand::pointing_at(mode, self.site().0)
            },
            _ => Operand::number(mode, self.any_number()),
        }
    }

    fn any_number(&mut self) -> u32 {
        self.random.random_range(0..self.genome.core_size)
    }

    fn nudged(&mut self, number: u32) -> u32 {
        self.genome.wrap(i64::from(number) + nudge(self.random))
    }
}

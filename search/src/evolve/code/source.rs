//! A genome as Redcode that people can read, and tune further.

use std::collections::HashSet;
use std::fmt::Write;

use ferromars_asm::mars::{Dialect, LONGEST_LINE, Mode, Opcode};

use super::form::{Code, Line, Operand};

/// The name of each line that something points at.
type Labels = Vec<Option<String>>;

impl Code {
    /// Its constants and its code, with a label on each line that is pointed at.
    pub(in crate::evolve) fn to_code(&self, dialect: Dialect) -> String {
        let labels = self.labels();
        let mut code = String::new();
        for index in self.constants_in_use() {
            let constant = &self.constants[index];
            _ = writeln!(code, "{:7} equ     {}", constant.name, constant.value);
        }
        match self.pin {
            // No literal reaches this one.
            Some(i64::MIN) => _ = writeln!(code, "        pin     -{}-1", i64::MAX),
            Some(pin) => _ = writeln!(code, "        pin     {pin}"),
            None => {}
        }
        if !code.is_empty() {
            code.push('\n');
        }

        let is_padding = |line: usize| self.lines[line] == Line::BLANK && labels[line].is_none();
        let places: Vec<_> = (0..self.lines.len()).collect();
        for run in places.chunk_by(|&line, &next| is_padding(line) && is_padding(next)) {
            let statement = self.statement(run[0], &labels, dialect);
            code += &match run.len() {
                count @ 4.. => format!("        for     {count}\n{statement}        rof\n"),
                count => statement.repeat(count),
            };
        }
        code + &format!(
            "        end     {}\n",
            labels[self.start].as_deref().unwrap_or_default()
        )
    }

    fn statement(&self, index: usize, labels: &Labels, dialect: Dialect) -> String {
        let line = &self.lines[index];
        // The '88 rules refuse even the modifier that they imply.
        let operation = match dialect {
            Dialect::Icws88 => line.opcode.to_string(),
            _ => format!("{}.{}", line.opcode, line.modifier),
        };
        let label = labels[index].as_deref().unwrap_or_default();
        let text_with = |operands: &[Operand; 2]| {
            let [a, b] = operands
                .each_ref()
                .map(|it| self.operand(index, it, labels));
            format!("{label:7} {:7} {a}, {b}\n", operation.to_lowercase())
        };
        let text = text_with(&line.operands);
        if text.len() <= LONGEST_LINE {
            return text;
        }
        // pMARS would hang on that, so the sums are worked out.
        let number = |operand: &Operand| Operand::number(operand.mode, self.field(index, operand));
        text_with(&line.operands.each_ref().map(number))
    }

    fn operand(&self, line: usize, operand: &Operand, labels: &Labels) -> String {
        let anchor = operand.anchor.filter(|&anchor| anchor != line);
        let mut sum = anchor
            .and_then(|anchor| labels[anchor].clone())
            .unwrap_or_default();
        for term in &operand.terms {
            let name = &self.constants[term.constant].name;
            sum += &match self.signed(term.factor) {
                1 => format!("+{name}"),
                -1 => format!("-{name}"),
                factor => format!("{factor:+}*{name}"),
            };
        }
        if operand.offset != 0 || sum.is_empty() {
            _ = write!(sum, "{:+}", self.signed(operand.offset));
        }
        let mode = if operand.mode == Mode::Direct {
            ""
        } else {
            operand.mode.name()
        };
        format!("{mode}{}", sum.trim_start_matches('+'))
    }

    /// A line keeps the name that it had, or else is named for the first use that is made of it.
    fn labels(&self) -> Labels {
        let mut roles = vec![None; self.lines.len()];
        roles[self.start] = Some("start");
        for (index, line) in self.lines.iter().enumerate() {
            for (side, operand) in line.operands.iter().enumerate() {
                if let Some(anchor) = operand.anchor.filter(|&anchor| anchor != index) {
                    roles[anchor].get_or_insert(role(line, side, anchor < index));
                }
            }
        }

        let constants = self.constants.iter().map(|constant| constant.name.clone());
        let own_names = self.labels.iter().map(|(_, name)| name.clone());
        let mut taken: HashSet<_> = constants.chain(own_names).collect();
        let mut name = |line: usize, role: &str| {
            if let Some((_, own)) = self.labels.iter().find(|(named, _)| *named == line) {
                return Some(own.clone());
            }
            let numbered = (2..).map(|number| format!("{role}{number}"));
            let mut names = [role.to_string()].into_iter().chain(numbered);
            names.find(|name| taken.insert(name.clone()))
        };
        let roles = roles.into_iter().enumerate();
        roles.map(|(line, role)| name(line, role?)).collect()
    }
}

/// What a line is to the operand on one `side` of `user`.
fn role(user: &Line, side: usize, is_earlier: bool) -> &'static str {
    use Opcode::{Add, Djn, Jmn, Jmp, Jmz, Mov, Mul, Spl, Sub};
    let operand = &user.operands[side];
    if operand.offset != 0 || !operand.terms.is_empty() || operand.mode == Mode::Immediate {
        return "mark";
    }
    match (operand.mode, user.opcode, side) {
        (Mode::Direct, Djn | Jmn | Jmp | Jmz, 0) if is_earlier => "loop",
        (Mode::Direct, Djn | Jmn | Jmp | Jmz | Spl, 0) => "go",
        (Mode::Direct, Mov, 0) => "bomb",
        (Mode::Direct, Add | Sub | Mul, 0) => "steps",
        (Mode::Direct, ..) => "cell",
        _ => "ptr",
    }
}

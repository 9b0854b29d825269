//! Reading expressions: C's operators on numbers, labels and constants.

use super::cursor::Cursor;
use crate::diagnostic::Fault;
use crate::limits;
use crate::source::Span;

/// An expression, in the order in which a stack works it out.
#[derive(Clone, Debug)]
pub(super) struct Expression {
    pub span: Span,
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug)]
pub(super) enum Step {
    Number(i64),
    Name(Box<str>, Span),
    /// The address of the statement with this index, which is written `.`.
    Address(usize),
    Apply(Operator, Span),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operator {
    Or,
    Xor,
    And,
    ShiftLeft,
    ShiftRight,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

/// Each one's sign, and how tightly it binds.
const OPERATORS: [(&str, Operator, u8); 10] = [
    ("|", Operator::Or, 1),
    ("^", Operator::Xor, 2),
    ("&", Operator::And, 3),
    ("<<", Operator::ShiftLeft, 4),
    (">>", Operator::ShiftRight, 4),
    ("+", Operator::Add, 5),
    ("-", Operator::Subtract, 5),
    ("*", Operator::Multiply, 6),
    ("/", Operator::Divide, 6),
    ("%", Operator::Remainder, 6),
];

impl Expression {
    /// Reads the last operand of the statement with the index `here`.
    pub fn read_last(line: &mut Cursor, here: usize) -> Result<Self, Fault> {
        Parser::new(line, here, false).read()
    }

    /// Reads an operand that another may follow.
    pub fn read_in_list(line: &mut Cursor, here: usize) -> Result<Self, Fault> {
        let expression = Parser::new(line, here, true).read()?;
        line.end_operand()?;
        Ok(expression)
    }

    /// Whether it is a number as written, with or without a minus.
    pub fn is_literal(&self) -> bool {
        use Step::{Apply, Number};
        matches!(
            self.steps[..],
            [Number(_)] | [Number(0), Number(_), Apply(Operator::Subtract, _)]
        )
    }

    /// The name that it consists of, if it does.
    pub fn as_name(&self) -> Option<&str> {
        match &self.steps[..] {
            [Step::Name(name, _)] => Some(name),
            _ => None,
        }
    }
}

struct Parser<'c, 'a> {
    line: &'c mut Cursor<'a>,
    here: usize,
    is_in_list: bool,
    depth: usize,
    steps: Vec<Step>,
}

impl<'c, 'a> Parser<'c, 'a> {
    fn new(line: &'c mut Cursor<'a>, here: usize, is_in_list: bool) -> Self {
        Self {
            line,
            here,
            is_in_list,
            depth: 0,
            steps: Vec::new(),
        }
    }

    fn read(mut self) -> Result<Expression, Fault> {
        let start = self.line.offset();
        self.binary(0)?;
        Ok(Expression {
            span: self.line.since(start),
            steps: self.steps,
        })
    }

    fn binary(&mut self, looser: u8) -> Result<(), Fault> {
        self.term()?;
        loop {
            let mut ahead = *self.line;
            let has_blank_before = ahead.skip_blanks();
            let start = ahead.offset();
            let next = OPERATORS
                .iter()
                .find(|(sign, ..)| ahead.is_at(sign) && !ahead.is_at("//"));
            let Some(&(sign, operator, binding)) = next.filter(|(.., binding)| *binding > looser)
            else {
                return Ok(());
            };
            ahead.take(sign);
            let span = ahead.since(start);
            let has_blank_after = ahead.skip_blanks();
            // Blanks separate operands too, so `1 -2` may be two of them.
            let may_be_a_sign = matches!(sign, "+" | "-") && has_blank_before && !has_blank_after;
            if may_be_a_sign && self.is_in_list && self.depth == 0 {
                let fault = Fault::new(span, format!("this `{sign}` may start another operand"));
                return Err(
                    fault.help("put a comma before it if it does, and otherwise a blank after it")
                );
            }
            *self.line = ahead;
            self.binary(binding)?;
            self.steps.push(Step::Apply(operator, span));
        }
    }

    fn term(&mut self) -> Result<(), Fault> {
        self.line.skip_blanks();
        let start = self.line.offset();
        if self.depth > limits::EXPRESSION_NESTING {
            let limit = limits::EXPRESSION_NESTING;
            let message = format!("the expression nests deeper than the limit of {limit}");
            return Err(Fault::new(Span::new(start, start), message));
        }
        self.depth += 1;
        if self.line.take("(") {
            self.binary(0)?;
            self.close_parenthesis()?;
        } else if self.line.take("+") {
            self.term()?;
        } else if self.line.take("-") {
            self.subtract_term_from(0, start)?;
        } else if self.line.take("~") {
            // In two's complement, that flips every bit.
            self.subtract_term_from(-1, start)?;
        } else {
            self.leaf()?;
        }
        self.depth -= 1;
        Ok(())
    }

    fn close_parenthesis(&mut self) -> Result<(), Fault> {
        self.line.skip_blanks();
        if self.line.take(")") {
            Ok(())
        } else {
            Err(self.line.expected("`)`"))
        }
    }

    fn subtract_term_from(&mut self, minuend: i64, start: usize) -> Result<(), Fault> {
        let sign = self.line.since(start);
        self.steps.push(Step::Number(minuend));
        self.term()?;
        self.steps.push(Step::Apply(Operator::Subtract, sign));
        Ok(())
    }

    fn leaf(&mut self) -> Result<(), Fault> {
        let start = self.line.offset();
        let step = if self.line.at_name() {
            let name = self.line.word();
            Step::Name(name.into(), self.line.since(start))
        } else if self.line.take(".") {
            Step::Address(self.here)
        } else {
            Step::Number(number(self.line)?)
        };
        self.steps.push(step);
        Ok(())
    }
}

fn number(line: &mut Cursor) -> Result<i64, Fault> {
    let before = *line;
    let word = line.word();
    let (digits, radix) = match word.split_at_checked(2) {
        Some(("0x" | "0X", digits)) => (digits, 16),
        Some(("0b" | "0B", digits)) => (digits, 2),
        _ => (word, 10),
    };
    if digits.is_empty() || !digits.chars().all(|digit| digit.is_digit(radix)) {
        return Err(before.expected("a number"));
    }
    let too_large = |_| {
        Fault::new(
            line.since(before.offset()),
            "this is out of range: it does not fit in 64 bits",
        )
    };
    i64::from_str_radix(digits, radix).map_err(too_large)
}

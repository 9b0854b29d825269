//! Expressions: C's operators on 64-bit values, and 26 registers.

use super::departures;
use super::symbols::Symbols;
use super::token::{Gap, Kind, Token};
use crate::diagnostic::{Fault, Reporter};
use crate::limits;
use crate::source::{Source, Span};

/// The registers `a` to `z`. One that was never assigned reads as 0.
#[derive(Clone, Debug, Default)]
pub(super) struct Registers {
    values: [i64; 26],
    assigned: [bool; 26],
}

impl Registers {
    /// The registers that the score formula starts with.
    pub fn scoring(warriors: usize, survivors: usize) -> Self {
        let mut registers = Self::default();
        registers.set_scoring(warriors, survivors);
        registers
    }

    pub fn set_scoring(&mut self, warriors: usize, survivors: usize) {
        self.values[usize::from(b'w' - b'a')] = warriors as i64;
        self.values[usize::from(b's' - b'a')] = survivors as i64;
    }
}

/// Evaluates tokens in which every known name has been replaced.
pub(super) struct Evaluator<'a> {
    symbols: &'a Symbols,
    source: &'a Source,
    registers: &'a mut Registers,
    rest: &'a [Token],
    /// The last token taken, or where the expression should have been.
    last: Span,
    depth: usize,
    /// Whether `CORESIZE=8000` is taken for the comparison that its author meant.
    pub forgives_single_equals: bool,
    warnings: Vec<Fault>,
    /// The arithmetic and the comparisons that have been applied since the last term was read.
    applied: usize,
    /// The first place that pMARS would read otherwise.
    departure: Option<Fault>,
}

impl<'a> Evaluator<'a> {
    pub fn new(
        symbols: &'a Symbols,
        source: &'a Source,
        registers: &'a mut Registers,
        tokens: &'a [Token],
        after: Span,
    ) -> Self {
        Self {
            symbols,
            source,
            registers,
            rest: tokens,
            last: after,
            depth: 0,
            forgives_single_equals: false,
            warnings: Vec::new(),
            applied: 0,
            departure: None,
        }
    }

    pub fn evaluate(&mut self) -> Result<i64, Fault> {
        let value = self.binary(0)?;
        match self.rest.first() {
            None => Ok(value),
            Some(extra) => Err(self.not_an_operator(extra)),
        }
    }

    /// Hands over what it has noticed, and gives how many things that was.
    pub fn report_to(self, reporter: &mut Reporter) -> usize {
        let count = self.warnings.len() + usize::from(self.departure.is_some());
        for warning in self.warnings {
            reporter.warning(warning);
        }
        if let Some(departure) = self.departure {
            reporter.departure(departure);
        }
        count
    }

    fn not_an_operator(&self, token: &Token) -> Fault {
        let fault = token.unexpected("an operator", self.source);
        match token.kind {
            Kind::Name(_) | Kind::Number { .. } | Kind::Sign('#' | '$' | '@' | '{' | '}') => {
                fault.help("operands are separated by a comma, and a comment starts with `;`")
            }
            _ => fault,
        }
    }

    fn looking_at(&self, signs: &str) -> bool {
        signs.len() <= self.rest.len()
            && signs
                .chars()
                .zip(self.rest)
                .all(|(sign, token)| token.is(sign))
    }

    fn advance(&mut self, count: usize) -> Token {
        let token = self.rest[count - 1];
        self.rest = &self.rest[count..];
        self.last = token.span;
        token
    }

    /// The binary operator that comes next, and how tightly it binds.
    fn next_operator(&self) -> Option<(&'static str, u8)> {
        let sign = |index: usize| match self.rest.get(index)?.kind {
            Kind::Sign(sign) => Some(sign),
            _ => None,
        };
        Some(match (sign(0)?, sign(1)) {
            ('|', Some('|')) => ("||", 1),
            ('&', Some('&')) => ("&&", 2),
            ('=', Some('=')) => ("==", 3),
            ('!', Some('=')) => ("!=", 3),
            ('<', Some('=')) => ("<=", 3),
            ('>', Some('=')) => (">=", 3),
            ('<', _) => ("<", 3),
            ('>', _) => (">", 3),
            ('=', _) => ("=", 3),
            ('+', _) => ("+", 4),
            ('-', _) => ("-", 4),
            ('*', _) => ("*", 5),
            ('/', _) => ("/", 5),
            ('%', _) => ("%", 5),
            _ => return None,
        })
    }

    fn binary(&mut self, looser: u8) -> Result<i64, Fault> {
        let mut left = self.term()?;
        while let Some((operator, binding)) = self.next_operator()
            && binding > looser
        {
            let span = self.advance(operator.len()).span;
            if self.departure.is_none() {
                self.departure = departures::of_comparison(operator, self.applied, span);
            }
            let right = self.binary(binding)?;
            left = self.apply(operator, left, right, span)?;
            self.applied += 1;
        }
        Ok(left)
    }

    fn apply(&mut self, operator: &str, left: i64, right: i64, span: Span) -> Result<i64, Fault> {
        if operator == "=" && !self.forgives_single_equals {
            let fault = Fault::new(
                span,
                "a single `=` assigns, and only to a one-letter register",
            );
            return Err(fault.help("write `==` to compare"));
        }
        let truth = |holds: bool| (i64::from(holds), false);
        let (value, overflowed) = match operator {
            "/" | "%" if right == 0 => return Err(Fault::new(span, "division by zero")),
            "/" => left.overflowing_div(right),
            "%" => left.overflowing_rem(right),
            "*" => left.overflowing_mul(right),
            "+" => left.overflowing_add(right),
            "-" => left.overflowing_sub(right),
            "<" => truth(left < right),
            ">" => truth(left > right),
            "<=" => truth(left <= right),
            ">=" => truth(left >= right),
            "!=" => truth(left != right),
            "&&" => truth(left != 0 && right != 0),
            "||" => truth(left != 0 || right != 0),
            _ => truth(left == right),
        };
        if overflowed {
            self.warn(|| {
                Fault::new(span, "this overflows 64 bits, and wraps round").shared_with_pmars()
            });
        }
        Ok(value)
    }

    fn warn(&mut self, fault: impl FnOnce() -> Fault) {
        const MOST_IN_ONE_EXPRESSION: usize = 4;
        if self.warnings.len() < MOST_IN_ONE_EXPRESSION {
            self.warnings.push(fault());
        }
    }

    fn term(&mut self) -> Result<i64, Fault> {
        if self.rest.is_empty() {
            return Err(Fault::new(self.last, "expected a value after this"));
        }
        let token = self.advance(1);
        if self.depth >= limits::EXPRESSION_NESTING {
            let message = format!(
                "the expression nests deeper than the limit of {}",
                limits::EXPRESSION_NESTING
            );
            return Err(Fault::new(token.span, message));
        }
        self.depth += 1;
        let value = match token.kind {
            Kind::Sign('-') => self.term()?.wrapping_neg(),
            Kind::Sign('+') => self.term()?,
            Kind::Sign('!') => (self.term()? == 0).into(),
            Kind::Sign('(') => self.parenthesis(token)?,
            Kind::Number { value, .. } => self.number(token, value),
            Kind::Name(name) => match *self.symbols.names.text(name).as_bytes() {
                [letter] if letter != b'_' => self.register(token, letter)?,
                _ => return Err(self.symbols.undefined(name, token.span)),
            },
            Kind::Keyword(_) => {
                let fault = token.unexpected("a value", self.source);
                return Err(fault.help("a reserved word cannot be a label"));
            }
            _ => return Err(token.unexpected("a value", self.source)),
        };
        self.depth -= 1;
        self.applied = 0;
        Ok(value)
    }

    fn parenthesis(&mut self, opening: Token) -> Result<i64, Fault> {
        let value = self.binary(0)?;
        match self.rest.first() {
            Some(closing) if closing.is(')') => self.advance(1),
            Some(other) => return Err(self.not_an_operator(other)),
            None => return Err(Fault::new(opening.span, "this parenthesis is never closed")),
        };
        Ok(value)
    }

    /// Reads a number, and the digits that run into it.
    fn number(&mut self, mut token: Token, mut value: u64) -> i64 {
        while token.gap != Gap::Lasting
            && let Some(&Token {
                kind:
                    Kind::Number {
                        value: tail,
                        digits,
                    },
                span,
                ..
            }) = self.rest.first()
        {
            value = value
                .saturating_mul(10u64.saturating_pow(digits.into()))
                .saturating_add(tail);
            if token.gap == Gap::Vanishing {
                let message = format!(
                    "the blank before this is ignored, so the digits run together as {value}"
                );
                self.warn(|| Fault::new(span, message).help("operands are separated by a comma"));
            }
            token = self.advance(1);
        }
        i64::try_from(value).unwrap_or_else(|_| {
            self.warn(|| {
                Fault::new(
                    token.span,
                    format!("this number is too large, and is read as {}", i64::MAX),
                )
            });
            i64::MAX
        })
    }

    fn register(&mut self, token: Token, letter: u8) -> Result<i64, Fault> {
        let index = usize::from(letter.to_ascii_lowercase() - b'a');
        if self.looking_at("=") && !self.looking_at("==") {
            self.advance(1);
            self.registers.values[index] = self.binary(0)?;
            self.registers.assigned[index] = true;
        }
        let value = self.registers.values[index];
        if !self.registers.assigned[index] {
            let letter = char::from(letter);
            self.warn(|| {
                Fault::new(
                    token.span,
                    format!("`{letter}` is not defined, so it is a register that holds {value}"),
                )
            });
        }
        Ok(value)
    }
}

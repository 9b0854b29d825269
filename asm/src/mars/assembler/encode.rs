//! Stage 3: from statements to instructions.

use super::Context;
use super::expand::Statement;
use super::expression::Evaluator;
use super::symbols::{SUGGESTION_WORK, Stage};
use super::token::{self, Keyword, Kind, Token};
use crate::LoadError;
use crate::diagnostic::Fault;
use crate::mars::{Dialect, Instruction, Mode, Modifier, Opcode, Program};
use crate::source::Span;

pub(super) fn encode(
    context: &mut Context,
    statements: &[Statement],
) -> Result<Program, LoadError> {
    let mut encoder = Encoder {
        context,
        code: Vec::new(),
        start: 0,
        start_line: Span::default(),
        pin: None,
    };
    // With no instruction, pMARS does not look at ORG, END or PIN.
    let has_code = statements
        .iter()
        .any(|statement| matches!(statement.keyword, Keyword::Opcode(_)));
    for statement in statements.iter().filter(|_| has_code) {
        encoder.context.reporter.statement = statement.line;
        if let Err(fault) = encoder.statement(statement) {
            encoder.context.reporter.error(fault);
            // A loop could repeat a bad ORG many times, and looking for a suggestion is slow.
            if let Err(fault) = encoder
                .context
                .symbols
                .charge(SUGGESTION_WORK, statement.line)
            {
                encoder.context.reporter.error(fault);
            }
        }
        if encoder.context.symbols.exhausted || encoder.context.reporter.is_full() {
            break;
        }
    }
    let Encoder {
        context,
        code,
        start,
        start_line,
        pin,
    } = encoder;
    let Context {
        reporter,
        symbols,
        rules,
        ..
    } = context;
    reporter.statement = start_line;
    if code.is_empty() {
        reporter.no_instructions();
    } else if start as usize >= code.len() && !reporter.has_errors() {
        let fault = Fault::new(start_line, "execution starts outside the warrior");
        reporter.warning(fault.shared_with_pmars());
    }
    for name in symbols.unused_definitions() {
        reporter.file_warning(format!(
            "`{name}` is defined from outside, but this source never uses it"
        ));
    }
    Ok(Program::new(rules.core_size, code, start)?.with_pin(pin))
}

struct Encoder<'a, 'b> {
    context: &'a mut Context<'b>,
    code: Vec<Instruction>,
    start: u32,
    start_line: Span,
    pin: Option<i64>,
}

impl Encoder<'_, '_> {
    fn statement(&mut self, statement: &Statement) -> Result<(), Fault> {
        let span = statement.keyword_span;
        if let Keyword::Opcode(opcode) = statement.keyword {
            // A faulty instruction still takes its place.
            let instruction = self.instruction(opcode, statement);
            self.code
                .push(*instruction.as_ref().unwrap_or(&Instruction::EMPTY));
            self.context
                .map
                .lines
                .push(self.context.source.quote(statement.line));
            return instruction.map(drop);
        }
        if self.context.rules.dialect == Dialect::Icws88 && statement.keyword != Keyword::End {
            return Err(self.refused(
                span,
                "ICWS'88 has no ORG or PIN; END names the start".into(),
            ));
        }
        let tokens = self.resolve(&statement.operands, 0)?;
        let value = if tokens.is_empty() {
            0
        } else {
            self.evaluate(&tokens, span)?
        };
        match statement.keyword {
            Keyword::Pin => self.pin = Some(value),
            Keyword::End if value == 0 => {}
            Keyword::End if self.start != 0 => {
                if self.start != self.reduce(value) {
                    let message = "ORG has set the start, so this one is ignored";
                    let fault = Fault::new(statement.line, message).shared_with_pmars();
                    self.context.reporter.warning(fault);
                }
            }
            _ => (self.start, self.start_line) = (self.reduce(value), statement.line),
        }
        Ok(())
    }

    fn instruction(&mut self, opcode: Opcode, statement: &Statement) -> Result<Instruction, Fault> {
        let span = statement.keyword_span;
        let (written_modifier, operands) = self.modifier(&statement.operands)?;
        let tokens = self.resolve(operands, statement.address)?;
        if tokens.is_empty() {
            return Err(Fault::new(span, format!("{opcode} needs an operand")));
        }
        let [(a_mode, a), (b_mode, b)] = self.operands(opcode, &tokens, span)?;
        let modifier = written_modifier.unwrap_or(opcode.default_modifier(a_mode, b_mode));
        let instruction = Instruction {
            opcode,
            modifier,
            a_mode,
            b_mode,
            a,
            b,
        };
        let dialect = self.context.rules.dialect;
        match dialect.objection(instruction) {
            Some(objection) => Err(self.refused(span, objection)),
            None if dialect == Dialect::Icws88 && written_modifier.is_some() => {
                Err(self.refused(span, "ICWS'88 has no modifiers".into()))
            }
            None => Ok(instruction),
        }
    }

    /// The mode and the value of both operands, of which one may be implied.
    fn operands(
        &mut self,
        opcode: Opcode,
        tokens: &[Token],
        span: Span,
    ) -> Result<[(Mode, u32); 2], Fault> {
        let Some(comma) = tokens.iter().position(|token| token.is(',')) else {
            let only = self.operand(tokens, span, false)?;
            return match opcode {
                Opcode::Dat => Ok([(Mode::Immediate, 0), only]),
                Opcode::Jmp | Opcode::Spl | Opcode::Nop => Ok([only, (Mode::Direct, 0)]),
                _ => Err(Fault::new(span, format!("{opcode} needs two operands"))
                    .help("separate them with a comma")),
            };
        };
        let after_comma = &tokens[comma + 1..];
        if let Some(extra) = after_comma.iter().find(|token| token.is(',')) {
            return Err(Fault::new(
                extra.span,
                "an instruction has at most two operands",
            ));
        }
        // Both are read, so that an error in each is reported.
        let a = self.operand(&tokens[..comma], span, true);
        let b = self.operand(after_comma, tokens[comma].span, false);
        match (a, b) {
            (Err(first), Err(second)) => {
                self.context.reporter.error(first);
                Err(second)
            }
            (a, b) => Ok([a?, b?]),
        }
    }

    /// A fault that other rules might not find.
    fn refused(&mut self, span: Span, objection: String) -> Fault {
        self.context.objections.dialect = true;
        Fault::new(span, objection)
    }

    /// Splits off the modifier, if one is written.
    fn modifier<'t>(&self, tokens: &'t [Token]) -> Result<(Option<Modifier>, &'t [Token]), Fault> {
        const EXPECTED: &str = "a modifier (A, B, AB, BA, F, X or I)";
        let names = &self.context.symbols.names;
        match tokens {
            [dot] if dot.is('.') => Err(Fault::new(
                dot.span,
                format!("expected {EXPECTED} after this"),
            )),
            [dot, word, operands @ ..] if dot.is('.') => {
                let modifier = match word.kind {
                    Kind::Name(name) => Modifier::from_name(names.text(name)),
                    _ => None,
                };
                Ok((
                    Some(modifier.ok_or_else(|| word.unexpected(EXPECTED, self.context.source))?),
                    operands,
                ))
            }
            _ => Ok((None, tokens)),
        }
    }

    /// Reads a mode, if there is one, and an expression. `after` is blamed if they are missing.
    fn operand(
        &mut self,
        tokens: &[Token],
        after: Span,
        may_be_bare: bool,
    ) -> Result<(Mode, u32), Fault> {
        let mode = match tokens.first().map(|first| first.kind) {
            Some(Kind::Sign(sign)) => Mode::from_name(sign.encode_utf8(&mut [0; 4])),
            _ => None,
        };
        let (mode_token, expression) = tokens.split_at(mode.is_some().into());
        let after = token::extent(mode_token).unwrap_or(after);
        let value = if may_be_bare && mode.is_some() && expression.is_empty() {
            self.context.reporter.warning(Fault::new(
                after,
                "this mode has no value, so the value is 0",
            ));
            0
        } else {
            self.evaluate(expression, after)?
        };
        Ok((mode.unwrap_or(Mode::Direct), self.reduce(value)))
    }

    fn resolve(&mut self, tokens: &[Token], origin: usize) -> Result<Vec<Token>, Fault> {
        let mut resolved = Vec::new();
        self.context
            .symbols
            .substitute(tokens, Stage::Evaluate { origin }, &mut resolved)?;
        Ok(resolved)
    }

    fn evaluate(&mut self, tokens: &[Token], after: Span) -> Result<i64, Fault> {
        let Context {
            symbols,
            registers,
            reporter,
            source,
            ..
        } = &mut *self.context;
        let mut evaluator = Evaluator::new(symbols, source, registers, tokens, after);
        let value = evaluator.evaluate();
        evaluator.report_to(reporter);
        value
    }

    fn reduce(&self, value: i64) -> u32 {
        value.rem_euclid(self.context.rules.core_size.into()) as u32
    }
}

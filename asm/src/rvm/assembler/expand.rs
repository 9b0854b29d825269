//! From one statement to its words.

use std::ops::RangeInclusive;

use super::expression::Expression;
use super::read::{Body, Comparand, Compare};
use super::symbols::{Evaluator, Failure};
use crate::diagnostic::Fault;
use crate::rvm::isa::Operand;
use crate::rvm::{Operation, Program, Word};

/// A word may be written signed or unsigned.
const ANY_WORD: RangeInclusive<i64> = i32::MIN as i64..=u32::MAX as i64;
const LARGEST_MEMORY: i64 = Program::MAX_LENGTH as i64;

/// Why a statement gave no words.
pub(super) enum Refusal<'a> {
    /// An expression has no value.
    Failure(Failure<'a>),
    /// Its value does not suit.
    Fault(Fault),
}

impl<'a> From<Failure<'a>> for Refusal<'a> {
    fn from(failure: Failure<'a>) -> Self {
        Self::Failure(failure)
    }
}

impl From<Fault> for Refusal<'_> {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

/// Expands one statement, and keeps what came of it.
pub(super) struct Expander<'e, 'a> {
    evaluator: &'e mut Evaluator<'a>,
    start: usize,
    pub words: Vec<Word>,
    /// The register that it overwrites without naming it.
    pub scratch: Option<u8>,
    pub warning: Option<Fault>,
}

impl<'e, 'a> Expander<'e, 'a> {
    pub fn new(evaluator: &'e mut Evaluator<'a>, statement: usize) -> Self {
        Self {
            start: evaluator.addresses[statement],
            evaluator,
            words: Vec::new(),
            scratch: None,
            warning: None,
        }
    }

    /// The number of words that it takes at the present addresses.
    pub fn length(mut self, body: &'a Body) -> Result<usize, Refusal<'a>> {
        match body {
            Body::Machine { .. } | Body::Words(_) | Body::Broken => Ok(body.least_length()),
            Body::Space(count) => Ok(self.number(count, 0..=LARGEST_MEMORY)? as usize),
            _ => self.expand(body).map(|()| self.words.len()),
        }
    }

    /// `.space` gives no words here: it is all padding.
    pub fn expand(&mut self, body: &'a Body) -> Result<(), Refusal<'a>> {
        match body {
            Body::Machine { bits, immediate } => {
                let field = match immediate {
                    Some((operand, value)) => operand.encode(self.immediate(*operand, value)?),
                    None => 0,
                };
                self.words.push(Word(bits | field));
            }
            Body::LoadImmediate(register, value) => {
                let value = self.number(value, ANY_WORD)?;
                self.load_immediate((*register).into(), value as u32);
            }
            Body::LoadAddress(register, target) => self.load_address((*register).into(), target)?,
            Body::Compare(compare) => self.compare(compare)?,
            Body::Words(values) => {
                for value in values {
                    let value = self.number(value, ANY_WORD)?;
                    self.words.push(Word(value as u32));
                }
            }
            Body::Space(count) => _ = self.number(count, 0..=LARGEST_MEMORY)?,
            Body::Broken => {}
        }
        Ok(())
    }

    /// Adds an instruction, whose operands are in the order in which they are written.
    fn emit(&mut self, operation: Operation, operands: &[i64]) {
        let mut word = operation.bits();
        for (operand, &value) in operation.operands().iter().zip(operands) {
            word |= operand.encode(value);
        }
        self.words.push(Word(word));
    }

    /// The address after the next word to be added, which is what that word counts from.
    fn base(&self) -> i64 {
        (self.start + self.words.len() + 1) as i64
    }

    fn number(
        &mut self,
        expression: &'a Expression,
        range: RangeInclusive<i64>,
    ) -> Result<i64, Refusal<'a>> {
        let value = self.evaluator.evaluate(expression)?;
        Ok(within(value.number, range, expression)?)
    }

    fn immediate(
        &mut self,
        operand: Operand,
        expression: &'a Expression,
    ) -> Result<i64, Refusal<'a>> {
        if matches!(operand, Operand::Branch | Operand::Jump) {
            return self.offset(expression, operand.range());
        }
        let value = self.number(expression, operand.range())?;
        if operand == Operand::Either && value > i16::MAX.into() {
            let message = format!("{value} is sign-extended, so it acts as {}", value as i16);
            self.warning = Some(Fault::new(expression.span, message));
        }
        Ok(value)
    }

    /// How far the next word must branch. A target with no label in it is already that.
    fn offset(
        &mut self,
        target: &'a Expression,
        range: RangeInclusive<i64>,
    ) -> Result<i64, Refusal<'a>> {
        let value = self.evaluator.evaluate(target)?;
        let offset = match value.labels {
            Some(0) => value.number,
            Some(1) => value.number.saturating_sub(self.base()),
            _ => {
                let fault = Fault::new(target.span, "this is neither a place nor a distance");
                return Err(fault.help("give one label, plus or minus a number").into());
            }
        };
        Ok(within(offset, range, target)?)
    }

    fn load_immediate(&mut self, register: i64, value: u32) {
        let high = i64::from(value >> 16);
        let low = i64::from(value & 0xffff);
        if let Ok(small) = i16::try_from(value as i32) {
            self.emit(Operation::Addi, &[register, 0, small.into()]);
        } else if high == 0 {
            self.emit(Operation::Ori, &[register, 0, low]);
        } else {
            self.emit(Operation::Ori, &[register, 0, high]);
            self.emit(Operation::Sll, &[register, register, 16]);
            if low != 0 {
                self.emit(Operation::Ori, &[register, register, low]);
            }
        }
    }

    fn load_address(&mut self, register: i64, target: &'a Expression) -> Result<(), Refusal<'a>> {
        if self.evaluator.evaluate(target)?.labels == Some(0) {
            let fault = Fault::new(target.span, "this is a number, not a place in the program");
            return Err(fault.help("`la` takes a label, and `li` a number").into());
        }
        let mut rest = self.offset(target, -2 * LARGEST_MEMORY..=2 * LARGEST_MEMORY)?;
        self.emit(Operation::Mfpc, &[register]);
        loop {
            let part = rest.clamp(i16::MIN.into(), i16::MAX.into());
            self.emit(Operation::Addi, &[register, register, part]);
            rest -= part;
            if rest == 0 {
                return Ok(());
            }
        }
    }

    fn compare(&mut self, compare: &'a Compare) -> Result<(), Refusal<'a>> {
        let [first, second] = self.operands_of_branch(compare)?;
        let offset = self.offset(&compare.target, Operand::Branch.range())?;
        if !self.words.is_empty() {
            self.scratch = Some(compare.scratch);
        }
        self.emit(compare.comparison.branch, &[first, second, offset]);
        Ok(())
    }

    /// Adds what comes before a comparison's branch, and gives the two registers for that.
    fn operands_of_branch(&mut self, compare: &'a Compare) -> Result<[i64; 2], Refusal<'a>> {
        let comparison = compare.comparison;
        let left = i64::from(compare.left);
        let scratch = i64::from(compare.scratch);
        let right = match &compare.right {
            Comparand::Register(register) => i64::from(*register),
            Comparand::Value(expression) => {
                let value = self.number(expression, ANY_WORD)? as u32;
                if let Some(test) = comparison.test.filter(|_| !comparison.is_swapped)
                    && let Ok(small) = i16::try_from(value as i32)
                {
                    let test = if test == Operation::Slt {
                        Operation::Slti
                    } else {
                        Operation::Sltiu
                    };
                    self.emit(test, &[scratch, left, small.into()]);
                    return Ok([scratch, 0]);
                }
                self.register_holding(value, compare, expression)?
            }
        };
        match comparison.test {
            None => return Ok([left, right]),
            Some(test) if comparison.is_swapped => self.emit(test, &[scratch, right, left]),
            Some(test) => self.emit(test, &[scratch, left, right]),
        }
        Ok([scratch, 0])
    }

    fn register_holding(
        &mut self,
        value: u32,
        compare: &Compare,
        expression: &Expression,
    ) -> Result<i64, Fault> {
        if value == 0 {
            return Ok(0);
        }
        if compare.left == compare.scratch {
            let message = format!(
                "this would be loaded into `${}`, which it is compared with",
                compare.left
            );
            return Err(Fault::new(expression.span, message)
                .help("choose another register with `.scratch`"));
        }
        self.load_immediate(compare.scratch.into(), value);
        Ok(compare.scratch.into())
    }
}

fn within(value: i64, range: RangeInclusive<i64>, expression: &Expression) -> Result<i64, Fault> {
    if range.contains(&value) {
        return Ok(value);
    }
    let subject = if expression.is_literal() {
        "this is".into()
    } else {
        format!("this comes to {value}, which is")
    };
    let message = format!(
        "{subject} out of range: it must be from {} to {}",
        range.start(),
        range.end()
    );
    Err(Fault::new(expression.span, message))
}

//! pMARS's score formula, which is an expression of the assembler's.

use super::expression::{Evaluator, Registers};
use super::symbols::Symbols;
use super::token;
use crate::LoadError;
use crate::source::{Source, Span};

/// The points that a round is worth, by the number of warriors that survive it.
#[derive(Clone, Debug)]
pub struct Formula {
    points: Vec<i64>,
    pub(super) registers: Registers,
}

impl Formula {
    /// The formula of every hill.
    pub const STANDARD: &str = "(W*W-1)/S";

    /// Evaluates `text`, with W as `warriors` and S as each possible number of survivors.
    pub fn new(text: &str, warriors: usize) -> Result<Self, LoadError> {
        let mut symbols = Symbols::new(&[], &[], 0);
        let tokens = token::tokenize(text.as_bytes(), &mut symbols.names, |offset| offset);
        let source = Source::verbatim(text.into());
        let mut registers = Registers::default();
        let mut points = Vec::with_capacity(warriors);
        for survivors in 1..=warriors {
            registers.set_scoring(warriors, survivors);
            let mut evaluator =
                Evaluator::new(&symbols, &source, &mut registers, &tokens, Span::default());
            match evaluator.evaluate() {
                Ok(value) => points.push(value),
                Err(fault) => {
                    return Err(LoadError::new(format!(
                        "bad score formula `{text}`: {}",
                        fault.message
                    )));
                }
            }
        }
        Ok(Self { points, registers })
    }

    /// The points for surviving alone, with one other, and so on.
    pub fn points(&self) -> &[i64] {
        &self.points
    }
}

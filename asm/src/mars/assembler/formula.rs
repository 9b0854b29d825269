//! pMARS's score formula, which is an expression of the assembler's.

use super::expression::{Evaluator, Registers};
use super::symbols::Symbols;
use super::token;
use crate::LoadError;
use crate::source::Span;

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
        let mut registers = Registers::default();
        let points = (1..=warriors).map(|survivors| {
            registers.set_scoring(warriors, survivors);
            let points =
                Evaluator::new(&symbols, &mut registers, &tokens, Span::default()).evaluate();
            points.map_err(|fault| {
                LoadError::new(format!("bad score formula `{text}`: {}", fault.message))
            })
        });
        Ok(Self {
            points: points.collect::<Result<_, _>>()?,
            registers,
        })
    }

    /// The points for surviving alone, with one other, and so on.
    pub fn points(&self) -> &[i64] {
        &self.points
    }
}

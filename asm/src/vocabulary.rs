//! The words of each language, for an editor to colour, offer and explain.
//!
//! ```
//! use ferromars_asm::{Language, vocabulary};
//!
//! let terms = vocabulary::terms(Language::Rvm);
//! let store = terms.iter().find(|term| term.word == "sw").unwrap();
//! assert_eq!(store.usage, "sw rt, imm(rs)");
//! ```

use crate::{Language, mars, rvm};

/// What a word is in its language.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// An opcode, a mnemonic or a pseudo-instruction.
    Instruction,
    /// An order to the assembler.
    Directive,
    /// Redcode's modifiers, with their dot.
    Modifier,
    /// Redcode's addressing modes.
    Mode,
    /// A name that every source has. Unlike the other words, its case matters.
    Constant,
    /// One of the RVM's registers, with its `$`.
    Register,
}

/// One word of a language.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Term {
    /// How it is usually spelt.
    pub word: String,
    /// What it is.
    pub role: Role,
    /// The word with its operands, as in a manual.
    pub usage: String,
    /// What it means, in a sentence.
    pub meaning: &'static str,
}

impl Term {
    pub(crate) fn new(word: impl Into<String>, role: Role, meaning: &'static str) -> Self {
        let word = word.into();
        Self {
            usage: word.clone(),
            word,
            role,
            meaning,
        }
    }

    pub(crate) fn used_as(self, usage: impl Into<String>) -> Self {
        Self {
            usage: usage.into(),
            ..self
        }
    }
}

/// Every word that a language reserves.
pub fn terms(language: Language) -> Vec<Term> {
    match language {
        Language::Mars => mars::terms(),
        Language::Rvm => rvm::terms(),
    }
}

//! Saying what is wrong with a line on which no opcode was found. Any unknown word is a label, so a
//! mistyped opcode shows only by what follows it.

use super::Expander;
use crate::diagnostic::{Fault, closest};
use crate::mars::Opcode;
use crate::mars::assembler::Context;
use crate::mars::assembler::symbols::Symbol;
use crate::mars::assembler::token::{Keyword, Kind, Name, Token};
use crate::source::Span;
use crate::{limits, text};

/// What looking for a mistyped opcode costs, in steps of expansion.
const GUESSING_WORK: usize = 500;

/// Whether a `keyword` has a colon or another statement after it, as only a label can.
pub(super) fn stands_as_label(keyword: Keyword, rest: &[Token]) -> bool {
    // Any text may follow these two.
    let takes_any_text = matches!(keyword, Keyword::Equ | Keyword::Rof);
    let starts_statement = match rest {
        [colon, ..] if colon.is(':') => true,
        // In `jmp end`, or `mov add, 1`, it is the operand that is at fault.
        [word, operand, ..] => {
            let is_statement =
                matches!(word.kind, Kind::Keyword(Keyword::Opcode(_) | Keyword::Equ));
            is_statement && !operand.is(',')
        }
        _ => false,
    };
    starts_statement && !takes_any_text
}

impl Expander<'_, '_> {
    /// Refuses a reserved word as a label, and keeps its uses from being reported too.
    pub(super) fn reserved_label(&mut self, keyword: Keyword, word: Token) {
        let Context {
            symbols,
            reporter,
            source,
            ..
        } = &mut *self.context;
        let spelling = text::decode(source.slice(word.span));
        let message = format!("`{spelling}` is a reserved word, so it cannot be a label");
        reporter.error(Fault::new(word.span, message).help("give it another name"));
        if !symbols.misused.contains(&keyword) {
            symbols.misused.push(keyword);
        }
    }

    /// The first label from `first_label` on that looks like a mistyped opcode.
    fn mistyped_opcode(&self, first_label: usize) -> Option<(usize, &'static str)> {
        const MOST_LABELS_EXAMINED: usize = 4;
        let keywords = || {
            Opcode::ALL
                .iter()
                .map(|opcode| opcode.name())
                .chain(Keyword::DIRECTIVES.map(|(word, _)| word))
        };
        let labels = self.waiting.iter().enumerate().skip(first_label);
        let mut first_guess = None;
        for (index, &(name, _)) in labels.take(MOST_LABELS_EXAMINED) {
            let word = self.context.symbols.names.text(name);
            let Some(opcode) = closest(word, keywords()) else {
                continue;
            };
            // Every opcode has three letters, so such a word is the likeliest slip.
            if word.len() == 3 {
                return Some((index, opcode));
            }
            first_guess.get_or_insert((index, opcode));
        }
        first_guess
    }

    /// Blames the word that was most likely meant as the opcode, and takes its place in the code.
    pub(super) fn missing_opcode(&mut self, found: Token, first_label: usize) -> Fault {
        let unexpected = found.unexpected("a label or an opcode", self.context.source);
        let is_stray =
            matches!(found.kind, Kind::Sign(sign) if sign == ':' || !sign.is_ascii_graphic());
        if self.waiting.len() == first_label || is_stray {
            return match found.depth {
                0 => unexpected,
                _ => unexpected.help(
                    "an EQU's name is replaced wherever it stands, so it cannot be defined again",
                ),
            };
        }
        let guess = self.mistyped_opcode(first_label);
        let culprit = guess.map_or(
            (first_label + 1).min(self.waiting.len() - 1),
            |(index, _)| index,
        );
        let (name, span) = self.waiting[culprit];
        self.waiting.truncate(culprit);
        self.attach_labels();
        self.address += 1;
        let fault = Fault::new(
            span,
            format!(
                "`{}` is not an opcode",
                self.context.symbols.names.text(name)
            ),
        );
        match self.context.symbols.charge(GUESSING_WORK, span) {
            Ok(()) => fault.suggest(guess.map(|(_, opcode)| opcode)),
            Err(limit) => limit,
        }
    }

    /// `jpm start` is two labels to pMARS.
    pub(super) fn check_bare_labels(&mut self, first_label: usize) -> Result<(), Fault> {
        let [_, .., (_, last)] = self.waiting[first_label.min(self.waiting.len())..] else {
            return Ok(());
        };
        // An opcode would have been followed by an operand.
        if let Some((index, opcode)) = self.mistyped_opcode(first_label)
            && index + 1 < self.waiting.len()
        {
            let fault = Fault::new(
                self.waiting[index].1,
                "this line has no opcode, so all its words are labels",
            );
            self.context.reporter.warning(fault.suggest(Some(opcode)));
        }
        self.bare_lines += 1;
        self.context.symbols.charge(GUESSING_WORK, last)
    }

    /// If it was thousands of like mistakes that used up the limit on work, says that instead.
    pub(super) fn with_true_cause(&mut self, fault: Fault) -> Fault {
        let mistakes = self.reused_labels + self.bare_lines;
        if !self.context.symbols.exhausted || mistakes * GUESSING_WORK < limits::EXPANSION_WORK / 2
        {
            return fault;
        }
        self.context.reporter.drop_warnings();
        if self.reused_labels < self.bare_lines {
            let message = format!(
                "{} lines have no opcode, so {}",
                self.bare_lines, fault.message
            );
            return Fault::new(fault.span, message).help("is this file Redcode?");
        }
        let message = format!(
            "{} lines so far reuse a label, which is too many to go on",
            self.reused_labels
        );
        Fault::new(fault.span, message)
            .help("a label can be defined only once; is this many warriors in one file?")
    }

    /// Warns of a label that is already taken. A predefined name is an error.
    pub(super) fn reused(
        &mut self,
        name: Name,
        span: Span,
        first_label: usize,
    ) -> Result<(), Fault> {
        let Context {
            symbols, source, ..
        } = &*self.context;
        let spelling = symbols.names.text(name);
        let role = match symbols.get(name) {
            Some(&Symbol::Label { span, .. }) => {
                format!("a label, on line {}", source.line_of(span) + 1)
            }
            Some(Symbol::Counter(_)) => "a FOR counter".into(),
            _ => {
                return Err(Fault::new(
                    span,
                    format!("`{spelling}` is predefined, so it cannot be a label"),
                ));
            }
        };
        let fault = match self.mistyped_opcode(first_label) {
            Some((index, opcode)) => {
                let (typo, span) = self.waiting[index];
                let typo = symbols.names.text(typo);
                let message =
                    format!("`{typo}` is not an opcode, so this line gives no instruction");
                Fault::new(span, message).suggest(Some(opcode))
            }
            None => Fault::new(
                span,
                format!("`{spelling}` is already {role}, so the rest of this line is dropped"),
            ),
        };
        self.context.reporter.warning(fault.shared_with_pmars());
        self.reused_labels += 1;
        self.context.symbols.charge(GUESSING_WORK, span)
    }
}

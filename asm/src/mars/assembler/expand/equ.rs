//! Defining an EQU, and using one as a statement.

use std::mem;

use super::{Expander, Stop};
use crate::diagnostic::Fault;
use crate::limits;
use crate::mars::assembler::Context;
use crate::mars::assembler::read::{Line, Role};
use crate::mars::assembler::symbols::Text;
use crate::mars::assembler::token::{self, Keyword, Kind, Token};
use crate::source::Span;

impl Expander<'_, '_> {
    /// Gives the waiting labels the text of an EQU, and takes the lines that continue it.
    pub(super) fn equ(
        &mut self,
        word: Token,
        first_line: &[Token],
        following: &mut &[Line],
    ) -> Result<(), Fault> {
        let continues = |line: &&Line| {
            line.role == Role::Code
                && line
                    .tokens
                    .first()
                    .is_some_and(|first| first.kind == word.kind)
        };
        let (more, later) = following.split_at(following.iter().take_while(continues).count());
        *following = later;

        let Context {
            symbols,
            reporter,
            map,
            ..
        } = &mut *self.context;
        let work = more.iter().map(|line| 2 + line.tokens.len()).sum();
        symbols.charge(work, word.span)?;
        if self.waiting.is_empty() && symbols.misused.is_empty() {
            let fault = Fault::new(word.span, "this EQU has no name, and is ignored");
            reporter.warning(fault.shared_with_pmars());
        }
        let mut lines = vec![first_line.to_vec()];
        for line in more {
            lines.push(line.tokens[1..].to_vec());
        }
        let text: Text = lines.into();

        for (name, span) in mem::take(&mut self.waiting) {
            let spelling = symbols.names.text(name);
            let is_on_an_earlier_line =
                span.end < reporter.statement.start && reporter.statement.contains(word.span);
            if is_on_an_earlier_line && self.address > 0 {
                let message =
                    format!("`{spelling}` becomes a name for the EQU below it, not an address");
                reporter.warning(Fault::new(span, message));
            }
            if more.is_empty()
                && let Some(extent) = token::extent(first_line)
            {
                map.constants.insert(spelling.to_owned(), extent.range());
            }
            symbols.define_equ(name, text.clone());
        }
        Ok(())
    }

    /// The lines of an EQU that is used as a statement, with `rest` appended to the last.
    pub(super) fn open_equ(
        &mut self,
        word: Token,
        text: &Text,
        rest: &[Token],
        span: Span,
    ) -> Result<Vec<Line>, Fault> {
        let symbols = &mut self.context.symbols;
        if usize::from(word.depth) >= limits::NESTING {
            let what = "this EQU uses itself, or nests deeper than";
            return Err(symbols.exhaust(word.span, what, limits::NESTING, "levels"));
        }
        // These copies live as long as the EQU is open, so they cost more than a visit.
        let size: usize = text.iter().map(|line| 2 + line.len()).sum();
        symbols.charge(4 * (size + rest.len()), word.span)?;

        let deeper = |&token: &Token| Token {
            depth: word.depth + 1,
            ..token
        };
        let mut lines = Vec::with_capacity(text.len());
        for tokens in text.iter() {
            lines.push(Line {
                role: Role::Code,
                tokens: tokens.iter().map(deeper).collect(),
                span,
            });
        }
        let last = &mut lines[text.len() - 1].tokens;
        if let Some(end) = last.last_mut() {
            end.gap = word.gap;
        }
        last.extend(rest);
        Ok(lines)
    }

    /// Runs the lines of an EQU. A ROF or END among them stops the line that used it, too.
    pub(super) fn run_equ(&mut self, mut lines: &[Line]) -> Option<Stop> {
        match self.run(&mut lines) {
            Stop::Exhausted => None,
            stop => Some(stop),
        }
    }
}

/// Whether the name before `rest` is being defined: only labels lie between it and an EQU, on this
/// line or on one of the `following`.
pub(super) fn defines_equ(rest: &[Token], following: &[Line]) -> bool {
    // Far more than pMARS allows, and few enough to look through for every name.
    const MOST_WORDS: usize = 64;
    let code = following.iter().take(MOST_WORDS);
    let code = code.filter(|line| line.role == Role::Code);
    let words = rest.iter().chain(code.flat_map(|line| &line.tokens));
    let is_label = |token: &&Token| matches!(token.kind, Kind::Name(_) | Kind::Sign(':' | '&'));
    let after_labels = words.take(MOST_WORDS).find(|token| !is_label(token));
    after_labels.is_some_and(|token| token.kind == Kind::Keyword(Keyword::Equ))
}

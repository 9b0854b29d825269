//! Stage 2: labels, EQU, FOR and `;assert`, from top to bottom.

mod blocks;
mod equ;
mod mistakes;

use std::borrow::Cow;

use self::equ::defines_equ;
use self::mistakes::stands_as_label;
use super::expression::Evaluator;
use super::read::{Line, Role};
use super::symbols::{SUGGESTION_WORK, Stage, Symbol};
use super::token::{self, Gap, Keyword, Kind, Name, Token};
use super::{Context, departures};
use crate::diagnostic::Fault;
use crate::limits;

use crate::source::Span;

/// An instruction, ORG, END or PIN, with the names that were known at the time replaced.
pub(super) struct Statement {
    pub keyword: Keyword,
    pub keyword_span: Span,
    pub operands: Vec<Token>,
    pub address: usize,
    /// The line that the author wrote, which may be the use of an EQU.
    pub line: Span,
}

/// Gives nothing if a limit was passed.
pub(super) fn expand(context: &mut Context, lines: &[Line]) -> Option<Vec<Statement>> {
    let mut expander = Expander {
        context,
        statements: Vec::new(),
        waiting: Vec::new(),
        address: 0,
        depth: 0,
        size: 0,
        excess: None,
        reused_labels: 0,
        bare_lines: 0,
    };
    expander.run_file(lines);
    let Expander {
        context,
        statements,
        waiting,
        address,
        excess,
        ..
    } = expander;
    context.reporter.statement = Span::default();
    if context.symbols.exhausted || context.reporter.is_full() {
        return None;
    }
    if let Some(&(name, span)) = waiting.first() {
        let message = format!(
            "no instruction follows the label `{}`",
            context.symbols.names.text(name)
        );
        context
            .reporter
            .warning(Fault::new(span, message).shared_with_pmars());
    }
    if let Some(span) = excess {
        context.objections.length = true;
        context
            .reporter
            .error(Fault::new(span, context.rules.too_long(address)));
    }
    Some(statements)
}

/// Why a run of lines stopped.
enum Stop {
    /// There are no more lines.
    Exhausted,
    Rof(Span),
    /// END, or a limit: nothing more is read.
    Finished,
}

struct Expander<'a, 'b> {
    context: &'a mut Context<'b>,
    statements: Vec<Statement>,
    /// Labels that have nothing to attach to yet.
    waiting: Vec<(Name, Span)>,
    address: usize,
    /// The FOR blocks and multi-line EQUs that are open.
    depth: usize,
    /// The tokens in `statements`.
    size: usize,
    /// The first instruction past the length limit.
    excess: Option<Span>,
    /// The lines that were dropped for reusing a label, and those that had only labels.
    reused_labels: usize,
    bare_lines: usize,
}

/// `None` lets the next line follow.
type Outcome = Result<Option<Stop>, Fault>;

impl Expander<'_, '_> {
    fn run_file(&mut self, mut lines: &[Line]) {
        while let Stop::Rof(span) = self.run(&mut lines) {
            self.context
                .reporter
                .error(Fault::new(span, "this ROF closes no FOR"));
        }
    }

    /// Takes lines off the front of `lines` until one of them stops it.
    fn run(&mut self, lines: &mut &[Line]) -> Stop {
        while let Some(line) = lines.split_off_first() {
            self.context.reporter.statement = line.span;
            match self.line(line, lines) {
                Ok(Some(stop)) => return stop,
                Ok(None) => {}
                Err(fault) => {
                    let fault = self.with_true_cause(fault);
                    self.context.reporter.error(fault);
                }
            }
            if self.context.symbols.exhausted || self.context.reporter.is_full() {
                return Stop::Finished;
            }
        }
        Stop::Exhausted
    }

    fn line(&mut self, line: &Line, following: &mut &[Line]) -> Outcome {
        self.context
            .symbols
            .charge(2 + line.tokens.len(), line.span)?;
        match line.role {
            Role::Code => return self.code(line, following),
            Role::Assert => self.assert(line)?,
            Role::Break if self.context.map.breakpoints.last() == Some(&self.address) => {}
            Role::Break => self.context.map.breakpoints.push(self.address),
        }
        Ok(None)
    }

    /// Reads labels, and opens EQUs, until a keyword says what the line is.
    fn code(&mut self, line: &Line, following: &mut &[Line]) -> Outcome {
        let Context {
            reporter, source, ..
        } = &mut *self.context;
        departures::check_blanks(reporter, source, &line.tokens);
        let first_label = self.waiting.len();
        let mut tokens = Cow::Borrowed(line.tokens.as_slice());
        let mut taken = 0;
        loop {
            let mut rest = &tokens[taken..];
            let Some(word) = self.context.symbols.take_word(&mut rest)? else {
                self.check_bare_labels(first_label)?;
                return Ok(None);
            };
            let name = match word.kind {
                Kind::Keyword(keyword) if stands_as_label(keyword, rest) => {
                    self.reserved_label(keyword, word);
                    let has_colon = rest[0].is(':');
                    taken = tokens.len() - rest.len() + usize::from(has_colon);
                    continue;
                }
                Kind::Keyword(keyword) => return self.keyword(keyword, word, rest, following),
                Kind::Name(name) => name,
                _ => return Err(self.missing_opcode(word, first_label)),
            };
            let symbol = self.context.symbols.get(name);
            // A name that was defined from outside may still label the EQU that it overrides.
            let is_new_label = match symbol {
                Some(Symbol::Given { has_replaced, .. }) => {
                    !has_replaced && defines_equ(rest, following)
                }
                other => other.is_none(),
            };
            let equ_text = self.context.symbols.text_of(word);
            if is_new_label {
                // Waiting labels are kept, so they cost more than other words.
                self.context.symbols.charge(10, word.span)?;
                self.waiting.push((name, word.span));
                departures::check_labels(&mut self.context.reporter, self.waiting.len(), word.span);
                let has_colon =
                    word.gap == Gap::None && rest.first().is_some_and(|next| next.is(':'));
                taken = tokens.len() - rest.len() + usize::from(has_colon);
            } else if let Some(text) = equ_text {
                let mut opened = self.open_equ(word, &text, rest, line.span)?;
                if opened.len() > 1 {
                    return self.nested(word.span, |this| Ok(this.run_equ(&opened)));
                }
                tokens = Cow::Owned(opened.remove(0).tokens);
                taken = 0;
            } else {
                self.reused(name, word.span, first_label)?;
                // The rest of the line is dropped. Within an EQU, only the rest of the EQU is.
                let dropped = rest
                    .iter()
                    .take_while(|token| token.depth >= word.depth)
                    .count();
                if dropped == rest.len() {
                    return Ok(None);
                }
                taken = tokens.len() - rest.len() + dropped;
            }
        }
    }

    /// Acts on the keyword that ends a line's labels. `rest` is what follows it.
    fn keyword(
        &mut self,
        keyword: Keyword,
        word: Token,
        rest: &[Token],
        following: &mut &[Line],
    ) -> Outcome {
        match keyword {
            Keyword::Equ => {
                self.equ(word, rest, following)?;
                Ok(None)
            }
            Keyword::For => self.nested(word.span, |this| this.repeat(word, rest, following)),
            Keyword::Rof => Ok(Some(Stop::Rof(word.span))),
            Keyword::Curline => Err(word.unexpected("a label or an opcode", self.context.source)),
            Keyword::Opcode(_) | Keyword::Org | Keyword::Pin | Keyword::End => {
                if let Err(fault) = self.statement(keyword, word, rest) {
                    self.context.reporter.error(fault);
                }
                if keyword != Keyword::End {
                    return Ok(None);
                }
                let Context {
                    map,
                    source,
                    reporter,
                    ..
                } = &mut *self.context;
                let end = reporter.statement.range().end;
                let rest_of_line = source.text[end..].iter().take_while(|&&byte| byte != b'\n');
                map.extent.end = end + rest_of_line.count();
                Ok(Some(Stop::Finished))
            }
        }
    }

    /// Runs `inner` one FOR or EQU deeper, within the limit.
    fn nested(&mut self, span: Span, inner: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        if self.depth >= limits::NESTING {
            return Err(self.context.symbols.exhaust(
                span,
                "FOR and EQU nest deeper than",
                limits::NESTING,
                "levels",
            ));
        }
        self.depth += 1;
        let outcome = inner(self);
        self.depth -= 1;
        outcome
    }

    fn attach_labels(&mut self) {
        for (name, span) in self.waiting.drain(..) {
            self.context.symbols.define(
                name,
                Symbol::Label {
                    address: self.address,
                    span,
                },
            );
        }
    }

    /// Keeps an instruction, ORG, END or PIN for the next stage.
    fn statement(&mut self, keyword: Keyword, word: Token, rest: &[Token]) -> Result<(), Fault> {
        self.attach_labels();
        let address = self.address;
        let line = self.context.reporter.statement;
        let mut touching = 0;
        if let Keyword::Opcode(_) = keyword {
            self.address += 1;
            if address >= self.context.rules.length as usize {
                self.excess.get_or_insert(line);
                return Ok(());
            }
            // What touches the opcode is left for the next stage, so `mov.i` is safe from `i`.
            if word.gap == Gap::None {
                touching = rest
                    .iter()
                    .position(|token| token.gap != Gap::None)
                    .map_or(rest.len(), |last| last + 1);
            }
        }
        let Context {
            reporter, source, ..
        } = &mut *self.context;
        departures::check_touching(reporter, source, &rest[..touching]);
        let mut operands = rest[..touching].to_vec();
        self.context.symbols.substitute(
            &rest[touching..],
            Stage::Expand { address },
            &mut operands,
        )?;
        self.size += operands.len() + 1;
        if self.size > limits::EXPANDED_SIZE {
            return Err(self.context.symbols.exhaust(
                line,
                "the program grows past",
                limits::EXPANDED_SIZE,
                "words",
            ));
        }
        self.statements.push(Statement {
            keyword,
            keyword_span: word.span,
            operands,
            address,
            line,
        });
        Ok(())
    }

    fn assert(&mut self, line: &Line) -> Result<(), Fault> {
        match self.evaluate(&line.tokens, line.span, true) {
            Ok(0) => {
                self.context.objections.assertion = true;
                Err(Fault::new(
                    token::extent(&line.tokens).unwrap_or(line.span),
                    "this assertion fails",
                ))
            }
            Ok(_) => {
                self.context.map.asserts_core_size |= self.equates_core_size(&line.tokens);
                Ok(())
            }
            Err(fault) if self.context.symbols.exhausted => Err(fault),
            Err(Fault { span, message, .. }) => {
                let fault = Fault::new(span, format!("this assertion is ignored: {message}"));
                self.context.reporter.warning(fault.shared_with_pmars());
                // A loop could repeat this for ever, and looking for a suggestion is slow.
                self.context.symbols.charge(SUGGESTION_WORK, span)
            }
        }
    }

    /// Whether an assertion has `CORESIZE == N` in it, either way round, for the core in force.
    fn equates_core_size(&self, tokens: &[Token]) -> bool {
        let is_name = |token: &Token| matches!(token.kind, Kind::Name(name) if self.context.symbols.names.text(name) == "CORESIZE");
        let is_size = |token: &Token| matches!(token.kind, Kind::Number { value, .. } if value == self.context.rules.core_size.into());
        // Only `=` and parentheses may stand between the two.
        let is_between = |token: &&Token| token.is('=') || token.is('(') || token.is(')');
        let words: Vec<_> = tokens.iter().filter(|token| !is_between(token)).collect();
        words.windows(2).any(|pair| {
            is_name(pair[0]) && is_size(pair[1]) || is_size(pair[0]) && is_name(pair[1])
        })
    }

    /// Evaluates an expression from what is defined so far.
    fn evaluate(
        &mut self,
        tokens: &[Token],
        after: Span,
        is_assertion: bool,
    ) -> Result<i64, Fault> {
        let Context {
            symbols,
            registers,
            reporter,
            source,
            ..
        } = &mut *self.context;
        let mut expanded = Vec::new();
        let mut resolved = Vec::new();
        symbols.substitute(
            tokens,
            Stage::Expand {
                address: self.address,
            },
            &mut expanded,
        )?;
        symbols.substitute(
            &expanded,
            Stage::Evaluate {
                origin: self.address,
            },
            &mut resolved,
        )?;
        let mut evaluator = Evaluator::new(symbols, source, registers, &resolved, after);
        evaluator.forgives_single_equals = is_assertion;
        let value = evaluator.evaluate();
        let mut work = 20 * evaluator.report_to(reporter);
        if value.is_err() && !is_assertion {
            work += SUGGESTION_WORK;
        }
        symbols.charge(work, after)?;
        value
    }
}

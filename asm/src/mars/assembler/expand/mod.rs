//! Stage 2: labels, EQU, FOR and `;assert`, from top to bottom.

mod mistakes;

use std::borrow::Cow;
use std::mem;

use super::Context;
use super::expression::Evaluator;
use super::read::{Line, Role};
use super::symbols::{Stage, Symbol, Text};
use super::token::{self, Gap, Keyword, Kind, Name, Token};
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
        context.reporter.warning(Fault::new(span, message));
    }
    if let Some(span) = excess {
        context.blames_rules = true;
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
                Err(fault) => self.context.reporter.error(fault),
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
        let first_label = self.waiting.len();
        let mut tokens = Cow::Borrowed(line.tokens.as_slice());
        let mut taken = 0;
        loop {
            let mut rest = &tokens[taken..];
            let Some(word) = self.context.symbols.take_word(&mut rest)? else {
                return self.check_bare_labels(first_label).map(|()| None);
            };
            let name = match word.kind {
                Kind::Keyword(keyword) => return self.keyword(keyword, word, rest, following),
                Kind::Name(name) => name,
                _ => return Err(self.missing_opcode(word, first_label)),
            };
            let is_overridden =
                matches!(self.context.symbols.get(name), Some(Symbol::Given { .. }))
                    && defines_equ(rest);
            match self
                .context
                .symbols
                .text_of(word)
                .filter(|_| !is_overridden)
            {
                Some(text) => {
                    let mut opened = self.open_equ(word, &text, rest, line.span)?;
                    if opened.len() > 1 {
                        return self.nested(word.span, |this| Ok(this.run_equ(&opened)));
                    }
                    (tokens, taken) = (Cow::Owned(opened.remove(0).tokens), 0);
                }
                None if !is_overridden && self.context.symbols.get(name).is_some() => {
                    self.reused(name, word.span, first_label)?;
                    // Within an EQU, only the rest of the EQU is dropped.
                    taken = tokens.len()
                        - rest
                            .iter()
                            .skip_while(|token| token.depth >= word.depth)
                            .count();
                    if taken == tokens.len() {
                        return Ok(None);
                    }
                }
                None => {
                    // Waiting labels are kept, so they cost more than other words.
                    self.context.symbols.charge(10, word.span)?;
                    self.waiting.push((name, word.span));
                    let has_colon =
                        word.gap == Gap::None && rest.first().is_some_and(|next| next.is(':'));
                    taken = tokens.len() - rest.len() + usize::from(has_colon);
                }
            }
        }
    }

    fn keyword(
        &mut self,
        keyword: Keyword,
        word: Token,
        rest: &[Token],
        following: &mut &[Line],
    ) -> Outcome {
        match keyword {
            Keyword::Equ => self.equ(word, rest, following).map(|()| None),
            Keyword::For => self.nested(word.span, |this| this.repeat(word, rest, following)),
            Keyword::Rof => Ok(Some(Stop::Rof(word.span))),
            Keyword::Curline => {
                Err(word.unexpected("a label or an opcode", &self.context.symbols.names))
            }
            Keyword::Opcode(_) | Keyword::Org | Keyword::Pin | Keyword::End => {
                if let Err(fault) = self.statement(keyword, word, rest) {
                    self.context.reporter.error(fault);
                }
                Ok((keyword == Keyword::End).then_some(Stop::Finished))
            }
        }
    }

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

    fn statement(&mut self, keyword: Keyword, word: Token, rest: &[Token]) -> Result<(), Fault> {
        self.attach_labels();
        let (address, line) = (self.address, self.context.reporter.statement);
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

    fn equ(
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
        let more;
        (more, *following) = following.split_at(following.iter().take_while(continues).count());
        self.context.symbols.charge(
            more.iter().map(|line| 2 + line.tokens.len()).sum(),
            word.span,
        )?;
        if self.waiting.is_empty() {
            self.context.reporter.warning(Fault::new(
                word.span,
                "this EQU has no name, and is ignored",
            ));
        }
        let lines = [first_line]
            .into_iter()
            .chain(more.iter().map(|line| &line.tokens[1..]));
        let text: Text = lines.map(<[Token]>::to_vec).collect();
        for (name, span) in mem::take(&mut self.waiting) {
            let Context {
                symbols,
                reporter,
                map,
                ..
            } = &mut *self.context;
            let spelling = symbols.names.text(name);
            if span.end < reporter.statement.start
                && reporter.statement.contains(word.span)
                && self.address > 0
            {
                let message =
                    format!("`{spelling}` becomes a name for the EQU below it, not an address");
                reporter.warning(Fault::new(span, message));
            }
            if let (Some(extent), []) = (token::extent(first_line), more) {
                map.constants.insert(spelling.to_owned(), extent.range());
            }
            if symbols.get(name).is_none() {
                symbols.define(name, Symbol::Equ(text.clone()));
            }
        }
        Ok(())
    }

    /// The lines of an EQU that is used as a statement, with `rest` appended to the last.
    fn open_equ(
        &mut self,
        word: Token,
        text: &Text,
        rest: &[Token],
        span: Span,
    ) -> Result<Vec<Line>, Fault> {
        let symbols = &mut self.context.symbols;
        if usize::from(word.depth) >= limits::NESTING {
            return Err(symbols.exhaust(
                word.span,
                "this EQU uses itself, or nests deeper than",
                limits::NESTING,
                "levels",
            ));
        }
        // These copies live as long as the EQU is open, so they cost more than a visit.
        symbols.charge(
            4 * (text.iter().map(|line| 2 + line.len()).sum::<usize>() + rest.len()),
            word.span,
        )?;
        let deeper = |tokens: &Vec<Token>| {
            tokens
                .iter()
                .map(|&token| Token {
                    depth: word.depth + 1,
                    ..token
                })
                .collect()
        };
        let mut lines: Vec<_> = text
            .iter()
            .map(|tokens| Line {
                role: Role::Code,
                tokens: deeper(tokens),
                span,
            })
            .collect();
        let last = &mut lines[text.len() - 1].tokens;
        if let Some(end) = last.last_mut() {
            end.gap = word.gap;
        }
        last.extend(rest);
        Ok(lines)
    }

    fn run_equ(&mut self, mut lines: &[Line]) -> Option<Stop> {
        Some(self.run(&mut lines)).filter(|stop| !matches!(stop, Stop::Exhausted))
    }

    fn repeat(&mut self, word: Token, count: &[Token], following: &mut &[Line]) -> Outcome {
        let counter = self.waiting.pop();
        self.attach_labels();
        let line = self.context.reporter.statement;
        let count = self
            .evaluate(count, word.span, false)
            .unwrap_or_else(|fault| {
                self.context.reporter.error(fault);
                0
            });
        if count <= 0 {
            return self.skip_block(following).map(|()| None);
        }
        let body = *following;
        let shadowed = counter.and_then(|(name, _)| self.context.symbols.get(name).cloned());
        let mut stop = Stop::Exhausted;
        for pass in 1..=count {
            if let Some((name, _)) = counter {
                self.context.symbols.define(name, Symbol::Counter(pass));
            }
            *following = body;
            stop = self.run(following);
            if !matches!(stop, Stop::Rof(_)) {
                break;
            }
        }
        if let Some((name, _)) = counter {
            self.context.symbols.restore(name, shadowed);
        }
        if let Stop::Exhausted = stop {
            self.context.reporter.statement = line;
            self.context.reporter.warning(Fault::new(
                word.span,
                "this FOR has no ROF, so its body appears once",
            ));
        }
        Ok(matches!(stop, Stop::Finished).then_some(stop))
    }

    /// Skips to the matching ROF. The text may be prose: only a line's first keyword counts.
    fn skip_block(&mut self, lines: &mut &[Line]) -> Result<(), Fault> {
        let mut open = 1;
        while let (1.., Some(line)) = (open, lines.first()) {
            *lines = &lines[1..];
            let names = line
                .tokens
                .iter()
                .take_while(|token| matches!(token.kind, Kind::Name(_) | Kind::OverlongName))
                .count();
            self.context.symbols.charge(1 + names, line.span)?;
            match line
                .tokens
                .get(names)
                .filter(|_| line.role == Role::Code)
                .map(|token| token.kind)
            {
                Some(Kind::Keyword(Keyword::For)) => open += 1,
                Some(Kind::Keyword(Keyword::Rof)) => open -= 1,
                _ => {}
            }
        }
        if open > 0 {
            let message = "this FOR has no ROF of its own, so the rest of the file is skipped";
            self.context
                .reporter
                .warning(Fault::new(self.context.reporter.statement, message));
        }
        Ok(())
    }

    fn assert(&mut self, line: &Line) -> Result<(), Fault> {
        match self.evaluate(&line.tokens, line.span, true) {
            Ok(0) => {
                self.context.blames_rules = true;
                Err(Fault::new(
                    token::extent(&line.tokens).unwrap_or(line.span),
                    "this assertion fails",
                ))
            }
            Ok(_) => Ok(()),
            Err(fault) if self.context.symbols.exhausted => Err(fault),
            Err(Fault { span, message, .. }) => {
                self.context.reporter.warning(Fault::new(
                    span,
                    format!("this assertion is ignored: {message}"),
                ));
                // A loop could repeat this for ever, and looking for a suggestion is slow.
                self.context.symbols.charge(5000, span)
            }
        }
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
            ..
        } = &mut *self.context;
        let (mut expanded, mut resolved) = (Vec::new(), Vec::new());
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
        let mut evaluator = Evaluator::new(symbols, registers, &resolved, after);
        evaluator.forgives_single_equals = is_assertion;
        let value = evaluator.evaluate();
        let warnings = evaluator.warnings;
        let cost = 20 * warnings.len()
            + if value.is_err() && !is_assertion {
                5000
            } else {
                0
            };
        warnings
            .into_iter()
            .for_each(|warning| reporter.warning(warning));
        symbols.charge(cost, after).and(value)
    }
}

/// Whether the name before `rest` is being defined, on this line or by an EQU on the next.
fn defines_equ(rest: &[Token]) -> bool {
    let first_other = rest
        .iter()
        .find(|token| !matches!(token.kind, Kind::Name(_) | Kind::Sign(':')));
    first_other.is_none_or(|token| token.kind == Kind::Keyword(Keyword::Equ))
}

//! What names stand for, and their replacement.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::read::without_comment;
use super::token::{self, Gap, Keyword, Kind, Name, Names, Token};
use crate::diagnostic::{Fault, closest};
use crate::limits;
use crate::source::Span;

/// What an error costs, in steps of expansion. Looking for a name to suggest is slow.
pub(super) const SUGGESTION_WORK: usize = 5000;

/// The lines of an EQU.
pub(super) type Text = Rc<[Vec<Token>]>;

/// What a name stands for.
#[derive(Clone)]
pub(super) enum Symbol {
    Label {
        address: usize,
        span: Span,
    },
    Equ(Text),
    /// An EQU given from outside the source, so its tokens have no place of their own.
    Given {
        text: Text,
        used: bool,
        /// Whether the source's own EQU of that name has been passed.
        has_replaced: bool,
    },
    Predefined(i64),
    Counter(i64),
}

/// Which names are replaced, and by what.
#[derive(Clone, Copy)]
pub(super) enum Stage {
    /// While expanding, at `address`. Labels stay, since ORG and operands see them differently.
    Expand { address: usize },
    /// Just before evaluation. A label becomes its offset from `origin`.
    Evaluate { origin: usize },
}

/// Every name of one source, and the work that expanding it may still take.
pub(super) struct Symbols {
    pub names: Names,
    meanings: BTreeMap<Name, Symbol>,
    work_left: usize,
    /// The reserved words that were refused as labels. Their uses are not reported too.
    pub misused: Vec<Keyword>,
    /// Set once a limit is passed, after which assembly stops.
    pub exhausted: bool,
}

impl Symbols {
    pub fn new(predefined: &[(&str, i64)], definitions: &[(String, String)], work: usize) -> Self {
        let mut names = Names::default();
        let mut meanings = BTreeMap::new();
        for &(name, value) in predefined {
            meanings.insert(names.intern(name), Symbol::Predefined(value));
        }
        for (name, text) in definitions {
            let lines = text.trim_end().split('\n').map(|line| {
                token::tokenize(
                    without_comment(line.trim_end().as_bytes()),
                    &mut names,
                    |_| 0,
                )
            });
            let symbol = Symbol::Given {
                text: lines.collect(),
                used: false,
                has_replaced: false,
            };
            meanings.insert(names.intern(name), symbol);
        }
        Self {
            names,
            meanings,
            work_left: work,
            misused: Vec::new(),
            exhausted: false,
        }
    }

    pub fn get(&self, name: Name) -> Option<&Symbol> {
        self.meanings.get(&name)
    }

    pub fn define(&mut self, name: Name, symbol: Symbol) {
        self.meanings.insert(name, symbol);
    }

    /// Defines an EQU, unless one that was given from outside takes its place.
    pub fn define_equ(&mut self, name: Name, text: Text) {
        let symbol = self.meanings.entry(name).or_insert(Symbol::Equ(text));
        if let Symbol::Given { has_replaced, .. } = symbol {
            *has_replaced = true;
        }
    }

    pub fn restore(&mut self, name: Name, meaning: Option<Symbol>) {
        match meaning {
            Some(symbol) => self.define(name, symbol),
            None => _ = self.meanings.remove(&name),
        }
    }

    pub fn labels(&self) -> BTreeMap<String, usize> {
        let mut labels = BTreeMap::new();
        for (&name, symbol) in &self.meanings {
            if let Symbol::Label { address, .. } = *symbol {
                labels.insert(self.names.text(name).to_owned(), address);
            }
        }
        labels
    }

    pub fn unused_definitions(&self) -> impl Iterator<Item = &str> {
        let unused = self
            .meanings
            .iter()
            .filter(|(_, symbol)| matches!(symbol, Symbol::Given { used: false, .. }));
        unused.map(|(&name, _)| self.names.text(name))
    }

    pub fn undefined(&self, name: Name, span: Span) -> Fault {
        let typo = self.names.text(name);
        let known = self.meanings.keys().map(|&known| self.names.text(known));
        Fault::new(span, format!("`{typo}` is not defined")).suggest(closest(typo, known))
    }

    /// Counts work against the limit for the file.
    #[inline]
    pub fn charge(&mut self, work: usize, span: Span) -> Result<(), Fault> {
        match self.work_left.checked_sub(work) {
            Some(left) => self.work_left = left,
            None => {
                return Err(self.exhaust(
                    span,
                    "expansion takes more than",
                    limits::EXPANSION_WORK,
                    "steps",
                ));
            }
        }
        Ok(())
    }

    /// Stops the assembly, for a limit that has been passed.
    #[cold]
    pub fn exhaust(&mut self, span: Span, what: &str, limit: usize, unit: &str) -> Fault {
        self.exhausted = true;
        Fault::new(span, format!("{what} the limit of {limit} {unit}"))
    }

    /// The lines of the EQU that `token` names, if it names one.
    pub fn text_of(&mut self, token: Token) -> Option<Text> {
        let Kind::Name(name) = token.kind else {
            return None;
        };
        match self.meanings.get_mut(&name)? {
            Symbol::Equ(text) => Some(text.clone()),
            Symbol::Given { text, used, .. } => {
                *used = true;
                let placed = |&inner: &Token| Token {
                    span: token.span,
                    ..inner
                };
                let lines = text.iter().map(|line| line.iter().map(placed).collect());
                Some(lines.collect())
            }
            _ => None,
        }
    }

    /// Takes the first token off `tokens`, with any `&counter` that is attached to it.
    pub fn take_word(&mut self, tokens: &mut &[Token]) -> Result<Option<Token>, Fault> {
        let Some(&(mut word)) = tokens.split_off_first() else {
            return Ok(None);
        };
        while let Kind::Name(stem) = word.kind
            && let [join, suffix, rest @ ..] = *tokens
            && let Kind::Name(counter) = suffix.kind
            && join.is('&')
            && word.gap == Gap::None
            && join.gap == Gap::None
        {
            let Some(&Symbol::Counter(count)) = self.get(counter) else {
                let message = format!(
                    "`{}` is not the counter of an open FOR",
                    self.names.text(counter)
                );
                return Err(
                    Fault::new(suffix.span, message).help("`&` appends a FOR counter to a name")
                );
            };
            let joined = format!("{}{count:02}", self.names.text(stem));
            // Each new name is kept for good, so it costs more than a step.
            let known = self.names.len();
            let kind = token::name_kind(&joined, &mut self.names);
            self.charge(
                joined.len() / 8 + 50 * (self.names.len() - known),
                word.span,
            )?;
            let span = Span {
                end: suffix.span.end.max(word.span.end),
                ..word.span
            };
            word = Token {
                kind,
                gap: suffix.gap,
                span,
                ..word
            };
            *tokens = rest;
        }
        Ok(Some(word))
    }

    /// Appends `tokens` to `output`, with every name that `stage` knows replaced.
    pub fn substitute(
        &mut self,
        tokens: &[Token],
        stage: Stage,
        output: &mut Vec<Token>,
    ) -> Result<(), Fault> {
        self.substitute_within(tokens, stage, output, &mut Vec::new())
    }

    /// `open` holds the EQUs whose text is being read, outermost first.
    fn substitute_within(
        &mut self,
        mut tokens: &[Token],
        stage: Stage,
        output: &mut Vec<Token>,
        open: &mut Vec<Name>,
    ) -> Result<(), Fault> {
        loop {
            let may_have_counter = tokens.get(1).is_some_and(|second| second.is('&'));
            let next = match stage {
                Stage::Expand { .. } if may_have_counter => self.take_word(&mut tokens)?,
                _ => tokens.split_off_first().copied(),
            };
            let Some(token) = next else { return Ok(()) };
            self.charge(1 + open.len() / 16, token.span)?;
            if output.len() > limits::STATEMENT_SIZE {
                return Err(self.exhaust(
                    token.span,
                    "this statement grows past",
                    limits::STATEMENT_SIZE,
                    "words",
                ));
            }
            if matches!(token.kind, Kind::Sign(_) | Kind::Number { .. }) {
                output.push(token);
                continue;
            }
            let (Kind::Name(name), Some(text)) = (token.kind, self.text_of(token)) else {
                self.push_value(token, stage, output);
                continue;
            };
            if open.contains(&name) {
                let message = format!("`{}` is defined in terms of itself", self.names.text(name));
                return Err(Fault::new(token.span, message));
            }
            if open.len() >= limits::NESTING {
                return Err(self.exhaust(
                    token.span,
                    "EQUs nest deeper than",
                    limits::NESTING,
                    "levels",
                ));
            }
            if text.len() > 1 && matches!(stage, Stage::Expand { .. }) {
                let message = format!(
                    "`{}` has several lines, so it cannot be an operand",
                    self.names.text(name)
                );
                return Err(Fault::new(token.span, message));
            }
            open.push(name);
            self.substitute_within(&text[0], stage, output, open)?;
            open.pop();
            if let Some(last) = output.last_mut() {
                last.gap = last.gap.max(token.gap);
            }
        }
    }

    /// Appends the number that `token` stands for, or else the token itself.
    fn push_value(&self, token: Token, stage: Stage, output: &mut Vec<Token>) {
        let symbol = match token.kind {
            Kind::Name(name) => self.get(name),
            _ => None,
        };
        let (value, least_digits) = match (token.kind, symbol, stage) {
            (Kind::Keyword(Keyword::Curline), _, Stage::Expand { address }) => (address as i64, 1),
            (_, Some(&Symbol::Label { address, .. }), Stage::Evaluate { origin }) => {
                (address as i64 - origin as i64, 1)
            }
            (Kind::Keyword(word), _, Stage::Evaluate { .. }) if self.misused.contains(&word) => {
                (1, 1)
            }
            (_, Some(&Symbol::Predefined(value)), _) => (value, 1),
            (_, Some(&Symbol::Counter(count)), _) => (count, 2),
            _ => return output.push(token),
        };
        if value < 0 {
            output.push(Token {
                kind: Kind::Sign('-'),
                gap: Gap::None,
                ..token
            });
        }
        let value = value.unsigned_abs();
        let digits = least_digits.max(value.checked_ilog10().unwrap_or(0) as u8 + 1);
        output.push(Token {
            kind: Kind::Number { value, digits },
            ..token
        });
    }
}

//! The words of a Redcode line.

use std::collections::HashMap;
use std::rc::Rc;

use crate::diagnostic::Fault;
use crate::mars::Opcode;
use crate::source::{Source, Span};
use crate::words;
use crate::{limits, text};

/// A word that cannot be a label.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Keyword {
    Opcode(Opcode),
    Equ,
    For,
    Rof,
    Org,
    End,
    Pin,
    Curline,
}

impl Keyword {
    pub const DIRECTIVES: [(&str, Self); 6] = [
        ("EQU", Self::Equ),
        ("FOR", Self::For),
        ("ROF", Self::Rof),
        ("ORG", Self::Org),
        ("END", Self::End),
        ("PIN", Self::Pin),
    ];

    pub fn from_name(name: &str) -> Option<Self> {
        if name.len() != 3 {
            return (name == "CURLINE").then_some(Self::Curline);
        }
        let directive = Self::DIRECTIVES
            .iter()
            .find(|(word, _)| word.eq_ignore_ascii_case(name));
        directive
            .map(|&(_, keyword)| keyword)
            .or_else(|| Opcode::from_name(name).map(Self::Opcode))
    }

    fn name(self) -> &'static str {
        match self {
            Self::Opcode(opcode) => opcode.name(),
            _ => Self::DIRECTIVES
                .iter()
                .find(|(_, keyword)| *keyword == self)
                .map_or("CURLINE", |&(word, _)| word),
        }
    }
}

/// A name's index in [`Names`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Name(u32);

/// Every name met so far, each kept once so that tokens stay small.
#[derive(Default)]
pub(super) struct Names {
    by_text: HashMap<Rc<str>, Name>,
    texts: Vec<Rc<str>>,
}

impl Names {
    pub fn intern(&mut self, text: &str) -> Name {
        if let Some(&name) = self.by_text.get(text) {
            return name;
        }
        let name = Name(self.texts.len() as u32);
        let text = Rc::<str>::from(text);
        self.by_text.insert(text.clone(), name);
        self.texts.push(text);
        name
    }

    pub fn text(&self, name: Name) -> &str {
        &self.texts[name.0 as usize]
    }

    pub fn len(&self) -> usize {
        self.texts.len()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Keyword(Keyword),
    Name(Name),
    /// The count of digits matters because numbers that touch run together.
    Number {
        value: u64,
        digits: u8,
    },
    Sign(char),
    OverlongName,
}

/// What follows a token in the source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Gap {
    None,
    /// A blank after a number or a sign, which an expression does not see.
    Vanishing,
    /// A blank after a name, which stays when the name is replaced.
    Lasting,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token {
    pub kind: Kind,
    pub gap: Gap,
    /// How many EQUs were opened to reach it at the start of a statement.
    pub depth: u8,
    pub span: Span,
}

impl Token {
    pub fn is(&self, sign: char) -> bool {
        self.kind == Kind::Sign(sign)
    }

    /// The complaint that this token stands where `expected` should. It quotes what the author
    /// wrote, which may be a name that has since been replaced.
    pub fn unexpected(&self, expected: &str, source: &Source) -> Fault {
        let written = text::decode(source.slice(self.span));
        let found = match self.kind {
            Kind::Keyword(keyword) => format!("the reserved word `{}`", keyword.name()),
            Kind::Sign(stray) if !stray.is_ascii_graphic() => {
                return Fault::stray(self.span, stray);
            }
            Kind::Name(_) | Kind::Number { .. } | Kind::Sign(_) => format!("`{written}`"),
            Kind::OverlongName => {
                format!(
                    "a name longer than the limit of {} characters",
                    limits::NAME_LENGTH
                )
            }
        };
        Fault::new(self.span, format!("expected {expected}, found {found}"))
    }
}

/// Cuts code into tokens. `locate` turns an offset in `code` into one in the file.
pub(super) fn tokenize(
    code: &[u8],
    names: &mut Names,
    locate: impl Fn(usize) -> usize,
) -> Vec<Token> {
    let mut tokens = Vec::new();
    let mut rest = text::skip_blanks(code);
    while !rest.is_empty() {
        let (kind, length) = first_token(rest, names);
        let start = code.len() - rest.len();
        let after = text::skip_blanks(&rest[length..]);
        let gap = match kind {
            _ if after.is_empty() || after.len() == rest.len() - length => Gap::None,
            Kind::Name(_) | Kind::Keyword(_) => Gap::Lasting,
            _ => Gap::Vanishing,
        };
        let span = Span::new(locate(start), locate(start + length - 1) + 1);
        tokens.push(Token {
            kind,
            gap,
            depth: 0,
            span,
        });
        rest = after;
    }
    tokens.shrink_to_fit();
    tokens
}

fn first_token(code: &[u8], names: &mut Names) -> (Kind, usize) {
    let digits = code.iter().take_while(|byte| byte.is_ascii_digit()).count();
    if digits > 0 {
        let append = |value: u64, digit: &u8| {
            value
                .saturating_mul(10)
                .saturating_add((digit - b'0').into())
        };
        let value = code[..digits].iter().fold(0, append);
        return (
            Kind::Number {
                value,
                digits: digits.try_into().unwrap_or(u8::MAX),
            },
            digits,
        );
    }
    let word = words::split_word(code).0;
    if word.is_empty() {
        let (sign, length) = words::first_character(code);
        return (Kind::Sign(sign), length);
    }
    (name_kind(&text::decode(word), names), word.len())
}

pub(super) fn name_kind(word: &str, names: &mut Names) -> Kind {
    match Keyword::from_name(word) {
        Some(keyword) => Kind::Keyword(keyword),
        None if word.len() > limits::NAME_LENGTH => Kind::OverlongName,
        None => Kind::Name(names.intern(word)),
    }
}

/// From the first token to the last, where they come from one stretch of the file.
pub(super) fn extent(tokens: &[Token]) -> Option<Span> {
    let first = tokens.first()?.span;
    let last = tokens.last()?.span;
    Some(Span {
        start: first.start,
        end: last.end.max(first.end),
    })
}

//! Stage 1: lines, comments and directives.

use std::borrow::Cow;
use std::ops::Range;

use super::departures;
use super::token::{self, Names, Token};
use crate::diagnostic::Reporter;
use crate::source::{Source, Span};
use crate::text;
use crate::words;

/// What a line is for: code, or one of the comments that act where they stand.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Code,
    Assert,
    Break,
}

#[derive(Clone)]
pub(super) struct Line {
    pub role: Role,
    pub tokens: Vec<Token>,
    pub span: Span,
}

#[derive(Default)]
pub(super) struct File<'a> {
    pub name: &'a [u8],
    pub author: &'a [u8],
    /// The lines that are neither blank nor comments.
    pub lines: Vec<Line>,
    /// What follows the dash of its `;redcode` line.
    pub hill: &'a [u8],
    /// From that line to the next like it, or else to the ends of the file.
    pub extent: Range<usize>,
    /// The line at which a second warrior seems to start.
    pub second_warrior: Option<Span>,
}

pub(super) fn read<'a>(source: &'a Source, names: &mut Names, reporter: &mut Reporter) -> File<'a> {
    let mut file = File {
        extent: 0..source.text.len(),
        ..File::default()
    };
    let mut marked = false;
    // Whether there has been code since a `;name`.
    let mut has_named_code = false;
    let mut rest = source.lines.as_slice();
    while !rest.is_empty() {
        let continued = rest
            .iter()
            .take_while(|&&span| continues(source.slice(span)))
            .count();
        let (pieces, later) = rest.split_at(rest.len().min(continued + 1));
        rest = later;
        departures::check_line(reporter, pieces);
        let line = source.slice(pieces[0]);
        let Some(comment) = text::skip_blanks(line).strip_prefix(b";") else {
            let tokens = tokenize_joined(source, pieces, names);
            if let Some(span) = token::extent(&tokens) {
                has_named_code |= !file.name.is_empty();
                file.lines.push(Line {
                    role: Role::Code,
                    tokens,
                    span,
                });
            }
            continue;
        };
        if is_marker(line) {
            if marked {
                if rest.iter().any(|&span| is_code(source.slice(span))) {
                    file.second_warrior = Some(pieces[0]);
                }
                file.extent.end = pieces[0].range().start;
                break;
            }
            marked = true;
            file.extent.start = pieces[0].range().start;
            let suffix = comment["redcode".len()..].strip_prefix(b"-");
            file.hill = words::split_word(suffix.unwrap_or_default()).0;
            file.lines.clear();
        }
        let (word, argument) = words::split_word(text::skip_blanks(comment));
        let argument = text::skip_blanks(argument);
        let span = pieces[0];
        match word.to_ascii_lowercase().as_slice() {
            b"name" => {
                if has_named_code && file.name.trim_ascii() != argument.trim_ascii() {
                    file.second_warrior.get_or_insert(span);
                }
                file.name = argument;
            }
            b"author" => file.author = argument,
            b"assert" => {
                let start = span.end as usize - argument.len();
                let tokens =
                    token::tokenize(without_comment(argument), names, |offset| start + offset);
                file.lines.push(Line {
                    role: Role::Assert,
                    tokens,
                    span,
                });
            }
            b"break" if argument.is_empty() => file.lines.push(Line {
                role: Role::Break,
                tokens: Vec::new(),
                span,
            }),
            _ => {}
        }
    }
    file
}

fn is_code(line: &[u8]) -> bool {
    !matches!(text::skip_blanks(line), [] | [b';', ..])
}

fn continues(line: &[u8]) -> bool {
    line.ends_with(b"\\") && !line.contains(&b';')
}

/// Whether a line is a `;redcode` marker, which separates a warrior from what surrounds it.
fn is_marker(line: &[u8]) -> bool {
    let comment = text::skip_blanks(line).strip_prefix(b";");
    comment.is_some_and(|comment| {
        words::split_word(comment)
            .0
            .eq_ignore_ascii_case(b"redcode")
    })
}

pub(super) fn without_comment(line: &[u8]) -> &[u8] {
    line.split(|&byte| byte == b';').next().unwrap_or_default()
}

/// Tokenizes lines that backslashes join, even in the middle of a word.
fn tokenize_joined(source: &Source, pieces: &[Span], names: &mut Names) -> Vec<Token> {
    let mut joined = Cow::Borrowed(&[][..]);
    let mut starts = Vec::with_capacity(pieces.len());
    for &piece in pieces {
        let line = source.slice(piece);
        let code = if continues(line) {
            &line[..line.len() - 1]
        } else {
            without_comment(line)
        };
        starts.push(joined.len());
        if pieces.len() == 1 {
            joined = Cow::Borrowed(code);
        } else {
            joined.to_mut().extend(code);
        }
    }
    token::tokenize(&joined, names, |offset| {
        let piece = starts.partition_point(|&start| start <= offset) - 1;
        pieces[piece].start as usize + offset - starts[piece]
    })
}

/// Cuts a stream of warriors before each `;redcode` line but the first.
pub fn split_warriors(stream: &[u8]) -> Vec<Vec<u8>> {
    let source = Source::new(stream);
    let markers = source
        .lines
        .iter()
        .filter(|&&line| is_marker(source.slice(line)));
    let mut warriors = Vec::new();
    let mut start = 0;
    for marker in markers.skip(1) {
        warriors.push(source.text[start..marker.start as usize].to_vec());
        start = marker.start as usize;
    }
    warriors.push(source.text[start..].to_vec());
    warriors
}

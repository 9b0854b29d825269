//! A source file cut into lines, and the map from a program back to it.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::text;

/// A stretch of the source, in bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Self {
        Self {
            start: start as u32,
            end: end as u32,
        }
    }

    pub fn contains(self, inner: Self) -> bool {
        self.start <= inner.start && inner.end <= self.end
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// A file's text, once it has been [normalized](text::normalize).
pub(crate) struct Source {
    pub text: Vec<u8>,
    /// Each line, without its end and without whatever follows a CR or NUL.
    pub lines: Vec<Span>,
    /// Where the first line is cut that has more than blanks after its CR or NUL.
    pub first_cut: Option<Span>,
}

impl Source {
    pub fn new(bytes: &[u8]) -> Self {
        Self::verbatim(text::normalize(bytes))
    }

    /// Text that is taken byte for byte, as pMARS takes a file.
    pub fn verbatim(text: Vec<u8>) -> Self {
        let mut lines = Vec::new();
        let mut start = 0;
        let mut first_cut = None;
        for line in text.split(|&byte| byte == b'\n') {
            let length = line
                .iter()
                .take_while(|byte| !b"\r\0".contains(byte))
                .count();
            lines.push(Span::new(start, start + length));
            if line[length..].iter().any(u8::is_ascii_graphic) {
                first_cut.get_or_insert(Span::new(start + length, start + length));
            }
            start += line.len() + 1;
        }
        Self {
            text,
            lines,
            first_cut,
        }
    }

    pub fn slice(&self, span: Span) -> &[u8] {
        &self.text[span.range()]
    }

    /// The index of the line in which `span` starts.
    pub fn line_of(&self, span: Span) -> usize {
        self.lines.partition_point(|line| line.start <= span.start) - 1
    }

    pub fn quote(&self, span: Span) -> SourceLine {
        const LONGEST: usize = 200;
        let index = self.line_of(span);
        let line = self.slice(self.lines[index]);
        SourceLine {
            number: index + 1,
            text: text::printable(&line[..line.len().min(LONGEST)]),
        }
    }
}

/// One line of a source file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceLine {
    /// Its number in the file, from 1.
    pub number: usize,
    /// Its text, safe to print, and cut short if it is very long.
    pub text: String,
}

/// What a debugger needs to know of a program's source. It is empty for an image.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SourceMap {
    /// The line that gave each instruction.
    pub lines: Vec<SourceLine>,
    /// Each label's offset from the first instruction.
    pub labels: BTreeMap<String, usize>,
    /// The offsets of the instructions marked `;break`.
    pub breakpoints: Vec<usize>,
    /// Where the text of each one-line EQU, or each `.equ`, stands in the [normalized](text::normalize) source.
    pub constants: BTreeMap<String, Range<usize>>,
    /// The [preset](crate::mars::Rules::PRESETS) that its `;redcode-NAME` line names. Such lines
    /// are often wrong.
    pub named_rules: Option<&'static str>,
    /// Whether an `;assert` says that the core has the very size that it was assembled for, which
    /// is better evidence.
    pub asserts_core_size: bool,
    /// Where the warrior stands in the normalized source. Redcode may have a mail's headers before
    /// its `;redcode` line, and a signature after its `END`.
    pub extent: Range<usize>,
    /// In DCoreWars, the MIPS names that the source uses for registers, by number and without `$`.
    pub register_names: BTreeMap<usize, &'static str>,
    /// In DCoreWars, the register that a pseudo-instruction overwrites, by its first word's offset.
    pub scratch: BTreeMap<usize, usize>,
}

//! Taking a line apart, a word or a sign at a time.

use crate::diagnostic::Fault;
use crate::source::{Source, Span};
use crate::{text, words};

/// What is left of a line. Copy it to look ahead.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    pub rest: &'a [u8],
    /// The offset in the file at which `rest` ends.
    end: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(source: &'a Source, line: Span) -> Self {
        Self {
            rest: source.slice(line),
            end: line.end as usize,
        }
    }

    /// For text that is in no file.
    pub fn over(text: &'a [u8]) -> Self {
        Self {
            rest: text,
            end: text.len(),
        }
    }

    pub fn offset(&self) -> usize {
        self.end - self.rest.len()
    }

    pub fn since(&self, start: usize) -> Span {
        Span::new(start, self.offset())
    }

    /// Gives whether there were any.
    pub fn skip_blanks(&mut self) -> bool {
        let before = self.offset();
        self.rest = text::skip_blanks(self.rest);
        self.offset() > before
    }

    /// Skips any mix of blanks and commas, and gives the offset of what follows.
    pub fn skip_separators(&mut self) -> usize {
        self.skip_blanks();
        while self.take(",") {
            self.skip_blanks();
        }
        self.offset()
    }

    pub fn is_at(&self, sign: &str) -> bool {
        self.rest.starts_with(sign.as_bytes())
    }

    /// Takes `sign` if it is next, and gives whether it was.
    pub fn take(&mut self, sign: &str) -> bool {
        let is_next = self.is_at(sign);
        if is_next {
            self.rest = &self.rest[sign.len()..];
        }
        is_next
    }

    /// Takes `sign`, and the blanks around it.
    pub fn require(&mut self, sign: &str) -> Result<(), Fault> {
        self.skip_blanks();
        if !self.take(sign) {
            return Err(self.expected(&format!("`{sign}`")));
        }
        self.skip_blanks();
        Ok(())
    }

    pub fn word(&mut self) -> &'a str {
        let (word, rest) = words::split_word(self.rest);
        self.rest = rest;
        str::from_utf8(word).unwrap_or_default()
    }

    /// A word, which may have a dot in front.
    pub fn mnemonic(&mut self) -> &'a str {
        let start = self.rest;
        self.take(".");
        self.word();
        str::from_utf8(&start[..start.len() - self.rest.len()]).unwrap_or_default()
    }

    pub fn at_end(&self) -> bool {
        matches!(self.rest, [] | [b'#', ..])
    }

    pub fn at_name(&self) -> bool {
        matches!(self.rest, [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..])
    }

    /// Checks that an operand ends here, and does not run into the next, as `1` does in `1.5`.
    pub fn end_operand(&self) -> Result<(), Fault> {
        if self.at_end() || self.is_at(",") || { *self }.skip_blanks() {
            return Ok(());
        }
        let fault = self.expected("a comma or a blank");
        Err(match self.is_at(".") {
            true => fault.help("numbers are whole, and `.` alone is the address of this line"),
            false => fault,
        })
    }

    /// Checks that nothing but a comment is left.
    pub fn finish(&mut self) -> Result<(), Fault> {
        self.skip_separators();
        if self.at_end() {
            Ok(())
        } else {
            Err(self.expected("the end of the line"))
        }
    }

    pub fn expected(&self, what: &str) -> Fault {
        let start = self.offset();
        if self.at_end() {
            return Fault::new(
                Span::new(start, start),
                format!("expected {what}, but the line ends"),
            );
        }
        let (character, width) = words::first_character(self.rest);
        let length = width + words::split_word(&self.rest[width..]).0.len();
        let found = text::decode(&self.rest[..length.min(40)]);
        let fault = Fault::new(
            Span::new(start, start + length),
            format!("expected {what}, found `{found}`"),
        );
        match character {
            _ if character == ';' || self.is_at("//") => fault.help("a comment starts with `#`"),
            _ if character.is_ascii_graphic() => fault,
            _ => Fault::stray(Span::new(start, start + width), character),
        }
    }
}

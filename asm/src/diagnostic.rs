//! Errors and warnings that point at the text their author wrote.

use std::collections::HashSet;
use std::fmt;
use std::ops::Range;

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use crate::source::{Source, Span};
use crate::{SourceMap, limits, text};

/// Whether a diagnostic stops the file from loading.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// The file loads, but perhaps not as its author meant.
    Warning,
    /// The file does not load.
    Error,
}

/// One error or warning. All its text is safe to print.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    severity: Severity,
    message: String,
    help: Option<String>,
    place: Option<Excerpt>,
    /// The statement being assembled, when `place` lies in an EQU that it uses.
    used_at: Option<Excerpt>,
    pmars_warns_too: bool,
}

/// The text that an editor should underline. It never spans lines.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Extent {
    /// The line, from 1.
    pub line: usize,
    /// The characters, from 1. The range is empty where something is missing.
    pub columns: Range<usize>,
}

/// Where a diagnostic points. It keeps its line, so that it can outlive the source.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Excerpt {
    line: usize,
    column: usize,
    /// The column after its last.
    end_column: usize,
    /// The line, or nothing if it is too long to show.
    text: Option<String>,
    /// The bytes of `text` to underline.
    marked: Range<usize>,
}

impl Excerpt {
    fn new(source: &Source, span: Span) -> Self {
        const LONGEST_SHOWN: usize = 2000;
        let index = source.line_of(span);
        let line = source.lines[index];
        let bytes = source.slice(line);
        // The bytes of this line that come before an offset in the file.
        let before = |offset: u32| &bytes[..(offset.min(line.end) - line.start) as usize];
        if bytes.len() > LONGEST_SHOWN {
            return Self {
                line: index + 1,
                column: before(span.start).len() + 1,
                end_column: before(span.end).len() + 1,
                text: None,
                marked: 0..0,
            };
        }

        // Decoding keeps the number of characters but not of bytes, so places are found by counting.
        let is_utf8 = str::from_utf8(bytes).is_ok();
        let starts_character = |byte: &&u8| !is_utf8 || **byte >> 6 != 0b10;
        let start = before(span.start).iter().filter(starts_character).count();
        let end = before(span.end).iter().filter(starts_character).count();
        let keep_tabs = |character| {
            if character == '\t' {
                '\t'
            } else {
                text::harmless(character)
            }
        };
        let shown: String = text::decode(bytes).chars().map(keep_tabs).collect();
        let offset = |characters: usize| shown.chars().take(characters).map(char::len_utf8).sum();
        Self {
            line: index + 1,
            column: start + 1,
            end_column: end + 1,
            marked: offset(start)..offset(end),
            text: Some(shown),
        }
    }

    fn extent(&self) -> Extent {
        Extent {
            line: self.line,
            columns: self.column..self.end_column,
        }
    }

    fn snippet<'a>(
        &'a self,
        file: &'a str,
        mark: Annotation<'a>,
    ) -> Option<Snippet<'a, Annotation<'a>>> {
        Some(
            Snippet::source(self.text.as_ref()?)
                .path(file)
                .line_start(self.line)
                .annotation(mark),
        )
    }
}

impl Diagnostic {
    /// A warning of the file as a whole.
    pub(crate) fn file_warning(message: &str, help: &str) -> Self {
        Self {
            help: Some(help.into()),
            ..Self::of_file(Severity::Warning, message.into())
        }
    }

    fn of_file(severity: Severity, message: String) -> Self {
        Self {
            severity,
            message,
            help: None,
            place: None,
            used_at: None,
            pmars_warns_too: false,
        }
    }

    /// Whether this is an error or a warning.
    pub fn severity(&self) -> Severity {
        self.severity
    }

    /// Whether this is a warning of something that pMARS warns of as well.
    pub fn pmars_warns_too(&self) -> bool {
        self.pmars_warns_too
    }

    /// What is wrong.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// What might put it right.
    pub fn help(&self) -> Option<&str> {
        self.help.as_deref()
    }

    /// The line, from 1, unless the whole file is at fault.
    pub fn line(&self) -> Option<usize> {
        self.place.as_ref().map(|place| place.line)
    }

    /// The column, in characters from 1.
    pub fn column(&self) -> Option<usize> {
        self.place.as_ref().map(|place| place.column)
    }

    /// All the text that is at fault, unless the whole file is.
    ///
    /// ```
    /// let error = ferromars_asm::Loader::rvm().assemble(b"nop\nj nowhere").unwrap_err();
    /// let extent = error.first_error().extent().unwrap();
    /// assert_eq!((extent.line, extent.columns), (2, 3..10));
    /// ```
    pub fn extent(&self) -> Option<Extent> {
        self.place.as_ref().map(Excerpt::extent)
    }

    /// If the fault lies in a constant, the statement that uses it.
    pub fn extent_of_use(&self) -> Option<Extent> {
        self.used_at.as_ref().map(Excerpt::extent)
    }

    /// The number and the text of the line that was being assembled. That is not [`Self::line`] if
    /// the fault lies in an EQU that it uses. A very long line has no text.
    pub fn statement(&self) -> Option<(usize, &str)> {
        let place = self.used_at.as_ref().or(self.place.as_ref())?;
        Some((place.line, place.text.as_deref().unwrap_or_default()))
    }

    /// An error that says something else of the same place.
    pub(crate) fn reworded(&self, message: &str, help: &str) -> LoadError {
        let error = Self {
            message: message.into(),
            help: Some(help.into()),
            ..self.clone()
        };
        LoadError::of(vec![error])
    }

    /// Lays the diagnostic out as rustc would, under the name `file`.
    pub fn render(&self, file: &str, colour: bool) -> String {
        let file = text::printable(file.as_bytes());
        let level = match self.severity {
            Severity::Warning => Level::WARNING,
            Severity::Error => Level::ERROR,
        };
        let mut group = Group::with_title(level.primary_title(&self.message));
        let origin = Origin::path(&file);
        if let Some(place) = &self.place {
            let mark = AnnotationKind::Primary.span(place.marked.clone());
            group = match place.snippet(&file, mark) {
                Some(snippet) => group.element(snippet),
                None => group.element(origin.line(place.line).char_column(place.column)),
            };
        } else {
            group = group.element(origin);
        }
        let used_at = self.used_at.as_ref().and_then(|place| {
            let mark = AnnotationKind::Context.span(place.marked.clone());
            place.snippet(&file, mark.label("used here"))
        });
        let help = self.help.as_ref().map(|help| Level::HELP.message(help));
        let renderer = if colour {
            Renderer::styled()
        } else {
            Renderer::plain()
        };
        renderer.render(&[group.elements(used_at).elements(help)])
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(place) = &self.place {
            write!(f, "line {}, column {}: ", place.line, place.column)?;
        }
        write!(f, "{}", self.message)?;
        if let Some(help) = &self.help {
            write!(f, "; {help}")?;
        }
        Ok(())
    }
}

/// Why a file gave no warrior. It displays as its first error.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", self.first_error())]
pub struct LoadError {
    diagnostics: Vec<Diagnostic>,
    fitting_rules: Option<&'static str>,
    map: Box<SourceMap>,
}

impl LoadError {
    fn of(diagnostics: Vec<Diagnostic>) -> Self {
        Self {
            diagnostics,
            fitting_rules: None,
            map: Box::default(),
        }
    }

    /// The name of a [preset](crate::mars::Rules::PRESETS) under which the file would load.
    pub fn fitting_rules(&self) -> Option<&'static str> {
        self.fitting_rules
    }

    pub(crate) fn with_fitting_rules(mut self, name: Option<&'static str>) -> Self {
        self.fitting_rules = name;
        self
    }

    /// What was learnt of the source in spite of its errors, so that an editor can still offer its
    /// labels and constants. Offsets after a line that is at fault may be out.
    ///
    /// ```
    /// use ferromars_asm::{Loader, mars};
    ///
    /// let loader = Loader::Mars(mars::Assembler::new(mars::Rules::default()));
    /// let error = loader.assemble(b"step equ 4\nmov 0, typo\nbomb dat 0").unwrap_err();
    /// assert_eq!(error.map().labels["bomb"], 1);
    /// assert!(error.map().constants.contains_key("step"));
    /// ```
    pub fn map(&self) -> &SourceMap {
        &self.map
    }

    /// Every error and warning, in the order of the source.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// The first diagnostic that is an error.
    pub fn first_error(&self) -> &Diagnostic {
        &self.diagnostics[self.first_error_index()]
    }

    fn first_error_index(&self) -> usize {
        let is_error = |diagnostic: &Diagnostic| diagnostic.severity == Severity::Error;
        self.diagnostics
            .iter()
            .position(is_error)
            .expect("a load error holds an error")
    }

    /// A fault of the file as a whole.
    pub(crate) fn new(message: impl fmt::Display) -> Self {
        let message = shortened(&message.to_string());
        let error = Diagnostic::of_file(Severity::Error, message);
        Self::of(vec![error])
    }

    pub(crate) fn with_help(mut self, help: String) -> Self {
        let index = self.first_error_index();
        self.diagnostics[index].help = Some(help);
        self
    }
}

impl From<std::io::Error> for LoadError {
    fn from(error: std::io::Error) -> Self {
        Self::new(format!("cannot read the file: {error}"))
    }
}

/// A problem found in a source, before it is known how severe it is.
#[derive(Debug)]
pub(crate) struct Fault {
    pub span: Span,
    pub message: String,
    pub help: Option<String>,
    pmars_warns_too: bool,
}

impl Fault {
    pub fn new(span: Span, message: impl Into<String>) -> Self {
        Self {
            span,
            message: message.into(),
            help: None,
            pmars_warns_too: false,
        }
    }

    /// Marks a warning that pMARS gives as well.
    pub fn shared_with_pmars(self) -> Self {
        Self {
            pmars_warns_too: true,
            ..self
        }
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self {
            help: Some(help.into()),
            ..self
        }
    }

    pub fn suggest(self, name: Option<&str>) -> Self {
        match name {
            Some(name) => self.help(format!("did you mean `{name}`?")),
            None => self,
        }
    }

    /// A character that has no meaning in code.
    pub fn stray(span: Span, character: char) -> Self {
        let message = format!(
            "unexpected character `{character}` (U+{:04X})",
            u32::from(character)
        );
        match character {
            '\u{2010}'..='\u{2015}' | '\u{2212}' => {
                Self::new(span, message).help("this is a typographic dash; type a plain minus, `-`")
            }
            _ => Self::new(span, message),
        }
    }
}

/// Collects the diagnostics of one source, each once however often a loop repeats it.
pub(crate) struct Reporter<'a> {
    source: &'a Source,
    diagnostics: Vec<Diagnostic>,
    /// The spans that have been reported, and whether as errors.
    seen: HashSet<(Span, bool)>,
    errors: usize,
    warnings: usize,
    /// See [`Assembly::departures`](crate::Assembly::departures).
    pub departures: Vec<Diagnostic>,
    /// The statement now being assembled.
    pub statement: Span,
}

impl<'a> Reporter<'a> {
    pub fn new(source: &'a Source) -> Self {
        Self {
            source,
            diagnostics: Vec::new(),
            seen: HashSet::new(),
            errors: 0,
            warnings: 0,
            departures: Vec::new(),
            statement: Span::default(),
        }
    }

    pub fn error(&mut self, fault: Fault) {
        if self.errors < limits::DIAGNOSTICS && self.seen.insert((fault.span, true)) {
            self.errors += 1;
            self.add(Severity::Error, fault);
        }
    }

    pub fn warning(&mut self, fault: Fault) {
        if self.warnings < limits::DIAGNOSTICS && self.seen.insert((fault.span, false)) {
            self.warnings += 1;
            self.add(Severity::Warning, fault);
        }
    }

    /// Warns of the file as a whole.
    pub fn file_warning(&mut self, message: String) {
        self.diagnostics
            .push(Diagnostic::of_file(Severity::Warning, message));
    }

    /// Warns that the source has no instructions.
    pub fn no_instructions(&mut self) {
        self.diagnostics.push(Diagnostic {
            pmars_warns_too: true,
            ..Diagnostic::of_file(Severity::Warning, "there are no instructions".into())
        });
    }

    /// Notes a place that pMARS would refuse, or read otherwise.
    pub fn departure(&mut self, fault: Fault) {
        if self.departures.len() < limits::DIAGNOSTICS {
            let departure = self.diagnostic(Severity::Warning, fault);
            if !self.departures.contains(&departure) {
                self.departures.push(departure);
            }
        }
    }

    /// How many of the warnings so far pMARS gives as well.
    pub fn pmars_warnings(&self) -> usize {
        let warnings = self.diagnostics.iter();
        warnings.filter(|found| found.pmars_warns_too).count()
    }

    /// Forgets the warnings so far, when an error is about to sum them up.
    pub fn drop_warnings(&mut self) {
        self.diagnostics
            .retain(|found| found.severity == Severity::Error);
    }

    /// Warns of the first line that has lost some text to a CR or a NUL in its middle.
    fn warn_of_cut_line(&mut self) {
        if let Some(span) = self.source.first_cut {
            let message = "a stray CR or NUL ends this line here, so the rest of it is dropped";
            self.warning(Fault::new(span, message));
        }
    }

    pub fn has_errors(&self) -> bool {
        self.errors > 0
    }

    /// Whether further errors would go unreported.
    pub fn is_full(&self) -> bool {
        self.errors >= limits::DIAGNOSTICS
    }

    fn add(&mut self, severity: Severity, fault: Fault) {
        self.diagnostics.push(self.diagnostic(severity, fault));
    }

    fn diagnostic(&self, severity: Severity, fault: Fault) -> Diagnostic {
        let elsewhere = self.statement != Span::default() && !self.statement.contains(fault.span);
        Diagnostic {
            severity,
            message: shortened(&fault.message),
            help: fault.help.as_deref().map(shortened),
            place: Some(Excerpt::new(self.source, fault.span)),
            used_at: elsewhere.then(|| Excerpt::new(self.source, self.statement)),
            pmars_warns_too: fault.pmars_warns_too,
        }
    }

    /// The warnings, or if there was an error, everything and the `map`.
    pub fn finish(mut self, map: &SourceMap) -> Result<Vec<Diagnostic>, LoadError> {
        self.statement = Span::default();
        self.warn_of_cut_line();
        self.diagnostics
            .sort_by_key(|found| (found.line().is_none(), found.line(), found.column()));
        match self.errors {
            0 => Ok(self.diagnostics),
            _ => Err(LoadError {
                map: map.clone().into(),
                ..LoadError::of(self.diagnostics)
            }),
        }
    }
}

/// Messages quote the source, which may hold anything at any length.
fn shortened(message: &str) -> String {
    message.chars().take(400).map(text::harmless).collect()
}

/// The candidate that `typo` most likely stands for.
pub(crate) fn closest<'a>(
    typo: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    // These bounds keep a hostile file from making suggestions slow.
    const LONGEST: usize = 32;
    const MOST_CANDIDATES: usize = 2000;
    if typo.len() > LONGEST {
        return None;
    }
    let typo = typo.to_ascii_lowercase();
    let tolerance = typo.len().div_ceil(4);
    let mut best = None;
    let mut best_distance = tolerance + 1;
    for candidate in candidates.into_iter().take(MOST_CANDIDATES) {
        if candidate.len().abs_diff(typo.len()) > tolerance {
            continue;
        }
        let distance = strsim::osa_distance(&typo, &candidate.to_ascii_lowercase());
        if distance < best_distance {
            best = Some(candidate);
            best_distance = distance;
        }
    }
    best
}

//! The regions of an author's source that are to stay as they are.

use std::str::FromStr;

use serde::Serialize;

use super::outline::{Outline, Span, lines, words};
use crate::Error;

/// Some lines of a source. Parse it from `FIRST..NEXT`, which is from one label's line up to but not
/// including another's, and may leave out either; or from the name of one label or one EQU.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Region {
    first: String,
    next: Option<String>,
}

impl FromStr for Region {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let (first, next) = text.split_once("..").unzip();
        let region = Self {
            first: first.unwrap_or(text).trim().into(),
            next: next.map(|next| next.trim().into()),
        };
        match region.first.is_empty() && region.next.as_ref().is_none_or(String::is_empty) {
            true => Err(Error::Usage(
                "expected a name, FIRST..NEXT, FIRST.. or ..NEXT".into(),
            )),
            false => Ok(region),
        }
    }
}

impl Region {
    /// Its bytes of a `text`, or why there are none.
    fn span(&self, text: &[u8], outline: &Outline) -> Result<Span, String> {
        let line_of = |name: &String| {
            let constants = outline.constants.iter().map(|constant| &constant.name);
            let mut names = outline.labels.iter().chain(constants);
            let found = names.find(|&span| text[span.clone()] == *name.as_bytes());
            let found = found.ok_or_else(|| format!("it has no label or EQU named `{name}`"))?;
            let line = lines(text).into_iter().find(|it| it.contains(&found.start));
            Ok::<_, String>(line.unwrap_or_default())
        };
        let start = match self.first.is_empty() {
            true => 0,
            false => line_of(&self.first)?.start,
        };
        let end = match &self.next {
            Some(next) if next.is_empty() => text.len(),
            Some(next) => line_of(next)?.start,
            None if outline.constants.iter().any(|it| it.line.start == start) => start + 1,
            // A label may stand on a line of its own.
            None => {
                let mut lines = outline.statements.iter().map(|it| it.line.end);
                lines.find(|&end| end > start).unwrap_or(text.len())
            }
        };
        match (start < end, &self.next) {
            (false, Some(next)) => Err(format!("`{}` does not come before `{next}`", self.first)),
            _ => Ok(start..end),
        }
    }
}

/// The outline of what may change: the statements outside the `regions`, and the constants that are
/// neither named nor used by anything frozen.
pub(super) fn thawed(text: &[u8], regions: &[Region]) -> Result<Outline, String> {
    let mut outline = Outline::new(text);
    let spans = regions.iter().map(|region| region.span(text, &outline));
    let spans: Vec<_> = spans.collect::<Result<_, _>>()?;
    let is_frozen = |line: &Span| spans.iter().any(|span| span.contains(&line.start));
    outline.statements.retain(|it| !is_frozen(&it.line));

    // A range may well take in the EQUs at the top of the file, which belong to what uses them.
    let is_an_equ = |line: &Span| outline.constants.iter().any(|it| it.line == *line);
    let frozen = lines(text).into_iter();
    let frozen = frozen.filter(|line| is_frozen(line) && !is_an_equ(line));
    let code = frozen.filter_map(|line| text[line].split(|&byte| byte == b';').next());
    let mut names: Vec<_> = code.flat_map(words).collect();
    names.extend(
        regions
            .iter()
            .filter(|it| it.next.is_none())
            .map(|it| it.first.as_bytes()),
    );
    while let Some(name) = names.pop() {
        for constant in outline
            .constants
            .extract_if(.., |it| text[it.name.clone()] == *name)
        {
            names.extend(words(&text[constant.value]));
        }
    }
    Ok(outline)
}

#[test]
fn frozen_lines_keep_the_constants_that_they_rest_on() {
    let text = b"base equ 1\nfar equ base*2\nstep equ 3\nboot jmp far\nloop\n add #step, 1\nlast dat 0, 0\n";
    let free = |regions: &[&str]| {
        let regions: Vec<_> = regions.iter().map(|it| it.parse().unwrap()).collect();
        let outline = thawed(text, &regions)?;
        let constants = outline.constants.iter().map(|it| &it.name);
        let spans = constants.chain(outline.statements.iter().map(|it| &it.operation));
        let names = spans.map(|span| str::from_utf8(&text[span.clone()]).unwrap());
        Ok::<_, String>(names.collect::<Vec<_>>().join(" "))
    };
    assert_eq!(free(&["..loop", "last.."]).unwrap(), "step add");
    assert_eq!(free(&["loop"]).unwrap(), "base far jmp dat");
    assert_eq!(free(&["far"]).unwrap(), "step jmp add dat");
    assert!(
        free(&["last..boot"])
            .unwrap_err()
            .contains("does not come before")
    );
    assert!(free(&["lop"]).unwrap_err().contains("`lop`"));
}

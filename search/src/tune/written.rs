//! Writing constants that were given from outside into the source itself.

use ferromars_asm::{Assembly, Language, Loader, text};

use crate::Error;

/// A `source` with the constants that `loader` defines written into it, unless it does not assemble
/// with them.
///
/// # Errors
/// If no such edit gives the same warrior.
pub(crate) fn standing_alone(loader: &Loader, source: &[u8]) -> Result<Option<Vec<u8>>, Error> {
    let Ok(wanted) = loader.assemble(source) else {
        return Ok(None);
    };
    let constants = &wanted.map.constants;
    let normalized = text::normalize(source);
    let line_end = if normalized.contains(&b'\r') {
        "\r\n"
    } else {
        "\n"
    };
    let mut changes = Vec::new();
    let mut additions = String::new();
    for (name, value) in loader.definitions() {
        let Some(place) = constants.get(name) else {
            additions += &match loader.language() {
                Language::Mars => format!("{name} equ {value}{line_end}"),
                Language::Rvm => format!(".equ {name}, {value}{line_end}"),
            };
            continue;
        };
        let mut others = constants.iter().filter(|&(other, _)| other != name);
        if let Some((other, _)) = others.find(|&(_, theirs)| theirs == place) {
            let cause = format!("`{name}` and `{other}` share one EQU; give each its own");
            return Err(Error::Unwritable(cause));
        }
        changes.push((place.clone(), value.clone()));
    }
    if !additions.is_empty() {
        let place = top_of_code(&normalized, &wanted);
        changes.push((place..place, additions));
    }

    let edited = text::edit(source, changes);
    match loader.clone().without_definitions().assemble(&edited) {
        Ok(again) if again.warrior == wanted.warrior => Ok(Some(edited)),
        _ => Err(Error::Unwritable(
            "it would then be another warrior; give each constant one EQU of one line".into(),
        )),
    }
}

/// Where the first line of a warrior starts that is no mere comment.
fn top_of_code(text: &[u8], assembly: &Assembly) -> usize {
    let start = assembly.map.extent.start;
    let is_comment = |line: &&[u8]| {
        let line = text::decode(line).trim().to_ascii_lowercase();
        // An assertion may use a constant.
        (line.starts_with([';', '#']) || line.is_empty()) && !line.contains("assert")
    };
    let lines = text[start..].split_inclusive(|&byte| byte == b'\n');
    start + lines.take_while(is_comment).map(<[u8]>::len).sum::<usize>()
}

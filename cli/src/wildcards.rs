//! Expanding the wildcards of a command line, as Windows's shells do not.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::{Arg, ArgMatches, Command};
use ferromars_league::wildcards;

/// Expands those `words` that the `command` has taken for paths, so a title or a pattern of constants
/// keeps its `*` and `?`. An option is repeated for each of its files.
pub fn expand(words: &[OsString], command: &Command, parsed: &ArgMatches) -> Result<Vec<OsString>> {
    if let Some((name, below)) = parsed.subcommand() {
        return expand(
            words,
            command.find_subcommand(name).unwrap_or(command),
            below,
        );
    }
    let has = |argument: &Arg, value: &Path| {
        let paths = parsed.try_get_many::<PathBuf>(argument.get_id().as_str());
        paths.into_iter().flatten().flatten().any(|it| it == value)
    };
    let mut expanded = Vec::new();
    let mut words = words.iter();
    while let Some(word) = words.next() {
        let Some((option, attached)) = option_in(word, command) else {
            match command.get_arguments().any(|it| has(it, word.as_ref())) {
                true => expanded.extend(files(word.as_ref())?),
                false => expanded.push(word.clone()),
            }
            continue;
        };
        let separate = attached.is_none().then(|| words.next()).flatten();
        match attached.or(separate.map(Path::new)) {
            Some(value) if has(option, value) => {
                let flag = format!("--{}", option.get_long().unwrap_or_default());
                expanded.extend(files(value)?.flat_map(|file| [flag.clone().into(), file]));
            }
            _ => expanded.extend([word].into_iter().chain(separate).cloned()),
        }
    }
    Ok(expanded)
}

/// The option that a word names, if that needs a value, and what follows any `=` in the word.
fn option_in<'a>(word: &'a OsString, command: &'a Command) -> Option<(&'a Arg, Option<&'a Path>)> {
    let word = word.to_str()?;
    let (flag, value) = word.split_once('=').unzip();
    let flag = flag.unwrap_or(word);
    let is_named = |option: &&Arg| {
        let long = option.get_long().map(|long| format!("--{long}"));
        let short = option.get_short().map(|short| format!("-{short}"));
        let needs_a_value = option.get_action().takes_values() && !option.is_require_equals_set();
        needs_a_value && [long, short].contains(&Some(flag.into()))
    };
    Some((
        command.get_arguments().find(is_named)?,
        value.map(Path::new),
    ))
}

fn files(pattern: &Path) -> Result<impl Iterator<Item = OsString>> {
    Ok(wildcards::expand(pattern)?.into_iter().map(as_no_option))
}

/// A file whose name starts with a dash must not pass for an option.
pub fn as_no_option(path: PathBuf) -> OsString {
    match path.as_os_str().as_encoded_bytes() {
        [b'-', _, ..] => Path::new(".").join(path).into(),
        _ => path.into(),
    }
}

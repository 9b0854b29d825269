//! `ferromars asm`

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use ferromars_asm::text::{self, counted};
use ferromars_asm::{Assembly, Language, Loader};
use ferromars_league::search::Found;
use ferromars_league::{Entry, Options, file};

use crate::failure::usage;
use crate::loading;
use crate::options::RuleOptions;
use crate::output::{self, messages};

#[derive(clap::Args)]
pub struct Arguments {
    /// A source file or an image; with --check, any files and folders
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Write an image (.rci or .dcw) instead of printing the listing
    #[arg(short, long, value_name = "IMAGE")]
    output: Option<PathBuf>,
    /// Assemble each file, and check its round trip through image and text
    #[arg(long, conflicts_with = "output")]
    check: bool,
    #[command(flatten)]
    rules: RuleOptions,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let options = arguments.rules.to_options()?;
    let entries = Entry::all(&arguments.paths);
    if arguments.check {
        return check(&entries, &options);
    }
    let [entry] = entries.as_slice() else {
        return Err(usage("asm takes one file; add --check to check several"));
    };
    let setup = loading::setup(&options, &entries, 2)?;
    let assembly = loading::load(entry, setup.loader())?;
    messages::diagnostics(&entry.file(), &assembly.departures);
    let Some(image) = &arguments.output else {
        return output::print(|out| write_listing(out, &assembly));
    };
    file::check_destination_spares_sources(image, &entries)?;
    file::write(image, &assembly.warrior.to_image())?;
    warn_if_unreadable(image, assembly.warrior.language());
    Ok(())
}

/// Only its name shows that a file is a DCoreWars image, and the name also chooses the machine.
fn warn_if_unreadable(image: &Path, language: Language) {
    let wanted = language.image_extension();
    let is_readable = match language {
        Language::Mars => Language::of_path(image) != Some(Language::Rvm),
        Language::Rvm => image
            .extension()
            .is_some_and(|found| found.eq_ignore_ascii_case(wanted)),
    };
    if !is_readable && image.is_file() {
        let name = file::name(image);
        messages::warning(format_args!(
            "{name} can be read back only under the extension .{wanted}"
        ));
    }
}

fn check(entries: &[Entry], options: &Options) -> Result<()> {
    // An image beside its source is checked too.
    let files = loading::noted(Found::search(entries, options.machine)?);
    let setup = loading::setup(options, &files, 2)?;
    let passed = files
        .iter()
        .filter(|file| passes(file, setup.loader()))
        .count();
    let failed = files.len() - passed;
    output::print(|out| writeln!(out, "{passed} passed, {failed} failed"))?;
    if failed > 0 {
        bail!("{} did not pass", counted(failed, "file"));
    }
    Ok(())
}

/// Whether a file assembles to some code, and survives its round trip. If not, it says why.
fn passes(entry: &Entry, loader: &Loader) -> bool {
    let loaded = entry.load(loader);
    if loaded
        .as_ref()
        .is_ok_and(|assembly| assembly.warrior.length() == 0)
    {
        messages::error(format_args!("{} has no instructions", entry.file()));
        return false;
    }
    let Ok(assembly) = loading::shown(&entry.file(), loaded) else {
        return false;
    };
    messages::diagnostics(&entry.file(), &assembly.departures);
    let round_trip = loader.check_round_trip(&assembly.warrior);
    if let Err(error) = &round_trip {
        messages::diagnostics(&entry.file(), error.diagnostics());
    }
    round_trip.is_ok()
}

/// Each instruction, beside the line that gave it.
pub fn write_listing(out: &mut dyn Write, assembly: &Assembly) -> io::Result<()> {
    let warrior = &assembly.warrior;
    let name = text::printable(warrior.name());
    let author = text::printable(warrior.author());
    write!(
        out,
        "{name} by {author}: {}",
        counted(warrior.length(), "instruction")
    )?;
    if let Some(program) = warrior.as_redcode() {
        write!(out, ", starting at {}", program.start())?;
        if let Some(pin) = program.pin() {
            write!(out, ", PIN {pin}")?;
        }
    }
    writeln!(out, "\n")?;

    let instructions = warrior.listing();
    let width = instructions.iter().map(String::len).max().unwrap_or(0);
    for (offset, instruction) in instructions.iter().enumerate() {
        let line = format!(
            "{offset:4}  {instruction:width$}  {}",
            origin(assembly, offset)
        );
        writeln!(out, "{}", line.trim_end())?;
    }
    Ok(())
}

/// The line that gave an instruction. The later words of one DCoreWars line do not repeat it.
fn origin(assembly: &Assembly, offset: usize) -> String {
    let map = &assembly.map;
    let Some(line) = map.lines.get(offset) else {
        return String::new();
    };
    let is_later_word = assembly.warrior.language() == Language::Rvm
        && offset > 0
        && map.lines[offset - 1] == *line;
    if !is_later_word {
        return format!("{:4} | {}", line.number, line.text);
    }
    match map.scratch.get(&(offset - 1)) {
        Some(register) => format!("     |   (overwrites ${register}, its scratch register)"),
        None => "     |".into(),
    }
}

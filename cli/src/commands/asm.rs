//! `ferromars asm`

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use ferromars_asm::{Assembly, Warrior, text};

use crate::entrants::{self, file_name};
use crate::failure::usage;
use crate::options::{MatchOptions, RuleOptions, Seat};
use crate::output::{self, counted, file, messages};
use crate::settings::Settings;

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
    let options = MatchOptions {
        rules: arguments.rules.clone(),
        ..MatchOptions::default()
    };
    if arguments.check {
        return check(&arguments.paths, &options);
    }
    let [path] = arguments.paths.as_slice() else {
        return Err(usage("asm takes one file; add --check to check several"));
    };
    let settings = Settings::new(&options, &[path], 2)?;
    let assembly = entrants::load(settings.loader(), path)?;
    match &arguments.output {
        Some(image) => write_image(&assembly.warrior, image, path),
        None => output::print(|out| write_listing(out, &assembly)),
    }
}

fn write_image(warrior: &Warrior, image: &Path, source: &Path) -> Result<()> {
    file::check_destination(image, &[source])?;
    file::check_spares_sources(image)?;
    file::write(image, &warrior.to_image())
}

fn check(paths: &[PathBuf], options: &MatchOptions) -> Result<()> {
    let files = entrants::search(&Seat::unnamed(paths), options)?;
    let settings = Settings::new(options, &files, 2)?;
    let passes = |Seat { path, .. }: &&Seat| {
        let Ok(assembly) = entrants::load(settings.loader(), path) else {
            return false;
        };
        let round_trip = settings.loader().check_round_trip(&assembly.warrior);
        round_trip
            .inspect_err(|error| messages::errors(&file_name(path), error))
            .is_ok()
    };
    let passed = files.iter().filter(passes).count();
    let failed = files.len() - passed;
    output::print(|out| writeln!(out, "{passed} passed, {failed} failed"))?;
    if failed > 0 {
        bail!("{} did not pass", counted(failed, "file"));
    }
    Ok(())
}

/// Each instruction, beside the line that gave it.
pub fn write_listing(
    out: &mut dyn Write,
    Assembly { warrior, map, .. }: &Assembly,
) -> io::Result<()> {
    let (name, author) = (
        text::printable(warrior.name()),
        text::printable(warrior.author()),
    );
    write!(
        out,
        "{name} by {author}: {}",
        counted(warrior.length(), "instruction")
    )?;
    let instructions: Vec<_> = match warrior {
        Warrior::Mars(program) => {
            write!(out, ", starting at {}", program.start())?;
            program
                .pin()
                .iter()
                .try_for_each(|pin| write!(out, ", PIN {pin}"))?;
            program
                .code()
                .iter()
                .map(|instruction| instruction.to_text(program.core_size()))
                .collect()
        }
        Warrior::Rvm(program) => program
            .words()
            .iter()
            .map(|word| format!("{:08x}  {word}", word.0))
            .collect(),
    };
    writeln!(out, "\n")?;
    let width = instructions.iter().map(String::len).max().unwrap_or(0);
    for (offset, instruction) in instructions.iter().enumerate() {
        match map.lines.get(offset) {
            Some(line) => writeln!(
                out,
                "{offset:4}  {instruction:width$}  {:4} | {}",
                line.number,
                line.text.trim_end()
            ),
            None => writeln!(out, "{offset:4}  {instruction}"),
        }?;
    }
    Ok(())
}

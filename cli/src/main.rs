//! The `ferromars` command.

mod class;
mod commands;
mod failure;
mod help;
mod interrupt;
mod loading;
mod options;
mod output;
mod running;
mod searching;
mod viewer;
mod wildcards;

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use clap::{FromArgMatches, Parser};

/// A fast, exact Core War engine, for ICWS'94 Redcode and for DCoreWars.
///
/// The files choose the machine: .red, .redcode, .rc and .rci for the MARS; .war and .dcw for the RVM.
#[derive(Parser)]
#[command(name = "ferromars", version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

fn main() -> ExitCode {
    let arguments: Vec<OsString> = std::env::args_os().collect();
    // pMARS's options are not clap's, so they never pass through it.
    match arguments.as_slice() {
        [program, rest @ ..] if is_named_pmars(program.as_ref()) => commands::pmars::run(rest),
        [_, command, rest @ ..] if command == "pmars" => commands::pmars::run(rest),
        _ => match parse(&arguments).and_then(|cli| cli.command.run()) {
            Ok(code) => code,
            Err(error) => failure::report(&error),
        },
    }
}

/// Exits after bad usage, or after printing help.
fn parse(arguments: &[OsString]) -> Result<Cli> {
    let mut command = help::command();
    let parsed = command.try_get_matches_from_mut(arguments);
    let mut matches = parsed.unwrap_or_else(|error| error.exit());
    if cfg!(windows) {
        let expanded = wildcards::expand(arguments, &command, &matches)?;
        matches = command.get_matches_from(expanded);
    }
    Ok(Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit()))
}

/// pMARS's builds have names such as `pmars-server`, `pmarsv` and `PMARS.EXE`.
fn is_named_pmars(program: &Path) -> bool {
    let name = program.file_name().unwrap_or_default().to_string_lossy();
    name.to_ascii_lowercase().starts_with("pmars")
}

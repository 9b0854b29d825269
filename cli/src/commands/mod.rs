//! One module for each command.

mod asm;
mod battle;
mod bench;
mod corpus;
mod disasm;
mod evolve;
mod explain;
mod hill;
mod manual;
pub mod pmars;
mod score;
mod steps;
mod tournament;
mod tune;
mod watch;

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::Result;
use clap::Subcommand;

#[derive(Subcommand)]
pub enum Command {
    /// Play one match: a solo run, a duel or a melee
    Battle(battle::Arguments),
    /// Rank warriors by a round robin; with no path, the built-in corpus
    Tournament(tournament::Arguments),
    /// Score warriors against a benchmark, with a margin of error
    Score(score::Arguments),
    /// Say why a warrior loses, against whom, and which of its lines run
    Explain(explain::Arguments),
    /// Search for the best numbers and code for a warrior's constants
    Tune(tune::Arguments),
    /// List good steps for bombing, scanning and imps
    Steps(steps::Arguments),
    /// Breed a Redcode warrior, from the classic strategies, from your own or from nothing
    Evolve(evolve::Arguments),
    /// Keep a king-of-the-hill
    #[command(subcommand)]
    Hill(hill::Command),
    /// See a battle, and debug it forwards and backwards
    Watch(watch::Arguments),
    /// Assemble a warrior, or check that warriors assemble
    Asm(asm::Arguments),
    /// Print source that assembles to the same image
    Disasm(disasm::Arguments),
    /// List the built-in warriors, print one, or copy them to a folder
    Corpus(corpus::Arguments),
    /// Time the engine, or race it against another build or simulator
    Bench(bench::Arguments),
    /// Print a script that completes these commands in a shell
    Completions { shell: clap_complete::Shell },
    /// Print the manual page
    Man,
    /// Act as pMARS 0.9.4, with its options and its output
    Pmars {
        /// See `ferromars pmars --help`
        #[arg(allow_hyphen_values = true)]
        arguments: Vec<OsString>,
    },
}

impl Command {
    pub fn run(self) -> Result<ExitCode> {
        match self {
            Self::Battle(arguments) => battle::run(&arguments)?,
            Self::Tournament(arguments) => tournament::run(&arguments)?,
            Self::Score(arguments) => score::run(&arguments)?,
            Self::Explain(arguments) => explain::run(&arguments)?,
            Self::Steps(arguments) => steps::run(&arguments)?,
            Self::Tune(arguments) => tune::run(&arguments)?,
            Self::Evolve(arguments) => evolve::run(&arguments)?,
            Self::Hill(command) => hill::run(&command)?,
            Self::Asm(arguments) => asm::run(&arguments)?,
            Self::Disasm(arguments) => disasm::run(&arguments)?,
            Self::Corpus(arguments) => corpus::run(&arguments)?,
            Self::Bench(arguments) => bench::run(&arguments)?,
            Self::Completions { shell } => manual::completions(shell)?,
            Self::Man => manual::man_page()?,
            // These two have exit codes of their own.
            Self::Watch(arguments) => return watch::run(&arguments),
            Self::Pmars { arguments } => return Ok(pmars::run(&arguments)),
        }
        Ok(ExitCode::SUCCESS)
    }
}

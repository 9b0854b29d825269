//! The report of a move, and the shared standard output.

use std::io::{self, Write};
use std::os::fd::AsFd;
use std::time::Duration;

use anyhow::{Context, Result, bail};

use super::board::{Board, Outcome, Side};
use super::{Stop, wire};
use crate::sys::{Semaphore, Signals, Wait};

/// The report of the move that led to `board`, in a match of the child numbered `child`.
pub fn report(child: usize, match_number: u32, board: Board) -> String {
    let mover = if board.to_move() == Side::Parent {
        format!("Ch{child}")
    } else {
        "Parent".into()
    };
    let verdict = match board.outcome() {
        Some(Outcome::Win(_)) => format!("Win by {mover}\n"),
        Some(Outcome::Draw) => "Draw\n".into(),
        None => String::new(),
    };
    format!(
        "Match {match_number} : Ch{child} Vs Parent\nMove {} by {mover}\n{board}{verdict}\n",
        board.moves_made()
    )
}

/// Prints a report while no other player can. Every wait here gives way to a signal.
pub fn print(report: &str, turn_to_print: &Semaphore, signals: &Signals) -> Result<()> {
    let _turn = loop {
        match turn_to_print.lock(Duration::from_millis(100))? {
            Some(turn) => break turn,
            None => wire::check(signals)?,
        }
    };
    let mut out = io::stdout().lock();
    wire::wait(&[Wait::Writable(out.as_fd())], signals)?;
    match out.write_all(report.as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => bail!(Stop::NoReader),
        outcome => outcome.context("cannot write to standard output"),
    }
}

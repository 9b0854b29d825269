//! The parent: it forks three children, and answers whichever has moved.

use std::fs::File;
use std::os::unix::process::parent_id;

use anyhow::{Context, Result};

use super::board::{Board, Outcome, Side};
use super::child::{Child, Output};
use super::policy::Policy;
use super::report::{self, report};
use super::wire::{self, Wire};
use super::{Options, Stop, fail};
use crate::random::Random;
use crate::say;
use crate::sys::{self, Semaphore, Signals};

const CHILDREN: usize = 3;

/// The parent's view of one child.
struct Opponent {
    number: usize,
    process: sys::Child,
    /// Closed once the child has played its matches, or has failed to.
    wire: Option<Wire>,
    board: Board,
    parent_wins: u32,
    draws: u32,
    child_wins: u32,
}

impl Opponent {
    fn matches_played(&self) -> u32 {
        self.parent_wins + self.draws + self.child_wins
    }
}

struct Parent<'a> {
    options: &'a Options,
    signals: &'a Signals,
    turn_to_print: Option<&'a Semaphore>,
    policy: Policy,
}

/// Gives the exit code.
pub fn run(options: &Options) -> Result<u8> {
    // With these held back, every way out but SIGKILL removes the semaphore.
    let signals = Signals::block(Signals::heeded())?;
    let semaphore = options
        .stdout
        .then(Semaphore::create)
        .transpose()
        .context("cannot make a semaphore")?;
    let mut parent = Parent {
        options,
        signals: &signals,
        turn_to_print: semaphore.as_ref(),
        policy: Policy::new(options.goal),
    };
    let mut random = Random::new(options.seed)?;
    let mut opponents = Vec::new();
    for number in 1..=CHILDREN {
        let opponent = parent.fork_child(number, random.split(), &mut opponents)?;
        opponents.push(opponent);
    }
    parent.play_all(&mut opponents)?;
    parent.reap(opponents)
}

impl Parent<'_> {
    fn fork_child(
        &self,
        number: usize,
        random: Random,
        siblings: &mut Vec<Opponent>,
    ) -> Result<Opponent> {
        let name = format!("ch{number}games");
        let output = match self.turn_to_print {
            Some(semaphore) => Output::Shared(semaphore),
            None => Output::File(
                File::create(&name).with_context(|| format!("cannot write {name}"))?,
                name,
            ),
        };
        let (ours, theirs) = Wire::pair()?;
        let mut wire = Some(ours);
        let parent = std::process::id();
        let child = Child {
            number,
            wire: theirs,
            output,
            random,
            signals: self.signals,
        };
        let process = sys::Child::fork(|| {
            // While a child holds any of the parent's ends, the parent's death goes unseen.
            wire = None;
            siblings.clear();
            let outcome = child.play(self.options.matches);
            if let Some(semaphore) = self.turn_to_print
                && outcome.is_err()
                && is_orphan(parent, &outcome)
            {
                _ = semaphore.remove();
                return 1;
            }
            outcome.map_or_else(|error| fail(&format!("Ch{number}"), &error), |()| 0)
        })?;
        if self.options.matches == 0 {
            wire = None;
        }
        Ok(Opponent {
            number,
            process,
            wire,
            board: Board::default(),
            parent_wins: 0,
            draws: 0,
            child_wins: 0,
        })
    }

    fn play_all(&mut self, opponents: &mut [Opponent]) -> Result<()> {
        loop {
            let waits: Vec<_> = opponents
                .iter()
                .filter_map(|opponent| opponent.wire.as_ref())
                .map(Wire::has_mail)
                .collect();
            if waits.is_empty() {
                return Ok(());
            }
            let ready = wire::wait(&waits, self.signals)?;
            let playing = opponents
                .iter_mut()
                .filter(|opponent| opponent.wire.is_some());
            for (opponent, _) in playing.zip(ready).filter(|&(_, has_moved)| has_moved) {
                self.answer(opponent)?;
            }
        }
    }

    /// Takes one child's move and replies. A child that fails is dropped, and the rest play on.
    fn answer(&mut self, opponent: &mut Opponent) -> Result<()> {
        let Some(mut wire) = opponent.wire.take() else {
            return Ok(());
        };
        let mut board = match wire.receive(opponent.board) {
            Ok(board) => board,
            Err(error) => {
                fail(&format!("Ch{}", opponent.number), &error);
                return Ok(());
            }
        };
        if let Some((square, next)) = self.policy.choose(board) {
            if let Some(turn) = self.turn_to_print {
                report::print(
                    &report(opponent.number, opponent.matches_played() + 1, next),
                    turn,
                    self.signals,
                )?;
            }
            if wire.send(square, next).is_err() {
                return Ok(());
            }
            board = next;
        }
        match board.outcome() {
            Some(Outcome::Win(Side::Parent)) => opponent.parent_wins += 1,
            Some(Outcome::Win(Side::Child)) => opponent.child_wins += 1,
            Some(Outcome::Draw) => opponent.draws += 1,
            None => {}
        }
        opponent.board = if board.outcome().is_some() {
            Board::default()
        } else {
            board
        };
        if opponent.matches_played() < self.options.matches {
            opponent.wire = Some(wire);
        }
        Ok(())
    }

    /// Waits for every child, prints the tally, and gives the exit code.
    fn reap(&self, opponents: Vec<Opponent>) -> Result<u8> {
        let mut tally = Vec::new();
        let mut code = 0;
        for opponent in opponents {
            let is_complete = opponent.matches_played() == self.options.matches;
            let Opponent {
                number,
                process,
                parent_wins,
                draws,
                child_wins,
                ..
            } = opponent;
            let status = process.wait()?;
            // A child that leaves early and content has found standard output closed.
            anyhow::ensure!(is_complete || !status.success(), Stop::NoReader);
            let trouble = if status.success() {
                String::new()
            } else {
                format!("; then Ch{number} ended with {status}")
            };
            tally.push(format!("Parent against Ch{number}: {parent_wins} won, {draws} drawn, {child_wins} lost{trouble}"));
            code |= u8::from(!status.success());
        }
        for line in tally {
            say(line);
        }
        Ok(code)
    }
}

/// Whether a child failed because its parent was killed, which leaves it to clean up.
fn is_orphan(parent: u32, outcome: &Result<()>) -> bool {
    // A dying process closes its pipes a moment before its children are given a new parent.
    let saw_pipe_close = outcome
        .as_ref()
        .is_err_and(|error| matches!(error.downcast_ref(), Some(Stop::Abandoned)));
    if saw_pipe_close {
        std::thread::sleep(std::time::Duration::from_millis(100));
    }
    parent_id() != parent
}

//! The two pipes between the parent and one child, and what goes through them.

use std::io;
use std::os::fd::AsFd;

use anyhow::{Context, Result, bail};

use super::Stop;
use super::board::{Board, Outcome};
use crate::sys::{self, Receiver, Sender, Signals, Wait};

/// A square, and what the mover declares: `W` for a win, `D` for a draw, or `-`.
type Message = [u8; 2];

fn declaration(board: Board) -> u8 {
    match board.outcome() {
        Some(Outcome::Win(_)) => b'W',
        Some(Outcome::Draw) => b'D',
        None => b'-',
    }
}

/// One player's ends of the two pipes.
pub struct Wire {
    outgoing: Sender<Message>,
    incoming: Receiver<Message>,
}

impl Wire {
    pub fn pair() -> io::Result<(Self, Self)> {
        let (to_child, from_parent) = sys::pipe()?;
        let (to_parent, from_child) = sys::pipe()?;
        Ok((
            Self {
                outgoing: to_child,
                incoming: from_child,
            },
            Self {
                outgoing: to_parent,
                incoming: from_parent,
            },
        ))
    }

    /// Sends the move that led to `board`.
    pub fn send(&mut self, square: u8, board: Board) -> Result<()> {
        match self.outgoing.send([square, declaration(board)]) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => bail!(Stop::Abandoned),
            outcome => Ok(outcome?),
        }
    }

    /// Receives the other player's move on `board`, checks it, and gives the board after it.
    pub fn receive(&mut self, board: Board) -> Result<Board> {
        let [square, declared] = self.incoming.receive()?.ok_or(Stop::Abandoned)?;
        let next = board
            .after(square)
            .filter(|&next| declaration(next) == declared);
        next.with_context(|| {
            format!(
                "an illegal move arrived: square {square}, declared {:?}",
                char::from(declared)
            )
        })
    }

    pub fn has_mail(&self) -> Wait<'_> {
        Wait::Readable(self.incoming.as_fd())
    }
}

/// Sleeps until some of `waits` are ready, and says which. It fails if a signal comes first.
pub fn wait(waits: &[Wait], signals: &Signals) -> Result<Vec<bool>> {
    let mut ready = sys::poll(&[waits, &[Wait::Readable(signals.as_fd())]].concat(), None)?;
    if ready.pop() == Some(true) {
        check(signals)?;
    }
    Ok(ready)
}

pub fn check(signals: &Signals) -> Result<()> {
    signals
        .take()?
        .map_or(Ok(()), |signal| bail!(Stop::Signal(signal)))
}

#[test]
fn illegal_moves_and_false_declarations_are_refused() {
    let board = Board::default().after(4).unwrap();
    let (mut ours, mut theirs) = Wire::pair().unwrap();
    for (message, is_legal) in [
        ([4, b'-'], false),
        ([9, b'-'], false),
        ([0, b'W'], false),
        ([0, b'-'], true),
    ] {
        theirs.outgoing.send(message).unwrap();
        assert_eq!(ours.receive(board).is_ok(), is_legal);
    }
    drop(theirs);
    assert!(matches!(
        ours.receive(board).unwrap_err().downcast(),
        Ok(Stop::Abandoned)
    ));
}

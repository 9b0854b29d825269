//! The rules of the game.

use std::fmt;

/// The child is X and opens. The parent is O.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    Child,
    Parent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Win(Side),
    Draw,
}

/// The nine squares, numbered from 0 in reading order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Board([Option<Side>; 9]);

const LINES: [[usize; 3]; 8] = [
    [0, 1, 2],
    [3, 4, 5],
    [6, 7, 8],
    [0, 3, 6],
    [1, 4, 7],
    [2, 5, 8],
    [0, 4, 8],
    [2, 4, 6],
];

impl Board {
    pub fn moves_made(self) -> usize {
        self.0.iter().flatten().count()
    }

    pub fn to_move(self) -> Side {
        if self.moves_made().is_multiple_of(2) {
            Side::Child
        } else {
            Side::Parent
        }
    }

    /// The board after a move, unless that move is illegal.
    pub fn after(mut self, square: u8) -> Option<Self> {
        let square = usize::from(square);
        if self.outcome().is_some() || self.0.get(square)?.is_some() {
            return None;
        }
        self.0[square] = Some(self.to_move());
        Some(self)
    }

    /// Each legal move, and the board after it.
    pub fn moves(self) -> impl Iterator<Item = (u8, Self)> {
        (0..9).filter_map(move |square| Some((square, self.after(square)?)))
    }

    pub fn outcome(self) -> Option<Outcome> {
        for line in LINES {
            let [first, second, third] = line.map(|square| self.0[square]);
            if first.is_some() && first == second && first == third {
                return first.map(Outcome::Win);
            }
        }
        (self.moves_made() == 9).then_some(Outcome::Draw)
    }
}

impl fmt::Display for Board {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let marks = self.0.map(|square| match square {
            Some(Side::Child) => 'X',
            Some(Side::Parent) => 'O',
            None => '.',
        });
        for row in marks.chunks(3) {
            writeln!(f, "{}|{}|{}", row[0], row[1], row[2])?;
        }
        Ok(())
    }
}

//! The parent's play: the best there is against a child that moves at random.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::board::{Board, Outcome, Side};

#[derive(Clone, Copy, Debug, Default, clap::ValueEnum)]
pub enum Goal {
    /// Never lose, and win as often as possible
    #[default]
    Win,
    /// Never win, and lose as often as possible
    Lose,
}

/// A child chooses among 9, 7, 5, 3 and 1 squares, so every chance is a whole number of these.
const CERTAIN: u32 = 9 * 7 * 5 * 3;

/// The chances, out of [`CERTAIN`], that the goal is met and that its opposite happens.
#[derive(Clone, Copy, Default)]
struct Chances {
    success: u32,
    failure: u32,
    /// The moves that the match can expect to have, times [`CERTAIN`].
    length: u32,
}

pub struct Policy {
    desired_winner: Side,
    known: HashMap<Board, Chances>,
}

impl Policy {
    pub fn new(goal: Goal) -> Self {
        let desired_winner = match goal {
            Goal::Win => Side::Parent,
            Goal::Lose => Side::Child,
        };
        Self {
            desired_winner,
            known: HashMap::new(),
        }
    }

    /// The parent's move and the board after it, unless the match is over. Of moves with equal
    /// chances, it is the one that ends the match soonest.
    pub fn choose(&mut self, board: Board) -> Option<(u8, Board)> {
        board.moves().min_by_key(|&(_, next)| {
            let chances = self.chances(next);
            (chances.failure, Reverse(chances.success), chances.length)
        })
    }

    fn chances(&mut self, board: Board) -> Chances {
        if let Some(&known) = self.known.get(&board) {
            return known;
        }
        let chances = match (board.outcome(), board.to_move()) {
            (Some(outcome), _) => self.certainty(outcome, board),
            (None, Side::Parent) => self
                .choose(board)
                .map(|(_, next)| self.chances(next))
                .unwrap_or_default(),
            (None, Side::Child) => {
                let replies: Vec<_> = board.moves().map(|(_, next)| self.chances(next)).collect();
                let mean = |part: fn(&Chances) -> u32| {
                    replies.iter().map(part).sum::<u32>() / replies.len() as u32
                };
                Chances {
                    success: mean(|reply| reply.success),
                    failure: mean(|reply| reply.failure),
                    length: mean(|reply| reply.length),
                }
            }
        };
        self.known.insert(board, chances);
        chances
    }

    fn certainty(&self, outcome: Outcome, board: Board) -> Chances {
        let (success, failure) = match outcome {
            Outcome::Win(winner) if winner == self.desired_winner => (CERTAIN, 0),
            Outcome::Win(_) => (0, CERTAIN),
            Outcome::Draw => (0, 0),
        };
        Chances {
            success,
            failure,
            length: board.moves_made() as u32 * CERTAIN,
        }
    }
}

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

    /// The parent's move and the board after it, unless the match is over.
    pub fn choose(&mut self, board: Board) -> Option<(u8, Board)> {
        board.moves().min_by_key(|&(_, next)| {
            let Chances { success, failure } = self.chances(next);
            (failure, Reverse(success))
        })
    }

    fn chances(&mut self, board: Board) -> Chances {
        if let Some(&known) = self.known.get(&board) {
            return known;
        }
        let chances = match (board.outcome(), board.to_move()) {
            (Some(Outcome::Win(winner)), _) if winner == self.desired_winner => Chances {
                success: CERTAIN,
                failure: 0,
            },
            (Some(Outcome::Win(_)), _) => Chances {
                success: 0,
                failure: CERTAIN,
            },
            (Some(Outcome::Draw), _) => Chances::default(),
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
                }
            }
        };
        self.known.insert(board, chances);
        chances
    }
}

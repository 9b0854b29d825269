//! What a machine is asked to play, and what it tells of each round.

use std::ops::{ControlFlow, Range};

use ferromars_asm::Warrior;

use crate::rvm::Reason;
use crate::{Deal, Recording, RoundRecord};

/// Which rounds a match has.
#[derive(Clone, Debug)]
pub enum Placements<'a> {
    /// These rounds, from 0, as the machine's own seed deals them.
    Rounds(Range<u32>),
    /// These rounds of a duel, from a series that covers the core more evenly than chance would.
    /// [Sampling](crate::sampling) plays these.
    Spread {
        /// Which series.
        seed: u64,
        /// The rounds' numbers in it.
        rounds: &'a [u32],
    },
    /// Rounds that go through a list of deals, again and again if it is short. Programs must not
    /// overlap, but may be nearer than the rules' distance.
    Given {
        /// That list.
        deals: &'a [Deal],
        /// The rounds, from 0.
        rounds: Range<u32>,
    },
}

impl<'a> Placements<'a> {
    /// One round for each deal.
    pub fn given(deals: &'a [Deal]) -> Self {
        Self::Given {
            deals,
            rounds: 0..deals.len() as u32,
        }
    }

    /// The numbers of its rounds, or their places in a series.
    pub(crate) fn range(&self) -> Range<u32> {
        match self {
            Self::Rounds(rounds) | Self::Given { rounds, .. } => rounds.clone(),
            Self::Spread { rounds, .. } => 0..rounds.len() as u32,
        }
    }
}

/// A match for a [`Scorer`](crate::Scorer) to play.
#[derive(Clone)]
pub struct Match<'a> {
    /// The warriors, by seat.
    pub warriors: &'a [&'a Warrior],
    /// Its rounds.
    pub placements: Placements<'a>,
    /// The cycles, ascending, after which [`Observer::plays_on`] is asked. Only a duel in which no
    /// warrior [remembers](crate::Arena::remembers) has checkpoints.
    pub checkpoints: &'a [u64],
    /// What to tell [`Observer::recorded`], if anything. A recorded match has no checkpoints.
    pub recording: Option<Recording>,
    /// Asked every million steps or so. If it says yes, the match fails with [`Cancelled`](crate::Error::Cancelled).
    pub is_cancelled: &'a dyn Fn() -> bool,
    /// Whether its first round has a new p-space, and not what the rounds before it would have left.
    pub(crate) starts_afresh: bool,
}

impl<'a> Match<'a> {
    /// A match with no checkpoints and no records, which nothing cancels.
    pub fn new(warriors: &'a [&'a Warrior], placements: Placements<'a>) -> Self {
        Self {
            warriors,
            placements,
            checkpoints: &[],
            recording: None,
            is_cancelled: &|| false,
            starts_afresh: false,
        }
    }
}

/// How a duel stands at one of its [checkpoints](Match::checkpoints).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Checkpoint {
    /// Its index in the match's list.
    pub index: usize,
    /// The instructions executed in this round so far.
    pub steps: u64,
    /// By seat, what best foretells the result: processes on the MARS, and cells on the RVM.
    pub strengths: [u32; 2],
}

/// Follows one match. A closure that takes a [`Round`] is one.
pub trait Observer {
    /// A round has ended. Breaking ends the match early, which is no error.
    fn round_ended(&mut self, round: Round) -> ControlFlow<()>;

    /// The facts of the round that is about to end, if the match has a [recording](Match::recording).
    fn recorded(&mut self, _record: RoundRecord) {}

    /// Whether to play this round on. If not, it has no result, and the next one starts.
    fn plays_on(&mut self, _checkpoint: Checkpoint) -> bool {
        true
    }
}

impl<F: FnMut(Round) -> ControlFlow<()>> Observer for F {
    fn round_ended(&mut self, round: Round) -> ControlFlow<()> {
        self(round)
    }
}

/// How one round ended.
#[derive(Clone, Copy, Debug)]
pub struct Round<'a> {
    /// For each seat, whether it won or shared a tie.
    pub scorers: &'a [bool],
    /// The instructions really executed, which an early tie or a repeated placement makes fewer.
    pub instructions: u64,
    /// The instructions that the stepping machine would execute. Use this as a measure of work
    /// that is the same for every engine.
    pub steps: u64,
    /// On the RVM, why the game ended as it did.
    pub reason: Option<Reason>,
}

//! What happened in a round.

use std::collections::BTreeMap;

use crate::Place;
use crate::rvm::{Halt, Reason};

/// What the records of a match should hold. The default costs next to nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Recording {
    /// Whether to count what each warrior [spawned](SeatRecord::spawned),
    /// [executed](SeatRecord::executed) and [wrote](SeatRecord::written). Otherwise those are 0.
    /// No round is then ended early, and each step costs a little more.
    pub counts_activity: bool,
    /// Whether a winner plays on alone, until the cycle limit or its own death. That adds to its
    /// record, and changes no result: not this round's, nor through p-space a later one's.
    pub plays_on: bool,
}

/// The facts of one finished round.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct RoundRecord {
    /// What each warrior did.
    pub seats: Vec<SeatRecord>,
    /// The seat that opened each cycle.
    pub first_mover: usize,
    /// The cycle, or tick, in which play ended.
    pub cycles: u64,
    /// The seat that won alone.
    pub winner: Option<usize>,
    /// On the RVM, why the game ended as it did.
    pub reason: Option<Reason>,
}

impl RoundRecord {
    pub(crate) fn new(
        seats: Vec<SeatRecord>,
        first_mover: usize,
        cycles: u64,
        reason: Option<Reason>,
    ) -> Self {
        let mut scorers = (0..seats.len()).filter(|&seat| seats[seat].scored);
        let winner = match (scorers.next(), scorers.next()) {
            (only, None) if reason != Some(Reason::NoSurvivor) => only,
            _ => None,
        };
        Self {
            seats,
            first_mover,
            cycles,
            winner,
            reason,
        }
    }
}

/// What one warrior did in one round.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct SeatRecord {
    /// Where it was loaded.
    pub start: Place,
    /// Whether it won or shared a tie.
    pub scored: bool,
    /// The cycle, or tick, in which it died.
    pub death_cycle: Option<u64>,
    /// The processes that it added.
    pub spawned: u64,
    /// The distinct cells that it executed.
    pub executed: u32,
    /// The distinct cells that it wrote, incremented or decremented.
    pub written: u32,
    /// On the RVM, the cells that it owned when the game was decided.
    pub cells: Option<u32>,
    /// On the RVM, how many of its processes halted, by cause.
    pub halts: BTreeMap<Halt, u64>,
}

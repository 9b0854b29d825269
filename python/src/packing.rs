//! Lists of numbers as the little-endian bytes that NumPy reads and writes.

use ferromars_engine::{Outcomes, RoundRecord, Tally};
use pyo3::prelude::*;

use crate::value_error;

pub fn pack_indices(pairs: &[[usize; 2]]) -> Vec<u8> {
    let indices = pairs.as_flattened().iter();
    indices
        .flat_map(|&index| (index as u32).to_le_bytes())
        .collect()
}

/// Unpacks indices of 32 bits, which must be below `count`.
pub fn unpack_indices(packed: &[u8], count: usize) -> PyResult<Vec<usize>> {
    let (words, _) = packed.as_chunks();
    let indices: Vec<_> = words
        .iter()
        .map(|&word| u32::from_le_bytes(word) as usize)
        .collect();
    if indices.iter().any(|&index| index >= count) {
        return Err(value_error("no such warrior"));
    }
    Ok(indices)
}

/// The inverse of joining [`Outcomes::as_bytes`], for matches of one shape.
pub fn unpack_outcomes(packed: &[u8], seats: usize, rounds: u32) -> PyResult<Vec<Outcomes>> {
    let mut matches = Vec::new();
    for bytes in packed.chunks((seats * rounds as usize).div_ceil(8)) {
        let outcomes = Outcomes::from_bytes(seats, rounds, bytes);
        matches.push(
            outcomes.ok_or_else(|| value_error("these are not the outcomes of such matches"))?,
        );
    }
    Ok(matches)
}

/// For each match and seat: its wins, ties, losses and points.
pub fn pack_tallies(matches: &[Outcomes]) -> Vec<u8> {
    let tallies = |outcomes| (0..Outcomes::seats(outcomes)).map(move |seat| outcomes.tally(seat));
    pack_counts(matches.iter().flat_map(tallies))
}

/// For each tally: its wins, ties, losses and points.
pub fn pack_counts(tallies: impl IntoIterator<Item = Tally>) -> Vec<u8> {
    let mut packed = Vec::new();
    for tally in tallies {
        let numbers = [tally.wins, tally.ties, tally.losses, tally.points];
        packed.extend(numbers.into_iter().flat_map(u64::to_le_bytes));
    }
    packed
}

/// For each round and seat: the cycle of death or -1, the processes spawned, and the distinct cells
/// executed and written.
pub fn pack_statistics(records: &[RoundRecord]) -> Vec<u8> {
    let mut packed = Vec::new();
    for seat in records.iter().flat_map(|record| &record.seats) {
        let death_cycle = seat.death_cycle.map_or(-1, |cycle| cycle as i64);
        let numbers = [
            death_cycle,
            seat.spawned as i64,
            seat.executed.into(),
            seat.written.into(),
        ];
        packed.extend(numbers.into_iter().flat_map(i64::to_le_bytes));
    }
    packed
}

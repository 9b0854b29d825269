//! Rounds whose placements cover the core evenly. Stored samples depend on every detail of this.
//!
//! Rounds come in pairs, and pairs in batches. A batch of n pairs cuts the core into n equal
//! stretches, and each pair draws both of its positions from its own stretch, with one round for
//! either first mover. So any whole number of batches is a fair sample, and the difference within
//! each pair shows how much luck is left in it.

use std::ops::Range;

use crate::Error;
use crate::round::random::fraction;

/// A batch is a third as large as all before it, up to this many pairs.
const LARGEST_BATCH: u32 = 128;

/// The pairs of the batch that starts at pair `first`, which must be where another ends, or 0.
pub(crate) fn batch_from(first: u32) -> Range<u32> {
    first..first.saturating_add((first / 3).clamp(1, LARGEST_BATCH))
}

fn batch_of(pair: u32) -> Range<u32> {
    let mut batch = batch_from(0);
    while batch.end <= pair && batch.len() < LARGEST_BATCH as usize {
        batch = batch_from(batch.end);
    }
    // From here on, all are of one size.
    batch_from(batch.start + (pair - batch.start) / LARGEST_BATCH * LARGEST_BATCH)
}

/// Which of this many `positions` a round has. Its first mover is its number modulo 2.
pub(crate) fn position(seed: u64, round: u32, positions: u32) -> u32 {
    let pair = round / 2;
    let batch = batch_of(pair);
    let stretch = f64::from(pair - batch.start);
    let along = (stretch + fraction(seed, round.into())) / batch.len() as f64;
    ((along * f64::from(positions)) as u32).min(positions.saturating_sub(1))
}

pub(crate) fn check_is_duel(seats: usize) -> Result<(), Error> {
    if seats != 2 {
        return Err(Error::Rules(
            "only a duel's rounds can be spread evenly".into(),
        ));
    }
    Ok(())
}

#[test]
fn every_batch_has_a_pair_in_each_stretch() {
    let mut batch = batch_from(0);
    while batch.end < 2000 {
        let size = batch.len() as u32;
        for (stretch, pair) in (0..).zip(batch.clone()) {
            assert_eq!(batch_of(pair), batch);
            assert_eq!(position(7, 2 * pair, size), stretch);
            assert_eq!(position(7, 2 * pair + 1, size), stretch);
        }
        batch = batch_from(batch.end);
    }
}

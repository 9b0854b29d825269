//! Keeping the results of matches, so that none is played twice.

use std::ops::Range;

use crate::{Error, Outcomes};

/// All that decides the results of some duels. Two duels with equal settings and digests have
/// equal outcomes. Short duels come many at a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MatchKeys<'a> {
    /// The machine's [fingerprint](crate::Machine::fingerprint), and which rounds are played.
    pub settings: &'a str,
    /// How many rounds that is.
    pub rounds: u32,
    /// For each duel, the [digests](ferromars_asm::Warrior::digest) of the warriors by seat.
    pub digests: &'a [[[u8; 32]; 2]],
}

impl<'a> MatchKeys<'a> {
    pub(super) fn new(
        settings: &'a str,
        rounds: &Range<u32>,
        digests: &'a [[[u8; 32]; 2]],
    ) -> Self {
        Self {
            settings,
            rounds: rounds.len() as u32,
            digests,
        }
    }
}

/// Somewhere to keep the results of duels. Give one to
/// [`Schedule::cached`](super::Schedule::cached). It is called from many threads at once, and an
/// error from it ends the run.
pub trait Cache: Sync {
    /// The result of each duel, if it was kept.
    fn recall(&self, keys: &MatchKeys) -> Result<Vec<Option<Outcomes>>, Error>;

    /// Takes the [bytes](Outcomes::as_bytes) of each duel's result, one after another.
    fn keep(&self, keys: &MatchKeys, outcomes: &[u8]) -> Result<(), Error>;

    /// The bytes that were last kept for a batch of [sampled](crate::sampling) rounds.
    fn recall_batch(&self, _key: &BatchKey) -> Result<Option<Vec<u8>>, Error> {
        Ok(None)
    }

    /// Takes what is known of a batch, which replaces anything kept for it before.
    fn keep_batch(&self, _key: &BatchKey, _bytes: &[u8]) -> Result<(), Error> {
        Ok(())
    }
}

/// All that decides a batch of [sampled](crate::sampling) rounds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BatchKey<'a> {
    /// The machine's [fingerprint](crate::Machine::fingerprint), the version of the batch's bytes,
    /// and how its rounds are dealt.
    pub settings: &'a str,
    /// The [digests](ferromars_asm::Warrior::digest) of the warriors, as they are seated.
    pub digests: [[u8; 32]; 2],
    /// The number of the batch's first round.
    pub first: u32,
}

/// The text of [`MatchKeys::settings`]. Stores hold it, so it must never change.
pub(super) fn describe(fingerprint: &str, rounds: &Range<u32>) -> String {
    match rounds.start {
        0 => format!("{fingerprint} rounds={}", rounds.end),
        start => format!("{fingerprint} rounds={start}..{}", rounds.end),
    }
}

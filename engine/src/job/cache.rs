//! Keeping results, so that nothing is played twice.

use crate::{Error, Outcomes};

/// All that decides the results of some duels. Short duels come many at a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MatchKeys<'a> {
    /// The machine's [fingerprint](crate::Arena::fingerprint), and how many rounds are played.
    pub settings: &'a str,
    /// That number.
    pub rounds: u32,
    /// For each duel, the [digests](ferromars_asm::Warrior::digest) of the warriors by seat.
    pub digests: &'a [[[u8; 32]; 2]],
}

/// All that decides a batch of [sampled](crate::sampling) rounds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BatchKey<'a> {
    /// The machine's fingerprint, the version of the batch's bytes, and how its rounds are dealt.
    pub settings: &'a str,
    /// The digests of the warriors by seat.
    pub digests: [[u8; 32]; 2],
    /// The number of the batch's first draw.
    pub first: u32,
}

/// Somewhere to keep results. It is called from many threads at once. It only ever saves time, so it
/// may lose what it likes.
pub trait Cache: Sync {
    /// The result of each duel, if it was kept. An error ends the job.
    fn recall(&self, keys: &MatchKeys) -> Result<Vec<Option<Outcomes>>, Error>;

    /// Takes the [bytes](Outcomes::as_bytes) of each duel's result, one after another.
    fn keep(&self, keys: &MatchKeys, outcomes: &[u8]);

    /// The bytes that were last kept for a batch.
    fn recall_batch(&self, _key: &BatchKey) -> Option<Vec<u8>> {
        None
    }

    /// Takes what is known of a batch, which replaces anything kept for it before.
    fn keep_batch(&self, _key: &BatchKey, _bytes: &[u8]) {}
}

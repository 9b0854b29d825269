//! Which matches of a run are dealt the same placements.

use crate::round::random::derive;
use sha2::{Digest, Sha256};

/// Which matches of a run are dealt the same placements.
///
/// A placement that suits a warrior suits it against most opponents. So where all matches share
/// their placements, that luck never averages out, and a score needs many times the rounds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Sharing {
    /// Round k is the same in every match.
    #[default]
    Shared,
    /// Each opponent has its own, whoever is in the first seat. Use it to compare candidates.
    PerOpponent,
    /// Each match has its own. Use it where every warrior's score matters, as in a tournament.
    PerMatch,
    /// The same, and no match's placements tell anything of the run's seed. Use it on a hill.
    Secret,
    /// The same, but the matches of the warrior with this digest are dealt from another secret. So a
    /// trial tells nothing of the luck that the warrior would have in earnest.
    Trial([u8; 32]),
}

impl Sharing {
    /// The seed that deals a match its placements, given the run's and the warriors' digests by seat.
    /// Stored results depend on it, so it must never change.
    pub(crate) fn seed(self, run_seed: u64, digests: &[[u8; 32]]) -> u64 {
        let keys = match self {
            Self::Shared => return run_seed,
            Self::PerOpponent => digests.get(1..).unwrap_or_default(),
            Self::PerMatch => digests,
            Self::Secret | Self::Trial(_) => {
                let mut hasher = Sha256::new().chain_update(run_seed.to_le_bytes());
                if matches!(self, Self::Trial(digest) if digests.contains(&digest)) {
                    hasher.update("trial");
                }
                let hash = hasher.chain_update(digests.as_flattened()).finalize();
                return u64::from_le_bytes(hash.as_chunks().0[0]);
            }
        };
        let mut seed = run_seed;
        for digest in keys {
            let (words, _) = digest.as_chunks();
            seed = derive(seed, u64::from_le_bytes(words[0]));
        }
        seed
    }

    /// What this adds to the description of a stored result.
    pub(crate) fn fingerprint(self) -> &'static str {
        match self {
            Self::Shared => "",
            Self::PerOpponent => " own=opponent",
            Self::PerMatch => " own=match",
            Self::Secret => " own=secret",
            Self::Trial(_) => " own=trial",
        }
    }
}

//! All that a search has found, and the bytes that it is saved as. docs/formats.md describes those.

use std::collections::BTreeSet;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::bouts::Card;
use super::breed::can_play;
use super::budget::{Cost, is_a_count};
use super::island::{Island, OldCard};
use super::seeding::Seeding;
use super::{Breed, Plan, Point};
use crate::Error;

const MAGIC: &[u8] = b"ferromars search\n";
/// Raise this, and migrate the old one, whenever any type in a [`State`] changes.
const VERSION: u8 = 3;

/// All that a search has found.
#[derive(Serialize, Deserialize)]
pub(super) struct State<G, C = Card, S = Option<Seeding>> {
    pub epochs: u64,
    pub spent: Cost,
    /// The time that it had taken after its last epoch.
    pub elapsed: Duration,
    pub islands: Vec<Island<G, C>>,
    /// Leaders of the past, oldest first.
    pub champions: Vec<G>,
    pub curve: Vec<Point>,
    pub census: Census,
    /// The candidates that have been made since one last played.
    pub fruitless: u64,
    /// The opponents' order, once that has been settled.
    pub seeding: S,
}

/// A state of version 1 or 2.
type OldState<G> = State<G, OldCard, ()>;

/// Counts different candidates. Once it has seen many, it takes each later one to be new.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Census {
    seen: BTreeSet<u64>,
    pub played: u64,
    pub refused: u64,
}

impl Census {
    pub fn add(&mut self, fingerprint: u64, plays: bool) {
        const MOST_REMEMBERED: usize = 1 << 15;
        if self.seen.contains(&fingerprint) {
            return;
        }
        if self.seen.len() < MOST_REMEMBERED {
            self.seen.insert(fingerprint);
        }
        self.played += u64::from(plays);
        self.refused += u64::from(!plays);
    }
}

/// The fingerprints of what a state depends on, each with its name for a message.
pub(super) type Identity = [(&'static str, u64); 6];

impl<G: Serialize + DeserializeOwned> State<G> {
    pub fn to_bytes(&self, identity: &Identity) -> Vec<u8> {
        let body = pack(&(identity.map(|(_, fingerprint)| fingerprint), self));
        let checksum = crc32fast::hash(&body).to_le_bytes();
        [MAGIC, &[VERSION], &checksum, &body].concat()
    }

    pub fn from_bytes<B: Breed<Genome = G>>(
        bytes: &[u8],
        identity: &Identity,
        breed: &B,
        opponents: usize,
    ) -> Result<Self, Error> {
        let refuse = |reason: &str| Error::State(reason.into());
        let Some([version, rest @ ..]) = bytes.strip_prefix(MAGIC) else {
            return Err(refuse("is not a saved search"));
        };
        if !(1..=VERSION).contains(version) {
            return Err(Error::State(format!(
                "has format {version}, but this ferromars reads {VERSION}; use a newer one"
            )));
        }
        let (checksum, body) = rest.split_first_chunk().ok_or_else(damaged)?;
        if u32::from_le_bytes(*checksum) != crc32fast::hash(body) {
            return Err(damaged());
        }
        let known = if *version < 3 { 4 } else { identity.len() };
        let mut state = body;
        for &(name, ours) in &identity[..known] {
            let theirs: u64;
            (theirs, state) = postcard::take_from_bytes(state).map_err(|_| damaged())?;
            if ours != theirs {
                return Err(Error::State(format!("is of a search with {name}")));
            }
        }
        let state = match version {
            1 => unpack::<OldState<B::GenomeV1>>(state)?.migrated(),
            2 => unpack::<OldState<B::GenomeV2>>(state)?.migrated(),
            _ => unpack(state)?,
        };
        let is_sound = state.is_sound(breed, opponents);
        is_sound.then_some(state).ok_or_else(damaged)
    }

    /// A checksum shows only that the bytes are those that were written.
    fn is_sound<B: Breed<Genome = G>>(&self, breed: &B, opponents: usize) -> bool {
        let counts = [
            self.epochs,
            self.fruitless,
            self.census.played,
            self.census.refused,
        ];
        let mut islands = self.islands.iter().enumerate();
        (1..=Plan::MOST).contains(&self.islands.len())
            && counts.into_iter().all(is_a_count)
            && self.spent.is_sound()
            && self.curve.is_sorted_by_key(|point| point.rounds)
            && self
                .curve
                .iter()
                .all(|point| point.rounds <= self.spent.rounds)
            && islands.all(|(number, island)| {
                island.number == number && island.is_sound(breed, opponents)
            })
            && self.seeding.iter().all(|it| it.is_sound(opponents))
            && self.champions.iter().all(|genome| can_play(breed, genome))
    }
}

impl<G> OldState<G> {
    fn migrated<New>(self) -> State<New>
    where
        G: Into<New>,
    {
        State {
            epochs: self.epochs,
            spent: self.spent,
            elapsed: self.elapsed,
            islands: self.islands.into_iter().map(Island::migrated).collect(),
            champions: self.champions.into_iter().map(G::into).collect(),
            curve: self.curve,
            census: self.census,
            fruitless: self.fruitless,
            seeding: None,
        }
    }
}

fn damaged() -> Error {
    Error::State("is damaged".into())
}

pub(crate) fn pack(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("plain data can always be written to memory")
}

pub(super) fn unpack<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Error> {
    postcard::from_bytes(bytes).map_err(|_| damaged())
}

pub(super) fn fingerprint(value: &impl Serialize) -> u64 {
    u64::from_le_bytes(Sha256::digest(pack(value)).as_chunks().0[0])
}

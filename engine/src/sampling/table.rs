//! Getting the draws that a stage asks for: from a cache, from this machine, or from a cluster.
//!
//! A pairing's draws are numbered, and each number always means the same placement and the same
//! ticket. So a run gives the same estimates whichever of them were already known.

use std::ops::Range;

use ferromars_asm::Warrior;
use serde::{Deserialize, Serialize};

use super::order::{Method, Order};
use super::roulette::Predictor;
use super::trace::Trace;
use crate::spread::batch_from;
use crate::tournament::{BatchKey, Cache, Monitor};
use crate::{Contest, Error, Scorer, Sharing, parallel};

/// Raise this when a draw's number, or the bytes of a batch, come to mean something else.
const FORMAT_VERSION: u32 = 2;

/// Other machines that play a stage's rounds. All the bytes are opaque, and are understood only by
/// the same version of this crate.
pub trait Cluster: Sync {
    /// How many threads it has in all.
    fn threads(&self) -> usize;

    /// Has [`Contest::play_parcel`] called for each parcel, and gives their results in order.
    fn play(&self, common: &[u8], parcels: Vec<Vec<u8>>) -> Result<Vec<Vec<u8>>, Error>;
}

/// What a stage is played with. By default that is nothing but this machine's threads.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Helpers<'a> {
    /// Follows the stage, and may cancel it.
    pub monitor: &'a dyn Monitor,
    /// Keeps the rounds that are played, and spares playing those that it has.
    pub cache: Option<&'a dyn Cache>,
    /// Plays the rounds, in place of this machine.
    pub cluster: Option<&'a dyn Cluster>,
}

impl Default for Helpers<'_> {
    fn default() -> Self {
        Self {
            monitor: &(),
            cache: None,
            cluster: None,
        }
    }
}

/// All that the orders of one stage have in common.
#[derive(Clone, Copy)]
pub(super) struct Table<'a> {
    pub contest: &'a Contest,
    pub warriors: &'a [&'a Warrior],
    pub predictor: &'a Predictor,
    pub monitor: &'a dyn Monitor,
}

/// An order for whole batches, and where they are kept.
pub(super) struct Request {
    pub order: Order,
    pub sharing: Sharing,
    pub digests: [[u8; 32]; 2],
}

/// A request that has been looked up in the cache.
struct Recalled {
    /// For each draw, what is known of it.
    traces: Vec<Trace>,
    /// The indices of those that must be played, and an order for them.
    missing: Vec<usize>,
    order: Order,
}

impl Request {
    /// Its draws' indices, batch by batch.
    fn batches(&self) -> Vec<Range<usize>> {
        let mut batches = Vec::new();
        let mut start = 0;
        while let Some(&draw) = self.order.draws.get(start) {
            let length = if matches!(self.order.method, Method::DeckPart) {
                1
            } else {
                2 * batch_from(draw / 2).len()
            };
            batches.push(start..start + length);
            start += length;
        }
        batches
    }

    fn settings(&self, contest: &Contest) -> String {
        let machine = contest.machine().fingerprint();
        let sharing = self.sharing.fingerprint();
        let draws = match self.order.method {
            Method::Round { .. } => format!("{sharing} spread"),
            Method::Match(..) => format!("{sharing} rounds={}", contest.rounds()),
            Method::DeckPart => " deck".into(),
        };
        format!("{machine} sampled/{FORMAT_VERSION}{draws}")
    }

    fn key<'a>(&self, settings: &'a str, batch: &Range<usize>) -> BatchKey<'a> {
        BatchKey {
            settings,
            digests: self.digests,
            first: self.order.draws[batch.start],
        }
    }

    fn recall(&self, table: &Table, cache: Option<&dyn Cache>) -> Result<Recalled, Error> {
        let mut traces = vec![Trace::default(); self.order.draws.len()];
        if let Some(cache) = cache {
            let settings = self.settings(table.contest);
            for batch in self.batches() {
                let bytes = cache
                    .recall_batch(&self.key(&settings, &batch))?
                    .unwrap_or_default();
                // A batch that makes no sense is played again, and replaced.
                if let Ok(stored) = postcard::from_bytes::<Vec<Trace>>(&bytes)
                    && stored.len() == batch.len()
                {
                    traces[batch].clone_from_slice(&stored);
                }
            }
        }
        let mut order = Order {
            draws: Vec::new(),
            ..self.order
        };
        let mut missing = Vec::new();
        let mut known_rounds = 0;
        for (index, &draw) in self.order.draws.iter().enumerate() {
            if self
                .order
                .judge(table.predictor, draw, &traces[index])
                .is_some()
            {
                known_rounds += traces[index].rounds();
            } else {
                order.draws.push(draw);
                missing.push(index);
            }
        }
        if known_rounds > 0 {
            table.monitor.advanced(known_rounds, 0);
        }
        Ok(Recalled {
            traces,
            missing,
            order,
        })
    }

    /// Fills in the draws that were missing, and keeps each batch that has gained some.
    fn complete(
        &self,
        recalled: Recalled,
        played: Vec<Trace>,
        table: &Table,
        cache: Option<&dyn Cache>,
    ) -> Result<Vec<Trace>, Error> {
        let Recalled {
            mut traces,
            missing,
            ..
        } = recalled;
        if played.len() != missing.len() {
            return Err(garbled());
        }
        for (&index, trace) in missing.iter().zip(played) {
            traces[index] = trace;
        }
        if let Some(cache) = cache {
            let settings = self.settings(table.contest);
            for batch in self.batches() {
                if missing.iter().any(|index| batch.contains(index)) {
                    cache.keep_batch(
                        &self.key(&settings, &batch),
                        &encode(&traces[batch.clone()]),
                    )?;
                }
            }
        }
        Ok(traces)
    }
}

impl Table<'_> {
    /// A trace of every draw of every request, long enough for its roulette to judge.
    pub fn fulfil(&self, requests: &[Request], helpers: Helpers) -> Result<Vec<Vec<Trace>>, Error> {
        let cache = helpers.cache;
        let Some(cluster) = helpers.cluster else {
            return parallel::map_with(
                requests.len(),
                || self.contest.scorers.lend(),
                |loan, index| {
                    let request = &requests[index];
                    let recalled = request.recall(self, cache)?;
                    let played = self.play(&recalled.order, &mut loan.scorer)?;
                    request.complete(recalled, played, self, cache)
                },
            );
        };
        let mut recalled = Vec::new();
        for request in requests {
            recalled.push(request.recall(self, cache)?);
        }
        let orders: Vec<_> = recalled.iter().map(|recalled| &recalled.order).collect();
        let played = self.play_on(cluster, &orders)?;
        let mut traces = Vec::new();
        for ((request, recalled), played) in requests.iter().zip(recalled).zip(played) {
            traces.push(request.complete(recalled, played, self, cache)?);
        }
        Ok(traces)
    }

    fn play(&self, order: &Order, scorer: &mut Scorer) -> Result<Vec<Trace>, Error> {
        if self.monitor.is_cancelled() {
            return Err(Error::Cancelled);
        }
        if order.draws.is_empty() {
            return Ok(Vec::new());
        }
        order.play(self, scorer)
    }

    fn play_on(&self, cluster: &dyn Cluster, orders: &[&Order]) -> Result<Vec<Vec<Trace>>, Error> {
        // With fewer parcels than this for each thread, the last ones leave the others idle.
        const PARCELS_PER_THREAD: usize = 4;
        let size = orders
            .len()
            .div_ceil(cluster.threads().max(1) * PARCELS_PER_THREAD);
        let parcels = orders.chunks(size.max(1)).map(encode).collect();
        let mut played = Vec::new();
        for bytes in cluster.play(&encode(self.predictor), parcels)? {
            played.extend(decode::<Vec<Vec<Trace>>>(&bytes)?);
        }
        if played.len() != orders.len() {
            return Err(garbled());
        }
        for trace in played.iter().flatten() {
            self.monitor
                .advanced(trace.rounds(), trace.played().steps.into());
        }
        Ok(played)
    }
}

impl Contest {
    /// A worker's part in a [`Cluster`]. It needs the same contest and warriors as the sampler has:
    /// the candidates first, and then the opponents.
    ///
    /// # Errors
    /// If the bytes are not a sampler's, two warriors cannot play, or `monitor` cancels the work.
    pub fn play_parcel(
        &self,
        warriors: &[&Warrior],
        common: &[u8],
        parcel: &[u8],
        monitor: &dyn Monitor,
    ) -> Result<Vec<u8>, Error> {
        let predictor: Predictor = decode(common)?;
        let orders: Vec<Order> = decode(parcel)?;
        let mut seats = orders.iter().flat_map(|order| order.seats);
        if !predictor.suits(warriors.len()) || seats.any(|index| index as usize >= warriors.len()) {
            return Err(garbled());
        }
        let table = Table {
            contest: self,
            warriors,
            predictor: &predictor,
            monitor,
        };
        let played: Result<Vec<_>, _> = parallel::map_with(
            orders.len(),
            || self.scorers.lend(),
            |loan, index| table.play(&orders[index], &mut loan.scorer),
        );
        Ok(encode(&played?))
    }
}

fn encode(value: &(impl Serialize + ?Sized)) -> Vec<u8> {
    postcard::to_stdvec(value).expect("plain numbers and lists can always be encoded")
}

fn decode<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Result<T, Error> {
    postcard::from_bytes(bytes).map_err(|_| garbled())
}

pub(super) fn garbled() -> Error {
    Error::Rules("a cluster's message is not what this run sent or asked for".into())
}

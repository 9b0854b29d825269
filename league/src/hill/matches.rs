//! A hill's matches, and the store that keeps them.

use std::sync::atomic::{AtomicUsize, Ordering};

use ferromars_engine::Outcomes;
use ferromars_engine::tournament::{Cache, MatchKeys, Monitor, Schedule};

use super::{Folder, Hill};
use crate::{Result, Store, StoreUse};

impl Folder {
    /// Lends `play` a schedule of the hill's contest, which finds matches in the hill's store, and
    /// if it `keeps` them, adds those that it plays.
    ///
    /// # Errors
    /// `play`'s, or as for [`Store::during`].
    pub fn play<T>(
        &self,
        hill: &Hill,
        monitor: &dyn Monitor,
        keeps: bool,
        play: impl FnOnce(&Schedule) -> Result<T>,
    ) -> Result<(T, StoreUse)> {
        let unkept = AtomicUsize::new(0);
        let (result, mut used) = Store::during(&self.store(), |store| {
            let cache = HillStore {
                store,
                // The usual description has the seed in it. A hill's rules never change.
                settings: hill
                    .customs
                    .is_some()
                    .then(|| format!("hill/2 id={}", hill.id)),
                unkept: (!keeps).then_some(&unkept),
                can_play: hill.knows_seed,
            };
            play(&hill.contest().schedule().monitored(monitor).cached(&cache))
        })?;
        used.played += unkept.into_inner();
        Ok((result, used))
    }
}

struct HillStore<'a> {
    store: &'a Store,
    settings: Option<String>,
    /// In a trial, matches are only counted.
    unkept: Option<&'a AtomicUsize>,
    can_play: bool,
}

impl HillStore<'_> {
    fn own_keys<'k>(&'k self, keys: &MatchKeys<'k>) -> MatchKeys<'k> {
        let mut keys = *keys;
        keys.settings = self.settings.as_deref().unwrap_or(keys.settings);
        keys
    }
}

impl Cache for HillStore<'_> {
    fn recall(&self, keys: &MatchKeys) -> Result<Vec<Option<Outcomes>>, ferromars_engine::Error> {
        let found = self.store.recall(&self.own_keys(keys))?;
        if !self.can_play && found.iter().any(Option::is_none) {
            let reason = "the hill's store lacks some matches, and they cannot be played without \
                          reading its file `seed`";
            return Err(ferromars_engine::Error::Rules(reason.into()));
        }
        Ok(found)
    }

    fn keep(&self, keys: &MatchKeys, outcomes: &[u8]) -> Result<(), ferromars_engine::Error> {
        if let Some(unkept) = self.unkept {
            unkept.fetch_add(keys.digests.len(), Ordering::Relaxed);
            return Ok(());
        }
        self.store.keep(&self.own_keys(keys), outcomes)
    }
}

//! How a hill's matches are kept in its store, which must give none of its secrets away.

use std::sync::atomic::{AtomicUsize, Ordering};

use ferromars_engine::Outcomes;
use ferromars_engine::job::{Cache, MatchKeys};

use super::Hill;
use crate::Store;

/// What a hill's matches are stored under: its id in place of its seed, and the `fingerprint` of its
/// rules and of its machine's semantics.
///
/// Version 0.1 used the id alone. Its matches hold while the semantics are the first, so they get
/// the whole description, if the store `may_change` and can.
fn description(store: &Store, id: u64, fingerprint: &str, may_change: bool) -> String {
    let short = format!("hill/2 id={id}");
    let whole = format!("{short} {fingerprint}");
    let has_first_semantics = ["mars/1 ", "rvm/1 "]
        .iter()
        .any(|first| fingerprint.starts_with(first));
    let has_old_matches = has_first_semantics && store.has(&short);
    if has_old_matches && !(may_change && store.rename(&short, &whole)) {
        return short;
    }
    whole
}

pub(super) struct HillCache<'a> {
    store: &'a Store,
    settings: String,
    /// The digest of the warrior that is on trial.
    trial: Option<[u8; 32]>,
    /// In a trial, matches are only counted.
    pub unkept: AtomicUsize,
    can_play: bool,
}

impl<'a> HillCache<'a> {
    pub fn new(store: &'a Store, hill: &Hill, trial: Option<[u8; 32]>) -> Self {
        let fingerprint = hill.contest().reseeded(0).arena().fingerprint();
        Self {
            store,
            settings: description(store, hill.id, &fingerprint, trial.is_none()),
            trial,
            unkept: AtomicUsize::new(0),
            can_play: hill.knows_seed,
        }
    }

    fn own_keys<'k>(&'k self, keys: &MatchKeys<'k>) -> MatchKeys<'k> {
        MatchKeys {
            settings: &self.settings,
            ..*keys
        }
    }
}

impl Cache for HillCache<'_> {
    fn recall(&self, keys: &MatchKeys) -> Result<Vec<Option<Outcomes>>, ferromars_engine::Error> {
        let mut found = self.store.recall(&self.own_keys(keys))?;
        // The same code may once have challenged in earnest.
        for (outcomes, duel) in found.iter_mut().zip(keys.digests) {
            outcomes.take_if(|_| self.trial.is_some_and(|digest| duel.contains(&digest)));
        }
        if !self.can_play && found.iter().any(Option::is_none) {
            let reason = "the hill's store lacks some matches, and they cannot be played without \
                          reading its file `seed`";
            return Err(ferromars_engine::Error::Rules(reason.into()));
        }
        Ok(found)
    }

    fn keep(&self, keys: &MatchKeys, outcomes: &[u8]) {
        if self.trial.is_some() {
            self.unkept.fetch_add(keys.digests.len(), Ordering::Relaxed);
        } else {
            self.store.keep(&self.own_keys(keys), outcomes);
        }
    }
}

#[test]
fn a_hill_s_matches_lapse_when_the_semantics_change() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("results.db");
    let keys = MatchKeys {
        settings: "hill/2 id=7",
        rounds: 1,
        digests: &[[[1; 32], [2; 32]]],
    };
    Store::during(&path, |store| {
        store.keep(&keys, &[1]);
        Ok(())
    })
    .unwrap();
    let is_found = |fingerprint: &str| {
        let recall = |store: &Store| {
            let settings = description(store, 7, fingerprint, true);
            let keys = MatchKeys {
                settings: &settings,
                ..keys
            };
            Ok(store.recall(&keys)?[0].is_some())
        };
        Store::during(&path, recall).unwrap().0
    };
    let fingerprints = [
        "mars/2 core=80",
        "mars/1 core=80",
        "mars/1 core=80",
        "mars/1 core=81",
        "mars/2 core=80",
    ];
    assert_eq!(
        fingerprints.map(is_found),
        [false, true, true, false, false]
    );
}

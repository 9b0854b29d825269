//! A hill's transactions. Each reads the hill, plays what it must, and saves all of the change or none.

use std::path::Path;
use std::time::SystemTime;

use ferromars_engine::Sharing;
use ferromars_engine::job::{Driver, Monitor};

use super::cache::HillCache;
use super::{Challenge, Folder, Hill, Member, Migration, Policy, Sources, Submission, Upgrade};
use crate::html::Site;
use crate::report::RoundRobin;
use crate::{Entrants, Result, Store, StoreUse};

/// Makes the changes to the hill in one folder. Many may work on it at once, in any processes.
///
/// Each method gives the hill as it then is, and a report, and holds no lock once it has returned. It
/// fails with a [`Refusal`](super::Refusal), if the folder cannot be read or written, or if the
/// monitor cancels it.
#[derive(Clone, Copy)]
pub struct Keeper<'a> {
    /// The hill's folder.
    pub path: &'a Path,
    /// Follows the matches.
    pub monitor: &'a dyn Monitor,
    /// Hears what else happens.
    pub on_notice: &'a dyn Fn(Notice),
}

/// Something that a person who is waiting for a transaction should hear at once.
#[derive(Debug)]
pub enum Notice<'a> {
    /// Another process holds the lock.
    Waiting,
    /// The hill was of an older format.
    Migrated(Migration),
    /// A challenger is about to play this hill.
    Challenging(&'a Submission, &'a Hill),
    /// Some matches have been played or found in the store.
    Played(StoreUse),
    /// There is no room for this founder.
    Surplus(&'a Member),
}

impl Keeper<'_> {
    /// Puts a new `hill` in the folder, with the best of its `founders`.
    pub fn found(&self, mut hill: Hill, founders: Entrants) -> Result<(Hill, RoundRobin)> {
        let refused = hill.add_founders(&founders.entrants)?;
        let folder = Folder::create(self.path, || self.say_waiting())?;
        let everyone = self.standings(&folder, &hill)?;
        for member in hill.trim(&everyone, SystemTime::now()) {
            (self.on_notice)(Notice::Surplus(&member));
        }
        folder.save(&hill)?;

        // These matches have just been played, so there is nothing to tell.
        let quiet = Keeper {
            path: self.path,
            monitor: &(),
            on_notice: &|_| (),
        };
        let mut report = quiet.standings(&folder, &hill)?;
        report.skipped = [founders.skipped, refused].concat();
        Ok((hill, report))
    }

    /// Plays a challenge. `prepare` makes the [submission](Hill::submission) before the hill is locked,
    /// since its source may be slow to come.
    pub fn submit(
        &self,
        prepare: impl FnOnce(&Folder, &Hill) -> Result<Submission>,
    ) -> Result<(Hill, Challenge)> {
        self.submit_and_record(prepare, |_, _| Ok(()))
    }

    /// The same, but the report and the hill that follows are given to `record` before that is saved.
    pub(crate) fn submit_and_record(
        &self,
        prepare: impl FnOnce(&Folder, &Hill) -> Result<Submission>,
        record: impl FnOnce(&Challenge, &Hill) -> Result<()>,
    ) -> Result<(Hill, Challenge)> {
        let (mut folder, mut hill) = self.open()?;
        let submission = prepare(&folder, &hill)?;
        if !submission.is_dry_run {
            (folder, hill) = Folder::open_to_change(self.path, || self.say_waiting())?;
        }
        (self.on_notice)(Notice::Challenging(&submission, &hill));

        let trial = submission
            .is_dry_run
            .then(|| submission.entrant.warrior.digest());
        let (next, report) = hill.challenge(submission, SystemTime::now(), |next| {
            self.play(&folder, next, trial)
        })?;
        record(&report, &next)?;
        if report.dry_run {
            return Ok((hill, report));
        }
        folder.save(&next)?;
        Ok((next, report))
    }

    /// Takes off the member that is [`wanted`](Hill::remove), and gives it too.
    pub fn remove(&self, wanted: &str) -> Result<(Hill, RoundRobin, Member)> {
        let (folder, mut hill) = self.open_to_change()?;
        let member = hill.remove(wanted, SystemTime::now())?;
        folder.save(&hill)?;
        let report = self.standings(&folder, &hill)?;
        Ok((hill, report, member))
    }

    /// Takes off the member with this [number](Member::number), if it is the `player`'s own.
    pub fn withdraw(&self, number: u64, player: &str) -> Result<Member> {
        let (folder, mut hill) = self.open_to_change()?;
        let member = hill.withdraw(number, player, SystemTime::now())?;
        folder.save(&hill)?;
        Ok(member)
    }

    /// Takes the last challenger off again, and puts back those that it displaced.
    pub fn undo(&self) -> Result<(Hill, Upgrade)> {
        let (folder, old) = self.open_to_change()?;
        let (hill, report) = old.undone(SystemTime::now(), |hill| self.standings(&folder, hill))?;
        folder.save(&hill)?;
        Ok((hill, report))
    }

    /// Gives a player another name on this hill and in its history, and tells whether it had the `old`.
    pub(crate) fn rename(&self, old: &str, new: &str) -> Result<bool> {
        let (folder, mut hill) = self.open_to_change()?;
        let is_known = hill.rename(old, new);
        if is_known {
            folder.save(&hill)?;
        }
        Ok(is_known)
    }

    /// Gives the hill the policy that `change` makes of its present one.
    pub fn upgrade(&self, change: impl FnOnce(Policy) -> Policy) -> Result<(Hill, Upgrade)> {
        let (folder, old) = self.open_to_change()?;
        let policy = change(old.policy().clone());
        let (hill, report) = old.upgraded(policy, SystemTime::now(), |hill| {
            self.standings(&folder, hill)
        })?;
        if !report.changes.is_empty() {
            folder.save(&hill)?;
        }
        Ok((hill, report))
    }

    /// Makes the folder `out` the hill's site. It has the hill's own `title`, unless one is given.
    pub fn publish(
        &self,
        title: Option<&str>,
        sources: &Sources,
        out: &Path,
    ) -> Result<(Hill, RoundRobin)> {
        let (folder, hill) = self.noted(Folder::open_to_publish(self.path, || self.say_waiting())?);
        let standings = self.standings(&folder, &hill)?;
        let mut site = folder.site(hill, standings, sources, None)?;
        site.title = title.map_or(site.title, String::from);
        folder.publish(&site, out)?;
        Ok((site.hill, site.standings))
    }

    /// The hill's site as it now is. What an `earlier` one has read of its members is not read again.
    pub(crate) fn site(&self, sources: &Sources, earlier: Option<&Site>) -> Result<Site> {
        let (folder, hill) = self.open()?;
        let standings = self.standings(&folder, &hill)?;
        folder.site(hill, standings, sources, earlier)
    }

    /// Reads the hill, only to look at it.
    pub fn open(&self) -> Result<(Folder, Hill)> {
        Ok(self.noted(Folder::open(self.path)?))
    }

    /// Ranks the members of a hill that has been [opened](Self::open).
    pub fn standings(&self, folder: &Folder, hill: &Hill) -> Result<RoundRobin> {
        self.play(folder, hill, None)
    }

    /// The matches of a warrior that is on `trial` have placements of their own, and none is kept.
    fn play(&self, folder: &Folder, hill: &Hill, trial: Option<[u8; 32]>) -> Result<RoundRobin> {
        let sharing = trial.map_or(Sharing::Secret, Sharing::Trial);
        let driver = Driver::monitored(self.monitor);
        if folder.migration() == Some(Migration::InMemory) {
            return hill.standings(sharing, &driver);
        }
        let ((report, unkept), mut used) = Store::during(&folder.store(), |store| {
            let cache = HillCache::new(store, hill, trial);
            Ok((
                hill.standings(sharing, &driver.cached(&cache))?,
                cache.unkept.into_inner(),
            ))
        })?;
        used.played += unkept;
        (self.on_notice)(Notice::Played(used));
        Ok(report)
    }

    fn open_to_change(&self) -> Result<(Folder, Hill)> {
        Ok(self.noted(Folder::open_to_change(self.path, || self.say_waiting())?))
    }

    fn noted(&self, (folder, hill): (Folder, Hill)) -> (Folder, Hill) {
        if let Some(migration) = folder.migration() {
            (self.on_notice)(Notice::Migrated(migration));
        }
        (folder, hill)
    }

    fn say_waiting(&self) {
        (self.on_notice)(Notice::Waiting);
    }
}

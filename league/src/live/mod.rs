//! Hills that players enter by themselves: accounts, a queue on disk, and what each may see.
//!
//! This is all of a server but its HTTP. [`LiveHills`] is the way in, and a keeper manages its
//! players through the [`Registry`].

mod accounts;
mod door;
mod playing;
mod problem;
mod queue;
mod registry;
mod served;
pub mod views;

use std::path::PathBuf;
use std::time::SystemTime;

pub use accounts::{Account, Invitation, Player, rename};
pub use door::Application;
use ferromars_asm::text;
use ferromars_engine::{Rules, mars};
pub use problem::{Code, Finding, Problem};
pub use registry::Registry;
pub use served::{LiveHill, Snapshot};

use self::views::{ChallengeView, Holding, MemberView, Page, Paged, Waiting, WarriorView};
use crate::hill::{Refusal, Sources, hill_named_in};
use crate::html::ServerLinks;
use crate::{Error, Result, file};

/// The most bytes in a source that is sent.
pub const LARGEST_SOURCE: usize = 256 << 10;

/// How hills are served.
#[derive(Clone, Debug)]
pub struct Conditions {
    /// The entries that one player may make on one hill in 24 hours.
    pub entries_per_day: u32,
    /// The same for trials.
    pub trials_per_day: u32,
    /// How many may register by themselves in an hour. With 0, only the keeper adds players.
    pub registrations_per_hour: u32,
    /// What the public sees of members' sources.
    pub sources: Sources,
    /// The server's own pages.
    pub links: ServerLinks,
}

/// Some hills that share their players. Any thread may use it, and its methods block.
pub struct LiveHills {
    hills: Vec<LiveHill>,
    registry: Registry,
    conditions: Conditions,
}

impl LiveHills {
    /// Takes charge of the hills in some `folders`. Nothing is played until [`Self::play_queue`].
    ///
    /// # Errors
    /// If one is no hill or has another server, two have one name, or their players are kept apart.
    pub fn open(folders: &[PathBuf], conditions: Conditions) -> Result<Self> {
        let mut hills: Vec<LiveHill> = Vec::new();
        for folder in folders {
            let name = served::name_of(folder)?;
            if hills.iter().any(|other| other.name() == name) {
                return Err(Error::Input(format!(
                    "cannot serve {}: another hill is called `{name}` too",
                    file::name(folder)
                )));
            }
            hills.push(LiveHill::open(name, folder, &conditions)?);
        }
        let places: Vec<_> = hills.iter().map(|it| (it.name(), it.path())).collect();
        Ok(Self {
            registry: Registry::for_serving(&places)?,
            hills,
            conditions,
        })
    }

    /// How they are served.
    pub fn conditions(&self) -> &Conditions {
        &self.conditions
    }

    /// In the order given.
    pub fn hills(&self) -> &[LiveHill] {
        &self.hills
    }

    /// The hill of this name, in any letter case.
    ///
    /// # Errors
    /// If there is none.
    pub fn hill(&self, name: &str) -> Result<&LiveHill> {
        let found = self
            .hills
            .iter()
            .find(|it| it.name().eq_ignore_ascii_case(name));
        Ok(found.ok_or(Refusal::NotFound("hill"))?)
    }

    /// The hill that a source's `;redcode-NAME` line means: by its name, or else by its rules.
    fn hill_for(&self, source: &[u8]) -> Result<&LiveHill> {
        let name = hill_named_in(source).unwrap_or_default();
        if let Ok(hill) = self.hill(&name) {
            return Ok(hill);
        }
        let rules = mars::Rules::preset(&name).ok().map(Rules::Mars);
        let suits = |hill: &&LiveHill| {
            self.hills.len() == 1 || Some(hill.snapshot().hill().contest().rules()) == rules
        };
        match Vec::from_iter(self.hills.iter().filter(suits))[..] {
            [only] => Ok(only),
            _ => {
                let hills = self.hills.iter().map(|it| it.name().into()).collect();
                Err(Refusal::WhichHill { hills }.into())
            }
        }
    }

    /// The hills that have challenges waiting, but are not among these.
    pub fn neglected(&self) -> Result<Vec<String>> {
        let mut names = self.registry.hills_with_a_queue()?;
        names.retain(|name| self.hill(name).is_err());
        Ok(names)
    }

    /// The player who has this token.
    ///
    /// # Errors
    /// If nobody has.
    pub fn account(&self, token: &str) -> Result<Account> {
        self.registry.account(token)
    }

    /// Adds a player at their own request.
    ///
    /// # Errors
    /// If registration is closed or has been too busy, or the name is unfit or taken.
    pub fn register(&self, name: &str, identity: Option<&str>) -> Result<Invitation> {
        let per_hour = self.conditions.registrations_per_hour;
        if per_hour == 0 {
            return Err(Refusal::RegistrationClosed.into());
        }
        let name = accounts::checked_name(name)?;
        // Whoever has a name has the warriors that the keeper entered under it.
        for hill in &self.hills {
            accounts::check_is_unlike(&name, &hill.refreshed()?.hill().names())?;
        }
        self.registry.register(name, identity, per_hour)
    }

    /// What a player has on each hill, and may still send.
    pub fn holdings(&self, account: &Account) -> Result<Vec<Holding>> {
        let holding = |hill: &LiveHill| {
            let snapshot = hill.refreshed()?;
            let is_own = |row: &&MemberView| {
                snapshot
                    .hill()
                    .own_member(row.number, &account.name)
                    .is_ok()
            };
            let left = |is_trial, quota: u32| -> Result<u32> {
                let sent = self.registry.sent_today(account, hill.name(), is_trial)?;
                Ok(quota.saturating_sub(sent.len() as u32))
            };
            Ok(Holding {
                hill: hill.name().into(),
                warriors: snapshot
                    .standings()
                    .standings
                    .iter()
                    .filter(is_own)
                    .cloned()
                    .collect(),
                entries_left: left(false, self.conditions.entries_per_day)?,
                trials_left: left(true, self.conditions.trials_per_day)?,
            })
        };
        self.hills.iter().map(holding).collect()
    }

    /// A member of a hill. It has its source if that is public, or the `viewer`'s own.
    ///
    /// # Errors
    /// If there is no such hill or member.
    pub fn warrior(
        &self,
        hill: &str,
        number: u64,
        viewer: Option<&Account>,
    ) -> Result<WarriorView> {
        let hill = self.hill(hill)?;
        let snapshot = hill.refreshed()?;
        let mut view = snapshot.warrior(number)?;
        let own = viewer.and_then(|it| snapshot.hill().own_member(number, &it.name).ok());
        if let Some(index) = own {
            let source = snapshot.hill().members()[index].source_in(hill.path());
            view.source = Some(text::of_file(&source));
        }
        Ok(view)
    }

    /// Takes a player's own member off a hill.
    ///
    /// # Errors
    /// If it is not theirs, or the hill has closed.
    pub fn withdraw(&self, account: &Account, hill: &str, number: u64) -> Result<()> {
        let hill = self.hill(hill)?;
        // A request that must fail does not wait for the hill's lock.
        let snapshot = hill.refreshed()?;
        snapshot.hill().own_member(number, &account.name)?;
        snapshot.hill().policy().check_is_open(SystemTime::now())?;
        hill.keeper().withdraw(number, &account.name)?;
        self.registry.allow_repeats(account, hill.name())
    }

    /// A challenge, with all that this `viewer` may see of it.
    ///
    /// # Errors
    /// If there is none, or it is another player's trial or was refused at once.
    pub fn challenge(&self, id: &str, viewer: Option<&Account>) -> Result<ChallengeView> {
        self.registry.challenge(id, viewer)
    }

    /// A player's challenges, newest first and without their sources.
    pub fn challenges_of(&self, account: &Account, page: Page) -> Result<Paged<ChallengeView>> {
        self.registry.challenges_of(account, page)
    }

    /// The challenges that wait for a hill, in the order in which they will be played.
    ///
    /// # Errors
    /// If there is no such hill.
    pub fn queue(&self, hill: &str) -> Result<Vec<Waiting>> {
        self.registry.waiting(self.hill(hill)?.name())
    }
}

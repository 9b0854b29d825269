//! One hill that is being served, and what is known of it.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError, RwLock};
use std::thread::Thread;
use std::time::SystemTime;

use super::Conditions;
use super::views::{HillView, MatchUp, MemberView, Standings, WarriorView};
use crate::file::resolved;
use crate::hill::{Folder, Hill, Keeper, Policy, Refusal, Sources};
use crate::html::{Profile, ServerLinks, Site, plain};
use crate::{Error, Result, file, report};

/// The places that a player may hold, unless the keeper has chosen.
const USUAL_PER_PLAYER: usize = 3;

/// A hill that has a server. The `hill` commands may still change it.
pub struct LiveHill {
    name: String,
    path: PathBuf,
    sources: Sources,
    links: ServerLinks,
    snapshot: RwLock<Arc<Snapshot>>,
    /// Held while a new snapshot is made.
    refreshing: Mutex<()>,
    /// The thread that plays its queue.
    pub(super) player: OnceLock<Thread>,
    /// Keeps a second server from playing that queue too.
    _lock: File,
}

/// A hill as it was at one moment.
pub struct Snapshot {
    stamp: Option<(SystemTime, u64)>,
    site: Site,
    standings: Standings,
    index: OnceLock<String>,
}

/// A hill's name is its folder's, in lower case and with a dash for whatever an address would escape.
pub(super) fn name_of(folder: &Path) -> Result<String> {
    let name = file::name(resolved(folder).file_name().unwrap_or_default().as_ref());
    let name = deunicode::deunicode(&name).to_ascii_lowercase();
    let name = name.replace(
        |sign: char| !sign.is_ascii_alphanumeric() && sign != '_',
        "-",
    );
    match name.is_empty() {
        true => Err(Error::Input(format!(
            "cannot serve {}: it has no name",
            file::name(folder)
        ))),
        false => Ok(name),
    }
}

fn keeper(path: &Path) -> Keeper<'_> {
    Keeper {
        path,
        monitor: &(),
        on_notice: &|_| (),
    }
}

impl LiveHill {
    pub(super) fn open(name: String, path: &Path, conditions: &Conditions) -> Result<Self> {
        let (_, hill) = keeper(path).open()?;
        let lock = file::open_lock(&path.join("server.lock")).map_err(Error::io("serve", path))?;
        if lock.try_lock().is_err() {
            let folder = file::name(path);
            return Err(Error::Input(format!("{folder} is being served already")));
        }
        // It becomes the hill's own rule, so that `hill submit` keeps to it too.
        if hill.policy().per_player.is_none() {
            keeper(path).upgrade(|policy| Policy {
                per_player: Some(USUAL_PER_PLAYER),
                ..policy
            })?;
        }
        let Conditions { sources, links, .. } = conditions.clone();
        let snapshot = Snapshot::take(&name, path, &sources, links, None)?;
        Ok(Self {
            name,
            path: path.into(),
            sources,
            links,
            snapshot: RwLock::new(snapshot.into()),
            refreshing: Mutex::default(),
            player: OnceLock::new(),
            _lock: lock,
        })
    }

    /// What paths and `;redcode-NAME` call it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its folder.
    pub fn path(&self) -> &Path {
        &self.path
    }

    pub(super) fn keeper(&self) -> Keeper<'_> {
        keeper(&self.path)
    }

    /// The hill as it was last read. This never waits for the disk.
    pub fn snapshot(&self) -> Arc<Snapshot> {
        self.snapshot
            .read()
            .unwrap_or_else(PoisonError::into_inner)
            .clone()
    }

    /// Whether the hill has changed since then.
    pub fn has_changed(&self) -> bool {
        self.snapshot().stamp != Folder::stamp(&self.path)
    }

    /// The hill as it is now.
    ///
    /// # Errors
    /// If it has changed, and cannot be read.
    pub fn refreshed(&self) -> Result<Arc<Snapshot>> {
        let _alone = self
            .refreshing
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        if self.has_changed() {
            let old = self.snapshot();
            let new = Snapshot::take(
                &self.name,
                &self.path,
                &self.sources,
                self.links,
                Some(&old),
            )?;
            *self
                .snapshot
                .write()
                .unwrap_or_else(PoisonError::into_inner) = new.into();
        }
        Ok(self.snapshot())
    }
}

impl Snapshot {
    fn take(
        name: &str,
        path: &Path,
        sources: &Sources,
        links: ServerLinks,
        earlier: Option<&Self>,
    ) -> Result<Self> {
        // If the hill changes meanwhile, the stamp is the older, and so it is read again.
        let stamp = Folder::stamp(path);
        let mut site = keeper(path).site(sources, earlier.map(|it| &it.site))?;
        site.server = Some(links);
        let policy = site.hill.policy();
        site.title = policy.title.as_deref().unwrap_or(name).into();
        let header = &site.standings.header;
        let hill = HillView {
            name: name.into(),
            title: plain(&site.title),
            machine: header.machine.clone(),
            rules: header.rules.clone(),
            summary: header.to_string(),
            rounds: header.rounds,
            size: policy.size,
            per_player: policy.most_per_player(),
            closes: policy.closing_time(),
            public_sources: *sources != Sources::Hidden,
        };
        let standings = site.members().map(standing).collect();
        Ok(Self {
            stamp,
            standings: Standings { hill, standings },
            site,
            index: OnceLock::new(),
        })
    }

    /// Its settings, members and history. The seed is among them, so this is not for showing.
    pub fn hill(&self) -> &Hill {
        &self.site.hill
    }

    /// How it is played, and its members.
    pub fn standings(&self) -> &Standings {
        &self.standings
    }

    /// The text of a page of its site.
    ///
    /// # Errors
    /// If it has none with this path.
    pub fn page_at(&self, path: &str) -> Result<String> {
        match path {
            "" | "index.html" => Ok(self.index.get_or_init(|| self.site.index()).clone()),
            _ => Ok(self.site.page_at(path).ok_or(Refusal::NotFound("page"))?),
        }
    }

    /// What the public sees of the member with this number.
    pub(super) fn warrior(&self, number: u64) -> Result<WarriorView> {
        let found = self.site.members().find(|(_, it)| it.number == number);
        let member @ (ranked, profile) = found.ok_or(Refusal::NotFound("warrior"))?;
        Ok(WarriorView {
            standing: standing(member),
            strategy: profile.strategy.iter().map(|line| plain(line)).collect(),
            match_ups: MatchUp::all(&self.site.standings.results_of(ranked.entrant)),
            source: profile.source.clone(),
        })
    }
}

fn standing((ranked, profile): (&report::Standing, &Profile)) -> MemberView {
    let [player, warrior] = ranked.identity.columns(true).map(|name| plain(&name));
    MemberView {
        rank: ranked.rank,
        number: profile.number,
        warrior,
        player,
        score: ranked.score.mean,
        margin: ranked.score.margin,
        age: ranked.age.unwrap_or_default(),
    }
}

//! What every request may use, and the way from a request to the hills, whose methods block.

use std::collections::HashMap;
use std::io::Write;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use ferromars_asm::text;
use ferromars_league::live::views::ChallengeView;
use ferromars_league::live::{Account, Application, LiveHills, Problem, Snapshot};
use tokio::sync::Semaphore;

use crate::failure::Failure;

/// So many sources may be assembled at once. That bounds the memory, and no player has more than one.
const ASSEMBLERS: usize = 4;

pub type Shared = &'static App;

pub struct App {
    pub hills: LiveHills,
    pub has_the_page: bool,
    assemblers: Semaphore,
    /// By player, a permit to change something.
    turns: Mutex<HashMap<i64, Arc<Semaphore>>>,
    /// By hill, a permit to read it again.
    readers: HashMap<String, Semaphore>,
}

/// Tells the keeper. A full disk must not end the server, so a failure to do that is ignored.
pub fn log(line: &str) {
    _ = writeln!(std::io::stderr(), "{}", text::printable(line.as_bytes()));
}

impl App {
    /// Starts to play each hill's queue, on a thread of its own. It lasts as long as the process.
    pub fn start(hills: LiveHills, has_the_page: bool) -> Shared {
        let names = hills.hills().iter().map(|hill| hill.name().into());
        let app: Shared = Box::leak(Box::new(Self {
            readers: names.map(|name| (name, Semaphore::new(1))).collect(),
            hills,
            has_the_page,
            assemblers: Semaphore::new(ASSEMBLERS),
            turns: Mutex::default(),
        }));
        for hill in app.hills.hills() {
            let on_trouble = |cause: &str| {
                log(&format!(
                    "warning: the queue of {} waits: {cause}",
                    hill.name()
                ))
            };
            std::thread::spawn(move || app.hills.play_queue(hill, on_trouble));
        }
        app
    }

    /// Does something that may block. It is finished even if the client leaves.
    pub async fn call<T: Send + 'static, E: Into<Problem>>(
        &'static self,
        work: impl FnOnce(&LiveHills) -> Result<T, E> + Send + 'static,
    ) -> Result<T, Failure> {
        let done = tokio::task::spawn_blocking(|| work(&self.hills).map_err(E::into)).await;
        Ok(done.map_err(|panic| Problem::of_the_server(panic.to_string()))??)
    }

    /// A hill as it now is. One request reads a change, and the others get the old hill meanwhile.
    pub async fn snapshot(&'static self, name: &str) -> Result<Arc<Snapshot>, Failure> {
        const PATIENCE: Duration = Duration::from_secs(2);
        let hill = self.hills.hill(name)?;
        if hill.has_changed()
            && let Ok(permit) = self.readers[hill.name()].try_acquire()
        {
            let reading = self.call(move |_| hill.refreshed().inspect(|_| drop(permit)));
            if let Ok(read) = tokio::time::timeout(PATIENCE, reading).await {
                return read;
            }
        }
        Ok(hill.snapshot())
    }

    /// The same for every hill, in the keeper's order.
    pub async fn snapshots(&'static self) -> Result<Vec<Arc<Snapshot>>, Failure> {
        let mut snapshots = Vec::new();
        for hill in self.hills.hills() {
            snapshots.push(self.snapshot(hill.name()).await?);
        }
        Ok(snapshots)
    }

    /// Takes a challenge in, and tells whether it is new.
    pub async fn enter(
        &'static self,
        account: Account,
        application: Application,
    ) -> Result<(ChallengeView, bool), Failure> {
        let turn = self.turn_of(&account).acquire_owned().await;
        let assembler = self.assemblers.acquire().await;
        self.call(move |hills| {
            let _held = (turn, assembler);
            hills.enter(&account, &application)
        })
        .await
    }

    pub async fn withdraw(
        &'static self,
        account: Account,
        hill: String,
        number: u64,
    ) -> Result<(), Failure> {
        let turn = self.turn_of(&account).acquire_owned().await;
        self.call(move |hills| {
            let _held = turn;
            hills.withdraw(&account, &hill, number)
        })
        .await
    }

    fn turn_of(&self, account: &Account) -> Arc<Semaphore> {
        let mut turns = self.turns.lock().unwrap_or_else(PoisonError::into_inner);
        let turn = turns.entry(account.id);
        turn.or_insert_with(|| Semaphore::new(1).into()).clone()
    }
}

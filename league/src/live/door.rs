//! Taking a challenge in: it is assembled at once, and then refused or put in the queue.

use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use rusqlite::{Connection, params};
use sha2::{Digest, Sha256};

use super::accounts::check_rate;
use super::queue::{DAY, sent_today, to_json};
use super::registry::{now, random_hex, rows};
use super::views::{ChallengeView, Details};
use super::{Account, Code, Conditions, Finding, LARGEST_SOURCE, LiveHills, Problem};
use crate::Result;
use crate::hill::{Hill, Refusal, Submission};

/// The most challenges that may wait for one hill, and the most of those that may be one player's.
const LONGEST_QUEUE: usize = 1000;
const MOST_WAITING_EACH: usize = 5;
/// So many of a player's sources are kept if they were refused at once, and may come in a minute.
const REFUSALS_KEPT: u32 = 20;

/// What a player sends.
#[derive(Clone, Debug, Default)]
pub struct Application {
    /// The name of the hill. Without one, the source says.
    pub hill: Option<String>,
    /// Whether it is only to be ranked. The source may ask for that too.
    pub is_trial: bool,
    /// The bytes of its file.
    pub source: Vec<u8>,
}

/// An application whose hill and kind are known.
struct Arrival<'a> {
    account: &'a Account,
    hill: &'a str,
    is_trial: bool,
    source: &'a [u8],
}

/// What a source that was sent is called. Whatever its player called it is none of the public's business.
pub(super) fn file_name(hill: &Hill) -> PathBuf {
    let language = hill.contest().rules().language();
    format!("warrior.{}", language.source_extension()).into()
}

impl LiveHills {
    /// Queues a challenge, which is on disk once this has returned. If the same was sent lately, it
    /// gives that one again, and `false`.
    ///
    /// # Errors
    /// If the source cannot challenge that hill, or the player must wait.
    pub fn enter(
        &self,
        account: &Account,
        application: &Application,
    ) -> Result<(ChallengeView, bool), Problem> {
        let source = &application.source;
        if source.len() > LARGEST_SOURCE {
            return Err(Problem::too_large());
        }
        let served = match &application.hill {
            Some(name) => self.hill(name)?,
            None => self.hill_for(source)?,
        };
        let snapshot = served.refreshed()?;
        let hill = snapshot.hill();
        let arrival = Arrival {
            account,
            hill: served.name(),
            is_trial: application.is_trial || hill.takes_for_a_trial(source),
            source,
        };

        // Assembling may be costly, so all that could refuse it anyway comes first.
        let earlier = self
            .registry
            .read(|it| arrival.admit(it, hill, &self.conditions))?;
        let (id, is_new) = match earlier {
            Some(id) => (id, false),
            None => {
                let submission = self.assemble(&arrival, hill)?;
                self.registry
                    .change(|it| match arrival.admit(it, hill, &self.conditions)? {
                        Some(id) => Ok((id, false)),
                        None => Ok((arrival.queue(it, &submission)?, true)),
                    })?
            }
        };
        served.player.get().inspect(|thread| thread.unpark());
        Ok((self.challenge(&id, Some(account))?, is_new))
    }

    /// If the source is refused, that is kept for its player to see.
    fn assemble(&self, arrival: &Arrival, hill: &Hill) -> Result<Submission, Problem> {
        let player = Some(arrival.account.name.as_str());
        let assembled = hill.submission(&file_name(hill), arrival.source.into(), player);
        let checked = assembled.and_then(|submission| {
            submission.check_is_addressed_to(hill)?;
            hill.check_is_new(&submission.entrant)?;
            Ok(submission)
        });
        checked.or_else(|error| {
            let problem = Problem::from(error);
            self.registry
                .change(|it| arrival.keep_refusal(it, &problem))?;
            Err(problem)
        })
    }
}

impl Problem {
    /// That of a source which is past the limit.
    pub fn too_large() -> Self {
        let limit = LARGEST_SOURCE >> 10;
        Self::new(
            Code::TooLarge,
            &format!("a source may have at most {limit} KiB"),
        )
    }
}

impl Arrival<'_> {
    /// Checks that it may come in now, unless it has come before. It then gives that one's id.
    fn admit(
        &self,
        registry: &Connection,
        hill: &Hill,
        conditions: &Conditions,
    ) -> Result<Option<String>> {
        let earlier = self.earlier(registry)?;
        if earlier.is_none() {
            hill.policy().check_is_open(SystemTime::now())?;
            self.check_quotas(registry, conditions)?;
            self.check_queue_has_room(registry)?;
        }
        Ok(earlier)
    }

    fn fingerprint(&self) -> [u8; 32] {
        Sha256::digest(self.source).into()
    }

    /// A trial is soon worth repeating, since the hill changes.
    fn earlier(&self, registry: &Connection) -> Result<Option<String>> {
        const QUERY: &str = "SELECT id FROM challenges
            WHERE player = ? AND hill = ? AND is_trial = ? AND fingerprint = ? AND (sent > ? OR state = 'queued')
            ORDER BY number";
        let since = now() - if self.is_trial { 60 } else { DAY };
        let values = params![
            self.account.id,
            self.hill,
            self.is_trial,
            self.fingerprint(),
            since
        ];
        Ok(rows(registry, QUERY, values, |row| row.get(0))?.pop())
    }

    fn check_quotas(&self, registry: &Connection, conditions: &Conditions) -> Result<()> {
        const REFUSALS: &str = "SELECT sent FROM challenges WHERE player = ? AND sent > ? AND image IS NULL ORDER BY sent";
        const MINUTE: i64 = 60;
        let (quota, kind) = match self.is_trial {
            true => (conditions.trials_per_day, "trials"),
            false => (conditions.entries_per_day, "entries"),
        };
        let sent = sent_today(registry, self.account, self.hill, self.is_trial)?;
        check_rate(&sent, quota, DAY, || {
            format!("your quota of {kind} on this hill is {quota} in 24 hours")
        })?;

        let refusals = rows(
            registry,
            REFUSALS,
            [self.account.id, now() - MINUTE],
            |row| row.get(0),
        )?;
        check_rate(&refusals, REFUSALS_KEPT, MINUTE, || {
            format!("{REFUSALS_KEPT} of your sources were refused in the last minute")
        })
    }

    fn check_queue_has_room(&self, registry: &Connection) -> Result<()> {
        const QUERY: &str = "SELECT player = ? FROM challenges WHERE hill = ? AND state = 'queued'";
        let are_own: Vec<bool> = rows(
            registry,
            QUERY,
            params![self.account.id, self.hill],
            |row| row.get(0),
        )?;
        let own = are_own.iter().filter(|&&is_own| is_own).count();
        let (reason, seconds) = match (own, are_own.len()) {
            (MOST_WAITING_EACH.., _) => (format!("{own} of your challenges are waiting"), 5),
            (_, LONGEST_QUEUE..) => ("the queue is full".into(), 60),
            _ => return Ok(()),
        };
        let wait = Duration::from_secs(seconds);
        Err(Refusal::TooSoon { reason, wait }.into())
    }

    /// Its image is kept, so that however costly it was to assemble, the queue does not wait for that.
    fn queue(&self, registry: &Connection, submission: &Submission) -> Result<String> {
        let entrant = &submission.entrant;
        let details = Details {
            warnings: Finding::all(&entrant.file, &entrant.warnings),
            ..Details::default()
        };
        let id = self.insert(registry, "queued", &details)?;
        registry.execute(
            "UPDATE challenges SET fingerprint = ?, warrior = ?, image = ? WHERE id = ?",
            params![
                self.fingerprint(),
                entrant.warrior_name(),
                entrant.warrior.to_image(),
                id
            ],
        )?;
        Ok(id)
    }

    fn keep_refusal(&self, registry: &Connection, problem: &Problem) -> Result<()> {
        const FORGET: &str = "DELETE FROM challenges WHERE number IN (
            SELECT number FROM challenges WHERE player = ? AND image IS NULL ORDER BY number DESC LIMIT -1 OFFSET ?)";
        let details = Details {
            refusal: Some(problem.clone()),
            ..Details::default()
        };
        self.insert(registry, "refused", &details)?;
        registry.execute(FORGET, params![self.account.id, REFUSALS_KEPT])?;
        Ok(())
    }

    fn insert(&self, registry: &Connection, state: &str, details: &Details) -> Result<String> {
        let id = random_hex(8)?;
        registry.execute(
            "INSERT INTO challenges (id, player, hill, is_trial, sent, state, details, source) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            params![id, self.account.id, self.hill, self.is_trial, now(), state, to_json(details), self.source],
        )?;
        Ok(id)
    }
}

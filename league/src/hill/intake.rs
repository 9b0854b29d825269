//! Taking in many files at once, as from a class, and passing over those that have not changed.

use std::path::Path;
use std::time::SystemTime;

use ferromars_asm::text::counted;
use serde::{Deserialize, Serialize};

use super::{Folder, Hill, Keeper, Submission, owner};
use crate::report::RoundRobin;
use crate::{Entrant, Entry, Error, Result, file};

/// The code that a player last handed in under one file's name. `hill.json` holds these as they are.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct HandedIn {
    /// As [`owner`] gives it.
    pub player: String,
    file: String,
    #[serde(with = "hex")]
    digest: [u8; 32],
}

impl HandedIn {
    fn of(entrant: &Entrant) -> Self {
        Self {
            player: owner(entrant),
            file: file::name(entrant.path.file_name().unwrap_or_default().as_ref()),
            digest: entrant.warrior.digest(),
        }
    }
}

/// How a keeper submits files.
#[derive(Clone, Copy, Debug, Default)]
pub struct Manner {
    /// Whether each is only to be ranked, and the hill left as it is.
    pub is_dry_run: bool,
    /// Whether to enter one that names another hill, or that comes after the closing time.
    pub is_forced: bool,
}

/// The report of many submissions.
#[derive(Clone, Debug, Serialize)]
pub struct Intake {
    /// What became of each, in the order given.
    pub submissions: Vec<Receipt>,
    /// The standings afterwards.
    #[serde(flatten)]
    pub standings: RoundRobin,
}

/// What became of one file.
#[derive(Clone, Debug, Serialize)]
pub struct Receipt {
    /// Its path.
    pub file: String,
    /// Whose it is, if players are named.
    pub player: Option<String>,
    /// How it was received.
    pub outcome: Reception,
    /// Its place when it challenged.
    pub rank: Option<usize>,
    /// Why it was refused.
    pub reason: Option<String>,
}

/// How a file was received.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Reception {
    /// It challenged, and made the hill.
    Entered,
    /// It challenged, and did not.
    Failed,
    /// It was only ranked.
    Trial,
    /// Its player has handed in the same code before.
    Unchanged,
    /// It could not challenge.
    Refused,
}

impl Receipt {
    fn new(entry: &Entry, outcome: Reception) -> Self {
        Self {
            file: entry.file(),
            player: entry.name.clone(),
            outcome,
            rank: None,
            reason: None,
        }
    }

    fn refusal(entry: &Entry, error: &Error) -> Self {
        let reason = match error {
            Error::Load { error, .. } => error.to_string(),
            Error::Io { source, .. } => format!("cannot read it: {source}"),
            other => other.to_string(),
        };
        Self {
            reason: Some(reason),
            ..Self::new(entry, Reception::Refused)
        }
    }
}

impl Hill {
    /// Reads and assembles a file that the keeper submits to the hill in this `folder`.
    ///
    /// # Errors
    /// If it gives no warrior that may challenge.
    pub fn submission_from(
        &self,
        folder: &Folder,
        path: &Path,
        player: Option<&str>,
        manner: Manner,
    ) -> Result<Submission> {
        let mut submission = self.submission(path, folder.read_submission(path)?, player)?;
        submission.is_dry_run |= manner.is_dry_run;
        if !manner.is_forced {
            submission.check_is_addressed_to(self)?;
            self.policy.check_is_open(SystemTime::now())?;
        }
        Ok(submission)
    }

    pub(super) fn note_handed_in(&mut self, submission: &Submission) {
        // A server has its own record.
        if submission.id.is_none() {
            let new = HandedIn::of(&submission.entrant);
            let is_other = |old: &HandedIn| (&old.player, &old.file) != (&new.player, &new.file);
            self.handed_in.retain(is_other);
            self.handed_in.push(new);
        }
    }

    fn has_had(&self, submission: &Submission) -> bool {
        let work = HandedIn::of(&submission.entrant);
        let mut own = self.members.iter().filter(|it| it.belongs_with(submission));
        self.handed_in.contains(&work) || own.any(|it| it.entrant.warrior.digest() == work.digest)
    }
}

impl Keeper<'_> {
    /// Has each of the `entries` challenge in turn, unless it is unchanged. One that is refused stops
    /// no other. If this is cut short, doing it again plays only the rest.
    pub fn submit_all(&self, entries: &[Entry], manner: Manner) -> Result<(Hill, Intake)> {
        let (folder, hill) = self.open()?;
        if !manner.is_forced {
            hill.policy.check_is_open(SystemTime::now())?;
        }
        let prepare = |entry: &Entry| {
            let prepared = match &entry.obstacle {
                Some(obstacle) => Err(Error::Input(obstacle.clone())),
                None => hill.submission_from(&folder, &entry.path, entry.name.as_deref(), manner),
            };
            match prepared {
                Ok(it) if hill.has_had(&it) => Err(Receipt::new(entry, Reception::Unchanged)),
                other => other.map_err(|error| Receipt::refusal(entry, &error)),
            }
        };
        let prepared: Vec<_> = entries.iter().map(prepare).collect();

        let mut submissions = Vec::new();
        for (entry, own) in entries.iter().zip(&prepared) {
            let receipt = own.clone().and_then(|own| {
                let fits = hill.check_has_room_for_all(&own, prepared.iter().flatten());
                fits.map_err(|error| Receipt::refusal(entry, &error))?;
                Ok(own)
            });
            submissions.push(match receipt {
                Ok(submission) => self.receive(entry, submission)?,
                Err(receipt) => receipt,
            });
        }
        let (folder, hill) = self.open()?;
        let standings = self.standings(&folder, &hill)?;
        let report = Intake {
            submissions,
            standings,
        };
        Ok((hill, report))
    }

    fn receive(&self, entry: &Entry, submission: Submission) -> Result<Receipt> {
        let report = match self.submit(|_, _| Ok(submission)) {
            Err(error @ Error::Refused(_)) => return Ok(Receipt::refusal(entry, &error)),
            other => other?.1,
        };
        let outcome = match (report.dry_run, report.entered) {
            (true, _) => Reception::Trial,
            (false, true) => Reception::Entered,
            (false, false) => Reception::Failed,
        };
        Ok(Receipt {
            rank: Some(report.rank),
            ..Receipt::new(entry, outcome)
        })
    }
}

impl Hill {
    /// A player's new warriors must not replace each other, since only a person can choose among them.
    fn check_has_room_for_all<'a>(
        &self,
        own: &Submission,
        all: impl Iterator<Item = &'a Submission>,
    ) -> Result<()> {
        let player = owner(&own.entrant);
        let count = all.filter(|it| !it.is_dry_run && owner(&it.entrant) == player);
        let count = count.count();
        match self.policy.most_per_player() {
            Some(most) if count > most => Err(Error::Input(format!(
                "its player has {count} new warriors, but may have {}; submit those that are to enter",
                counted(most, "warrior")
            ))),
            _ => Ok(()),
        }
    }
}

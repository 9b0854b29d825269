//! Playing a hill's queue, and each challenge in it exactly once.
//!
//! | Step | If there is a crash after it |
//! |---|---|
//! | The matches are played, and their details go into the registry | It is still queued, and is played again with the same results |
//! | The hill is saved, with the challenge's id in its history | It is still queued, but is found there, and so is only marked |
//! | It is marked as played | Nothing is left to do |

use std::thread;
use std::time::Duration;

use ferromars_asm::Warrior;
use rusqlite::params;

use super::door::file_name;
use super::queue::{from_json, to_json, turns};
use super::views::{Details, MatchUp, public_label};
use super::{LiveHill, LiveHills, Problem, Registry};
use crate::hill::{Challenge, Hill, Member, Refusal, Submission};
use crate::html::plain;
use crate::{Error, Result, file};

/// A challenge whose turn has come.
struct Turn {
    id: String,
    player: String,
    is_trial: bool,
    name: Vec<u8>,
    image: Vec<u8>,
    source: Vec<u8>,
    details: Details,
}

/// A challenger's rank and score, and whether it made the hill.
type Fate = (Option<usize>, Option<f64>, Option<bool>);

impl LiveHills {
    /// Plays a hill's challenges as they come, for ever. When the hill or the registry cannot be written,
    /// `on_trouble` hears why, and the challenge waits until they can.
    pub fn play_queue(&self, hill: &LiveHill, on_trouble: impl Fn(&str)) -> ! {
        const PAUSE: Duration = Duration::from_secs(1);
        hill.player.get_or_init(thread::current);
        let mut last_trouble = None;
        loop {
            let played = self.play_next(hill).map_err(Problem::from);
            let trouble = played
                .as_ref()
                .err()
                .and_then(|problem| problem.cause.clone());
            if let Some(new) = trouble.as_ref().filter(|_| trouble != last_trouble) {
                on_trouble(new);
            }
            last_trouble = trouble;
            match played {
                Ok(true) => {}
                Ok(false) => thread::park(),
                Err(_) => thread::sleep(PAUSE),
            }
        }
    }

    /// Plays one challenge, and tells whether there was any.
    fn play_next(&self, served: &LiveHill) -> Result<bool> {
        let Some(turn) = self.registry.next_turn(served.name())? else {
            return Ok(false);
        };
        let mut earlier = None;
        let prepare = |_: &_, hill: &Hill| {
            let mut history = hill.history().iter();
            let event = history.find(|event| event.challenge.as_ref() == Some(&turn.id));
            earlier = event.map(|event| (event.rank, event.score, event.entered));
            match earlier {
                Some(_) => Err(Refusal::AlreadyPlayed.into()),
                None => turn.submission(hill),
            }
        };
        let record = |report: &Challenge, next: &Hill| {
            self.registry
                .keep_details(&turn.id, &turn.details_of(report, next))
        };
        let played = served.keeper().submit_and_record(prepare, record);

        match (earlier, played) {
            (Some(fate), _) => self.registry.close(&turn.id, "played", fate)?,
            (None, Ok((_, report))) => {
                let fate = (
                    Some(report.rank),
                    Some(report.score()),
                    Some(report.entered),
                );
                self.registry.close(&turn.id, "played", fate)?;
            }
            (None, Err(error @ (Error::Refused(_) | Error::Load { .. }))) => {
                let refusal = Some(error.into());
                self.registry.keep_details(
                    &turn.id,
                    &Details {
                        refusal,
                        ..turn.details
                    },
                )?;
                self.registry.close(&turn.id, "refused", Fate::default())?;
            }
            (None, Err(error)) => return Err(error),
        }
        Ok(true)
    }
}

impl Turn {
    fn submission(&self, hill: &Hill) -> Result<Submission> {
        let path = file_name(hill);
        let language = hill.contest().rules().language();
        let warrior = Warrior::from_image(language, &self.image).map_err(|error| Error::Load {
            file: file::name(&path),
            error,
        })?;
        let assembly = warrior.named(&self.name, self.player.as_bytes()).into();
        let mut submission =
            hill.submission_of(&path, assembly, self.source.clone(), Some(&self.player))?;
        submission.id = Some(self.id.clone());
        submission.is_dry_run = self.is_trial;
        Ok(submission)
    }

    /// `next` is the hill that follows it.
    fn details_of(&self, report: &Challenge, next: &Hill) -> Details {
        let is_a_member = report.entered && !report.dry_run;
        let loser = report.pushed_off.as_ref().filter(|_| report.entered);
        Details {
            warnings: self.details.warnings.clone(),
            refusal: None,
            number: next
                .members()
                .last()
                .filter(|_| is_a_member)
                .map(Member::number),
            match_ups: MatchUp::all(&report.results),
            pushed_off: loser.map(public_label),
            replaced: report.replaced.iter().map(public_label).collect(),
            ignored_kills: report.failed_kills.iter().map(|name| plain(name)).collect(),
        }
    }
}

impl Registry {
    fn next_turn(&self, hill: &str) -> Result<Option<Turn>> {
        const QUERY: &str = "SELECT name, is_trial, warrior, image, source, details
            FROM challenges JOIN players ON player = players.id WHERE challenges.id = ?";
        let Some(id) = self.read(|it| turns(it, hill))?.into_iter().next() else {
            return Ok(None);
        };
        let mut found = self.rows(QUERY, [&id], |row| {
            Ok(Turn {
                id: id.clone(),
                player: row.get(0)?,
                is_trial: row.get(1)?,
                name: row.get(2)?,
                image: row.get(3)?,
                source: row.get(4)?,
                details: from_json(row.get_ref(5)?.as_str()?),
            })
        })?;
        Ok(found.pop())
    }

    fn keep_details(&self, id: &str, details: &Details) -> Result<()> {
        let update = "UPDATE challenges SET details = ? WHERE id = ?";
        self.change(|it| Ok(it.execute(update, [&to_json(details), id]).map(drop)?))
    }

    /// Takes a challenge out of the queue, and sends its player to the back.
    fn close(&self, id: &str, state: &str, (rank, score, entered): Fate) -> Result<()> {
        const CLOSE: &str =
            "UPDATE challenges SET state = ?, rank = ?, score = ?, entered = ? WHERE id = ?";
        const PASS_ON: &str =
            "UPDATE players SET last_turn = (SELECT max(last_turn) + 1 FROM players)
            WHERE id = (SELECT player FROM challenges WHERE id = ?)";
        let rank = rank.map(|rank| rank as i64);
        self.change(|it| {
            it.execute(CLOSE, params![state, rank, score, entered, id])?;
            it.execute(PASS_ON, [id])?;
            Ok(())
        })
    }
}

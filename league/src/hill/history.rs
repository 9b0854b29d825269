//! What has happened on a hill.

use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::Member;
use crate::report::Identity;

/// One line of a hill's history. `hill.json` holds these as they are, so a change here needs a new
/// format version.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Event {
    /// When, in UTC, as in `2026-12-25T18:30:00Z`.
    pub date: String,
    /// `founded`, `challenge`, `undone`, `removed`, `withdrawn` or `upgraded`.
    pub event: String,
    /// The name of the warrior that it is about.
    pub warrior: Option<String>,
    /// Its player, or else its author.
    pub player: Option<String>,
    /// Its file, if it was ever a member.
    pub file: Option<String>,
    /// A challenger's place, from 1.
    pub rank: Option<usize>,
    /// Its score then.
    pub score: Option<f64>,
    /// Whether it made the hill.
    pub entered: Option<bool>,
    /// The member that it pushed off.
    pub pushed_off: Option<String>,
    /// Its player's own members that it took the place of.
    pub replaced: Option<String>,
    /// If the members were ranked anew, their [numbers](Member::number), best first.
    pub ranking: Vec<u64>,
    /// The id of a challenge that came through a server.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub challenge: Option<String>,
}

/// `2026-12-25T18:30:00Z`
pub(crate) fn date(time: SystemTime) -> String {
    humantime::format_rfc3339_seconds(time).to_string()
}

impl Event {
    pub(super) fn new(event: &str, time: SystemTime) -> Self {
        Self {
            date: date(time),
            event: event.into(),
            ..Self::default()
        }
    }

    pub(super) fn about(self, member: &Member) -> Self {
        let identity = Identity::from(&member.entrant);
        Self {
            warrior: Some(identity.warrior.unwrap_or(identity.name)),
            player: Some(identity.author),
            file: Some(identity.file),
            ..self
        }
    }

    /// What came of it, in a few words.
    pub fn outcome(&self) -> String {
        self.verdict() + &self.consequences()
    }

    /// The same, with a challenger's rank and score.
    pub fn outcome_in_full(&self) -> String {
        let Some((rank, score)) = self.rank.zip(self.score) else {
            return self.outcome();
        };
        let (verdict, consequences) = (self.verdict(), self.consequences());
        format!("{verdict} (rank {rank}, score {score:.1}){consequences}")
    }

    fn verdict(&self) -> String {
        match (self.event.as_str(), self.entered) {
            ("founded", _) => format!("the hill is founded with {}", self.ranking.len()),
            ("upgraded", _) => "the hill's policy changes".into(),
            ("removed", _) => "removed by the keeper".into(),
            ("withdrawn", _) => "withdrawn by its player".into(),
            ("undone", _) => "its challenge is undone by the keeper".into(),
            (_, Some(true)) => "enters".into(),
            _ => "does not make the hill".into(),
        }
    }

    fn consequences(&self) -> String {
        let mut words = String::new();
        if let Some(replaced) = &self.replaced {
            words += &format!(", in place of {replaced}");
        }
        if let Some(loser) = &self.pushed_off {
            words += &format!(", and pushes off {loser}");
        }
        words
    }
}

//! What players and the public are shown. No name here has an e-mail address in it.

use ferromars_engine::{Settings, Tally};
use serde::{Deserialize, Serialize};

use super::{Finding, Problem};
use crate::hill::Event;
use crate::html::plain;
use crate::report::Identity;

/// Which part of a list is wanted.
#[derive(Clone, Copy, Debug, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct Page {
    /// The page's number, from 1. Each has 50 items.
    #[serde(default = "Page::first_number")]
    #[cfg_attr(feature = "openapi", param(value_type = u64, minimum = 1, maximum = 4294967295u32, default = 1))]
    pub page: std::num::NonZeroU32,
}

impl Page {
    pub(super) const SIZE: u32 = 50;

    fn first_number() -> std::num::NonZeroU32 {
        std::num::NonZeroU32::MIN
    }

    /// How many items come before it.
    pub(super) fn offset(self) -> u64 {
        u64::from(self.page.get() - 1) * u64::from(Self::SIZE)
    }

    /// This part of a whole list, with each item as `shown`.
    pub fn of<T, U>(
        self,
        all: impl ExactSizeIterator<Item = T>,
        shown: impl FnMut(T) -> U,
    ) -> Paged<U> {
        let total = all.len() as u64;
        let items = all
            .skip(self.offset().min(total) as usize)
            .take(Self::SIZE as usize);
        self.holding(items.map(shown).collect(), total)
    }

    pub(super) fn holding<T>(self, items: Vec<T>, total: u64) -> Paged<T> {
        let has_more = self.offset() + u64::from(Self::SIZE) < total;
        Paged {
            items,
            total,
            next_page: has_more.then(|| self.page.get() + 1),
        }
    }
}

/// One page of a list.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Paged<T> {
    /// At most 50.
    pub items: Vec<T>,
    /// How many the whole list has.
    pub total: u64,
    /// The number of the next page, if there is one.
    pub next_page: Option<u32>,
}

/// How a hill is played.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct HillView {
    /// What paths and `;redcode-NAME` call it.
    pub name: String,
    /// Its heading.
    pub title: String,
    /// `mars` for Redcode, or `rvm` for DCoreWars.
    pub machine: String,
    /// Every setting in force, such as `core_size`, `cycles`, `processes` and `length`.
    #[cfg_attr(feature = "openapi", schema(value_type = Object))]
    pub rules: Settings,
    /// Its rules and rounds, in words.
    pub summary: String,
    /// The rounds of each match.
    pub rounds: u32,
    /// The warriors that it holds.
    pub size: usize,
    /// The warriors that one player may have, if there is a limit. A new one replaces the oldest.
    pub per_player: Option<usize>,
    /// When it stops taking challenges, in UTC.
    pub closes: Option<String>,
    /// Whether everybody may read its members' sources.
    pub public_sources: bool,
}

/// A hill and its members.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Standings {
    /// How it is played.
    pub hill: HillView,
    /// Best first.
    pub standings: Vec<MemberView>,
}

/// A member's place.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct MemberView {
    /// From 1.
    pub rank: usize,
    /// What paths call it, for as long as it is a member.
    pub number: u64,
    /// Its name.
    pub warrior: String,
    /// Its player, or after `?`, an author whom nobody has vouched for.
    pub player: String,
    /// Points per 100 rounds: 3 for a win, and 1 for a tie.
    pub score: f64,
    /// Half the width of that score's 95% confidence interval.
    pub margin: Option<f64>,
    /// The challengers that have entered since it did.
    pub age: u64,
}

/// A member in full.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct WarriorView {
    /// Its place.
    #[serde(flatten)]
    pub standing: MemberView,
    /// Its `;strategy` lines.
    pub strategy: Vec<String>,
    /// Against each other member, best member first.
    pub match_ups: Vec<MatchUp>,
    /// Only for its player, unless the hill's sources are public.
    pub source: Option<String>,
}

/// A warrior's results against one opponent.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct MatchUp {
    /// Its player and its name.
    pub opponent: String,
    /// The rounds that were won.
    pub wins: u64,
    /// Those that were tied.
    pub ties: u64,
    /// Those that were lost.
    pub losses: u64,
}

impl MatchUp {
    pub(super) fn all(results: &[(Identity, Tally)]) -> Vec<Self> {
        let match_up = |(opponent, results): &(Identity, Tally)| Self {
            opponent: public_label(opponent),
            wins: results.wins,
            ties: results.ties,
            losses: results.losses,
        };
        results.iter().map(match_up).collect()
    }

    /// Its results.
    pub fn tally(&self) -> Tally {
        Tally::of_duel(self.wins, self.ties, self.losses)
    }
}

pub(super) fn public_label(identity: &Identity) -> String {
    plain(&identity.label())
}

/// Something that has happened on a hill.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct EventView {
    /// When, in UTC.
    pub date: String,
    /// `founded`, `challenge`, `undone`, `removed`, `withdrawn` or `upgraded`.
    pub event: String,
    /// The name of the warrior that it is about.
    pub warrior: Option<String>,
    /// Its player, or else its author.
    pub player: Option<String>,
    /// The id of a challenge that came through the server.
    pub challenge: Option<String>,
    /// A challenger's place.
    pub rank: Option<usize>,
    /// Its score then.
    pub score: Option<f64>,
    /// Whether it made the hill.
    pub entered: Option<bool>,
    /// What came of it, in words.
    pub outcome: String,
}

impl From<&Event> for EventView {
    fn from(event: &Event) -> Self {
        Self {
            date: event.date.clone(),
            event: event.event.clone(),
            warrior: event.warrior.as_deref().map(plain),
            player: event.player.as_deref().map(plain),
            challenge: event.challenge.clone(),
            rank: event.rank,
            score: event.score,
            entered: event.entered,
            outcome: plain(&event.outcome()),
        }
    }
}

/// What a player has on one hill, and may still send to it.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Holding {
    /// Its name.
    pub hill: String,
    /// Their members, best first.
    pub warriors: Vec<MemberView>,
    /// The entries that they may make now. Each comes back 24 hours after it was used.
    pub entries_left: u32,
    /// The same for trials.
    pub trials_left: u32,
}

/// A challenge in a queue.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Waiting {
    /// From 1, which is being played.
    pub position: usize,
    /// Whose it is.
    pub player: String,
    /// When it was sent, in UTC.
    pub sent: String,
    /// Its id, unless it is a trial.
    pub id: Option<String>,
    /// Its warrior's name, unless it is a trial.
    pub warrior: Option<String>,
}

/// How far a challenge has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum State {
    /// It is on disk, and will be played.
    Queued,
    /// It has its rank.
    Played,
    /// It was not played, and never will be.
    Refused,
}

/// An entry or a trial.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ChallengeView {
    /// What paths call it, for ever.
    pub id: String,
    /// The name of its hill.
    pub hill: String,
    /// Whose it is.
    pub player: String,
    /// Its warrior's name, if it assembled.
    pub warrior: Option<String>,
    /// Whether it is only ranked, and leaves the hill as it is.
    pub trial: bool,
    /// When it was sent, in UTC.
    pub sent: String,
    /// How far it has come.
    pub state: State,
    /// While it is queued, its place in the queue, from 1.
    pub position: Option<usize>,
    /// Once it is played, its place among the members that it met, from 1.
    pub rank: Option<usize>,
    /// Its score then, in points per 100 rounds.
    pub score: Option<f64>,
    /// Whether it made the hill, or in a trial would have.
    pub entered: Option<bool>,
    /// Only for its player.
    pub details: Option<Details>,
    /// Only for its player, and not in a list.
    pub source: Option<String>,
}

/// What only its player sees of a challenge. The registry holds these as they are.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Details {
    /// What its author may not have meant.
    pub warnings: Vec<Finding>,
    /// Why it was refused.
    pub refusal: Option<Problem>,
    /// Its number as a member, if it became one.
    pub number: Option<u64>,
    /// Its results against each member, best member first.
    pub match_ups: Vec<MatchUp>,
    /// The member that it pushed off.
    pub pushed_off: Option<String>,
    /// Its player's own members that it took the place of.
    pub replaced: Vec<String>,
    /// The names on its `;kill` lines that are of none of its player's members.
    pub ignored_kills: Vec<String>,
}

//! From warriors to scores, on either machine.
//!
//! [`Contest::tournament`](crate::Contest::tournament) gives a [job](crate::job) that ranks or scores
//! warriors. It plays [`Matches`] of a fixed number of rounds, or [samples](crate::sampling) if its
//! [`Aim`] asks for that. Either way it is a [`Tournament`], and gives each warrior a [`Score`].

mod aim;
mod lineups;
mod margins;
mod matches;
mod roster;
mod schedule;
mod score;
mod standings;
pub mod statistics;
mod tournament;

pub(crate) use aim::MOST_COMPARED;
pub use aim::{Aim, Budget, Scoring};
pub use lineups::Lineups;
pub use matches::{Details, Matches, WinsBy};
pub use roster::Roster;
pub use schedule::Schedule;
pub use score::{Rank, Score, Verdict};
pub use tournament::{SamplingSummary, Tournament};

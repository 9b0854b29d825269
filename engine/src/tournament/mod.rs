//! Scheduling, standings and statistics, for any [`Machine`](crate::Machine).
//!
//! Work is spread over the current rayon pool. Results never depend on its size.

mod cache;
mod crosstable;
pub(crate) mod monitor;
mod schedule;
mod standings;
pub(crate) mod statistics;
mod tuning;
mod worker;

pub use cache::{BatchKey, Cache, MatchKeys};
pub use crosstable::Crosstable;
pub(crate) use crosstable::Seating;
pub use monitor::Monitor;
pub use schedule::{Duel, Schedule};
pub use standings::{Score, Standings};
pub use tuning::{Budget, Tuned, Variants};

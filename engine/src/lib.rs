//! The two ferromars machines, and tournaments on them. Programs go in and results come out:
//! nothing here touches a file or a terminal.
//!
//! ```
//! use ferromars_engine::{Contest, Rounds, Rules, Seed, mars};
//!
//! let rules = Rules::Mars(mars::Rules::preset("94")?);
//! let contest = Contest::new(rules, Rounds::Count(10), Seed::Native(1), 2)?;
//! let imp = contest.loader().assemble(b"mov 0, 1")?.warrior;
//! let dud = contest.loader().assemble(b"dat 0, 0")?.warrior;
//! let outcomes = contest.schedule().battle(&[&imp, &dud])?;
//! assert_eq!(outcomes.tally(0).wins, 10);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Play many matches on all cores, and rank them | [`Contest::schedule`] |
//! | Get scores to a chosen margin, for the least work | [`sampling`] |
//! | Play on one thread, at placements of your choice | [`Scorer`] |
//! | Learn what happened in each round | [`Schedule::records`](tournament::Schedule::records) |
//! | Go through a round one instruction at a time | [`Contest::stepper`] |
//! | Read or write rules as JSON | [`Settings`] |
#![deny(missing_docs)]

mod cancel;
mod contest;
mod deal;
mod hint;
mod machine;
pub mod mars;
mod outcomes;
mod parallel;
mod random;
mod record;
mod recorder;
pub mod rvm;
pub mod sampling;
mod scorer;
mod settings;
mod sharing;
mod simulator;
mod spread;
mod stepper;
pub mod tournament;

pub use contest::{Arena, Contest, Rounds, Seed};
pub use deal::Deal;
pub use machine::{Engine, Error, Machine, Round};
pub use outcomes::{Outcomes, Tally};
pub use record::{Recording, RoundRecord, SeatRecord};
pub use scorer::{Checkpoint, Match, Observer, Placements, Scorer, ScorerPool};
pub use settings::{PerRvm, Rules, Settings, SettingsError};
pub use sharing::Sharing;
pub use stepper::{Cause, Event, Place, Stepper};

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
//! | Play some matches on all cores | [`Contest::schedule`] |
//! | Rank or score warriors, by fixed rounds or to a margin | [`Contest::tournament`] |
//! | Run that on other computers | [`job`] |
//! | Play on one thread, at placements of your choice | [`Scorer`] |
//! | Go through a round one instruction at a time | [`Contest::stepper`] |
//! | Read or write rules as JSON | [`Settings`] |
#![deny(missing_docs)]

mod contest;
pub mod job;
pub mod mars;
mod round;
pub mod rvm;
pub mod sampling;
pub mod scoring;

pub use contest::arena::Arena;
pub use contest::scorer::{Scorer, ScorerPool};
pub use contest::settings::{PerRvm, Rules, Settings, SettingsError};
pub use contest::sharing::Sharing;
pub use contest::{Contest, Rounds, Seed};
pub use round::deal::Deal;
pub use round::engine::Engine;
pub use round::error::Error;
pub use round::game::{Checkpoint, Match, Observer, Placements, Round};
pub use round::outcomes::{Outcomes, Tally};
pub use round::record::{Recording, RoundRecord, SeatRecord};
pub use round::stepper::{Cause, Event, Place, Stepper};

//! What the ferromars front ends share between a user's files and the engine: finding entrants,
//! keeping results, running hills, and reports as data and as HTML. It touches files, but never a
//! terminal.
//!
//! ```
//! use ferromars_engine::{job::Driver, scoring::Aim};
//! use ferromars_league::report::RoundRobin;
//! use ferromars_league::{Entrants, Options, Setup};
//!
//! let mut options = Options::default();
//! options.preset = Some("nano".into());
//! let setup = Setup::from_options(&options, &[], 2)?;
//!
//! // With no entries, the field is the built-in corpus.
//! let field = Entrants::load(&setup, &[]);
//! let report = RoundRobin::play(setup.contest(), field, Aim::default(), &Driver::default())?;
//! assert_eq!(report.standings[0].identity.name, "Ember");
//! # Ok::<(), ferromars_league::Error>(())
//! ```
#![deny(missing_docs)]

mod admission;
mod advice;
mod archive;
pub mod built_in;
mod checkpoint;
pub mod class;
mod descriptor;
pub mod entrants;
mod error;
pub mod export;
pub mod file;
pub mod hill;
pub mod html;
pub mod live;
mod names;
mod paths;
pub mod players;
mod privacy;
pub mod report;
pub mod rule_flags;
mod rules;
pub mod search;
mod setup;
mod store;
pub mod wildcards;

pub use admission::{Entrants, NO_INSTRUCTIONS};
pub use advice::RulesAdvice;
pub use checkpoint::Checkpoint;
pub use entrants::{Entrant, Entry, Skipped};
pub use error::{Error, Result};
pub use rules::Majority;
pub use setup::{Options, Setup, preferred_engine, random_seed};
pub use store::{Store, StoreUse};

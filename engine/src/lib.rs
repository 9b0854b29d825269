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
#![deny(missing_docs)]

mod contest;
mod hint;
mod lookout;
mod machine;
pub mod mars;
mod outcomes;
mod random;
pub mod rvm;
pub mod tournament;

pub use contest::{Arena, Contest, Rounds, Rules, Seed};
pub use machine::{Error, Machine, Round};
pub use outcomes::{Outcomes, Tally};

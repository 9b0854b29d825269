//! Searches for better warriors. Nothing here touches a file, a thread or the clock.
//!
//! A [`Search`] races candidates of some [`Breed`] against opponents. A [`Tuner`] makes them by
//! varying the constants of one source, and an [`Evolver`] by changing Redcode itself.
//!
//! ```
//! use ferromars_engine::job::{Driver, Run};
//! use ferromars_engine::scoring::Budget;
//! use ferromars_engine::{Contest, Rounds, Rules, Seed, mars};
//! use ferromars_search::{Opponents, Plan, Search, Tuner};
//!
//! let rules = Rules::Mars(mars::Rules::preset("nano")?);
//! let contest = Contest::new(rules, Rounds::Usual, Seed::Native(1), 2)?;
//! let duck = contest.loader().assemble(b"jmp 0")?.warrior;
//!
//! let source = b"step equ 0\nadd #step, 3\nmov 2, @2\njmp -2";
//! let tuner = Tuner::new(&contest, contest.loader(), source, &["step=0..CORESIZE/10".parse()?])?;
//! let opponents = Opponents::new(vec![duck], Vec::new());
//! let mut search = Search::new(tuner, &contest, opponents, Plan::new(Budget::Rounds(2000)))?;
//! search.run(&Driver::default())?;
//! let best = &search.finish(&Driver::default())?.finalists[0];
//! assert!(best.all.mean > 150.0);
//! assert!(!search.breed().source_with(&best.genome)?.starts_with(b"step equ 0"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![deny(missing_docs)]

mod diff;
mod error;
mod evolve;
mod race;
pub mod steps;
mod tune;

pub use diff::diff;
pub use error::Error;
pub use evolve::{Evolver, Genome, Region, Start};
pub use race::{
    Ancestor, Baseline, Breed, Effort, Finalist, Fitness, HillPlace, IslandProgress, Objective,
    Opponents, Outcome, Plan, Point, Progress, Random, Search,
};
pub use tune::{Setting, Settings, Tuner, Values, Vary};

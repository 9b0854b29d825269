//! Searches for better warriors. Nothing here touches a file or a terminal.
//!
//! A [`Tuner`] looks for the best values of a source's constants:
//!
//! ```
//! use ferromars_engine::{Contest, Rounds, Rules, Seed, mars};
//! use ferromars_search::Tuner;
//!
//! let rules = Rules::Mars(mars::Rules::preset("nano")?);
//! let contest = Contest::new(rules, Rounds::Usual, Seed::Native(1), 2)?;
//! let duck = contest.loader().assemble(b"jmp 0")?.warrior;
//!
//! let source = b"step equ 0\nadd #step, 3\nmov 2, @2\njmp -2";
//! let tuner = Tuner::new(contest.loader(), source, vec!["step=0..8".parse()?])?;
//! let budget = tuner.usual_budget(&contest, 1);
//! let best = tuner.run(&contest.schedule(), &[&duck], budget, 1, &|_, _| {})?;
//! assert!(best.tuned.score.value() > 150.0);
//! assert!(!tuner.source_with(&best.values)?.starts_with(b"step equ 0"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![deny(missing_docs)]

mod space;
mod tuner;

pub use space::{Values, Vary};
pub use tuner::{Best, Error, Tuner};

//! Why a warrior loses. docs/explain.md describes the method.
//!
//! An [`Inquiry`] is a [job](ferromars_engine::job). It plays a sample of rounds on the fast engines, and
//! steps through each only as far as its first [`Harm`].
//!
//! ```
//! use ferromars_debugger::analysis::{HarmKind, Inquiry};
//! use ferromars_engine::job::{Driver, Run};
//! use ferromars_engine::{Contest, Rounds, Rules, Seed, mars};
//!
//! let contest = Contest::new(Rules::Mars(mars::Rules::default()), Rounds::Usual, Seed::Native(1), 2)?;
//! let duck = contest.loader().assemble(b"sit jmp sit")?;
//! let stone = contest.loader().assemble(b"add #3044, 3\nmov 2, @2\njmp -2")?.warrior;
//!
//! let mut inquiry = Inquiry::new(&contest, duck, vec![stone], None)?;
//! inquiry.run(&Driver::default())?;
//! let cause = &inquiry.explanation()?.causes[0];
//! assert_eq!((cause.part.as_deref(), cause.harm), (Some("sit"), HarmKind::Dat));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod cost;
mod example;
mod explanation;
mod harm;
mod in_core;
mod in_memory;
mod inquiry;
mod parts;
mod replay;
mod strategy;
mod usage;

pub use example::Example;
pub use explanation::{Against, Cause, Distance, Ending, Explanation, When};
pub use harm::{Harm, HarmKind};
pub use inquiry::Inquiry;
pub use strategy::Strategy;
pub use usage::{LineUse, PartUse};

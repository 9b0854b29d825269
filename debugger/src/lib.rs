//! A round of either machine that can be stepped both ways, with the history of each cell,
//! breakpoints, and causes of death in words.
//!
//! It touches no file, terminal or clock. A front end gives it a [`Goal`] and a number of steps,
//! and so decides for itself how often to draw.
//!
//! ```
//! use ferromars_debugger::{Debugger, Goal, Stop};
//! use ferromars_engine::{Contest, Rounds, Rules, Seed, mars};
//!
//! let contest = Contest::new(Rules::Mars(mars::Rules::default()), Rounds::Usual, Seed::Pmars(500), 2)?;
//! let sniper = contest.loader().assemble(b";name Sniper\nnop 0\nmov 2, 499\njmp 0")?;
//! let duck = contest.loader().assemble(b";name Duck\njmp 0")?;
//! let mut debugger = Debugger::new(contest, vec![sniper, duck], 0)?;
//!
//! let mut goal = Goal::JumpTo(u64::MAX);
//! while debugger.run(&mut goal, 1000) == Stop::OutOfSteps {}
//! assert_eq!(debugger.verdict(), "Sniper wins");
//! assert_eq!(
//!     debugger.explain(debugger.now().last_death().unwrap()),
//!     "died in cycle 2 at 500: it ran a DAT. The cell was written by Sniper in cycle 2."
//! );
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![deny(missing_docs)]

pub mod analysis;
mod breakpoints;
mod cursor;
mod debugger;
mod facts;
mod labels;
mod mistake;
mod registers;
mod run;
mod scene;
mod snapshot;
mod timeline;
mod values;
mod words;

pub use breakpoints::{Breakpoints, Hit};
pub use cursor::{Cursor, Focus};
pub use debugger::{Debugger, Error, SourcePlace};
pub use facts::{CellHistory, Death, Origin, ProcessId, Write};
pub use labels::{Label, Labels};
pub use mistake::{Mistake, SocketUse, Turn, missed_networks};
pub use registers::Register;
pub use run::{Goal, Stop};
pub use scene::{Moment, Scene, SceneError, SourceFile};
pub use snapshot::Snapshot;
pub use timeline::Population;
pub use values::{Written, step_with_values};

//! Scores to a chosen margin, for the least work. docs/sampling.md explains the method.
//!
//! A [`Sampler`] plays duels in stages. Before each, it uses what it has seen to decide how many
//! rounds each pairing gets, which long rounds to give up on, and how much the stage will count. None
//! of that depends on the stage's own rounds, so each stage is an unbiased estimate of every score.
//!
//! ```
//! use ferromars_engine::sampling::{Aim, Helpers, Sampler};
//! use ferromars_engine::{Contest, Rounds, Rules, Seed, mars};
//!
//! let contest = Contest::new(Rules::Mars(mars::Rules::default()), Rounds::Usual, Seed::Native(1), 2)?;
//! let stone = contest.loader().assemble(b"add #3044, 3\nmov 2, @2\njmp -2")?.warrior;
//! let imp = contest.loader().assemble(b"mov 0, 1")?.warrior;
//!
//! let mut sampler = Sampler::gauntlet(&contest, &[&stone], &[&imp], Aim::margin(10.0))?;
//! while let Some(stage) = sampler.plan(None) {
//!     sampler.play(stage, Helpers::default())?;
//! }
//! assert!(sampler.estimates().score(0).margin <= Some(10.0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod aim;
mod echoes;
mod estimates;
mod field;
mod footing;
mod forecast;
mod legs;
mod lottery;
mod needs;
mod order;
mod outlook;
mod roulette;
mod sampler;
mod shares;
mod stage;
mod table;
mod trace;
mod verdict;

pub use aim::Aim;
pub use estimates::Estimates;
pub use sampler::Sampler;
pub use stage::Stage;
pub use table::{Cluster, Helpers};
pub use verdict::{Place, Verdict};

//! Scores to a chosen margin, for the least work. docs/sampling.md gives the method in words.
//!
//! A score is a mean over opponents, so each pairing is a *stratum*. They are sampled in stages. A
//! stage's plan rests on the stages before it alone, so each gives an unbiased estimate by itself:
//!
//! ```text
//! score of stage t = 100 / n · Σ over the n strata h of ( e[h] + I[h] / π[h] · (ȳ[h] − e[h]) )
//! score            = Σ p[t] · score of stage t  /  Σ p[t]
//! ```
//!
//! | Term | What it is | Method | Where |
//! |---|---|---|---|
//! | e | The points that the stratum is expected to give | A control variate, from the pilot | `pilot` |
//! | I, π | Whether it plays in this stage, and the probability of that | Poisson sampling, with the Horvitz-Thompson estimator | `inclusion`, `estimator` |
//! | ȳ | The mean of its draws | Their number is Neyman's allocation | `neyman` |
//! | y, for a round | Its points, though it may be given up part-way | Russian roulette | `roulette` |
//! | y, for a match with p-space | The same | A multilevel estimator | `multilevel` |
//! | p | The precision that the stage was planned to have | Inverse-variance weights | `design`, `targets`, `stopping` |
//!
//! Draws come in *pairs*, one for either warrior to move first, from one stretch of the core. The
//! difference within a pair estimates the variance.
//!
//! ```
//! use ferromars_engine::job::Driver;
//! use ferromars_engine::scoring::Aim;
//! use ferromars_engine::{Contest, Rounds, Rules, Seed, mars};
//!
//! let contest = Contest::new(Rules::Mars(mars::Rules::default()), Rounds::Usual, Seed::Native(1), 2)?;
//! let stone = contest.loader().assemble(b"add #3044, 3\nmov 2, @2\njmp -2")?.warrior;
//! let imp = contest.loader().assemble(b"mov 0, 1")?.warrior;
//!
//! let mut job = contest.tournament(&[&stone, &imp], 1, Aim::margin(10.0))?;
//! job.run(&Driver::default())?;
//! assert!(job.score(0).margin <= Some(10.0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod design;
mod draws;
mod estimator;
mod inclusion;
mod level_variances;
mod multilevel;
mod neyman;
mod pilot;
mod roulette;
mod sampler;
mod stage;
mod stopping;
mod strata;
mod targets;
mod trace;
mod wheel;

pub use sampler::Sampler;
pub use wheel::Wheel;

//! The search that tuning and evolving share: an island model with racing. docs/search.md explains it.
//!
//! | Step | Method | Where |
//! |---|---|---|
//! | The opponents are ranked, and the strong count for more | A sampled round robin | `seeding` |
//! | A child plays the same bouts as its parent, until it is clearly behind | Racing, with common random numbers and Russian roulette | `bouts` |
//! | A few candidates breed among themselves | A steady-state population | `island` |
//! | The islands are given work an epoch at a time, and the worst are left behind | The island model | `search`, `epoch` |
//! | The winners are chosen | Successive halving, with stratified opponents | `halving`, `strata` |
//! | They lose what does nothing | Pruning | `finals` |
//! | They are scored afresh | A paired sequential test, and a hold-out set | `final_test` |

mod bouts;
mod breed;
mod budget;
mod epoch;
mod final_test;
mod finals;
mod fitness;
mod halving;
mod island;
mod outcome;
mod plan;
mod progress;
mod search;
mod seeding;
mod state;
mod strata;

pub use breed::{Breed, Random};
pub use fitness::Fitness;
pub use outcome::{Baseline, Effort, Finalist, HillPlace, Outcome};
pub use plan::{Objective, Opponents, Plan};
pub use progress::{Ancestor, IslandProgress, Point, Progress};
pub use search::Search;
pub(crate) use state::pack;

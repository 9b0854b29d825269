//! The search that tuning and evolving share. docs/search.md explains the method.
//!
//! An [island](island) keeps a few candidates, and races their children against them on a
//! [course](course) of short bouts. A [`Search`] gives its islands work a season at a time, and more
//! and more of it to the best. Its [finals](finals) choose the winners, and test them afresh.

mod breed;
mod course;
mod finals;
mod island;
mod panel;
mod play_off;
mod progress;
mod purse;
mod search;
mod season;
mod state;
mod verdict;

pub use breed::{Breed, Random};
pub use progress::{Ancestor, IslandProgress, Point, Progress};
pub use search::{Opponents, Plan, Search};
pub use season::Season;
pub(crate) use state::pack;
pub use verdict::{Baseline, Effort, Estimate, Finalist, Outcome};

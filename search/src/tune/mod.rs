//! Tuning the constants of one source.

mod space;
mod tuner;
mod written;

pub(crate) use space::{Range, Space};
pub use space::{Setting, Settings, Values, Vary};
pub use tuner::Tuner;
pub(crate) use written::standing_alone;

//! Tuning the constants of one source.

mod space;
mod tuner;
mod written;

pub(crate) use space::{Range, Space, with_values};
pub use space::{Values, Vary};
pub use tuner::Tuner;

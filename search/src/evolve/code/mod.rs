//! Candidates as instructions.

mod form;
mod idioms;
mod lift;
mod mutate;
mod pruning;
mod skeletons;
mod source;

pub use form::{Code, CodeV1};
pub(super) use mutate::{mutate, random_genome};
pub(super) use skeletons::Skeleton;

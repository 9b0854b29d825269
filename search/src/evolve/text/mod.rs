//! Candidates as source text, which keeps its comments, labels and loops through every change.

mod design;
mod edit;
mod frozen;
mod outline;
mod parts;
mod revision;
#[cfg(test)]
mod tests;

pub(super) use design::{Design, Workshop};
pub use frozen::Region;
pub(super) use parts::Recipe;
pub(super) use revision::{Original, Revision};

//! Evolving Redcode.

mod evolver;
mod genome;
mod idioms;
mod lift;
mod mutate;
mod skeletons;
mod source;

pub use evolver::{Evolver, Start};
pub use genome::Genome;

//! What the two machines have in common: how a round is asked for, dealt, followed and recorded.

pub(crate) mod cancel;
pub(crate) mod deal;
pub(crate) mod engine;
pub(crate) mod error;
pub(crate) mod game;
pub(crate) mod hint;
pub(crate) mod outcomes;
pub(crate) mod random;
pub(crate) mod record;
pub(crate) mod recorder;
pub(crate) mod simulator;
pub(crate) mod spread;
pub(crate) mod stepper;

//! The one way to get work done.
//!
//! A [`Job`] is a tournament, a sampled run or a search. It has no threads, files or clock. It hands
//! out its work in waves of *tasks*, which are plain data: forms that say what to play, and that come
//! back with the results filled in. Every job can be [`Run`] in either of two ways:
//!
//! | Where | How |
//! |---|---|
//! | On this computer's threads | [`Run::run`] |
//! | On workers elsewhere, such as Dask's or a browser's | [`Run::send`] here, [`Run::play_parcel`] there, and [`Run::receive`] here again |
//!
//! A job sees only whole waves, with their tasks in the order that it gave. So its result depends on
//! neither the driver nor the order in which tasks end. The store comes between, in [`Run`] alone.

mod cache;
mod driver;
mod monitor;
pub mod parallel;
mod run;
mod wave;

pub use cache::{BatchKey, Cache, MatchKeys};
pub use driver::Driver;
pub(crate) use driver::RoundCounter;
pub use monitor::Monitor;
pub(crate) use run::encode;
pub use run::{Run, Shipment};
pub use wave::{Job, Wave};

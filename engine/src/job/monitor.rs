//! Following a job, and stopping it.

/// Follows a job, as a progress bar does. Its methods are called from many threads at once. `()`
/// follows nothing.
pub trait Monitor: Sync {
    /// This many more rounds are about to be played.
    fn planned(&self, _rounds: u64) {}

    /// A stage of [sampling](crate::sampling) begins. It should narrow the widest margin that matters
    /// `from` what it is, if there is one yet, `to` about this. By its end, about this `share` of all
    /// the work should be done.
    fn narrowing(&self, _from: Option<f64>, _to: f64, _share: f64) {}

    /// Some more rounds are done, which took this many instructions.
    fn advanced(&self, _rounds: u64, _instructions: u64) {}

    /// Whether to stop, with [`Error::Cancelled`](crate::Error::Cancelled). It is asked every
    /// million steps or so.
    fn is_cancelled(&self) -> bool {
        false
    }
}

impl Monitor for () {}

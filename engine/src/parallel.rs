//! Loops that use every thread of the current rayon pool, or one thread without that feature.

#[cfg(not(feature = "parallel"))]
pub(crate) use serial::*;
#[cfg(feature = "parallel")]
pub(crate) use threaded::*;

/// Collects `work(index)` for each index below `count`, in order.
pub(crate) fn map<T: Send>(count: usize, work: impl Fn(usize) -> T + Sync) -> Vec<T> {
    map_with(count, || (), |(), index| work(index))
}

#[cfg(feature = "parallel")]
mod threaded {
    use rayon::prelude::*;

    /// What [`map_with`] can gather: a `Vec`, or a `Result` of one, which stops at an error.
    pub(crate) trait Collection<T: Send>: FromParallelIterator<T> {}
    impl<T: Send, C: FromParallelIterator<T>> Collection<T> for C {}

    pub(crate) fn threads() -> usize {
        rayon::current_num_threads()
    }

    /// As [`super::map`], where each run of indices on one thread shares a state from `start`.
    pub(crate) fn map_with<State, T: Send, C: Collection<T>>(
        count: usize,
        start: impl Fn() -> State + Sync,
        work: impl Fn(&mut State, usize) -> T + Sync,
    ) -> C {
        // Matches differ greatly in length, so long runs would leave a thread idle at the end.
        let longest_run = 1 + count / 4096;
        let indices = (0..count).into_par_iter().with_max_len(longest_run);
        indices.map_init(&start, &work).collect()
    }
}

#[cfg(not(feature = "parallel"))]
mod serial {
    pub(crate) fn threads() -> usize {
        1
    }

    pub(crate) fn map_with<State, T, C: FromIterator<T>>(
        count: usize,
        start: impl Fn() -> State,
        work: impl Fn(&mut State, usize) -> T,
    ) -> C {
        let mut state = start();
        (0..count).map(|index| work(&mut state, index)).collect()
    }
}

//! Loops that use every thread of the current rayon pool, or one thread without that feature.

use std::sync::{Mutex, PoisonError};

#[cfg(feature = "parallel")]
use rayon::prelude::*;

use crate::Error;

/// How many threads there are. Asking starts them.
pub(crate) fn threads() -> usize {
    #[cfg(feature = "parallel")]
    return rayon::current_num_threads();
    #[cfg(not(feature = "parallel"))]
    1
}

/// Does `work` on one of the threads. From anywhere else, each of its loops would have to wake one.
pub fn inside<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    #[cfg(feature = "parallel")]
    return rayon::scope(|_| work());
    #[cfg(not(feature = "parallel"))]
    work()
}

/// Collects `work(index)` for each index below `count`, in order.
pub fn map<T: Send>(count: usize, work: impl Fn(usize) -> T + Sync) -> Vec<T> {
    #[cfg(feature = "parallel")]
    if count > 1 {
        // Items differ greatly in cost, so long runs of them would leave a thread idle at the end.
        let indices = (0..count).into_par_iter().with_max_len(1 + count / 4096);
        return indices.map(&work).collect();
    }
    (0..count).map(work).collect()
}

/// The same for each of some `items`, and for work that can fail.
pub fn try_map<Item: Sync, T: Send>(
    items: &[Item],
    work: impl Fn(&Item) -> Result<T, Error> + Sync,
) -> Result<Vec<T>, Error> {
    map(items.len(), |index| work(&items[index]))
        .into_iter()
        .collect()
}

/// Works on each item, beginning them strictly in order, until one fails. Gives the earliest failure.
pub(super) fn in_order<Item: Send>(
    items: &mut [Item],
    work: impl Fn(&mut Item) -> Result<(), Error> + Sync,
) -> Result<(), Error> {
    let takers = if items.len() > 1 {
        threads().min(items.len())
    } else {
        1
    };
    let queue = Mutex::new(items.iter_mut().enumerate());
    let lock = || queue.lock().unwrap_or_else(PoisonError::into_inner);
    let failures = map(takers, |_| {
        loop {
            let (index, item) = lock().next()?;
            if let Err(error) = work(item) {
                lock().nth(usize::MAX);
                return Some((index, error));
            }
        }
    });
    let earliest = failures
        .into_iter()
        .flatten()
        .min_by_key(|&(index, _)| index);
    earliest.map_or(Ok(()), |(_, error)| Err(error))
}

//! Running the engine without the GIL, and stopping it on Ctrl-C.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use ferromars_engine::tournament::Monitor;
use pyo3::prelude::*;

use crate::value_error;

struct Cancel(AtomicBool);

impl Monitor for Cancel {
    fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// Does `work` on `jobs` threads, or with 0 on every core, while this thread lets Python handle
/// its signals. The threads end with the call, so a process that forks later is unharmed.
pub fn run<T: Send>(
    py: Python<'_>,
    jobs: u16,
    work: impl FnOnce(&dyn Monitor) -> T + Send,
) -> PyResult<T> {
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(jobs.into())
        .build()
        .map_err(value_error)?;
    let cancel = Cancel(AtomicBool::new(false));
    py.detach(|| {
        let (sender, result) = mpsc::channel();
        let finished = pool.in_place_scope(|scope| {
            let cancel = &cancel;
            scope.spawn(move |_| _ = sender.send(work(cancel)));
            loop {
                match result.recv_timeout(Duration::from_millis(50)) {
                    Err(RecvTimeoutError::Timeout) => {}
                    received => return Ok(received),
                }
                Python::attach(|py| py.check_signals())
                    .inspect_err(|_| cancel.0.store(true, Ordering::Relaxed))?;
            }
        });
        finished.and_then(|received| received.map_err(value_error))
    })
}

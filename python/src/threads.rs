//! Running the engine without the GIL, and stopping it on Ctrl-C.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use ferromars_engine::ScorerPool;
use ferromars_engine::job::{Driver, Monitor};
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::value_error;

struct Cancel(AtomicBool);

impl Monitor for Cancel {
    fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// Threads and their scorers, which serve one call after another.
#[pyclass(frozen, module = "ferromars._native")]
pub struct Threads {
    pool: Option<ThreadPool>,
    pub scorers: Arc<ScorerPool>,
    /// The process that started them. A forked child has this object, but not the threads.
    process: u32,
}

#[pymethods]
impl Threads {
    /// Starts `jobs` threads, or with 0 one for each core.
    #[new]
    fn new(jobs: u16) -> PyResult<Self> {
        let pool = ThreadPoolBuilder::new()
            .num_threads(jobs.into())
            .build()
            .map_err(value_error)?;
        Ok(Self {
            pool: Some(pool),
            scorers: Arc::default(),
            process: std::process::id(),
        })
    }
}

impl Threads {
    /// Does `work` on these threads, while this one lets Python handle its
    /// signals.
    pub fn run<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&Driver) -> T + Send,
    ) -> PyResult<T> {
        const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);
        let pool = self.pool.as_ref().expect("the pool is taken only on drop");
        let cancel = &Cancel(AtomicBool::new(false));
        py.detach(|| {
            let (sender, result) = mpsc::channel();
            pool.in_place_scope(|scope| {
                scope.spawn(move |_| _ = sender.send(work(&Driver::monitored(cancel))));
                loop {
                    match result.recv_timeout(SIGNAL_INTERVAL) {
                        Err(RecvTimeoutError::Timeout) => {}
                        received => return received.map_err(value_error),
                    }
                    if let Err(interrupt) = Python::attach(|py| py.check_signals()) {
                        cancel.0.store(true, Ordering::Relaxed);
                        return Err(interrupt);
                    }
                }
            })
        })
    }
}

impl Drop for Threads {
    fn drop(&mut self) {
        // Stopping a pool takes its threads' locks, which a fork may have copied while they were held.
        if self.process != std::process::id() {
            std::mem::forget(self.pool.take());
        }
    }
}

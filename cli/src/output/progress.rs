//! The progress bar, which shows only on a terminal.

use ferromars_engine::tournament::Monitor;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// Follows a run of a known number of rounds, and clears itself when dropped.
pub struct Progress(ProgressBar);

impl Progress {
    pub fn new(matches: usize, rounds: u32) -> Self {
        let style = ProgressStyle::with_template(
            "{wide_bar} {percent:>3}% of {human_len} rounds, {eta} left {msg}",
        );
        let bar = ProgressBar::new(matches as u64 * u64::from(rounds))
            .with_finish(ProgressFinish::AndClear);
        Self(bar.with_style(style.expect("the template is valid")))
    }
}

impl Monitor for Progress {
    fn advanced(&self, rounds: u64, _instructions: u64) {
        self.0.inc(rounds);
    }
}

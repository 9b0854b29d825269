//! The progress bar, which shows only on a terminal.

use ferromars_engine::tournament::Monitor;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// Follows a run of a known number of rounds, and clears itself when dropped.
pub struct Progress(ProgressBar);

impl Progress {
    pub fn new(matches: usize, rounds: u32) -> Self {
        Self::styled(
            matches as u64 * u64::from(rounds),
            "{wide_bar} {percent:>3}% of {human_len} rounds, {eta} left",
        )
    }

    /// For a search, whose length in rounds may not be known.
    pub fn for_search(rounds: Option<u64>) -> Self {
        match rounds {
            Some(rounds) => Self::styled(
                rounds,
                "{percent:>3}% of {human_len} rounds, {eta} left  {wide_msg}",
            ),
            None => Self::styled(u64::MAX, "{human_pos} rounds in {elapsed}  {wide_msg}"),
        }
    }

    fn styled(rounds: u64, template: &str) -> Self {
        let style = ProgressStyle::with_template(template).expect("the templates are valid");
        Self(
            ProgressBar::new(rounds)
                .with_finish(ProgressFinish::AndClear)
                .with_style(style),
        )
    }

    pub fn clear(&self) {
        self.0.finish_and_clear();
    }

    pub fn show(&self, message: String) {
        self.0.set_message(message);
    }
}

impl Monitor for Progress {
    fn advanced(&self, rounds: u64, _instructions: u64) {
        self.0.inc(rounds);
    }
}

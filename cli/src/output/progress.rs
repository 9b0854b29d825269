//! The progress bar, which shows only on a terminal.

use ferromars_engine::tournament::Monitor;
use ferromars_league::report::rounded_margin;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// Follows a run, and clears itself when dropped.
pub struct Progress {
    bar: ProgressBar,
    /// Whether its length is the rounds that the run says it plans.
    follows_plan: bool,
}

impl Progress {
    pub fn for_matches() -> Self {
        Self {
            follows_plan: true,
            bar: bar(
                0,
                "{wide_bar} {percent:>3}% of {human_len} rounds, {eta} left",
            ),
        }
    }

    /// For a sampled run. The bar is that of the present stage.
    pub fn for_sampling() -> Self {
        Self {
            follows_plan: true,
            bar: bar(
                0,
                "{msg}  {wide_bar} {percent:>3}% of {human_len} rounds, {elapsed}",
            ),
        }
    }

    /// For work that draws its own picture, of any number of lines.
    pub fn for_picture() -> Self {
        Self {
            follows_plan: false,
            bar: bar(0, "{msg}"),
        }
    }

    /// For work that only names what it is doing.
    pub fn for_steps() -> Self {
        Self {
            follows_plan: false,
            bar: bar(0, "{elapsed}  {wide_msg}"),
        }
    }

    pub fn is_hidden(&self) -> bool {
        self.bar.is_hidden()
    }

    pub fn clear(&self) {
        self.bar.finish_and_clear();
    }

    pub fn show(&self, message: String) {
        self.bar.set_message(message);
    }
}

fn bar(length: u64, template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template).expect("the templates are valid");
    ProgressBar::new(length)
        .with_finish(ProgressFinish::AndClear)
        .with_style(style)
}

impl Monitor for Progress {
    fn planned(&self, rounds: u64) {
        if self.follows_plan {
            self.bar.inc_length(rounds);
        }
    }

    fn narrowing(&self, from: Option<f64>, to: f64) {
        self.bar.set_length(0);
        self.bar.set_position(0);
        self.show(match from {
            Some(from) => format!("± {:.1}, narrowing to ± {to:.1}", rounded_margin(from)),
            None => "a first look".into(),
        });
    }

    fn advanced(&self, rounds: u64, _instructions: u64) {
        self.bar.inc(rounds);
    }
}

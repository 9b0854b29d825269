//! The progress bar, which shows only on a terminal.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// Shows how some work goes, and clears itself when dropped.
pub struct Progress(pub ProgressBar);

impl Progress {
    pub fn for_matches() -> Self {
        Self::new("{wide_bar} {percent:>3}% of {human_len} rounds, {eta} left")
    }

    /// For a sampled run. The bar is that of the present stage.
    pub fn for_sampling() -> Self {
        Self::new("{msg}  {wide_bar} {percent:>3}% of {human_len} rounds, {elapsed}")
    }

    /// For work that draws its own picture, of any number of lines.
    pub fn for_picture() -> Self {
        Self::new("{msg}")
    }

    /// For work that only names what it is doing.
    pub fn for_steps() -> Self {
        Self::new("{elapsed}  {wide_msg}")
    }

    fn new(template: &str) -> Self {
        let style = ProgressStyle::with_template(template).expect("the templates are valid");
        Self(
            ProgressBar::new(0)
                .with_finish(ProgressFinish::AndClear)
                .with_style(style),
        )
    }

    pub fn is_hidden(&self) -> bool {
        self.0.is_hidden()
    }

    pub fn clear(&self) {
        self.0.finish_and_clear();
    }

    pub fn show(&self, message: String) {
        self.0.set_message(message);
    }
}

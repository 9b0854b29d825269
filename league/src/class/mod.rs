//! What a teacher needs: a roster, each student's work out of a download, marks, and feedback.

mod alike;
mod download;
mod feedback;
mod marks;
mod roster;
mod work;

pub use alike::Alike;
pub(crate) use download::{Directory, LEFT_OUT};
pub use feedback::Feedback;
pub use roster::{ClassRoster, Student};
pub(crate) use work::Work;

//! What a job must be able to do.

use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Cache, Driver};
use crate::Error;

/// Work that is handed out in waves of tasks. To get it done, [`Run`](super::Run) it.
pub trait Job: Send + Sync {
    /// Some work, with room for its results.
    type Task: Serialize + DeserializeOwned + Send;
    /// What all the tasks of a wave need to know of the waves before it.
    type Briefing: Serialize + DeserializeOwned + Sync;

    /// The next wave, unless the job is done.
    fn plan(&mut self, driver: &Driver) -> Option<Wave<Self::Briefing, Self::Task>>;

    /// Fills in the results that a task lacks. A worker calls this on a job of its own, which was made
    /// from the same arguments and has planned nothing.
    ///
    /// # Errors
    /// If the warriors cannot play, or the driver cancels the task.
    fn play(
        &self,
        briefing: &Self::Briefing,
        task: &mut Self::Task,
        driver: &Driver,
    ) -> Result<(), Error>;

    /// Takes the last wave's tasks back, in their order. If it was cut short, some are unfinished.
    fn accept(&mut self, tasks: Vec<Self::Task>);

    /// Fills in those of a task's results that a `cache` has.
    fn recall(
        &self,
        _briefing: &Self::Briefing,
        _task: &mut Self::Task,
        _cache: &dyn Cache,
    ) -> Result<(), Error> {
        Ok(())
    }

    /// Gives a `cache` the results that a task has gained by playing.
    fn keep(&self, _task: &Self::Task, _cache: &dyn Cache) {}
}

/// Tasks that do not depend on each other. They are begun in this order.
pub struct Wave<Briefing, Task> {
    /// What they all need to know.
    pub briefing: Briefing,
    /// The work.
    pub tasks: Vec<Task>,
    /// The time after which the wave is to be cut short, if any.
    pub time: Option<Duration>,
}

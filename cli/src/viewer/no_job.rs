//! What stands in for job control on a system that has none.

use std::io;

pub struct Job;

impl Job {
    pub fn start(_end: impl Fn(u8)) -> io::Result<Self> {
        Ok(Self)
    }

    pub fn suspend(&self) -> io::Result<()> {
        Ok(())
    }
}

pub fn is_in_background() -> bool {
    false
}

pub fn spawn(work: impl FnOnce() + Send + 'static) -> io::Result<()> {
    std::thread::spawn(work);
    Ok(())
}

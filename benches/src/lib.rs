//! Timing the engine, and racing it against other programs. docs/performance.md has the method.
//!
//! A [`Workload`] is some matches. A [`Bench`] times them in this process. A [`Race`] has this
//! program and a [`Rival`] play them in turns, each in a process of its own.

mod calls;
mod fixed;
mod race;
mod speed;
mod timing;
mod workload;

use ferromars_engine::Engine;
pub use race::{Race, RaceRow, Rival, Track};
use serde::Serialize;
pub use speed::{Finding, Speed};
use sysinfo::{CpuRefreshKind, RefreshKind, System};
pub use timing::{Bench, Timing};
pub use workload::{Draw, Workload};

use ferromars_league::{Result, preferred_engine};

/// What was timed, and on what.
#[derive(Clone, Debug, Serialize)]
pub struct Platform {
    /// The version of ferromars.
    pub version: &'static str,
    /// The [name](Engine::name) of the engine that was preferred.
    pub engine: &'static str,
    /// Whether it could [generate code](ferromars_engine::mars::generates_code).
    pub generates_code: bool,
    /// The processor's name for itself.
    pub cpu: String,
}

impl Platform {
    fn find() -> Result<Self> {
        let wanted = RefreshKind::nothing().with_cpu(CpuRefreshKind::nothing());
        let system = System::new_with_specifics(wanted);
        let brand = system.cpus().first().map(|cpu| cpu.brand().trim());
        let brand = brand.filter(|brand| !brand.is_empty());
        Ok(Self {
            version: env!("CARGO_PKG_VERSION"),
            engine: preferred_engine().map(Engine::name)?,
            generates_code: ferromars_engine::mars::generates_code(),
            cpu: brand.unwrap_or(std::env::consts::ARCH).into(),
        })
    }
}

/// The middle of some numbers, of which there must be at least one.
fn median(numbers: impl IntoIterator<Item = f64>) -> f64 {
    quantile(numbers, 0.5)
}

/// The number that this `share` of them lies below.
fn quantile(numbers: impl IntoIterator<Item = f64>, share: f64) -> f64 {
    use statrs::statistics::{Data, OrderStatistics};
    Data::new(numbers.into_iter().collect::<Vec<_>>()).quantile(share)
}

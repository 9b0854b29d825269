//! The values that are searched, and the warrior that each choice gives.

use std::str::FromStr;
use std::sync::Mutex;

use ferromars_asm::mars::Assembler;
use ferromars_asm::{Assembly, LoadError, Loader, Warrior};
use ferromars_engine::tournament::Variants;

use crate::output::Progress;

/// `NAME=LO..HI`, or `NAME=LO..HI:STEP`. Both ends are included.
#[derive(Clone)]
pub struct Vary {
    pub name: String,
    low: i32,
    step: u32,
    count: u64,
}

impl FromStr for Vary {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse = || {
            let (name, range) = text.split_once('=')?;
            let (range, step) = range.split_once(':').unwrap_or((range, "1"));
            let (low, high) = range.split_once("..")?;
            let (low, high, step): (i32, i32, u32) = (
                low.parse().ok()?,
                high.trim_start_matches('=').parse().ok()?,
                step.parse().ok()?,
            );
            let count = u64::from(
                high.abs_diff(low)
                    .checked_div(step)
                    .filter(|_| low <= high)?,
            ) + 1;
            Some(Self {
                name: name.into(),
                low,
                step,
                count,
            })
        };
        parse().ok_or("expected NAME=LO..HI or NAME=LO..HI:STEP, with LO at most HI")
    }
}

/// The number of choices, if that can be counted.
pub fn size(varied: &[Vary]) -> Option<u64> {
    varied
        .iter()
        .try_fold(1u64, |size, vary| size.checked_mul(vary.count))
}

pub struct Space<'a> {
    pub varied: &'a [Vary],
    pub assembler: &'a Assembler,
    pub source: &'a [u8],
    pub progress: Progress,
    /// How many choices did not assemble, and why the one with the lowest number did not.
    pub refusals: Mutex<(u64, Option<(u64, LoadError)>)>,
}

impl Space<'_> {
    pub fn values(&self, mut number: u64) -> Vec<(&str, i64)> {
        let value = |vary: &Vary| {
            let digit = number % vary.count;
            number /= vary.count;
            i64::from(vary.low) + digit as i64 * i64::from(vary.step)
        };
        self.varied
            .iter()
            .map(|vary| vary.name.as_str())
            .zip(self.varied.iter().map(value))
            .collect()
    }

    pub fn assemble(&self, number: u64) -> Result<Assembly, LoadError> {
        let define = |assembler: Assembler, (name, value): (&str, i64)| {
            assembler.define(name, &value.to_string())
        };
        Loader::Mars(
            self.values(number)
                .into_iter()
                .try_fold(self.assembler.clone(), define)?,
        )
        .assemble(self.source)
    }
}

/// `step=3044 gap=12`
pub fn describe(values: &[(&str, i64)]) -> String {
    values
        .iter()
        .map(|(name, value)| format!("{name}={value}"))
        .collect::<Vec<_>>()
        .join(" ")
}

impl Variants for Space<'_> {
    fn count(&self) -> u64 {
        size(self.varied).unwrap_or(0)
    }

    fn build(&self, number: u64) -> Option<Warrior> {
        let note = |error| {
            if let Ok(mut refusals) = self.refusals.lock() {
                refusals.0 += 1;
                refusals.1 = refusals
                    .1
                    .take()
                    .filter(|&(lowest, _)| lowest < number)
                    .or(Some((number, error)));
            }
        };
        self.assemble(number)
            .map_err(note)
            .ok()
            .map(|assembly| assembly.warrior)
    }

    fn leads(&self, number: u64, score: f64) {
        self.progress.show(format!(
            "best so far {score:.1}: {}",
            describe(&self.values(number))
        ));
    }
}

//! The values that are searched, and a number for each choice of them.

use std::fmt;
use std::str::FromStr;

use crate::Error;

/// The values that one constant may take. Parse it from `NAME=LO..HI` or `NAME=LO..HI:STEP`, in
/// which both ends are included.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Vary {
    name: String,
    low: i32,
    step: u32,
    count: u64,
}

impl Vary {
    fn parse(text: &str) -> Option<Self> {
        let (name, range) = text.split_once('=')?;
        let (range, step) = range.split_once(':').unwrap_or((range, "1"));
        let (low, high) = range.split_once("..")?;
        let low: i32 = low.parse().ok()?;
        let high: i32 = high.trim_start_matches('=').parse().ok()?;
        let step: u32 = step.parse().ok()?;
        if low > high || step == 0 {
            return None;
        }
        let count = u64::from(high.abs_diff(low) / step) + 1;
        Some(Self {
            name: name.into(),
            low,
            step,
            count,
        })
    }
}

impl FromStr for Vary {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let expected = "expected NAME=LO..HI or NAME=LO..HI:STEP, with LO at most HI";
        Self::parse(text).ok_or_else(|| Error::Usage(expected.into()))
    }
}

/// One value for each constant that is varied. It displays as `step=3044 gap=12`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Values(pub Vec<(String, i64)>);

impl fmt::Display for Values {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, (name, value)) in self.0.iter().enumerate() {
            let separator = if index == 0 { "" } else { " " };
            write!(f, "{separator}{name}={value}")?;
        }
        Ok(())
    }
}

/// Every choice of values, numbered from 0.
#[derive(Clone, Debug)]
pub(crate) struct Space {
    varied: Vec<Vary>,
    size: u64,
}

impl Space {
    pub fn new(varied: Vec<Vary>) -> Result<Self, Error> {
        let mut size = 1u64;
        for (index, vary) in varied.iter().enumerate() {
            if varied[..index]
                .iter()
                .any(|earlier| earlier.name == vary.name)
            {
                return Err(Error::Usage(format!("{} is varied twice", vary.name)));
            }
            let too_many =
                || Error::Usage("there are more than 2^64 choices; narrow the ranges".into());
            size = size.checked_mul(vary.count).ok_or_else(too_many)?;
        }
        Ok(Self { varied, size })
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.varied.iter().map(|vary| vary.name.as_str())
    }

    /// Reads a choice's number as digits, one for each constant.
    pub fn values(&self, mut number: u64) -> Values {
        let mut values = Vec::new();
        for vary in &self.varied {
            let digit = (number % vary.count) as i64;
            number /= vary.count;
            values.push((
                vary.name.clone(),
                i64::from(vary.low) + digit * i64::from(vary.step),
            ));
        }
        Values(values)
    }
}

//! The values that constants may take.

use std::fmt;
use std::str::FromStr;

use ferromars_asm::{LoadError, Loader};
use rand::RngExt;
use serde::{Deserialize, Serialize};

use crate::{Error, Random};

const EXPECTED: &str =
    "expected NAME=LO..HI, NAME=LO..HI:STEP or a list such as NAME=1,5,9, with LO at most HI";

/// The values that one constant may take. Parse it from `NAME=` and a list, in which each item is a
/// value, `LO..HI` or `LO..HI:STEP`. Both ends are included, and every number may be an expression.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Vary {
    name: String,
    list: String,
}

impl FromStr for Vary {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match text.split_once('=') {
            Some((name, list)) if !name.trim().is_empty() => Ok(Self {
                name: name.trim().into(),
                list: list.into(),
            }),
            _ => Err(Error::Usage(EXPECTED.into())),
        }
    }
}

/// One value for each constant that is varied. It displays as `step=3044 gap=12`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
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

/// Values at even steps.
#[derive(Clone, Copy, Debug, Serialize)]
struct Run {
    low: i64,
    step: u64,
    count: u64,
}

impl Run {
    fn read(item: &str, loader: &Loader) -> Result<Self, String> {
        let evaluate = |expression: &str| {
            let value = loader
                .evaluate(expression)
                .map_err(|error| format!("in `{expression}`: {}", error.first_error().message()))?;
            match value.unsigned_abs() <= u64::from(u32::MAX) {
                true => Ok(value),
                false => Err(format!("`{expression}` does not fit in 32 bits")),
            }
        };
        let (range, step) = item.split_once(':').unwrap_or((item, "1"));
        let (low, high) = range.split_once("..").unwrap_or((range, range));
        let low = evaluate(low)?;
        let high = evaluate(high.trim_start_matches('='))?;
        let step = evaluate(step)?;
        if low > high || step < 1 {
            return Err(EXPECTED.into());
        }
        Ok(Self {
            low,
            step: step as u64,
            count: ((high - low) / step) as u64 + 1,
        })
    }
}

/// The values of one constant, numbered from 0.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Range {
    pub name: String,
    runs: Vec<Run>,
}

impl Range {
    pub fn count(&self) -> u64 {
        self.runs.iter().map(|run| run.count).sum()
    }

    /// The value of a `number`, which wraps.
    pub fn value(&self, number: u64) -> i64 {
        let mut number = number % self.count();
        let mut runs = self.runs.iter();
        loop {
            let run = runs.next().expect("the number is below the count");
            match number.checked_sub(run.count) {
                Some(rest) => number = rest,
                None => return run.low + (number * run.step) as i64,
            }
        }
    }

    pub fn number_of(&self, value: i64) -> Option<u64> {
        let mut before = 0;
        for run in &self.runs {
            let distance = u64::try_from(value.checked_sub(run.low)?).ok();
            let on_a_step = distance.filter(|distance| distance.is_multiple_of(run.step));
            let steps = on_a_step.map(|distance| distance / run.step);
            if let Some(steps) = steps.filter(|&steps| steps < run.count) {
                return Some(before + steps);
            }
            before += run.count;
        }
        None
    }

    pub fn draw(&self, random: &mut Random) -> i64 {
        self.value(random.random_range(0..self.count()))
    }
}

/// Every choice of values.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Space(pub Vec<Range>);

impl Space {
    /// Works out each list, with the constants that `loader` knows.
    pub fn new(varied: &[Vary], loader: &Loader) -> Result<Self, Error> {
        let mut ranges: Vec<Range> = Vec::new();
        for Vary { name, list } in varied {
            if ranges.iter().any(|earlier| earlier.name == *name) {
                return Err(Error::Usage(format!("{name} is varied twice")));
            }
            let runs = list.split(',').map(|item| Run::read(item, loader));
            let runs = runs.collect::<Result<_, _>>();
            ranges.push(Range {
                name: name.clone(),
                runs: runs.map_err(|cause| Error::Usage(format!("cannot vary {name}: {cause}")))?,
            });
        }
        Ok(Self(ranges))
    }

    /// How many choices there are, or `u64::MAX` if more.
    pub fn size(&self) -> u64 {
        let counts = self.0.iter().map(Range::count);
        counts.fold(1, u64::saturating_mul)
    }

    /// Reads a choice's number as digits, one for each constant.
    pub fn values(&self, mut number: u64) -> Values {
        self.values_by(|range| {
            let value = range.value(number);
            number /= range.count();
            value
        })
    }

    pub fn draw(&self, random: &mut Random) -> Values {
        self.values_by(|range| range.draw(random))
    }

    pub fn contains(&self, values: &Values) -> bool {
        let mut pairs = self.0.iter().zip(&values.0);
        self.0.len() == values.0.len()
            && pairs.all(|(range, (name, value))| {
                range.name == *name && range.number_of(*value).is_some()
            })
    }

    fn values_by(&self, mut choose: impl FnMut(&Range) -> i64) -> Values {
        let named = self
            .0
            .iter()
            .map(|range| (range.name.clone(), choose(range)));
        Values(named.collect())
    }
}

/// The loader, with these values in place of a source's own.
pub(crate) fn with_values(loader: &Loader, values: &Values) -> Result<Loader, LoadError> {
    let define =
        |loader: Loader, (name, value): &(String, i64)| loader.define(name, &value.to_string());
    values.0.iter().try_fold(loader.clone(), define)
}

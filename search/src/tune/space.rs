//! The values that constants may take.

use std::fmt;
use std::str::FromStr;

use ferromars_asm::{LoadError, Loader};
use rand::RngExt;
use serde::{Deserialize, Serialize};
use wildmatch::WildMatch;

use crate::steps::gcd;
use crate::{Error, Random};

const EXPECTED: &str = "expected NAME=LO..HI, NAME=LO..HI:STEP or a list such as NAME=1,5,9, with LO at most HI; \
    or texts, as in NAME=dat|spl";

/// The values that a constant may take. Parse it from `NAME=` and either of:
///
/// - a list, in which each item is a value, `LO..HI` or `LO..HI:STEP`. Both ends are included, and every
///   number may be an expression. `:gcd=N` after an item keeps those values whose greatest common divisor
///   with the core size is N;
/// - texts with `|` between them, such as opcodes, modes or whole instructions.
///
/// A name with `*` or `?` is a pattern, for all the constants that match it.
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

impl Vary {
    pub(crate) fn is_a_pattern(&self) -> bool {
        self.name.contains(['*', '?'])
    }

    /// Replaces each pattern by those of the `constants` that match it, and are not named by themselves.
    pub(crate) fn expand(varied: &[Self], constants: &[&String]) -> Vec<Self> {
        let mut all = Vec::new();
        for vary in varied {
            let pattern = WildMatch::new(&vary.name);
            let is_named = |name: &str| varied.iter().any(|other| other.name == name);
            let names = constants.iter().filter(|name| pattern.matches(name));
            // One that matches nothing is reported as a constant that is missing.
            if names.clone().all(|name| **name == vary.name) {
                all.push(vary.clone());
            }
            all.extend(names.filter(|name| !is_named(name)).map(|&name| Self {
                name: name.clone(),
                list: vary.list.clone(),
            }));
        }
        all
    }
}

/// What a constant is set to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(untagged)]
pub enum Setting {
    /// A number.
    Number(i64),
    /// Some code.
    Text(String),
}

/// One setting for each of some constants. It displays as `step=3044 bomb='spl #0, 0'`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Settings(pub Vec<(String, Setting)>);

/// One value for each constant that is varied. For one that ranges over texts, it is an index.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Values(pub Vec<(String, i64)>);

impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => write!(f, "{number}"),
            Self::Text(text) => write!(f, "'{text}'"),
        }
    }
}

impl Setting {
    /// As it stands in a source.
    pub(crate) fn into_text(self) -> String {
        match self {
            Self::Number(number) => number.to_string(),
            Self::Text(text) => text,
        }
    }
}

impl fmt::Display for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, (name, setting)) in self.0.iter().enumerate() {
            let separator = if index == 0 { "" } else { " " };
            write!(f, "{separator}{name}={setting}")?;
        }
        Ok(())
    }
}

impl Settings {
    /// The loader, with these in place of a source's own.
    pub(crate) fn applied_to(&self, loader: &Loader) -> Result<Loader, LoadError> {
        let define = |loader: Loader, (name, setting): &(String, Setting)| {
            loader.define(name, &setting.clone().into_text())
        };
        self.0.iter().try_fold(loader.clone(), define)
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
    /// The runs of one item of a list.
    fn read(item: &str, loader: &Loader) -> Result<Vec<Self>, String> {
        // Each value that is kept becomes a run.
        const MOST_SIFTED: u64 = 100_000;
        let evaluate = |expression: &str| {
            let value = loader
                .evaluate(expression)
                .map_err(|error| format!("in `{expression}`: {}", error.first_error().message()))?;
            match value.unsigned_abs() <= u64::from(u32::MAX) {
                true => Ok(value),
                false => Err(format!("`{expression}` does not fit in 32 bits")),
            }
        };
        let (item, divisor) = item
            .split_once(":gcd=")
            .map_or((item, None), |(item, divisor)| (item, Some(divisor)));
        let (range, step) = item.split_once(':').unwrap_or((item, "1"));
        let (low, high) = range.split_once("..").unwrap_or((range, range));
        let low = evaluate(low)?;
        let high = evaluate(high.trim_start_matches('='))?;
        let step = evaluate(step)?;
        if low > high || step < 1 {
            return Err(EXPECTED.into());
        }
        let run = Self {
            low,
            step: step as u64,
            count: ((high - low) / step) as u64 + 1,
        };
        let Some(divisor) = divisor.map(evaluate).transpose()? else {
            return Ok(vec![run]);
        };
        let Loader::Mars(assembler) = loader else {
            return Err("`:gcd=` is for Redcode, whose core is a ring".into());
        };
        if run.count > MOST_SIFTED {
            return Err(format!(
                "`:gcd=` takes a range of at most {MOST_SIFTED} values"
            ));
        }
        let size = assembler.rules().core_size;
        let is_wanted = |value: &i64| gcd(value.unsigned_abs(), size.into()) as i64 == divisor;
        let wanted = (low..=high).step_by(step as usize).filter(is_wanted);
        let runs: Vec<_> = wanted
            .map(|low| Self {
                low,
                step: 1,
                count: 1,
            })
            .collect();
        if runs.is_empty() {
            return Err(format!(
                "no value in `{item}` has a gcd of {divisor} with {size}"
            ));
        }
        Ok(runs)
    }
}

/// The values of one constant, numbered from 0.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Range {
    pub name: String,
    runs: Vec<Run>,
    /// If there are any, its values are their indices.
    #[serde(skip)]
    pub texts: Vec<String>,
}

impl Range {
    fn read(Vary { name, list }: &Vary, loader: &Loader) -> Result<Self, String> {
        Ok(Self {
            name: name.clone(),
            ..Self::of_list(list, loader)?
        })
    }

    /// The values of a constant that needs no name.
    pub fn of_list(list: &str, loader: &Loader) -> Result<Self, String> {
        let runs: Result<Vec<_>, _> = list
            .split(',')
            .map(|item| Run::read(item, loader))
            .collect();
        let mut texts = Vec::new();
        let runs = match runs {
            // In DCoreWars `|` is also an operator, and a number is what a list gives if it can.
            Err(_) if list.contains('|') => {
                texts.extend(list.split('|').map(|text| text.trim().to_owned()));
                if texts
                    .iter()
                    .any(|text| text.is_empty() || text.contains(char::is_control))
                {
                    return Err("each text between `|` must be one line, and not empty".into());
                }
                vec![Run {
                    low: 0,
                    step: 1,
                    count: texts.len() as u64,
                }]
            }
            runs => runs?.concat(),
        };
        Ok(Self {
            name: String::new(),
            runs,
            texts,
        })
    }

    pub fn setting(&self, value: i64) -> Setting {
        let text = usize::try_from(value)
            .ok()
            .and_then(|index| self.texts.get(index));
        text.cloned().map_or(Setting::Number(value), Setting::Text)
    }

    /// The inverse of [`Self::setting`].
    pub fn value_of(&self, setting: &Setting) -> Option<i64> {
        match setting {
            Setting::Number(value) if self.texts.is_empty() => {
                self.number_of(*value).map(|_| *value)
            }
            Setting::Number(number) => self.value_of(&Setting::Text(number.to_string())),
            Setting::Text(text) => {
                let is_same = |own: &String| own.replace(' ', "") == text.replace(' ', "");
                Some(self.texts.iter().position(is_same)? as i64)
            }
        }
    }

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
        for vary in varied {
            let name = &vary.name;
            if ranges.iter().any(|earlier| earlier.name == *name) {
                return Err(Error::Usage(format!("{name} is varied twice")));
            }
            let range = Range::read(vary, loader);
            ranges
                .push(range.map_err(|cause| Error::Usage(format!("cannot vary {name}: {cause}")))?);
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

    /// What some `values`, of any of its constants, stand for.
    pub fn settings(&self, values: &Values) -> Settings {
        let setting = |(name, value): &(String, i64)| {
            let range = self.0.iter().find(|range| range.name == *name)?;
            Some((name.clone(), range.setting(*value)))
        };
        Settings(values.0.iter().filter_map(setting).collect())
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

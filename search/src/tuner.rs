//! Tuning the constants of one source. The race itself is [`Schedule::tune`].

use std::sync::{Mutex, PoisonError};

use ferromars_asm::{Assembly, DefiningLoader, LoadError, SourceMap, Warrior, text};
use ferromars_engine::Contest;
use ferromars_engine::tournament::{Budget, Schedule, Tuned, Variants};

use crate::space::Space;
use crate::{Values, Vary};

/// Why a search gave nothing.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A mistake in what was asked for.
    #[error("{0}")]
    Usage(String),
    /// The source does not define a constant that is to be varied. It reads on from the file's name.
    #[error("has no one-line EQU named `{name}`; it has {known}")]
    NoSuchConstant {
        /// The constant.
        name: String,
        /// Those that it does define, in words.
        known: String,
    },
    /// No choice of values gave a warrior.
    #[error("none of the {tried} choices that were tried assembles")]
    NoneAssembles {
        /// How many were tried.
        tried: u64,
        /// Why the first of them failed.
        example: Option<LoadError>,
    },
    /// Editing the source would not give the warrior that was found.
    #[error("these values cannot be written into the source; give them with -D")]
    Unwritable,
    /// The search was cancelled before any candidate had played.
    #[error("cancelled")]
    Cancelled,
}

/// A source, and the values that its constants may take.
#[derive(Clone, Debug)]
pub struct Tuner<'a> {
    loader: DefiningLoader,
    source: &'a [u8],
    space: Space,
}

/// What a search found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Best {
    /// The best values.
    pub values: Values,
    /// Their score, and what the search cost.
    pub tuned: Tuned,
    /// How many choices did not assemble, as when they fail an `;assert`.
    pub dropped: u64,
}

impl<'a> Tuner<'a> {
    /// A search of `source`, which `loader` assembles.
    ///
    /// # Errors
    /// If the source has no such constants, one is varied twice, or the choices cannot be counted.
    pub fn new(
        loader: impl Into<DefiningLoader>,
        source: &'a [u8],
        varied: Vec<Vary>,
    ) -> Result<Self, Error> {
        let tuner = Self {
            loader: loader.into(),
            source,
            space: Space::new(varied)?,
        };
        // The source's own values may fail its assertions. Then the winner is checked instead.
        if let Ok(original) = tuner.loader.load_bytes("".as_ref(), source) {
            tuner.check_constants(&original.map)?;
        }
        Ok(tuner)
    }

    /// A fifth of the rounds that playing every choice in full would take, within sensible bounds.
    pub fn usual_budget(&self, contest: &Contest, opponents: usize) -> Budget {
        const MOST_ROUNDS: u64 = 500_000;
        const FEWEST_CHOICES: u64 = 10;
        let one_choice = opponents as u64 * u64::from(contest.rounds());
        let every_choice = self.space.size().saturating_mul(one_choice);
        Budget::Rounds(
            (every_choice / 5)
                .min(MOST_ROUNDS)
                .max(FEWEST_CHOICES * one_choice),
        )
    }

    /// Races the choices against `opponents`, and tells `on_lead` of the best so far with its score.
    /// If the schedule's monitor cancels the search, that best is the result.
    ///
    /// # Errors
    /// If the budget is too small, or no choice assembles.
    pub fn run(
        &self,
        schedule: &Schedule,
        opponents: &[&Warrior],
        budget: Budget,
        seed: u64,
        on_lead: &(dyn Fn(&Values, f64) + Sync),
    ) -> Result<Best, Error> {
        let choices = Choices {
            tuner: self,
            on_lead,
            refusals: Mutex::default(),
        };
        let tuned = match schedule.tune(&choices, opponents, budget, seed) {
            Ok(tuned) => tuned,
            Err(ferromars_engine::Error::Cancelled) => return Err(Error::Cancelled),
            Err(other) => return Err(Error::Usage(other.to_string())),
        };
        let refusals = choices
            .refusals
            .into_inner()
            .unwrap_or_else(PoisonError::into_inner);
        let Some(tuned) = tuned else {
            let example = refusals.first.map(|(_, error)| error);
            return Err(Error::NoneAssembles {
                tried: refusals.count,
                example,
            });
        };
        let values = self.space.values(tuned.number);
        if let Ok(winner) = self.assemble(&values) {
            self.check_constants(&winner.map)?;
        }
        Ok(Best {
            values,
            tuned,
            dropped: refusals.count,
        })
    }

    /// The source with these values in place, and all else as it was saved.
    ///
    /// # Errors
    /// If that would not assemble to the same warrior, as when two names share one EQU.
    pub fn source_with(&self, values: &Values) -> Result<Vec<u8>, Error> {
        let wanted = self.assemble(values).map_err(|_| Error::Unwritable)?;
        let mut changes = Vec::new();
        for (name, value) in &values.0 {
            let range = wanted.map.constants.get(name).ok_or(Error::Unwritable)?;
            changes.push((range.clone(), value.to_string()));
        }
        changes.sort_by_key(|(range, _)| range.start);
        changes.dedup_by(|(later, _), (earlier, _)| later.start < earlier.end);

        let edited = text::edit(self.source, changes);
        match self.loader.assemble(&edited) {
            Ok(again) if again.warrior == wanted.warrior => Ok(edited),
            _ => Err(Error::Unwritable),
        }
    }

    fn assemble(&self, values: &Values) -> Result<Assembly, LoadError> {
        let mut loader = self.loader.clone();
        for (name, value) in &values.0 {
            loader = loader.define(name, &value.to_string())?;
        }
        loader.assemble(self.source)
    }

    fn check_constants(&self, map: &SourceMap) -> Result<(), Error> {
        const MOST_LISTED: usize = 30;
        let Some(missing) = self
            .space
            .names()
            .find(|&name| !map.constants.contains_key(name))
        else {
            return Ok(());
        };
        let known: Vec<_> = map
            .constants
            .keys()
            .map(String::as_str)
            .take(MOST_LISTED)
            .collect();
        let known = if known.is_empty() {
            "none".into()
        } else {
            known.join(", ")
        };
        Err(Error::NoSuchConstant {
            name: missing.into(),
            known,
        })
    }
}

/// A tuner's choices, as the race sees them.
struct Choices<'a> {
    tuner: &'a Tuner<'a>,
    on_lead: &'a (dyn Fn(&Values, f64) + Sync),
    refusals: Mutex<Refusals>,
}

/// The choices that did not assemble.
#[derive(Default)]
struct Refusals {
    count: u64,
    /// The one with the lowest number, so that threads do not decide which is shown.
    first: Option<(u64, LoadError)>,
}

impl Variants for Choices<'_> {
    fn count(&self) -> u64 {
        self.tuner.space.size()
    }

    fn build(&self, number: u64) -> Option<Warrior> {
        let error = match self.tuner.assemble(&self.tuner.space.values(number)) {
            Ok(assembly) => return Some(assembly.warrior),
            Err(error) => error,
        };
        let mut refusals = self.refusals.lock().unwrap_or_else(PoisonError::into_inner);
        refusals.count += 1;
        if refusals
            .first
            .as_ref()
            .is_none_or(|&(lowest, _)| number < lowest)
        {
            refusals.first = Some((number, error));
        }
        None
    }

    fn leads(&self, number: u64, score: f64) {
        (self.on_lead)(&self.tuner.space.values(number), score);
    }
}

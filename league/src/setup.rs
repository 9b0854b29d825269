//! From what a user chose to a checked contest, in the same way for every front end.

use std::path::Path;

use ferromars_asm::mars::Assembler;
use ferromars_asm::{Language, Loader, text};
use ferromars_engine::scoring::Scoring;
use ferromars_engine::{Contest, Engine, Rounds, Rules, Seed, Settings, SettingsError, Sharing};

use crate::entrants::Terms;
use crate::rules::Poll;
use crate::{Entry, Error, Majority, Result, file};

/// What a user can choose about matches. The default is 200 rounds with seed 1, under the rules of
/// the hill that the entries are from, or that most of them ask for, or else under `94`.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The machine. Without it, the files' names decide.
    pub machine: Option<Language>,
    /// The name of the MARS rules to start from.
    pub preset: Option<String>,
    /// Changes to those rules.
    pub settings: Settings,
    /// Constants to define in each source, as a name and a text.
    pub definitions: Vec<(String, String)>,
    /// The rounds of each match.
    pub rounds: Rounds,
    /// What decides the placements.
    pub seed: Option<Seed>,
    /// Which matches are dealt the same placements.
    pub sharing: Sharing,
}

impl Options {
    /// Takes the rules and rounds of the hill that `entries` are from, wherever none were chosen. A
    /// preset outranks all its rules.
    fn adopt_terms<'a>(&mut self, entries: &'a [Entry]) -> Result<Option<&'a Terms>> {
        let mut hills = entries.iter().filter_map(|entry| entry.terms.as_deref());
        let Some(first) = hills.next() else {
            return Ok(None);
        };
        self.machine.get_or_insert(first.rules.language());
        if self.rounds == Rounds::Usual {
            self.rounds = Rounds::Count(first.rounds);
        }
        if self.preset.is_some() {
            return Ok(Some(first));
        }
        let settings = |terms: &Terms| self.settings.clone().or(terms.rules.settings());
        if let Some(other) = hills.find(|other| settings(other) != settings(first)) {
            return Err(Error::Usage(format!(
                "{} has {}, but {} has {}; choose with `--rules`",
                file::name(&first.hill),
                first.rules,
                file::name(&other.hill),
                other.rules
            )));
        }
        self.settings = settings(first);
        Ok(Some(first))
    }

    /// The preset that most of the `entries` ask for, unless a preset or a core has been chosen.
    fn majority(&self, entries: &[Entry], seats: usize) -> Result<Option<Majority>> {
        if self.preset.is_some() || self.settings.has_core_size() {
            return Ok(None);
        }
        let loader = |preset: &str| {
            let rules = self.settings.to_rules(Language::Mars, Some(preset)).ok()?;
            let Rules::Mars(rules) = rules else {
                return None;
            };
            let rounds = self.rounds.count_under(&rules, seats).ok()?;
            let loader = Loader::Mars(Assembler::new(rules).rounds(rounds).seated(0, seats));
            let mut definitions = self.definitions.iter();
            definitions.try_fold(loader, |loader, (name, text)| {
                loader.define(name, text).ok()
            })
        };
        let playable = entries.iter().filter(|entry| entry.obstacle.is_none());
        let poll = Poll {
            entries: playable.collect(),
            loader: &loader,
        };
        poll.majority()
    }

    /// The machine that `entries` are for.
    fn language(&self, entries: &[Entry]) -> Result<Language> {
        let mut first: Option<(Language, &Path)> = None;
        let playable = entries.iter().filter(|entry| entry.obstacle.is_none());
        for entry @ Entry { path, .. } in playable {
            let Some(language) = entry.language() else {
                continue;
            };
            let (first_language, first_path) = *first.get_or_insert((language, path));
            if language != first_language {
                return Err(Error::Input(format!(
                    "one run cannot mix machines, but {} is for the {first_language} and {} for the {language}",
                    text::printable_path(first_path),
                    text::printable_path(path)
                )));
            }
        }
        match (first, self.machine) {
            (Some((language, path)), Some(chosen)) if chosen != language => {
                Err(Error::Input(format!(
                    "{} is for the {language}, not the {chosen}",
                    text::printable_path(path)
                )))
            }
            (Some((language, _)), _) | (None, Some(language)) => Ok(language),
            (None, None) if self.settings.rvms.is_some() => Ok(Language::Rvm),
            (None, None) => Ok(Language::Mars),
        }
    }

    fn rules(&self, language: Language) -> Result<Rules> {
        let misplaced = |option: &str| {
            let owner = if language == Language::Mars {
                Language::Rvm
            } else {
                Language::Mars
            };
            Error::Usage(format!(
                "{option} is for the {owner}, but this run is on the {language}"
            ))
        };
        match self.settings.to_rules(language, self.preset.as_deref()) {
            Ok(rules) => Ok(rules),
            Err(SettingsError::OtherMachine(key)) => {
                Err(misplaced(&format!("--{}", key.replace('_', "-"))))
            }
            Err(other) => Err(Error::usage(other)),
        }
    }
}

/// A contest, and the way in which its warriors are assembled.
#[derive(Clone, Debug)]
pub struct Setup {
    contest: Contest,
    loader: Loader,
    majority: Option<Majority>,
    scoring: Scoring,
}

impl Setup {
    /// The setup for matches of `seats` warriors, on the machine that `entries` are for.
    ///
    /// # Errors
    /// If the entries are for both machines or for different cores, or the options do not suit them
    /// or each other.
    pub fn from_options(options: &Options, entries: &[Entry], seats: usize) -> Result<Self> {
        let mut options = options.clone();
        let terms = options.adopt_terms(entries)?;
        let language = options.language(entries)?;
        let majority = match language {
            Language::Mars => options.majority(entries, seats)?,
            Language::Rvm => None,
        };
        if let Some(majority) = majority {
            options.preset = Some(majority.preset.into());
        }
        let seed = options.seed.unwrap_or(Seed::Native(1));
        let contest = Contest::new(options.rules(language)?, options.rounds, seed, seats)
            .and_then(|contest| contest.with_sharing(options.sharing))
            .map_err(Error::usage)?;
        Ok(Self {
            majority,
            scoring: terms.map(|terms| terms.scoring).unwrap_or_default(),
            ..Self::new(contest)?.defining(&options.definitions)?
        })
    }

    /// The setup for a contest, on the [preferred engine](preferred_engine).
    ///
    /// # Errors
    /// As for that function.
    pub fn new(contest: Contest) -> Result<Self> {
        Ok(Self {
            loader: contest.loader(),
            contest: contest.with_engine(preferred_engine()?),
            majority: None,
            scoring: Scoring::default(),
        })
    }

    /// Defines these constants in every source that it loads.
    ///
    /// # Errors
    /// If a constant cannot have one of the names, or one of the values.
    pub fn defining(mut self, definitions: &[(String, String)]) -> Result<Self> {
        for (name, text) in definitions {
            self.loader = self.loader.define(name, text).map_err(Error::usage)?;
        }
        Ok(self)
    }

    /// The same setup with no constants defined. They are meant for candidates, not opponents.
    #[must_use]
    pub fn for_opponents(&self) -> Self {
        Self {
            loader: self.contest.loader(),
            ..self.clone()
        }
    }

    /// The machine, its seed and its rounds.
    pub fn contest(&self) -> &Contest {
        &self.contest
    }

    /// The preset that it took from its files, if it did.
    pub fn majority(&self) -> Option<Majority> {
        self.majority
    }

    /// How the hill that its entries are from is scored, or else the default.
    pub fn scoring(&self) -> Scoring {
        self.scoring
    }

    /// Loads each warrior as the first of two, as tournaments and benchmarks do.
    pub fn loader(&self) -> &Loader {
        &self.loader
    }

    /// Loads the warrior for one seat, from 0, of a match of `seats`.
    pub fn loader_for(&self, seat: usize, seats: usize) -> Loader {
        self.loader.clone().seated(seat, seats)
    }
}

/// The engine named by the variable `FERROMARS_ENGINE`, for testing and timing one against another.
///
/// # Errors
/// If it names none.
pub fn preferred_engine() -> Result<Engine> {
    match std::env::var("FERROMARS_ENGINE") {
        Ok(name) if !name.is_empty() => name
            .parse()
            .map_err(|error| Error::Usage(format!("FERROMARS_ENGINE {error}"))),
        _ => Ok(Engine::Auto),
    }
}

/// A seed from the system, of 53 bits so that JSON readers keep it exact even as a double.
///
/// # Errors
/// If the system has no randomness to give.
pub fn random_seed() -> Result<u64> {
    match getrandom::u64() {
        Ok(bits) => Ok(bits >> 11),
        Err(error) => Err(Error::Input(format!("cannot draw a seed: {error}"))),
    }
}

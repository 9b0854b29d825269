//! From typed options to checked settings, once.

use std::path::Path;

use anyhow::{Result, anyhow, bail};
use ferromars_asm::{Language, Loader, text};
use ferromars_engine::{Contest, Rules, Seed, mars, rvm};

use crate::failure::usage;
use crate::options::{MachineName, MatchOptions, RuleOptions, SeedChoice};

pub struct Settings {
    pub contest: Contest,
    loader: Loader,
}

impl Settings {
    /// The settings for matches of `seats` warriors, on the machine that `files` are for.
    pub fn new(options: &MatchOptions, files: &[impl AsRef<Path>], seats: usize) -> Result<Self> {
        let rules = options.rules.rules(options.rules.language(files)?)?;
        let seed = match (options.pmars_seed, options.seed) {
            (Some(seed), _) => Seed::Pmars(seed),
            (_, Some(SeedChoice::Given(seed))) => Seed::Native(seed),
            (_, Some(SeedChoice::Random)) => Seed::Native(random_seed()?),
            (None, None) => Seed::Native(1),
        };
        let contest =
            Contest::new(rules, options.rounds.unwrap_or_default(), seed, seats).map_err(usage)?;
        Self::with_definitions(contest, &options.rules.definitions)
    }

    pub fn with_definitions(contest: Contest, definitions: &[(String, String)]) -> Result<Self> {
        let mut loader = contest.loader();
        if let Loader::Mars(assembler) = &mut loader {
            for (name, text) in definitions {
                *assembler = assembler.clone().define(name, text).map_err(usage)?;
            }
        }
        Ok(Self {
            contest: contest.with_engine(preferred_engine()?),
            loader,
        })
    }

    /// Loads each warrior as the first of two.
    pub fn loader(&self) -> &Loader {
        &self.loader
    }

    /// Loads the warrior for one seat of a match.
    pub fn loader_for(&self, seat: usize, seats: usize) -> Loader {
        match self.loader.clone() {
            Loader::Mars(assembler) => Loader::Mars(assembler.seated(seat, seats)),
            other => other,
        }
    }
}

/// The engine named by `FERROMARS_ENGINE`, for testing and timing one against another.
pub fn preferred_engine() -> Result<mars::Engine> {
    match std::env::var("FERROMARS_ENGINE")
        .unwrap_or_default()
        .as_str()
    {
        "" | "auto" => Ok(mars::Engine::Auto),
        "stepping" => Ok(mars::Engine::Stepping),
        "table" => Ok(mars::Engine::Table),
        "native" => Ok(mars::Engine::Native),
        _ => Err(usage(
            "FERROMARS_ENGINE must be auto, stepping, table or native",
        )),
    }
}

/// A seed that JSON readers keep exact, even as a double.
pub fn random_seed() -> Result<u64> {
    getrandom::u64()
        .map(|bits| bits >> 11)
        .map_err(|error| anyhow!("cannot draw a seed: {error}"))
}

impl RuleOptions {
    /// The machine that `--machine` names.
    pub fn chosen_language(&self) -> Option<Language> {
        self.machine.map(|machine| match machine {
            MachineName::Mars => Language::Mars,
            MachineName::Rvm => Language::Rvm,
        })
    }

    fn language(&self, files: &[impl AsRef<Path>]) -> Result<Language> {
        let mut known = files
            .iter()
            .filter_map(|file| Some((Language::of_path(file.as_ref())?, file.as_ref())));
        let Some((language, first)) = known.next() else {
            let implied = if self.rvms.is_some() {
                Language::Rvm
            } else {
                Language::Mars
            };
            return Ok(self.chosen_language().unwrap_or(implied));
        };
        let first = text::printable_path(first);
        if let Some((other, second)) = known.find(|&(other, _)| other != language) {
            let second = text::printable_path(second);
            bail!(
                "one run cannot mix machines, but {first} is for the {language} and {second} for the {other}"
            );
        }
        match self.chosen_language() {
            Some(chosen) if chosen != language => {
                bail!("{first} is for the {language}, not the {chosen}")
            }
            _ => Ok(language),
        }
    }

    fn rules(&self, language: Language) -> Result<Rules> {
        let only_for = [
            ("--rules", self.rules.is_some(), Language::Mars),
            ("--length", self.length.is_some(), Language::Mars),
            ("--distance", self.distance.is_some(), Language::Mars),
            ("--pspace", self.pspace.is_some(), Language::Mars),
            ("--read-limit", self.read_limit.is_some(), Language::Mars),
            ("--write-limit", self.write_limit.is_some(), Language::Mars),
            ("-D", !self.definitions.is_empty(), Language::Mars),
            (
                "a list of core sizes",
                self.core_size.len() > 1,
                Language::Rvm,
            ),
            ("--rvms", self.rvms.is_some(), Language::Rvm),
            ("--speed", !self.speed.is_empty(), Language::Rvm),
            ("--buffer", !self.buffer.is_empty(), Language::Rvm),
            ("--load", self.load.is_some(), Language::Rvm),
        ];
        if let Some((option, _, owner)) = only_for
            .iter()
            .find(|&&(_, given, owner)| given && owner != language)
        {
            return Err(usage(format!(
                "{option} is for the {owner}, but this run is on the {language}"
            )));
        }
        match language {
            Language::Mars => self.mars_rules().map(Rules::Mars),
            Language::Rvm => self.rvm_rules().map(Rules::Rvm),
        }
    }

    fn mars_rules(&self) -> Result<mars::Rules> {
        let mut changes = mars::RulesBuilder::default();
        changes.core_size = self.core_size.first().copied();
        changes.cycles = self.cycles;
        changes.processes = self.processes;
        changes.length = self.length;
        changes.distance = self.distance;
        changes.pspace = self.pspace;
        changes.read_limit = self.read_limit;
        changes.write_limit = self.write_limit;
        let preset = self
            .rules
            .as_deref()
            .map_or(Ok(mars::Rules::default()), mars::Rules::preset);
        preset
            .and_then(|preset| changes.build(preset))
            .map_err(usage)
    }

    fn rvm_rules(&self) -> Result<rvm::Rules> {
        let mut changes = rvm::RulesBuilder::default();
        changes.rvms = self.rvms;
        changes.memory = self.core_size.clone();
        changes.speed = self.speed.clone();
        changes.buffer = self.buffer.clone();
        changes.processes = self.processes;
        changes.ticks = self.cycles;
        changes.load = self.load;
        changes.build().map_err(usage)
    }
}

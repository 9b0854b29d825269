//! The classic strategies as whole warriors with free constants, for rules that are too tight to
//! build one from parts. Their sources are in `skeletons/`.
//!
//! A skeleton is Redcode that begins at `start`. Its `;vary` lines give its constants as `tune`
//! takes them. `IMPSTEP` is the step of the smallest imp ring that the core allows.

use ferromars_asm::Loader;
use ferromars_asm::mars::{Assembler, Rules};
use rand::SeedableRng;

use super::form::{Code, Constant};
use crate::steps::imp_steps;
use crate::tune::{Range, Space};
use crate::{Random, Vary};

macro_rules! sources {
    ($($name:literal,)*) => {
        &[$(($name, include_str!(concat!("../../../skeletons/", $name, ".red"))),)*]
    };
}

/// In the order in which islands get them, so that even a few islands differ in kind.
const SOURCES: &[(&str, &str)] = sources![
    "paper",
    "one-shot",
    "twin-paper",
    "stone-paper",
    "bombing-paper",
    "scanner",
    "imp-paper",
    "clear-paper",
    "clear-and-imps",
    "clear",
    "stone",
    "small-paper",
];
/// These are weak where the others are allowed.
const SOURCES_88: &[(&str, &str)] =
    sources!["stone-and-imps-88", "paper-88", "scanner-88", "dwarf-88",];

/// A strategy that suits some rules.
#[derive(Clone, Debug)]
pub(in crate::evolve) struct Skeleton {
    pub name: String,
    source: String,
    loader: Loader,
    space: Space,
}

impl Skeleton {
    /// All that can be assembled under these rules.
    pub fn all(rules: Rules) -> Vec<Self> {
        let fitting = |sources: &[(&str, &str)]| -> Vec<_> {
            let fit = |&(name, source): &(&str, &str)| Self::fit(name, source, rules);
            sources.iter().filter_map(fit).collect()
        };
        let modern = fitting(SOURCES);
        if modern.is_empty() {
            fitting(SOURCES_88)
        } else {
            modern
        }
    }

    fn fit(name: &str, source: &str, rules: Rules) -> Option<Self> {
        let name = name.trim_end_matches("-88").replace('-', " ");
        Self::new(name, format!("{source}end start"), rules)
    }

    fn new(name: String, source: String, rules: Rules) -> Option<Self> {
        const TRIES: usize = 4;
        let loader = Loader::Mars(Assembler::new(rules)).without_hints();
        let loader = loader
            .define("IMPSTEP", &imp_steps(rules.core_size)[0].to_string())
            .ok()?;
        let lines = source
            .lines()
            .filter_map(|line| line.strip_prefix(";vary "));
        let varied: Vec<Vary> = lines.map(str::parse).collect::<Result<_, _>>().ok()?;
        let skeleton = Self {
            name,
            space: Space::new(&varied, &loader).ok()?,
            source,
            loader,
        };
        let random = &mut Random::seed_from_u64(0);
        let always_fits = (0..TRIES).all(|_| skeleton.draw(random).is_some());
        always_fits.then_some(skeleton)
    }

    /// A warrior with constants at random.
    pub fn draw(&self, random: &mut Random) -> Option<Code> {
        let values = self.space.draw(random);
        let loader = self.space.settings(&values).applied_to(&self.loader).ok()?;
        let assembly = loader.assemble(self.source.as_bytes()).ok()?;
        let constant = |(range, (name, value)): (&Range, (String, i64))| Constant {
            name,
            value: value as u32,
            lowest: range.value(0) as u32,
            highest: range.value(range.count() - 1) as u32,
        };
        let constants = self.space.0.iter().zip(values.0).map(constant).collect();
        Code::of_source(&assembly, &loader, self.source.as_bytes(), constants)
    }
}

#[test]
fn every_skeleton_is_used_and_every_hill_has_some() {
    let under = |preset| Skeleton::all(Rules::preset(preset).unwrap());
    assert_eq!(under("tiny").len(), SOURCES.len());
    assert_eq!(under("88").len(), SOURCES_88.len());
    for (preset, _) in Rules::PRESETS {
        assert!(under(preset).len() >= 3, "{preset}");
    }
}

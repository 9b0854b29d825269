//! The rules that a run's files ask for, which it is played under unless the user chooses others.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;

use ferromars_asm::Loader;
use ferromars_engine::mars::Rules;
use rayon::prelude::*;

use crate::{Entry, Error, Result};

/// A preset that was taken because most of the files ask for it. It displays as a sentence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Majority {
    /// Its name.
    pub preset: &'static str,
    /// The files that ask for it, or for its core.
    askers: usize,
    files: usize,
}

/// Counts what some files ask for.
pub(crate) struct Poll<'a> {
    pub entries: Vec<&'a Entry>,
    /// A loader for the preset of this name, with the user's changes, unless those do not suit it.
    pub loader: &'a (dyn Fn(&str) -> Option<Loader> + Sync),
}

/// The preset of a run whose files ask for none.
pub(crate) const USUAL: &str = Rules::PRESETS[0].0;

impl Poll<'_> {
    /// The preset that more than half of the files ask for, or else the one for the core that so
    /// many ask for.
    ///
    /// # Errors
    /// If there is none, and the usual rules would be wrong for as many files as they suit.
    pub fn majority(&self) -> Result<Option<Majority>> {
        let files = self.entries.len();
        let votes = self.votes();
        let core_of = |name: &str| preset(name).core_size;
        let askers_of_core = |core: u32| -> usize {
            let alike = votes.iter().filter(|&&(name, _)| core_of(name) == core);
            alike.map(|&(_, count)| count).sum()
        };
        let is_for_most = |&&(name, _): &&(&str, usize)| 2 * askers_of_core(core_of(name)) > files;
        if let Some(&(name, count)) = votes.iter().find(is_for_most) {
            let is_backed = 2 * count > files || core_of(name) != core_of(USUAL);
            return Ok(is_backed.then(|| Majority {
                preset: self.widened(name),
                askers: if 2 * count > files {
                    count
                } else {
                    askers_of_core(core_of(name))
                },
                files,
            }));
        }

        let askers: usize = votes.iter().map(|&(_, count)| count).sum();
        let elsewhere = askers - askers_of_core(core_of(USUAL));
        let do_differ = votes
            .iter()
            .any(|&(name, _)| core_of(name) != core_of(votes[0].0));
        if do_differ && 2 * elsewhere >= files {
            let option =
                |&(name, count): &(&str, usize)| format!("`--rules {name}` ({count} of {files})");
            let options: Vec<_> = votes.iter().map(option).collect();
            return Err(Error::Usage(format!(
                "these files ask for different cores; choose {}",
                options.join(" or ")
            )));
        }
        Ok(None)
    }

    /// Each preset that is asked for and the number of its files, the commonest first.
    fn votes(&self) -> Vec<(&'static str, usize)> {
        // So few are quicker to read than threads are to start.
        const FEW: usize = 64;
        let Some(Loader::Mars(assembler)) = (self.loader)(USUAL) else {
            return Vec::new();
        };
        let adjust = |name: &str| match (self.loader)(name)? {
            Loader::Mars(assembler) => Some(*assembler.rules()),
            Loader::Rvm(_) => None,
        };
        let vote = |entry: &&Entry| {
            let bytes = match &entry.member {
                Some(warrior) => warrior.to_image(),
                None => entry.read().ok()?,
            };
            assembler.preset_asked_by(&bytes, adjust)
        };
        let asked: Vec<_> = if self.entries.len() <= FEW {
            self.entries.iter().filter_map(vote).collect()
        } else {
            self.entries.par_iter().filter_map(vote).collect()
        };
        tally(asked)
    }

    /// The preset of this `name`, or the same without its bans if those would shut a file out.
    fn widened(&self, name: &'static str) -> &'static str {
        let mut unbanned = preset(name);
        unbanned.dialect = Rules::default().dialect;
        let Some(wide) = unbanned.preset_name().filter(|_| unbanned != preset(name)) else {
            return name;
        };
        let loads = |entry: &Entry, name: &str| {
            (self.loader)(name).is_some_and(|loader| entry.load(&loader.without_hints()).is_ok())
        };
        let is_shut_out = |entry: &&Entry| !loads(entry, name) && loads(entry, wide);
        if self.entries.iter().any(is_shut_out) {
            wide
        } else {
            name
        }
    }
}

fn preset(name: &str) -> Rules {
    Rules::preset(name).expect("only presets are voted for")
}

/// Each name and how often it comes, the commonest first.
pub(crate) fn tally(names: Vec<&'static str>) -> Vec<(&'static str, usize)> {
    let mut counts = BTreeMap::new();
    for name in names {
        *counts.entry(name).or_default() += 1;
    }
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_by_key(|&(_, count)| Reverse(count));
    counts
}

impl Majority {
    /// Whether the run would have had the same rules without it.
    pub fn changes_nothing(&self) -> bool {
        preset(self.preset) == preset(USUAL)
    }
}

impl fmt::Display for Majority {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            preset,
            askers,
            files,
        } = self;
        match files {
            1 => write!(f, "using `--rules {preset}`, as the file asks"),
            _ => write!(
                f,
                "using `--rules {preset}`, as {askers} of {files} files ask"
            ),
        }
    }
}

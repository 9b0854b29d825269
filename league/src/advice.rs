//! Noticing that some files were written for other rules than the run has.

use std::fmt;

use ferromars_engine::{Rules, mars};

use crate::rules::tally;
use crate::{Entrant, Skipped};

/// The presets that some files name or assert, other than the rules in force. It displays as a
/// sentence.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RulesAdvice {
    /// Each preset and the number of its files, the commonest first.
    presets: Vec<(&'static str, usize)>,
    files: usize,
    in_force: Rules,
}

impl RulesAdvice {
    /// The advice for the files of one run, if there is any.
    pub fn new<'a>(
        in_force: Rules,
        entrants: impl IntoIterator<Item = &'a Entrant>,
        skipped: &[Skipped],
    ) -> Option<Self> {
        let Rules::Mars(rules) = in_force else {
            return None;
        };
        let named: Vec<_> = entrants
            .into_iter()
            .map(|entrant| entrant.named_rules)
            .collect();
        let files = named.len() + skipped.len();
        let mut wanted: Vec<_> = named.into_iter().flatten().collect();
        wanted.retain(|name| is_another_hill(name, &rules));
        // Somebody who has chosen rules knows better than a few headers do.
        if !is_standard(&rules) && 2 * wanted.len() <= files {
            wanted.clear();
        }
        wanted.extend(skipped.iter().filter_map(Skipped::fitting_rules));

        let presets = tally(wanted);
        (!presets.is_empty()).then_some(Self {
            presets,
            files,
            in_force,
        })
    }
}

/// Whether a header names a hill that plays otherwise. `;redcode-94` and its like name no hill at
/// all, since everybody writes them.
fn is_another_hill(name: &str, rules: &mars::Rules) -> bool {
    mars::Rules::preset(name)
        .is_ok_and(|named| !is_standard(&named) && shape(&named) != shape(rules))
}

fn is_standard(rules: &mars::Rules) -> bool {
    shape(rules) == shape(&mars::Rules::default())
}

/// What a warrior is tuned for.
pub(crate) fn shape(rules: &mars::Rules) -> (u32, u32) {
    (rules.core_size, rules.processes)
}

impl fmt::Display for RulesAdvice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "this run has {}, but its files name or assert",
            self.in_force
        )?;
        for (index, (name, count)) in self.presets.iter().enumerate() {
            let comma = if index > 0 { "," } else { "" };
            write!(f, "{comma} `--rules {name}` ({count} of {})", self.files)?;
        }
        Ok(())
    }
}

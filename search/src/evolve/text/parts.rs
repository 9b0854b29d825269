//! The parts that warriors are built from. Their sources are in `parts/`.
//!
//! A part is Redcode whose names begin with its role's, and whose constants each have a `;vary`. These
//! words in it are replaced first:
//!
//! | Word | By |
//! |---|---|
//! | `IMPSTEP`, `WIDESTEP` | The steps of the two smallest imp rings that the core allows |
//! | `ROOM` | The most lines that a warrior can have |
//! | `PART`, `PROCESSES` | In a boot: the label of what it copies, and how many processes do so |

use ferromars_asm::mars::Rules;
use serde::{Deserialize, Serialize};

use crate::steps::imp_steps;

macro_rules! sources {
    ($folder:literal: $($name:literal),*) => {
        &[$(include_str!(concat!("../../../parts/", $folder, "/", $name, ".red"))),*]
    };
}

/// The boot that does nothing but start a scanner.
pub(super) const SCANNER_AT_ONCE: &str = include_str!("../../../parts/boot/scanner-at-once.red");

/// What a part is for. A warrior has at most one of each, in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(in crate::evolve) enum Role {
    Switcher,
    Scanner,
    Stone,
    Imps,
    Clear,
    Paper,
    Quickscan,
    Decoy,
}

impl Role {
    pub const ALL: [Self; 8] = {
        use Role::*;
        [
            Switcher, Scanner, Stone, Imps, Clear, Paper, Quickscan, Decoy,
        ]
    };

    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    pub(super) fn sources(self) -> &'static [&'static str] {
        match self {
            Self::Switcher => sources!("switcher": "on-loss", "on-tie"),
            Self::Scanner => {
                sources!("scanner": "short-shot", "one-shot", "timed-shot", "bombing-shot", "carpet", "sweeper")
            }
            Self::Stone => sources!("stone": "single", "double", "triple", "damaging", "gated"),
            Self::Imps => sources!("imps": "a-driven", "b-driven", "primed"),
            Self::Clear => sources!("clear": "gate"),
            Self::Paper => {
                sources!("paper": "scattering", "checking", "bombing", "imps", "rings", "stones", "clears")
            }
            Self::Quickscan => sources!("quickscan": "products"),
            Self::Decoy => sources!("decoy": "solid"),
        }
    }

    /// The ways to start it. Only a part that fights has any.
    pub(super) fn boots(self) -> &'static [&'static str] {
        match self {
            Self::Scanner => {
                sources!("boot": "scanner-at-once", "scanner-away", "scanner-in-place")
            }
            Self::Stone | Self::Imps | Self::Clear => sources!("boot": "once", "doubled", "twice"),
            Self::Paper => sources!("boot": "once", "twice"),
            Self::Switcher | Self::Quickscan | Self::Decoy => &[],
        }
    }

    /// How many processes must be in step for its boot. It is a power of two.
    pub(super) fn processes(self) -> u32 {
        match self {
            Self::Stone | Self::Imps | Self::Clear => 4,
            Self::Paper => 8,
            _ => 1,
        }
    }

    /// One of its sources or boots, for some rules.
    pub(super) fn fill_in(self, source: &str, rules: &Rules) -> Vec<u8> {
        let [imp_step, wide_step] = imp_steps(rules.core_size);
        let words = [
            ("IMPSTEP", imp_step.to_string()),
            ("WIDESTEP", wide_step.to_string()),
            ("ROOM", rules.length.to_string()),
            ("PART", self.name()),
            ("/PROCESSES", format!("/{}", self.processes())),
        ];
        let replace = |text: String, (word, value): &(&str, String)| text.replace(word, value);
        words.iter().fold(source.into(), replace).into_bytes()
    }
}

/// The roles of a whole warrior.
#[derive(Clone, Debug)]
pub(in crate::evolve) struct Recipe(pub Vec<Role>);

impl Recipe {
    /// In the order in which islands get them, so that even a few islands differ in kind.
    pub(super) const ALL: &[&[Role]] = {
        use Role::*;
        &[
            &[Stone, Paper, Quickscan],
            &[Stone, Imps, Quickscan],
            &[Scanner],
            &[Paper, Quickscan],
            &[Switcher, Scanner, Stone, Imps, Paper],
            &[Stone, Imps, Clear, Quickscan],
            &[Scanner, Decoy],
            &[Stone, Imps, Paper, Quickscan],
            &[Switcher, Stone, Paper, Quickscan],
            // Scanners come in the most kinds.
            &[Scanner],
            &[Scanner, Decoy],
        ]
    };

    pub fn name(&self) -> String {
        let names: Vec<_> = self.0.iter().map(|role| role.name()).collect();
        names.join("+")
    }
}

//! Either machine, with its rules and its seed.

use ferromars_asm::Warrior;

use crate::mars::Mars;
use crate::rvm::DCoreWars;
use crate::{Error, Rules};

/// Either machine, with its rules and its seed.
#[derive(Clone, Debug)]
pub enum Arena {
    /// The ICWS'94 MARS.
    Mars(Mars),
    /// DCoreWars.
    Rvm(DCoreWars),
}

impl Arena {
    /// The rules that every match is played under.
    pub fn rules(&self) -> Rules {
        match self {
            Self::Mars(mars) => Rules::Mars(*mars.rules()),
            Self::Rvm(rvm) => Rules::Rvm(rvm.rules().clone()),
        }
    }

    /// Checks that these warriors can meet in one match.
    pub fn admit(&self, warriors: &[&Warrior]) -> Result<(), Error> {
        match self {
            Self::Mars(mars) => mars.admit(warriors),
            Self::Rvm(rvm) => rvm.admit(warriors),
        }
    }

    /// Whether this warrior can carry something from one round into the next.
    pub fn remembers(&self, warrior: &Warrior) -> bool {
        Mars::remembers(warrior)
    }

    /// The rounds in which a duel is dealt every placement exactly once, if it ever is.
    pub fn deck_size(&self) -> Option<u32> {
        match self {
            Self::Mars(mars) => mars.deck_size(),
            Self::Rvm(_) => None,
        }
    }

    /// Text that is equal for two machines only if they give the same results: the rules, the
    /// placement scheme, the seed and a version of the simulation. Stored results are keyed by it.
    pub fn fingerprint(&self) -> String {
        match self {
            Self::Mars(mars) => mars.fingerprint(),
            Self::Rvm(rvm) => rvm.fingerprint(),
        }
    }

    /// The same machine under another native seed.
    pub(crate) fn reseeded(&self, seed: u64) -> Self {
        match self {
            Self::Mars(mars) => Self::Mars(mars.reseeded(seed)),
            Self::Rvm(rvm) => Self::Rvm(rvm.reseeded(seed)),
        }
    }
}

//! The warriors that come with ferromars, embedded so that an installed binary has them.
//! Each one's comments say what it does.
#![deny(missing_docs)]

use ferromars_asm::Warrior;
use ferromars_asm::mars::Dialect;
use ferromars_engine::{Contest, Rules};

/// One warrior's source file.
#[derive(Clone, Copy, Debug)]
pub struct File {
    /// Its path below the corpus's folder, such as `94/rivet.red`.
    pub path: &'static str,
    /// Its text.
    pub source: &'static str,
    /// What it is, in one short line.
    pub summary: &'static str,
}

macro_rules! folder {
    ($folder:literal: $($file:literal $summary:literal),* $(,)?) => {
        &[$(File {
            path: concat!($folder, "/", $file),
            source: include_str!(concat!("../warriors/", $folder, "/", $file)),
            summary: $summary,
        }),*]
    };
}

/// Redcode for the standard core of 8000. Many suit other large cores, and some the '88 rules.
pub const STANDARD: &[File] = folder! { "94":
    "alloy.red" "P-space switcher between a stone and a paper",
    "chain.red" "Ring of three imps",
    "compass.red" "Scanner that stuns, and then clears the core",
    "filing.red" "Imp: it crawls round the core",
    "foil.red" "Paper, in the fast silk style",
    "furnace.red" "Core clear",
    "hammer.red" "Self-splitting stone",
    "leaf.red" "Paper, in the '88 style",
    "leech.red" "Vampire: it traps enemy processes in a pit",
    "lodestone.red" "One-shot scanner",
    "rivet.red" "Stone: it bombs every fifth cell",
    "sieve.red" "Imp gate",
    "spark.red" "Quickscan, and then a paper",
};

/// Redcode for the `tiny` rules.
pub const TINY: &[File] = folder! { "tiny":
    "kiln.red" "Core clear that stuns first",
    "tack.red" "Self-splitting stone",
    "tinsel.red" "Paper of four cells",
};

/// Redcode for the `nano` rules.
pub const NANO: &[File] = folder! { "nano":
    "ember.red" "Core clear",
    "flake.red" "Paper of three cells",
    "grain.red" "Stone: it bombs every fifth cell",
    "mote.red" "Imp: it crawls round the core",
};

/// DCoreWars programs.
pub const RVM: &[File] = folder! { "rvm":
    "hydra.war" "Forker: it plants one-word loops at random",
    "mortar.war" "Bomber: it takes one cell in four",
    "nomad.war" "Self-copier that keeps moving",
    "radar.war" "Scanner: it writes only where it finds code",
    "roller.war" "Painter: it takes every cell",
    "shrapnel.war" "Random bomber",
    "spore.war" "Replicator: every copy makes more",
    "tally.war" "Score watcher that stays just ahead",
    "worm.war" "Worm: it spreads to every RVM of a network",
};

/// The Redcode that is meant for a core of this size.
pub fn for_core_size(size: u32) -> &'static [File] {
    match size {
        80 => NANO,
        800 => TINY,
        _ => STANDARD,
    }
}

/// Every file.
pub fn all() -> impl Iterator<Item = &'static File> {
    [STANDARD, TINY, NANO, RVM].into_iter().flatten()
}

/// The file with this [path](File::path).
pub fn find(path: &str) -> Option<&'static File> {
    all().find(|file| file.path == path)
}

/// The benchmark that every front end uses when it is given none: the warriors that suit a
/// contest, each assembled as the first of two.
pub fn suited_to(contest: &Contest) -> Vec<(&'static File, Warrior)> {
    let files = match contest.rules() {
        Rules::Mars(rules) => for_core_size(rules.core_size),
        Rules::Rvm(_) => RVM,
    };
    let loader = contest.loader();
    let mut suited = Vec::new();
    for file in files {
        if let Ok(assembly) = loader.assemble(file.source.as_bytes())
            && contest.admit_to_duels(&assembly.warrior).is_ok()
        {
            suited.push((file, assembly.warrior));
        }
    }
    suited
}

/// The paths of two warriors that suit the rules, and make a good sight together.
pub fn showpieces(rules: &Rules) -> [&'static str; 2] {
    match rules {
        Rules::Rvm(rules) if rules.distributed => ["rvm/worm.war", "rvm/spore.war"],
        Rules::Rvm(_) => ["rvm/spore.war", "rvm/mortar.war"],
        Rules::Mars(rules) if rules.core_size == 80 => ["nano/flake.red", "nano/ember.red"],
        Rules::Mars(rules) if rules.core_size == 800 => ["tiny/tinsel.red", "tiny/kiln.red"],
        Rules::Mars(rules) if rules.dialect == Dialect::Icws88 => ["94/leaf.red", "94/filing.red"],
        Rules::Mars(_) => ["94/foil.red", "94/lodestone.red"],
    }
}

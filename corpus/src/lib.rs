//! The warriors that come with ferromars, embedded so that an installed binary has them.
//! Each one's comments say what it does.
#![deny(missing_docs)]

use ferromars_asm::Warrior;
use ferromars_asm::mars::Dialect;
use ferromars_engine::{Contest, Rules};

/// One warrior's source file.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct File {
    /// Its path below the corpus's folder, such as `94/rivet.red`.
    pub path: &'static str,
    /// Its text.
    pub source: &'static str,
}

macro_rules! folder {
    ($folder:literal: $($file:literal),* $(,)?) => {
        &[$(File {
            path: concat!($folder, "/", $file),
            source: include_str!(concat!("../warriors/", $folder, "/", $file)),
        }),*]
    };
}

/// Redcode for the standard core of 8000. Many suit other large cores, and some the '88 rules.
pub const STANDARD: &[File] = folder! { "94":
    "alloy.red", "chain.red", "compass.red", "filing.red", "foil.red", "furnace.red",
    "hammer.red", "leaf.red", "leech.red", "lodestone.red", "rivet.red", "sieve.red",
    "spark.red",
};

/// Redcode for the `tiny` rules.
pub const TINY: &[File] = folder!("tiny": "kiln.red", "tack.red", "tinsel.red");

/// Redcode for the `nano` rules.
pub const NANO: &[File] = folder!("nano": "ember.red", "flake.red", "grain.red", "mote.red");

/// DCoreWars programs.
pub const RVM: &[File] = folder! { "rvm":
    "hydra.war", "mortar.war", "nomad.war", "radar.war", "roller.war", "shrapnel.war",
    "spore.war", "tally.war", "worm.war",
};

/// The Redcode that is meant for a core of this size.
pub fn for_core_size(size: u32) -> &'static [File] {
    match size {
        80 => NANO,
        800 => TINY,
        _ => STANDARD,
    }
}

/// The file with this [path](File::path).
pub fn find(path: &str) -> Option<&'static File> {
    [STANDARD, TINY, NANO, RVM]
        .into_iter()
        .flatten()
        .find(|file| file.path == path)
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

//! The warriors that come with ferromars, embedded so that an installed binary has them.
//! Each one's comments say what it does.
#![deny(missing_docs)]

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

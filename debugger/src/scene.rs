//! A moment of a battle, with all that it takes to show it again, and the links that hold one.
//! docs/formats.md describes those.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use ferromars_asm::{Language, text};
use ferromars_engine::{Contest, Place, Rounds, Seed, Settings, Sharing};
use miniz_oxide::inflate::{self, TINFLStatus};
use serde::{Deserialize, Serialize};

const VERSION: u32 = 1;
/// The most characters in a fragment, and the most bytes that it may unpack to.
const LONGEST_FRAGMENT: usize = 100_000;
const MOST_BYTES: usize = 1 << 20;

/// Warriors, rules, a round and a cycle.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Scene {
    /// `mars` or `rvm`.
    pub machine: String,
    /// On the MARS, the preset that the settings change.
    pub preset: Option<String>,
    /// The settings that differ from the preset's, or from the default.
    pub settings: Settings,
    /// The seed, in decimal, since JavaScript's numbers cannot hold every one.
    pub seed: String,
    /// Whether each opponent has its own placements.
    pub own_placements: bool,
    /// The rounds of a match, unless it has the usual number.
    pub rounds: Option<u32>,
    /// The round that is shown, from 1.
    pub round: u32,
    /// The cycle, or tick, whose start is shown.
    pub cycle: u64,
    /// By seat.
    pub warriors: Vec<SourceFile>,
    /// What is shown within that cycle.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub moment: Option<Moment>,
}

/// One step of a round, and what is looked at there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Moment {
    /// The steps before it.
    pub position: u64,
    /// The chosen player.
    pub seat: usize,
    /// The cell that the cursor is fixed on, if it follows nobody.
    pub cell: Option<Place>,
}

/// A warrior as its author has it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SourceFile {
    /// Its file's name.
    pub file: String,
    /// Its text.
    pub source: String,
}

impl SourceFile {
    /// A file with this name and this text.
    pub fn new(file: String, source: String) -> Self {
        Self { file, source }
    }
}

/// Why a link gives no scene, or a scene no link or no contest. It is safe to print.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SceneError {
    /// The link does not unpack.
    #[error("the link is damaged, or was cut short when it was copied")]
    Damaged,
    /// The link is of a later format.
    #[error("the link has format {0}, but this page reads only format {VERSION}")]
    Newer(u32),
    /// The link is, or would be, past a limit.
    #[error("a link has at most 100,000 characters, which hold at most 1 MiB of warriors")]
    TooLarge,
    /// Nothing can be played under its rules.
    #[error("{0}")]
    Rules(String),
}

fn bad_rules(cause: impl ToString) -> SceneError {
    SceneError::Rules(
        text::printable(cause.to_string().as_bytes())
            .chars()
            .take(400)
            .collect(),
    )
}

impl Scene {
    /// The start of a match under a contest's rules. It has the seed 1, since a hill's is secret.
    pub fn new(contest: &Contest, warriors: Vec<SourceFile>) -> Self {
        let rules = contest.rules();
        Self {
            machine: rules.language().name().into(),
            preset: None,
            settings: rules.settings(),
            seed: "1".into(),
            own_placements: false,
            rounds: Some(contest.rounds()),
            round: 1,
            cycle: 1,
            warriors,
            moment: None,
        }
    }

    /// What its matches of `seats` warriors are played under.
    ///
    /// # Errors
    /// If its machine, its settings or its seed make no sense.
    pub fn contest(&self, seats: usize) -> Result<Contest, SceneError> {
        let language: Language = self.machine.parse().map_err(bad_rules)?;
        let rules = self.settings.to_rules(language, self.preset.as_deref());
        let seed = self
            .seed
            .parse()
            .map_err(|_| bad_rules("a seed is a whole number below 2^64"))?;
        let rounds = self.rounds.map_or(Rounds::Usual, Rounds::Count);
        let sharing = if self.own_placements {
            Sharing::PerOpponent
        } else {
            Sharing::Shared
        };
        let contest = Contest::new(rules.map_err(bad_rules)?, rounds, Seed::Native(seed), seats);
        contest
            .and_then(|contest| contest.with_sharing(sharing))
            .map_err(bad_rules)
    }

    /// What follows the `#` in a link to it.
    ///
    /// # Errors
    /// If that would be too long.
    pub fn to_fragment(&self) -> Result<String, SceneError> {
        const EFFORT: u8 = 9;
        let json = serde_json::to_vec(self).expect("a scene is plain data");
        if json.len() > MOST_BYTES {
            return Err(SceneError::TooLarge);
        }
        let packed = miniz_oxide::deflate::compress_to_vec_zlib(&json, EFFORT);
        let fragment = format!("v{VERSION}.{}", URL_SAFE_NO_PAD.encode(packed));
        match fragment.len() {
            ..=LONGEST_FRAGMENT => Ok(fragment),
            _ => Err(SceneError::TooLarge),
        }
    }

    /// The inverse of [`Self::to_fragment`].
    ///
    /// # Errors
    /// If it is damaged, too long, or of a later format.
    pub fn from_fragment(fragment: &str) -> Result<Self, SceneError> {
        if fragment.len() > LONGEST_FRAGMENT {
            return Err(SceneError::TooLarge);
        }
        let parts = fragment
            .strip_prefix('v')
            .and_then(|rest| rest.split_once('.'));
        let (version, body) = parts.ok_or(SceneError::Damaged)?;
        match version.parse() {
            Ok(VERSION) => {}
            Ok(newer) if newer > VERSION => return Err(SceneError::Newer(newer)),
            _ => return Err(SceneError::Damaged),
        }
        // A link that is pasted from a sentence may bring the sentence's end with it.
        let body = body.trim_end_matches(['.', ',', ')']);
        let packed = URL_SAFE_NO_PAD
            .decode(body)
            .map_err(|_| SceneError::Damaged)?;
        let json = inflate::decompress_to_vec_zlib_with_limit(&packed, MOST_BYTES);
        let json = json.map_err(|error| match error.status {
            TINFLStatus::HasMoreOutput => SceneError::TooLarge,
            _ => SceneError::Damaged,
        })?;
        serde_json::from_slice(&json).map_err(|_| SceneError::Damaged)
    }
}

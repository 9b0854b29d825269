//! Loading the warriors of a run.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use ferromars_asm::{Assembly, Diagnostic, Language, LoadError, Loader, Warrior, text};
use ferromars_engine::Rules;
use ferromars_engine::scoring::Scoring;
use serde::Serialize;

use crate::paths::is_assembly;
use crate::{Error, Result, archive, built_in, file};

/// A warrior's file or a folder of them, as a user named it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// Where it is. `corpus:94/rivet.red` is a built-in warrior.
    pub path: PathBuf,
    /// Its player's name, which is shown instead of the warrior's own.
    pub name: Option<String>,
    /// Whether that name stands for its author too, so that no file can claim to be another's.
    pub is_by_player: bool,
    /// Why it cannot play, if that is known without loading it.
    pub obstacle: Option<String>,
    /// Its warrior, if a hill has kept that.
    pub(crate) member: Option<Warrior>,
    /// The terms of its hill, if the user named that.
    pub(crate) terms: Option<Arc<Terms>>,
    /// What it held, if it cannot be read twice, as a pipe cannot.
    pub(crate) kept: Arc<OnceLock<Vec<u8>>>,
}

/// What a hill's matches are played and scored by.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Terms {
    pub hill: PathBuf,
    pub rules: Rules,
    pub rounds: u32,
    pub scoring: Scoring,
}

impl Entry {
    /// A file that keeps its own name.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self {
            path: path.into(),
            name: None,
            is_by_player: false,
            obstacle: None,
            member: None,
            terms: None,
            kept: Arc::default(),
        }
    }

    /// A file of a player's, whatever it says of its author.
    pub(crate) fn by_player(player: &str, path: PathBuf) -> Self {
        Self {
            name: Some(player.into()),
            is_by_player: true,
            ..Self::new(path)
        }
    }

    /// The same, with a reason why it cannot play.
    pub(crate) fn barred(mut self, obstacle: impl Into<String>) -> Self {
        self.obstacle = Some(obstacle.into());
        self
    }

    /// The machine that it is for, if its name says, or it is assembly that only the RVM could take.
    pub(crate) fn language(&self) -> Option<Language> {
        let is_dcorewars = || is_assembly(&self.path) && self.load(&Loader::rvm()).is_ok();
        Language::of_path(&self.path).or_else(|| is_dcorewars().then_some(Language::Rvm))
    }

    /// Whether it is a folder or a zip file, and so stands for the warriors in it.
    pub fn is_a_collection(&self) -> bool {
        self.path.is_dir() || archive::is_one(&self.path)
    }

    /// A file whose `bytes` have been read already.
    pub fn holding(path: impl Into<PathBuf>, bytes: Vec<u8>) -> Self {
        Self {
            kept: Arc::new(bytes.into()),
            ..Self::new(path)
        }
    }

    /// An entry for each path.
    pub fn all(paths: &[PathBuf]) -> Vec<Self> {
        paths.iter().map(Self::new).collect()
    }

    /// A built-in warrior, by its [path in the corpus](ferromars_corpus::File::path).
    pub fn in_corpus(path: &str) -> Self {
        Self::new(format!("{}{path}", built_in::PREFIX))
    }

    /// Its path, as reports give it.
    pub fn file(&self) -> String {
        file::name(&self.path)
    }

    /// Loads its warrior.
    ///
    /// # Errors
    /// If the file cannot be read, or gives no warrior.
    pub fn load(&self, loader: &Loader) -> Result<Assembly, LoadError> {
        match &self.member {
            Some(warrior) => Ok(warrior.clone().into()),
            None => loader.load_bytes(&self.path, &self.bytes()?),
        }
    }

    /// The bytes of its file, or of its built-in warrior.
    ///
    /// # Errors
    /// If it cannot be read, or is too large to be a warrior.
    pub fn read(&self) -> Result<Vec<u8>> {
        self.bytes().map_err(Error::io("read", &self.path))
    }

    fn bytes(&self) -> io::Result<Vec<u8>> {
        if let Some(bytes) = self.kept.get() {
            return Ok(bytes.clone());
        }
        if let Some(source) = built_in::source(&self.path) {
            return source.map(Vec::from);
        }
        let bytes = archive::read(&self.path).unwrap_or_else(|| text::read(&self.path))?;
        if !self.path.is_file() {
            _ = self.kept.set(bytes.clone());
        }
        Ok(bytes)
    }

    /// Its warrior under its player's name, if it is a hill's member.
    pub fn member(&self) -> Option<Warrior> {
        Some(self.enter(self.member.clone()?.into()).warrior)
    }

    /// Makes an entrant of what it [loaded](Self::load), under the name that it was given.
    pub fn enter(&self, assembly: Assembly) -> Entrant {
        let entrant = Entrant::assembled(&self.path, assembly);
        match &self.name {
            Some(player) => entrant
                .without_a_number()
                .played_by(player, self.is_by_player),
            None => entrant,
        }
    }
}

impl AsRef<Path> for Entry {
    fn as_ref(&self) -> &Path {
        &self.path
    }
}

/// A warrior that has been loaded, and where it came from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entrant {
    /// Where it was read from.
    pub path: PathBuf,
    /// That path, as reports give it.
    pub file: String,
    /// What it assembled to.
    pub warrior: Warrior,
    /// What its author may not have meant.
    pub warnings: Vec<Diagnostic>,
    /// The preset that its header names, unless an `;assert` has vouched for the core size.
    pub named_rules: Option<&'static str>,
    /// The name that its file gave it, if the warrior now has its player's instead.
    pub own_name: Option<Vec<u8>>,
}

impl Entrant {
    /// The warrior that was loaded from `path`.
    pub fn new(path: impl Into<PathBuf>, warrior: Warrior) -> Self {
        let path = path.into();
        Self {
            file: file::name(&path),
            path,
            warrior,
            warnings: Vec::new(),
            named_rules: None,
            own_name: None,
        }
    }

    /// The same under a player's name, which `as_author` takes the author's place too.
    #[must_use]
    pub fn played_by(mut self, player: &str, as_author: bool) -> Self {
        self.own_name.get_or_insert(self.warrior.name().into());
        let author = if as_author {
            player.as_bytes()
        } else {
            self.warrior.author()
        }
        .to_vec();
        self.warrior = self.warrior.named(player.as_bytes(), &author);
        self
    }

    /// A program with no name has its file's, and a learning platform puts a student's name and number
    /// before that. This is the same without them, since its name may be published.
    pub(crate) fn without_a_number(mut self) -> Self {
        const FEWEST_DIGITS: usize = 4;
        let stem = file::name(self.path.file_stem().unwrap_or_default().as_ref());
        let is_a_number =
            |field: &&str| field.bytes().filter(u8::is_ascii_digit).count() >= FEWEST_DIGITS;
        let fields: Vec<_> = stem.split('_').collect();
        let last_number = fields.iter().rposition(is_a_number);
        if let Some(last) = last_number.filter(|_| self.warrior.name() == stem.as_bytes()) {
            let rest = fields[last + 1..].join("_");
            let name = if rest.is_empty() { "warrior" } else { &rest };
            let author = self.warrior.author().to_vec();
            self.warrior = self.warrior.named(name.as_bytes(), &author);
        }
        self
    }

    /// The name that the operator gave its player, if there is one.
    pub fn player(&self) -> Option<&[u8]> {
        self.own_name.as_ref().map(|_| self.warrior.name())
    }

    /// The name that its file gives it.
    pub fn warrior_name(&self) -> &[u8] {
        self.own_name.as_deref().unwrap_or(self.warrior.name())
    }

    /// The same, with what was learnt from its source.
    pub fn assembled(path: impl Into<PathBuf>, assembly: Assembly) -> Self {
        Self {
            warnings: assembly.warnings,
            named_rules: assembly
                .map
                .named_rules
                .filter(|_| !assembly.map.asserts_core_size),
            ..Self::new(path, assembly.warrior)
        }
    }
}

/// The entrants' warriors, as the engine takes them.
pub fn warriors(entrants: &[Entrant]) -> Vec<&Warrior> {
    entrants.iter().map(|entrant| &entrant.warrior).collect()
}

/// A file that takes no part in a run.
#[derive(Clone, Debug, Serialize)]
pub struct Skipped {
    /// Its path, as reports give it.
    pub file: String,
    /// Whose it is, if players are named.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub player: Option<String>,
    /// Why, in one line.
    pub reason: String,
    /// Its diagnostics, if it did not assemble.
    #[serde(skip)]
    pub error: Option<LoadError>,
}

impl Skipped {
    /// The preset under which it would load, if it is only the rules that refuse it.
    pub fn fitting_rules(&self) -> Option<&'static str> {
        self.error.as_ref()?.fitting_rules()
    }

    pub(crate) fn new(file: String, reason: impl ToString) -> Self {
        Self {
            file,
            reason: reason.to_string(),
            player: None,
            error: None,
        }
    }
}

/// For `map_err`: names the file that an engine's error is about, given those that were playing.
pub fn blame(entrants: &[Entrant]) -> impl Fn(ferromars_engine::Error) -> Error {
    |error| match error {
        ferromars_engine::Error::Warrior { index, reason } => {
            Error::Input(format!("{}: {reason}", entrants[index].file))
        }
        other => other.into(),
    }
}

//! A warrior on its way to a hill, and the comments in which it speaks to the hill.

use std::path::Path;

use ferromars_asm::{Assembly, Language, text};
use ferromars_engine::{Rules, mars};

use super::{Hill, Refusal};
use crate::admission::NO_INSTRUCTIONS;
use crate::advice::shape;
use crate::report::cut_name;
use crate::{Entrant, Error, Result, file};

/// A warrior that would like to enter a hill, with the very bytes that it was assembled from.
#[derive(Clone, Debug)]
pub struct Submission {
    /// The warrior, and the path that it was read from.
    pub entrant: Entrant,
    /// Whether it is only to be ranked, and the hill left as it is.
    pub is_dry_run: bool,
    /// Its id, if it came through a server.
    pub(crate) id: Option<String>,
    /// The hill that its header names, if that has other rules and no `;assert` vouches for these.
    other_hill: Option<&'static str>,
    /// The names on its `;kill` lines.
    pub(super) kills: Vec<String>,
    pub(crate) source: Vec<u8>,
}

impl Submission {
    /// A founder, whose comments ask nothing of the hill.
    pub(super) fn plain(mut entrant: Entrant, source: Vec<u8>) -> Self {
        let cut = |name: &[u8]| match cut_name(name) {
            short if short.len() < name.len() => short.into_bytes(),
            _ => name.into(),
        };
        let name = cut(entrant.warrior.name());
        let author = cut(entrant.warrior.author());
        entrant.warrior = entrant.warrior.named(&name, &author);
        entrant.own_name = entrant.own_name.as_deref().map(cut);
        Self {
            entrant,
            is_dry_run: false,
            id: None,
            other_hill: None,
            kills: Vec::new(),
            source,
        }
    }

    /// Checks that it was not meant for another hill, so that a slip does not push a member off.
    ///
    /// # Errors
    /// If it was.
    pub fn check_is_addressed_to(&self, hill: &Hill) -> Result<()> {
        let Some(name) = self.other_hill else {
            return Ok(());
        };
        let (file, named) = (self.entrant.file.clone(), name.into());
        let rules = hill.contest().rules().to_string();
        Err(Refusal::OtherHill { file, named, rules }.into())
    }
}

impl Hill {
    /// Assembles the `source` that was read from `path`, under the hill's rules.
    ///
    /// # Errors
    /// If it gives no warrior that could play here.
    pub fn submission(
        &self,
        path: &Path,
        source: Vec<u8>,
        player: Option<&str>,
    ) -> Result<Submission> {
        let file = file::name(path);
        let machine = self.contest().rules().language();
        if Language::of_path(path).is_some_and(|language| language != machine) {
            let machine = machine.to_string();
            return Err(Refusal::OtherMachine { file, machine }.into());
        }
        let assembly = match self.setup.loader().load_bytes(path, &source) {
            Ok(assembly) => assembly,
            Err(error) => return Err(Error::Load { file, error }),
        };
        self.submission_of(path, assembly, source, player)
    }

    /// The same, for a `source` that has been assembled already.
    pub(crate) fn submission_of(
        &self,
        path: &Path,
        assembly: Assembly,
        source: Vec<u8>,
        player: Option<&str>,
    ) -> Result<Submission> {
        let admitted = self.contest().admit_to_duels(&assembly.warrior);
        let emptiness = (assembly.warrior.length() == 0).then(|| NO_INSTRUCTIONS.into());
        if let Some(reason) = admitted.err().map(|error| error.to_string()).or(emptiness) {
            let file = file::name(path);
            return Err(Refusal::CannotPlay { file, reason }.into());
        }

        let mut entrant = Entrant::assembled(path, assembly);
        if let Some(player) = player {
            entrant = entrant.without_a_number().played_by(player, true);
        }
        let mut submission = Submission::plain(entrant, source);
        submission.is_dry_run = self.takes_for_a_trial(&submission.source);
        if let Rules::Mars(rules) = self.contest().rules() {
            let is_other = |name: &&str| {
                mars::Rules::preset(name).is_ok_and(|named| shape(&named) != shape(&rules))
            };
            submission.other_hill = submission.entrant.named_rules.filter(is_other);
            submission.kills = comments(&submission.source, Language::Mars, |word| word == "kill");
        }
        Ok(submission)
    }

    /// Whether a source says that it is only to be ranked.
    pub(crate) fn takes_for_a_trial(&self, source: &[u8]) -> bool {
        self.contest().rules().language() == Language::Mars && asks_for_a_trial(source)
    }
}

/// Hills take both a line `;test`, and the word in a header such as `;redcode-94 test`.
fn asks_for_a_trial(source: &[u8]) -> bool {
    let is_header = |word: &str| word == "redcode" || word.starts_with("redcode-");
    let headers = comments(source, Language::Mars, is_header);
    let mut switches = headers.iter().flat_map(|rest| rest.split_whitespace());
    let tests = comments(source, Language::Mars, |word| word == "test");
    switches.any(|word| word.eq_ignore_ascii_case("test")) || tests.iter().any(String::is_empty)
}

/// The NAME of a line `;redcode-NAME`, or in DCoreWars `# redcode-NAME`, in lower case.
pub(crate) fn hill_named_in(source: &[u8]) -> Option<String> {
    let mut lines = [Language::Mars, Language::Rvm]
        .into_iter()
        .flat_map(|language| comment_lines(source, language));
    lines.find_map(|(first, _)| first.strip_prefix("redcode-").map(String::from))
}

/// The rest of each line of comment whose first word, in lower case, `is_wanted`.
fn comments(source: &[u8], language: Language, is_wanted: impl Fn(&str) -> bool) -> Vec<String> {
    const MOST: usize = 100;
    let lines = comment_lines(source, language).into_iter();
    let wanted = lines.filter(|(first, _)| is_wanted(first));
    wanted.map(|(_, rest)| rest).take(MOST).collect()
}

/// The first word of each line of comment, in lower case, and the rest of it.
fn comment_lines(source: &[u8], language: Language) -> Vec<(String, String)> {
    let sign = if language == Language::Mars { ';' } else { '#' };
    let source = text::normalize(source);
    let mut found = Vec::new();
    for line in source.split(|&byte| byte == b'\n').map(text::decode) {
        let Some(comment) = line.trim_start().strip_prefix(sign) else {
            continue;
        };
        // In Redcode, `; kill the imp` is prose.
        let comment = if language == Language::Mars {
            comment
        } else {
            comment.trim_start()
        };
        let (first, rest) = comment
            .split_once(char::is_whitespace)
            .unwrap_or((comment, ""));
        let first = first.trim_end_matches(':').to_ascii_lowercase();
        found.push((first, cut_name(rest.trim().as_bytes())));
    }
    found
}

/// The `;strategy` lines of a source.
pub(super) fn strategy(source: &[u8], language: Language) -> Vec<String> {
    comments(source, language, |word| word == "strategy")
}

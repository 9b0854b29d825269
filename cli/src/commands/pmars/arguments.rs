//! pMARS's command line and option files.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::str::FromStr;

use anyhow::{Context, Result, anyhow, bail};
use ferromars_asm::mars::{Rules, RulesBuilder};
use ferromars_asm::text;
use ferromars_league::wildcards;

#[derive(Clone)]
pub enum Input {
    File(PathBuf),
    Stdin,
}

#[derive(Default)]
pub struct Arguments {
    pub inputs: Vec<Input>,
    pub rules: RulesBuilder,
    pub rounds: Option<u32>,
    /// `-F`, which may be any text.
    pub seed: Option<String>,
    pub formula: Option<String>,
    pub exit_query: Option<u32>,
    pub brief: bool,
    pub koth: bool,
    pub sorted: bool,
    pub icws88: bool,
    pub checksum_seed: bool,
    pub permuted: bool,
    pub load_files: bool,
    pub verbose: bool,
    pub wants_help: bool,
    pub wants_version: bool,
    /// What is left of standard input after an option file that ended at `$`.
    pub unread_stdin: Option<Vec<u8>>,
    option_files_read: usize,
}

impl Arguments {
    pub fn parse(words: &[OsString]) -> Result<Self> {
        let mut arguments = Self::default();
        arguments.take_all(words.iter().cloned().collect())?;
        Ok(arguments)
    }

    fn take_all(&mut self, mut words: VecDeque<OsString>) -> Result<()> {
        while let Some(word) = words.pop_front().filter(|word| word != "$") {
            let text = word.to_string_lossy();
            let stdin_count = text.strip_suffix('-').filter(|count| {
                count.bytes().all(|byte| byte.is_ascii_digit()) && !count.starts_with('0')
            });
            match (stdin_count, text.strip_prefix('-')) {
                (Some(count), _) => {
                    let count = if count.is_empty() {
                        1
                    } else {
                        count.parse().unwrap_or(usize::MAX)
                    };
                    self.inputs
                        .extend(vec![Input::Stdin; count.min(Rules::MAX_WARRIORS + 1)]);
                }
                (_, Some("-help" | "h" | "?")) => self.wants_help = true,
                (_, Some("-version")) => self.wants_version = true,
                (_, Some("display" | "geometry" | "fn")) => return Err(no_display(&text)),
                (_, Some(letters)) => self.take_options(letters, &mut words)?,
                (None, None) => {
                    let paths = wildcards::expand(word.as_ref())?;
                    self.inputs.extend(paths.into_iter().map(Input::File));
                }
            }
        }
        Ok(())
    }

    fn take_options(&mut self, letters: &str, words: &mut VecDeque<OsString>) -> Result<()> {
        for (at, letter) in letters.char_indices() {
            let switch = match letter {
                'b' => &mut self.brief,
                'k' => &mut self.koth,
                'o' => &mut self.sorted,
                '8' => &mut self.icws88,
                'f' => &mut self.checksum_seed,
                'P' => &mut self.permuted,
                'A' => &mut self.load_files,
                'V' => &mut self.verbose,
                // Like pMARS's builds for servers, this has no debugger to enter.
                'e' => continue,
                'v' | 'r' | 's' | 'c' | 'p' | 'l' | 'd' | 'S' | 'R' | 'W' | 'F' | 'Q' | '='
                | '@' => {
                    let value = match &letters[at + 1..] {
                        "" => words
                            .pop_front()
                            .with_context(|| format!("-{letter} needs a value"))?,
                        attached => attached.into(),
                    };
                    return self.take_value(letter, value);
                }
                '-' => bail!("there is no option -{letters}"),
                _ => bail!("there is no option -{letter}"),
            };
            *switch = !*switch;
        }
        Ok(())
    }

    fn take_value(&mut self, letter: char, value: OsString) -> Result<()> {
        let text = value.to_string_lossy();
        match letter {
            'r' => self.rounds = Some(number::<i32>(letter, &text)? as u32),
            's' => self.rules.core_size = Some(number(letter, &text)?),
            'c' => self.rules.cycles = Some(number(letter, &text)?),
            'p' => self.rules.processes = Some(number(letter, &text)?),
            'l' => self.rules.length = Some(number(letter, &text)?),
            'd' => self.rules.distance = Some(number(letter, &text)?),
            'S' => self.rules.pspace = Some(number(letter, &text)?),
            'R' => self.rules.read_limit = Some(number(letter, &text)?),
            'W' => self.rules.write_limit = Some(number(letter, &text)?),
            'Q' => self.exit_query = Some(number(letter, &text)?),
            'F' => self.seed = Some(text.into()),
            '=' => self.formula = Some(text.into()),
            // Its last digit is how much is displayed.
            'v' if number::<u32>(letter, &text).is_ok_and(|mode| mode.is_multiple_of(10)) => {}
            'v' => return Err(no_display(&format!("-v {text}"))),
            _ => self.take_file(value.into())?,
        }
        Ok(())
    }

    fn take_file(&mut self, path: PathBuf) -> Result<()> {
        const MOST_OPTION_FILES: usize = 16;
        let name = text::printable_path(&path);
        self.option_files_read += 1;
        if self.option_files_read > MOST_OPTION_FILES {
            bail!(
                "more than {MOST_OPTION_FILES} option files are read; does {name} include itself?"
            );
        }
        let is_stdin = path.as_os_str() == "-";
        let bytes = if is_stdin {
            self.read_stdin()
        } else {
            text::read(&path)
        };
        let bytes = bytes.with_context(|| format!("cannot read the option file {name}"))?;
        let bytes = text::normalize(&bytes);
        let (words, rest) =
            split_words(&bytes).with_context(|| format!("in the option file {name}"))?;
        if is_stdin {
            self.unread_stdin = Some(rest.to_vec());
        }
        self.take_all(words)
            .map_err(|error| match error.chain().count() {
                1 => error.context(format!("in the option file {name}")),
                _ => error,
            })
    }

    pub fn read_stdin(&mut self) -> io::Result<Vec<u8>> {
        self.unread_stdin
            .take()
            .map_or_else(|| text::read_from(io::stdin().lock()), Ok)
    }
}

fn no_display(option: &str) -> anyhow::Error {
    anyhow!("{option} is for pMARS's display; use `ferromars watch FILE...` instead")
}

pub fn number<N: FromStr>(letter: char, text: &str) -> Result<N> {
    if text.is_empty() || !text.bytes().all(|byte| byte.is_ascii_digit()) {
        bail!("-{letter} needs a number of plain digits, not `{text}`");
    }
    text.parse()
        .map_err(|_| anyhow!("{text} is too large for -{letter}"))
}

/// Cuts an option file into words as far as a `$`, and gives what follows that too.
fn split_words(mut rest: &[u8]) -> Result<(VecDeque<OsString>, &[u8])> {
    const MOST_WORDS: usize = 10_000;
    let is_utf8 = str::from_utf8(rest).is_ok();
    let mut words = VecDeque::new();
    loop {
        let (word, after) = match skip_gaps(rest) {
            [] => return Ok((words, &[])),
            [b'"', quoted @ ..] => {
                let end = quoted.iter().position(|&byte| byte == b'"');
                let end = end.context("a quote is never closed")?;
                (&quoted[..end], &quoted[end + 1..])
            }
            plain => plain.split_at(word_length(plain, is_utf8)),
        };
        rest = after;
        if word == b"$" {
            return Ok((words, rest));
        }
        if words.len() == MOST_WORDS {
            bail!("it has more than {MOST_WORDS} words");
        }
        words.push_back(as_argument(word));
    }
}

/// Skips blanks, line ends and comments.
fn skip_gaps(mut rest: &[u8]) -> &[u8] {
    loop {
        rest = text::skip_blanks(rest);
        let gap = match rest {
            [b'\r' | b'\n', ..] => 1,
            [b';', ..] => rest.iter().take_while(|&&byte| byte != b'\n').count(),
            _ => return rest,
        };
        rest = &rest[gap..];
    }
}

/// The bytes before the first blank, which may be a no-break space in the file's encoding.
fn word_length(text: &[u8], is_utf8: bool) -> usize {
    let starts_blank = |at: usize| match text[at..] {
        [0xc2, 0xa0, ..] => true,
        [0xa0, ..] => !is_utf8,
        _ => text[at].is_ascii_whitespace(),
    };
    (1..text.len())
        .find(|&at| starts_blank(at))
        .unwrap_or(text.len())
}

/// A word that is not UTF-8 names the file with those very bytes, if there is one.
fn as_argument(word: &[u8]) -> OsString {
    #[cfg(unix)]
    {
        let raw = <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(word);
        if !word.is_ascii() && std::path::Path::new(raw).exists() {
            return raw.into();
        }
    }
    text::decode(word).into_owned().into()
}

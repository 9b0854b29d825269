//! A hill's folder, which docs/formats.md describes.
//!
//! `hill.json` is the whole state, and is replaced at one stroke after all that it names is on
//! disk. Whoever changes a hill holds its lock from reading it to replacing it.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::ValueEnum;
use ferromars_asm::text;
use ferromars_engine::Rounds;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::entrants::{Entrant, file_name};
use crate::options::{MachineName, MatchOptions, RuleOptions, SeedChoice};
use crate::output::{Header, file, messages};
use crate::settings::Settings;

const FORMAT_VERSION: u64 = 1;
const STATE: &str = "hill.json";
const STORE: &str = "results.db";
const LOCK: &str = "lock";
const WARRIORS: &str = "warriors";

#[derive(Serialize, Deserialize)]
struct State {
    format_version: u64,
    machine: String,
    rules: Value,
    rounds: u32,
    seed: u64,
    size: usize,
    /// The warriors that have ever entered, which numbers them.
    entries: u64,
    /// Oldest first.
    members: Vec<Member>,
}

/// The image is kept so that no later assembler can change a member.
#[derive(Serialize, Deserialize)]
struct Member {
    file: String,
    #[serde(with = "hex")]
    name: Vec<u8>,
    #[serde(with = "hex")]
    author: Vec<u8>,
    #[serde(with = "hex")]
    image: Vec<u8>,
    age: u64,
}

pub struct Hill {
    folder: PathBuf,
    state: State,
    pub settings: Settings,
    /// The members, oldest first.
    pub entrants: Vec<Entrant>,
    /// Sources that are not yet on disk, by their members' files.
    new_sources: Vec<(String, Vec<u8>)>,
    _lock: Option<File>,
}

fn lock(folder: &Path) -> Result<File> {
    let file = File::create(folder.join(LOCK))
        .with_context(|| format!("cannot change the hill {}", file_name(folder)))?;
    if file.try_lock().is_err() {
        messages::note("waiting for another change to this hill");
        file.lock()?;
    }
    Ok(file)
}

impl Hill {
    /// An empty hill, which does not exist until it is saved.
    pub fn found(folder: &Path, settings: Settings, seed: u64, size: usize) -> Result<Self> {
        let name = file_name(folder);
        // What an interrupted founding left behind is no obstacle.
        let check_unused = || -> Result<()> {
            let is_ours = |entry: fs::DirEntry| {
                folder.join(LOCK).exists()
                    && [LOCK, WARRIORS, STORE, "results.db-journal"]
                        .iter()
                        .any(|&own| entry.file_name() == own)
            };
            match (
                folder.join(STATE).exists(),
                fs::read_dir(folder)?.all(|entry| entry.is_ok_and(is_ours)),
            ) {
                (true, _) => bail!("{name} is already a hill"),
                (_, false) => bail!("{name} is not empty"),
                _ => Ok(()),
            }
        };
        fs::create_dir_all(folder).with_context(|| format!("cannot make {name}"))?;
        check_unused()?;
        let lock = lock(folder)?;
        check_unused()?;
        let (Header { machine, rules, .. }, rounds) =
            (Header::new(&settings.contest), settings.contest.rounds());
        let state = State {
            format_version: FORMAT_VERSION,
            machine,
            rules,
            rounds,
            seed,
            size,
            entries: 0,
            members: Vec::new(),
        };
        Ok(Self {
            folder: folder.into(),
            state,
            settings,
            entrants: Vec::new(),
            new_sources: Vec::new(),
            _lock: Some(lock),
        })
    }

    pub fn open_to_change(folder: &Path) -> Result<Self> {
        // The first look keeps a lock file out of a folder that is no hill.
        Self::open(folder)?;
        let lock = lock(folder)?;
        Ok(Self {
            _lock: Some(lock),
            ..Self::open(folder)?
        })
    }

    pub fn open(folder: &Path) -> Result<Self> {
        let path = folder.join(STATE);
        let bytes = fs::read(&path)
            .with_context(|| format!("{} is not a hill: cannot read {STATE}", file_name(folder)))?;
        // As plain text, a bad setting in the file is not taken for one on the command line.
        Self::parse(folder, &bytes)
            .map_err(|error| anyhow::anyhow!("cannot use {}: {error:#}", file_name(&path)))
    }

    fn parse(folder: &Path, bytes: &[u8]) -> Result<Self> {
        let bytes = text::normalize(bytes);
        let version = serde_json::from_slice::<Value>(&bytes)?["format_version"]
            .as_u64()
            .context("it has no format version")?;
        if version != FORMAT_VERSION {
            bail!(
                "it has format version {version}, but this ferromars reads {FORMAT_VERSION}; use a newer one"
            );
        }
        let state: State = serde_json::from_slice(&bytes)?;
        let options = MatchOptions {
            rounds: Some(Rounds::Count(state.rounds)),
            seed: Some(SeedChoice::Given(state.seed)),
            pmars_seed: None,
            rules: rule_options(&state.machine, &state.rules)?,
        };
        let settings = Settings::new(&options, &[folder; 0], 2)?;
        let entrant = |Member {
                           file,
                           name,
                           author,
                           image,
                           ..
                       }: &Member| {
            let warrior = settings
                .loader()
                .read_image(image)
                .with_context(|| file.clone())?
                .warrior;
            Ok(Entrant {
                file: file.clone(),
                warrior: warrior.named(name, author),
            })
        };
        let entrants = state.members.iter().map(entrant).collect::<Result<_>>()?;
        Ok(Self {
            folder: folder.into(),
            state,
            settings,
            entrants,
            new_sources: Vec::new(),
            _lock: None,
        })
    }

    pub fn size(&self) -> usize {
        self.state.size
    }

    pub fn store(&self) -> PathBuf {
        self.folder.join(STORE)
    }

    /// The files that nothing else may overwrite.
    pub fn files(&self) -> [PathBuf; 3] {
        [STATE, STORE, LOCK].map(|name| self.folder.join(name))
    }

    pub fn age(&self, index: usize) -> u64 {
        self.state.members[index].age
    }

    /// Adds a member, unless its code is already on the hill.
    pub fn add(&mut self, Entrant { file, warrior }: Entrant, source: Vec<u8>) -> Result<()> {
        let digest = warrior.digest();
        if let Some(twin) = self
            .entrants
            .iter()
            .find(|member| member.warrior.digest() == digest)
        {
            bail!(
                "{file} is a duplicate: its code is that of {} ({})",
                text::decode(twin.warrior.name()),
                twin.file
            );
        }
        self.state.entries += 1;
        let base = Path::new(&file)
            .file_name()
            .map_or("warrior".into(), |name| name.to_string_lossy());
        let file = format!("{WARRIORS}/{}/{base}", self.state.entries);
        let (name, author) = (warrior.name().to_vec(), warrior.author().to_vec());
        self.state.members.push(Member {
            file: file.clone(),
            name,
            author,
            image: warrior.to_image(),
            age: 0,
        });
        self.new_sources.push((file.clone(), source));
        self.entrants.push(Entrant { file, warrior });
        Ok(())
    }

    pub fn remove(&mut self, index: usize) -> Entrant {
        let member = self.state.members.remove(index);
        self.new_sources.retain(|(file, _)| *file != member.file);
        self.entrants.remove(index)
    }

    /// Makes every member but the newest one challenge older.
    pub fn grow_older(&mut self) {
        self.state
            .members
            .iter_mut()
            .rev()
            .skip(1)
            .for_each(|member| member.age += 1);
    }

    pub fn save(&self) -> Result<()> {
        for (file, source) in &self.new_sources {
            let path = self.folder.join(file);
            path.parent()
                .map_or(Ok(()), fs::create_dir_all)
                .with_context(|| format!("cannot write {}", file_name(&path)))?;
            file::write(&path, source)?;
        }
        file::write(
            &self.folder.join(STATE),
            (serde_json::to_string_pretty(&self.state)? + "\n").as_bytes(),
        )
    }
}

/// The options that give the rules in a report's `rules` object.
fn rule_options(machine: &str, rules: &Value) -> Result<RuleOptions> {
    fn get<T: serde::de::DeserializeOwned>(rules: &Value, key: &str) -> Result<Option<T>> {
        serde_json::from_value(rules[key].clone()).with_context(|| format!("in the rule {key}"))
    }
    let list = |key| match rules[key].is_array() {
        true => get(rules, key).map(Option::unwrap_or_default),
        false => get(rules, key).map(Vec::from_iter),
    };
    Ok(RuleOptions {
        // Each dialect shares its name with a preset, whose numbers the other rules then replace.
        rules: get(rules, "dialect")?,
        machine: Some(MachineName::from_str(machine, false).map_err(anyhow::Error::msg)?),
        core_size: list("core_size")?,
        cycles: get(rules, "cycles")?,
        processes: get(rules, "processes")?,
        length: get(rules, "length")?,
        distance: get(rules, "distance")?,
        pspace: get(rules, "pspace")?,
        read_limit: get(rules, "read_limit")?,
        write_limit: get(rules, "write_limit")?,
        definitions: Vec::new(),
        rvms: get(rules, "rvms")?,
        speed: list("speed")?,
        buffer: list("buffer")?,
        load: get::<String>(rules, "load")?
            .map(|mode| mode.parse())
            .transpose()?,
    })
}

//! A king-of-the-hill: the best few warriors, which each challenger must play.
//!
//! A [`Hill`] is the rules of that game, and touches no file. A [`Folder`] keeps one on disk.

mod challenge;
mod folder;
mod format;

use std::path::Path;

pub use challenge::Challenge;
use ferromars_asm::{Assembly, Language, text};
use ferromars_engine::tournament::Schedule;
use ferromars_engine::{Contest, Seed, Sharing};
pub use folder::Folder;

use crate::report::RoundRobin;
use crate::{Entrant, Error, Field, Result, Setup, Skipped, entrants, file};

/// Where in a hill's folder its members' sources are kept.
const WARRIORS: &str = "warriors";

/// A hill's settings and members.
#[derive(Clone, Debug)]
pub struct Hill {
    setup: Setup,
    size: usize,
    /// How many warriors have ever entered, which numbers them.
    entries: u64,
    /// Oldest first, so of equal scores the younger ranks lower.
    members: Vec<Member>,
}

/// A warrior on a hill.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Member {
    /// The warrior, and the path of its source within the hill's folder.
    pub entrant: Entrant,
    /// The challengers that have entered since it did.
    pub age: u64,
    /// Its source, if it has entered since the hill was read.
    new_source: Option<Vec<u8>>,
}

/// A warrior that would like to enter a hill, with the very bytes that it was assembled from.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Submission {
    /// The path that it was read from.
    pub file: String,
    /// The warrior, and what its author may not have meant.
    pub assembly: Assembly,
    source: Vec<u8>,
}

impl Hill {
    /// An empty hill that holds `size` warriors.
    ///
    /// # Errors
    /// If the contest has a pMARS seed or gives matches their own placements, which a hill cannot keep.
    pub fn new(contest: Contest, size: usize) -> Result<Self> {
        if matches!(contest.seed(), Seed::Pmars(_)) || contest.sharing() != Sharing::Shared {
            return Err(Error::usage(
                "a hill's matches share their placements, from a seed of its own",
            ));
        }
        Ok(Self {
            setup: Setup::new(contest)?,
            size,
            entries: 0,
            members: Vec::new(),
        })
    }

    /// What its matches are played under. Its seed is a secret, or challengers could tune to it.
    pub fn contest(&self) -> &Contest {
        self.setup.contest()
    }

    /// Its members, oldest first.
    pub fn members(&self) -> &[Member] {
        &self.members
    }

    /// Reads a file, and assembles it under the hill's rules.
    ///
    /// # Errors
    /// If it cannot be read, or gives no warrior that could play here.
    pub fn read_submission(&self, path: &Path) -> Result<Submission> {
        let source = entrants::read(path)?;
        let file = file::name(path);
        let machine = self.setup.loader().language();
        if Language::of_path(path).is_some_and(|language| language != machine) {
            return Err(Error::Input(format!(
                "{file} is not for this hill's machine, the {machine}"
            )));
        }
        let assembly = match self.setup.loader().load_bytes(path, &source) {
            Ok(assembly) => assembly,
            Err(error) => return Err(Error::Load { file, error }),
        };
        match self.contest().admit_to_duels(&assembly.warrior) {
            Ok(()) => Ok(Submission {
                file,
                assembly,
                source,
            }),
            Err(reason) => Err(Error::Input(format!("{file}: {reason}"))),
        }
    }

    /// Adds founders without a challenge, and gives those that were refused as duplicates. Follow
    /// it with [`Self::trim`].
    ///
    /// # Errors
    /// If a founder's file can no longer be read.
    pub fn add_founders(&mut self, founders: &[Entrant]) -> Result<Vec<Skipped>> {
        let mut skipped = Vec::new();
        for founder in founders {
            let submission = Submission {
                file: founder.file.clone(),
                assembly: founder.warrior.clone().into(),
                source: entrants::read(&founder.path)?,
            };
            if let Err(reason) = self.add(submission) {
                skipped.push(Skipped::new(founder.file.clone(), reason));
            }
        }
        Ok(skipped)
    }

    /// Ranks the members, and takes off those that there is no room for, youngest first.
    ///
    /// # Errors
    /// As for [`Self::standings`].
    pub fn trim(&mut self, schedule: &Schedule) -> Result<Vec<Member>> {
        let standings = self.standings(schedule)?.standings;
        let mut surplus: Vec<_> = standings
            .iter()
            .skip(self.size)
            .map(|standing| standing.entrant)
            .collect();
        surplus.sort_unstable();
        Ok(surplus
            .into_iter()
            .rev()
            .map(|index| self.members.remove(index))
            .collect())
    }

    /// Takes off the member with this name, or whose file ends in it.
    ///
    /// # Errors
    /// Unless exactly one member answers to it.
    pub fn remove(&mut self, wanted: &str) -> Result<Member> {
        let mut found = Vec::new();
        for (index, Member { entrant, .. }) in self.members.iter().enumerate() {
            let name = text::decode(entrant.warrior.name());
            if !wanted.is_empty()
                && (entrant.path.ends_with(wanted) || name.trim() == wanted.trim())
            {
                found.push(index);
            }
        }
        match found[..] {
            [index] => Ok(self.members.remove(index)),
            [] => Err(Error::Input(format!(
                "no warrior on the hill has the name or the file `{wanted}`"
            ))),
            _ => {
                let files: Vec<_> = found
                    .iter()
                    .map(|&index| self.members[index].entrant.file.as_str())
                    .collect();
                Err(Error::Input(format!(
                    "`{wanted}` could be any of {}; give the file",
                    files.join(", ")
                )))
            }
        }
    }

    /// Ranks the members, on a schedule of [its contest](Self::contest). The report shows no seed.
    ///
    /// # Errors
    /// If two members cannot play, or the run is cancelled.
    pub fn standings(&self, schedule: &Schedule) -> Result<RoundRobin> {
        let entrants = self
            .members
            .iter()
            .map(|member| member.entrant.clone())
            .collect();
        let mut report = RoundRobin::play(
            self.contest(),
            schedule,
            Field {
                entrants,
                skipped: Vec::new(),
            },
        )?;
        report.header.seed = None;
        self.show_ages(&mut report);
        Ok(report)
    }

    fn show_ages(&self, report: &mut RoundRobin) {
        for standing in &mut report.standings {
            standing.age = Some(self.members[standing.entrant].age);
        }
    }

    /// Makes a submission the youngest member, unless its code is already on the hill.
    fn add(&mut self, submission: Submission) -> Result<()> {
        let Submission {
            file,
            assembly,
            source,
        } = submission;
        let digest = assembly.warrior.digest();
        let mut entrants = self.members.iter().map(|member| &member.entrant);
        if let Some(twin) = entrants.find(|entrant| entrant.warrior.digest() == digest) {
            let name = text::decode(twin.warrior.name());
            return Err(Error::Input(format!(
                "{file} is a duplicate: its code is that of {name} ({})",
                twin.file
            )));
        }
        self.entries += 1;
        let base = Path::new(&file).file_name().unwrap_or("warrior".as_ref());
        let path = format!("{WARRIORS}/{}/{}", self.entries, base.display());
        self.members.push(Member {
            entrant: Entrant::new(path, assembly.warrior),
            age: 0,
            new_source: Some(source),
        });
        Ok(())
    }
}

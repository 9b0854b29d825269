//! A king-of-the-hill: the best few warriors, which each challenger must play.
//!
//! A [`Hill`] is the rules of that game, and touches no file. A [`Folder`] holds one on disk, and a
//! [`Keeper`] makes each change to it.

mod cache;
mod challenge;
mod folder;
mod format;
mod history;
mod intake;
mod keeper;
mod policy;
mod publish;
mod refusal;
mod revision;
mod submission;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::time::SystemTime;

pub use challenge::Challenge;
use ferromars_asm::text;
use ferromars_engine::job::Driver;
use ferromars_engine::scoring::Aim;
use ferromars_engine::{Contest, Rounds, Rules, Seed, Sharing};
pub(crate) use folder::REGISTRY;
pub use folder::{Folder, Migration};
pub use history::Event;
pub(crate) use history::date;
pub use intake::{Intake, Manner, Receipt, Reception};
pub use keeper::{Keeper, Notice};
pub use policy::{Policy, Upgrade};
pub use publish::Sources;
pub use refusal::Refusal;
pub use submission::Submission;
pub(crate) use submission::hill_named_in;

use self::intake::HandedIn;
use crate::names::player_key;
use crate::report::{Identity, RoundRobin};
use crate::{Entrant, Entrants, Entry, Error, Result, Setup, Skipped, paths, random_seed};

/// Where in a hill's folder its members' sources are kept.
const WARRIORS: &str = "warriors";

/// A hill's settings and members.
#[derive(Clone, Debug)]
pub struct Hill {
    setup: Setup,
    /// How many warriors have ever entered, which numbers them.
    entries: u64,
    /// Oldest first, so of equal scores the younger ranks lower.
    members: Vec<Member>,
    policy: Policy,
    history: Vec<Event>,
    /// The members that the last challenger to enter took off, as they then were.
    displaced: Option<Vec<Member>>,
    handed_in: Vec<HandedIn>,
    /// What stands for its seed in its store, which others may read.
    id: u64,
    /// If not, it can still be ranked from its store.
    knows_seed: bool,
}

/// A warrior on a hill.
#[derive(Clone, Debug)]
pub struct Member {
    /// The warrior, and the path of its source within the hill's folder.
    pub entrant: Entrant,
    /// The challengers that have entered since it did.
    pub age: u64,
    /// Its source, if it has entered since the hill was read.
    new_source: Option<Vec<u8>>,
}

impl Member {
    /// How many warriors had entered the hill once it had.
    pub fn number(&self) -> u64 {
        let folder = self.entrant.path.parent().and_then(Path::file_name);
        folder
            .and_then(|name| name.to_str()?.parse().ok())
            .unwrap_or(0)
    }

    /// Whether it was entered for the player who has this name.
    pub fn is_played_by(&self, player: &str) -> bool {
        self.entrant.player().is_some() && owner(&self.entrant) == player_key(player)
    }

    /// Whether it counts as one of the same player's warriors as a `newcomer`. An author stands in for
    /// a player who has not been named, but never for one who has, nor for one who chose their own name.
    fn belongs_with(&self, newcomer: &Submission) -> bool {
        let are_comparable = match self.entrant.player() {
            Some(_) => newcomer.entrant.player().is_some(),
            None => newcomer.id.is_none(),
        };
        are_comparable && owner(&self.entrant) == owner(&newcomer.entrant)
    }
}

/// A warrior's player or else its author, however that name is spelt.
fn owner(entrant: &Entrant) -> String {
    player_key(&text::decode(entrant.warrior.author()))
}

impl Hill {
    /// An empty hill. On the RVM, unless the rules have a length limit,
    /// it gets a third of the smallest memory, so that any two programs find room.
    ///
    /// # Errors
    /// If the contest has a pMARS seed, which a hill cannot keep.
    pub fn new(contest: &Contest, policy: Policy) -> Result<Self> {
        let Seed::Native(seed) = contest.seed() else {
            return Err(Error::usage("a hill has a seed of its own, not pMARS's"));
        };
        let rules = with_length_limit(contest.rules(), 1);
        let mut hill = Self::empty(rules, contest.rounds(), seed, policy)?;
        hill.id = random_seed()?;
        Ok(hill)
    }

    fn empty(rules: Rules, rounds: u32, seed: u64, policy: Policy) -> Result<Self> {
        // If all matches shared their placements, one challenger could spy them out for the next.
        let contest = Contest::new(rules, Rounds::Count(rounds), Seed::Native(seed), 2)?;
        Ok(Self {
            setup: Setup::new(contest.with_sharing(Sharing::Secret)?)?,
            entries: 0,
            members: Vec::new(),
            policy,
            history: Vec::new(),
            displaced: None,
            handed_in: Vec::new(),
            id: 0,
            knows_seed: true,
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

    /// How it is run.
    pub fn policy(&self) -> &Policy {
        &self.policy
    }

    /// What has happened on it, oldest first.
    pub fn history(&self) -> &[Event] {
        &self.history
    }

    /// Adds founders without a challenge, and gives those that were refused. Follow it with
    /// [`Self::trim`]. It fails if a player has too many, since only a person can choose among them.
    fn add_founders(&mut self, founders: &[Entrant]) -> Result<Vec<Skipped>> {
        self.check_none_has_too_many(founders)?;
        let mut skipped = Vec::new();
        for founder in founders {
            // A pipe cannot be read again, and another hill keeps members whose sources are gone.
            let is_a_pipe = founder.path.exists() && !founder.path.is_file();
            let source = (!is_a_pipe)
                .then(|| Entry::new(&founder.path).read().ok())
                .flatten();
            let source = source.unwrap_or_else(|| founder.warrior.to_source());
            let admitted = self.contest().admit_to_duels(&founder.warrior);
            match admitted
                .map_err(Error::from)
                .and_then(|()| self.check_is_new(founder))
            {
                Ok(()) => self.add(Submission::plain(founder.clone(), source)),
                Err(reason) => skipped.push(Skipped {
                    player: Identity::from(founder).player,
                    ..Skipped::new(founder.file.clone(), reason)
                }),
            }
        }
        Ok(skipped)
    }

    fn check_none_has_too_many(&self, founders: &[Entrant]) -> Result<()> {
        let Some(most) = self.policy.most_per_player() else {
            return Ok(());
        };
        let mut by_owner: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for founder in founders {
            by_owner.entry(owner(founder)).or_default().push(founder);
        }
        let mut choices = Vec::new();
        for own in by_owner.values().filter(|own| own.len() > most) {
            let files: Vec<_> = own.iter().map(|founder| founder.file.as_str()).collect();
            let name = Identity::from(own[0]).author;
            choices.push(format!("{name} has {}", files.join(" and ")));
        }
        if choices.is_empty() {
            return Ok(());
        }
        let most = text::counted(most, "warrior");
        Err(Refusal::TooManyFounders {
            most,
            choices: choices.join("; "),
        }
        .into())
    }

    /// Records the founding, and gives the founders that there is no room for.
    fn trim(&mut self, report: &RoundRobin, time: SystemTime) -> Vec<Member> {
        self.history.push(Event {
            ranking: self.ranking(report),
            ..Event::new("founded", time)
        });
        self.take_surplus(report)
    }

    /// Takes off the members that there is no room for, youngest first, given a `report` on all.
    fn take_surplus(&mut self, report: &RoundRobin) -> Vec<Member> {
        let surplus = report.standings.iter().skip(self.policy.size);
        let mut surplus: Vec<_> = surplus.map(|standing| standing.entrant).collect();
        surplus.sort_unstable();
        let youngest_first = surplus.into_iter().rev();
        youngest_first
            .map(|index| self.members.remove(index))
            .collect()
    }

    /// Takes off one member. It is looked for by its whole file, then by the end of that, and then
    /// by its name or its player's, so that no name can hide another's file.
    ///
    /// # Errors
    /// Unless exactly one member answers to it.
    pub fn remove(&mut self, wanted: &str, time: SystemTime) -> Result<Member> {
        let is_named = |name: &[u8]| text::decode(name).trim() == wanted.trim();
        let tests: [&dyn Fn(&Entrant) -> bool; 3] = [
            &|entrant| Path::new(wanted).ends_with(&entrant.path),
            &|entrant| entrant.path.ends_with(wanted),
            &|entrant| is_named(entrant.warrior.name()) || is_named(entrant.warrior_name()),
        ];
        let passing = |test: &dyn Fn(&Entrant) -> bool| -> Vec<usize> {
            let indices = 0..self.members.len();
            indices
                .filter(|&index| !wanted.is_empty() && test(&self.members[index].entrant))
                .collect()
        };
        let mut found = tests.into_iter().map(passing);
        let wanted = wanted.to_owned();
        let Some(found) = found.find(|found| !found.is_empty()) else {
            return Err(Refusal::NoSuchMember { wanted }.into());
        };
        let [index] = found[..] else {
            let file = |&index: &usize| self.members[index].entrant.file.clone();
            let files = found.iter().map(file).collect();
            return Err(Refusal::Ambiguous { wanted, files }.into());
        };
        Ok(self.take_off(index, "removed", time))
    }

    /// Takes off the member with this [number](Member::number), at its own `player`'s request.
    fn withdraw(&mut self, number: u64, player: &str, time: SystemTime) -> Result<Member> {
        self.policy.check_is_open(time)?;
        let index = self.own_member(number, player)?;
        Ok(self.take_off(index, "withdrawn", time))
    }

    /// The index of the member with this number, if it is the `player`'s.
    pub(crate) fn own_member(&self, number: u64, player: &str) -> Result<usize> {
        match self.members.iter().position(|it| it.number() == number) {
            Some(index) if self.members[index].is_played_by(player) => Ok(index),
            Some(_) => Err(Refusal::NotYours.into()),
            None => Err(Refusal::NotFound("warrior").into()),
        }
    }

    fn take_off(&mut self, index: usize, event: &str, time: SystemTime) -> Member {
        let member = self.members.remove(index);
        self.history.push(Event::new(event, time).about(&member));
        member
    }

    /// The players and the authors of its members, and of all in its history.
    pub(crate) fn names(&self) -> Vec<String> {
        let past = self.history.iter().filter_map(|it| it.player.as_ref());
        let present = self
            .members
            .iter()
            .map(|it| Identity::from(&it.entrant).author);
        BTreeSet::from_iter(past)
            .into_iter()
            .cloned()
            .chain(present)
            .collect()
    }

    /// Ranks the members. The report shows no seed.
    fn standings(&self, sharing: Sharing, driver: &Driver) -> Result<RoundRobin> {
        let entrants = self.members.iter().map(|member| member.entrant.clone());
        let field = Entrants {
            entrants: entrants.collect(),
            skipped: Vec::new(),
        };
        let contest = self.contest().clone().with_sharing(sharing)?;
        let aim = Aim {
            scoring: self.policy.scoring,
            ..Aim::default()
        };
        let mut report = RoundRobin::play(&contest, field, aim, driver)?;
        report.header.seed = None;
        self.show_ages(&mut report);
        Ok(report)
    }

    fn show_ages(&self, report: &mut RoundRobin) {
        for standing in &mut report.standings {
            standing.age = Some(self.members[standing.entrant].age);
        }
    }

    /// The numbers of the members that there is room for, best first.
    fn ranking(&self, report: &RoundRobin) -> Vec<u64> {
        let staying = report.standings.iter().take(self.policy.size);
        staying
            .map(|standing| self.members[standing.entrant].number())
            .collect()
    }

    /// The member that must make way for a newcomer, if its player has all that the hill allows.
    fn oldest_to_replace(&self, newcomer: &Submission) -> Option<usize> {
        let most = self.policy.most_per_player()?;
        let indices = 0..self.members.len();
        let own: Vec<_> = indices
            .filter(|&index| self.members[index].belongs_with(newcomer))
            .collect();
        own.first().copied().filter(|_| own.len() >= most)
    }

    /// Refuses code that is already on the hill.
    pub(crate) fn check_is_new(&self, entrant: &Entrant) -> Result<()> {
        let digest = entrant.warrior.digest();
        let mut entrants = self.members.iter().map(|member| &member.entrant);
        if let Some(twin) = entrants.find(|entrant| entrant.warrior.digest() == digest) {
            let file = entrant.file.clone();
            let (twin, its_file) = (Identity::from(twin).label(), twin.file.clone());
            return Err(Refusal::Duplicate {
                file,
                twin,
                its_file,
            }
            .into());
        }
        Ok(())
    }

    /// Makes a submission the youngest member.
    fn add(&mut self, submission: Submission) {
        self.note_handed_in(&submission);
        let Submission {
            entrant, source, ..
        } = submission;
        self.entries += 1;
        let base = Path::new(&entrant.file)
            .file_name()
            .unwrap_or("warrior".as_ref());
        let base = paths::portable(&base.to_string_lossy());
        let path = format!("{WARRIORS}/{}/{base}", self.entries);
        self.members.push(Member {
            entrant: Entrant {
                own_name: entrant.own_name,
                ..Entrant::new(path, entrant.warrior)
            },
            age: 0,
            new_source: Some(source),
        });
    }
}

/// Gives the RVM's rules a length limit if they have none, but not one below `least`.
fn with_length_limit(mut rules: Rules, least: u32) -> Rules {
    if let Rules::Rvm(rules) = &mut rules {
        let third = rules.smallest_memory() / 3;
        rules.length.get_or_insert(third.max(least));
    }
    rules
}

//! The choices that every front end offers, turned into a machine and a number of rounds.

pub(crate) mod arena;
pub(crate) mod scorer;
pub(crate) mod settings;
pub(crate) mod sharing;

use std::sync::Arc;

use ferromars_asm::mars::Assembler;
use ferromars_asm::{Loader, Warrior};

use crate::mars::{self, Mars, Placement};
use crate::rvm::DCoreWars;
use crate::{Arena, Engine, Error, Rules, Scorer, ScorerPool, Sharing};

/// How many rounds a match has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Rounds {
    /// 200, or as many as a duel has placements if that is fewer.
    #[default]
    Usual,
    /// This many.
    Count(u32),
    /// Every placement of an ICWS duel, in both orders.
    All,
}

/// What decides where warriors are placed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Seed {
    /// The project's own schemes.
    Native(u64),
    /// As `pmars -F`, or with [`Rounds::All`] as `pmars -P -F`.
    Pmars(u32),
}

impl Rounds {
    /// Their number in a match of `seats` warriors on the MARS.
    ///
    /// # Errors
    /// If no such match can have them.
    pub fn count_under(self, rules: &mars::Rules, seats: usize) -> Result<u32, Error> {
        self.count((seats == 2).then(|| Mars::placements(rules)))
    }

    /// Their number, given how many `placements` a match has, if those can be counted.
    fn count(self, placements: Option<u32>) -> Result<u32, Error> {
        const USUAL: u32 = 200;
        // A margin of error takes 16 bytes for each round.
        const MOST: u32 = 20_000_000;
        let refuse = |reason: &str| Err(Error::Rules(reason.into()));
        match (self, placements) {
            (Self::Usual, None) => Ok(USUAL),
            (Self::Usual, Some(placements)) => Ok(USUAL.min(placements)),
            (Self::Count(0), _) => refuse("a match needs at least one round"),
            (Self::Count(count @ ..=MOST), _) => Ok(count),
            (Self::Count(_), _) => refuse("a match has at most 20,000,000 rounds"),
            (Self::All, Some(placements)) => Ok(placements),
            (Self::All, None) => refuse("only an ICWS duel can play all rounds; give their number"),
        }
    }
}

impl Seed {
    /// The number itself, to seed other choices with.
    pub fn number(self) -> u64 {
        match self {
            Self::Native(seed) => seed,
            Self::Pmars(seed) => seed.into(),
        }
    }
}

/// A machine, its seed, and the rounds that each match on it has: all that decides a match besides
/// its warriors. Start here, and ask it for a [loader](Self::loader) and a
/// [schedule](Self::schedule).
#[derive(Clone, Debug)]
pub struct Contest {
    arena: Arena,
    rounds: u32,
    seed: Seed,
    sharing: Sharing,
    scorers: Arc<ScorerPool>,
}

impl Contest {
    /// A contest for matches of `seats` warriors.
    ///
    /// # Errors
    /// If the choices do not suit each other, as with a pMARS seed on the RVM.
    pub fn new(rules: Rules, rounds: Rounds, seed: Seed, seats: usize) -> Result<Self, Error> {
        let refuse = |reason: String| Error::Rules(reason);
        let (arena, count) = match (rules, seed) {
            (Rules::Mars(rules), _) => {
                rules
                    .check(seats)
                    .map_err(|error| refuse(error.to_string()))?;
                let placement = match (seed, rounds) {
                    (Seed::Native(seed), _) => Placement::Shuffled(seed),
                    (Seed::Pmars(seed), Rounds::All) => Placement::PmarsPermuted(seed),
                    (Seed::Pmars(seed), _) => Placement::Pmars(seed),
                };
                (
                    Arena::Mars(Mars::new(rules, placement)?),
                    rounds.count_under(&rules, seats)?,
                )
            }
            (Rules::Rvm(rules), Seed::Native(seed)) => {
                rules.check(seats)?;
                (
                    Arena::Rvm(DCoreWars::new(rules, seed)?),
                    rounds.count(None)?,
                )
            }
            (Rules::Rvm(_), Seed::Pmars(_)) => {
                return Err(refuse(
                    "a pMARS seed cannot place DCoreWars programs".into(),
                ));
            }
        };
        Ok(Self {
            seed,
            ..Self::on(arena, count)
        })
    }

    /// A contest on a machine that has been set up by hand, which deals every match alike.
    pub fn on(arena: Arena, rounds: u32) -> Self {
        Self {
            arena,
            rounds,
            seed: Seed::Native(0),
            sharing: Sharing::Shared,
            scorers: Arc::default(),
        }
    }

    /// The same contest, with this many rounds in a match.
    #[must_use]
    pub fn with_rounds(self, rounds: u32) -> Self {
        Self { rounds, ..self }
    }

    /// Prefers one engine, for the matches that it can play. It changes no result.
    #[must_use]
    pub fn with_engine(mut self, engine: Engine) -> Self {
        self.arena = match self.arena {
            Arena::Mars(mars) => Arena::Mars(mars.with_engine(engine)),
            Arena::Rvm(rvm) => Arena::Rvm(rvm.with_engine(engine)),
        };
        self
    }

    /// The indices of those `warriors` that might forfeit a duel against one of the others.
    pub fn may_forfeit(&self, warriors: &[&Warrior]) -> Vec<usize> {
        let Arena::Rvm(rvm) = &self.arena else {
            return Vec::new();
        };
        let mut lengths: Vec<_> = warriors.iter().map(|warrior| warrior.length()).collect();
        lengths.sort_unstable();
        let is_at_risk = |&index: &usize| {
            let own = warriors[index].length();
            let no_longer = &lengths[..lengths.partition_point(|&length| length <= own)];
            matches!(no_longer, [.., other, _] if rvm.rules().may_lack_room(own, *other))
        };
        (0..warriors.len()).filter(is_at_risk).collect()
    }

    /// Chooses which matches are dealt the same placements.
    ///
    /// # Errors
    /// If a pMARS seed is to give matches their own, since pMARS could not repeat those.
    pub fn with_sharing(self, sharing: Sharing) -> Result<Self, Error> {
        if sharing != Sharing::Shared && matches!(self.seed, Seed::Pmars(_)) {
            return Err(Error::Rules(
                "a pMARS seed gives every match the same placements, so they cannot have their own"
                    .into(),
            ));
        }
        Ok(Self { sharing, ..self })
    }

    /// Which matches are dealt the same placements.
    pub fn sharing(&self) -> Sharing {
        self.sharing
    }

    /// The seed of the match between warriors with these [digests](Warrior::digest), if it has its
    /// own. A plain contest with that seed replays the match.
    pub fn match_seed(&self, digests: &[[u8; 32]]) -> Option<u64> {
        (self.sharing != Sharing::Shared).then(|| self.sharing.seed(self.seed.number(), digests))
    }

    /// The machine, with the seed that deals this match.
    pub(crate) fn arena_for(&self, warriors: &[&Warrior]) -> Arena {
        let digests: Vec<_> = warriors.iter().map(|warrior| warrior.digest()).collect();
        let seed = self.match_seed(&digests);
        seed.map_or(self.arena.clone(), |seed| self.arena.reseeded(seed))
    }

    /// Takes its scorers from a pool that outlives it, so that its first match finds a core ready.
    #[must_use]
    pub fn with_scorers(self, scorers: Arc<ScorerPool>) -> Self {
        Self { scorers, ..self }
    }

    /// Lends `play` one of its scorers, which no other thread is using.
    pub fn with_scorer<T>(&self, play: impl FnOnce(&mut Scorer) -> T) -> T {
        self.scorers.lend(play)
    }

    /// The same contest under another native seed, for placements that this one has not dealt.
    #[must_use]
    pub fn reseeded(&self, seed: u64) -> Self {
        Self {
            arena: self.arena.reseeded(seed),
            seed: Seed::Native(seed),
            ..self.clone()
        }
    }

    /// The machine.
    pub fn arena(&self) -> &Arena {
        &self.arena
    }

    /// The rules that every match is played under.
    pub fn rules(&self) -> Rules {
        self.arena.rules()
    }

    /// The rounds of each match.
    pub fn rounds(&self) -> u32 {
        self.rounds
    }

    /// What decides the placements. Report it, so that a run can be repeated.
    pub fn seed(&self) -> Seed {
        self.seed
    }

    /// Loads each warrior as the first of two.
    pub fn loader(&self) -> Loader {
        match &self.arena {
            Arena::Mars(mars) => Loader::Mars(Assembler::new(*mars.rules()).rounds(self.rounds)),
            Arena::Rvm(_) => Loader::rvm(),
        }
    }

    /// Checks that a warrior can take part in duels, whoever its opponents are.
    ///
    /// # Errors
    /// If it is for the other machine, or breaks the rules.
    pub fn admit_to_duels(&self, warrior: &Warrior) -> Result<(), Error> {
        self.arena.admit(&[warrior, warrior])
    }
}

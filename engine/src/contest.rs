//! The choices that every front end offers, turned into a machine and a number of rounds.

use ferromars_asm::mars::Assembler;
use ferromars_asm::{Language, Loader, Warrior};

use crate::mars::{self, Mars, Placement};
use crate::rvm::{self, DCoreWars};
use crate::tournament::Schedule;
use crate::{Error, Machine};

/// The rules of either machine.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Rules {
    /// The ICWS'94 MARS.
    Mars(mars::Rules),
    /// DCoreWars.
    Rvm(rvm::Rules),
}

impl Rules {
    /// The machine that they are for.
    pub fn language(&self) -> Language {
        match self {
            Self::Mars(_) => Language::Mars,
            Self::Rvm(_) => Language::Rvm,
        }
    }
}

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

/// Either machine.
#[derive(Clone, Debug)]
pub enum Arena {
    /// The ICWS'94 MARS.
    Mars(Mars),
    /// DCoreWars.
    Rvm(DCoreWars),
}

/// A machine, and the rounds that each match on it has.
#[derive(Clone, Debug)]
pub struct Contest {
    arena: Arena,
    rounds: u32,
    seed: Seed,
}

impl Contest {
    /// Checks that the choices suit each other, and matches of `seats` warriors.
    pub fn new(rules: Rules, rounds: Rounds, seed: Seed, seats: usize) -> Result<Self, Error> {
        const USUAL_ROUNDS: u32 = 200;
        // A margin of error takes 16 bytes for each round.
        const MOST_ROUNDS: u32 = 20_000_000;
        let refuse = |reason: &str| Err(Error::Rules(reason.into()));
        let (arena, placements) = match (rules, seed) {
            (Rules::Mars(rules), _) => {
                rules
                    .check(seats)
                    .map_err(|error| Error::Rules(error.to_string()))?;
                let placement = match (seed, rounds) {
                    (Seed::Native(seed), _) => Placement::Shuffled(seed),
                    (Seed::Pmars(seed), Rounds::All) => Placement::PmarsPermuted(seed),
                    (Seed::Pmars(seed), _) => Placement::Pmars(seed),
                };
                (
                    Arena::Mars(Mars::new(rules, placement)?),
                    (seats == 2).then(|| Mars::placements(&rules)),
                )
            }
            (Rules::Rvm(rules), Seed::Native(seed)) => {
                rules.check(seats)?;
                (Arena::Rvm(DCoreWars::new(rules, seed)?), None)
            }
            (Rules::Rvm(_), Seed::Pmars(_)) => {
                return refuse("a pMARS seed cannot place DCoreWars programs");
            }
        };
        let rounds = match (rounds, placements) {
            (Rounds::Count(count), _) if count > MOST_ROUNDS => {
                return refuse("a match has at most 20,000,000 rounds");
            }
            (Rounds::Count(0), _) => return refuse("a match needs at least one round"),
            (Rounds::Count(count), _) | (Rounds::All, Some(count)) => count,
            (Rounds::All, None) => {
                return refuse("only an ICWS duel can play all rounds; give their number");
            }
            (Rounds::Usual, _) => USUAL_ROUNDS.min(placements.unwrap_or(USUAL_ROUNDS)),
        };
        Ok(Self {
            arena,
            rounds,
            seed,
        })
    }

    /// Prefers one of the MARS's engines. It changes no result.
    #[must_use]
    pub fn with_engine(mut self, engine: mars::Engine) -> Self {
        if let Arena::Mars(mars) = self.arena {
            self.arena = Arena::Mars(mars.with_engine(engine));
        }
        self
    }

    /// The machine, for those who would step through a round.
    pub fn arena(&self) -> &Arena {
        &self.arena
    }

    /// The machine, as tournaments see it.
    pub fn machine(&self) -> &dyn Machine {
        match &self.arena {
            Arena::Mars(mars) => mars,
            Arena::Rvm(rvm) => rvm,
        }
    }

    /// Its rules.
    pub fn rules(&self) -> Rules {
        match &self.arena {
            Arena::Mars(mars) => Rules::Mars(*mars.rules()),
            Arena::Rvm(rvm) => Rules::Rvm(rvm.rules().clone()),
        }
    }

    /// The rounds of each match.
    pub fn rounds(&self) -> u32 {
        self.rounds
    }

    /// Its seed.
    pub fn seed(&self) -> Seed {
        self.seed
    }

    /// Loads each warrior as the first of two.
    pub fn loader(&self) -> Loader {
        match &self.arena {
            Arena::Mars(mars) => Loader::Mars(Assembler::new(*mars.rules()).rounds(self.rounds)),
            Arena::Rvm(_) => Loader::Rvm,
        }
    }

    /// Plays its matches.
    pub fn schedule(&self) -> Schedule<'_> {
        Schedule::new(self.machine(), 0..self.rounds)
    }

    /// Every pair of `warriors`, as indices. They are seated by digest, so that neither file names
    /// nor other entrants change a match; under a pMARS seed, in the order given.
    pub fn round_robin(&self, warriors: &[&Warrior]) -> Result<Vec<[usize; 2]>, Error> {
        self.schedule()
            .check_room(warriors.len() * warriors.len().saturating_sub(1) / 2)?;
        let digests: Vec<_> = warriors.iter().map(|warrior| warrior.digest()).collect();
        let keeps_order = matches!(self.seed, Seed::Pmars(_));
        let seated = |(a, b): (usize, usize)| {
            if keeps_order || digests[a] <= digests[b] {
                [a, b]
            } else {
                [b, a]
            }
        };
        Ok((0..warriors.len())
            .flat_map(|a| (a + 1..warriors.len()).map(move |b| (a, b)))
            .map(seated)
            .collect())
    }
}

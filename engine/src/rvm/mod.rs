//! The DCoreWars RVM: a register machine with owned memory, process groups and a virtual network.
//! docs/dcorewars.md is its manual.

mod ending;
mod event;
pub(crate) mod fast;
mod game;
mod loading;
mod process;
mod rounds;
mod rules;
mod turn;

pub use ending::{Ending, Reason};
pub use event::{Event, Halt};
use ferromars_asm::Warrior;
use ferromars_asm::rvm::Program;
pub use game::{Cell, Game, Rvm};
pub use process::Process;
pub use rules::{Hardware, LoadMode, Rules, RulesBuilder};

use self::loading::Setup;
use crate::{Engine, Error};

/// Raise this when a change makes any game come out differently, so that stored results lapse.
const SEMANTICS_VERSION: u32 = 1;

/// The DCoreWars machine, with its rules and its seed. If the programs find no room in a game that
/// it deals, the longest [forfeits](Reason::Forfeit) that game.
#[derive(Clone, Debug)]
pub struct DCoreWars {
    rules: Rules,
    seed: u64,
    engine: Engine,
}

impl DCoreWars {
    /// A machine whose games all draw on `seed`.
    ///
    /// # Errors
    /// If the rules cannot be played.
    pub fn new(rules: Rules, seed: u64) -> Result<Self, Error> {
        rules.check(1)?;
        Ok(Self {
            rules,
            seed,
            engine: Engine::Auto,
        })
    }

    /// Prefers one engine. Any but [`Engine::Stepping`] means the fast form.
    #[must_use]
    pub fn with_engine(self, engine: Engine) -> Self {
        Self { engine, ..self }
    }

    pub(crate) fn reseeded(&self, seed: u64) -> Self {
        Self {
            seed,
            ..self.clone()
        }
    }

    /// The rules that every game is played under.
    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    /// Loads game number `round`, from 0, of a match on the stepping machine.
    ///
    /// # Errors
    /// If these warriors cannot meet under the rules, or one finds no room.
    pub fn game(&self, warriors: &[&Warrior], round: u32) -> Result<Game, Error> {
        let programs = self.programs(warriors)?;
        let setup = Setup::drawn(&self.rules, &programs, self.seed, round)?;
        Ok(Game::new(&self.rules, setup))
    }

    pub(crate) fn game_at(&self, warriors: &[&Warrior], deal: &crate::Deal) -> Result<Game, Error> {
        let programs = self.programs(warriors)?;
        let setup = Setup::given(&self.rules, &programs, self.seed, 0, deal)?;
        Ok(Game::new(&self.rules, setup))
    }

    /// The warriors' programs, once it is known that they can meet.
    fn programs<'a>(&self, warriors: &[&'a Warrior]) -> Result<Vec<&'a Program>, Error> {
        self.rules.check(warriors.len())?;
        let room = self.rules.room();
        let mut programs = Vec::with_capacity(warriors.len());
        for (index, warrior) in warriors.iter().enumerate() {
            let unfit = |reason: String| Err(Error::Warrior { index, reason });
            let Warrior::Rvm(program) = warrior else {
                return unfit("it is an ICWS warrior, which the RVM cannot run".into());
            };
            let limit = self.rules.length.map_or(usize::MAX, |limit| limit as usize);
            match program.words().len() {
                length if length > limit => {
                    return unfit(format!(
                        "it has {length} words, but the rules allow {limit}"
                    ));
                }
                0 => return unfit("its program image is empty".into()),
                length if length > room => {
                    return unfit(format!(
                        "its {length} words do not fit in a memory of {room}"
                    ));
                }
                _ => programs.push(program),
            }
        }
        Ok(programs)
    }

    pub(crate) fn admit(&self, warriors: &[&Warrior]) -> Result<(), Error> {
        self.programs(warriors).map(drop)
    }

    pub(crate) fn fingerprint(&self) -> String {
        let Rules {
            rvms,
            distributed,
            processes,
            ticks,
            load,
            // It decides only who may play.
            length: _,
        } = &self.rules;
        let rvms: Vec<_> = rvms
            .iter()
            .map(|rvm| format!("{}/{}/{}", rvm.memory, rvm.speed, rvm.buffer))
            .collect();
        format!(
            "rvm/{SEMANTICS_VERSION} distributed={distributed} rvms={} processes={processes} ticks={ticks} load={} seed={}",
            rvms.join(","),
            load.name(),
            self.seed
        )
    }
}

//! The DCoreWars RVM: a register machine with owned memory, process groups and a virtual network.
//! docs/dcorewars.md is its manual.

mod ending;
mod fast;
mod game;
mod loading;
mod process;
mod rules;
mod turn;

use std::ops::{ControlFlow, Range};

pub use ending::{Ending, Reason};
use ferromars_asm::Warrior;
use ferromars_asm::rvm::Program;
pub use game::{Cell, Game, Rvm};
pub use process::Process;
pub use rules::{Hardware, LoadMode, Rules, RulesBuilder};
pub use turn::{Event, Halt};

use self::loading::Setup;
use crate::lookout::Lookout;
use crate::{Error, Machine, Round};

/// Raise this when a change makes any game come out differently, so that stored results lapse.
const SEMANTICS_VERSION: u32 = 1;

/// The DCoreWars machine, with its rules and its seed.
#[derive(Clone, Debug)]
pub struct DCoreWars {
    rules: Rules,
    seed: u64,
}

impl DCoreWars {
    /// Checks the rules.
    pub fn new(rules: Rules, seed: u64) -> Result<Self, Error> {
        rules.check(1)?;
        Ok(Self { rules, seed })
    }

    /// Its rules.
    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    /// Loads game number `round`, from 0, of a match on the stepping machine.
    pub fn game(&self, warriors: &[&Warrior], round: u32) -> Result<Game, Error> {
        let programs = self.programs(warriors)?;
        Ok(Game::new(
            &self.rules,
            Setup::new(&self.rules, &programs, self.seed, round)?,
        ))
    }

    fn programs<'a>(&self, warriors: &[&'a Warrior]) -> Result<Vec<&'a Program>, Error> {
        self.rules.check(warriors.len())?;
        let room = self.rules.room();
        let program = |(index, &warrior): (usize, &&'a Warrior)| {
            let reason = match (warrior, warrior.length()) {
                (Warrior::Mars(_), _) => "it is an ICWS warrior, which the RVM cannot run".into(),
                (_, 0) => "its program image is empty".into(),
                (_, length) if length > room => {
                    format!("its {length} words do not fit in a memory of {room}")
                }
                (Warrior::Rvm(program), _) => return Ok(program),
            };
            Err(Error::Warrior { index, reason })
        };
        warriors.iter().enumerate().map(program).collect()
    }
}

impl Machine for DCoreWars {
    fn admit(&self, warriors: &[&Warrior]) -> Result<(), Error> {
        self.programs(warriors).map(drop)
    }

    fn play(
        &self,
        warriors: &[&Warrior],
        rounds: Range<u32>,
        is_cancelled: &dyn Fn() -> bool,
        each: &mut dyn FnMut(Round) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        let programs = self.programs(warriors)?;
        let mut game = fast::Game::new(&self.rules, programs.len());
        let lookout = &mut Lookout::new(is_cancelled);
        for round in rounds {
            let (ending, instructions) = game.play(
                Setup::new(&self.rules, &programs, self.seed, round)?,
                lookout,
            )?;
            if each(Round {
                scorers: &ending.scorers,
                instructions,
                reason: Some(ending.reason),
            })
            .is_break()
            {
                break;
            }
        }
        Ok(())
    }

    fn remembers(&self, _: &Warrior) -> bool {
        false
    }

    fn deck_size(&self) -> Option<u32> {
        None
    }

    fn fingerprint(&self) -> String {
        let Rules {
            rvms,
            distributed,
            processes,
            ticks,
            load,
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

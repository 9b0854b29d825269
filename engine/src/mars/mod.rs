//! The ICWS'94 MARS, as pMARS 0.9.4 runs it.

mod battle;
mod fast;
mod placement;
mod pspace;
mod repeats;
mod step;

use std::ops::{ControlFlow, Range};

pub use battle::Battle;
use ferromars_asm::Warrior;
use ferromars_asm::mars::{Opcode, Program};
pub use ferromars_asm::mars::{Rules, RulesBuilder};
pub use placement::Placement;
pub use step::{Death, Event};

use self::placement::Dealer;
use self::repeats::Repeats;
use crate::lookout::Lookout;
use crate::{Error, Machine, Round};

/// Raise this when a change makes any match come out differently, so that stored results lapse.
const SEMANTICS_VERSION: u32 = 1;

/// A way of playing rounds. All give the same results.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Engine {
    /// The fastest one that can play the match.
    #[default]
    Auto,
    /// The plain machine that the others are tested against.
    Stepping,
    /// Handlers that are dispatched through a table.
    Table,
    /// Code made for the duel, even if the duel is too short to repay that.
    Native,
}

/// The MARS, with its rules and its way of placing warriors.
#[derive(Clone, Debug)]
pub struct Mars {
    rules: Rules,
    placement: Placement,
    engine: Engine,
}

impl Mars {
    /// Checks the rules, and that the placement suits them.
    pub fn new(rules: Rules, placement: Placement) -> Result<Self, Error> {
        rules
            .check(1)
            .map_err(|error| Error::Rules(error.to_string()))?;
        placement.check(&rules)?;
        Ok(Self {
            rules,
            placement,
            engine: Engine::Auto,
        })
    }

    /// Prefers one engine, for the matches that it can play.
    #[must_use]
    pub fn with_engine(self, engine: Engine) -> Self {
        Self { engine, ..self }
    }

    /// Its rules.
    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    /// The pairs of position and first mover that a duel can have under `rules`.
    pub fn placements(rules: &Rules) -> u32 {
        2 * (rules.core_size + 1).saturating_sub(rules.distance.saturating_mul(2))
    }

    /// Sets up round number `round`, from 0, of a match on the stepping machine.
    pub fn battle(&self, warriors: &[&Warrior], round: u32) -> Result<Battle, Error> {
        let programs = self.programs(warriors)?;
        // Even where nothing loads it, what was stored in earlier rounds is there to be seen.
        let has_pspace = any_has(&programs, Opcode::Ldp) || any_has(&programs, Opcode::Stp);
        let first = if has_pspace { 0 } else { round };
        let dealer = self.dealer(&programs, first);
        let mut battle = Battle::new(self.rules, &programs, dealer);
        (first..round).for_each(|_| battle.next_round());
        Ok(battle)
    }

    fn dealer(&self, programs: &[&Program], first_round: u32) -> Dealer {
        let mut dealer = Dealer::new(self.placement, &self.rules, programs);
        (0..first_round).for_each(|_| _ = dealer.deal());
        dealer
    }

    fn programs<'a>(&self, warriors: &[&'a Warrior]) -> Result<Vec<&'a Program>, Error> {
        self.rules
            .check(warriors.len())
            .map_err(|error| Error::Rules(error.to_string()))?;
        if self.placement.is_for_duels_only() && warriors.len() != 2 {
            return Err(Error::Rules(
                "only a duel can be played through every placement".into(),
            ));
        }
        let program = |(index, &warrior): (usize, &&'a Warrior)| {
            let unfit = |reason: String| Error::Warrior { index, reason };
            let Warrior::Mars(program) = warrior else {
                return Err(unfit(
                    "it is a DCoreWars program, which the MARS cannot run".into(),
                ));
            };
            self.rules
                .admit(program)
                .map(|()| program)
                .map_err(|error| unfit(error.to_string()))
        };
        warriors.iter().enumerate().map(program).collect()
    }
}

/// Plays the round with this number, marks who survives, and gives the instructions executed.
type PlayRound<'a> = dyn FnMut(u32, &mut [bool]) -> Result<u64, Error> + 'a;

fn any_has(programs: &[&Program], opcode: Opcode) -> bool {
    programs
        .iter()
        .flat_map(|program| program.code())
        .any(|instruction| instruction.opcode == opcode)
}

impl Machine for Mars {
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
        // P-space makes a round depend on all that come before it.
        let first = if any_has(&programs, Opcode::Ldp) {
            0
        } else {
            rounds.start
        };
        let mut dealer = self.dealer(&programs, first);
        let mut scorers = vec![false; programs.len()];
        let lookout = &mut Lookout::new(is_cancelled);
        let mut play_all = |play_one: &mut PlayRound| {
            for number in first..rounds.end {
                let instructions = play_one(number, &mut scorers)?;
                let round = Round {
                    scorers: &scorers,
                    instructions,
                    reason: None,
                };
                if number >= rounds.start && each(round).is_break() {
                    break;
                }
            }
            Ok(())
        };
        if self.engine != Engine::Stepping && fast::can_play(&self.rules, programs.len()) {
            let count = (first..rounds.end).len();
            let mut fast = fast::Match::new(&self.rules, &programs, self.engine, count);
            let mut repeats = Repeats::new(&self.rules, &programs, count);
            play_all(&mut |_, survivors| {
                let deal = dealer.deal();
                repeats.recall_or(deal, survivors, |survivors| {
                    fast.play(deal, survivors, lookout)
                })
            })
        } else {
            let mut battle = Battle::new(self.rules, &programs, dealer);
            play_all(&mut |round, survivors| {
                if round > first {
                    battle.next_round();
                }
                while !battle.is_over() {
                    battle.step(&mut |_| {});
                    lookout.passed(1)?;
                }
                survivors
                    .iter_mut()
                    .enumerate()
                    .for_each(|(seat, survived)| *survived = battle.is_alive(seat));
                Ok(battle.steps())
            })
        }
    }

    fn remembers(&self, warrior: &Warrior) -> bool {
        matches!(warrior, Warrior::Mars(program) if any_has(&[program], Opcode::Ldp))
    }

    fn deck_size(&self) -> Option<u32> {
        self.placement
            .uses_deck()
            .then(|| Self::placements(&self.rules))
    }

    fn fingerprint(&self) -> String {
        // The length and the dialect decide only which programs are admitted.
        let Rules {
            core_size,
            cycles,
            processes,
            distance,
            pspace,
            read_limit,
            write_limit,
            ..
        } = self.rules;
        format!(
            "mars/{SEMANTICS_VERSION} core={core_size} cycles={cycles} processes={processes} distance={distance} \
             pspace={pspace} read={read_limit} write={write_limit} {}",
            self.placement.fingerprint()
        )
    }
}

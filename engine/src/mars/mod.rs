//! The ICWS'94 MARS, as pMARS 0.9.4 runs it.

mod battle;
pub(crate) mod fast;
mod placement;
mod pspace;
mod referee;
mod repeats;
mod rounds;
mod step;

pub use battle::Battle;
pub use fast::generates_code;
use ferromars_asm::Warrior;
use ferromars_asm::mars::{Opcode, Program};
pub use ferromars_asm::mars::{Rules, RulesBuilder};
pub use placement::Placement;
pub use step::{Death, Event};

use self::placement::Dealer;
use crate::{Engine, Error};

/// Raise this when a change makes any match come out differently, so that stored results lapse.
const SEMANTICS_VERSION: u32 = 1;

/// The MARS, with its rules and its way of placing warriors.
#[derive(Clone, Debug)]
pub struct Mars {
    rules: Rules,
    placement: Placement,
    engine: Engine,
}

impl Mars {
    /// A machine that deals every match by `placement`.
    ///
    /// # Errors
    /// If the rules cannot be played, or the placement's seed does not suit them.
    pub fn new(rules: Rules, placement: Placement) -> Result<Self, Error> {
        check(&rules, 1)?;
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

    pub(crate) fn reseeded(&self, seed: u64) -> Self {
        Self {
            placement: Placement::Shuffled(seed),
            ..self.clone()
        }
    }

    /// The rules that every match is played under.
    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    /// The pairs of position and first mover that a duel can have under `rules`.
    pub fn placements(rules: &Rules) -> u32 {
        placement::deck_size(rules)
    }

    /// Sets up round number `round`, from 0, of a match on the stepping machine.
    ///
    /// # Errors
    /// If these warriors cannot meet under the rules.
    pub fn battle(&self, warriors: &[&Warrior], round: u32) -> Result<Battle, Error> {
        let programs = self.programs(warriors)?;
        // Even where nothing loads it, what was stored in earlier rounds is there to be seen.
        let has_pspace = any_has(&programs, Opcode::Ldp) || any_has(&programs, Opcode::Stp);
        let first = if has_pspace { 0 } else { round };
        let mut dealer = Dealer::new(self.placement, &self.rules, &programs);
        dealer.skip(first);
        let mut battle = Battle::new(self.rules, &programs, dealer);
        for _ in first..round {
            battle.next_round();
        }
        Ok(battle)
    }

    pub(crate) fn battle_at(
        &self,
        warriors: &[&Warrior],
        deal: crate::Deal,
    ) -> Result<Battle, Error> {
        self.check_deals(std::slice::from_ref(&deal), &self.programs(warriors)?)?;
        let mut battle = self.battle(warriors, 0)?;
        battle.load(deal);
        Ok(battle)
    }

    /// The warriors' programs, once it is known that they can meet.
    fn programs<'a>(&self, warriors: &[&'a Warrior]) -> Result<Vec<&'a Program>, Error> {
        check(&self.rules, warriors.len())?;
        if self.placement.is_for_duels_only() && warriors.len() != 2 {
            return Err(Error::Rules(
                "only a duel can be played through every placement".into(),
            ));
        }
        let mut programs = Vec::with_capacity(warriors.len());
        for (index, warrior) in warriors.iter().enumerate() {
            let unfit = |reason: String| Error::Warrior { index, reason };
            let Warrior::Mars(program) = warrior else {
                return Err(unfit(
                    "it is a DCoreWars program, which the MARS cannot run".into(),
                ));
            };
            self.rules
                .admit(program)
                .map_err(|error| unfit(error.to_string()))?;
            let length = program.code().len();
            let room = self.rules.room(warriors.len());
            if length > room as usize {
                return Err(unfit(format!(
                    "its {length} instructions could be overlapped, since the next warrior may \
                     start {room} cells after it; give a distance of at least {length}"
                )));
            }
            programs.push(program);
        }
        Ok(programs)
    }

    pub(crate) fn admit(&self, warriors: &[&Warrior]) -> Result<(), Error> {
        self.programs(warriors).map(drop)
    }

    pub(crate) fn remembers(warrior: &Warrior) -> bool {
        matches!(warrior, Warrior::Mars(program) if any_has(&[program], Opcode::Ldp))
    }

    pub(crate) fn deck_size(&self) -> Option<u32> {
        self.placement
            .uses_deck()
            .then(|| Self::placements(&self.rules))
    }

    pub(crate) fn fingerprint(&self) -> String {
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

fn check(rules: &Rules, warriors: usize) -> Result<(), Error> {
    rules
        .check(warriors)
        .map_err(|error| Error::Rules(error.to_string()))
}

fn any_has(programs: &[&Program], opcode: Opcode) -> bool {
    let mut instructions = programs.iter().flat_map(|program| program.code());
    instructions.any(|instruction| instruction.opcode == opcode)
}

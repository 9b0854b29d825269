//! Either stepping machine behind one face. This is the one place that reads their own events.

use std::fmt;
use std::ops::Range;

use ferromars_asm::Warrior;
use serde::{Deserialize, Serialize};

use crate::mars::{self, Battle, Death};
use crate::rvm::{self, Game, Halt, Reason};
use crate::{Arena, Contest, Deal, Error};

/// A cell of either machine.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize,
)]
pub struct Place {
    /// Which memory it is in: its RVM, or 0 for the MARS's core.
    pub space: usize,
    /// Its address there.
    pub address: u32,
}

impl Place {
    /// The cell at `address` in `space`.
    pub fn new(space: usize, address: u32) -> Self {
        Self { space, address }
    }

    fn in_core(address: u32) -> Self {
        Self::new(0, address)
    }
}

/// Something that a step does, on either machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    /// A process fetches the instruction in a cell.
    Executed {
        /// Its warrior.
        seat: usize,
        /// The cell.
        place: Place,
    },
    /// A field of a MARS cell is written, incremented or decremented.
    Changed {
        /// The warrior that does it.
        seat: usize,
        /// The cell.
        place: Place,
    },
    /// A whole cell is replaced.
    Replaced {
        /// The warrior that does it.
        seat: usize,
        /// The cell.
        place: Place,
        /// The cell that was copied. An RVM copies through registers, so it has none.
        from: Option<Place>,
        /// Whether it is the oldest of the words that have been [sent](Self::Sent) to that space.
        is_delivered: bool,
    },
    /// A word is put in an RVM's buffer. It changes memory only when it is delivered.
    Sent {
        /// That RVM.
        space: usize,
    },
    /// A process is added.
    Spawned {
        /// Its warrior.
        seat: usize,
    },
    /// A process ends.
    Died {
        /// Its warrior.
        seat: usize,
        /// Where it was, which on the RVM may be outside memory.
        place: Place,
        /// Why.
        cause: Cause,
    },
}

impl Event {
    fn of_mars(event: mars::Event) -> Self {
        match event {
            mars::Event::Executed { seat, address, .. } => Self::Executed {
                seat,
                place: Place::in_core(address),
            },
            mars::Event::Changed { seat, address } => Self::Changed {
                seat,
                place: Place::in_core(address),
            },
            mars::Event::Copied { seat, from, to } => Self::Replaced {
                seat,
                place: Place::in_core(to),
                from: Some(Place::in_core(from)),
                is_delivered: false,
            },
            mars::Event::Spawned { seat, .. } => Self::Spawned { seat },
            mars::Event::Died {
                seat,
                address,
                cause,
            } => Self::Died {
                seat,
                place: Place::in_core(address),
                cause: Cause::Mars(cause),
            },
        }
    }

    /// Gives nothing for a fetch from outside memory, which executes no cell.
    fn of_rvm(event: rvm::Event) -> Option<Self> {
        Some(match event {
            rvm::Event::Executed { word: None, .. } => return None,
            rvm::Event::Executed {
                rvm, seat, address, ..
            } => Self::Executed {
                seat,
                place: Place::new(rvm, address),
            },
            rvm::Event::Wrote {
                rvm,
                seat,
                address,
                is_delivered,
                ..
            } => Self::Replaced {
                seat,
                place: Place::new(rvm, address),
                from: None,
                is_delivered,
            },
            rvm::Event::Sent { rvm, .. } => Self::Sent { space: rvm },
            rvm::Event::Forked { seat, .. } => Self::Spawned { seat },
            rvm::Event::Halted {
                rvm,
                seat,
                address,
                cause,
            } => Self::Died {
                seat,
                place: Place::new(rvm, address),
                cause: Cause::Rvm(cause),
            },
        })
    }
}

/// Why a process ended, on either machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// On the MARS.
    Mars(Death),
    /// On the RVM.
    Rvm(Halt),
}

/// A round that is played one instruction at a time. A clone is a checkpoint to come back to.
///
/// Get one from [`Contest::stepper`]. Match on it only for what one machine alone has, such as
/// p-space or registers. Methods that take a seat or a space panic if there is no such one.
#[derive(Clone, PartialEq, Eq)]
pub enum Stepper {
    /// A round on the MARS.
    Mars(Box<Battle>),
    /// A game on the RVM.
    Rvm(Game),
}

impl fmt::Debug for Stepper {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Stepper")
            .field("steps", &self.steps())
            .finish_non_exhaustive()
    }
}

impl Contest {
    /// Sets up round number `round`, from 0, of a match. With p-space, that replays the rounds
    /// before it.
    ///
    /// # Errors
    /// If these warriors cannot meet, or one finds no room.
    pub fn stepper(&self, warriors: &[&Warrior], round: u32) -> Result<Stepper, Error> {
        match self.arena_for(warriors) {
            Arena::Mars(mars) => Ok(Stepper::Mars(mars.battle(warriors, round)?.into())),
            Arena::Rvm(rvm) => rvm.game(warriors, round).map(Stepper::Rvm),
        }
    }

    /// Sets up a first round with this `deal`.
    ///
    /// # Errors
    /// If these warriors cannot meet, or cannot be placed so.
    pub fn stepper_at(&self, warriors: &[&Warrior], deal: Deal) -> Result<Stepper, Error> {
        match self.arena() {
            Arena::Mars(mars) => Ok(Stepper::Mars(mars.battle_at(warriors, deal)?.into())),
            Arena::Rvm(rvm) => rvm.game_at(warriors, &deal).map(Stepper::Rvm),
        }
    }

    /// Hands each of `rounds` in turn to `visit`, at its start and with its number. This is cheaper
    /// than a [stepper](Self::stepper) for each, since p-space is carried forward.
    ///
    /// # Errors
    /// As for [`Self::stepper`], or the first error that `visit` gives.
    pub fn step_through<E: From<Error>>(
        &self,
        warriors: &[&Warrior],
        rounds: Range<u32>,
        mut visit: impl FnMut(u32, &mut Stepper) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut previous = None;
        for round in rounds {
            let mut stepper = match previous {
                Some(Stepper::Mars(mut battle)) => {
                    battle.next_round();
                    Stepper::Mars(battle)
                }
                _ => self.stepper(warriors, round)?,
            };
            visit(round, &mut stepper)?;
            previous = Some(stepper);
        }
        Ok(())
    }
}

/// Passes on those of the RVM's events that mean something on both machines.
fn for_rvm(observer: &mut impl FnMut(Event)) -> impl FnMut(rvm::Event) {
    |event| {
        if let Some(event) = Event::of_rvm(event) {
            observer(event);
        }
    }
}

impl Stepper {
    /// Executes one instruction, unless the round is over.
    #[inline]
    pub fn step(&mut self, observer: &mut impl FnMut(Event)) {
        match self {
            Self::Mars(battle) => battle.step(&mut |event| observer(Event::of_mars(event))),
            Self::Rvm(game) => game.step(&mut for_rvm(observer)),
        }
    }

    /// Lets the winner of a round that is over have the rest of its cycles.
    pub(crate) fn play_on(&mut self, observer: &mut impl FnMut(Event)) {
        match self {
            Self::Mars(battle) => battle.play_on(),
            Self::Rvm(game) => game.play_on(&mut for_rvm(observer)),
        }
    }

    /// See [`Game::extra_cycle`]. On the MARS it does nothing.
    pub fn extra_cycle(&mut self, space: usize, observer: &mut impl FnMut(Event)) {
        if let Self::Rvm(game) = self {
            game.extra_cycle(space, &mut for_rvm(observer));
        }
    }

    /// Whether the round has ended.
    pub fn is_over(&self) -> bool {
        match self {
            Self::Mars(battle) => battle.is_over(),
            Self::Rvm(game) => game.is_over(),
        }
    }

    /// The seat and place of the next instruction, unless the round is over.
    pub fn next_instruction(&self) -> Option<(usize, Place)> {
        match self {
            Self::Mars(battle) => {
                let (seat, address) = battle.next_process()?;
                Some((seat, Place::in_core(address)))
            }
            Self::Rvm(game) => {
                let (space, seat, process) = game.next_process()?;
                Some((seat, Place::new(space, process.pc)))
            }
        }
    }

    /// The ID of the process that runs next. Only the RVM's processes have one.
    pub fn next_pid(&self) -> Option<u32> {
        let (_, _, process) = self.as_rvm()?.next_process()?;
        Some(process.pid)
    }

    /// The game, if this is the RVM.
    pub fn as_rvm(&self) -> Option<&Game> {
        match self {
            Self::Mars(_) => None,
            Self::Rvm(game) => Some(game),
        }
    }

    /// The cycle, or tick, of the next instruction, or the one in which the round ended.
    pub fn cycle(&self) -> u64 {
        match self {
            Self::Mars(battle) => battle.cycle(),
            Self::Rvm(game) => game.tick(),
        }
    }

    /// The instructions executed so far.
    pub fn steps(&self) -> u64 {
        match self {
            Self::Mars(battle) => battle.steps(),
            Self::Rvm(game) => game.steps(),
        }
    }

    /// The number of warriors, dead ones too.
    pub fn seats(&self) -> usize {
        match self {
            Self::Mars(battle) => battle.positions().len(),
            Self::Rvm(game) => game.starts().len(),
        }
    }

    /// The number of cells in each [space](Place::space).
    pub fn sizes(&self) -> Vec<usize> {
        match self {
            Self::Mars(battle) => vec![battle.core().len()],
            Self::Rvm(game) => game.rvms().iter().map(|rvm| rvm.memory().len()).collect(),
        }
    }

    /// Where a seat's first instruction was loaded.
    pub fn start(&self, seat: usize) -> Place {
        match self {
            Self::Mars(battle) => Place::in_core(battle.positions()[seat]),
            Self::Rvm(game) => {
                let (space, address) = game.starts()[seat];
                Place::new(space, address)
            }
        }
    }

    /// The seat that opens each cycle.
    pub fn first_mover(&self) -> usize {
        match self {
            Self::Mars(battle) => battle.first_mover(),
            Self::Rvm(game) => game.first_player(),
        }
    }

    /// Whether a warrior can still take a turn.
    pub fn is_alive(&self, seat: usize) -> bool {
        match self {
            Self::Mars(battle) => battle.is_alive(seat),
            Self::Rvm(game) => game.is_alive(seat),
        }
    }

    /// A warrior's processes, in all spaces together.
    pub fn process_count(&self, seat: usize) -> u32 {
        match self {
            Self::Mars(battle) => battle.processes(seat).len() as u32,
            Self::Rvm(game) => game.rvms().iter().map(|rvm| rvm.process_count(seat)).sum(),
        }
    }

    /// For each seat, whether it would win or share a tie if the round ended now.
    pub fn scorers(&self) -> Vec<bool> {
        match self {
            Self::Mars(battle) => battle.survivors().collect(),
            Self::Rvm(game) => game.ending().scorers,
        }
    }

    /// The seat that would win alone if the round ended now.
    pub fn winner(&self) -> Option<usize> {
        match self {
            Self::Mars(battle) if battle.alive() == 1 => battle.survivors().position(|alive| alive),
            Self::Mars(_) => None,
            Self::Rvm(game) => game.ending().winner(),
        }
    }

    /// On the RVM, what would decide the game if it ended now.
    pub fn reason(&self) -> Option<Reason> {
        Some(self.as_rvm()?.ending().reason)
    }

    /// The instruction at a place, as source.
    pub fn disassemble(&self, place: Place) -> String {
        let address = place.address as usize;
        let text = match self {
            Self::Mars(battle) => {
                let core = battle.core();
                core.get(address)
                    .map(|cell| cell.to_text(core.len() as u32))
            }
            Self::Rvm(game) => {
                let memory = game.rvms()[place.space].memory();
                memory.get(address).map(|cell| cell.word.to_string())
            }
        };
        text.unwrap_or_else(|| "(out of range)".into())
    }
}

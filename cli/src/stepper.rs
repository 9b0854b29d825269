//! Either stepping machine, behind one face, for the viewer and for traces.

use ferromars_asm::Warrior;
use ferromars_engine::mars::{self, Battle};
use ferromars_engine::rvm::{self, Game, Halt};
use ferromars_engine::{Arena, Contest, Error};

/// A cell. Its space is its RVM, and 0 on the MARS.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub space: usize,
    pub address: u32,
}

/// What a step does, on either machine.
#[derive(Clone, Copy)]
pub enum Happening {
    /// A MARS instruction changes a field of a cell.
    Changed {
        seat: usize,
        place: Place,
    },
    /// A whole cell is replaced. On the MARS, it is known what by.
    Replaced {
        seat: usize,
        place: Place,
        from: Option<Place>,
    },
    Spawned,
    Died {
        seat: usize,
        place: Place,
        cause: &'static str,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stepper {
    Mars(Battle),
    Rvm(Game),
}

fn in_core(address: u32) -> Place {
    Place { space: 0, address }
}

impl Stepper {
    /// Round number `round`, from 0.
    pub fn new(contest: &Contest, warriors: &[&Warrior], round: u32) -> Result<Self, Error> {
        match contest.arena() {
            Arena::Mars(mars) => mars.battle(warriors, round).map(Self::Mars),
            Arena::Rvm(rvm) => rvm.game(warriors, round).map(Self::Rvm),
        }
    }

    /// Executes one instruction, or with `extra_cycle`, one more cycle of that RVM.
    pub fn step(&mut self, extra_cycle: Option<usize>, observer: &mut impl FnMut(Happening)) {
        match self {
            Self::Mars(battle) => {
                battle.step(&mut |event| from_mars(event).into_iter().for_each(&mut *observer))
            }
            Self::Rvm(game) => {
                let mut observer = |event| from_rvm(event).into_iter().for_each(&mut *observer);
                match extra_cycle {
                    Some(rvm) => game.extra_cycle(rvm, &mut observer),
                    None => game.step(&mut observer),
                }
            }
        }
    }

    /// The seat and place of the next instruction, unless the round is over.
    pub fn next(&self) -> Option<(usize, Place)> {
        match self {
            Self::Mars(battle) => battle
                .next_process()
                .map(|(seat, address)| (seat, in_core(address))),
            Self::Rvm(game) => game.next_process().map(|(space, seat, process)| {
                (
                    seat,
                    Place {
                        space,
                        address: process.pc,
                    },
                )
            }),
        }
    }

    /// The cycle, or on the RVM the tick.
    pub fn cycle(&self) -> u64 {
        match self {
            Self::Mars(battle) => battle.cycle(),
            Self::Rvm(game) => game.tick(),
        }
    }

    /// The number of cells in each space.
    pub fn sizes(&self) -> Vec<usize> {
        match self {
            Self::Mars(battle) => vec![battle.core().len()],
            Self::Rvm(game) => game.rvms().iter().map(|rvm| rvm.memory().len()).collect(),
        }
    }

    /// Where a seat was loaded.
    pub fn start(&self, seat: usize) -> Place {
        match self {
            Self::Mars(battle) => in_core(battle.positions()[seat]),
            Self::Rvm(game) => Place {
                space: game.starts()[seat].0,
                address: game.starts()[seat].1,
            },
        }
    }

    pub fn is_alive(&self, seat: usize) -> bool {
        match self {
            Self::Mars(battle) => battle.is_alive(seat),
            Self::Rvm(game) => game.is_alive(seat),
        }
    }

    pub fn process_count(&self, seat: usize) -> u32 {
        match self {
            Self::Mars(battle) => battle.processes(seat).len() as u32,
            Self::Rvm(game) => game.rvms().iter().map(|rvm| rvm.process_count(seat)).sum(),
        }
    }

    /// The instruction at a place.
    pub fn text(&self, Place { space, address }: Place) -> String {
        match self {
            Self::Mars(battle) => {
                battle.core()[address as usize].to_text(battle.core().len() as u32)
            }
            Self::Rvm(game) => game.rvms()[space]
                .memory()
                .get(address as usize)
                .map_or("(out of range)".into(), |cell| cell.word.to_string()),
        }
    }
}

fn from_mars(event: mars::Event) -> Option<Happening> {
    Some(match event {
        mars::Event::Changed { seat, address } => Happening::Changed {
            seat,
            place: in_core(address),
        },
        mars::Event::Copied { seat, from, to } => Happening::Replaced {
            seat,
            place: in_core(to),
            from: Some(in_core(from)),
        },
        mars::Event::Spawned { .. } => Happening::Spawned,
        mars::Event::Died {
            seat,
            address,
            cause,
        } => {
            let cause = if cause == mars::Death::Dat {
                "it ran a DAT"
            } else {
                "it divided by zero"
            };
            Happening::Died {
                seat,
                place: in_core(address),
                cause,
            }
        }
        _ => return None,
    })
}

fn from_rvm(event: rvm::Event) -> Option<Happening> {
    Some(match event {
        rvm::Event::Wrote {
            rvm, seat, address, ..
        } => Happening::Replaced {
            seat,
            place: Place {
                space: rvm,
                address,
            },
            from: None,
        },
        rvm::Event::Halted {
            rvm,
            seat,
            address,
            cause,
        } => {
            let cause = match cause {
                Halt::Voluntary => "it halted itself",
                Halt::UnownedCell => "it ran into an unowned cell",
                Halt::ForeignCell => "it ran into another player's cell",
                Halt::OutOfRange => "it used an address out of range",
                Halt::BadSocket => "it misused its socket",
                Halt::BadSystemCall => "it made an unknown system call",
                _ => "it ran an illegal instruction",
            };
            Happening::Died {
                seat,
                place: Place {
                    space: rvm,
                    address,
                },
                cause,
            }
        }
        _ => return None,
    })
}

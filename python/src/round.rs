//! One round, which Python steps through.

use ferromars_asm::mars::{Mode, Modifier, Opcode};
use ferromars_engine::{Deal, Stepper};
use pyo3::prelude::*;

use crate::contest::{Contest, warriors};
use crate::program::Program;
use crate::value_error;

#[pyclass(module = "ferromars._native")]
pub struct Round(Stepper);

/// How a round stands, as a dictionary.
#[derive(IntoPyObject)]
struct Standing {
    cycle: u64,
    steps: u64,
    next_seat: Option<usize>,
    winner: Option<usize>,
    alive: Vec<bool>,
    positions: Vec<i64>,
}

/// The names of the opcodes, the modifiers and the modes, by their numbers in a core.
pub fn names() -> [Vec<&'static str>; 3] {
    [
        Opcode::ALL.iter().map(|it| it.name()).collect(),
        Modifier::ALL.iter().map(|it| it.name()).collect(),
        Mode::ALL.iter().map(|it| it.name()).collect(),
    ]
}

#[pymethods]
impl Round {
    /// The round of this `number` in a match, or else one with this `deal`.
    #[new]
    fn new(
        contest: &Contest,
        programs: Vec<Bound<'_, Program>>,
        number: u32,
        deal: Option<(Vec<u32>, usize)>,
    ) -> PyResult<Self> {
        let (contest, warriors) = (contest.setup.contest(), warriors(&programs));
        let stepper = match deal {
            Some((positions, first)) => contest.stepper_at(&warriors, Deal::new(positions, first)),
            None => contest.stepper(&warriors, number),
        };
        stepper.map(Self).map_err(value_error)
    }

    fn copy(&self) -> Self {
        Self(self.0.clone())
    }

    /// Executes this many `steps`, but stops before the given `cycle` and at the round's end.
    fn advance(&mut self, py: Python<'_>, steps: u64, cycle: u64) -> PyResult<()> {
        const STEPS_PER_SIGNAL: u64 = 1 << 16;
        for step in 1..=steps {
            if self.0.is_over() || self.0.cycle() >= cycle {
                break;
            }
            self.0.step(&mut |_| {});
            if step % STEPS_PER_SIGNAL == 0 {
                py.check_signals()?;
            }
        }
        Ok(())
    }

    fn standing(&self) -> Standing {
        let round = &self.0;
        let position = |seat| self.index(round.start(seat).space, round.start(seat).address);
        Standing {
            cycle: round.cycle(),
            steps: round.steps(),
            next_seat: round.next_instruction().map(|(seat, _)| seat),
            winner: round.winner().filter(|_| round.is_over()),
            alive: (0..round.seats()).map(|it| round.is_alive(it)).collect(),
            positions: (0..round.seats()).map(position).collect(),
        }
    }

    /// Every cell, as the record that NumPy reads.
    fn core(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        match &self.0 {
            Stepper::Mars(battle) => {
                for cell in battle.core() {
                    bytes.extend([cell.opcode as u8, cell.modifier as u8]);
                    bytes.extend([cell.a_mode as u8, cell.b_mode as u8]);
                    bytes.extend([cell.a, cell.b].map(u32::to_le_bytes).as_flattened());
                }
            }
            Stepper::Rvm(game) => {
                for (number, rvm) in (0i16..).zip(game.rvms()) {
                    for cell in rvm.memory() {
                        bytes.extend(cell.word.0.to_le_bytes());
                        bytes.extend(cell.owner.map_or(-1, i16::from).to_le_bytes());
                        bytes.extend(number.to_le_bytes());
                    }
                }
            }
        }
        bytes
    }

    /// By seat, the index of each process's cell.
    fn queues(&self) -> Vec<Vec<i64>> {
        let queue = |seat| match &self.0 {
            Stepper::Mars(battle) => battle.processes(seat).map(i64::from).collect(),
            Stepper::Rvm(game) => {
                let rvms = game.rvms().iter().enumerate();
                let places =
                    rvms.flat_map(|(space, rvm)| rvm.processes(seat).map(move |it| (space, it.pc)));
                places.map(|(space, pc)| self.index(space, pc)).collect()
            }
        };
        (0..self.0.seats()).map(queue).collect()
    }
}

impl Round {
    /// Where a cell is among those of all spaces, or -1 if it is outside its own.
    fn index(&self, space: usize, address: u32) -> i64 {
        let sizes = self.0.sizes();
        match address as usize {
            address if address < sizes[space] => {
                (sizes[..space].iter().sum::<usize>() + address) as i64
            }
            _ => -1,
        }
    }
}

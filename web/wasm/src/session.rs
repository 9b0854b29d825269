//! One round in the debugger.

use ferromars_debugger::{Cursor, Debugger, Error, Goal, Population, Scene, Snapshot, Stop};
use serde::Serialize;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

use crate::Result;
use crate::scenes::{self, blame, refuse};

#[wasm_bindgen]
pub struct Session {
    pub(crate) debugger: Debugger,
    pub(crate) cursor: Cursor,
    /// What the last command or breakpoint has to say.
    pub(crate) message: Option<String>,
}

/// A whole round, for its timeline.
#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Course {
    steps: u64,
    cycles: u64,
    /// `cycle` or `tick`.
    unit: &'static str,
    rounds: u32,
    /// The cells of each memory.
    sizes: Vec<usize>,
    /// By seat, at even steps from the start to the end.
    processes: Vec<Vec<u32>>,
    cells: Vec<Vec<u32>>,
    /// The seats that neither win nor share a tie.
    losers: Vec<usize>,
}

/// Sets up a scene's round, at its start.
fn start(scene: &Scene) -> Result<Debugger> {
    // With p-space every earlier round must be played first. This many steps take a few seconds.
    const MOST_STEPS_REPLAYED: u64 = 320_000_000;
    let seats = scene.warriors.len();
    let contest = scenes::contest(scene, seats)?;
    let mut players = Vec::new();
    for (seat, file) in scene.warriors.iter().enumerate() {
        match scenes::assemble(&contest.loader().seated(seat, seats), file) {
            Ok(assembly) => players.push(assembly),
            Err(error) => return refuse(blame(file, error)),
        }
    }
    let remembers = players
        .iter()
        .any(|it| contest.arena().remembers(&it.warrior));
    let last_round = MOST_STEPS_REPLAYED / (contest.rules().cycles() * seats as u64).max(1);
    if remembers && u64::from(scene.round) > last_round {
        return refuse(format!(
            "with p-space, the page shows rounds up to {last_round}"
        ));
    }
    match Debugger::new(contest, players, scene.round.saturating_sub(1)) {
        Err(Error::Engine(ferromars_engine::Error::Warrior { index, reason })) => {
            refuse(blame(&scene.warriors[index], reason))
        }
        other => Ok(other?),
    }
}

#[wasm_bindgen]
impl Session {
    /// Shows a scene's round at its cycle.
    #[wasm_bindgen(constructor)]
    pub fn new(scene: &str) -> Result<Self> {
        let scene = scenes::read(scene)?;
        let mut session = Self {
            debugger: start(&scene)?,
            cursor: Cursor::default(),
            message: None,
        };
        let Some(moment) = scene.moment else {
            session.pursue(Goal::JumpTo(scene.cycle));
            return Ok(session);
        };
        session.debugger.seek(moment.position);
        session.follow(moment.seat);
        session.cursor.track(session.debugger.now());
        if let Some(cell) = moment.cell {
            session.cursor.fix(session.debugger.now(), cell);
        }
        Ok(session)
    }

    /// Takes over the choice of player of the session that it replaces.
    pub fn inherit(&mut self, earlier: &Self) {
        self.cursor.seat = earlier.cursor.seat.min(self.debugger.players().len() - 1);
        self.cursor.track(self.debugger.now());
    }

    /// Its breakpoints but for those on lines, as JSON.
    #[wasm_bindgen(getter)]
    pub fn stops(&self) -> Result<String> {
        Ok(serde_json::to_string(&self.debugger.breakpoints)?)
    }

    #[wasm_bindgen(setter)]
    pub fn set_stops(&mut self, json: &str) {
        self.debugger.breakpoints = serde_json::from_str(json).unwrap_or_default();
    }

    /// Plays to the end and comes back. The checkpoints that this leaves make every jump short.
    pub fn survey(&mut self) -> Result<Ts<Course>> {
        let position = self.now().position();
        self.debugger.seek(u64::MAX);
        let end = self.now();
        let stepper = end.stepper();
        let series = |count: fn(Population) -> u32| {
            let of_seat = |seat: usize| {
                let samples = self.debugger.history().iter().map(|moment| moment[seat]);
                samples.chain([end.population(seat)]).map(count).collect()
            };
            (0..stepper.seats()).map(of_seat).collect()
        };
        let scorers = stepper.scorers();
        let course = Course {
            steps: end.position(),
            cycles: end.cycle(),
            unit: self.debugger.time_unit(),
            rounds: self.debugger.contest().rounds(),
            sizes: stepper.sizes(),
            processes: series(|population| population.processes),
            cells: series(|population| population.cells),
            losers: (0..scorers.len()).filter(|&seat| !scorers[seat]).collect(),
        };
        self.debugger.seek(position);
        Ok(course.into_ts()?)
    }

    /// Runs this many cycles of the fastest RVM, backwards if they are negative, but no more steps
    /// than suit one frame. Gives whether it can run on.
    pub fn run(&mut self, cycles: i32) -> bool {
        const STEPS_PER_FRAME: u64 = 40_000;
        let ticks = i64::from(cycles) * self.debugger.ticks_per_cycle() as i64;
        let target = self.now().cycle().saturating_add_signed(ticks);
        let goal = match cycles < 0 {
            true => Goal::RunBackTo(target),
            false => Goal::RunTo(target),
        };
        self.message = None;
        let stop = self.advance(goal, STEPS_PER_FRAME);
        matches!(stop, Stop::Arrived | Stop::OutOfSteps)
    }
}

impl Session {
    pub(crate) fn now(&self) -> &Snapshot {
        self.debugger.now()
    }

    /// Goes all the way to a goal, or to a breakpoint.
    pub(crate) fn pursue(&mut self, goal: Goal) {
        self.advance(goal, u64::MAX);
    }

    fn advance(&mut self, mut goal: Goal, steps: u64) -> Stop {
        let stop = self.debugger.run(&mut goal, steps);
        if let Stop::Breakpoint(hit) = stop {
            self.message = Some(format!("Stopped by {}.", self.debugger.describe_hit(hit)));
            self.cursor.show_hit(self.debugger.now(), hit);
        }
        self.cursor.track(self.debugger.now());
        stop
    }
}

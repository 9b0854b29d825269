//! What the page's buttons and keys do to a round.

use ferromars_debugger::{Error, Focus, Goal};
use ferromars_engine::Place;
use serde::Deserialize;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

use crate::Result;
use crate::session::Session;

#[derive(Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub enum Command {
    /// Goes to the moment after this many steps.
    Seek(u64),
    JumpTo(u64),
    Step,
    StepBack,
    NextCycle,
    PreviousCycle,
    StepProcess,
    ExtraCycle,
    GoToDeath,
    /// Goes to whatever lost this seat the round.
    WhyLost(usize),
    /// Goes to the instruction that put the cursor's instruction there.
    WhoWrote,
    /// Goes to the last one that changed any of it.
    LastWrite,
    Point {
        space: usize,
        address: u32,
    },
    /// Moves the cursor by this many cells.
    Move(i64),
    Locate(String),
    FollowPlayer(usize),
    FollowProcess,
    BreakHere,
    BreakOnWrite,
    BreakAt(String),
    BreakOnDeath,
    HeedMarks,
    ClearBreakpoints,
    /// Stops at just these lines, each with its seat.
    BreakAtLines(Vec<(usize, usize)>),
}

#[wasm_bindgen]
impl Session {
    pub fn obey(&mut self, command: Ts<Command>) -> Result<()> {
        self.message = None;
        if let Err(error) = self.carry_out(command.to_rust()?) {
            self.say(format!("{error}."));
        }
        self.cursor.track(self.debugger.now());
        Ok(())
    }
}

impl Session {
    fn say(&mut self, message: impl Into<String>) {
        self.message = Some(message.into());
    }

    fn carry_out(&mut self, command: Command) -> std::result::Result<(), Error> {
        let position = self.now().position();
        let here = self.cursor.place;
        let breakpoints = &mut self.debugger.breakpoints;
        match command {
            Command::Seek(position) => self.debugger.seek(position),
            Command::JumpTo(cycle) => self.pursue(Goal::JumpTo(cycle)),
            Command::Step => self.debugger.seek(position + 1),
            Command::StepBack => self.debugger.seek(position.saturating_sub(1)),
            Command::NextCycle => self.pursue(Goal::JumpTo(self.now().cycle() + 1)),
            Command::PreviousCycle => {
                self.debugger.seek(position.saturating_sub(1));
                self.pursue(Goal::JumpTo(self.now().cycle()));
            }
            Command::StepProcess => self.step_process(),
            Command::ExtraCycle => self.debugger.extra_cycle(here.space),
            Command::GoToDeath => self.go_to_death(),
            Command::WhyLost(seat) => self.go_to_defeat(seat),
            Command::WhoWrote => {
                let writer = self.debugger.seek_last_replacement(here);
                self.show_writer(writer);
            }
            Command::LastWrite => {
                let writer = self.debugger.seek_last_write(here);
                self.show_writer(writer);
            }
            Command::Point { space, address } => self.point_at(Place::new(space, address)),
            Command::Move(cells) => {
                let size = self.now().spaces()[here.space].len() as i64;
                let address = (i64::from(here.address) + cells).rem_euclid(size);
                self.point_at(Place::new(here.space, address as u32));
            }
            Command::Locate(target) => {
                let place = self
                    .debugger
                    .locate(&target, here.space, self.cursor.seat)?;
                self.point_at(place);
            }
            Command::FollowPlayer(seat) => self.follow(seat),
            Command::FollowProcess => {
                if !self.cursor.follow_process_here(self.debugger.now()) {
                    self.say("There is no process in this cell.");
                }
            }
            Command::BreakHere => _ = breakpoints.toggle_place(here),
            Command::BreakOnWrite => _ = breakpoints.toggle_write(here),
            Command::BreakAt(target) => {
                let is_set = self.debugger.toggle_breakpoint(&target, here.space)?;
                let change = if is_set { "set" } else { "cleared" };
                self.say(format!("Breakpoint {change} at {target}."));
            }
            Command::BreakOnDeath => breakpoints.on_death ^= true,
            Command::HeedMarks => breakpoints.ignores_source_marks ^= true,
            Command::ClearBreakpoints => breakpoints.clear(),
            Command::BreakAtLines(lines) => breakpoints.lines = lines.into_iter().collect(),
        }
        Ok(())
    }

    fn point_at(&mut self, place: Place) {
        self.cursor.fix(self.debugger.now(), place);
    }

    fn follow(&mut self, seat: usize) {
        self.cursor.seat = seat.min(self.debugger.players().len() - 1);
        self.cursor.focus = Focus::Player;
    }

    fn step_process(&mut self) {
        let Some((process, _)) = self.cursor.process(self.now()) else {
            return self.say("There is no process to step.");
        };
        self.cursor.focus = Focus::Process(process);
        self.pursue(Goal::Step(process));
    }

    /// Goes to just before the death that is most worth explaining.
    fn go_to_death(&mut self) {
        match self.now().notable_death(self.cursor.seat) {
            Some(death) => self.go_to_last_death_of(death.seat),
            None => self.say("No process has died yet."),
        }
    }

    fn go_to_last_death_of(&mut self, seat: usize) {
        let Some(death) = self.now().last_death_of(seat).cloned() else {
            return;
        };
        let name = self.debugger.name(seat);
        self.say(format!("{name} {}", self.debugger.explain(&death)));
        self.debugger.seek(death.position - 1);
        self.follow(seat);
        self.point_at(death.place);
    }

    fn go_to_defeat(&mut self, seat: usize) {
        self.debugger.seek(u64::MAX);
        self.follow(seat);
        let now = self.now();
        if now.stepper().process_count(seat) == 0 {
            return self.go_to_last_death_of(seat);
        }
        // Only on the RVM can a player lose while it has a process.
        let name = self.debugger.name(seat);
        let why = match now.stepper().is_alive(seat) {
            true => format!(
                "lived to the end, but owns only {} cells",
                now.territory(seat)
            ),
            false => "has lost every cell where it had a process".into(),
        };
        self.say(format!("{name} {why}. {}.", self.debugger.verdict()));
    }

    fn show_writer(&mut self, writer: Option<usize>) {
        let place = self.debugger.place_name(self.cursor.place);
        let Some(writer) = writer else {
            return self.say(format!(
                "Nothing has written {place} since the round began."
            ));
        };
        self.follow(writer);
        let name = self.debugger.name(writer);
        self.say(format!("{name} is about to write {place}."));
    }
}

//! What the page's buttons and keys do to a round.

use ferromars_debugger::{Death, Error, Focus, Goal};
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
    /// Goes to where this seat first meets a cell of its own that has been damaged.
    FirstHarm(usize),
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
            Command::FirstHarm(seat) => self.go_to_first_harm(seat),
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
            Command::BreakAtLines(lines) => self.debugger.break_at_lines(lines),
        }
        Ok(())
    }

    fn point_at(&mut self, place: Place) {
        self.cursor.fix(self.debugger.now(), place);
    }

    pub(crate) fn follow(&mut self, seat: usize) {
        let seat = seat.min(self.debugger.players().len() - 1);
        self.cursor.follow(self.debugger.now(), seat);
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
            Some(death) => self.show_death(&death.clone()),
            None => self.say("No process has died yet."),
        }
    }

    fn show_death(&mut self, death: &Death) {
        let name = self.debugger.name(death.seat);
        self.say(format!("{name} {}", self.debugger.explain(death)));
        self.debugger.seek(death.moment());
        self.follow(death.seat);
        self.point_at(death.site());
    }

    fn go_to_defeat(&mut self, seat: usize) {
        self.debugger.seek(u64::MAX);
        if let Some(death) = self.now().defeat_of(seat) {
            return self.show_death(&death.clone());
        }
        // Only on the RVM can a player lose while it is alive.
        self.follow(seat);
        let (name, verdict) = (self.debugger.name(seat), self.debugger.verdict());
        let cells = self.now().territory(seat);
        self.say(format!(
            "{name} lived to the end, but owns only {cells} cells. {verdict}."
        ));
    }

    fn go_to_first_harm(&mut self, seat: usize) {
        let Some(harm) = self.debugger.first_harm(seat, u64::MAX) else {
            return self.debugger.seek(u64::MAX);
        };
        let story = self.debugger.show_harm(seat, harm);
        self.say(format!(
            "{}'s first harm: {story}.",
            self.debugger.name(seat)
        ));
        self.follow(seat);
        self.point_at(harm.place);
    }

    fn show_writer(&mut self, writer: Option<usize>) {
        let place = self.debugger.place_name(self.cursor.place);
        let Some(writer) = writer else {
            return self.say(format!(
                "Nothing has written {place} since the round began."
            ));
        };
        self.cursor.follow_next(self.debugger.now(), writer);
        let name = self.debugger.name(writer);
        self.say(format!("{name} is about to write {place}."));
    }
}

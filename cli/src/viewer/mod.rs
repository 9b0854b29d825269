//! The viewer and debugger.
//!
//! A [`World`](world::World) is a round at one moment, and a [`Timeline`] reaches any moment of it.
//! The [`Viewer`] adds what the person has chosen; `keys` changes that, `motion` moves time, and
//! `draw` shows it all.

mod breakpoints;
mod draw;
mod keys;
mod motion;
mod terminal;
mod timeline;
mod world;

use anyhow::{Result, anyhow};
use ferromars_asm::{Assembly, text};
pub use terminal::show;

use self::breakpoints::Breakpoints;
use self::draw::Tile;
use self::motion::{Motion, Pace};
use self::timeline::Timeline;
use self::world::{Death, ProcessId, World};
use crate::entrants::{file_name, load_quietly};
use crate::options::Seat;
use crate::output::messages;
use crate::settings::Settings;
use crate::stepper::{Place, Stepper};

/// What covers the screen.
#[derive(Clone, PartialEq)]
enum Overlay {
    Help,
    /// All of one player's state.
    Details,
    Error(String),
}

/// What a line that is being typed is for.
#[derive(Clone, Copy)]
enum Question {
    Cycle,
    Cursor,
    Breakpoint,
}

#[derive(Clone, Copy, PartialEq)]
enum Notation {
    Both,
    Disassembly,
    Hex,
}

/// What the cursor does as time moves.
#[derive(Clone, Copy, PartialEq)]
enum Focus {
    Fixed,
    /// It shows the selected player's next instruction.
    Player,
    Process(ProcessId),
}

pub struct Viewer {
    settings: Settings,
    seats: Vec<Seat>,
    players: Vec<Assembly>,
    /// From 0.
    round: u32,
    timeline: Timeline,
    breakpoints: Breakpoints,
    motion: Motion,
    pace: Pace,
    cursor: Place,
    selected: usize,
    focus: Focus,
    notation: Notation,
    /// Whether the map shows only the cursor's RVM.
    is_zoomed: bool,
    has_colour: bool,
    overlay: Option<Overlay>,
    typing: Option<(Question, String)>,
    /// Shown in place of the keys, until the next key.
    message: Option<String>,
    /// Where the map was last drawn.
    tiles: Vec<Tile>,
}

fn assemble(settings: &Settings, seats: &[Seat]) -> Result<Vec<Assembly>, String> {
    let load = |(index, seat): (usize, &Seat)| {
        let loaded = load_quietly(&settings.loader_for(index, seats.len()), &seat.path);
        let mut assembly =
            loaded.map_err(|error| error.first_error().render(&file_name(&seat.path), false))?;
        assembly.warrior = seat.rename(assembly.warrior);
        Ok(assembly)
    };
    seats.iter().enumerate().map(load).collect()
}

fn start(
    settings: &Settings,
    seats: &[Seat],
    players: &[Assembly],
    round: u32,
) -> Result<Timeline, String> {
    let warriors: Vec<_> = players.iter().map(|player| &player.warrior).collect();
    let stepper =
        Stepper::new(&settings.contest, &warriors, round).map_err(|error| match error {
            ferromars_engine::Error::Warrior { index, reason } => {
                format!("{}: {reason}", text::printable_path(&seats[index].path))
            }
            other => other.to_string(),
        })?;
    Ok(Timeline::new(World::new(stepper, &warriors)))
}

impl Viewer {
    pub fn new(settings: Settings, seats: Vec<Seat>, round: u32) -> Result<Self> {
        const LARGEST_CORE: u32 = 1 << 20;
        if matches!(settings.contest.rules(), ferromars_engine::Rules::Mars(rules) if rules.core_size > LARGEST_CORE)
        {
            return Err(crate::failure::usage(format!(
                "watch shows cores of up to {LARGEST_CORE} cells"
            )));
        }
        let players = assemble(&settings, &seats).map_err(|error| anyhow!(error))?;
        let timeline = start(&settings, &seats, &players, round).map_err(|error| anyhow!(error))?;
        let mut viewer = Self {
            settings,
            seats,
            players,
            round,
            timeline,
            breakpoints: Breakpoints::default(),
            motion: Motion::Paused,
            pace: Pace::default(),
            cursor: Place::default(),
            selected: 0,
            focus: Focus::Player,
            notation: Notation::Both,
            is_zoomed: false,
            has_colour: messages::colour_is_allowed(),
            overlay: None,
            typing: None,
            message: None,
            tiles: Vec::new(),
        };
        viewer.track();
        Ok(viewer)
    }

    fn world(&self) -> &World {
        self.timeline.world()
    }

    fn name(&self, seat: usize) -> String {
        text::printable(self.players[seat].warrior.name())
            .trim()
            .to_owned()
    }

    /// Starts a round afresh, with `players` if they are given. On failure nothing changes.
    fn restart(&mut self, round: u32, players: Option<Vec<Assembly>>) {
        match start(
            &self.settings,
            &self.seats,
            players.as_ref().unwrap_or(&self.players),
            round,
        ) {
            Ok(timeline) => {
                (self.timeline, self.round, self.motion, self.focus) =
                    (timeline, round, Motion::Paused, Focus::Player);
                if let Some(players) = players {
                    (self.players, self.message) = (players, Some("Reloaded".into()));
                }
            }
            Err(error) => self.overlay = Some(Overlay::Error(error)),
        }
    }

    fn reload(&mut self) {
        match assemble(&self.settings, &self.seats) {
            Ok(players) => self.restart(self.round, Some(players)),
            Err(error) => self.overlay = Some(Overlay::Error(error)),
        }
    }

    /// The process whose registers are shown, and which `t` steps.
    fn current_process(&self) -> Option<(ProcessId, Place)> {
        let mut processes = self.world().processes(self.selected);
        match self.focus {
            Focus::Process(followed) => processes.find(|&(id, _)| id == followed),
            _ => {
                let mut processes = processes.peekable();
                let first = processes.peek().copied();
                processes
                    .find(|(_, place)| place.space == self.cursor.space)
                    .or(first)
            }
        }
    }

    /// The death that is explained: a player's, or else the last of the selected player's
    /// processes, or else the last of anyone's.
    fn notable_death(&self) -> Option<&Death> {
        let world = self.world();
        let of_players = world
            .deaths
            .iter()
            .flatten()
            .filter(|death| !world.stepper.is_alive(death.seat));
        of_players
            .max_by_key(|death| death.position)
            .or(world.deaths[self.selected].as_ref())
            .or(world.last_death())
    }

    /// Moves the cursor to what it follows.
    fn track(&mut self) {
        let last_death = || {
            self.world().deaths[self.selected]
                .as_ref()
                .filter(|_| self.focus == Focus::Player)
                .map(|death| death.place)
        };
        let target = self
            .current_process()
            .map(|(_, place)| place)
            .or_else(last_death);
        if let Some(place) =
            target.filter(|&place| self.focus != Focus::Fixed && self.world().mark(place).is_some())
        {
            self.cursor = place;
        }
    }

    /// Reads `123`, `1:123` (on RVM 1) or a label, which is looked for first in the selected player.
    fn locate(&self, target: &str) -> Result<Place, String> {
        let (space, address) = target
            .split_once(':')
            .map_or((Some(self.cursor.space), target), |(space, address)| {
                (space.parse().ok(), address)
            });
        if let (Some(space), Ok(address)) = (space, address.parse()) {
            return Some(Place { space, address })
                .filter(|&place| self.world().mark(place).is_some())
                .ok_or(format!("{target} is outside memory"));
        }
        let labelled = [self.selected]
            .into_iter()
            .chain(0..self.players.len())
            .find_map(|seat| {
                let (start, &offset) = (
                    self.world().stepper.start(seat),
                    self.players[seat].map.labels.get(target)?,
                );
                Some(Place {
                    address: (start.address + offset as u32)
                        % self.world().marks[start.space].len() as u32,
                    ..start
                })
            });
        labelled.ok_or(format!("`{target}` is neither an address nor a label"))
    }

    pub fn toggle_breakpoint(&mut self, target: &str) -> Result<(), String> {
        let place = self.locate(target)?;
        let is_set = match target.starts_with(|first: char| first.is_ascii_digit() || first == '+')
        {
            true => breakpoints::toggle(&mut self.breakpoints.places, place),
            false => breakpoints::toggle(&mut self.breakpoints.labels, target.to_owned()),
        };
        self.message = Some(format!(
            "Breakpoint {} at {target}",
            if is_set { "set" } else { "cleared" }
        ));
        Ok(())
    }
}

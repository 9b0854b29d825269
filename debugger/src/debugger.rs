//! A round, the sources of its warriors, and the breakpoints set in it.

use ferromars_asm::{Assembly, SourceLine};
use ferromars_engine::{Contest, Place, Rules};

use crate::timeline::Timeline;
use crate::{Breakpoints, Population, Snapshot};

/// Each checkpoint holds every cell, so a larger core would take gigabytes.
const LARGEST_CORE: u32 = 1 << 20;

/// Why the debugger could not do as it was asked.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The core has too many cells to keep their histories.
    #[error("the debugger shows cores of up to {LARGEST_CORE} cells")]
    CoreTooLarge,
    /// The round cannot be set up.
    #[error(transparent)]
    Engine(#[from] ferromars_engine::Error),
    /// An address names no cell.
    #[error("{0} is outside memory")]
    OutsideMemory(String),
    /// Some text names nothing.
    #[error("`{0}` is neither an address nor a label")]
    UnknownTarget(String),
}

/// One round of a match, at a moment that can be moved either way.
#[derive(Debug)]
pub struct Debugger {
    /// Where [runs](Self::run) stop. They are kept when the round is restarted.
    pub breakpoints: Breakpoints,
    contest: Contest,
    pub(crate) players: Vec<Assembly>,
    round: u32,
    pub(crate) timeline: Timeline,
    /// A breakpoint is met by the step that leads to it, and none leads to the start. This is whether a
    /// run has stopped there, and so may leave.
    pub(crate) has_stopped_at_start: bool,
}

/// The part of a source that a cell is a copy of.
#[derive(Clone, Copy, Debug, Default)]
pub struct SourcePlace<'a> {
    /// A label of that instruction.
    pub label: Option<&'a str>,
    /// Its line.
    pub line: Option<&'a SourceLine>,
}

fn start(contest: &Contest, players: &[Assembly], round: u32) -> Result<Timeline, Error> {
    if matches!(contest.rules(), Rules::Mars(rules) if rules.core_size > LARGEST_CORE) {
        return Err(Error::CoreTooLarge);
    }
    let warriors: Vec<_> = players.iter().map(|player| &player.warrior).collect();
    let stepper = contest.stepper(&warriors, round)?;
    Ok(Timeline::new(Snapshot::new(stepper, &warriors)))
}

impl Debugger {
    /// Sets up round number `round`, from 0, of a match between `players`.
    ///
    /// # Errors
    /// If they cannot meet, or the core is too large.
    pub fn new(contest: Contest, players: Vec<Assembly>, round: u32) -> Result<Self, Error> {
        let timeline = start(&contest, &players, round)?;
        Ok(Self {
            breakpoints: Breakpoints::default(),
            contest,
            players,
            round,
            timeline,
            has_stopped_at_start: false,
        })
    }

    /// Goes to the start of another round.
    ///
    /// # Errors
    /// If a warrior finds no room in it. Then nothing changes.
    pub fn restart(&mut self, round: u32) -> Result<(), Error> {
        self.timeline = start(&self.contest, &self.players, round)?;
        self.round = round;
        self.has_stopped_at_start = false;
        Ok(())
    }

    /// Starts this round again with other players, as after an edit.
    ///
    /// # Errors
    /// If they cannot meet. Then nothing changes.
    pub fn reload(&mut self, players: Vec<Assembly>) -> Result<(), Error> {
        self.timeline = start(&self.contest, &players, self.round)?;
        self.players = players;
        self.has_stopped_at_start = false;
        Ok(())
    }

    /// What the match is played under.
    pub fn contest(&self) -> &Contest {
        &self.contest
    }

    /// The warriors and their sources, by seat.
    pub fn players(&self) -> &[Assembly] {
        &self.players
    }

    /// The number of this round, from 0.
    pub fn round(&self) -> u32 {
        self.round
    }

    /// The round at the present moment.
    pub fn now(&self) -> &Snapshot {
        self.timeline.now()
    }

    /// Evenly spaced moments from the start of the round until now, each by seat.
    pub fn history(&self) -> &[Vec<Population>] {
        self.timeline.history()
    }

    /// Whether an [extra cycle](Self::extra_cycle) has made this a round that the seed does not give.
    pub fn is_altered(&self) -> bool {
        self.timeline.is_altered()
    }

    /// Whether any player uses p-space. If not, earlier rounds are not replayed, and what p-space
    /// holds means nothing.
    pub fn has_pspace(&self) -> bool {
        let programs = self
            .players
            .iter()
            .filter_map(|player| player.warrior.as_redcode());
        programs
            .flat_map(|program| program.code())
            .any(|instruction| instruction.opcode.uses_pspace())
    }

    /// The ticks in one cycle of the fastest RVM, and 1 on the MARS.
    pub fn ticks_per_cycle(&self) -> u64 {
        let rvms = self
            .now()
            .stepper()
            .as_rvm()
            .map_or(&[][..], |game| game.rvms());
        rvms.iter()
            .map(|rvm| rvm.hardware().speed)
            .min()
            .unwrap_or(1)
            .into()
    }

    /// Whether a run stops before executing this cell.
    pub fn is_guarded(&self, place: Place) -> bool {
        self.breakpoints.guards(place, self.now(), &self.players)
    }

    /// Stops at just these `lines`, each with its seat. One that has no instruction stands for the next
    /// that has.
    pub fn break_at_lines(&mut self, lines: impl IntoIterator<Item = (usize, usize)>) {
        let next_instruction = |(seat, wanted): (usize, usize)| {
            let numbers = self
                .players
                .get(seat)?
                .map
                .lines
                .iter()
                .map(|line| line.number);
            Some((seat, numbers.filter(|&number| number >= wanted).min()?))
        };
        self.breakpoints.lines = lines.into_iter().filter_map(next_instruction).collect();
    }

    /// What a cell was loaded or copied from, as far as that is known.
    pub fn source_of(&self, place: Place) -> SourcePlace<'_> {
        let Some(origin) = self.now().cell(place).and_then(|cell| cell.origin) else {
            return SourcePlace::default();
        };
        let map = &self.players[usize::from(origin.seat)].map;
        let offset = usize::from(origin.offset);
        let label = map.labels.iter().find(|&(_, &at)| at == offset);
        SourcePlace {
            label: label.map(|(name, _)| name.as_str()),
            line: map.lines.get(offset),
        }
    }

    /// Reads `123` (in `space`), `1:123` (on RVM 1) or a label, which is looked for first in `seat`.
    ///
    /// # Errors
    /// If it names no cell.
    pub fn locate(&self, target: &str, space: usize, seat: usize) -> Result<Place, Error> {
        if let Some(place) = parse_place(target, space) {
            return match self.now().cell(place) {
                Some(_) => Ok(place),
                None => Err(Error::OutsideMemory(target.into())),
            };
        }
        for seat in [seat].into_iter().chain(0..self.players.len()) {
            if let Some(&offset) = self.players[seat].map.labels.get(target) {
                let start = self.now().stepper().start(seat);
                let size = self.now().spaces()[start.space].len() as u32;
                return Ok(Place::new(
                    start.space,
                    (start.address + offset as u32) % size,
                ));
            }
        }
        Err(Error::UnknownTarget(target.into()))
    }

    /// Sets or clears a breakpoint at an address or a label, and gives whether it is now set.
    ///
    /// # Errors
    /// As for [`Self::locate`].
    pub fn toggle_breakpoint(&mut self, target: &str, space: usize) -> Result<bool, Error> {
        let place = self.locate(target, space, 0)?;
        Ok(match parse_place(target, space) {
            Some(_) => self.breakpoints.toggle_place(place),
            None => self.breakpoints.toggle_label(target),
        })
    }
}

fn parse_place(text: &str, space: usize) -> Option<Place> {
    match text.split_once(':') {
        Some((space, address)) => Some(Place::new(space.parse().ok()?, address.parse().ok()?)),
        None => Some(Place::new(space, text.parse().ok()?)),
    }
}

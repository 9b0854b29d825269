//! The settings of a game.

use std::ops::RangeInclusive;
use std::str::FromStr;

use crate::Error;

/// The settings of one RVM.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Hardware {
    /// Its words of memory.
    pub memory: u32,
    /// The ticks that one of its cycles takes, so 1 is fastest.
    pub speed: u32,
    /// The words that can wait to be delivered to it.
    pub buffer: u32,
}

impl Default for Hardware {
    fn default() -> Self {
        Self {
            memory: 8192,
            speed: 1,
            buffer: 16,
        }
    }
}

/// Which RVM each program is loaded on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum LoadMode {
    /// All on RVM 0.
    #[default]
    Together,
    /// Player i on RVM i − 1.
    Apart,
    /// Each on a random RVM.
    Scattered,
}

impl LoadMode {
    /// `together`, `apart` or `scattered`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Together => "together",
            Self::Apart => "apart",
            Self::Scattered => "scattered",
        }
    }
}

impl FromStr for LoadMode {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let found = [Self::Together, Self::Apart, Self::Scattered]
            .into_iter()
            .find(|mode| mode.name() == name);
        found.ok_or_else(|| {
            Error::Rules("the load mode must be together, apart or scattered".into())
        })
    }
}

/// The settings of a game. The default is the uniprocessor game.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Rules {
    /// The RVMs, in the order of their addresses.
    pub rvms: Vec<Hardware>,
    /// Whether there is a network, even if it has only one RVM.
    pub distributed: bool,
    /// The most processes in one group.
    pub processes: u32,
    /// The time limit.
    pub ticks: u64,
    /// Which RVM each program is loaded on.
    pub load: LoadMode,
    /// The most words in a program, if there is a limit besides the memory's size.
    pub length: Option<u32>,
}

impl Default for Rules {
    fn default() -> Self {
        Self {
            rvms: vec![Hardware::default()],
            distributed: false,
            processes: 8000,
            ticks: 100_000,
            load: LoadMode::Together,
            length: None,
        }
    }
}

fn within(setting: &str, value: u64, range: RangeInclusive<u64>) -> Result<(), Error> {
    if range.contains(&value) {
        return Ok(());
    }
    Err(Error::Rules(format!(
        "{setting} must be from {} to {}, not {value}",
        range.start(),
        range.end()
    )))
}

impl Rules {
    const MAX_RVMS: u64 = 64;

    /// Checks that a game of `players` can be played under these rules.
    pub fn check(&self, players: usize) -> Result<(), Error> {
        const MOST_PROCESSES_IN_ALL: u64 = 1 << 27;
        let players = players as u64;
        let rvms = self.rvms.len() as u64;
        within("the number of players", players, 1..=255)?;
        within("the number of RVMs", rvms, 1..=Self::MAX_RVMS)?;
        within("the process limit", self.processes.into(), 1..=65536)?;
        within("the time limit", self.ticks, 1..=i64::MAX as u64)?;
        within(
            "the length limit",
            self.length.unwrap_or(1).into(),
            1..=65536,
        )?;
        for rvm in &self.rvms {
            within("the memory size", rvm.memory.into(), 1..=65536)?;
            within("the speed", rvm.speed.into(), 1..=u32::MAX.into())?;
            within("the buffer capacity", rvm.buffer.into(), 1..=65536)?;
        }

        let plain = Hardware {
            memory: self.rvms[0].memory,
            ..Hardware::default()
        };
        if !self.distributed && (self.rvms != [plain] || self.load != LoadMode::Together) {
            return Err(Error::Rules(
                "speeds, buffers and load modes belong to the distributed game; \
                 give the number of RVMs (`--rvms`)"
                    .into(),
            ));
        }
        if self.load == LoadMode::Apart && rvms < players {
            return Err(Error::Rules(format!(
                "loading {players} players apart takes {players} RVMs, not {rvms}"
            )));
        }
        // A group gains at most one process a tick.
        let groups = players * rvms;
        if groups * self.ticks.min(self.processes.into()) > MOST_PROCESSES_IN_ALL {
            return Err(Error::Rules(format!(
                "{groups} groups of {} processes pass the limit of {MOST_PROCESSES_IN_ALL} in all",
                self.processes
            )));
        }
        Ok(())
    }

    /// The words of the smallest memory.
    pub fn smallest_memory(&self) -> u32 {
        self.rvms.iter().map(|rvm| rvm.memory).min().unwrap_or(0)
    }

    /// Whether programs of these lengths could fail to find room in some game of a duel.
    pub fn may_lack_room(&self, longer: usize, shorter: usize) -> bool {
        let smallest = self.smallest_memory() as usize;
        // At worst, the shorter is loaded first and in the very middle.
        match self.load {
            LoadMode::Together => 2 * longer + shorter > self.room() + 1,
            LoadMode::Scattered => 2 * longer + shorter > smallest + 1,
            LoadMode::Apart => self
                .rvms
                .iter()
                .take(2)
                .any(|rvm| longer > rvm.memory as usize),
        }
    }

    /// The largest memory that a program may be loaded into.
    pub(super) fn room(&self) -> usize {
        let candidates = if self.load == LoadMode::Together {
            &self.rvms[..1]
        } else {
            &self.rvms
        };
        candidates
            .iter()
            .map(|rvm| rvm.memory as usize)
            .max()
            .unwrap_or(0)
    }
}

/// Changes to the default [`Rules`]. Each list is empty, or has one value for all RVMs, or one
/// for each.
#[derive(Clone, Debug, Default)]
pub struct RulesBuilder {
    /// The number of RVMs. Any number, even 1, selects the distributed game.
    pub rvms: Option<u32>,
    /// See [`Hardware::memory`].
    pub memory: Vec<u32>,
    /// See [`Hardware::speed`].
    pub speed: Vec<u32>,
    /// See [`Hardware::buffer`].
    pub buffer: Vec<u32>,
    /// See [`Rules::processes`].
    pub processes: Option<u32>,
    /// See [`Rules::ticks`].
    pub ticks: Option<u64>,
    /// See [`Rules::load`].
    pub load: Option<LoadMode>,
    /// See [`Rules::length`].
    pub length: Option<u32>,
}

impl RulesBuilder {
    /// Applies the changes, and checks the result.
    pub fn build(&self) -> Result<Rules, Error> {
        let count = self.rvms.unwrap_or(1) as usize;
        within("the number of RVMs", count as u64, 1..=Rules::MAX_RVMS)?;
        for (setting, values) in [
            ("memory sizes", &self.memory),
            ("speeds", &self.speed),
            ("buffers", &self.buffer),
        ] {
            if values.len() > 1 && values.len() != count {
                let given = values.len();
                return Err(Error::Rules(format!(
                    "{given} {setting} are given for {count} RVM(s) (`--rvms`); give one, or one each"
                )));
            }
        }
        let base = Rules::default();
        let usual = Hardware::default();
        let hardware = |index: usize| {
            let pick = |values: &[u32], default| {
                values
                    .get(index)
                    .or(values.first())
                    .copied()
                    .unwrap_or(default)
            };
            Hardware {
                memory: pick(&self.memory, usual.memory),
                speed: pick(&self.speed, usual.speed),
                buffer: pick(&self.buffer, usual.buffer),
            }
        };
        let rules = Rules {
            rvms: (0..count).map(hardware).collect(),
            distributed: self.rvms.is_some(),
            processes: self.processes.unwrap_or(base.processes),
            ticks: self.ticks.unwrap_or(base.ticks),
            load: self.load.unwrap_or(base.load),
            length: self.length,
        };
        rules.check(1)?;
        Ok(rules)
    }
}

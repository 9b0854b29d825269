//! The settings of a hill. They live here because a source can read every one of them.

use std::ops::RangeInclusive;
use std::str::FromStr;

use super::{Instruction, Mode, Opcode, Program};
use crate::LoadError;

/// Which instructions a hill accepts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dialect {
    /// All of ICWS'94.
    Icws94,
    /// ICWS'94 without `LDP` and `STP`.
    NoPspace,
    /// ICWS'88, as under `pmars -8`.
    Icws88,
}

impl Dialect {
    /// `94`, `94nop` or `88`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Icws94 => "94",
            Self::NoPspace => "94nop",
            Self::Icws88 => "88",
        }
    }

    /// Whether a warrior may have this instruction.
    pub fn accepts(self, instruction: Instruction) -> bool {
        self.objection(instruction).is_none()
    }

    /// Why this dialect refuses an instruction, if it does.
    pub(super) fn objection(self, instruction: Instruction) -> Option<String> {
        use Opcode::*;
        let Instruction {
            opcode,
            modifier,
            a_mode,
            b_mode,
            ..
        } = instruction;
        if self != Self::Icws88 {
            let refused = self == Self::NoPspace && opcode.uses_pspace();
            return refused.then(|| format!("the 94nop rules have no p-space, so no {opcode}"));
        }
        let is_data = |mode| matches!(mode, Mode::Immediate | Mode::BPredecrement);
        let newer_mode = [a_mode, b_mode]
            .into_iter()
            .find(|&mode| mode > Mode::BPredecrement);
        let lacks = match (opcode, newer_mode) {
            (Mul | Div | Mod | Seq | Sne | Nop | Ldp | Stp, _) => opcode.to_string(),
            (_, Some(mode)) => format!("`{mode}` mode"),
            (Dat, _) if !is_data(a_mode) || !is_data(b_mode) => {
                "DAT with a mode other than `#` or `<`".into()
            }
            (Mov | Add | Sub | Cmp, _) if b_mode == Mode::Immediate => {
                format!("{opcode} with `#` as its B-mode")
            }
            (Jmp | Jmz | Jmn | Djn | Spl, _) if a_mode == Mode::Immediate => {
                format!("{opcode} with `#` as its A-mode")
            }
            _ if modifier != opcode.default_modifier(a_mode, b_mode) => "modifiers".into(),
            _ => return None,
        };
        Some(format!("ICWS'88 has no {lacks}"))
    }
}

impl FromStr for Dialect {
    type Err = RulesError;

    fn from_str(name: &str) -> Result<Self, RulesError> {
        let dialects = [Self::Icws94, Self::NoPspace, Self::Icws88];
        let found = dialects.into_iter().find(|dialect| dialect.name() == name);
        found
            .ok_or_else(|| RulesError(format!("the dialect must be 94, 94nop or 88, not {name:?}")))
    }
}

/// A setting that is out of range, or at odds with another.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct RulesError(String);

/// The settings of a match. The default is the `94` preset.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rules {
    /// The cells in the core.
    pub core_size: u32,
    /// The turns that each warrior gets before a round is a tie.
    pub cycles: u64,
    /// The most processes that a warrior may have.
    pub processes: u32,
    /// The most instructions that a warrior may have.
    pub length: u32,
    /// The least distance between two warriors' first instructions. It may be less than the length
    /// limit: see [`Self::room`].
    pub distance: u32,
    /// The cells in each warrior's p-space.
    pub pspace: u32,
    /// The width of the window that an instruction can read. It divides the core size.
    pub read_limit: u32,
    /// The width of the window that an instruction can write. It divides the core size.
    pub write_limit: u32,
    /// Which instructions are accepted.
    pub dialect: Dialect,
}

impl Default for Rules {
    fn default() -> Self {
        Self::PRESETS[0].1
    }
}

impl Rules {
    /// The largest core.
    pub const MAX_CORE_SIZE: u32 = crate::limits::CORE_SIZE;
    /// The longest warrior that any rules allow.
    pub const MAX_LENGTH: u32 = 1 << 16;
    /// The most warriors in one match.
    pub const MAX_WARRIORS: usize = 36;
    /// The most processes, and the most p-space cells, that all warriors together may hold.
    const MAX_HELD: u64 = 1 << 25;

    /// The rules of the well-known hills, by name.
    pub const PRESETS: &[(&str, Self)] = &[
        ("94", Self::hill(8000, 80_000, 8000, 100, Dialect::Icws94)),
        (
            "94nop",
            Self::hill(8000, 80_000, 8000, 100, Dialect::NoPspace),
        ),
        ("88", Self::hill(8000, 80_000, 8000, 100, Dialect::Icws88)),
        (
            "icws",
            Self::hill(8192, 100_000, 8000, 300, Dialect::Icws88),
        ),
        (
            "94x",
            Self::hill(55_440, 500_000, 10_000, 200, Dialect::Icws94),
        ),
        ("lp", Self::hill(8000, 80_000, 8, 200, Dialect::Icws94)),
        ("tiny", Self::hill(800, 8000, 800, 20, Dialect::Icws94)),
        ("nano", Self::hill(80, 800, 80, 5, Dialect::Icws94)),
        ("94b", Self::hill(8000, 80_000, 8000, 100, Dialect::Icws94)),
        ("94t", Self::hill(8192, 100_000, 8000, 300, Dialect::Icws94)),
        (
            "mp",
            Self {
                pspace: 1,
                ..Self::hill(8000, 80_000, 64, 100, Dialect::Icws94)
            },
        ),
        ("tinylp", Self::hill(800, 8000, 8, 50, Dialect::Icws94)),
    ];

    const fn hill(
        core_size: u32,
        cycles: u64,
        processes: u32,
        length: u32,
        dialect: Dialect,
    ) -> Self {
        // As in pMARS, p-space is the smallest whole part of the core down to a sixteenth.
        let mut divisor = 16;
        while !core_size.is_multiple_of(divisor) {
            divisor -= 1;
        }
        Self {
            core_size,
            cycles,
            processes,
            length,
            distance: length,
            pspace: core_size / divisor,
            read_limit: core_size,
            write_limit: core_size,
            dialect,
        }
    }

    /// The name of the [preset](Self::PRESETS) that these rules equal, if there is one.
    pub fn preset_name(&self) -> Option<&'static str> {
        let (name, _) = Self::PRESETS.iter().find(|(_, rules)| rules == self)?;
        Some(name)
    }

    /// One of [`Self::PRESETS`].
    pub fn preset(name: &str) -> Result<Self, RulesError> {
        let found = Self::PRESETS
            .iter()
            .find(|(preset, _)| preset.eq_ignore_ascii_case(name));
        found.map(|&(_, rules)| rules).ok_or_else(|| {
            let names: Vec<_> = Self::PRESETS.iter().map(|&(preset, _)| preset).collect();
            RulesError(format!(
                "there are no rules named {name:?}; choose from {}",
                names.join(", ")
            ))
        })
    }

    /// Checks that a match of `warriors` can be played under these rules.
    pub fn check(&self, warriors: usize) -> Result<(), RulesError> {
        let within = |setting: &str, value: u64, range: RangeInclusive<u64>| {
            let least = range.start();
            let most = range.end();
            ensure(range.contains(&value), || {
                format!("{setting} must be from {least} to {most}, not {value}")
            })
        };
        let core = u64::from(self.core_size);
        let count = warriors as u64;
        let Self {
            length, distance, ..
        } = *self;
        within(
            "the number of warriors",
            count,
            1..=Self::MAX_WARRIORS as u64,
        )?;
        within("the core size", core, 1..=Self::MAX_CORE_SIZE.into())?;
        within("the cycle limit", self.cycles, 1..=i64::MAX as u64)?;
        within(
            "the process limit",
            self.processes.into(),
            1..=i32::MAX as u64,
        )?;
        within(
            "the length limit",
            length.into(),
            1..=Self::MAX_LENGTH.into(),
        )?;
        within("the p-space size", self.pspace.into(), 1..=core)?;
        ensure(distance > 0, || "the distance must be at least 1".into())?;
        ensure(count * u64::from(distance) <= core, || {
            format!("a core of {core} cannot hold {count} warrior(s) at a distance of {distance}")
        })?;
        for (kind, limit) in [("read", self.read_limit), ("write", self.write_limit)] {
            let divides = self.core_size.is_multiple_of(limit);
            ensure(divides, || {
                format!("the {kind} limit, {limit}, does not divide the core size, {core}")
            })?;
        }
        // A warrior gains at most one process a cycle.
        let processes = u64::from(self.processes).min(self.cycles);
        for (held, each) in [
            ("processes", processes),
            ("p-space cells", self.pspace.into()),
        ] {
            ensure(count * each <= Self::MAX_HELD, || {
                format!(
                    "{count} warrior(s) of {each} {held} are more than the limit of {} in all",
                    Self::MAX_HELD
                )
            })?;
        }
        Ok(())
    }

    /// The most instructions that each of so many `warriors` may have. No warrior may be able to
    /// overlap another, or itself.
    pub fn room(&self, warriors: usize) -> u32 {
        let gap = if warriors > 1 {
            self.distance
        } else {
            self.core_size
        };
        self.length.min(gap)
    }

    /// Checks that an assembled program may play under these rules.
    pub fn admit(&self, program: &Program) -> Result<(), LoadError> {
        let made_for = program.core_size();
        let length = program.code().len();
        if made_for != self.core_size {
            let preset = Self::PRESETS
                .iter()
                .find(|(_, rules)| rules.core_size == made_for);
            let option = preset.map_or(format!("--core-size {made_for}"), |(name, _)| {
                format!("--rules {name}")
            });
            let message = format!(
                "it was assembled for a core size of {made_for}, not {}",
                self.core_size
            );
            return Err(LoadError::new(message)
                .with_help(format!("use `{option}`, or assemble its source again"))
                .with_fitting_rules(preset.map(|&(name, _)| name)));
        }
        if length > self.length as usize {
            return Err(LoadError::new(self.too_long(length)));
        }
        if self.dialect == Dialect::Icws88 && program.pin().is_some() {
            return Err(LoadError::new("ICWS'88 has no PIN"));
        }
        for (index, &instruction) in program.code().iter().enumerate() {
            if let Some(reason) = self.dialect.objection(instruction) {
                return Err(LoadError::new(format!("instruction {index}: {reason}")));
            }
        }
        Ok(())
    }

    pub(super) fn too_long(&self, length: usize) -> String {
        format!(
            "the warrior has {length} instructions, but the rules allow {}",
            self.length
        )
    }
}

fn ensure(holds: bool, complaint: impl FnOnce() -> String) -> Result<(), RulesError> {
    if holds {
        Ok(())
    } else {
        Err(RulesError(complaint()))
    }
}

/// Changes to a set of [`Rules`]. As in pMARS, the p-space size and the read and write limits
/// follow the core size, and the distance follows the length, unless they are given too.
#[derive(Clone, Copy, Debug, Default)]
pub struct RulesBuilder {
    /// See [`Rules::core_size`].
    pub core_size: Option<u32>,
    /// See [`Rules::cycles`].
    pub cycles: Option<u64>,
    /// See [`Rules::processes`].
    pub processes: Option<u32>,
    /// See [`Rules::length`].
    pub length: Option<u32>,
    /// See [`Rules::distance`].
    pub distance: Option<u32>,
    /// See [`Rules::pspace`].
    pub pspace: Option<u32>,
    /// See [`Rules::read_limit`].
    pub read_limit: Option<u32>,
    /// See [`Rules::write_limit`].
    pub write_limit: Option<u32>,
}

impl RulesBuilder {
    /// Applies the changes to `base`, and checks the result.
    pub fn build(&self, base: Rules) -> Result<Rules, RulesError> {
        let sized = self
            .core_size
            .map_or(base, |size| Rules::hill(size, 0, 0, 0, base.dialect));
        let rules = Rules {
            cycles: self.cycles.unwrap_or(base.cycles),
            processes: self.processes.unwrap_or(base.processes),
            length: self.length.unwrap_or(base.length),
            distance: self.distance.or(self.length).unwrap_or(base.distance),
            pspace: self.pspace.unwrap_or(sized.pspace),
            read_limit: self.read_limit.unwrap_or(sized.read_limit),
            write_limit: self.write_limit.unwrap_or(sized.write_limit),
            ..sized
        };
        rules.check(1)?;
        Ok(rules)
    }
}

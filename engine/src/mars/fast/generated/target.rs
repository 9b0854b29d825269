//! What code is made for, and what it is given when it runs.

use crate::mars::fast::cell::Packing;
use crate::mars::fast::core::SENTINELS;
use crate::mars::fast::queues::{Lane, SLOT, Slot};
use crate::mars::fast::runner::Runner;

/// All that code depends on, besides the kinds that it executes.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Target {
    pub size: u32,
    pub read_limit: u32,
    pub write_limit: u32,
    pub pspace: u32,
    pub seating: Seating,
    pub counts_activity: bool,
    pub plays_on: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Seating {
    Solo,
    #[default]
    Duel,
    Melee,
}

/// Whose turn a piece of code takes. While two or more warriors live, steps are taken in pairs, so that
/// each can fetch the next but one. In a duel the first of a pair is seat 0's, and the second seat 1's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    First,
    Second,
    /// That of the only warrior.
    Alone,
}

impl Role {
    /// Its place in a pair. This says which registers it has, and which of a cell's tags it reads.
    pub fn index(self) -> usize {
        usize::from(self == Self::Second)
    }

    pub fn next(self) -> Self {
        match self {
            Self::First => Self::Second,
            Self::Second => Self::First,
            Self::Alone => Self::Alone,
        }
    }

    /// The bytes from its slot to that of its next turn.
    pub fn period(self) -> u32 {
        let steps = if self == Self::Alone { 1 } else { 2 };
        steps * SLOT as u32
    }
}

impl Target {
    pub fn of(runner: &Runner) -> Self {
        Self {
            size: runner.rules.core_size,
            read_limit: runner.rules.read_limit,
            write_limit: runner.rules.write_limit,
            pspace: runner.rules.pspace,
            seating: match runner.programs.len() {
                1 => Seating::Solo,
                2 => Seating::Duel,
                _ => Seating::Melee,
            },
            counts_activity: runner.recording.counts_activity,
            plays_on: runner.recording.plays_on,
        }
    }

    pub fn roles(&self) -> &'static [Role] {
        match self.seating {
            Seating::Solo => &[Role::Alone],
            _ if self.plays_on => &[Role::First, Role::Second, Role::Alone],
            _ => &[Role::First, Role::Second],
        }
    }

    pub fn packing(&self) -> Packing {
        Packing::of_core(self.size)
    }

    pub fn has_limits(&self) -> bool {
        self.read_limit.min(self.write_limit) < self.size
    }

    /// Whether each warrior's [reach](Lane::reach) is kept in a register. Other matches need those
    /// registers, and leave it in the lane.
    pub fn is_plain(&self) -> bool {
        self.seating != Seating::Melee && !self.has_limits() && !self.counts_activity
    }

    /// The roles whose reaches are in registers. There is a lane for each, alive or dead.
    pub fn reach_keepers(&self) -> impl Iterator<Item = Role> + use<> {
        let roles = self.roles().iter().copied();
        roles.take(if self.is_plain() { 2 } else { 0 })
    }

    /// Whether a role serves one warrior after another, so that its lane and stride are not constants.
    pub fn is_shared(&self, role: Role) -> bool {
        self.seating == Seating::Melee && role != Role::Alone
    }

    /// The bytes from the frame's [lane](Frame::lane) to a role's.
    pub fn lane_offset(&self, role: Role) -> usize {
        match self.is_shared(role) {
            true => 0,
            false => role.index() * size_of::<Lane>(),
        }
    }

    /// Whether both fields of a cell can be rebased at once, in 16 bits each. A field that is out by the
    /// core size, either way, must not wrap into range.
    pub fn suits_vectors(&self) -> bool {
        3 * self.size <= 1 << 16
    }

    /// The bytes from the start of a wide core to its second tags.
    pub fn second_tags(&self) -> u32 {
        (self.size + SENTINELS as u32) * size_of::<u64>() as u32
    }
}

/// What the code is called with. It gives back the slot of the next step.
#[repr(C)]
pub(super) struct Frame {
    pub core: *mut u64,
    /// The slot of the first step.
    pub head: *mut Slot,
    /// The slot before which to stop. The code looks for it only where a pair ends.
    pub stop: *mut Slot,
    /// In a melee, the lane that takes the first step. Otherwise, the first of all.
    pub lane: *mut Lane,
    /// The [same](Lane::full_reach) as every living lane's.
    pub full_reach: usize,
    /// The [`Role`] that takes the first step.
    pub role: usize,
    /// By [index](Role::index), the process that a role runs first.
    pub pcs: [usize; 2],
    /// By index, the address from which a role's threaded handlers are placed.
    pub origins: [*const u8; 2],
}

/// A constant to divide by, as a multiplier and a shift (Granlund and Montgomery, 1994). It is exact
/// for dividends below 2^26, which is four times the largest core.
pub(super) struct Divisor {
    pub value: u32,
    pub multiplier: u32,
    pub shift: u32,
}

impl Divisor {
    pub fn new(value: u32) -> Self {
        let shift = 26 + value.next_power_of_two().ilog2();
        Self {
            value,
            multiplier: (1u64 << shift).div_ceil(value.into()) as u32,
            shift,
        }
    }
}

#[test]
fn a_divisor_is_exact_on_both_sides_of_its_largest_multiples() {
    for value in [1, 2, 3, 7, 500, 4000, 65_535, 65_537, 1 << 24] {
        let divisor = Divisor::new(value);
        let multiple = ((1 << 26) - 1) / value * value;
        for dividend in [0, value - 1, value, multiple - 1, multiple, (1 << 26) - 1] {
            let quotient = (u64::from(dividend) * u64::from(divisor.multiplier)) >> divisor.shift;
            assert_eq!(quotient, u64::from(dividend / value));
        }
    }
}

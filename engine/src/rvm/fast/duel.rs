//! The steady turns of two players on one RVM.

use super::turn::{self, Fetched, Stretch, TurnEnd};
use super::{Rvm, Shared};
use crate::round::hint::cold;

/// How a group takes its turns: one process after another,
const IN_TURN: u8 = 0;
/// by its only process, whose `PC` can stay in a register,
const ALONE: u8 = 1;
/// or not at all, since each of its processes is parked on a jump to itself. Until the group loses a
/// cell, its turns then only move its cursor.
const IDLE: u8 = 2;

/// The ticks between two looks at whether a group has become idle. The property tests' games are short.
const LOOK: u64 = if cfg!(test) { 20 } else { 2048 };

/// Plays up to `ticks` ticks. Each player has its own copy of the dispatch, so that branches are
/// predicted apart, and each turn is fetched a turn early.
///
/// # Safety
/// `rvm` and `shared` must be of one game, whose only players are 1 and 2. Both must be runnable,
/// and `ticks` must not be 0.
pub(super) unsafe fn run<const COUNTS: bool>(
    rvm: &mut Rvm,
    shared: &mut Shared,
    ticks: u64,
) -> Stretch {
    if COUNTS {
        // SAFETY: the caller's promise.
        return unsafe { run_as::<true, IN_TURN, IN_TURN>(rvm, shared, ticks) };
    }
    let manner = |player: u8| {
        let group = &rvm.groups[usize::from(player)];
        // SAFETY: the game owns the pool, and invariant 5 holds.
        let is_idle = unsafe { group.iter().all(|process| (*process.pc).parks(player)) };
        match (is_idle, group.has_forked) {
            (true, _) => IDLE,
            // One that has forked may well do so again, and each time would end the stretch.
            (_, true) => IN_TURN,
            (_, false) => ALONE,
        }
    };
    let manners = [1, 2].map(manner);
    let run = match manners {
        [IDLE, IDLE] => run_as::<false, IDLE, IDLE>,
        [IDLE, ALONE] => run_as::<false, IDLE, ALONE>,
        [IDLE, _] => run_as::<false, IDLE, IN_TURN>,
        [ALONE, IDLE] => run_as::<false, ALONE, IDLE>,
        [_, IDLE] => run_as::<false, IN_TURN, IDLE>,
        [ALONE, ALONE] => run_as::<false, ALONE, ALONE>,
        [ALONE, _] => run_as::<false, ALONE, IN_TURN>,
        [_, ALONE] => run_as::<false, IN_TURN, ALONE>,
        [_, _] => run_as::<false, IN_TURN, IN_TURN>,
    };
    let ticks = if manners == [IDLE; 2] {
        ticks
    } else {
        ticks.min(LOOK)
    };
    // SAFETY: the caller's promise. A runnable group that has never forked has one process.
    unsafe { run(rvm, shared, ticks) }
}

/// # Safety
/// As for [`run`]. Each group must be as its manner says.
#[inline(never)]
unsafe fn run_as<const COUNTS: bool, const FIRST: u8, const SECOND: u8>(
    rvm: &mut Rvm,
    shared: &mut Shared,
    ticks: u64,
) -> Stretch {
    // SAFETY: the caller promises that this group has a process.
    let mut first = unsafe { Fetched::after(rvm.groups[1].cursor()) };
    // SAFETY: likewise.
    let mut second = unsafe { Fetched::after(rvm.groups[2].cursor()) };

    let scores = [1, 2].map(|player| rvm.memory.score(player));
    let mut ticks_left = ticks;
    let unplayed_turns = 'game: loop {
        // Takes the turn in `$own`, and leaves that player's next one there.
        macro_rules! play {
            ($player:literal, $own:ident, $manner:ident, $other_manner:ident) => {
                // SAFETY: the stretch ends as soon as a group is not runnable, and only a group's
                // own turns change it meanwhile.
                unsafe {
                    $own = loop {
                        let end = match $manner {
                            IDLE => break $own,
                            ALONE => turn::take::<true, COUNTS, true>(rvm, $player, $own, shared),
                            _ => turn::take::<true, COUNTS, false>(rvm, $player, $own, shared),
                        };
                        match end {
                            TurnEnd::Done(next) => break next,
                            TurnEnd::Decoded => {}
                            TurnEnd::Remote => break 'game Some(2 * ticks_left + 1 - $player),
                            TurnEnd::TookLastCell => {
                                $own = Fetched::after($own.process);
                                break 'game Some(2 * ticks_left - $player);
                            }
                            TurnEnd::Halted => {
                                cold();
                                let cursor = shared.halt(rvm, $player, $own);
                                rvm.groups[$player].last_halt = ticks - ticks_left + 1;
                                if $manner == ALONE || rvm.groups[$player].len() == 0 {
                                    break 'game Some(2 * ticks_left - $player);
                                }
                                break Fetched::after(cursor);
                            }
                        }
                    };
                }
                if $other_manner == IDLE && rvm.memory.score(3 - $player) < scores[2 - $player] {
                    break 'game Some(2 * ticks_left - $player);
                }
            };
        }
        play!(1, first, FIRST, SECOND);
        play!(2, second, SECOND, FIRST);
        ticks_left -= 1;
        if ticks_left == 0 || [FIRST, SECOND] == [IDLE; 2] {
            break None;
        }
    };

    let turns = 2 * ticks - unplayed_turns.unwrap_or(0);
    let groups = [
        (1, FIRST, first, turns.div_ceil(2)),
        (2, SECOND, second, turns / 2),
    ];
    for (player, manner, mut next, own_turns) in groups {
        let group = &mut rvm.groups[player];
        // SAFETY: `next` holds the group's next turn, unless the group has halted for good. A halted
        // process is still in the pool, so it comes to no harm.
        unsafe {
            (*next.process).pc = next.cell;
            if manner == IDLE {
                for _ in 0..own_turns % u64::from(group.len()) {
                    next = Fetched::after(next.process);
                }
            }
            next.settle(group, own_turns);
        }
    }
    Stretch {
        turns,
        is_interrupted: unplayed_turns.is_some(),
    }
}

//! The steady turns of two players on one RVM.

use super::turn::{self, Fetched, Stretch, TurnEnd};
use super::{Rvm, Shared};
use crate::round::hint::cold;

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
    // One that has forked may well do so again, and each time would end the stretch.
    let is_alone = |player: usize| !COUNTS && !rvm.groups[player].has_forked;
    let run = match [1, 2].map(is_alone) {
        [false, false] => run_as::<COUNTS, false, false>,
        [false, true] => run_as::<false, false, true>,
        [true, false] => run_as::<false, true, false>,
        [true, true] => run_as::<false, true, true>,
    };
    // SAFETY: the caller's promise. A runnable group that has never forked has one process.
    unsafe { run(rvm, shared, ticks) }
}

/// # Safety
/// As for [`run`]. A group that is said to be alone must have only one process.
#[inline(never)]
unsafe fn run_as<const COUNTS: bool, const FIRST_ALONE: bool, const SECOND_ALONE: bool>(
    rvm: &mut Rvm,
    shared: &mut Shared,
    ticks: u64,
) -> Stretch {
    // SAFETY: the caller promises that this group has a process.
    let mut first = unsafe { Fetched::after(rvm.groups[1].cursor()) };
    // SAFETY: likewise.
    let mut second = unsafe { Fetched::after(rvm.groups[2].cursor()) };

    let mut ticks_left = ticks;
    let unplayed_turns = 'game: loop {
        // Takes the turn in `$own`, and leaves that player's next one there.
        macro_rules! play {
            ($player:literal, $own:ident, $alone:ident) => {
                // SAFETY: the stretch ends as soon as a group is not runnable, and only a group's
                // own turns change it meanwhile.
                unsafe {
                    $own = loop {
                        match turn::take::<true, COUNTS, $alone>(rvm, $player, $own, shared) {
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
                                if $alone || rvm.groups[$player].len() == 0 {
                                    break 'game Some(2 * ticks_left - $player);
                                }
                                break Fetched::after(cursor);
                            }
                        }
                    };
                }
            };
        }
        play!(1, first, FIRST_ALONE);
        play!(2, second, SECOND_ALONE);
        ticks_left -= 1;
        if ticks_left == 0 {
            break None;
        }
    };

    let turns = 2 * ticks - unplayed_turns.unwrap_or(0);
    // SAFETY: each holds its group's next turn, unless the group has halted for good.
    unsafe {
        // A halted process is still in the pool, so this does it no harm.
        (*first.process).pc = first.cell;
        (*second.process).pc = second.cell;
        first.settle(&mut rvm.groups[1], turns.div_ceil(2));
        second.settle(&mut rvm.groups[2], turns / 2);
    }
    Stretch {
        turns,
        is_interrupted: unplayed_turns.is_some(),
    }
}

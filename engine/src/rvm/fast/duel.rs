//! The turns of two players on one RVM.

use super::turn::{self, Fetched, TurnEnd};
use super::{Game, Rvm, Shared};
use crate::Error;
use crate::cancel::CancelCheck;
use crate::hint::cold;

/// The ticks that are played at a time. The property tests' games are short.
const STRETCH: u64 = if cfg!(test) { 100 } else { 1 << 19 };

impl Game {
    pub(super) fn run_duel(
        &mut self,
        last_tick: u64,
        cancel: &mut CancelCheck,
    ) -> Result<(), Error> {
        assert!(self.shared.players == 2);
        while self.tick < last_tick && self.rvms[0].is_runnable(1) && self.rvms[0].is_runnable(2) {
            let ticks = (last_tick - self.tick).min(STRETCH);
            // SAFETY: the lines above check all that `run` asks for.
            let turns = unsafe { run(&mut self.rvms[0], &mut self.shared, ticks) };
            self.tick += turns.div_ceil(2);
            self.turns += turns;
            cancel.after(turns)?;
        }
        Ok(())
    }
}

/// Plays up to `ticks` ticks, and gives the turns taken. Each player has its own copy of the
/// dispatch, so that branches are predicted apart, and each turn is fetched a turn early.
///
/// # Safety
/// `rvm` and `shared` must be of one game, whose only players are 1 and 2. Both must be runnable,
/// and `ticks` must not be 0.
#[inline(never)]
unsafe fn run(rvm: &mut Rvm, shared: &mut Shared, ticks: u64) -> u64 {
    let rvms = std::slice::from_mut(rvm);
    // SAFETY: the caller promises that this group has a process.
    let mut first = unsafe { Fetched::after(rvms[0].groups[1].cursor()) };
    // SAFETY: likewise.
    let mut second = unsafe { Fetched::after(rvms[0].groups[2].cursor()) };
    let mut ticks_left = ticks;
    let unplayed_turns = 'game: loop {
        // Takes the turn in `$own`, and leaves that player's next one there.
        macro_rules! play {
            ($player:literal, $own:ident, $other:ident) => {
                // SAFETY: the game ends as soon as a group is not runnable. With no network,
                // only a group's own turns change it.
                unsafe {
                    $own = loop {
                        let wrote = |cell| $other.notice_write(cell);
                        match turn::take::<false, true>(rvms, 0, $player, $own, shared, wrote) {
                            TurnEnd::Done(next) => break next,
                            TurnEnd::Decoded => $own = $own.again(),
                            TurnEnd::TookLastCell => {
                                $own = Fetched::after($own.process);
                                break 'game 2 * ticks_left - $player;
                            }
                            TurnEnd::Halted => {
                                cold();
                                let group = &mut rvms[0].groups[$player];
                                let cursor = group.halt(&mut shared.pool, $own.process);
                                if group.len() == 0 {
                                    break 'game 2 * ticks_left - $player;
                                }
                                break Fetched::after(cursor);
                            }
                        }
                    };
                }
            };
        }
        play!(1, first, second);
        play!(2, second, first);
        ticks_left -= 1;
        if ticks_left == 0 {
            break 0;
        }
    };
    for (group, next_turn) in rvms[0].groups[1..].iter_mut().zip([first, second]) {
        if group.len() > 0 {
            // SAFETY: the process is live and in this group, since that is not empty.
            unsafe { group.advance((*next_turn.process).previous) };
        }
    }
    2 * ticks - unplayed_turns
}

//! The turns of two players on one RVM.

use super::turn::{self, Fetched, Turn};
use super::{Game, Rvm, Shared};
use crate::Error;
use crate::hint::cold;
use crate::lookout::Lookout;

/// The ticks that are played at a time. The property tests' games are short.
const STRETCH: u64 = if cfg!(test) { 100 } else { 1 << 19 };

impl Game {
    pub(super) fn run_duel(&mut self, lookout: &mut Lookout) -> Result<u64, Error> {
        let (mut turns, mut ticks_left) = (0, self.ticks);
        while ticks_left > 0 && !self.is_decided() {
            let ticks = ticks_left.min(STRETCH);
            let taken = run(&mut self.rvms[0], &mut self.shared, ticks);
            lookout.passed(taken)?;
            (turns, ticks_left) = (turns + taken, ticks_left - ticks);
        }
        Ok(turns)
    }
}

/// Gives each of two players its own copy of the dispatch, and fetches each turn a turn early.
#[inline(never)]
fn run(rvm: &mut Rvm, shared: &mut Shared, ticks: u64) -> u64 {
    let rvms = std::slice::from_mut(rvm);
    // SAFETY: both groups start with a process.
    let [mut first, mut second] =
        [1, 2].map(|player| unsafe { Fetched::after(rvms[0].groups[player].cursor()) });
    let mut ticks_left = ticks;
    let unplayed = 'game: loop {
        macro_rules! play {
            ($player:literal, $own:ident, $other:ident) => {
                // SAFETY: the game ends as soon as a group is not runnable. With no network,
                // only a group's own turns change it.
                unsafe {
                    $own = loop {
                        let wrote = |cell| $other.notice_write(cell);
                        match turn::take::<false, true>(rvms, 0, $player, $own, shared, wrote) {
                            Turn::Done(next) => break next,
                            Turn::Decoded => $own = $own.again(),
                            Turn::TookLastCell => {
                                $own = Fetched::after($own.process);
                                break 'game 2 * ticks_left - $player;
                            }
                            Turn::Halted => {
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
    for (group, turn) in rvms[0].groups[1..]
        .iter_mut()
        .zip([first, second])
        .filter(|(group, _)| group.len() > 0)
    {
        // SAFETY: the process is live, since its group is not empty.
        group.advance(unsafe { (*turn.process).previous });
    }
    2 * ticks - unplayed
}

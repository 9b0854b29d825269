//! Ticks in which the same groups take their turns, and nothing passes between RVMs.

use super::turn::{self, Fetched, Stretch, TurnEnd};
use super::{Game, GroupId, Rvm, Shared, duel};
use crate::Error;
use crate::round::cancel::CancelCheck;
use crate::round::hint::cold;

/// The turns that are played at a time. The property tests' games are short.
const STRETCH: u64 = if cfg!(test) { 200 } else { 1 << 20 };

impl Game {
    /// Plays from the end of a tick for as long as the game is steady, which may be not at all.
    pub(super) fn run_steadily<const COUNTS: bool>(
        &mut self,
        last_tick: u64,
        cancel: &mut CancelCheck,
    ) -> Result<(), Error> {
        let Some(groups) = self.steady_groups() else {
            return Ok(());
        };
        self.note_deaths();
        let count = groups.len() as u64;
        while self.tick < last_tick {
            let ticks = (last_tick - self.tick).min(STRETCH.div_ceil(count));
            // SAFETY: the groups are runnable until a stretch is interrupted, and `ticks` is not 0.
            let stretch = unsafe {
                match groups[..] {
                    [first, second] if first.rvm == second.rvm && self.players.len() == 2 => {
                        duel::run::<COUNTS>(&mut self.rvms[first.rvm], &mut self.shared, ticks)
                    }
                    _ => run::<COUNTS>(&mut self.rvms, &groups, &mut self.shared, ticks),
                }
            };
            self.tick += stretch.turns.div_ceil(count);
            self.turns += stretch.turns;
            if stretch.turns > 0 {
                self.note_turns(stretch.is_interrupted);
            }
            cancel.after(stretch.turns)?;
            if stretch.is_interrupted {
                let next = (stretch.turns % count) as usize;
                self.unfinished = (next > 0).then(|| groups[next]);
                break;
            }
        }
        Ok(())
    }

    /// The runnable groups in the order of their turns, if there are some, each has a turn in every
    /// tick, and no word is on its way.
    fn steady_groups(&self) -> Option<Vec<GroupId>> {
        let mut groups = Vec::new();
        for rvm in &self.rvms {
            if !rvm.buffer.is_empty() {
                return None;
            }
            for player in (1..=self.shared.players).filter(|&player| rvm.is_runnable(player)) {
                if rvm.hardware.speed != 1 {
                    return None;
                }
                groups.push(GroupId {
                    rvm: rvm.address,
                    player: player.into(),
                });
            }
        }
        (!groups.is_empty()).then_some(groups)
    }
}

/// One group during a stretch.
struct Lane {
    rvm: *mut Rvm,
    player: u8,
    next: Fetched,
}

/// Plays up to `ticks` ticks, for any groups.
///
/// # Safety
/// `rvms` and `shared` must be of one game, and `groups` runnable in it and distinct.
#[inline(never)]
unsafe fn run<const COUNTS: bool>(
    rvms: &mut [Rvm],
    groups: &[GroupId],
    shared: &mut Shared,
    ticks: u64,
) -> Stretch {
    let rvms = rvms.as_mut_ptr();
    let mut lanes = Vec::with_capacity(groups.len());
    for group in groups {
        // SAFETY: the caller promises that the group is there, and has a process.
        lanes.push(unsafe {
            let rvm = rvms.add(group.rvm);
            Lane {
                rvm,
                player: group.player as u8,
                next: Fetched::after((*rvm).groups[group.player].cursor()),
            }
        });
    }

    let count = lanes.len() as u64;
    let mut interrupted_after = None;
    'game: for tick in 0..ticks {
        for (index, lane) in lanes.iter_mut().enumerate() {
            let turns_before = || tick * count + index as u64;
            // SAFETY: the stretch ends as soon as a group is not runnable, and only a group's own
            // turns change it meanwhile.
            unsafe {
                let rvm = &mut *lane.rvm;
                lane.next = loop {
                    let turn = lane.next;
                    match turn::take::<false, COUNTS, false>(rvm, lane.player, turn, shared) {
                        TurnEnd::Done(next) => break next,
                        TurnEnd::Decoded => {}
                        TurnEnd::Remote => {
                            interrupted_after = Some(turns_before());
                            break 'game;
                        }
                        TurnEnd::TookLastCell => {
                            lane.next = Fetched::after(turn.process);
                            interrupted_after = Some(turns_before() + 1);
                            break 'game;
                        }
                        TurnEnd::Halted => {
                            cold();
                            let cursor = shared.halt(rvm, lane.player, turn);
                            let group = &mut rvm.groups[usize::from(lane.player)];
                            group.last_halt = tick + 1;
                            if group.len() == 0 {
                                interrupted_after = Some(turns_before() + 1);
                                break 'game;
                            }
                            break Fetched::after(cursor);
                        }
                    }
                };
            }
        }
    }

    let turns = interrupted_after.unwrap_or(ticks * count);
    for (index, lane) in (0..).zip(&lanes) {
        let own_turns = (turns + count - 1 - index) / count;
        // SAFETY: the lane holds its group's next turn, unless the group has halted for good.
        unsafe {
            let group = &mut (*lane.rvm).groups[usize::from(lane.player)];
            lane.next.settle(group, own_turns);
        }
    }
    Stretch {
        turns,
        is_interrupted: interrupted_after.is_some(),
    }
}

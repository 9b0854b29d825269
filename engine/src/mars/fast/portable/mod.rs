//! The executor that works on every target: a loop, with the code of the commonest kinds inside it.

mod cells;
mod common;
mod dispatch;
mod execute;
mod turns;

use self::cells::{Cells, Window};
use self::execute::Limits;
use super::cell::Packing;
use super::core::Core;
use super::kind::Kind;
use super::processor::{MAY_PREFER_TESTS, prefers_tests};
use super::queues::Queues;
use super::runner::{Executor, Runner, SHORT_RUN};

/// A cell's tags are the number of its kind, and that kind's [rank](common).
pub(super) struct Portable {
    limits: Limits,
    /// By number, the folded kinds.
    folded: Vec<Kind>,
    /// Which way a duel finds each kind's code.
    pub prefers_tests: bool,
}

impl Default for Portable {
    fn default() -> Self {
        Self {
            limits: Limits::default(),
            folded: Vec::new(),
            prefers_tests: prefers_tests(),
        }
    }
}

impl Portable {
    /// Gets ready for the runner's match, and lays its core out.
    pub fn begin_match(&mut self, runner: &mut Runner) {
        let rules = runner.rules;
        self.limits = Limits {
            read: Window::new(rules.read_limit, rules.core_size),
            write: Window::new(rules.write_limit, rules.core_size),
            pspace: rules.pspace as usize,
        };
        self.folded.clear();
        let kinds = runner.kinds.as_slice().iter();
        self.folded.extend(kinds.map(|kind| kind.folded()));

        // All that the hills do not play shares one form, so that it costs the hills nothing.
        let packing = match runner.has_limits() || runner.recording.counts_activity {
            true => Packing::Wide,
            false => Packing::of_core(rules.core_size),
        };
        let rank = |number| {
            self.folded
                .get(number)
                .copied()
                .map_or(common::RARE, common::rank)
        };
        let tags = |number| [number as u16, rank(number).into()];
        runner
            .core
            .lay_out(rules.core_size, packing, self.folded.len(), tags);
    }
}

impl Executor for Portable {
    fn longest_run(&self) -> u64 {
        SHORT_RUN
    }

    unsafe fn run(&self, steps: usize, core: &mut Core, queues: &mut Queues) -> usize {
        let (words, size) = (core.as_mut_ptr(), core.size());
        let game = turns::Match {
            limits: &self.limits,
            folded: &self.folded,
        };
        let is_duel = queues.warriors() == 2 && steps >= 2;
        // SAFETY: the caller gives the invariants, and the core has the packing that its form expects.
        unsafe {
            match core.packing() {
                Packing::Narrow if is_duel && MAY_PREFER_TESTS && self.prefers_tests => {
                    turns::duel::<true>(&game, Cells { words, size }, queues, steps / 2)
                }
                Packing::Narrow if is_duel => {
                    turns::duel::<false>(&game, Cells { words, size }, queues, steps / 2)
                }
                Packing::Narrow => turns::any::<false>(&game, Cells { words, size }, queues, steps),
                Packing::Wide => turns::any::<true>(&game, Cells { words, size }, queues, steps),
            }
        }
    }
}

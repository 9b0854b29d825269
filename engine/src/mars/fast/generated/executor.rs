//! The executor that runs generated code.
//!
//! With trees, a cell's tags are its kind's rank in each warrior's tree. For threaded code they are the
//! kind's number, and its handlers' place in the library.

use super::action::Action;
use super::emit;
use super::isa::Masm;
use super::library::{self, Library};
use super::masm::MacroAssembler;
use super::system::Pages;
use super::target::{Frame, Role, Seating, Target};
use super::tree::Tree;
use crate::mars::fast::core::{Core, SENTINELS};
use crate::mars::fast::queues::{Queues, SLOT};
use crate::mars::fast::runner::{Executor, Runner, SHORT_RUN};

/// With more kinds, a branch might not reach its label, nor a comparison hold a rank.
const MOST_KINDS: usize = 1024;

#[derive(Default)]
pub(super) struct Generated {
    /// What the library was made for.
    target: Target,
    library: Library,
    /// The code of this duel, unless the library plays it.
    own_code: Option<Pages>,
}

impl Generated {
    /// Whether it can play the runner's match.
    pub fn fits(runner: &Runner) -> bool {
        runner.kinds.as_slice().len() <= MOST_KINDS
    }

    /// Takes the rules and the seats of the runner's match, and gives whether they are new.
    pub fn adopt(&mut self, runner: &Runner) -> bool {
        let is_new = self.target != Target::of(runner);
        if is_new {
            self.target = Target::of(runner);
            self.library = Library::default();
        }
        is_new
    }

    /// Lays the runner's core out for the library's handlers, and gives whether the system allowed that.
    ///
    /// # Panics
    /// Unless the match [fits](Self::fits), and was [adopted](Self::adopt).
    pub fn link(&mut self, runner: &mut Runner) -> bool {
        assert!(Self::fits(runner) && self.target == Target::of(runner));
        let kinds = runner.kinds.as_slice();
        if self.library.stock(&self.target, kinds).is_none() {
            return false;
        }
        self.own_code = None;
        let tags = |number| {
            [
                number as u16,
                self.library.place(Action::numbered(number, kinds)),
            ]
        };
        runner
            .core
            .lay_out(self.target.size, self.target.packing(), kinds.len(), tags);
        true
    }

    /// As [`Self::link`], for a duel, with code made from its samples so far.
    pub fn compile(&mut self, runner: &mut Runner) -> bool {
        assert!(Self::fits(runner) && self.target == Target::of(runner));
        assert!(self.target.seating == Seating::Duel);
        let tree =
            |seat: usize| Tree::new(&runner.kinds, &runner.samples[seat], &runner.programs[seat]);
        let trees = [tree(0), tree(1)];
        let code = emit::with_trees(&self.target, &trees);
        self.own_code = code.and_then(|code| Pages::new(code.len(), &[(0, code)]));
        if self.own_code.is_none() {
            return false;
        }

        let tags = |number| trees.each_ref().map(|tree| tree.ranks[number]);
        let kinds = runner.kinds.as_slice().len();
        runner
            .core
            .lay_out(self.target.size, self.target.packing(), kinds, tags);
        true
    }
}

impl Executor for Generated {
    fn longest_run(&self) -> u64 {
        // The queues need room for a whole run, which is worth its memory only to the fastest code.
        if self.target.is_plain() {
            16384
        } else {
            SHORT_RUN
        }
    }

    unsafe fn run(&self, steps: usize, core: &mut Core, queues: &mut Queues) -> usize {
        let (role, lane) = match (queues.warriors(), self.target.seating) {
            (1, _) => (Role::Alone, 0),
            (_, Seating::Melee) => (Role::First, queues.turn),
            _ => ([Role::First, Role::Second][queues.turn], 0),
        };
        let waiting = &queues.slots[queues.head..];
        let mut pcs = [0; 2];
        pcs[role.next().index()] = waiting[1] as usize;
        pcs[role.index()] = waiting[0] as usize;
        // The code looks for the stop only after a whole pair. To end after the first of one, it sends
        // the second to the last sentinel.
        if role == Role::First && steps == 1 {
            pcs[1] = core.size() + SENTINELS - 1;
        }
        let steps = match role {
            Role::First => steps.max(2) / 2 * 2,
            Role::Second => steps.div_ceil(2) * 2 - 1,
            Role::Alone => steps,
        };

        let pages = self
            .own_code
            .as_ref()
            .unwrap_or_else(|| self.library.pages());
        let mut origins = [pages.start(); 2];
        for role in [role, role.next()] {
            origins[role.index()] = pages
                .start()
                .wrapping_add(library::origin(&self.target, role));
        }
        let head = queues.slots.as_mut_ptr().wrapping_add(queues.head);
        let frame = Frame {
            core: core.as_mut_ptr(),
            head,
            stop: head.wrapping_add(steps),
            full_reach: queues.lanes[0].full_reach,
            lane: queues.lanes.as_mut_ptr().wrapping_add(lane),
            role: role as usize,
            pcs,
            origins,
        };
        pages.prepare();
        // SAFETY: `emit` starts the code with its entry. The code keeps the invariants, and touches only
        // the core, the lanes, the room in the queues, and each warrior's private memory.
        let end = unsafe { Masm::call(pages.start(), &frame) };
        (end - head.addr()) / SLOT
    }
}

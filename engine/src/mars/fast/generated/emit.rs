//! The code of a match: its entry and exits, how it finds each handler, and what ends a turn.

use super::action::Action;
use super::instruction::Handler;
use super::isa::Masm;
use super::masm::Condition::{AtLeast, Equal, NotEqual};
use super::masm::{ALIGNMENT, Buffer, Label, MacroAssembler, Reg};
use super::target::{Role, Target};
use super::tree::{Shape, Tree};

/// Gives a function that takes a frame, at offset 0. A role follows the tree with its index.
pub(super) fn with_trees(target: &Target, trees: &[Tree; 2]) -> Option<Vec<u8>> {
    let mut emitter = Emitter::new(target, trees[0].nodes.len() + trees[1].nodes.len());
    let labels = [Role::First, Role::Second, Role::Alone].map(|role| {
        let nodes = trees[role.index()].nodes.iter();
        nodes.map(|_| emitter.masm.label()).collect()
    });
    let forest = Forest { trees, labels };
    emitter.forest = Some(&forest);
    emitter.entry();
    for &role in target.roles() {
        emitter.tree(&forest, role);
    }
    emitter.finish(target.roles())
}

/// Gives a piece of threaded code for each role, and the offset that each action's handler has in all
/// of them. Pieces work together wherever they lie. `with_entry`, the first starts as [`with_trees`]'s
/// code does.
pub(super) fn threaded(
    target: &Target,
    actions: &[Action],
    with_entry: bool,
) -> Option<(Vec<Vec<u8>>, Vec<usize>)> {
    let emitter = |&role| (role, Emitter::new(target, actions.len()));
    let mut emitters: Vec<_> = target.roles().iter().map(emitter).collect();
    if with_entry {
        emitters[0].1.entry();
    }
    let mut offsets = Vec::with_capacity(actions.len());
    for &action in actions {
        let ends = emitters
            .iter_mut()
            .map(|(_, emitter)| emitter.masm.offset());
        let offset = ends.max()?.next_multiple_of(ALIGNMENT);
        offsets.push(offset);
        for (role, emitter) in &mut emitters {
            emitter.masm.pad_to(offset);
            emitter.masm.landing_pad();
            emitter.handler(*role, action, false);
        }
    }
    let finish = |(role, emitter): (Role, Emitter)| emitter.finish(&[role]);
    let pieces: Option<_> = emitters.into_iter().map(finish).collect();
    Some((pieces?, offsets))
}

/// Two trees, and by role and node where each one's code is.
struct Forest<'a> {
    trees: &'a [Tree; 2],
    labels: [Vec<Label>; 3],
}

struct Emitter<'a> {
    masm: Masm,
    target: &'a Target,
    /// Threaded code has none.
    forest: Option<&'a Forest<'a>>,
    /// These leave with the head moved on by 0, 1 and 2 slots.
    exits: [Label; 3],
    /// By index, where a role goes when it has replaced the instruction of the next step.
    reloads: [Label; 2],
}

impl<'a> Emitter<'a> {
    /// Has room for about this many handlers and tests.
    fn new(target: &'a Target, nodes: usize) -> Self {
        let mut masm = Masm::new(*target, Buffer::new(nodes));
        Self {
            exits: [(); 3].map(|()| masm.label()),
            reloads: [(); 2].map(|()| masm.label()),
            masm,
            target,
            forest: None,
        }
    }

    fn entry(&mut self) {
        self.masm.enter();
        for &role in self.target.roles() {
            let other_role = self.masm.label();
            self.masm.compare_constant(Reg::Temp, role as u32);
            self.masm.jump_if(NotEqual, other_role);
            self.masm.advance(-(Masm::lag(role) as i8));
            self.fetch_next(role);
            self.fetch_next(role.next());
            self.dispatch(role, 0);
            self.masm.bind(other_role);
        }
        self.masm.jump(self.exits[0]);
    }

    /// Adds the rare paths of these `roles`, and the exits.
    fn finish(mut self, roles: &[Role]) -> Option<Vec<u8>> {
        for &role in roles.iter().filter(|&&role| role != Role::Alone) {
            self.masm.bind(self.reloads[role.index()]);
            self.fetch_next(role.next());
            self.end_turn(role, false);
        }
        for slots in [2, 1] {
            self.masm.bind(self.exits[slots]);
            self.masm.advance(1);
        }
        self.masm.bind(self.exits[0]);
        self.masm.leave();
        self.masm.finish()
    }

    /// Loads what leads to the handler of a role's next process.
    fn fetch_next(&mut self, role: Role) {
        if self.forest.is_some() {
            return self.masm.fetch_tag(role, role.index());
        }
        self.masm.fetch_tag(role, 1);
        self.masm.find_handler(role);
    }

    /// Lays out a role's tests and handlers, falling through to the likelier side of each test.
    fn tree(&mut self, forest: &Forest, role: Role) {
        const HOT_SHARE: u64 = 200;
        let tree = &forest.trees[role.index()];
        let mut waiting = vec![tree.root()];
        while let Some(node) = waiting.pop() {
            self.masm.bind(forest.labels[role as usize][node]);
            match tree.nodes[node].shape {
                Shape::Fork(likely, rare) => {
                    self.test(forest, role, rare);
                    waiting.extend([rare, likely]);
                }
                Shape::Leaf(action) => {
                    let is_hot =
                        tree.nodes[node].weight * HOT_SHARE > tree.nodes[tree.root()].weight;
                    self.handler(role, action, is_hot);
                    if is_hot {
                        let end = self.masm.offset();
                        self.masm.pad_to(end.next_multiple_of(ALIGNMENT));
                    }
                }
            }
        }
    }

    /// Branches to the node `rare` if the rank of the role's next cell lies below it.
    fn test(&mut self, forest: &Forest, role: Role, rare: usize) {
        let first_rank = forest.trees[role.index()].nodes[rare].first_rank;
        self.masm
            .compare_constant(Reg::Next(role.index()), first_rank.into());
        self.masm
            .jump_if(AtLeast, forest.labels[role as usize][rare]);
    }

    fn handler(&mut self, role: Role, action: Action, is_hot: bool) {
        match action {
            Action::Exit => self.masm.jump(self.exits[Masm::lag(role)]),
            Action::Wrap => {
                let pc = Reg::Pc(role.index());
                self.masm.add_constant(pc, pc, -(self.target.size as i32));
                self.fetch_next(role);
                self.dispatch(role, 0);
            }
            Action::Execute(kind) => {
                let handler = Handler {
                    masm: &mut self.masm,
                    target: self.target,
                    role,
                    dead: self.exits[Masm::lag(role) + 1],
                    reload: self.reloads[role.index()],
                };
                handler.execute(kind);
                self.end_turn(role, is_hot);
            }
        }
    }

    /// Fetches this role's next process a turn early, so that its dispatch resolves at once.
    fn end_turn(&mut self, role: Role, is_hot: bool) {
        self.masm.fetch_process(role);
        self.fetch_next(role);
        if self.target.is_shared(role) {
            self.masm.next_lane();
        }
        if role != Role::First {
            self.masm.compare_head();
            self.masm.jump_if(Equal, self.exits[0]);
        }
        // A hot handler gets its own copy of the first tests, which saves a jump.
        self.dispatch(role.next(), if is_hot { 3 } else { 0 });
    }

    /// Goes to the handler of a role's next instruction.
    fn dispatch(&mut self, role: Role, copied_tests: usize) {
        let Some(forest) = self.forest else {
            return self.masm.jump_to_handler(role);
        };
        let tree = &forest.trees[role.index()];
        let mut node = tree.root();
        for _ in 0..copied_tests {
            if let Shape::Fork(likely, rare) = tree.nodes[node].shape {
                self.test(forest, role, rare);
                node = likely;
            }
        }
        self.masm.jump(forest.labels[role as usize][node]);
    }
}

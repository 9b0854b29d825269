//! The code of a match: its entry and exits, how it finds each handler, and what ends a turn.

use std::mem::offset_of;

use dynasmrt::{DynamicLabel, DynasmApi, DynasmLabelApi};

use super::instruction::Handler;
use super::tree::{Leaf, SENTINELS, Shape, Tree};
use super::x64::{
    COUNT, Code, ColdPath, FRAME, Frame, PC, RANK, SLOT, STACK, STOP, Target, ZERO, rank_offset,
    slot_offset, uses_vectors, x64,
};

/// Hot code starts at a multiple of this many bytes, as the processor fetches it.
pub(super) const ALIGNMENT: usize = 64;
const NOP: u8 = 0x90;
/// `endbr64`, which marks where an indirect jump may land. To other processors it is a `nop`.
const LANDING_PAD: [u8; 4] = [0xf3, 0x0f, 0x1e, 0xfa];

/// Gives a function that takes a [`Frame`], at offset 0.
pub(super) fn with_trees(target: &Target, trees: &[Tree; 2]) -> Option<Vec<u8>> {
    let mut emitter = Emitter::new(target, trees[0].nodes.len() + trees[1].nodes.len());
    let labels = trees.each_ref().map(|tree| {
        let nodes = tree.nodes.iter();
        nodes.map(|_| emitter.code.new_dynamic_label()).collect()
    });
    let forest = Forest { trees, labels };
    emitter.forest = Some(&forest);
    emitter.entry();
    emitter.tree(&forest, 0);
    emitter.tree(&forest, 1);
    emitter.finish()
}

/// Gives a piece of threaded code for each seat, and the offset that each leaf's handler has in all
/// of them. Pieces work together wherever they lie. `with_entry`, seat 0's starts as
/// [`with_trees`]'s code does.
pub(super) fn threaded(
    target: &Target,
    leaves: &[Leaf],
    with_entry: bool,
) -> Option<(Vec<Vec<u8>>, Vec<usize>)> {
    let emitter = |_| Emitter::new(target, leaves.len());
    let mut emitters: Vec<_> = (0..target.seats).map(emitter).collect();
    if with_entry {
        emitters[0].entry();
    }
    let mut offsets = Vec::with_capacity(leaves.len());
    for &leaf in leaves {
        let ends = emitters.iter().map(|emitter| emitter.code.offset().0);
        let offset = ends.max()?.next_multiple_of(ALIGNMENT);
        offsets.push(offset);
        for (seat, emitter) in emitters.iter_mut().enumerate() {
            let gap = offset - emitter.code.offset().0;
            emitter.code.extend(std::iter::repeat_n(NOP, gap));
            emitter.code.extend(LANDING_PAD);
            emitter.leaf(seat, leaf, false);
        }
    }
    let pieces: Option<_> = emitters.into_iter().map(Emitter::finish).collect();
    Some((pieces?, offsets))
}

/// Both warriors' trees, and by seat and node where each one's code is.
struct Forest<'a> {
    trees: &'a [Tree; 2],
    labels: [Vec<DynamicLabel>; 2],
}

struct Emitter<'a> {
    code: Code,
    target: &'a Target,
    /// Threaded code has none.
    forest: Option<&'a Forest<'a>>,
    /// These leave with the head moved on by 0, 1 and 2 slots.
    exits: [DynamicLabel; 3],
    /// Where a seat goes when it has overwritten the other's next instruction.
    reloads: [DynamicLabel; 2],
    cold_paths: Vec<ColdPath>,
}

impl<'a> Emitter<'a> {
    /// Has room for about this many handlers and tests.
    fn new(target: &'a Target, nodes: usize) -> Self {
        let mut code = Code::new_with_capacity(0, 128 * nodes, 0, 0, 4 * nodes, 0, 6 * nodes);
        Self {
            exits: [(); 3].map(|()| code.new_dynamic_label()),
            reloads: [(); 2].map(|()| code.new_dynamic_label()),
            code,
            target,
            forest: None,
            cold_paths: Vec::new(),
        }
    }

    fn entry(&mut self) {
        let counts = offset_of!(Frame, counts) as i32;
        let pcs = offset_of!(Frame, pcs) as i32;
        self.code.extend(LANDING_PAD);
        x64!(self.code
            ; push rbx; push rbp; push r12; push r13; push r14; push r15
            ; sub rsp, STACK
            ; mov [rsp + FRAME], rdi
            ; mov rsi, rdi
            ; mov rax, [rsi + offset_of!(Frame, stop) as i32]
            ; mov [rsp + STOP], rax
            ; mov DWORD [rsp + ZERO], 0
            ; mov core, [rsi + offset_of!(Frame, core) as i32]
            ; mov head, [rsi + offset_of!(Frame, head) as i32]
        );
        if uses_vectors(&self.target.rules) {
            x64!(self.code; mov eax, self.target.rules.core_size as i32 * 0x1_0001; vmovd xmm7, eax);
        }
        for seat in 0..self.target.seats {
            x64!(self.code
                ; mov Rq(COUNT[seat]), [rsi + counts + 8 * seat as i32]
                ; mov Rq(PC[seat]), [rsi + pcs + 8 * seat as i32]
            );
            self.fetch_rank(seat);
        }
        let second = self.code.new_dynamic_label();
        x64!(self.code; cmp QWORD [rsi + offset_of!(Frame, first) as i32], 0; jne =>second);
        self.dispatch(0, 0);
        x64!(self.code; =>second);
        self.dispatch(1, 0);
    }

    /// Adds the rare paths and the exits.
    fn finish(mut self) -> Option<Vec<u8>> {
        for path in &self.cold_paths {
            x64!(self.code
                ; =>path.start
                ; lea Rd(path.register), [Rq(path.base) + path.offset]
                ; jmp =>path.back
            );
        }
        for (seat, label) in self.reloads.into_iter().enumerate() {
            x64!(self.code; =>label);
            self.fetch_rank(1 - seat);
            self.end_turn(seat, false);
        }
        let counts = offset_of!(Frame, counts) as i32;
        x64!(self.code
            ; =>self.exits[2]; add head, SLOT
            ; =>self.exits[1]; add head, SLOT
            ; =>self.exits[0]
            ; mov rsi, [rsp + FRAME]
            ; mov [rsi + offset_of!(Frame, head) as i32], head
            ; mov [rsi + counts], Rq(COUNT[0])
            ; mov [rsi + counts + 8], Rq(COUNT[1])
            ; add rsp, STACK
            ; pop r15; pop r14; pop r13; pop r12; pop rbp; pop rbx
            ; ret
        );
        self.code.finalize().ok()
    }

    fn fetch_rank(&mut self, seat: usize) {
        let rank = RANK[seat];
        if self.forest.is_some() {
            return x64!(self.code; movzx Rd(rank), WORD [core + Rq(PC[seat]) * 8 + rank_offset(seat)]);
        }
        let origin = 8 * (self.target.rules.core_size as usize + SENTINELS.len() + seat);
        x64!(self.code
            ; movzx Rd(rank), WORD [core + Rq(PC[seat]) * 8 + rank_offset(1)]
            ; shl Rd(rank), ALIGNMENT.ilog2() as i8
            ; add Rq(rank), [core + origin as i32]
        );
    }

    /// Lays out a seat's tests and handlers, falling through to the likelier side of each test.
    fn tree(&mut self, forest: &Forest, seat: usize) {
        const HOT_SHARE: u64 = 200;
        let tree = &forest.trees[seat];
        let mut waiting = vec![tree.root()];
        while let Some(node) = waiting.pop() {
            x64!(self.code; =>forest.labels[seat][node]);
            match tree.nodes[node].shape {
                Shape::Fork(likely, rare) => {
                    self.test(forest, seat, rare);
                    waiting.extend([rare, likely]);
                }
                Shape::Leaf(leaf) => {
                    let is_hot =
                        tree.nodes[node].weight * HOT_SHARE > tree.nodes[tree.root()].weight;
                    self.leaf(seat, leaf, is_hot);
                    if is_hot {
                        self.code.align(ALIGNMENT, NOP);
                    }
                }
            }
        }
    }

    /// Branches to the node `rare` if the rank of the seat's next cell lies below it.
    fn test(&mut self, forest: &Forest, seat: usize, rare: usize) {
        let first_rank = i32::from(forest.trees[seat].nodes[rare].first_rank);
        x64!(self.code; cmp Rd(RANK[seat]), first_rank; jae =>forest.labels[seat][rare]);
    }

    fn leaf(&mut self, seat: usize, leaf: Leaf, is_hot: bool) {
        match leaf {
            Leaf::Exit => x64!(self.code; jmp =>self.exits[seat]),
            Leaf::Wrap => {
                x64!(self.code; sub Rd(PC[seat]), self.target.rules.core_size as i32);
                self.fetch_rank(seat);
                self.dispatch(seat, 0);
            }
            Leaf::Execute(kind) => {
                Handler {
                    code: &mut self.code,
                    cold_paths: &mut self.cold_paths,
                    target: self.target,
                    seat,
                    dead: self.exits[seat + 1],
                    reload: self.reloads[seat],
                }
                .execute(kind);
                self.end_turn(seat, is_hot);
            }
        }
    }

    /// Fetches this seat's next process a turn early, so that its dispatch resolves at once.
    fn end_turn(&mut self, seat: usize, is_hot: bool) {
        let stride = self.target.stride();
        let next_seat = (seat + 1) % self.target.seats;
        x64!(self.code; mov Rd(PC[seat]), [head + stride + slot_offset(seat)]);
        self.fetch_rank(seat);
        if next_seat == 0 {
            x64!(self.code; add head, stride; cmp head, [rsp + STOP]; je =>self.exits[0]);
        }
        // A hot handler gets its own copy of the first tests, which saves a jump.
        self.dispatch(next_seat, if is_hot { 3 } else { 0 });
    }

    /// Goes to the handler of a seat's next instruction.
    fn dispatch(&mut self, seat: usize, copied_tests: usize) {
        let Some(forest) = self.forest else {
            return x64!(self.code; jmp Rq(RANK[seat]));
        };
        let mut node = forest.trees[seat].root();
        for _ in 0..copied_tests {
            if let Shape::Fork(likely, rare) = forest.trees[seat].nodes[node].shape {
                self.test(forest, seat, rare);
                node = likely;
            }
        }
        x64!(self.code; jmp =>forest.labels[seat][node]);
    }
}

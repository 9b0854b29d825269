//! The code of a duel: its entry and exits, each warrior's tree of tests, and what ends a turn.

use std::mem::offset_of;

use dynasmrt::x64::X64Relocation;
use dynasmrt::{DynamicLabel, DynasmApi, DynasmLabelApi, VecAssembler};

use super::Frame;
use super::instruction::Turn;
use super::tree::{Leaf, Shape, Tree};
use crate::mars::Rules;

pub(super) type Code = VecAssembler<X64Relocation>;

/// Assembles x86-64. `core` and `head` are those of the [`Frame`]; `rax` and `rdx` are scratch.
macro_rules! x64 {
    ($code:expr; $($line:tt)*) => {
        dynasmrt::dynasm!($code; .arch x64; .alias core, rdi; .alias head, rbx; $($line)*)
    };
}
pub(super) use x64;

/// Each seat's registers: how many processes it has, the next one, and the rank of that one's cell.
pub(super) const COUNT: [u8; 2] = [8, 9];
pub(super) const PC: [u8; 2] = [10, 11];
pub(super) const RANK: [u8; 2] = [12, 13];

/// What is kept on the stack, as offsets from `rsp`.
const STOP: i32 = 0;
pub(super) const FRAME: i32 = 8;
pub(super) const ZERO: i32 = 16;
const STACK: i32 = 24;

/// The bytes from one of a seat's slots to its next.
pub(super) const STRIDE: i32 = 4;

/// The rare side of a branch, laid out of the way. It sets `register` to `base + offset`.
pub(super) struct Detour {
    pub start: DynamicLabel,
    pub back: DynamicLabel,
    pub register: u8,
    pub base: u8,
    pub offset: i32,
}

/// Whether cells may be moved in vector registers. Then `xmm7` holds the core size in both fields.
pub(super) fn uses_vectors(rules: &Rules) -> bool {
    // A field that is out by the core size, either way, must not wrap into range.
    3 * rules.core_size <= 1 << 16 && is_x86_feature_detected!("avx")
}

/// The bytes from `head` to a seat's slot.
pub(super) fn slot_offset(seat: usize) -> i32 {
    2 * seat as i32
}

/// The offset in a cell of a seat's rank.
pub(super) fn rank_offset(seat: usize) -> i32 {
    4 + 2 * seat as i32
}

/// Gives a function that takes a [`Frame`], at offset 0.
pub(super) fn emit(rules: &Rules, trees: &[Tree; 2]) -> Option<Vec<u8>> {
    let nodes = trees[0].nodes.len() + trees[1].nodes.len();
    let mut code = Code::new_with_capacity(0, 128 * nodes, 0, 0, 4 * nodes, 0, 6 * nodes);
    let labels = trees.each_ref().map(|tree| {
        tree.nodes
            .iter()
            .map(|_| code.new_dynamic_label())
            .collect()
    });
    let exits = [(); 3].map(|()| code.new_dynamic_label());
    let reloads = [(); 2].map(|()| code.new_dynamic_label());
    let mut emitter = Emitter {
        code,
        rules,
        trees,
        labels,
        exits,
        reloads,
        detours: Vec::new(),
    };
    emitter.entry();
    emitter.subtree(0, trees[0].root());
    emitter.subtree(1, trees[1].root());
    emitter.rare_paths();
    emitter.code.finalize().ok()
}

struct Emitter<'a> {
    code: Code,
    rules: &'a Rules,
    trees: &'a [Tree; 2],
    /// By seat and node.
    labels: [Vec<DynamicLabel>; 2],
    /// These leave with the head moved on by 0, 1 and 2 slots.
    exits: [DynamicLabel; 3],
    /// Where a seat goes when it has overwritten the other's next instruction.
    reloads: [DynamicLabel; 2],
    detours: Vec<Detour>,
}

impl Emitter<'_> {
    fn root(&self, seat: usize) -> DynamicLabel {
        self.labels[seat][self.trees[seat].root()]
    }

    fn entry(&mut self) {
        let [counts, pcs] =
            [offset_of!(Frame, counts), offset_of!(Frame, pcs)].map(|offset| offset as i32);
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
        if uses_vectors(self.rules) {
            x64!(self.code; mov eax, self.rules.core_size as i32 * 0x1_0001; vmovd xmm7, eax);
        }
        for seat in 0..2 {
            x64!(self.code; mov Rq(COUNT[seat]), [rsi + counts + 8 * seat as i32]; mov Rq(PC[seat]), [rsi + pcs + 8 * seat as i32]);
            self.fetch_rank(seat);
        }
        let second = self.root(1);
        x64!(self.code; cmp QWORD [rsi + offset_of!(Frame, first) as i32], 0; jne =>second);
    }

    fn rare_paths(&mut self) {
        for &Detour {
            start,
            back,
            register,
            base,
            offset,
        } in &self.detours
        {
            x64!(self.code; =>start; lea Rd(register), [Rq(base) + offset]; jmp =>back);
        }
        for (seat, label) in self.reloads.into_iter().enumerate() {
            x64!(self.code; =>label);
            self.fetch_rank(1 - seat);
            self.end_turn(seat, false);
        }
        let counts = offset_of!(Frame, counts) as i32;
        x64!(self.code
            ; =>self.exits[2]; add head, 2
            ; =>self.exits[1]; add head, 2
            ; =>self.exits[0]
            ; mov rsi, [rsp + FRAME]
            ; mov [rsi + offset_of!(Frame, head) as i32], head
            ; mov [rsi + counts], Rq(COUNT[0])
            ; mov [rsi + counts + 8], Rq(COUNT[1])
            ; add rsp, STACK
            ; pop r15; pop r14; pop r13; pop r12; pop rbp; pop rbx
            ; ret
        );
    }

    fn fetch_rank(&mut self, seat: usize) {
        x64!(self.code; movzx Rd(RANK[seat]), WORD [core + Rq(PC[seat]) * 8 + rank_offset(seat)]);
    }

    /// Lays out the tests below `node`, falling through to the likelier side of each.
    fn subtree(&mut self, seat: usize, node: usize) {
        const HOT_SHARE: u64 = 200;
        const NOP: u8 = 0x90;
        let mut waiting = vec![node];
        while let Some(node) = waiting.pop() {
            x64!(self.code; =>self.labels[seat][node]);
            match self.trees[seat].nodes[node].shape {
                Shape::Fork(likely, rare) => {
                    self.test(seat, rare);
                    waiting.extend([rare, likely]);
                }
                Shape::Leaf(leaf) => {
                    let tree = &self.trees[seat];
                    let is_hot =
                        tree.nodes[node].weight * HOT_SHARE > tree.nodes[tree.root()].weight;
                    self.leaf(seat, leaf, is_hot);
                    if is_hot {
                        self.code.align(32, NOP);
                    }
                }
            }
        }
    }

    fn test(&mut self, seat: usize, rare: usize) {
        x64!(self.code; cmp Rd(RANK[seat]), i32::from(self.trees[seat].nodes[rare].first_rank); jae =>self.labels[seat][rare]);
    }

    fn leaf(&mut self, seat: usize, leaf: Leaf, is_hot: bool) {
        match leaf {
            Leaf::Exit => x64!(self.code; jmp =>self.exits[seat]),
            Leaf::Wrap => {
                x64!(self.code; sub Rd(PC[seat]), self.rules.core_size as i32);
                self.fetch_rank(seat);
                let root = self.root(seat);
                x64!(self.code; jmp =>root);
            }
            Leaf::Execute(kind) => {
                Turn {
                    code: &mut self.code,
                    detours: &mut self.detours,
                    rules: self.rules,
                    seat,
                    dead: self.exits[seat + 1],
                    reload: self.reloads[seat],
                }
                .execute(kind);
                self.end_turn(seat, is_hot);
            }
        }
    }

    /// Fetches this seat's next process a turn early, so that its tests resolve at once.
    fn end_turn(&mut self, seat: usize, is_hot: bool) {
        x64!(self.code; movzx Rd(PC[seat]), WORD [head + STRIDE + slot_offset(seat)]);
        self.fetch_rank(seat);
        if seat == 1 {
            x64!(self.code; add head, STRIDE; cmp head, [rsp + STOP]; je =>self.exits[0]);
        }
        let mut node = self.trees[1 - seat].root();
        // A hot handler gets its own copy of the first tests, which saves a jump.
        for _ in 0..if is_hot { 3 } else { 0 } {
            if let Shape::Fork(likely, rare) = self.trees[1 - seat].nodes[node].shape {
                self.test(1 - seat, rare);
                node = likely;
            }
        }
        x64!(self.code; jmp =>self.labels[1 - seat][node]);
    }
}

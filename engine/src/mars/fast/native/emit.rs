//! The code of a duel: its entry and exits, each warrior's tree of tests, and what ends a turn.

use std::mem::offset_of;

use dynasmrt::{DynamicLabel, DynasmApi, DynasmLabelApi};

use super::instruction::Handler;
use super::tree::{Leaf, Shape, Tree};
use super::x64::{
    COUNT, Code, ColdPath, FRAME, Frame, PC, RANK, STACK, STOP, STRIDE, ZERO, rank_offset,
    slot_offset, uses_vectors, x64,
};
use crate::mars::Rules;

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
        cold_paths: Vec::new(),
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
    cold_paths: Vec<ColdPath>,
}

impl Emitter<'_> {
    fn root(&self, seat: usize) -> DynamicLabel {
        self.labels[seat][self.trees[seat].root()]
    }

    fn entry(&mut self) {
        let counts = offset_of!(Frame, counts) as i32;
        let pcs = offset_of!(Frame, pcs) as i32;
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
            x64!(self.code
                ; mov Rq(COUNT[seat]), [rsi + counts + 8 * seat as i32]
                ; mov Rq(PC[seat]), [rsi + pcs + 8 * seat as i32]
            );
            self.fetch_rank(seat);
        }
        let second = self.root(1);
        x64!(self.code; cmp QWORD [rsi + offset_of!(Frame, first) as i32], 0; jne =>second);
    }

    fn rare_paths(&mut self) {
        for &ColdPath {
            start,
            back,
            register,
            base,
            offset,
        } in &self.cold_paths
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

    /// Branches to the node `rare` if the rank of the seat's next cell lies below it.
    fn test(&mut self, seat: usize, rare: usize) {
        let first_rank = i32::from(self.trees[seat].nodes[rare].first_rank);
        x64!(self.code; cmp Rd(RANK[seat]), first_rank; jae =>self.labels[seat][rare]);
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
                Handler {
                    code: &mut self.code,
                    cold_paths: &mut self.cold_paths,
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
        let copied_tests = if is_hot { 3 } else { 0 };
        for _ in 0..copied_tests {
            if let Shape::Fork(likely, rare) = self.trees[1 - seat].nodes[node].shape {
                self.test(1 - seat, rare);
                node = likely;
            }
        }
        x64!(self.code; jmp =>self.labels[1 - seat][node]);
    }
}

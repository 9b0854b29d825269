//! One warrior's dispatch: a Huffman tree over the kinds that it executes.
//!
//! Some processors predict conditional branches far better than indirect jumps. Kinds are ranked in the
//! order of the leaves, so each test is one comparison of a rank.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::action::Action;
use crate::mars::fast::cell::Cell;
use crate::mars::fast::kind::{Kind, Kinds};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Shape {
    Leaf(Action),
    /// The likelier side, which has the lower ranks, and the other.
    Fork(usize, usize),
}

pub(super) struct Node {
    pub shape: Shape,
    pub weight: u64,
    /// The ranks below it, which are consecutive.
    pub first_rank: u16,
    rank_count: u16,
}

impl Node {
    fn leaf(action: Action, weight: u64, rank_count: u16) -> Self {
        Self {
            shape: Shape::Leaf(action),
            weight,
            first_rank: 0,
            rank_count,
        }
    }
}

pub(super) struct Tree {
    /// Children come before their parents, so the root is last.
    pub nodes: Vec<Node>,
    /// By the number of the kind, and then by sentinel.
    pub ranks: Vec<u16>,
}

impl Tree {
    /// `samples` count the kinds that the warrior with this `code` has been seen to execute.
    pub fn new(kinds: &Kinds, samples: &[u32], code: &[Cell]) -> Self {
        let mut weights = vec![1; kinds.as_slice().len()];
        for (weight, &count) in weights.iter_mut().zip(samples) {
            *weight += 64 * u64::from(count);
        }
        // Until there are samples, a warrior is taken to run its own code.
        for cell in code {
            weights[usize::from(cell.kind)] |= 16;
        }

        let sentinels = [
            Node::leaf(Action::Wrap, 8, 1),
            Node::leaf(Action::Exit, 1, 1),
        ];
        let mut tree = Self {
            nodes: sentinels.into(),
            ranks: Vec::new(),
        };
        let mut places = Vec::with_capacity(weights.len());
        for (kind, weight) in kinds.as_slice().iter().zip(weights) {
            places.push(tree.add_kind(kind.folded(), weight));
        }
        places.extend(Action::OF_SENTINELS.map(|action| (usize::from(action == Action::Exit), 0)));
        tree.join_leaves();
        tree.number_ranks();
        for (leaf, offset) in places {
            tree.ranks.push(tree.nodes[leaf].first_rank + offset);
        }
        tree
    }

    /// Gives the leaf that executes a folded kind, and the kind's place among those that share it.
    fn add_kind(&mut self, folded: Kind, weight: u64) -> (usize, u16) {
        let shape = Shape::Leaf(Action::Execute(folded));
        let found = self.nodes.iter().position(|node| node.shape == shape);
        let leaf = found.unwrap_or(self.nodes.len());
        if found.is_none() {
            self.nodes.push(Node::leaf(Action::Execute(folded), 0, 0));
        }
        let node = &mut self.nodes[leaf];
        node.weight += weight;
        node.rank_count += 1;
        (leaf, node.rank_count - 1)
    }

    /// Huffman's step: joins the two lightest roots, until only one is left.
    fn join_leaves(&mut self) {
        let mut roots = BinaryHeap::new();
        for (index, node) in self.nodes.iter().enumerate() {
            roots.push(Reverse((node.weight, index)));
        }
        while let Some(Reverse((_, rare))) = roots.pop()
            && let Some(Reverse((_, likely))) = roots.pop()
        {
            let fork = Node {
                shape: Shape::Fork(likely, rare),
                weight: self.nodes[rare].weight + self.nodes[likely].weight,
                first_rank: 0,
                rank_count: self.nodes[rare].rank_count + self.nodes[likely].rank_count,
            };
            roots.push(Reverse((fork.weight, self.nodes.len())));
            self.nodes.push(fork);
        }
    }

    /// From the root down, gives the likelier side of each fork the lower ranks.
    fn number_ranks(&mut self) {
        for index in (0..self.nodes.len()).rev() {
            if let Shape::Fork(likely, rare) = self.nodes[index].shape {
                let first_rank = self.nodes[index].first_rank;
                self.nodes[likely].first_rank = first_rank;
                self.nodes[rare].first_rank = first_rank + self.nodes[likely].rank_count;
            }
        }
    }

    pub fn root(&self) -> usize {
        self.nodes.len() - 1
    }
}

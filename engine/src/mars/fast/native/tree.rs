//! One warrior's dispatch: a Huffman tree over the kinds that it executes.
//!
//! Processors predict conditional branches far better than indirect jumps. Kinds are ranked in the
//! order of the leaves, so each test is one comparison of a rank.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::mars::fast::cell::Cell;
use crate::mars::fast::kind::{Kind, Kinds};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Leaf {
    /// All kinds that fold to this one.
    Execute(Kind),
    Wrap,
    Exit,
}

#[derive(Clone, Copy)]
pub(super) enum Shape {
    Leaf(Leaf),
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

pub(super) struct Tree {
    /// Children come before their parents, so the root is last.
    pub nodes: Vec<Node>,
    /// By the number of the kind.
    pub ranks: Vec<u16>,
}

impl Tree {
    /// `samples` count the kinds that the warrior with this `code` has been seen to execute.
    pub fn new(kinds: &Kinds, samples: &[u32], code: &[Cell]) -> Self {
        // Until there are samples, a warrior is taken to run its own code.
        let mut weights: Vec<_> = samples
            .iter()
            .map(|&count| 1 + 64 * u64::from(count))
            .collect();
        code.iter()
            .for_each(|cell| weights[usize::from(cell.kind)] |= 16);

        let leaf = |leaf, weight, rank_count| Node {
            shape: Shape::Leaf(leaf),
            weight,
            first_rank: 0,
            rank_count,
        };
        let mut nodes = vec![leaf(Leaf::Wrap, 8, 1), leaf(Leaf::Exit, 1, 1)];
        let mut places = Vec::with_capacity(weights.len());
        for (kind, weight) in kinds.as_slice().iter().zip(weights) {
            let folded = Leaf::Execute(kind.folded());
            let index = nodes
                .iter()
                .position(|node| matches!(node.shape, Shape::Leaf(its) if its == folded))
                .unwrap_or_else(|| {
                    nodes.push(leaf(folded, 0, 0));
                    nodes.len() - 1
                });
            places.push((index, nodes[index].rank_count));
            nodes[index].weight += weight;
            nodes[index].rank_count += 1;
        }

        let mut roots: BinaryHeap<_> = nodes
            .iter()
            .enumerate()
            .map(|(index, node)| Reverse((node.weight, index)))
            .collect();
        while let (Some(Reverse((_, rare))), Some(Reverse((_, likely)))) =
            (roots.pop(), roots.pop())
        {
            let (weight, rank_count) = (
                nodes[rare].weight + nodes[likely].weight,
                nodes[rare].rank_count + nodes[likely].rank_count,
            );
            roots.push(Reverse((weight, nodes.len())));
            nodes.push(Node {
                shape: Shape::Fork(likely, rare),
                weight,
                first_rank: 0,
                rank_count,
            });
        }
        for index in (0..nodes.len()).rev() {
            if let Node {
                shape: Shape::Fork(likely, rare),
                first_rank,
                ..
            } = nodes[index]
            {
                nodes[likely].first_rank = first_rank;
                nodes[rare].first_rank = first_rank + nodes[likely].rank_count;
            }
        }
        Self {
            ranks: places
                .into_iter()
                .map(|(index, offset)| nodes[index].first_rank + offset)
                .collect(),
            nodes,
        }
    }

    pub fn root(&self) -> usize {
        self.nodes.len() - 1
    }

    /// The rank of a sentinel.
    pub fn rank_of(&self, sentinel: Leaf) -> u16 {
        self.nodes[usize::from(sentinel == Leaf::Exit)].first_rank
    }
}

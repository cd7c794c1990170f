//! Spreads a mark along edges: from a use to what it needs, or from a value to what it affects.

use super::{Shader, Value};

/// A value of the shader, or something else that can be marked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Node(u32);

impl From<Value> for Node {
    fn from(value: Value) -> Self {
        Self(value.0)
    }
}

const NO_EDGE: u32 = u32::MAX;

pub(crate) struct Graph {
    marked: Vec<bool>,
    /// For each node, its newest edge.
    first: Vec<u32>,
    /// For each edge, where it leads and the next edge of the same node.
    edges: Vec<(Node, u32)>,
    pending: Vec<Node>,
}

impl Graph {
    pub fn new(shader: &Shader) -> Self {
        Self {
            marked: vec![false; shader.values()],
            first: vec![NO_EDGE; shader.values()],
            edges: Vec::new(),
            pending: Vec::new(),
        }
    }

    pub fn node(&mut self) -> Node {
        self.marked.push(false);
        self.first.push(NO_EDGE);
        Node(self.marked.len() as u32 - 1)
    }

    /// Whenever `from` is marked, now or later, so is `to`.
    pub fn edge(&mut self, from: impl Into<Node>, to: impl Into<Node>) {
        let from = from.into();
        if self.is_marked(from) {
            return self.mark(to);
        }
        let newest = self.edges.len() as u32;
        let next = std::mem::replace(&mut self.first[from.0 as usize], newest);
        self.edges.push((to.into(), next));
    }

    /// An edge from each value of one list to its partner in the other.
    pub fn edges(&mut self, from: &[Value], to: &[Value]) {
        for (&from, &to) in from.iter().zip(to) {
            self.edge(from, to);
        }
    }

    pub fn mark(&mut self, node: impl Into<Node>) {
        self.pending.push(node.into());
        while let Some(Node(index)) = self.pending.pop() {
            if std::mem::replace(&mut self.marked[index as usize], true) {
                continue;
            }
            let mut edge = self.first[index as usize];
            while let Some(&(to, next)) = self.edges.get(edge as usize) {
                self.pending.push(to);
                edge = next;
            }
        }
    }

    pub fn is_marked(&self, node: impl Into<Node>) -> bool {
        self.marked[node.into().0 as usize]
    }
}

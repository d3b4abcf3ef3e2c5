//! Horton's candidates for a shortest cycle basis: an edge, closed by two shortest paths to a root.

use linalg_core::checks::check_memory;

use crate::Error;

/// Two items, and the size of the entry that links them.
type Edge = (usize, usize, f64);

pub(super) struct Graph {
    edges: Vec<Edge>,
    /// A breadth-first tree from each item. Other components' items are `None`.
    trees: Vec<Vec<Option<Node>>>,
}

#[derive(Clone, Copy)]
struct Node {
    parent: usize,
    edge: usize,
    depth: usize,
    /// The root's child under which it hangs.
    branch: usize,
    /// The least entry on the way to the root.
    weakest: f64,
}

impl Graph {
    pub(super) fn new(items: usize, edges: Vec<Edge>) -> Result<Self, Error> {
        check_memory(items, 6 * items + 4 * edges.len(), "learn the low-rank kind")?;
        let mut neighbours = vec![Vec::new(); items];
        for (edge, &(i, j, size)) in edges.iter().enumerate() {
            neighbours[i].push((j, edge, size));
            neighbours[j].push((i, edge, size));
        }
        let tree = |root: usize| {
            let mut nodes = vec![None; items];
            let top =
                Node { parent: root, edge: 0, depth: 0, branch: root, weakest: f64::INFINITY };
            nodes[root] = Some(top);
            let mut queue = std::collections::VecDeque::from([(root, top)]);
            while let Some((parent, above)) = queue.pop_front() {
                for &(item, edge, size) in &neighbours[parent] {
                    if nodes[item].is_none() {
                        let branch = if parent == root { item } else { above.branch };
                        let weakest = above.weakest.min(size);
                        let node = Node { parent, edge, depth: above.depth + 1, branch, weakest };
                        nodes[item] = Some(node);
                        queue.push_back((item, node));
                    }
                }
            }
            nodes
        };
        Ok(Self { trees: (0..items).map(tree).collect(), edges })
    }

    pub(super) fn edges(&self) -> &[Edge] {
        &self.edges
    }

    /// The size of a cycle basis.
    pub(super) fn independent_cycles(&self) -> usize {
        let is_joined_to_earlier =
            |&item: &usize| self.trees[item][..item].iter().any(Option::is_some);
        self.edges.len() - (0..self.trees.len()).filter(is_joined_to_earlier).count()
    }

    /// Each candidate's items in order, and its edges. The shortest come first, so those that are
    /// independent of the earlier have no chord; among equals, the one whose sign is the clearest.
    pub(super) fn cycles(&self) -> impl Iterator<Item = (Vec<usize>, Vec<usize>)> {
        let mut candidates = Vec::new();
        for (root, tree) in self.trees.iter().enumerate() {
            for (edge, &(i, j, size)) in self.edges.iter().enumerate() {
                let (Some(left), Some(right)) = (tree[i], tree[j]) else { continue };
                if left.branch != right.branch && i != root && j != root {
                    let weakest = size.min(left.weakest).min(right.weakest);
                    candidates.push((left.depth + right.depth, weakest, root, edge));
                }
            }
        }
        candidates.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
        candidates.into_iter().map(move |(_, _, root, edge)| {
            let climb = |from: usize| {
                let at = move |item: usize| {
                    Some((item, self.trees[root][item].filter(|_| item != root)?))
                };
                std::iter::successors(at(from), move |(_, node)| at(node.parent))
                    .map(|(item, node)| (item, node.edge))
            };
            let (i, j, _) = self.edges[edge];
            let mut steps: Vec<_> = climb(i).chain([(root, edge)]).collect();
            steps.reverse();
            steps.into_iter().chain(climb(j)).unzip()
        })
    }
}

//! From a nearly doubly stochastic matrix to an exactly doubly stochastic one on the same pattern.
//!
//! The lower bounds hold at any such matrix, so this is what makes an unfinished solve safe.

use crate::permanent::blocks::matching;
use crate::permanent::pattern::Pattern;

/// Entries are whole multiples of its inverse, so that sums are exact.
const ONE: i64 = 1 << 44;
const MOST_WAVES: usize = 400;

/// A doubly stochastic matrix near `shares`, whose rows sum to 1; failing that, a permutation.
pub(super) fn doubly_stochastic(pattern: &Pattern, shares: &[f64]) -> Vec<f64> {
    let mut flows: Vec<i64> = shares.iter().map(|share| (share * ONE as f64) as i64).collect();
    if repair(pattern, &mut flows) {
        return flows.into_iter().map(|flow| flow as f64 / ONE as f64).collect();
    }
    let owners = matching(pattern).unwrap_or_default();
    pattern.entries().map(|(_, i, j)| f64::from(owners.get(j) == Some(&i))).collect()
}

/// Moves surplus along shortest paths to the nodes that lack it, in waves, until none is left.
///
/// Rows are nodes from 0, and columns follow. A row passes surplus on by raising an entry, and a
/// column by lowering one.
fn repair(pattern: &Pattern, flows: &mut [i64]) -> bool {
    let (n, (by_column, sources)) = (pattern.ncols, pattern.transposed());
    let mut surplus = [vec![ONE; n], vec![-ONE; n]].concat();
    pattern.entries().for_each(|(at, i, j)| {
        surplus[i] -= flows[at];
        surplus[n + j] += flows[at];
    });
    // Entries too small to carry the surplus are avoided for as long as there are other paths.
    let mut least_flow = ONE / 16;
    for _ in 0..MOST_WAVES {
        let mut queue: Vec<usize> = (0..2 * n).filter(|&node| surplus[node] < 0).collect();
        if queue.is_empty() {
            return true;
        }
        let mut routes = vec![None; 2 * n];
        let mut head = 0;
        while let Some(&node) = queue.get(head) {
            head += 1;
            let mut reach = |from: usize, at: usize| {
                if surplus[from] >= 0 && routes[from].is_none() {
                    routes[from] = Some((node, at));
                    queue.push(from);
                }
            };
            if node < n {
                let usable = pattern.span(node).filter(|&at| flows[at] >= least_flow);
                usable.for_each(|at| reach(n + pattern.columns[at], at));
            } else {
                by_column.span(node - n).for_each(|at| reach(by_column.columns[at], sources[at]));
            }
        }
        if (0..2 * n).any(|node| surplus[node] > 0 && routes[node].is_none()) {
            least_flow = (least_flow / 16).max(1);
        }
        for &node in queue.iter().rev() {
            let Some(route) = routes[node] else { continue };
            let mut pass = |(to, at): (usize, usize), is_route: bool| {
                let wanted = if is_route { i64::MAX } else { (-surplus[to]).max(0) };
                let room = if node < n { i64::MAX } else { flows[at] };
                let moved = surplus[node].min(wanted).min(room);
                flows[at] += if node < n { moved } else { -moved };
                surplus[node] -= moved;
                surplus[to] += moved;
            };
            // Every neighbour in need is served first, or a wave would settle only one of them.
            if node < n {
                pattern.span(node).for_each(|at| pass((n + pattern.columns[at], at), false));
            } else {
                let span = by_column.span(node - n);
                span.for_each(|at| pass((by_column.columns[at], sources[at]), false));
            }
            pass(route, true);
        }
    }
    false
}

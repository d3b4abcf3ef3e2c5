//! Splitting a matrix into blocks whose permanents multiply (Dulmage and Mendelsohn).

use std::borrow::Cow;

use super::Matrix;
use super::pattern::Pattern;

const NONE: usize = usize::MAX;

/// The blocks, or `None` if every term of the permanent has a zero.
///
/// No block has more rows than columns, and each of its entries is in some nonzero term.
pub(super) fn split(matrix: &Matrix) -> Option<Vec<Cow<'_, Matrix>>> {
    let pattern = &matrix.pattern;
    let (rows, columns) = matrix.shape();
    if rows > columns {
        let (transposed, sources) = pattern.transposed();
        let wide = matrix.gather(transposed, &sources);
        return Some(
            split(&wide)?.into_iter().map(|block| Cow::Owned(block.into_owned())).collect(),
        );
    }
    if rows > 0 && pattern.len() == rows * columns {
        return Some(vec![Cow::Borrowed(matrix)]);
    }
    // Unmatched columns belong to one more node, which can stand in for any row.
    let owners: Vec<usize> = matching(pattern)?.into_iter().map(|row| row.min(rows)).collect();
    let (block_of, count) = components(rows + 1, |node, nth| match node < rows {
        true => pattern.row(node).get(nth).map(|&j| owners[j]),
        false => (nth < rows).then_some(nth),
    });
    let mut is_used = vec![false; columns];
    pattern.columns.iter().for_each(|&j| is_used[j] = true);
    let (mut widths, mut renumbered) = (vec![0; count], vec![NONE; columns]);
    for j in (0..columns).filter(|&j| is_used[j]) {
        renumbered[j] = widths[block_of[owners[j]]];
        widths[block_of[owners[j]]] += 1;
    }
    let mut blocks: Vec<_> =
        widths.into_iter().map(|width| (Pattern::new(width, width), Vec::new())).collect();
    for i in 0..rows {
        let (block, sources) = &mut blocks[block_of[i]];
        for (at, &j) in pattern.span(i).zip(pattern.row(i)) {
            if block_of[owners[j]] == block_of[i] {
                block.columns.push(renumbered[j]);
                sources.push(at);
            }
        }
        block.end_row();
    }
    blocks.retain(|(block, _)| block.nrows() > 0);
    Some(blocks.into_iter().map(|(block, at)| Cow::Owned(matrix.gather(block, &at))).collect())
}

/// The row of each column in a matching that covers every row, by Hopcroft and Karp's phases.
pub(super) fn matching(pattern: &Pattern) -> Option<Vec<usize>> {
    let rows = pattern.nrows();
    let mut owners = vec![NONE; pattern.ncols];
    let mut free: Vec<usize> = (0..rows).collect();
    while !free.is_empty() {
        let (mut depths, mut queue, mut head) = (vec![NONE; rows], free.clone(), 0);
        free.iter().for_each(|&i| depths[i] = 0);
        while let Some(&i) = queue.get(head) {
            head += 1;
            for owner in pattern.row(i).iter().map(|&j| owners[j]) {
                if depths.get(owner) == Some(&NONE) {
                    depths[owner] = depths[i] + 1;
                    queue.push(owner);
                }
            }
        }
        let (before, mut tried, mut path) = (free.len(), vec![0; rows], Vec::new());
        free.retain(|&root| {
            path.clear();
            path.push(root);
            while let Some(&i) = path.last() {
                let Some(&j) = pattern.row(i).get(tried[i]) else {
                    path.pop();
                    continue;
                };
                tried[i] += 1;
                if owners[j] == NONE {
                    path.iter().for_each(|&i| owners[pattern.row(i)[tried[i] - 1]] = i);
                    return false;
                } else if depths[owners[j]] == depths[i] + 1 {
                    path.push(owners[j]);
                }
            }
            true
        });
        if free.len() == before {
            return None;
        }
    }
    Some(owners)
}

/// Each node's strongly connected component, and their number, by Tarjan's search.
fn components(
    nodes: usize,
    successor: impl Fn(usize, usize) -> Option<usize>,
) -> (Vec<usize>, usize) {
    let [mut index, mut low, mut component] = [(); 3].map(|()| vec![NONE; nodes]);
    let (mut open, mut path, mut seen, mut count) = (Vec::new(), Vec::new(), 0, 0);
    for root in 0..nodes {
        path.extend((index[root] == NONE).then_some((root, 0)));
        while let Some((node, nth)) = path.pop() {
            if index[node] == NONE {
                (index[node], low[node]) = (seen, seen);
                seen += 1;
                open.push(node);
            }
            match successor(node, nth) {
                Some(next) if index[next] == NONE => path.extend([(node, nth), (next, 0)]),
                Some(next) => {
                    if component[next] == NONE {
                        low[node] = low[node].min(low[next]);
                    }
                    path.push((node, nth + 1));
                }
                None if low[node] == index[node] => {
                    while let Some(member) = open.pop_if(|member| index[*member] >= index[node]) {
                        component[member] = count;
                    }
                    count += 1;
                }
                None => {}
            }
        }
    }
    (component, count)
}

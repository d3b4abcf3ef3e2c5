//! An order of the columns that keeps few rows open: met already, and still to be met again.

use crate::permanent::pattern::Pattern;

/// A state is a set of open rows, in one word.
const SLOTS: usize = 64;

pub(super) struct Schedule {
    pub(super) steps: Vec<Step>,
    /// Bounds on the products in all, and on the states at any one time.
    pub(super) products: f64,
    pub(super) states: f64,
}

/// The visit to one column.
pub(super) struct Step {
    /// Each entry's position, and the bit of its row.
    pub(super) entries: Vec<(usize, u64)>,
    /// The bits of the rows that end here.
    pub(super) closing: u64,
    /// The fewest open rows that must be taken afterwards, for the later columns to suffice.
    pub(super) least_taken: u32,
}

impl Schedule {
    /// The cheaper of the given order and a greedy one, unless both open too many rows.
    pub(super) fn new(pattern: &Pattern) -> Option<Self> {
        let (by_column, sources) = pattern.transposed();
        if by_column.spans().any(|span| span.len() > SLOTS) {
            return None;
        }
        let plan = |order: Vec<usize>| Self::in_order(pattern, &by_column, &sources, order);
        let given = plan((0..pattern.ncols).collect());
        if given.as_ref().is_some_and(|given| given.states <= 64.0) {
            return given;
        }
        let greedy = greedy_order(pattern, &by_column).and_then(plan);
        given.into_iter().chain(greedy).min_by(|a, b| a.products.total_cmp(&b.products))
    }

    fn in_order(
        pattern: &Pattern,
        by_column: &Pattern,
        sources: &[usize],
        order: Vec<usize>,
    ) -> Option<Self> {
        let spare = pattern.ncols - pattern.nrows();
        let mut left: Vec<usize> = pattern.spans().map(|span| span.len()).collect();
        let (mut bits, mut open, mut closed) = (vec![0_u64; left.len()], 0_u64, 0);
        let mut schedule = Self { steps: Vec::new(), products: 0.0, states: 1.0 };
        let mut states = 1.0;
        for (visited, j) in (1_usize..).zip(order) {
            let (mut entries, mut closing) = (Vec::with_capacity(by_column.row(j).len()), 0);
            for (at, &i) in by_column.span(j).zip(by_column.row(j)) {
                if bits[i] == 0 {
                    bits[i] = 1_u64.checked_shl(open.trailing_ones())?;
                    open |= bits[i];
                }
                left[i] -= 1;
                closing |= if left[i] == 0 { bits[i] } else { 0 };
                entries.push((sources[at], bits[i]));
            }
            open &= !closing;
            closed += closing.count_ones() as usize;
            let most_taken = visited.saturating_sub(closed);
            let least_taken = most_taken.saturating_sub(spare);
            let choices = (entries.len() + usize::from(spare > 0)) as f64;
            schedule.products += states * choices;
            states =
                subsets(open.count_ones() as usize, least_taken, most_taken).min(states * choices);
            schedule.states = schedule.states.max(states);
            schedule.steps.push(Step { entries, closing, least_taken: least_taken as u32 });
        }
        Some(schedule)
    }
}

/// The number of subsets of `items` with a size from `least` to `most`.
fn subsets(items: usize, least: usize, most: usize) -> f64 {
    let (mut binomial, mut total) = (1.0, 0.0);
    for size in 0..=most.min(items) {
        total += if size >= least { binomial } else { 0.0 };
        binomial *= (items - size) as f64 / (size + 1) as f64;
    }
    total
}

/// Visits next the column, among those of the open rows, that leaves the fewest open.
fn greedy_order(pattern: &Pattern, by_column: &Pattern) -> Option<Vec<usize>> {
    /// The oldest candidates are enough to choose from, and keep the search linear.
    const WINDOW: usize = 256;
    let mut left: Vec<usize> = pattern.spans().map(|span| span.len()).collect();
    let mut growth: Vec<isize> = by_column.spans().map(|span| span.len() as isize).collect();
    let mut starts: Vec<usize> = (0..pattern.ncols).collect();
    starts.sort_by_key(|&j| growth[j]);
    let (mut starts, mut is_listed) = (starts.into_iter(), vec![false; pattern.ncols]);
    let (mut order, mut candidates) = (Vec::new(), std::collections::VecDeque::<usize>::new());
    while order.len() < pattern.ncols {
        let best = (0..candidates.len().min(WINDOW)).min_by_key(|&at| growth[candidates[at]]);
        let next = best.and_then(|at| candidates.remove(at));
        let j = next.or_else(|| starts.find(|&j| !is_listed[j]))?;
        is_listed[j] = true;
        order.push(j);
        for &i in by_column.row(j) {
            let opens = left[i] == pattern.row(i).len();
            left[i] -= 1;
            if opens || left[i] == 1 {
                for &other in pattern.row(i) {
                    growth[other] -= isize::from(opens) + isize::from(left[i] == 1);
                    if !std::mem::replace(&mut is_listed[other], true) {
                        candidates.push_back(other);
                    }
                }
            }
        }
    }
    Some(order)
}

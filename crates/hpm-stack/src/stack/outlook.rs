//! The distribution of the next symbol, worked out only as far as it is needed.
//!
//! A symbol is a path down a binary tree, so its cost grows with the logarithm of the alphabet.
//! Node 1 is the root, node n has the children 2n and 2n + 1, and the leaves are the symbols.

use linalg_core::simd::vectorized;

use super::{Cursor, Stack};
use crate::features::Features;
use crate::memory::{Counts, Cues, Verdict};
use crate::network::Hidden;
use crate::{CODE_BITS, Code};

/// Symbols less probable than this are left out of the recall metric's predicted code.
const NEGLIGIBLE: f64 = 1e-4;

/// All that the stack makes of the past at one moment.
pub(super) struct Outlook {
    pub(super) features: Features,
    pub(super) hidden: Hidden,
    pub(super) cues: Option<Cues>,
}

/// The prediction at one fork of a symbol's path, and the turn that was taken.
pub(super) struct Turn {
    pub(super) fork: usize,
    pub(super) is_right: bool,
    pub(super) network: f32,
    pub(super) verdict: Verdict,
}

/// A node, and the probability of reaching it.
#[derive(Clone, Copy)]
struct Branch<'a> {
    node: usize,
    mass: f64,
    counts: Option<Counts<'a>>,
}

const ROOT: Branch<'_> = Branch { node: 1, mass: 1.0, counts: None };

impl Stack {
    pub(super) fn outlook(&self, cursor: &Cursor) -> Outlook {
        vectorized(
            #[inline(always)]
            || {
                let features = Features::new(&self.settings, &cursor.trails, cursor.latest);
                let hidden = self.state.network.hidden(&features);
                let cues = self.state.memory.as_ref().map(
                    #[inline(always)]
                    |memory| memory.cues(&cursor.thread, &cursor.trails),
                );
                Outlook { features, hidden, cues }
            },
        )
    }

    /// The children of `branch`, and the prediction between them unless only the left exists.
    #[inline(always)]
    fn split<'a>(
        &'a self,
        outlook: &Outlook,
        branch: &Branch<'a>,
    ) -> ([Branch<'a>; 2], Option<(f32, Verdict)>) {
        let (fork, depth) = (branch.node, self.settings.depth());
        let first_on_right = ((2 * fork + 1) << (depth - fork.ilog2() - 1)) - self.leaves();
        let (mut right, mut counts, mut prediction) = (0.0, None, None);
        if first_on_right < self.settings.alphabet {
            let network = self.state.network.predict(&outlook.hidden, fork);
            let mut verdict = Verdict::default();
            right = network;
            if let (Some(memory), Some(cues)) = (&self.state.memory, &outlook.cues) {
                let counts = counts.insert(memory.counts(cues, fork, branch.counts));
                verdict = memory.judge(cues, counts, fork, depth, network);
                right = verdict.probability();
            }
            prediction = Some((network, verdict));
        }
        let child = |node, share| Branch { node, mass: branch.mass * share, counts };
        let right = f64::from(right);
        ([child(2 * fork, 1.0 - right), child(2 * fork + 1, right)], prediction)
    }

    /// Calls `visit` with each symbol under `pending` and its probability, skipping the nodes
    /// that `enter` refuses.
    fn explore<'a>(
        &'a self,
        outlook: &Outlook,
        mut pending: Vec<Branch<'a>>,
        enter: impl Fn(usize, f64) -> bool,
        mut visit: impl FnMut(usize, f64),
    ) {
        vectorized(
            #[inline(always)]
            || {
                while let Some(branch) = pending.pop() {
                    if branch.mass == 0.0 || !enter(branch.node, branch.mass) {
                        continue;
                    }
                    match branch.node.checked_sub(self.leaves()) {
                        Some(symbol) => visit(symbol, branch.mass),
                        None => pending.extend(self.split(outlook, &branch).0),
                    }
                }
            },
        );
    }

    /// Calls `visit` with each symbol and its probability, skipping nodes that `enter` refuses.
    pub(super) fn for_each_symbol(
        &self,
        outlook: &Outlook,
        enter: impl Fn(usize, f64) -> bool,
        visit: impl FnMut(usize, f64),
    ) {
        self.explore(outlook, vec![ROOT], enter, visit);
    }

    /// Fills `path` with the turns to `symbol`. Returns its probability, and whether it is the
    /// highest.
    pub(super) fn follow(
        &self,
        outlook: &Outlook,
        symbol: usize,
        path: &mut Vec<Turn>,
    ) -> (f64, bool) {
        let (mut branch, mut rivals) = (ROOT, Vec::with_capacity(self.settings.depth() as usize));
        path.clear();
        vectorized(
            #[inline(always)]
            || {
                if let (Some(memory), Some(cues)) = (&self.state.memory, &outlook.cues) {
                    memory.warm(cues, self.leaves() + symbol);
                }
                for below in (0..self.settings.depth()).rev() {
                    let is_right = (symbol >> below) % 2 == 1;
                    let ([left, right], prediction) = self.split(outlook, &branch);
                    if let Some((network, verdict)) = prediction {
                        path.push(Turn { fork: branch.node, is_right, network, verdict });
                    }
                    let (taken, other) = if is_right { (right, left) } else { (left, right) };
                    rivals.push(other);
                    branch = taken;
                }
            },
        );
        let is_best = std::cell::Cell::new(true);
        let could_win = |_, mass| is_best.get() && mass >= branch.mass;
        self.explore(outlook, rivals, could_win, |_, _| is_best.set(false));
        (branch.mass, is_best.get())
    }

    /// The share of `target`'s bits among as many of the most probable bits.
    pub(super) fn recall(&self, outlook: &Outlook, target: &Code) -> f64 {
        let mut chances = [0.0; CODE_BITS];
        let add = |symbol: usize, mass| {
            self.codebook.codes[symbol].rows(0).for_each(|bit| chances[bit] += mass as f32);
        };
        self.for_each_symbol(outlook, |_, mass| mass > NEGLIGIBLE, add);
        let count = target.bits().len();
        Code::top(&chances, count).overlap(target) as f64 / count as f64
    }
}

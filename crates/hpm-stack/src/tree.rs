//! A symbol is spelled in base 16, as a path down a tree. So one vector holds the choices at a
//! node, and the cost of a symbol grows with the logarithm of the alphabet.

use crate::lanes::LANES;

/// The digits of the largest alphabet.
pub(crate) const MAX_DIGITS: usize = 4;
const DIGIT_BITS: u32 = LANES.ilog2();

/// The symbols that start with the same digits. A leaf is one symbol.
#[derive(Clone, Copy, Default)]
pub(crate) struct Node {
    /// Counts the nodes level by level, from 0 at the root.
    pub(crate) index: usize,
    /// The lowest of its symbols.
    pub(crate) first: usize,
    /// The digits that are still open.
    pub(crate) height: u32,
}

impl Node {
    #[inline(always)]
    pub(crate) fn root(alphabet: usize) -> Self {
        let height = alphabet.max(2).next_power_of_two().ilog2().div_ceil(DIGIT_BITS);
        Self { index: 0, first: 0, height }
    }

    #[inline(always)]
    pub(crate) fn child(self, digit: usize) -> Self {
        let first = self.first + (digit << self.shift());
        Self { index: LANES * self.index + 1 + digit, first, height: self.height - 1 }
    }

    /// The children that hold a symbol below `alphabet`.
    #[inline(always)]
    pub(crate) fn children(self, alphabet: usize) -> usize {
        (((alphabet - 1 - self.first) >> self.shift()) + 1).min(LANES)
    }

    /// The child that holds `symbol`, or 16 if none does.
    #[inline(always)]
    pub(crate) fn digit(self, symbol: usize) -> usize {
        (symbol.wrapping_sub(self.first) >> self.shift()).min(LANES)
    }

    /// This node and those below it that hold `symbol`, down to its leaf.
    #[inline(always)]
    pub(crate) fn path(self, symbol: usize) -> impl Iterator<Item = Self> {
        let below = move |node: &Self| (node.height > 0).then(|| node.child(node.digit(symbol)));
        std::iter::successors(Some(self), below)
    }

    #[inline(always)]
    fn shift(self) -> u32 {
        DIGIT_BITS * (self.height - 1)
    }
}

/// How many numbers the nodes of an alphabet need, with its leaves or without.
pub(crate) fn nodes(alphabet: usize, with_leaves: bool) -> usize {
    let path = Node::root(alphabet).path(alphabet - 1);
    path.filter(|node| with_leaves || node.height > 0).last().map_or(0, |node| node.index + 1)
}

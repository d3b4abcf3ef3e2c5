//! The distribution of the next symbol, worked out only as far as it is needed.

use std::ops::ControlFlow;

use super::{Choice, Outlook, Predictor};
use crate::lanes::LANES;
use crate::tree::Node;
use crate::{CODE_BITS, Code, Codebook, Hpm};

/// Symbols less probable than this are left out of the recall metric's predicted code.
const NEGLIGIBLE: f64 = 1e-4;

/// What a search does at a node.
type Visit<'a> = &'a mut dyn FnMut(Node, f64) -> ControlFlow<(), bool>;

impl Predictor {
    /// Calls `visit` with each symbol and its probability, skipping the nodes that `enter` refuses.
    pub(crate) fn for_each_symbol(
        &self,
        settings: &Hpm,
        outlook: &Outlook,
        enter: impl Fn(Node, f64) -> bool,
        mut visit: impl FnMut(usize, f64),
    ) {
        let _ = self.search(
            settings,
            outlook,
            Node::root(settings.alphabet),
            1.0,
            &mut |node, mass| {
                let enters = enter(node, mass);
                if enters && node.height == 0 {
                    visit(node.first, mass);
                }
                ControlFlow::Continue(enters)
            },
        );
    }

    /// Whether another symbol is at least as probable as `symbol`, whose path `outlook` holds.
    pub(super) fn has_rival(
        &self,
        settings: &Hpm,
        outlook: &Outlook,
        symbol: usize,
        probability: f64,
    ) -> bool {
        if probability > 0.5 {
            return false;
        }
        // A node holds a rival for certain if even an equal split of its mass gives one.
        let mut visit = |node: Node, mass: f64| {
            if mass >= probability * LANES.pow(node.height) as f64 {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(mass >= probability)
            }
        };
        // What the path already shows settles most cases, so deeper searches wait for a second pass.
        for goes_deeper in [false, true] {
            let (mut node, mut mass) = (Node::root(settings.alphabet), 1.0);
            for choice in &outlook.path[..node.height as usize] {
                let taken = node.digit(symbol);
                let mut rivals = 0_u32;
                for digit in 0..LANES {
                    rivals |= u32::from(mass * choice.share(digit) >= probability) << digit;
                }
                rivals &= !(1 << taken);
                while rivals != 0 {
                    let digit = rivals.trailing_zeros() as usize;
                    let (child, mass) = (node.child(digit), mass * choice.share(digit));
                    if visit(child, mass).is_break()
                        || goes_deeper
                            && self.search(settings, outlook, child, mass, &mut visit).is_break()
                    {
                        return true;
                    }
                    rivals &= rivals - 1;
                }
                (node, mass) = (node.child(taken), mass * choice.share(taken));
            }
        }
        false
    }

    /// The share of `target`'s bits among as many of the most probable bits.
    pub(super) fn recall(
        &self,
        settings: &Hpm,
        outlook: &Outlook,
        codebook: &Codebook,
        target: &Code,
    ) -> f64 {
        let mut chances = [0.0; CODE_BITS];
        let add = |symbol: usize, mass| {
            codebook.codes[symbol].rows(0).for_each(|bit| chances[bit] += mass as f32);
        };
        self.for_each_symbol(settings, outlook, |_, mass| mass > NEGLIGIBLE, add);
        let count = target.bits().len();
        Code::top(&chances, count).overlap(target) as f64 / count as f64
    }

    /// Visits the children of `node`, which has the probability `mass`, and searches those for
    /// which `visit` returns true.
    fn search(
        &self,
        settings: &Hpm,
        outlook: &Outlook,
        node: Node,
        mass: f64,
        visit: Visit<'_>,
    ) -> ControlFlow<()> {
        let mut choice = Choice::default();
        self.judge(settings, (&outlook.activity, &outlook.cues), node, &mut choice);
        for digit in 0..node.children(settings.alphabet) {
            let (child, mass) = (node.child(digit), mass * choice.share(digit));
            if visit(child, mass)? && child.height > 0 {
                self.search(settings, outlook, child, mass, visit)?;
            }
        }
        ControlFlow::Continue(())
    }
}

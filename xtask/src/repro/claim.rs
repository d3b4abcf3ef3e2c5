//! Statements that a measurement decides.

use std::fmt;

use crate::text::number::significant;

/// A sentence, the value measured for it, and the bound that the value must meet.
#[derive(Clone, Debug)]
pub struct Claim {
    sentence: String,
    value: f64,
    bound: Bound,
}

#[derive(Clone, Copy, Debug)]
enum Bound {
    AtLeast(f64),
    AtMost(f64),
}

impl Claim {
    /// Holds if `value >= bound`.
    pub fn at_least(sentence: impl Into<String>, value: f64, bound: f64) -> Self {
        Self { sentence: sentence.into(), value, bound: Bound::AtLeast(bound) }
    }

    /// Holds if `value <= bound`.
    pub fn at_most(sentence: impl Into<String>, value: f64, bound: f64) -> Self {
        Self { sentence: sentence.into(), value, bound: Bound::AtMost(bound) }
    }

    /// Whether the bound is met. NaN neither meets nor misses it, so it passes no control either.
    pub(super) fn holds(&self) -> Option<bool> {
        match self.bound {
            Bound::AtLeast(bound) => self.value.partial_cmp(&bound).map(|order| order.is_ge()),
            Bound::AtMost(bound) => self.value.partial_cmp(&bound).map(|order| order.is_le()),
        }
    }
}

impl fmt::Display for Claim {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (side, bound) = match self.bound {
            Bound::AtLeast(bound) => ("at least", bound),
            Bound::AtMost(bound) => ("at most", bound),
        };
        let [value, bound] = [self.value, bound].map(|number| significant(number, 3));
        write!(f, "{}: {value} ({side} {bound})", self.sentence)
    }
}

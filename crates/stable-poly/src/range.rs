/// Natural logarithms between which a quantity lies. Both are minus infinity if it is zero.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct LogRange {
    /// The logarithm of the lower bound.
    pub lower: f64,
    /// The logarithm of the upper bound.
    pub upper: f64,
}

impl LogRange {
    pub(crate) fn new(lower: f64, upper: f64) -> Self {
        Self { lower, upper }
    }

    /// Whether `log` is in the range.
    pub fn contains(self, log: f64) -> bool {
        (self.lower..=self.upper).contains(&log)
    }

    pub(crate) fn widened(self, margin: f64) -> Self {
        Self::new(self.lower - margin, self.upper + margin)
    }

    pub(crate) fn plus(self, other: Self) -> Self {
        Self::new(self.lower + other.lower, self.upper + other.upper)
    }
}

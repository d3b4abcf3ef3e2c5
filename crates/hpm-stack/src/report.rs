//! How well symbols were predicted.

/// A report merges its spans in pairs when it has this many.
const MAX_SPANS: usize = 4096;

/// How well one symbol was predicted, before it was learned.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Score {
    /// Minus the binary logarithm of the probability that it was given.
    pub bits: f64,
    /// Whether no other symbol was as probable.
    pub is_right: bool,
    /// The source's metric, if asked for: the share of the k bits of the symbol's code, noise
    /// included, that were among the k most probable bits. It is not accuracy.
    pub recall: Option<f64>,
}

/// The scores of consecutive symbols, added up.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Tally {
    /// The symbols in the report up to the end of this span.
    pub end: u64,
    /// The symbols in this span.
    pub symbols: u64,
    bits: f64,
    right: u64,
    recall: Option<f64>,
}

impl Tally {
    /// The bits that an ideal coder would spend on the span.
    pub fn bits(&self) -> f64 {
        self.bits
    }

    /// The mean of [`Score::bits`], or 0 for an empty span.
    pub fn bits_per_symbol(&self) -> f64 {
        self.mean(self.bits)
    }

    /// The share of symbols that were the first guess, or 0 for an empty span.
    pub fn accuracy(&self) -> f64 {
        self.mean(self.right as f64)
    }

    /// The mean of [`Score::recall`], if it was measured.
    pub fn recall(&self) -> Option<f64> {
        self.recall.map(|sum| self.mean(sum))
    }

    fn mean(&self, sum: f64) -> f64 {
        sum / self.symbols.max(1) as f64
    }

    fn join(self, later: &Self) -> Self {
        Self {
            end: later.end,
            symbols: self.symbols + later.symbols,
            bits: self.bits + later.bits,
            right: self.right + later.right,
            recall: self.recall.into_iter().chain(later.recall).reduce(|a, b| a + b),
        }
    }
}

/// The scores of a stream, in a bounded number of spans.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Report {
    spans: Vec<Tally>,
    doublings: u32,
}

impl Report {
    /// All the scores together.
    pub fn total(&self) -> Tally {
        sum(&self.spans)
    }

    /// The learning curve: at most `points` consecutive spans of about equal length.
    pub fn curve(&self, points: usize) -> Vec<Tally> {
        if points == 0 {
            return Vec::new();
        }
        let point = |span: &Tally| u128::from(span.end - 1) * points as u128 / self.len() as u128;
        self.spans.chunk_by(|a, b| point(a) == point(b)).map(sum).collect()
    }

    /// Adds the score of one more symbol.
    #[inline]
    pub fn push(&mut self, score: Score) {
        let Score { bits, is_right, recall } = score;
        self.add(Tally { end: 0, symbols: 1, bits, right: is_right.into(), recall });
    }

    /// Adds the scores of the symbols that came next.
    pub fn append(&mut self, later: &Self) {
        later.spans.iter().for_each(|&span| self.add(span));
    }

    fn len(&self) -> u64 {
        self.spans.last().map_or(0, |last| last.end)
    }

    fn add(&mut self, mut span: Tally) {
        span.end = self.len() + span.symbols;
        match self.spans.last_mut() {
            Some(last) if last.symbols >> self.doublings == 0 => *last = last.join(&span),
            _ => self.spans.push(span),
        }
        if self.spans.len() > MAX_SPANS {
            self.spans = self.spans.chunks(2).map(sum).collect();
            self.doublings += 1;
        }
    }
}

fn sum(spans: &[Tally]) -> Tally {
    spans.iter().fold(Tally::default(), Tally::join)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn report(values: std::ops::Range<u32>) -> Report {
        let mut report = Report::default();
        for value in values {
            report.push(Score { bits: value.into(), is_right: value % 4 == 0, recall: None });
        }
        report
    }

    #[test]
    fn a_curve_divides_the_stream_evenly_and_loses_nothing() {
        let mut joined = report(0..70_001);
        joined.append(&report(70_001..100_000));
        for report in [joined, report(0..100_000)] {
            let (total, curve) = (report.total(), report.curve(10));
            assert_eq!((total.symbols, total.accuracy(), total.recall()), (100_000, 0.25, None));
            assert_eq!(curve.len(), 10);
            for span in curve {
                assert!(span.symbols.abs_diff(10_000) < 200);
                assert_eq!(
                    span.bits_per_symbol(),
                    span.end as f64 - (span.symbols + 1) as f64 / 2.0
                );
            }
            assert!(report.curve(usize::MAX).len() <= 4096);
        }
        assert_eq!(report(0..3).curve(10).len(), 3);
        assert!(report(0..0).curve(10).is_empty() && report(0..3).curve(0).is_empty());
    }
}

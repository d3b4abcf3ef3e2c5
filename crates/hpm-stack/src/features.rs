//! What the lowest predictor sees.

use crate::hierarchy::Trail;
use crate::{BLOCK, Code, Hpm, Wiring};

/// The sets of weights for each code, of which the latest symbol selects one.
const GATES: usize = 8;

/// The latest symbols' codes, and then the context from above.
pub(crate) struct Features {
    pub(crate) codes: Vec<Code>,
    gates: usize,
    gate: usize,
}

impl Features {
    /// The features after the symbol `latest`.
    pub(crate) fn new(settings: &Hpm, trails: &[Trail], latest: usize) -> Self {
        let (lowest, second) = (&trails[0], trails.get(1));
        // Without a memory the network must hold all that is learned, and is given more to go on.
        let is_alone = settings.wiring == Wiring::Window && !settings.memory;
        let mut codes = Vec::with_capacity(BLOCK + 2 * trails.len());
        codes.push(lowest.back(0));
        match settings.wiring {
            Wiring::Window => {
                codes.extend((1..BLOCK).map(|lag| lowest.back(lag)));
                // The second layer's latest input would only repeat the window.
                codes.extend(second.map(|trail| trail.back(BLOCK)));
                codes.extend(trails.iter().skip(2).map(|trail| trail.back(0)));
                if is_alone {
                    codes.extend(second.map(|trail| trail.back(2 * BLOCK)));
                    codes.extend(trails.iter().skip(2).map(|trail| trail.back(BLOCK * BLOCK)));
                }
            }
            Wiring::Source => codes.extend(second.map(|trail| trail.back(0))),
            Wiring::TopDown => codes.extend(second.map(Trail::forecast)),
        }
        let gates = if is_alone { GATES } else { 1 };
        Self { codes, gates, gate: latest % gates }
    }

    /// The number of sets of weights.
    pub(crate) fn slots(&self) -> usize {
        self.codes.len() * self.gates
    }

    /// The set of weights that the code at `index` uses now.
    #[inline(always)]
    pub(crate) fn slot(&self, index: usize) -> usize {
        index * self.gates + self.gate
    }
}

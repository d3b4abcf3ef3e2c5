//! The layers: codes are pooled on the way up, and context is handed down.

use crate::forecast::{Cue, Forecaster};
use crate::math::hash;
use crate::pooler::Weights;
use crate::{BLOCK, Code, Error, Hpm, Pooler, Wiring};

/// The inputs that a layer keeps: enough for a block at the widest spacing.
const KEPT: usize = 64;

/// The recent inputs of one layer.
#[derive(Debug, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Trail {
    ring: Vec<Code>,
    arrivals: u64,
    cue: Cue,
    forecast: Code,
}

impl Trail {
    pub(crate) fn new() -> Self {
        let empty = Code::default();
        Self { ring: vec![empty; KEPT], arrivals: 0, cue: [empty; 2], forecast: empty }
    }

    /// The input that came `lag` inputs before the latest.
    pub(crate) fn back(&self, lag: usize) -> Code {
        self.ring[(self.arrivals.wrapping_sub(lag as u64) % KEPT as u64) as usize]
    }

    /// The layer's prediction of its next input, if it makes one.
    pub(crate) fn forecast(&self) -> Code {
        self.forecast
    }

    fn push(&mut self, code: Code) {
        self.arrivals = self.arrivals.wrapping_add(1);
        self.ring[(self.arrivals % KEPT as u64) as usize] = code;
    }

    fn block(&self, spacing: usize) -> [Code; BLOCK] {
        std::array::from_fn(|slot| self.back((BLOCK - 1 - slot) * spacing))
    }

    fn is_at(&self, period: usize) -> bool {
        self.arrivals.is_multiple_of(period as u64)
    }

    #[cfg(feature = "serde")]
    pub(crate) fn is_valid(&self) -> bool {
        self.ring.len() == KEPT
    }
}

/// The rhythm of a pooler, counted in inputs of its layer.
struct Clock {
    /// Between the members of a block.
    spacing: usize,
    /// Between two codes sent up.
    hop: usize,
    /// Between two lessons.
    lesson: usize,
}

impl Clock {
    fn of(settings: &Hpm, layer: usize) -> Self {
        match (settings.wiring, layer) {
            // Beside a memory only the lowest codes gain from sliding, or from frequent lessons.
            (Wiring::Window, 0) if settings.memory => Self { spacing: 1, hop: 1, lesson: 67 },
            (Wiring::Window, 1) if settings.memory => Self { spacing: BLOCK, hop: 16, lesson: 272 },
            (Wiring::Window, _) if settings.memory => Self { spacing: 1, hop: BLOCK, lesson: 68 },
            // Lessons are dear, and more of them would only make the codes drift. Odd gaps between
            // them visit every phase of a stream with a period of 2, 4 or 8.
            (Wiring::Window, 0) => Self { spacing: 1, hop: 1, lesson: 17 },
            (Wiring::Window, 1) => Self { spacing: BLOCK, hop: 1, lesson: 65 },
            // Higher codes change slowly, and sliding them by single steps would gain nothing.
            (Wiring::Window, _) => Self { spacing: BLOCK * BLOCK, hop: BLOCK, lesson: 260 },
            _ => Self { spacing: 1, hop: BLOCK, lesson: BLOCK },
        }
    }
}

/// What the layers have learned. Where they are in a stream is a [`Trail`] for each.
#[derive(Debug, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Hierarchy {
    /// One for each layer but the top, whose code nothing would read.
    poolers: Vec<Weights>,
    /// One for each layer but the lowest, if the wiring reads them.
    forecasters: Vec<Forecaster>,
}

impl Hierarchy {
    pub(crate) fn new(settings: &Hpm) -> Result<Self, Error> {
        let pooler = |layer| Ok(Pooler::new(settings.pooling, hash(settings.seed, layer))?.0);
        let poolers = (1..settings.layers as u64).map(pooler).collect::<Result<_, Error>>()?;
        Ok(Self { poolers, forecasters: vec![Forecaster::new(); forecasters(settings)] })
    }

    /// Takes the code of a symbol up as far as the clocks allow, and the forecasts down again.
    /// Returns how many poolers spoke.
    pub(crate) fn advance(
        &self,
        settings: &Hpm,
        trails: &mut [Trail],
        code: Code,
    ) -> Result<usize, Error> {
        trails[0].push(code);
        let mut spoke = 0;
        for (layer, pooler) in self.poolers.iter().enumerate() {
            let clock = Clock::of(settings, layer);
            if !trails[layer].is_at(clock.hop) {
                break;
            }
            let pooled = pooler.encode(&trails[layer].block(clock.spacing))?;
            trails[layer + 1].push(pooled);
            spoke += 1;
        }
        for (below, forecaster) in self.forecasters.iter().enumerate().take(spoke).rev() {
            let context = trails.get(below + 2).map(|above| above.forecast).unwrap_or_default();
            let trail = &mut trails[below + 1];
            trail.cue = [trail.back(0), context];
            trail.forecast = forecaster.predict(&trail.cue);
        }
        Ok(spoke)
    }

    /// Advances, and learns from the blocks that close.
    pub(crate) fn learn(
        &mut self,
        settings: &Hpm,
        trails: &mut [Trail],
        code: Code,
    ) -> Result<(), Error> {
        let cues: Vec<_> = trails[1..=self.forecasters.len()].iter().map(|t| t.cue).collect();
        for layer in 0..self.advance(settings, trails, code)? {
            let (clock, pooled) = (Clock::of(settings, layer), trails[layer + 1].back(0));
            if trails[layer].is_at(clock.lesson) {
                self.poolers[layer].learn(&trails[layer].block(clock.spacing), &pooled)?;
            }
            if let Some(forecaster) = self.forecasters.get_mut(layer) {
                forecaster.learn(&cues[layer], &pooled);
            }
        }
        Ok(())
    }

    #[cfg(feature = "serde")]
    pub(crate) fn is_valid(&self, settings: &Hpm) -> bool {
        self.poolers.len() + 1 == settings.layers
            && self.poolers.iter().all(|pooler| pooler.is_valid(settings.pooling))
            && self.forecasters.len() == forecasters(settings)
            && self.forecasters.iter().all(Forecaster::is_valid)
    }
}

fn forecasters(settings: &Hpm) -> usize {
    if settings.wiring == Wiring::TopDown { settings.layers - 1 } else { 0 }
}

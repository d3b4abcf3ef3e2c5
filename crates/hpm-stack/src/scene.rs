//! What the layers show the lowest predictor. They learn from the symbols alone, so they can run
//! ahead of it.

use crate::hierarchy::Trail;
use crate::{BLOCK, Code, Hpm, Wiring};

/// The upper layers whose latest inputs cue the memory.
pub(crate) const CUEING_LAYERS: usize = 2;

/// The codes at one moment.
#[derive(Clone, Copy)]
pub(crate) struct Scene<'a> {
    /// The latest inputs of the second and third layers, as far as there are such.
    pub(crate) cues: &'a [Code],
    /// The network's: the latest symbols' codes, and then the context from above.
    pub(crate) inputs: &'a [Code],
}

/// The scenes of consecutive moments.
pub(crate) struct Scenes {
    codes: Vec<Code>,
    cues: usize,
    stride: usize,
}

impl Scenes {
    /// Starts with the scene that `trails` show.
    pub(crate) fn new(settings: &Hpm, trails: &[Trail]) -> Self {
        let cues = CUEING_LAYERS.min(trails.len() - 1);
        let mut scenes = Self { codes: Vec::new(), cues, stride: 0 };
        scenes.push(settings, trails);
        Self { stride: scenes.codes.len(), ..scenes }
    }

    pub(crate) fn push(&mut self, settings: &Hpm, trails: &[Trail]) {
        let (codes, lowest, second) = (&mut self.codes, &trails[0], trails.get(1));
        codes.extend(trails[1..=self.cues].iter().map(|trail| trail.back(0)));
        codes.push(lowest.back(0));
        match settings.wiring {
            Wiring::Window => {
                codes.extend((1..BLOCK).map(|lag| lowest.back(lag)));
                // The second layer's latest input would only repeat the window.
                codes.extend(second.map(|trail| trail.back(BLOCK)));
                codes.extend(trails.iter().skip(2).map(|trail| trail.back(0)));
                // Without a memory the network holds all that is learned, and gets more to go on.
                if !settings.memory {
                    codes.extend(second.map(|trail| trail.back(2 * BLOCK)));
                    codes.extend(trails.iter().skip(2).map(|trail| trail.back(BLOCK * BLOCK)));
                }
            }
            Wiring::Source => codes.extend(second.map(|trail| trail.back(0))),
            Wiring::TopDown => codes.extend(second.map(Trail::forecast)),
        }
    }

    #[inline]
    pub(crate) fn at(&self, moment: usize) -> Scene<'_> {
        let (cues, inputs) = self.codes[moment * self.stride..][..self.stride].split_at(self.cues);
        Scene { cues, inputs }
    }
}

//! Sampling a continuation.

use linalg_core::checks::{check_memory, check_non_negative};
use linalg_core::simd::exp_in_place;
use rand::distr::weighted::WeightedIndex;
use rand::{Rng, RngExt};

use super::learn::BATCH;
use super::{Stack, State};
use crate::math::{Purpose, random};
use crate::predictor::Outlook;
use crate::scene::Scenes;
use crate::tree::Node;
use crate::{Error, Progress};

impl Stack {
    /// The temperature that draws from the model's own distribution.
    pub const DEFAULT_TEMPERATURE: f64 = 1.0;

    /// Continues the stream with `prompt`, and returns `length` symbols drawn after it.
    ///
    /// Nothing is learned, and only symbols that have been seen are drawn. Probabilities are
    /// raised to the power 1 / `temperature`; at 0 the most probable symbol is taken.
    ///
    /// # Errors
    /// If the prompt leaves the alphabet, the temperature is negative or not finite, or the result
    /// would not fit in memory.
    pub fn generate<S: Copy + Into<u32>>(
        &self,
        prompt: &[S],
        length: usize,
        temperature: f64,
        seed: u64,
    ) -> Result<Vec<u32>, Error> {
        self.generate_with_progress(prompt, length, temperature, seed, Progress::default())
    }

    /// [`generate`](Self::generate), watched by `progress`.
    ///
    /// # Errors
    /// Also if cancelled.
    pub fn generate_with_progress<'a, S: Copy + Into<u32>>(
        &self,
        prompt: &[S],
        length: usize,
        temperature: f64,
        seed: u64,
        progress: impl Into<Progress<'a>>,
    ) -> Result<Vec<u32>, Error> {
        self.continue_from(&self.checked(prompt)?, length, temperature, seed, progress.into())
    }

    fn continue_from(
        &self,
        prompt: &[u16],
        length: usize,
        temperature: f64,
        seed: u64,
        progress: Progress<'_>,
    ) -> Result<Vec<u32>, Error> {
        check_non_negative("temperature", temperature)?;
        check_memory(length, 1, "generate fewer symbols")?;
        let (settings, State { hierarchy, trails, predictor }) = (&self.settings, &self.state);
        let (mut trails, mut place) = (trails.clone(), predictor.place.clone());
        let (mut outlook, mut drawn) = (Outlook::default(), Vec::new());
        let (mut rng, total) = (random(seed, Purpose::Generation, 0), prompt.len() + length);
        for done in 0..total {
            if done.is_multiple_of(BATCH) {
                progress.report("generating", done, total)?;
            }
            predictor.look(settings, &place, Scenes::new(settings, &trails).at(0), &mut outlook);
            let symbol = match prompt.get(done) {
                Some(&symbol) => symbol.into(),
                None => self.draw(&outlook, temperature, &mut rng),
            };
            drawn.extend((done >= prompt.len()).then_some(symbol as u32));
            predictor.pass(&mut place, &outlook, symbol);
            hierarchy.advance(settings, &mut trails, self.codebook.codes[symbol])?;
        }
        Ok(drawn)
    }

    fn draw(&self, outlook: &Outlook, temperature: f64, rng: &mut impl Rng) -> usize {
        let (predictor, is_blank) = (&self.state.predictor, self.seen() == 0);
        let is_known = |node: Node, _| is_blank || predictor.visits(node) > 0;
        let (mut symbols, mut weights) = (Vec::with_capacity(256), Vec::with_capacity(256));
        predictor.for_each_symbol(&self.settings, outlook, is_known, |symbol, mass| {
            symbols.push(symbol);
            weights.push(mass);
        });
        let highest = weights.iter().copied().fold(0.0, f64::max);
        if temperature == 0.0 {
            let best = weights.iter().position(|&weight| weight == highest);
            return best.map_or(0, |best| symbols[best]);
        }
        if temperature != 1.0 {
            weights.iter_mut().for_each(|weight| *weight = (*weight / highest).ln() / temperature);
            exp_in_place(&mut weights);
        }
        WeightedIndex::new(&weights).map_or(0, |law| symbols[rng.sample(law)])
    }
}

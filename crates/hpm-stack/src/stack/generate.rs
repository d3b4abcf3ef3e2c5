//! Sampling a continuation.

use linalg_core::checks::{check_memory, check_setting};
use rand::{Rng, RngExt};

use super::outlook::Outlook;
use super::{BATCH, Stack};
use crate::math::{Purpose, random};
use crate::{Error, Progress};

impl Stack {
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
        let is_valid = temperature >= 0.0 && temperature.is_finite();
        check_setting("temperature", temperature, "finite and not negative", is_valid)?;
        check_memory(length, 1, "generate fewer symbols")?;
        self.check(prompt)?;
        let (progress, total) = (progress.into(), prompt.len() + length);
        let mut rng = random(seed, Purpose::Generation, 0);
        let (mut cursor, mut drawn) = (self.state.cursor.clone(), Vec::new());
        for done in 0..total {
            if done.is_multiple_of(BATCH) {
                progress.report("generating", done, total)?;
            }
            let outlook = self.outlook(&cursor);
            let symbol = match prompt.get(done) {
                Some(&symbol) => symbol.into() as usize,
                None => self.draw(&outlook, temperature, &mut rng),
            };
            drawn.extend((done >= prompt.len()).then_some(symbol as u32));
            cursor.follow(&outlook, symbol, self.state.separator);
            let code = self.codebook.codes[symbol];
            self.state.hierarchy.advance(self.settings.wiring, &mut cursor.trails, code)?;
        }
        Ok(drawn)
    }

    /// Draws by the Gumbel-max trick, which needs no normalising and cannot underflow.
    fn draw(&self, outlook: &Outlook, temperature: f64, rng: &mut impl Rng) -> usize {
        let is_known = |node: usize, _| self.state.visits[node] > 0 || self.seen() == 0;
        let mut best = (f64::NEG_INFINITY, 0);
        self.for_each_symbol(outlook, is_known, |symbol, mass| {
            let gumbel = -(-rng.random_range(f64::MIN_POSITIVE..1.0).ln()).ln();
            let score = mass.ln() / temperature.max(1.0) + gumbel * temperature.min(1.0);
            if score > best.0 {
                best = (score, symbol);
            }
        });
        best.1
    }
}

//! Learning from a stream. The layers work a batch ahead of the predictor, on another thread.

use super::{Stack, State};
use crate::hierarchy::{Hierarchy, Trail};
use crate::math::{Purpose, random};
use crate::predictor::{Outlook, Predictor};
use crate::scene::Scenes;
use crate::tree::Node;
use crate::{Codebook, Error, Hpm, Progress, Report, Score};

/// The symbols between two calls of a progress callback.
pub(super) const BATCH: usize = 1024;

impl Stack {
    /// Scores the prediction of `symbol`, and then learns it.
    ///
    /// # Errors
    /// If the symbol is outside the alphabet.
    pub fn step(&mut self, symbol: u32) -> Result<Score, Error> {
        let symbols = self.checked(&[symbol])?;
        let (mut climb, predictor) = self.halves();
        let scenes = climb.learn(&symbols)?;
        let (design, code) = (climb.design, &scenes.at(1).inputs[0]);
        Ok(predictor.take(design, scenes.at(0), (symbol as usize, code), &mut Outlook::default()))
    }

    /// Predicts, scores and learns each of `symbols` in turn.
    ///
    /// # Errors
    /// If a symbol is outside the alphabet. Then none is learned.
    pub fn learn<S: Copy + Into<u32>>(&mut self, symbols: &[S]) -> Result<Report, Error> {
        self.learn_with_progress(symbols, Progress::default())
    }

    /// [`learn`](Self::learn), watched by `progress`.
    ///
    /// # Errors
    /// Also if cancelled. The stack then keeps what it has [`seen`](Self::seen), and can go on.
    pub fn learn_with_progress<'a, S: Copy + Into<u32>>(
        &mut self,
        symbols: &[S],
        progress: impl Into<Progress<'a>>,
    ) -> Result<Report, Error> {
        self.learn_checked(&self.checked(symbols)?, progress.into())
    }

    fn learn_checked(&mut self, symbols: &[u16], progress: Progress<'_>) -> Result<Report, Error> {
        let (mut climb, predictor) = self.halves();
        let (design, mut report, mut outlook) =
            (climb.design, Report::default(), Outlook::default());
        let mut predict = |batch: &[u16], scenes: &Scenes| {
            for (moment, &symbol) in batch.iter().enumerate() {
                if let Some(&next) = batch.get(moment + 1) {
                    predictor.foresee(design.0, scenes.at(moment + 1), [symbol, next]);
                }
                let came = (symbol.into(), &scenes.at(moment + 1).inputs[0]);
                report.push(predictor.take(design, scenes.at(moment), came, &mut outlook));
            }
        };
        let is_shared =
            design.0.layers > 1 && symbols.len() > BATCH && rayon::current_num_threads() > 1;
        let mut batches = symbols.chunks(BATCH).enumerate();
        progress.report("learning", 0, symbols.len())?;
        let mut batch = batches.next().map_or(symbols, |(_, first)| first);
        let mut scenes = climb.learn(batch)?;
        for (index, next) in batches {
            // Whatever happens, the predictor must catch up with the layers.
            if let Err(error) = progress.report("learning", index * BATCH, symbols.len()) {
                predict(batch, &scenes);
                return Err(error.into());
            }
            let mut ahead = None;
            if is_shared {
                // Unlike `join`, this keeps the predictor on the core whose cache holds its weights.
                rayon::in_place_scope(|scope| {
                    scope.spawn(|_| ahead = Some(climb.learn(next)));
                    predict(batch, &scenes);
                });
            } else {
                predict(batch, &scenes);
            }
            (batch, scenes) = (next, ahead.unwrap_or_else(|| climb.learn(next))?);
        }
        predict(batch, &scenes);
        Ok(report)
    }

    fn halves(&mut self) -> (Climb<'_>, &mut Predictor) {
        let State { hierarchy, trails, predictor } = &mut self.state;
        let seen = predictor.visits(Node::root(self.settings.alphabet));
        (Climb { design: (&self.settings, &self.codebook), hierarchy, trails, seen }, predictor)
    }
}

/// The half of a stack that needs no predictions.
struct Climb<'a> {
    design: (&'a Hpm, &'a Codebook),
    hierarchy: &'a mut Hierarchy,
    trails: &'a mut [Trail],
    seen: u64,
}

impl Climb<'_> {
    /// Returns the scene before each symbol, and that after the last.
    fn learn(&mut self, symbols: &[u16]) -> Result<Scenes, Error> {
        let (settings, codebook) = self.design;
        let mut scenes = Scenes::new(settings, self.trails);
        for &symbol in symbols {
            let mut code = codebook.codes[usize::from(symbol)];
            if settings.noise {
                code = code.with_noise(&mut random(settings.seed, Purpose::Noise, self.seen));
            }
            self.hierarchy.learn(settings, self.trails, code)?;
            scenes.push(settings, self.trails);
            self.seen += 1;
        }
        Ok(scenes)
    }
}

//! The whole model, and how it learns.

mod generate;
mod outlook;
#[cfg(feature = "serde")]
mod saved;

use std::fmt;

use linalg_core::simd::vectorized;

use crate::features::Features;
use crate::hierarchy::{Hierarchy, Trail};
use crate::math::{Purpose, random};
use crate::memory::{Memory, Thread};
use crate::network::Network;
use crate::{Codebook, Error, Hpm, Progress, Report, Score};
use outlook::{Outlook, Turn};

/// The symbols between two calls of a progress callback.
const BATCH: usize = 1024;

/// A stack of predictors and poolers, at some point in its stream. [`Hpm::start`] makes one.
///
/// It is causal: a prediction depends on earlier symbols alone. How the stream is cut into calls
/// makes no difference, and neither does saving and loading it between them.
#[derive(Clone)]
pub struct Stack {
    settings: Hpm,
    codebook: Codebook,
    state: State,
}

/// Everything that changes as a stack learns.
#[derive(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct State {
    hierarchy: Hierarchy,
    network: Network,
    memory: Option<Memory>,
    /// How many symbols have passed through each node of the symbol tree.
    visits: Vec<u64>,
    /// The most frequent symbol, which is taken to end words: in most text, the space.
    separator: usize,
    cursor: Cursor,
}

/// A position in a stream. It is small, so that generation can wander off with a copy.
#[derive(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Cursor {
    trails: Vec<Trail>,
    thread: Thread,
    latest: usize,
}

impl Stack {
    pub(crate) fn new(settings: Hpm) -> Result<Self, Error> {
        let trails = vec![Trail::new(); settings.layers];
        let (features, leaves) = (Features::new(&settings, &trails, 0), 1 << settings.depth());
        // Beside a memory a wide network gains nothing; alone, it must hold all that is learned.
        let banks = if settings.memory { 1 } else { 4 };
        let state = State {
            hierarchy: Hierarchy::new(&settings)?,
            network: Network::new(&features, banks, leaves, settings.seed),
            memory: settings.memory.then(Memory::new),
            visits: vec![0; 2 * leaves],
            separator: 0,
            cursor: Cursor { trails, thread: Thread::default(), latest: 0 },
        };
        Ok(Self { settings, codebook: Codebook::new(settings.alphabet, settings.seed)?, state })
    }

    /// The settings that it was started with.
    pub fn settings(&self) -> Hpm {
        self.settings
    }

    /// The size of its alphabet: it takes the symbols below this.
    pub fn alphabet(&self) -> usize {
        self.settings.alphabet
    }

    /// How many symbols it has learned.
    pub fn seen(&self) -> u64 {
        self.state.visits[1]
    }

    /// The probability of each symbol coming next.
    pub fn probabilities(&self) -> Vec<f64> {
        let mut probabilities = vec![0.0; self.settings.alphabet];
        let outlook = self.outlook(&self.state.cursor);
        self.for_each_symbol(&outlook, |_, _| true, |symbol, mass| probabilities[symbol] = mass);
        probabilities
    }

    /// Scores the prediction of `symbol`, and then learns it.
    ///
    /// # Errors
    /// If the symbol is outside the alphabet.
    pub fn step(&mut self, symbol: u32) -> Result<Score, Error> {
        self.check(&[symbol])?;
        self.take(symbol as usize, &mut Vec::new())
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
        self.check(symbols)?;
        let (progress, mut report, mut path) = (progress.into(), Report::default(), Vec::new());
        for (done, &symbol) in symbols.iter().enumerate() {
            if done.is_multiple_of(BATCH) {
                progress.report("learning", done, symbols.len())?;
            }
            report.push(self.take(symbol.into() as usize, &mut path)?);
        }
        Ok(report)
    }

    fn check<S: Copy + Into<u32>>(&self, symbols: &[S]) -> Result<(), Error> {
        let alphabet = self.settings.alphabet;
        let mut symbols = symbols.iter().map(|&symbol| symbol.into()).enumerate();
        match symbols.find(|&(_, symbol)| symbol as usize >= alphabet) {
            Some((position, symbol)) => Err(Error::Symbol { symbol, position, alphabet }),
            None => Ok(()),
        }
    }

    #[inline(always)]
    fn leaves(&self) -> usize {
        self.state.visits.len() / 2
    }

    fn take(&mut self, symbol: usize, path: &mut Vec<Turn>) -> Result<Score, Error> {
        let Hpm { noise, recall, seed, wiring, .. } = self.settings;
        let mut code = self.codebook.codes[symbol];
        if noise {
            code = code.with_noise(&mut random(seed, Purpose::Noise, self.seen()));
        }
        let outlook = self.outlook(&self.state.cursor);
        let (probability, is_right) = self.follow(&outlook, symbol, path);
        let recall = recall.then(|| self.recall(&outlook, &code));

        self.train(&outlook, path, symbol);
        self.count(symbol);
        let State { hierarchy, cursor, separator, .. } = &mut self.state;
        cursor.follow(&outlook, symbol, *separator);
        hierarchy.learn(wiring, &mut cursor.trails, code)?;

        Ok(Score { bits: probability.recip().log2(), is_right, recall })
    }

    fn train(&mut self, outlook: &Outlook, path: &[Turn], symbol: usize) {
        let State { network, memory, .. } = &mut self.state;
        vectorized(
            #[inline(always)]
            || {
                let errors = path.iter().map(|t| (t.fork, f32::from(t.is_right) - t.network));
                network.learn(&outlook.features, &outlook.hidden, errors);
                if let (Some(memory), Some(cues)) = (memory, &outlook.cues) {
                    let path = path.iter().map(|turn| (turn.fork, turn.is_right, &turn.verdict));
                    memory.learn(cues, path, symbol as u16, self.settings.memory_limit);
                }
            },
        );
    }

    fn count(&mut self, symbol: usize) {
        let leaves = self.leaves();
        let State { visits, separator, .. } = &mut self.state;
        for above in 0..=self.settings.depth() {
            visits[(leaves + symbol) >> above] += 1;
        }
        if visits[leaves + symbol] > visits[leaves + *separator] {
            *separator = symbol;
        }
    }
}

impl Cursor {
    /// Moves all but the trails past `symbol`.
    fn follow(&mut self, outlook: &Outlook, symbol: usize, separator: usize) {
        self.latest = symbol;
        if let Some(cues) = &outlook.cues {
            self.thread.advance(cues, symbol as u16, symbol == separator);
        }
    }
}

impl fmt::Debug for Stack {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("Stack");
        fields.field("settings", &self.settings).field("seen", &self.seen()).finish_non_exhaustive()
    }
}

//! The whole model.

mod generate;
mod layers;
mod learn;
#[cfg(feature = "serde")]
mod saved;

use std::fmt;

pub use self::layers::Layer;
use crate::hierarchy::{Hierarchy, Trail};
use crate::predictor::{Outlook, Predictor};
use crate::scene::Scenes;
use crate::tree::Node;
use crate::{Codebook, Error, Hpm};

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
    trails: Vec<Trail>,
    predictor: Predictor,
}

impl Stack {
    pub(crate) fn new(settings: Hpm) -> Result<Self, Error> {
        let trails = vec![Trail::new(); settings.layers];
        let predictor = Predictor::new(&settings, Scenes::new(&settings, &trails).at(0));
        let state = State { hierarchy: Hierarchy::new(&settings)?, trails, predictor };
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
        self.state.predictor.visits(Node::root(self.alphabet()))
    }

    /// The probability of each symbol coming next.
    pub fn probabilities(&self) -> Vec<f64> {
        let (settings, State { trails, predictor, .. }) = (&self.settings, &self.state);
        let (scenes, mut outlook) = (Scenes::new(settings, trails), Outlook::default());
        predictor.look(settings, &predictor.place, scenes.at(0), &mut outlook);
        let mut probabilities = vec![0.0; settings.alphabet];
        let keep = |symbol: usize, mass| probabilities[symbol] = mass;
        predictor.for_each_symbol(settings, &outlook, |_, _| true, keep);
        probabilities
    }

    /// `symbols` in the type that the stack works with.
    fn checked<S: Copy + Into<u32>>(&self, symbols: &[S]) -> Result<Vec<u16>, Error> {
        let alphabet = self.settings.alphabet;
        let symbols = symbols.iter().map(|&symbol| symbol.into());
        match symbols.clone().enumerate().find(|&(_, symbol)| symbol as usize >= alphabet) {
            Some((position, symbol)) => Err(Error::Symbol { symbol, position, alphabet }),
            None => Ok(symbols.map(|symbol| symbol as u16).collect()),
        }
    }
}

impl fmt::Debug for Stack {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("Stack");
        fields.field("settings", &self.settings).field("seen", &self.seen()).finish_non_exhaustive()
    }
}

//! A look inside the layers.

use super::Stack;
use crate::Code;

/// One layer of a [`Stack`], as it stands.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Layer {
    /// The latest code that came up from below. In the lowest layer it is a symbol's.
    pub input: Code,
    /// The code that it expects next. That is empty in the lowest layer, which predicts symbols,
    /// and under every wiring but [`Wiring::TopDown`](crate::Wiring::TopDown).
    pub forecast: Code,
}

impl Stack {
    /// The layers, the lowest first.
    pub fn layers(&self) -> Vec<Layer> {
        let trails = self.state.trails.iter();
        trails.map(|trail| Layer { input: trail.back(0), forecast: trail.forecast() }).collect()
    }
}

//! The three kinds of network, and the settings of each. W has a row for each unit.

use crate::error::Error;
use linalg_core::checks::{check_fraction, check_setting};

/// How a network encodes and learns. All three decode a code h as hW, with the weights that
/// encoded it.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Rule {
    /// The default: works at any scale, and finds the number of parts.
    Lateral(Lateral),
    /// The rule of Lemme, Reinhart and Steil (2012).
    Published(Published),
    /// The published network, taught by the whole gradient of its error.
    FullGradient(FullGradient),
}

impl Default for Rule {
    fn default() -> Self {
        Self::Lateral(Lateral::default())
    }
}

/// Rectifier units that inhibit each other as much as their parts overlap. The code starts as
/// max(0, (WWᵀ + λI)⁻¹Wx), and settles for a fixed few rounds that do not look at the sample again.
///
/// As in the published rule, only the decoder's gradient is followed and negative weights are cut
/// to zero. Each unit's step is the Newton step for the recent batches. A unit whose work the
/// others can do is retired, and an idle one is recruited when the residual shows a part.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[must_use]
#[non_exhaustive]
pub struct Lateral {
    /// A unit stays if it explains this many times the noise on one input. Higher values leave
    /// fewer units, and 0 keeps all that help at all. The default is 2.3.
    pub significance: f64,
}

impl Default for Lateral {
    fn default() -> Self {
        Self { significance: 2.3 }
    }
}

impl Lateral {
    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets [the field](field@Self::significance).
    pub fn significance(self, significance: f64) -> Self {
        Self { significance }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        let is_allowed = (0.0..=1e6).contains(&self.significance);
        Ok(check_setting("significance", self.significance, "from 0 to a million", is_allowed)?)
    }
}

/// Logistic units, h = σ(a ∘ Wx + b). For each sample:
///
/// 1. W += η hᵀ(x - hW) / (‖h‖² + ε);
/// 2. negative weights shrink by the share α, and positive ones by β;
/// 3. intrinsic plasticity moves a and b, so that each output nears an exponential law of mean μ.
///
/// The defaults are the authors'. They suit sparse input whose values reach about 0.25, and diverge
/// on dense input such as raw faces. Slopes are held between 0.1 and 100.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[must_use]
#[non_exhaustive]
pub struct Published {
    /// η, by default 0.01.
    pub rate: f64,
    /// ε, by default 0.0002.
    pub regularizer: f64,
    /// α, by default 1. With α = β the network is a plain autoencoder with weight decay.
    pub negative_decay: f64,
    /// β, by default 0.
    pub positive_decay: f64,
    /// The rate of intrinsic plasticity, by default 0.001.
    pub plasticity: f64,
    /// μ, by default 0.2.
    pub mean_activity: f64,
}

impl Default for Published {
    fn default() -> Self {
        Self {
            rate: 0.01,
            regularizer: 0.0002,
            negative_decay: 1.0,
            positive_decay: 0.0,
            plasticity: 0.001,
            mean_activity: 0.2,
        }
    }
}

impl Published {
    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets [the field](field@Self::rate).
    pub fn rate(self, rate: f64) -> Self {
        Self { rate, ..self }
    }

    /// Sets [the field](field@Self::regularizer).
    pub fn regularizer(self, regularizer: f64) -> Self {
        Self { regularizer, ..self }
    }

    /// Sets [the field](field@Self::negative_decay).
    pub fn negative_decay(self, negative_decay: f64) -> Self {
        Self { negative_decay, ..self }
    }

    /// Sets [the field](field@Self::positive_decay).
    pub fn positive_decay(self, positive_decay: f64) -> Self {
        Self { positive_decay, ..self }
    }

    /// Sets [the field](field@Self::plasticity).
    pub fn plasticity(self, plasticity: f64) -> Self {
        Self { plasticity, ..self }
    }

    /// Sets [the field](field@Self::mean_activity).
    pub fn mean_activity(self, mean_activity: f64) -> Self {
        Self { mean_activity, ..self }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        check_fraction("rate", self.rate)?;
        check_fraction("decay of negative weights", self.negative_decay)?;
        check_fraction("decay of positive weights", self.positive_decay)?;
        check_fraction("rate of plasticity", self.plasticity)?;
        for (what, value) in
            [("regularizer", self.regularizer), ("mean activity", self.mean_activity)]
        {
            check_setting(what, value, "from 1e-9 to 1", (1e-9..=1.0).contains(&value))?;
        }
        Ok(())
    }
}

/// The published network, taught by Adam on the gradient through both decoder and encoder, with
/// no intrinsic plasticity. It scales its input, and retires no units.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[must_use]
#[non_exhaustive]
pub struct FullGradient {
    /// Adam's first step size, by default 0.005. It falls to a tenth as learning goes on.
    pub rate: f64,
    /// The weight of the code's sum, beside half the squared error of the scaled input. The
    /// default is 0.
    pub sparsity: f64,
}

impl Default for FullGradient {
    fn default() -> Self {
        Self { rate: 0.005, sparsity: 0.0 }
    }
}

impl FullGradient {
    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets [the field](field@Self::rate).
    pub fn rate(self, rate: f64) -> Self {
        Self { rate, ..self }
    }

    /// Sets [the field](field@Self::sparsity).
    pub fn sparsity(self, sparsity: f64) -> Self {
        Self { sparsity, ..self }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        check_fraction("rate", self.rate)?;
        let is_allowed = (0.0..=1e6).contains(&self.sparsity);
        Ok(check_setting("sparsity", self.sparsity, "from 0 to a million", is_allowed)?)
    }
}

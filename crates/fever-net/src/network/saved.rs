//! The form in which a network is serialised, and its check on the way back.

use linalg_core::checks::{check_fraction, check_length, check_setting};
use linalg_core::{RowMatrix, View};

use super::{Network, Sparse, Weights};
use crate::{Dictionary, Error};

#[derive(serde::Serialize, serde::Deserialize)]
pub(super) struct Saved {
    features: RowMatrix<f64>,
    /// Each sender's receivers, in ascending order, and weights.
    outgoing: Vec<Vec<(usize, f64)>>,
    inhibitory_inputs: RowMatrix<f64>,
    inhibitory_outputs: RowMatrix<f64>,
    has_interneurons: bool,
    intended_fade: f64,
}

impl From<Network> for Saved {
    fn from(Network { dictionary, weights, intended_fade, .. }: Network) -> Self {
        Self {
            features: RowMatrix::from_view((&dictionary.to_matrix()).into()),
            outgoing: (0..weights.len())
                .map(|sender| weights.outgoing.line(sender).collect())
                .collect(),
            inhibitory_inputs: weights.inputs.clone(),
            inhibitory_outputs: weights.outputs.clone(),
            has_interneurons: weights.has_interneurons,
            intended_fade,
        }
    }
}

impl TryFrom<Saved> for Network {
    type Error = Error;

    fn try_from(saved: Saved) -> Result<Self, Error> {
        let dictionary = Dictionary::new(&saved.features)?;
        let neurons = dictionary.neurons();
        check_fraction("fade", saved.intended_fade)?;
        check_length("lists of synapses", saved.outgoing.len(), neurons)?;
        for (sender, line) in saved.outgoing.iter().enumerate() {
            let is_sound = line.is_sorted_by(|a, b| a.0 < b.0)
                && line.iter().all(|&(receiver, weight)| receiver < neurons && weight.is_finite());
            check_setting(
                "sender",
                sender as f64,
                "one with finite weights to distinct neurons, in order",
                is_sound,
            )?;
        }
        let [inputs, outputs] =
            [&saved.inhibitory_inputs, &saved.inhibitory_outputs].map(View::from);
        check_length("rows of inhibitory outputs", outputs.nrows(), inputs.nrows())?;
        for rows in [inputs, outputs] {
            check_length("inhibitory weights in a row", rows.ncols(), neurons)?;
            rows.largest_magnitude()?;
        }
        let mut weights = Weights::new(Sparse::from_lines(saved.outgoing))
            .with_interneurons(RowMatrix::from_view(inputs), RowMatrix::from_view(outputs));
        weights.has_interneurons = saved.has_interneurons;
        Ok(Self { dictionary, weights, intended_fade: saved.intended_fade, convergence: None })
    }
}

//! Diverse subsets.

mod baskets;
pub(crate) mod outliers;
mod process;
pub(crate) mod select;

pub(crate) use baskets::BasketModel;
use dpp_core::{Kernel, Similarity};
use latentia_io::Values;
pub(crate) use process::Process;
use pyo3::prelude::*;

use crate::arrays::with_view;
use crate::call::{Outcome, invalid};
use crate::options::Options;

const SIMILARITIES: [(&str, Similarity); 4] = [
    ("cosine", Similarity::Cosine),
    ("linear", Similarity::Linear),
    ("rbf", Similarity::Rbf),
    ("precomputed", Similarity::Precomputed),
];

pub(crate) fn similarity(options: &Options<'_>) -> PyResult<Option<Similarity>> {
    options.choose("similarity", &SIMILARITIES)
}

pub(crate) fn similarity_name(similarity: Similarity) -> Option<&'static str> {
    SIMILARITIES.iter().find(|choice| choice.1 == similarity).map(|choice| choice.0)
}

/// The keywords that make a table's rows into a kernel.
#[derive(Clone, Copy)]
struct KernelOptions {
    similarity: Similarity,
    bandwidth: Option<f64>,
    repair: bool,
}

impl KernelOptions {
    fn new(options: &Options<'_>) -> PyResult<Self> {
        let similarity = similarity(options)?;
        let similarity = similarity.ok_or_else(|| invalid("similarity is None"))?;
        Ok(Self {
            similarity,
            bandwidth: options.get("bandwidth")?,
            repair: options.is_on("repair")?,
        })
    }

    fn kernel(self, values: Values<'_>) -> Outcome<Kernel<'_>> {
        if self.repair && self.similarity != Similarity::Precomputed {
            return Err("repair is for a precomputed kernel".into());
        }
        with_view!(values, |view| Ok(if self.repair {
            Kernel::repaired(view)?
        } else {
            self.similarity.kernel(view, self.bandwidth)?.0
        }))
    }
}

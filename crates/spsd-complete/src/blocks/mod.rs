//! What was observed, from covariances with or without gaps, or from raw recordings.

mod cliques;
mod recording;
mod symmetry;

use std::collections::{HashMap, HashSet};

use linalg_core::checks::check_length;
use linalg_core::{Real, RowMatrix, View};

use crate::layout::check_distinct;
use crate::{Error, Layout};

/// Observed principal blocks of one covariance matrix.
///
/// Each block says which variables it holds, by index or by name; nothing is ever aligned by
/// position. NaN marks a gap, and an input with gaps is split into the complete blocks within it.
/// Complete `f64` blocks are borrowed.
///
/// ```
/// use spsd_complete::{Blocks, row_major};
///
/// let mut blocks = Blocks::new();
/// let first = blocks.name(&["height", "weight"])?;
/// blocks.add(&first, row_major(&[4.0, 2.0, 2.0, 1.0], 2, 2)?, Some(50))?;
/// let second = blocks.name(&["age", "weight"])?;
/// blocks.add_recording(&second, row_major(&[30.0, 70.0, 40.0, 72.0, 35.0, 71.0], 3, 2)?)?;
/// assert_eq!(blocks.names(), ["height", "weight", "age"]);
/// # Ok::<(), spsd_complete::Error>(())
/// ```
#[derive(Debug, Default)]
pub struct Blocks<'a> {
    pub(crate) layout: Layout,
    pub(crate) values: Vec<Values<'a>>,
    pub(crate) samples: Vec<Option<usize>>,
    names: Vec<String>,
    index_of: HashMap<String, usize>,
}

#[derive(Debug)]
pub(crate) enum Values<'a> {
    Borrowed(View<'a, f64>),
    Owned(RowMatrix),
}

impl Values<'_> {
    pub(crate) fn view(&self) -> View<'_, f64> {
        match self {
            Self::Borrowed(view) => *view,
            Self::Owned(matrix) => matrix.view(),
        }
    }
}

impl<'a> Blocks<'a> {
    /// No blocks yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// The blocks of one matrix with NaN where it was not observed. The variables may be in any
    /// order, and one triangle is enough.
    ///
    /// # Errors
    /// As for [`Self::add`].
    pub fn from_gaps<T: Real>(matrix: impl Into<View<'a, T>>) -> Result<Self, Error> {
        let (matrix, mut blocks) = (matrix.into(), Self::new());
        blocks.add(&Vec::from_iter(0..matrix.order()?), matrix, None)?;
        Ok(blocks)
    }

    /// The indices of the variables with these names. A new name gets the next index.
    ///
    /// # Errors
    /// If a name is repeated, or blocks without names were added before.
    pub fn name(&mut self, names: &[impl AsRef<str>]) -> Result<Vec<usize>, Error> {
        if self.names.len() < self.layout.variables() {
            return Err(Error::MixedNaming);
        }
        let mut sorted: Vec<&str> = names.iter().map(AsRef::as_ref).collect();
        sorted.sort_unstable();
        if let Some(pair) = sorted.windows(2).find(|pair| pair[0] == pair[1]) {
            return Err(Error::RepeatedName(pair[0].to_owned()));
        }
        let index = |name: &str| {
            *self.index_of.entry(name.to_owned()).or_insert_with(|| {
                self.names.push(name.to_owned());
                self.names.len() - 1
            })
        };
        let indices = names.iter().map(AsRef::as_ref).map(index).collect();
        self.layout.reserve(self.names.len());
        Ok(indices)
    }

    /// Adds the covariance of some `variables`. The number of `samples` behind it is its weight;
    /// a block without one counts as the median of the others.
    ///
    /// # Errors
    /// If the matrix is not square and symmetric, has an infinite entry, or lacks the variance of
    /// a variable that has covariances; or if the variables are repeated, or are not one for each row.
    pub fn add<T: Real>(
        &mut self,
        variables: &[usize],
        covariance: impl Into<View<'a, T>>,
        samples: Option<usize>,
    ) -> Result<(), Error> {
        let covariance = covariance.into();
        check_length("variables", variables.len(), covariance.order()?)?;
        if let Some(samples @ 0..2) = samples {
            return Err(Error::TooFewSamples(samples));
        }
        let values = covariance
            .downcast()
            .map_or_else(|| Values::Owned(RowMatrix::from_view(covariance)), Values::Borrowed);
        self.add_values(variables, values, |_| samples)
    }

    /// Adds the covariance of a recording, with a row for each sample and a column for each of
    /// `variables`. With gaps, each pair's covariance comes from the rows that have both.
    ///
    /// # Errors
    /// If there are fewer than two rows or an infinite value, or if the variables are repeated, or
    /// are not one for each column.
    pub fn add_recording<'r, T: Real>(
        &mut self,
        variables: &[usize],
        recording: impl Into<View<'r, T>>,
    ) -> Result<(), Error> {
        let recording = recording.into();
        check_length("variables", variables.len(), recording.ncols())?;
        let moments = recording::Moments::of(recording, variables)?;
        self.add_values(variables, Values::Owned(moments.covariance), |members| {
            Some(moments.counts.least_among(members))
        })
    }

    /// Which variables each block holds.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// The variables' names by index; empty if they have none.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// What was observed among the `shown` variables: the mean over the blocks, and NaN elsewhere.
    pub fn observed(&self, shown: &[usize]) -> nalgebra::DMatrix<f64> {
        let position_of: HashMap<usize, usize> = shown.iter().copied().zip(0..).collect();
        let mut sums = nalgebra::DMatrix::<f64>::zeros(shown.len(), shown.len());
        let mut counts = sums.clone();
        for (variables, values) in self.layout.blocks().iter().zip(&self.values) {
            let places = variables
                .iter()
                .enumerate()
                .filter_map(|(row, variable)| Some((row, *position_of.get(variable)?)));
            for ((row, i), (column, j)) in
                places.clone().flat_map(|a| places.clone().map(move |b| (a, b)))
            {
                sums[(i, j)] += values.view()[(row, column)];
                counts[(i, j)] += 1.0;
            }
        }
        sums.component_div(&counts)
    }

    /// Refuses blocks of correlations beside one that gives their variables quite other variances.
    pub(crate) fn check_scales(&self) -> Result<(), Error> {
        let has_unit_diagonal = |view: View<'_, f64>| {
            view.nrows() > 3 && (0..view.nrows()).all(|row| (view[(row, row)] - 1.0).abs() < 1e-6)
        };
        let correlations = self.values.iter().position(|values| has_unit_diagonal(values.view()));
        let Some(correlations) = correlations else { return Ok(()) };
        let standardised: HashSet<&usize> = self.layout.blocks()[correlations].iter().collect();
        let differs = |(variables, values): (&Vec<usize>, &Values<'_>)| {
            let shared = (0..variables.len()).filter(|&row| standardised.contains(&variables[row]));
            let (near, far): (Vec<usize>, Vec<usize>) =
                shared.partition(|&row| (0.5..2.0).contains(&values.view()[(row, row)]));
            far.len() > near.len()
        };
        match self.layout.blocks().iter().zip(&self.values).position(differs) {
            Some(covariances) => Err(Error::MixedScales { correlations, covariances }),
            None => Ok(()),
        }
    }

    /// `samples` gives the count behind a complete block, from its rows in `values`.
    fn add_values(
        &mut self,
        variables: &[usize],
        values: Values<'a>,
        samples: impl Fn(&[usize]) -> Option<usize>,
    ) -> Result<(), Error> {
        check_distinct(variables)?;
        if !self.names.is_empty() && variables.iter().any(|&variable| variable >= self.names.len())
        {
            return Err(Error::MixedNaming);
        }
        let view = values.view();
        if let Some(row) = (0..view.nrows()).find(|&row| view[(row, row)].is_subnormal()) {
            return Err(Error::VarianceRange(variables[row]));
        }
        if !symmetry::has_gaps(view)? {
            self.push(variables.to_vec(), values, samples(&Vec::from_iter(0..variables.len())));
            return Ok(());
        }
        let entry =
            |i: usize, j: usize| if view[(i, j)].is_nan() { view[(j, i)] } else { view[(i, j)] };
        let is_observed = |i: usize, j: usize| !entry(i, j).is_nan();
        let order = variables.len();
        if let Some(row) = (0..order)
            .find(|&row| !is_observed(row, row) && (0..order).any(|other| is_observed(row, other)))
        {
            return Err(Error::NoVariance(variables[row]));
        }
        let cliques = cliques::cover(order, is_observed)?;
        self.layout.reserve(variables.iter().max().map_or(0, |last| last.saturating_add(1)));
        for members in cliques {
            let block = RowMatrix::from_fn(members.len(), members.len(), |i, j| {
                entry(members[i], members[j])
            });
            self.push(
                members.iter().map(|&row| variables[row]).collect(),
                Values::Owned(block),
                samples(&members),
            );
        }
        Ok(())
    }

    fn push(&mut self, variables: Vec<usize>, values: Values<'a>, samples: Option<usize>) {
        if variables.is_empty() {
            return;
        }
        self.layout.push(variables);
        self.values.push(values);
        self.samples.push(samples);
    }
}

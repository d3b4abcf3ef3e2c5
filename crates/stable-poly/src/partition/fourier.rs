use std::f64::consts::TAU;

use linalg_core::checks::{check_length, check_memory};
use linalg_core::dense::multiply;
use linalg_core::{RowMatrix, parallel};
use nalgebra::{Complex, DMatrix};

use crate::{Determinantal, Error, PartitionMatroid, Polynomial, Solver};

/// The most complex multiplications, about a minute's worth.
const MOST_WORK: f64 = 1e11;
/// Determinants between reports of progress.
const BATCH: usize = 256;

impl Solver<'_> {
    /// The logarithm of Σ det(L_S) over the sets that meet every quota, exact up to rounding.
    ///
    /// It takes a Fourier transform of Π (min(group's size, rank) + 1) determinants, so it suits
    /// few groups. The circles are centred on the capacity's tilt, where the wanted coefficient is
    /// among the largest, however rare the quotas are.
    ///
    /// # Errors
    /// [`Error::Intractable`], a wrong length, [`Error::Unresolved`], or a cancelled call.
    pub fn quotas_exact(
        &self,
        measure: &Determinantal,
        quotas: &PartitionMatroid,
    ) -> Result<f64, Error> {
        check_length("items with a group", quotas.variables(), measure.variables())?;
        if measure.degree().is_some_and(|size| size != quotas.size())
            || quotas.size() > measure.rank()
        {
            return Ok(f64::NEG_INFINITY);
        }
        // A group that gives nothing needs only the point zero.
        let circles: Vec<usize> = (quotas.members().iter().zip(quotas.quotas()))
            .map(
                |(members, &quota)| {
                    if quota == 0 { 1 } else { members.len().min(measure.rank()) + 1 }
                },
            )
            .collect();
        let each = (measure.rank() + 4).pow(2) * (measure.rank() / 3 + circles.len() + 4);
        if circles.iter().map(|&points| points as f64).product::<f64>() * each as f64 > MOST_WORK {
            return Err(Error::Intractable("use `quotas` for bounds, or fewer groups"));
        }
        check_memory(circles.len() * measure.rank(), measure.rank(), "use fewer groups")?;

        let measure = measure.any_size();
        let centre =
            Solver::new().progress(self.progress).tolerance(1e-4).quotas(&measure, quotas)?;
        if centre.range.upper == f64::NEG_INFINITY {
            return Ok(f64::NEG_INFINITY);
        }
        let (log_value, factor) = measure.marginal_factor(&centre.tilt).ok_or(Error::Unresolved)?;
        let order = factor.ncols();
        let gram = |members: &Vec<usize>| {
            let rows =
                RowMatrix::from_fn(members.len(), order, |row, axis| factor[(members[row], axis)]);
            multiply(rows.view().transpose(), rows.view())
        };
        let grams: Vec<RowMatrix> = quotas.members().iter().map(gram).collect();

        // The counts have the generating function det(I + Σ (tⱼ - 1) Gⱼ).
        let term = |mut index: usize| {
            let mut matrix = DMatrix::<Complex<f64>>::identity(order, order);
            let mut phase = 0.0;
            for ((gram, &points), &quota) in grams.iter().zip(&circles).zip(quotas.quotas()) {
                let angle = TAU * (index % points) as f64 / points as f64;
                let radius = f64::from(quota > 0);
                let shift = Complex::new(radius * angle.cos() - 1.0, radius * angle.sin());
                matrix.iter_mut().zip(gram.as_slice()).for_each(|(entry, g)| *entry += shift * *g);
                (index, phase) = (index / points, phase + angle * quota as f64);
            }
            (matrix.lu().determinant() * Complex::new(phase.cos(), -phase.sin())).re
        };
        let (points, mut sum) = (circles.iter().product::<usize>(), 0.0);
        for first in (0..points).step_by(BATCH) {
            self.progress.report("determinants", first, points)?;
            let count = BATCH.min(points - first);
            let sums = parallel::map_ranges(count, 8, count * each, |range| {
                range.map(|index| term(first + index)).sum::<f64>()
            });
            sum += sums.iter().sum::<f64>();
        }
        let chance = sum / points as f64;
        if chance.is_nan() || chance < 1e-10 {
            return Err(Error::Unresolved);
        }
        let tilted = |(members, &quota): (&Vec<usize>, &usize)| {
            members.first().map_or(0.0, |&item| quota as f64 * centre.tilt[item])
        };
        Ok(chance.ln() + log_value
            - quotas.members().iter().zip(quotas.quotas()).map(tilted).sum::<f64>())
    }
}

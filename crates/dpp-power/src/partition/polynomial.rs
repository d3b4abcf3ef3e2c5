//! A process as a generating polynomial.

use linalg_core::checks::check_memory;
use linalg_core::{PivotedCholesky, Precision, Progress, Residual, RowMatrix, simd};
use stable_poly::{Determinantal, LogRange, PartitionMatroid, Scaled, Solver};

use super::log_count;
use crate::state::State;
use crate::{Error, PowerDpp};

const MOST_RANK: usize = 4096;

/// The open items, given the included ones.
pub(super) struct Conditioned<'a> {
    dpp: &'a PowerDpp<'a>,
    solver: Solver<'a>,
    /// Features whose inner products are the similarities that the included items leave.
    rows: RowMatrix,
    log_included: f64,
}

impl<'a> Conditioned<'a> {
    pub(super) fn new(dpp: &'a PowerDpp<'a>, progress: Progress<'a>) -> Result<Self, Error> {
        // It names the fault if no set has the size or the quotas.
        State::greedy(dpp, false)?;
        let mut factor = PivotedCholesky::new(dpp.kernel.gram(), Precision::Double);
        for &item in &dpp.included {
            factor.push(item).ok_or(dpp_core::Error::ImpossibleCondition(item))?;
        }
        let (open, mut scales) = (dpp.open_items(), vec![0.0; dpp.items()]);
        open.iter().for_each(|&item| scales[item] = 1.0);
        let mut residuals: Vec<Residual> = open.into_iter().map(Residual::new).collect();
        loop {
            let rank = factor.pivots().len();
            progress.report("factorising", rank, dpp.items())?;
            check_memory(dpp.items(), rank, "use fewer items, or a kernel of lower rank")?;
            if rank > MOST_RANK {
                return Err(Error::Intractable("the kernel's rank is past 4,096, so estimate it"));
            }
            factor.refresh(&mut residuals);
            if let Some(suspect) =
                residuals.iter().find(|left| left.value().is_nan() || left.value() < -1e-3)
            {
                dpp.kernel.check_among(&[factor.pivots(), &[suspect.item()]].concat(), progress)?;
            }
            residuals.retain(|left| left.value() > factor.tolerance());
            let largest = (0..residuals.len())
                .max_by(|&a, &b| residuals[a].value().total_cmp(&residuals[b].value()));
            let Some(largest) = largest else { break };
            factor.push(residuals.remove(largest).item());
        }
        Ok(Self {
            dpp,
            solver: Solver::new().progress(progress),
            rows: factor.factor(&scales, dpp.included.len()),
            log_included: State::holding(dpp, &[]).log_det(),
        })
    }

    pub(super) fn bounds(&self) -> Result<LogRange, Error> {
        let power = self.dpp.power;
        let (lower, upper) = if self.rows.ncols() == 0 || self.open_size() == Some(0) {
            (0.0, 0.0)
        } else {
            let logs: Vec<f64> = self
                .dpp
                .kernel
                .log_diagonal()
                .iter()
                .map(|&log| if log.is_finite() { log } else { 0.0 })
                .collect();
            let measure = Scaled::new(self.measure()?, &logs)?;
            match self.quotas()? {
                None => {
                    let bounds = self.solver.power(&measure, power)?;
                    (bounds.range.lower, bounds.range.upper)
                }
                Some(quotas) => {
                    // Over N sets, Z_p lies between Z_1^p and N^(1 - p) Z_1^p.
                    let ordinary = self.solver.quotas(&measure, &quotas)?;
                    let slack = (1.0 - power) * log_count(self.dpp);
                    let raised = |log: f64| if power == 0.0 { 0.0 } else { power * log };
                    let unconstrained = self.solver.power(&measure, power)?.range.upper;
                    let upper = raised(ordinary.range.upper) + slack.max(0.0);
                    (raised(ordinary.range.lower) + slack.min(0.0), upper.min(unconstrained))
                }
            }
        };
        let shift = power * self.log_included;
        Ok(LogRange { lower: lower + shift, upper: upper + shift })
    }

    /// ln Z at p = 1.
    pub(super) fn exact_under_quotas(mut self) -> Result<f64, Error> {
        let (open, logs) = (self.dpp.open_items(), self.dpp.kernel.log_diagonal());
        let top = open.iter().map(|&item| logs[item]).fold(f64::MIN, f64::max);
        for item in open {
            let scale = ((logs[item] - top) / 2.0).exp();
            if scale < 1e-280 {
                return Err(Error::Intractable("the qualities differ too widely, so estimate it"));
            }
            simd::scale(self.rows.row_mut(item), scale);
        }
        let quotas = self.quotas()?.ok_or(Error::FreeSize("the Fourier transform"))?;
        let log_sum = self.solver.quotas_exact(&self.measure()?, &quotas)?;
        Ok(log_sum + top * quotas.size() as f64 + self.log_included)
    }

    fn open_size(&self) -> Option<usize> {
        self.dpp.size().map(|size| size - self.dpp.included.len())
    }

    fn measure(&self) -> Result<Determinantal, Error> {
        let measure = Determinantal::from_features(self.rows.view())?;
        Ok(self
            .open_size()
            .map_or_else(|| Ok(measure.any_size()), |size| measure.with_size(size))?)
    }

    fn quotas(&self) -> Result<Option<PartitionMatroid>, Error> {
        let left = self.dpp.vacancies(&self.dpp.included);
        Ok(self
            .dpp
            .quotas
            .as_ref()
            .map(|all| PartitionMatroid::new(all.groups(), &left))
            .transpose()?)
    }
}

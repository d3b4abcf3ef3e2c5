use crate::{Bounds, Error, LogRange, Merged, PartitionMatroid, Polynomial, Solver};

impl Solver<'_> {
    /// Bounds on the total weight of the sets that meet every quota, for a stable measure.
    ///
    /// Once converged they are about ½ Σ ln(2π·quota) apart, less one such term for the whole size
    /// if the measure has that size fixed. The tilt, one for each item, makes the quotas the means.
    ///
    /// # Errors
    /// [`Error::NotStable`], a wrong length, or a cancelled call.
    pub fn quotas(
        &self,
        measure: &dyn Polynomial,
        quotas: &PartitionMatroid,
    ) -> Result<Bounds, Error> {
        if !measure.is_stable() {
            return Err(Error::NotStable);
        }
        let merged = Merged::new(measure, quotas.groups(), quotas.quotas().len())?;
        let target: Vec<f64> = quotas.quotas().iter().map(|&quota| quota as f64).collect();
        // A whole-numbered target is certified without Newton's many evaluations.
        let capacity = self.capacity_of(&merged, &target, false)?;
        let whole = if measure.degree().is_some() { log_poisson_mode(quotas.size()) } else { 0.0 };
        let loss = quotas.quotas().iter().copied().map(log_poisson_mode).sum::<f64>() - whole;
        Ok(Bounds {
            range: LogRange::new(capacity.range.lower + loss, capacity.range.upper),
            tilt: merged.spread(&capacity.tilt),
            ..capacity
        })
    }
}

/// ln(bᵇ e⁻ᵇ / b!), the chance that a Poisson count equals its mean b.
fn log_poisson_mode(mean: usize) -> f64 {
    (1..=mean).map(|factor| (mean as f64 / factor as f64).ln() - 1.0).sum()
}

use std::cell::RefCell;

use linalg_core::checks::check_non_negative;
use linalg_core::{Convergence, Lbfgs, Objective, Progress, Stop};

use crate::LogRange;

use crate::Error;
use crate::logs::largest_magnitude;

/// No optimum of coefficients in the range of `f64` lies this far out, and values there lose digits.
const FARTHEST: f64 = 1e4;

/// Settings of the convex solves behind capacities and bounds. Stopping early loosens the bounds,
/// but leaves them true.
#[derive(Debug, Clone, Copy)]
#[must_use]
pub struct Solver<'a> {
    pub(crate) tolerance: f64,
    pub(crate) max_iterations: usize,
    pub(crate) progress: Progress<'a>,
}

/// What a solve proves of a quantity.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Bounds {
    /// Where its logarithm lies. Either end may be infinite, and an upper end of -∞ proves it zero.
    pub range: LogRange,
    /// The logarithms of the variables where the solve ended.
    pub tilt: Vec<f64>,
    /// Why the solve ended.
    pub convergence: Convergence,
}

pub(crate) const AT_ONCE: Convergence =
    Convergence { stop: Stop::Converged, iterations: 0, residual: 0.0 };

impl Bounds {
    /// Widens the ends a little, so that rounding does not push a tight one past the truth.
    pub(crate) fn new(lower: f64, upper: f64, tilt: Vec<f64>, convergence: Convergence) -> Self {
        let margin = |end: f64| if end.is_finite() { 1e-9 + 1e-13 * end.abs() } else { 0.0 };
        let range = LogRange::new(lower - margin(lower), upper + margin(upper));
        Self { range, tilt, convergence }
    }

    pub(crate) fn zero(variables: usize) -> Self {
        Self::new(f64::NEG_INFINITY, f64::NEG_INFINITY, vec![0.0; variables], AT_ONCE)
    }
}

impl Default for Solver<'_> {
    fn default() -> Self {
        Self { tolerance: 1e-10, max_iterations: 1000, progress: Progress::default() }
    }
}

impl<'a> Solver<'a> {
    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// The gain in a logarithm below which a step counts as none. The default is 10⁻¹⁰.
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { tolerance, ..self }
    }

    /// The most steps, each of about one evaluation. The default is 1,000.
    pub fn max_iterations(self, max_iterations: usize) -> Self {
        Self { max_iterations, ..self }
    }

    /// A callback that watches the solve, and can cancel it.
    pub fn progress(self, progress: impl Into<Progress<'a>>) -> Self {
        Self { progress: progress.into(), ..self }
    }

    /// Minimises a function that returns its value, and writes its gradient and a guess at the
    /// diagonal of its Hessian.
    pub(crate) fn minimize(
        self,
        point: &mut Vec<f64>,
        function: impl Fn(&[f64], &mut [f64], &mut [f64]) -> f64,
    ) -> Result<Convergence, Error> {
        check_non_negative("tolerance", self.tolerance)?;
        let objective =
            Preconditioned { function, curvature: RefCell::new(vec![1.0; point.len()]) };
        let lbfgs = Lbfgs {
            tolerance: 4.0 * f64::EPSILON,
            resolution: self.tolerance,
            max_iterations: self.max_iterations,
        };
        Ok(lbfgs.minimize(&objective, point, self.progress)?)
    }
}

struct Preconditioned<F> {
    function: F,
    /// From the latest evaluation, which is where the next step starts.
    curvature: RefCell<Vec<f64>>,
}

impl<F: Fn(&[f64], &mut [f64], &mut [f64]) -> f64> Objective for Preconditioned<F> {
    fn evaluate(&self, point: &[f64], gradient: &mut [f64]) -> f64 {
        if largest_magnitude(point) > FARTHEST {
            return f64::NAN;
        }
        let mut curvature = vec![0.0; point.len()];
        let value = (self.function)(point, gradient, &mut curvature);
        if !value.is_finite() || !gradient.iter().all(|slope| slope.is_finite()) {
            return f64::NAN;
        }
        // The floor keeps a first step within 1 where the function is nearly linear.
        for (curvature, slope) in curvature.iter_mut().zip(&*gradient) {
            *curvature = curvature.max(slope.abs()) + 1e-9;
        }
        self.curvature.replace(curvature);
        value
    }

    fn precondition(&self, _: &[f64], direction: &mut [f64]) {
        direction.iter_mut().zip(&*self.curvature.borrow()).for_each(|(step, by)| *step /= by);
    }
}

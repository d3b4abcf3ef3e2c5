//! Candidates for exact designs, built without the library's own model builder.

use itertools::Itertools;
use nalgebra::DMatrix;
use rand::{Rng, RngExt};

use crate::inputs::generate;

pub(super) struct Problem {
    pub(super) candidates: DMatrix<f64>,
    pub(super) runs: usize,
}

impl Problem {
    /// A full quadratic in six three-level factors, and a three-level category's main effect.
    pub(super) fn forty_runs() -> Self {
        Self::quadratic(&grid(&[3; 6]), 3, 10)
    }

    /// Twenty problems with 21 to 37 parameters and 256 to 3,125 candidates.
    pub(super) fn varied() -> Vec<Self> {
        let rng = &mut generate::rng(0);
        let below = |points: Vec<Vec<f64>>, limit: f64| {
            points.into_iter().filter(|point| point[..3].iter().sum::<f64>() <= limit).collect_vec()
        };
        let mut problems = vec![
            Self::quadratic(&grid(&[3; 6]), 1, 12),
            Self::quadratic(&grid(&[3; 6]), 2, 7),
            Self::quadratic(&grid(&[3; 6]), 4, 14),
            Self::quadratic(&grid(&[3; 7]), 1, 10),
            Self::quadratic(&grid(&[3; 5]), 6, 10),
            Self::quadratic(&grid(&[5; 5]), 1, 14),
            Self::quadratic(&grid(&[4; 5]), 3, 9),
            Self::quadratic(&grid(&[2, 2, 3, 3, 4, 5]), 3, 12),
            Self::quadratic(&grid(&[2, 2, 2, 3, 3, 3, 3]), 2, 9),
            Self::quadratic(&grid(&[2; 7]), 4, 8),
            Self::quadratic(&grid(&[2; 8]), 1, 11),
            Self::quadratic(&below(grid(&[3; 6]), 1.0), 3, 10),
            Self::quadratic(&below(grid(&[5; 5]), 0.5), 1, 12),
            Self::quadratic(&below(grid(&[3; 7]), 0.0), 1, 8),
            Self::quadratic(&scatter(2_000, 6, rng), 1, 12),
            Self::quadratic(&scatter(800, 5, rng), 3, 17),
        ];
        for (rows, columns, runs) in [(2_000, 30, 40), (1_000, 25, 50)] {
            let normal = generate::gaussian(rows, columns, rng);
            problems.push(Self { candidates: normal.map(f64::signum), runs });
            problems.push(Self { candidates: normal, runs });
        }
        problems
    }

    /// Quadratics on three levels with at most two runs to spare.
    pub(super) fn nearly_saturated() -> Vec<Self> {
        [(6, 1, 0), (6, 1, 2), (6, 3, 1), (7, 1, 0), (7, 1, 2)]
            .map(|(factors, categories, spare)| {
                Self::quadratic(&grid(&vec![3; factors]), categories, spare)
            })
            .into()
    }

    pub(super) fn log_det(&self, rows: &[usize]) -> f64 {
        let design = self.candidates.select_rows(rows);
        design.tr_mul(&design).determinant().ln()
    }

    /// Each point in each category, with 0/1 dummies, and `spare` more runs than parameters.
    fn quadratic(points: &[Vec<f64>], categories: usize, spare: usize) -> Self {
        let factors = points[0].len();
        let is_curved = |i: usize| points.iter().any(|point| point[i].abs() != 1.0);
        let pairs = (0..factors).flat_map(|i| (0..=i).map(move |j| (i, j)));
        let pairs = pairs.filter(|&(i, j)| i != j || is_curved(i)).collect_vec();
        let terms = |(point, category): (&Vec<f64>, usize)| {
            let levels = (0..categories).map(|level| f64::from(level == 0 || level == category));
            let products = pairs.iter().map(|&(i, j)| point[i] * point[j]);
            levels.chain(point.iter().copied()).chain(products).collect_vec()
        };
        let rows = points.iter().cartesian_product(0..categories).map(terms).collect_vec();
        let candidates = DMatrix::from_fn(rows.len(), rows[0].len(), |row, term| rows[row][term]);
        Self { runs: candidates.ncols() + spare, candidates }
    }
}

/// Every combination of evenly spaced levels from -1 to 1.
fn grid(levels: &[usize]) -> Vec<Vec<f64>> {
    let axis = |&count: &usize| (0..count).map(move |i| 2.0 * i as f64 / (count - 1) as f64 - 1.0);
    levels.iter().map(axis).multi_cartesian_product().collect()
}

fn scatter(count: usize, factors: usize, rng: &mut impl Rng) -> Vec<Vec<f64>> {
    (0..count).map(|_| (0..factors).map(|_| rng.random_range(-1.0..1.0)).collect()).collect()
}

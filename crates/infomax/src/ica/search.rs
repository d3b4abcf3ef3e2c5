//! The route to the maximum: cheap stages first, then the chosen method on all the samples.

use linalg_core::{Convergence, RowMatrix, View, dense};
use nalgebra::DMatrix;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use super::{Ica, Method, Sources};
use crate::Error;
use crate::layer::{
    Freedom, Picard, Problem, Score, Shape, Shapes, descend, descend_stochastically,
};

/// Spacings of a share of the samples. They are primes, so as not to lock on to a periodic source.
const STRIDES: [usize; 10] = [251, 127, 61, 31, 17, 13, 11, 7, 5, 3];

impl Sources {
    /// The shapes of peaky and of flat sources.
    fn shapes(self) -> (Shape, Shape) {
        match self {
            Self::Adaptive => (Shape::COSH, Shape::FLAT),
            Self::Extended => (Shape { linear: 1.0, gain: 1.0 }, Shape::FLAT),
            Self::Cosh => (Shape::COSH, Shape::COSH),
            // The same density for sources of half the size.
            Self::Logistic => (Shape { linear: 0.0, gain: 2.0 }, Shape { linear: 0.0, gain: 2.0 }),
        }
    }
}

impl<'a> Ica<'a> {
    pub(crate) fn search<'s>(
        &self,
        white: View<'s, f32>,
        start: Option<DMatrix<f64>>,
    ) -> Result<(Problem<'s>, Convergence), Error>
    where
        'a: 's,
    {
        let (width, (peaky, flat)) = (white.ncols(), self.sources.shapes());
        let is_rotation = self.method == Method::Orthogonal;
        let mut problem = Problem {
            samples: white,
            score: self.density.map_or(Score::Tanh(Shapes::new(width, peaky, flat)), Score::Given),
            freedom: if is_rotation { Freedom::Rotations } else { Freedom::Rows { frozen: 0 } },
            unmixing: self.first_unmixing(width, start.as_ref())?,
            losses: Vec::new(),
        };
        let Self { tolerance, max_iterations, progress, .. } = *self;
        let limits = Picard { tolerance, max_iterations, progress };
        let convergence = match self.method {
            Method::Picard | Method::Orthogonal => {
                if start.is_none() {
                    self.approach(&mut problem, limits)?;
                }
                limits.minimize(&mut problem)?
            }
            Method::Infomax => descend_stochastically(&mut problem, self.seed, limits)?,
            Method::NaturalGradient { rate } => descend(&mut problem, rate, true, limits)?,
            Method::PlainGradient { rate } => descend(&mut problem, rate, false, limits)?,
        };
        Ok((problem, convergence))
    }

    fn first_unmixing(
        &self,
        width: usize,
        start: Option<&DMatrix<f64>>,
    ) -> Result<DMatrix<f64>, Error> {
        let mut rng = ChaCha8Rng::seed_from_u64(self.seed);
        match start {
            Some(start) if !start.clone().lu().is_invertible() => Err(Error::Singular("start")),
            Some(start) if self.method == Method::Orthogonal => rotation(start),
            Some(start) => Ok(start.clone()),
            None if self.seed == 0 => Ok(DMatrix::identity(width, width)),
            None => rotation(&DMatrix::from_fn(width, width, |_, _| rng.random_range(-1.0..1.0))),
        }
    }

    /// Gets near a minimum on a share of the samples. Rotations come first: they cannot merge two
    /// sources while it is still unclear which are peaky and which are flat.
    fn approach(&self, problem: &mut Problem<'_>, limits: Picard<'_>) -> Result<(), Error> {
        let (count, width) = (problem.samples.nrows(), problem.samples.ncols());
        let least = (160 * width).max(4096);
        let stride = STRIDES.into_iter().find(|stride| count / stride >= least).unwrap_or(1);
        let share = (stride > 1).then(|| {
            let mut share = RowMatrix::zeros(count / stride, width);
            (0..share.nrows())
                .for_each(|row| problem.samples.copy_row(row * stride, share.row_mut(row)));
            share
        });
        let samples = share.as_ref().map_or(problem.samples, RowMatrix::view);
        let (score, unmixing) = (problem.score.clone(), problem.unmixing.clone());
        let mut rough =
            Problem { samples, score, unmixing, freedom: Freedom::Rotations, losses: Vec::new() };
        // Past the share's own sampling error there is nothing to gain.
        let limits = |errors: f64| Picard {
            tolerance: (errors / (samples.nrows() as f64).sqrt()).max(limits.tolerance),
            max_iterations: limits.max_iterations.min(100),
            ..limits
        };
        limits(0.3).minimize(&mut rough)?;
        if stride > 1 && problem.freedom != Freedom::Rotations {
            rough.freedom = problem.freedom;
            limits(1.0).minimize(&mut rough)?;
        }
        if let Score::Tanh(shapes) = rough.score {
            problem.score = Score::Tanh(shapes.unsettled());
        }
        // A share that missed a rare source says nothing of that source's scale.
        for mut row in rough.unmixing.row_iter_mut() {
            row /= (row.norm() / 10.0).max(1.0);
        }
        problem.unmixing = rough.unmixing;
        Ok(())
    }
}

fn rotation(matrix: &DMatrix<f64>) -> Result<DMatrix<f64>, Error> {
    Ok(dense::nearest_orthogonal(matrix.into())?.to_matrix())
}

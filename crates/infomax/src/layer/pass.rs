//! One pass over the samples, in blocks that stay in the cache from transform to gradient.

use linalg_core::dense::multiply_add;
use linalg_core::{Real, RowMatrix, View, parallel, simd};
use nalgebra::DMatrix;

use super::Shapes;
use super::tanh::{TanhKernel, strip_rows};
use crate::Density;

/// The values in a block, where its rows are short enough.
const BLOCK_VALUES: usize = 3840;
/// Blocks whose sums are kept in the working precision.
const BLOCKS_A_FLUSH: usize = 16;

/// The score function of all the sources.
#[derive(Clone)]
pub(crate) enum Score<'a> {
    Tanh(Shapes),
    Given(&'a dyn Density),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Precision {
    /// Twice as fast, and good for gradients down to about 10⁻⁶.
    Single,
    Double,
}

/// Means over the samples.
#[derive(Debug, Clone)]
pub(crate) struct Moments {
    /// -⟨log q(u)⟩.
    pub(crate) energy: f64,
    /// ⟨φᵢuⱼ⟩.
    pub(crate) cross: DMatrix<f64>,
    /// ⟨φᵢ'⟩.
    pub(crate) slopes: Vec<f64>,
    /// ⟨uᵢ²⟩.
    pub(crate) squares: Vec<f64>,
    /// ⟨φᵢ'uⱼ²⟩, which costs half as much again, and so is empty unless asked for.
    pub(crate) curvature: DMatrix<f64>,
}

impl Moments {
    fn zeros(sources: usize, with_curvature: bool) -> Self {
        let order = if with_curvature { sources } else { 0 };
        Self {
            energy: 0.0,
            cross: DMatrix::zeros(sources, sources),
            slopes: vec![0.0; sources],
            squares: vec![0.0; sources],
            curvature: DMatrix::zeros(order, order),
        }
    }

    fn add(&mut self, share: f64, other: &Self) {
        self.energy += share * other.energy;
        simd::add_scaled(self.cross.as_mut_slice(), share, other.cross.as_slice());
        simd::add_scaled(&mut self.slopes, share, &other.slopes);
        simd::add_scaled(&mut self.squares, share, &other.squares);
        simd::add_scaled(self.curvature.as_mut_slice(), share, other.curvature.as_slice());
    }
}

impl Score<'_> {
    /// The moments of the sources that `unmixing` makes of `samples`.
    pub(crate) fn moments(
        &self,
        samples: View<'_, f32>,
        unmixing: &DMatrix<f64>,
        precision: Precision,
        with_curvature: bool,
    ) -> Moments {
        match (self, precision) {
            (Self::Tanh(_), Precision::Single) => {
                self.pass::<f32>(samples, unmixing, with_curvature)
            }
            _ => self.pass::<f64>(samples, unmixing, with_curvature),
        }
    }

    /// Lets sources change between peaky and flat. Returns whether any did.
    pub(crate) fn revise(&mut self, moments: &Moments, is_final: bool) -> bool {
        let Self::Tanh(shapes) = self else {
            return false;
        };
        let sources = 0..moments.slopes.len();
        let peakiness: Vec<f64> = sources.map(|source| shapes.peakiness(moments, source)).collect();
        shapes.revise(&peakiness, is_final)
    }

    fn pass<T: Real>(
        &self,
        samples: View<'_, f32>,
        unmixing: &DMatrix<f64>,
        with_curvature: bool,
    ) -> Moments {
        let (count, width) = (samples.nrows(), samples.ncols());
        let transform = RowMatrix::<T>::from_view(View::from(unmixing).transpose());
        let block_rows = (BLOCK_VALUES / width).max(width.clamp(112, 256)).next_multiple_of(16);
        let tasks = ((1 << 22) / (width * width)).clamp(2, 8);
        let task_rows = count.div_ceil(tasks).next_multiple_of(block_rows);
        let sums =
            parallel::map_ranges(count, task_rows, count * width * (2 * width + 64), |rows| {
                let mut worker =
                    Worker::new(self, width, block_rows.min(rows.len()), with_curvature);
                for (index, first) in rows.clone().step_by(block_rows).enumerate() {
                    worker.absorb(
                        samples.rows(first..rows.end.min(first + block_rows)),
                        transform.view(),
                    );
                    if (index + 1).is_multiple_of(BLOCKS_A_FLUSH) {
                        worker.flush();
                    }
                }
                worker.finish(rows.len())
            });
        let mut means = Moments::zeros(width, with_curvature);
        sums.iter().for_each(|sum| means.add(1.0 / count as f64, sum));
        means
    }
}

enum Kernel<'a, T> {
    Tanh(TanhKernel<T>),
    Given(&'a dyn Density),
}

/// One thread's buffers and sums.
struct Worker<'a, T> {
    kernel: Kernel<'a, T>,
    sources: RowMatrix<T>,
    scores: RowMatrix<T>,
    slopes: RowMatrix<T>,
    /// The recent sums, each transposed, as nalgebra lays them out.
    cross: RowMatrix<T>,
    curvature: RowMatrix<T>,
    sums: Moments,
}

impl<'a, T: Real> Worker<'a, T> {
    fn new(score: &Score<'a>, width: usize, rows: usize, with_curvature: bool) -> Self {
        let kernel = match score {
            Score::Tanh(shapes) => Kernel::Tanh(TanhKernel::new(&shapes.each)),
            Score::Given(density) => Kernel::Given(*density),
        };
        let block = || RowMatrix::zeros(rows.next_multiple_of(16), width);
        let with_slopes = with_curvature || matches!(kernel, Kernel::Given(_));
        let sums = Moments::zeros(width, with_curvature);
        Self {
            kernel,
            sources: block(),
            scores: block(),
            slopes: if with_slopes { block() } else { RowMatrix::zeros(0, width) },
            cross: RowMatrix::zeros(width, width),
            curvature: RowMatrix::zeros(sums.curvature.nrows(), width),
            sums,
        }
    }

    fn absorb(&mut self, samples: View<'_, f32>, transform: View<'_, T>) {
        let (rows, width) = (samples.nrows(), samples.ncols());
        let sources =
            &mut self.sources.as_mut_slice()[..rows.next_multiple_of(strip_rows(width)) * width];
        sources.fill(T::default());
        let samples = samples.downcast().unwrap_or_else(|| {
            simd::vectorized(
                #[inline(always)]
                || (0..rows).for_each(|row| samples.copy_row(row, self.scores.row_mut(row))),
            );
            self.scores.view().rows(0..rows)
        });
        multiply_add(sources, width, 1.0, samples, transform);
        let (scores, slopes) = (self.scores.as_mut_slice(), self.slopes.as_mut_slice());
        self.sums.energy += match &mut self.kernel {
            Kernel::Tanh(kernel) => kernel.run(sources, scores, slopes),
            Kernel::Given(density) => {
                let [sources, scores, slopes] = [&mut *sources, scores, slopes]
                    .map(|values| bytemuck::cast_slice_mut(&mut values[..rows * width]));
                let energy = density.evaluate(width, sources, scores, slopes);
                for (sources, slopes) in sources.chunks_exact(width).zip(slopes.chunks_exact(width))
                {
                    self.sums.slopes.iter_mut().zip(slopes).for_each(|(sum, slope)| *sum += slope);
                    self.sums.squares.iter_mut().zip(sources).for_each(|(sum, u)| *sum += u * u);
                }
                energy
            }
        };
        let accumulate = |sum: &mut RowMatrix<T>, sources: &[T], other: &RowMatrix<T>| {
            let sources = View::of_rows(sources, rows, width, width).transpose();
            multiply_add(sum.as_mut_slice(), width, 1.0, sources, other.view().rows(0..rows));
        };
        accumulate(&mut self.cross, sources, &self.scores);
        if self.curvature.nrows() > 0 {
            simd::vectorized(
                #[inline(always)]
                || sources.iter_mut().for_each(|source| *source *= *source),
            );
            accumulate(&mut self.curvature, sources, &self.slopes);
        }
    }

    fn flush(&mut self) {
        let Moments { cross, curvature, .. } = &mut self.sums;
        for (sums, recent) in [(cross, &mut self.cross), (curvature, &mut self.curvature)] {
            for (sum, value) in sums.as_mut_slice().iter_mut().zip(recent.as_mut_slice()) {
                *sum += std::mem::take(value).into();
            }
        }
    }

    fn finish(mut self, samples: usize) -> Moments {
        self.flush();
        if let Kernel::Tanh(kernel) = &self.kernel {
            kernel.finish(samples, &mut self.sums);
        }
        self.sums
    }
}

//! A peaky and a flat source, mixed half and half, both look peaky, and no small step parts them.
//! So a stream watches whether the sum and difference of two sources are less Gaussian than they.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_2_PI};

use linalg_core::{RowMatrix, simd};

/// The contrast that a turn must gain: a sixth of that of a Laplace and a uniform source.
const LEAST_GAIN: f64 = 0.002;
/// Outliers count as this large.
const LARGEST: f64 = 10.0;

/// Running means of |y| and y² for each (i, j): y is the sum of sources i and j if i ≤ j, and else
/// their difference.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Turns(pub(super) Vec<[f64; 2]>);

impl Turns {
    /// As if all were Gaussian.
    pub(super) fn new(sources: usize) -> Self {
        Self(vec![[FRAC_2_PI.sqrt(), 1.0]; sources * sources])
    }

    /// Takes in a block, with a row for each source. Returns a pair that is better turned by 45°.
    pub(super) fn watch(&mut self, mut sources: RowMatrix, rate: f64) -> Option<(usize, usize)> {
        let (width, count) = (sources.nrows(), sources.ncols());
        sources
            .as_mut_slice()
            .iter_mut()
            .for_each(|u| *u = u.clamp(-LARGEST, LARGEST) * FRAC_1_SQRT_2);
        let (mut sizes, ones) = (vec![0.0; count], vec![1.0; count]);
        for (index, [size, square]) in self.0.iter_mut().enumerate() {
            let (i, j) = (index / width, index % width);
            let sign = if i <= j { 1.0 } else { -1.0 };
            let pairs = sources.row(i).iter().zip(sources.row(j));
            sizes.iter_mut().zip(pairs).for_each(|(size, (a, b))| *size = (a + sign * b).abs());
            *size += rate * (simd::dot(&sizes, &ones) / count as f64 - *size);
            *square += rate * (simd::dot(&sizes, &sizes) / count as f64 - *square);
        }
        let contrast = |i: usize, j: usize| {
            let [size, square] = self.0[i * width + j];
            (size / square.sqrt() - FRAC_2_PI.sqrt()).powi(2)
        };
        let mut pairs = (0..width).flat_map(|j| (0..j).map(move |i| (i, j)));
        pairs.find(|&(i, j)| {
            contrast(i, j) + contrast(j, i) > 2.0 * (contrast(i, i) + contrast(j, j)) + LEAST_GAIN
        })
    }
}

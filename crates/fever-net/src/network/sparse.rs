use fearless_simd::{Level, dispatch, f64x2, f64x8, prelude::*};
use linalg_core::{Real, View};

/// A square sparse matrix, one line after another.
#[derive(Debug, Clone)]
pub(crate) struct Sparse {
    starts: Vec<usize>,
    indices: Vec<u32>,
    values: Vec<f64>,
}

impl Sparse {
    /// Each line lists its indices, in ascending order, and their values.
    pub(crate) fn from_lines(
        lines: impl IntoIterator<Item = impl IntoIterator<Item = (usize, f64)>>,
    ) -> Self {
        let mut sparse = Self { starts: vec![0], indices: Vec::new(), values: Vec::new() };
        for line in lines {
            for (index, value) in line.into_iter().filter(|&(_, value)| value != 0.0) {
                sparse.indices.push(index as u32);
                sparse.values.push(value);
            }
            sparse.starts.push(sparse.indices.len());
        }
        sparse
    }

    pub(crate) fn from_rows<T: Real>(matrix: View<'_, T>) -> Self {
        Self::from_lines((0..matrix.nrows()).map(|row| {
            (0..matrix.ncols()).map(move |column| (column, matrix[(row, column)].into()))
        }))
    }

    pub(crate) fn len(&self) -> usize {
        self.starts.len() - 1
    }

    pub(crate) fn entries(&self) -> usize {
        self.values.len()
    }

    pub(crate) fn line(&self, line: usize) -> impl Iterator<Item = (usize, f64)> + Clone {
        let range = self.starts[line]..self.starts[line + 1];
        self.indices[range.clone()]
            .iter()
            .zip(&self.values[range])
            .map(|(&index, &value)| (index as usize, value))
    }

    pub(crate) fn transposed(&self) -> Self {
        let mut lines = vec![Vec::new(); self.len()];
        (0..self.len()).for_each(|line| {
            self.line(line).for_each(|(index, value)| lines[index].push((line, value)))
        });
        Self::from_lines(lines)
    }

    /// Each line's product with `W` vectors, which are interleaved in `input`, as the products
    /// are in `output`. One synapse then feeds a whole register of trials.
    pub(crate) fn apply<const W: usize>(&self, input: &[f64], output: &mut [f64]) {
        const { assert!(W == 1 || W == 8) };
        dispatch!(Level::new(), simd => {
            for (out, span) in output.chunks_exact_mut(W).zip(self.starts.windows(2)) {
                let (indices, values) = (&self.indices[span[0]..span[1]], &self.values[span[0]..span[1]]);
                if W == 1 {
                    out[0] = gather_one(simd, indices, values, input);
                } else {
                    gather_eight(simd, indices, values, input.as_chunks().0).store_slice(out);
                }
            }
        });
    }
}

/// Loads set the pace, so two weights share one.
#[inline(always)]
fn gather_one<S: Simd>(simd: S, indices: &[u32], values: &[f64], input: &[f64]) -> f64 {
    let ((indices, last_indices), (values, last_values)) =
        (indices.as_chunks::<8>(), values.as_chunks::<8>());
    let mut sums = [f64x2::splat(simd, 0.0); 4];
    for (indices, values) in indices.iter().zip(values) {
        for (pair, sum) in sums.iter_mut().enumerate() {
            let sent = [input[indices[2 * pair] as usize], input[indices[2 * pair + 1] as usize]];
            let weights = f64x2::from_slice(simd, &values[2 * pair..][..2]);
            *sum = f64x2::from_slice(simd, &sent).mul_add(weights, *sum);
        }
    }
    let rest =
        last_indices.iter().zip(last_values).map(|(&index, value)| value * input[index as usize]);
    ((sums[0] + sums[1]) + (sums[2] + sums[3])).reduce_sum() + rest.sum::<f64>()
}

#[inline(always)]
fn gather_eight<S: Simd>(simd: S, indices: &[u32], values: &[f64], input: &[[f64; 8]]) -> f64x8<S> {
    let ((indices, last_indices), (values, last_values)) =
        (indices.as_chunks::<4>(), values.as_chunks::<4>());
    let mut sums = [f64x8::splat(simd, 0.0); 4];
    for (indices, values) in indices.iter().zip(values) {
        for (part, sum) in sums.iter_mut().enumerate() {
            *sum =
                f64x8::from_slice(simd, &input[indices[part] as usize]).mul_add(values[part], *sum);
        }
    }
    for (&index, &value) in last_indices.iter().zip(last_values) {
        sums[0] = f64x8::from_slice(simd, &input[index as usize]).mul_add(value, sums[0]);
    }
    (sums[0] + sums[1]) + (sums[2] + sums[3])
}

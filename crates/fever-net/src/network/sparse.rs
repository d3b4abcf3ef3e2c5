use linalg_core::{Real, View, simd};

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
        const UNROLL: usize = 4;
        let (input, output) = (input.as_chunks::<W>().0, output.as_chunks_mut::<W>().0);
        simd::vectorized(
            #[inline(always)]
            || {
                for (out, span) in output.iter_mut().zip(self.starts.windows(2)) {
                    let (indices, last_indices) =
                        self.indices[span[0]..span[1]].as_chunks::<UNROLL>();
                    let (values, last_values) = self.values[span[0]..span[1]].as_chunks::<UNROLL>();
                    let mut sums = [[0.0; W]; UNROLL];
                    for (indices, values) in indices.iter().zip(values) {
                        for part in 0..UNROLL {
                            add_scaled(
                                &mut sums[part],
                                values[part],
                                &input[indices[part] as usize],
                            );
                        }
                    }
                    for (&index, &value) in last_indices.iter().zip(last_values) {
                        add_scaled(&mut sums[0], value, &input[index as usize]);
                    }
                    for lane in 0..W {
                        out[lane] =
                            (sums[0][lane] + sums[1][lane]) + (sums[2][lane] + sums[3][lane]);
                    }
                }
            },
        );
    }
}

#[inline(always)]
fn add_scaled<const W: usize>(sums: &mut [f64; W], scale: f64, values: &[f64; W]) {
    for lane in 0..W {
        sums[lane] += scale * values[lane];
    }
}

use linalg_core::{RowMatrix, parallel, simd};
use realfft::RealFftPlanner;
use realfft::num_complex::Complex64;

/// Σₜ x(t) y(t + lag) at the first `lags` lags, for each row x of `early` and y of `late`. Row
/// `i * late.nrows() + j` holds the pair (i, j).
///
/// Short transforms stay in the cache, and their products are summed before the one way back.
pub(super) fn correlations(early: &RowMatrix, late: &RowMatrix, lags: usize) -> RowMatrix {
    let size = (8 * lags).next_power_of_two().max(256);
    let (length, hop, bins) = (early.ncols(), size - lags, size / 2 + 1);
    let (pairs, blocks) = (early.nrows() * late.nrows(), length.div_ceil(hop));
    let mut planner = RealFftPlanner::<f64>::new();
    let (forward, inverse) = (planner.plan_fft_forward(size), planner.plan_fft_inverse(size));
    let zeros = |spectra: usize| vec![Complex64::default(); spectra * bins];
    let parts = parallel::map_ranges(blocks, blocks.div_ceil(4), 32 * length * pairs, |blocks| {
        let [mut sums, mut firsts, mut seconds] = [pairs, early.nrows(), late.nrows()].map(zeros);
        let (mut frame, mut scratch) = (forward.make_input_vec(), forward.make_scratch_vec());
        for start in blocks.map(|block| block * hop) {
            for (signals, spectra, span) in [(early, &mut firsts, hop), (late, &mut seconds, size)]
            {
                for (row, spectrum) in spectra.chunks_exact_mut(bins).enumerate() {
                    let piece = &signals.row(row)[start..length.min(start + span)];
                    frame[..piece.len()].copy_from_slice(piece);
                    frame[piece.len()..].fill(0.0);
                    let done = forward.process_with_scratch(&mut frame, spectrum, &mut scratch);
                    debug_assert!(done.is_ok());
                }
            }
            for (pair, sums) in sums.chunks_exact_mut(bins).enumerate() {
                let firsts = &firsts[pair / late.nrows() * bins..];
                let seconds = &seconds[pair % late.nrows() * bins..];
                let terms = sums.iter_mut().zip(firsts).zip(seconds);
                simd::vectorized(
                    #[inline(always)]
                    || terms.for_each(|((sum, first), second)| *sum += first.conj() * second),
                );
            }
        }
        sums
    });
    let (mut result, mut frame) = (RowMatrix::zeros(pairs, lags), inverse.make_output_vec());
    for pair in 0..pairs {
        let total = |bin: usize| parts.iter().map(|part| part[pair * bins + bin]).sum();
        let mut spectrum: Vec<Complex64> = (0..bins).map(total).collect();
        let done = inverse.process(&mut spectrum, &mut frame);
        debug_assert!(done.is_ok());
        simd::add_scaled(result.row_mut(pair), (size as f64).recip(), &frame[..lags]);
    }
    result
}

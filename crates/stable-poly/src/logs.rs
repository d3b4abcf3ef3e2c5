//! Arithmetic on logarithms, and small helpers on vectors.

/// ln(eᵃ + eᵇ).
pub(crate) fn log_add(a: f64, b: f64) -> f64 {
    let (low, high) = if a < b { (a, b) } else { (b, a) };
    if low == f64::NEG_INFINITY { high } else { high + (low - high).exp().ln_1p() }
}

/// Turns logarithms of weights into probabilities, and returns the logarithm of the total.
pub(crate) fn normalize(logs: &mut [f64]) -> f64 {
    let top = largest(logs);
    if !top.is_finite() {
        logs.fill(0.0);
        return top;
    }
    logs.iter_mut().for_each(|value| *value = (*value - top).exp());
    let total: f64 = logs.iter().sum();
    logs.iter_mut().for_each(|value| *value /= total);
    top + total.ln()
}

pub(crate) fn largest(values: &[f64]) -> f64 {
    values.iter().copied().fold(f64::NEG_INFINITY, f64::max)
}

pub(crate) fn largest_magnitude(values: &[f64]) -> f64 {
    values.iter().fold(0.0, |top, value| value.abs().max(top))
}

pub(crate) fn difference(left: &[f64], right: &[f64]) -> Vec<f64> {
    left.iter().zip(right).map(|(left, right)| left - right).collect()
}

/// -Σ a ln a and -Σ (1 - a) ln(1 - a). A strongly Rayleigh law with these marginals has an
/// entropy between the larger of the two and their sum.
pub(crate) fn entropies(marginals: &[f64]) -> (f64, f64) {
    let term = |a: f64| if a > 0.0 && a < 1.0 { -a * a.ln() } else { 0.0 };
    marginals.iter().fold((0.0, 0.0), |(ins, outs), &a| (ins + term(a), outs + term(1.0 - a)))
}

/// The indices of `values`, that of the largest first.
pub(crate) fn descending(values: &[f64]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_by(|&a, &b| values[b].total_cmp(&values[a]));
    order
}

/// How often each of `items` is named.
pub(crate) fn counts(named: impl IntoIterator<Item = usize>, items: usize) -> Vec<f64> {
    let mut counts = vec![0.0; items];
    named.into_iter().for_each(|item| counts[item] += 1.0);
    counts
}

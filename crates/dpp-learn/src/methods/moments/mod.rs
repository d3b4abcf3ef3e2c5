//! The method of moments of Urschel, Brunel, Moitra and Rigollet. Items and pairs give the sizes of
//! K's entries, and a shortest cycle basis of its graph gives their signs.

mod cycles;
mod signs;

use linalg_core::{Convergence, Progress, RowMatrix, Stop};
use nalgebra::DMatrix;

use self::cycles::Graph;
use self::signs::Signs;
use super::matrices::{compose, spectrum};
use super::{check_dense, dense_model};
use crate::{Baskets, Error, Learn, Model};

pub(crate) fn fit(settings: &Learn<'_>, baskets: &Baskets) -> Result<(Model, Convergence), Error> {
    check_dense(baskets.items())?;
    let (items, total) = (baskets.items(), baskets.len() as f64);
    let mut pairs = RowMatrix::<f64>::zeros(items, items);
    let mut holders = vec![Vec::new(); items];
    for (index, (basket, count)) in baskets.iter().enumerate() {
        for &i in basket {
            holders[i].push(index);
            basket.iter().for_each(|&j| pairs[(i, j)] += count / total);
        }
    }
    let share = |set: &[usize]| {
        let rarest = set.iter().map(|&item| &holders[item]).min_by_key(|list| list.len());
        let candidates = rarest.into_iter().flatten().map(|&index| baskets.get(index));
        let holds_all =
            |basket: &[usize]| set.iter().all(|item| basket.binary_search(item).is_ok());
        candidates.filter(|(basket, _)| holds_all(basket)).map(|(_, count)| count / total).sum()
    };
    // About the largest score that as many independent pairs would show by chance.
    let score = (4.0 * (items as f64).ln()).sqrt().max(2.0);
    let marginal = marginal_kernel(&pairs, score / total.sqrt(), share, settings.progress)?;

    // Half a basket's worth of room at each end leaves every set possible.
    let (eigen, margin) = (spectrum(&marginal)?, 0.5 / (total + 1.0));
    let values = eigen.values.iter().map(|value| value.clamp(margin, 1.0 - margin));
    let kernel = compose(&eigen.vectors, values.map(|value| value / (1.0 - value)));
    let convergence = Convergence { stop: Stop::Converged, iterations: 1, residual: 0.0 };
    Ok((dense_model(&kernel, baskets)?, convergence))
}

/// K, from the `share` of baskets that hold a set, and the same for all `pairs`. Two items are
/// linked if their correlation is below `-noise`.
fn marginal_kernel(
    pairs: &RowMatrix,
    noise: f64,
    share: impl Fn(&[usize]) -> f64,
    progress: Progress<'_>,
) -> Result<RowMatrix, Error> {
    let items = pairs.nrows();
    let variance = |i: usize| (pairs[(i, i)] * (1.0 - pairs[(i, i)])).max(0.0);
    let mut kernel = RowMatrix::zeros(items, items);
    let mut edges = Vec::new();
    for i in 0..items {
        kernel[(i, i)] = pairs[(i, i)];
        for j in 0..i {
            let deficit = pairs[(i, i)] * pairs[(j, j)] - pairs[(i, j)];
            let spread = (variance(i) * variance(j)).sqrt();
            if deficit > noise * spread && spread > 0.0 {
                (kernel[(i, j)], kernel[(j, i)]) = (deficit.sqrt(), deficit.sqrt());
                edges.push((i, j, deficit.sqrt()));
            }
        }
    }

    let graph = Graph::new(items, edges)?;
    let mut signs = Signs::new(graph.edges().len())?;
    let needed = graph.independent_cycles();
    for (ring, links) in graph.cycles() {
        if signs.constraints() == needed {
            break;
        }
        progress.report("signs", signs.constraints(), needed)?;
        signs.constrain(&links, || is_negative(&kernel, &ring, share(&ring)));
    }
    for (&(i, j, size), is_negative) in graph.edges().iter().zip(signs.solution()) {
        if is_negative {
            (kernel[(i, j)], kernel[(j, i)]) = (-size, -size);
        }
    }
    Ok(kernel)
}

/// Whether a negative product round a chordless `ring` explains its `share` better than a positive.
fn is_negative(sizes: &RowMatrix, ring: &[usize], share: f64) -> bool {
    let misfit = |sign: f64| {
        let entry = |i, j| sizes[(ring[i], ring[j])] * if i + j == 1 { sign } else { 1.0 };
        (DMatrix::from_fn(ring.len(), ring.len(), entry).determinant() - share).abs()
    };
    misfit(-1.0) < misfit(1.0)
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::methods::checks::rng;

    /// Equal principal minors mean equal kernels, up to DKD with D a diagonal of signs.
    fn assert_recovered(truth: &DMatrix<f64>) {
        let items = truth.nrows();
        let minor = |matrix: &DMatrix<f64>, set: &[usize]| {
            matrix.select_rows(set).select_columns(set).determinant()
        };
        let pairs = RowMatrix::from_fn(items, items, |i, j| {
            if i == j { truth[(i, i)] } else { minor(truth, &[i, j]) }
        });
        let found = marginal_kernel(&pairs, 1e-9, |set| minor(truth, set), Progress::default());
        let found = found.unwrap().to_matrix();
        for mask in 1..1 << items {
            let set: Vec<usize> = (0..items).filter(|item| mask >> item & 1 == 1).collect();
            assert!((minor(&found, &set) - minor(truth, &set)).abs() < 1e-12, "{set:?} of {truth}");
        }
    }

    #[test]
    fn exact_moments_of_three_items_give_the_kernel() {
        for corner in [0.15, -0.15] {
            let entries = [0.5, 0.2, corner, 0.2, 0.4, -0.1, corner, -0.1, 0.6];
            assert_recovered(&DMatrix::from_row_slice(3, 3, &entries));
        }
    }

    #[test]
    fn exact_moments_give_the_kernel_on_any_graph() {
        let mut rng = rng(0);
        for trial in 0..200 {
            let density = [0.15, 0.3, 0.5, 1.0][trial % 4];
            let mut truth = DMatrix::identity(8, 8) * 0.5;
            for (i, j) in (0..8).flat_map(|i| (0..i).map(move |j| (i, j))) {
                if rng.random_bool(density) {
                    truth[(i, j)] =
                        rng.random_range(0.05..0.15) * if rng.random() { 1.0 } else { -1.0 };
                    truth[(j, i)] = truth[(i, j)];
                }
            }
            assert_recovered(&truth);
        }
    }
}

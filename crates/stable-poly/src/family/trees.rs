use linalg_core::RowMatrix;
use linalg_core::checks::{check_index, check_memory};
use linalg_core::simd::{add_scaled, dot, scale};

use super::log_indicator;
use crate::logs::{counts, descending, largest};
use crate::{Error, Matroid, Polynomial, SetWeight};

/// The spanning trees of a graph, with a variable for each edge. A graph in several pieces gives
/// its spanning forests.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SpanningTrees {
    vertices: usize,
    edges: Vec<(usize, usize)>,
    rank: usize,
}

impl SpanningTrees {
    /// Loops and parallel edges are allowed. An evaluation is cubic in `vertices`.
    ///
    /// # Errors
    /// An edge names no vertex, or the vertices are too many for memory.
    pub fn new(vertices: usize, edges: &[(usize, usize)]) -> Result<Self, Error> {
        check_memory(vertices, vertices, "use a graph with fewer vertices")?;
        edges.iter().try_for_each(|&(a, b)| check_index("vertex", a.max(b), vertices))?;
        let graph = Self { vertices, edges: edges.to_vec(), rank: 0 };
        let rank = graph.forest(0..edges.len()).count();
        Ok(Self { rank, ..graph })
    }

    /// Those of `edges` that close no cycle with the ones before.
    fn forest(&self, edges: impl Iterator<Item = usize>) -> impl Iterator<Item = usize> {
        let mut parents: Vec<usize> = (0..self.vertices).collect();
        edges.filter(move |&edge| {
            let [a, b] = <[usize; 2]>::from(self.edges[edge]).map(|mut vertex| {
                while parents[vertex] != vertex {
                    parents[vertex] = parents[parents[vertex]];
                    vertex = parents[vertex];
                }
                vertex
            });
            parents[a] = b;
            a != b
        })
    }
}

impl Polynomial for SpanningTrees {
    fn variables(&self) -> usize {
        self.edges.len()
    }
    fn degree(&self) -> Option<usize> {
        Some(self.rank)
    }
    fn is_multi_affine(&self) -> bool {
        true
    }
    fn is_stable(&self) -> bool {
        true
    }

    /// Star-mesh elimination subtracts nothing, so unlike a factorised Laplacian it stays
    /// accurate when weights differ by many orders of magnitude.
    fn evaluate(&self, tilt: &[f64], marginals: &mut [f64]) -> f64 {
        let (order, top) = (self.vertices, largest(tilt));
        let mut links = RowMatrix::<f64>::zeros(order, order);
        for ((&(a, b), log), weight) in self.edges.iter().zip(tilt).zip(&mut *marginals) {
            *weight = (log - top).exp();
            links[(a.max(b), a.min(b))] += *weight;
        }
        let mut degrees = vec![0.0; order];
        for vertex in (0..order).rev() {
            let (earlier, rest) = links.as_mut_slice().split_at_mut(vertex * order);
            let star = &mut rest[..vertex];
            degrees[vertex] = star.iter().sum();
            if degrees[vertex] < f64::MIN_POSITIVE {
                continue;
            }
            scale(star, degrees[vertex].recip());
            for (other, &share) in star.iter().enumerate().filter(|(_, share)| **share > 0.0) {
                let row = &mut earlier[other * order..][..other];
                add_scaled(row, share * degrees[vertex], &star[..other]);
            }
        }
        let pivots = || degrees.iter().enumerate().filter(|(_, sum)| **sum >= f64::MIN_POSITIVE);
        if pivots().count() != self.rank {
            return f64::NAN;
        }

        let mut resistances = RowMatrix::<f64>::zeros(order, order);
        for (vertex, degree) in pivots() {
            let star = &links.row(vertex)[..vertex];
            let means: Vec<f64> =
                (0..vertex).map(|other| dot(star, &resistances.row(other)[..vertex])).collect();
            let own = degree.recip() - dot(star, &means) / 2.0;
            for (other, mean) in means.iter().enumerate() {
                resistances[(vertex, other)] = own + mean;
                resistances[(other, vertex)] = own + mean;
            }
        }
        for (weight, &edge) in marginals.iter_mut().zip(&self.edges) {
            *weight = (*weight * resistances[edge]).clamp(0.0, 1.0);
        }
        pivots().map(|(_, degree)| degree.ln() + top).sum()
    }

    fn vertex(&self, direction: &[f64]) -> Vec<f64> {
        counts(self.forest(descending(direction).into_iter()), self.edges.len())
    }
}

impl SetWeight for SpanningTrees {
    fn log_weight(&self, set: &[usize]) -> f64 {
        log_indicator(self, self.rank, set)
    }
}

impl Matroid for SpanningTrees {
    fn items(&self) -> usize {
        self.edges.len()
    }

    fn is_independent(&self, set: &[usize]) -> bool {
        self.forest(set.iter().copied()).count() == set.len()
    }
}

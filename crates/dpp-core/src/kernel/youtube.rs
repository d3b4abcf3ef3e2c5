use std::cmp::Ordering;

use linalg_core::RowMatrix;
use linalg_core::checks::{check_length, check_memory, check_non_negative, check_setting};

use crate::{Error, Kernel};

impl<'a> Kernel<'a> {
    /// The kernel of YouTube's feed ranking (Wilhelm et al. 2018): `L_ii = q_i²` and
    /// `L_ij = alpha q_i q_j exp(-D_ij / (2 sigma²))`, where D is the Jaccard distance between
    /// the items' sets of tokens. Rank with it under [`Window::Disjoint`](crate::Window::Disjoint).
    ///
    /// Up to `alpha = 1` it is evaluated on demand. Above, it can be indefinite, so it is formed
    /// and [repaired](Self::repaired) in O(n³).
    ///
    /// ```
    /// use dpp_core::{Kernel, Select, Window};
    ///
    /// let topics = [vec!["cats", "funny"], vec!["cats", "funny"], vec!["news"]];
    /// let kernel = Kernel::youtube(&[1.0, 0.9, 0.6], &topics, 0.9, 0.5)?;
    /// let feed = Select::new(3).window(Window::Disjoint(12)).run(&kernel)?;
    /// assert_eq!(feed.indices, [0, 2, 1]);
    /// # Ok::<(), dpp_core::Error>(())
    /// ```
    ///
    /// # Errors
    /// If a quality or `alpha` is negative, `sigma` is not positive, or the lengths differ.
    pub fn youtube<Token: Ord + Clone + Send + Sync + 'a>(
        quality: &[f64],
        tokens: &[impl AsRef<[Token]>],
        alpha: f64,
        sigma: f64,
    ) -> Result<Self, Error> {
        check_length("token sets", tokens.len(), quality.len())?;
        check_non_negative("alpha", alpha)?;
        check_setting("sigma", sigma, "positive", sigma > 0.0)?;
        let sets: Vec<Vec<Token>> =
            tokens.iter().map(|tokens| sorted_set(tokens.as_ref())).collect();
        let similarity = move |i: usize, j: usize| {
            if i == j {
                1.0
            } else {
                alpha * (-jaccard_distance(&sets[i], &sets[j]) / sigma / sigma / 2.0).exp()
            }
        };
        let items = quality.len();
        let on_demand = Self::from_fn(items, similarity.clone())?.with_quality(quality)?;
        if alpha <= 1.0 {
            return Ok(Self { verified: true, ..on_demand });
        }
        check_memory(items, 4 * items, "use an alpha of at most 1")?;
        Self::repaired(&RowMatrix::from_fn(items, items, |i, j| {
            quality[i] * similarity(i, j) * quality[j]
        }))
    }
}

fn sorted_set<Token: Ord + Clone>(tokens: &[Token]) -> Vec<Token> {
    let mut set = tokens.to_vec();
    set.sort_unstable();
    set.dedup();
    set
}

fn jaccard_distance<Token: Ord>(first: &[Token], second: &[Token]) -> f64 {
    let (mut i, mut j, mut shared) = (0, 0, 0);
    while i < first.len() && j < second.len() {
        let order = first[i].cmp(&second[j]);
        i += usize::from(order != Ordering::Greater);
        j += usize::from(order != Ordering::Less);
        shared += usize::from(order == Ordering::Equal);
    }
    let union = first.len() + second.len() - shared;
    (union - shared) as f64 / union.max(1) as f64
}

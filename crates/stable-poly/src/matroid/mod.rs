//! Matroids given by an independence test: uniform bases, and how many there are.

mod count;
mod entropy;

use rand::{Rng, RngExt};

pub use self::count::{BaseCount, Counting};
use crate::Exchange;

/// A matroid on the items 0, 1, 2 and so on. Nothing checks that it obeys the axioms.
pub trait Matroid {
    /// The number of items.
    fn items(&self) -> usize;

    /// Whether distinct items, in any order, are independent.
    fn is_independent(&self, set: &[usize]) -> bool;
}

/// A matroid from its number of items and its independence test.
#[derive(Debug, Clone, Copy)]
pub struct Oracle<F>(pub usize, pub F);

impl<F: Fn(&[usize]) -> bool> Matroid for Oracle<F> {
    fn items(&self) -> usize {
        self.0
    }
    fn is_independent(&self, set: &[usize]) -> bool {
        self.1(set)
    }
}

/// A base of a matroid, which a [`Walk`](crate::Walk) makes uniform.
#[derive(Debug)]
pub struct Base<'a, M: ?Sized> {
    matroid: &'a M,
    set: Vec<usize>,
}

impl<'a, M: Matroid + ?Sized> Base<'a, M> {
    /// The first base in the order of the items.
    pub fn new(matroid: &'a M) -> Self {
        Self::greedy(matroid, 0..matroid.items(), usize::MAX)
    }

    /// The first base in `order`, which needs no more tests once it has `rank` items.
    fn greedy(matroid: &'a M, order: impl IntoIterator<Item = usize>, rank: usize) -> Self {
        let mut base = Self { matroid, set: Vec::new() };
        for item in order {
            if base.set.len() < rank && base.fits(item) {
                base.set.push(item);
            }
        }
        base
    }

    fn fits(&mut self, item: usize) -> bool {
        if self.set.contains(&item) {
            return false;
        }
        self.set.push(item);
        let fits = self.matroid.is_independent(&self.set);
        self.set.pop();
        fits
    }
}

impl<M: Matroid + ?Sized> Exchange for Base<'_, M> {
    fn items(&self) -> usize {
        self.matroid.items()
    }
    fn members(&self) -> &[usize] {
        &self.set
    }
    fn remove(&mut self, position: usize) {
        self.set.swap_remove(position);
    }

    fn up_weights(&mut self, weights: &mut [f64]) {
        weights
            .iter_mut()
            .enumerate()
            .for_each(|(item, weight)| *weight = f64::from(self.fits(item)));
    }

    fn add(&mut self, item: usize) {
        self.set.push(item);
    }

    fn draw<R: Rng + ?Sized>(&mut self, removed: usize, _: &mut [f64], rng: &mut R) -> usize {
        loop {
            let item = rng.random_range(0..self.items());
            if item == removed || self.fits(item) {
                return item;
            }
        }
    }
}

//! The update rules. Each turns the outputs' weighted covariances Uₖ = ⟨ωₖ y yᴴ⟩ into a step T,
//! for y ← T y. Near a solution they are nearly diagonal, which is why single precision is enough.

use fearless_simd::{f32x16, prelude::*};

use super::lanes::Pack;
use super::square::{Square, dot};

/// IP2 pairs each source with this many of the outputs after it.
const PARTNERS: usize = 3;

/// How a sweep improves the filters. All but the natural gradient never raise the loss.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
#[non_exhaustive]
pub enum Update {
    /// Iterative projection: the best filter for one source at a time.
    Ip,
    /// The best filters for two sources at a time. It takes the fewest sweeps.
    #[default]
    Ip2,
    /// Iterative source steering: takes one source at a time out of the others.
    Iss,
    /// ΔW = η(I - ⟨φyᴴ⟩)W.
    NaturalGradient {
        /// η, of about 0.1 to 0.5. It is cut in a bin where the step would be too long.
        rate: f64,
    },
}

impl Update {
    /// There is a covariance for each of the `sources`, then one that any other outputs share.
    #[inline(always)]
    pub(super) fn step<S: Simd>(self, covariances: &[Square<S>], sources: usize) -> Square<S> {
        let (simd, width) = (covariances[0].simd, covariances[0].order);
        let mut state = Stepper {
            covariances,
            step: Square::diagonal(simd, width, 1.0),
            factor: Square::diagonal(simd, width, 1.0),
            scratch: vec![Pack::splat(simd, 0.0); width],
        };
        match self {
            Self::NaturalGradient { rate } => state.follow_gradient(rate as f32),
            Self::Iss => state.steer(),
            Self::Ip | Self::Ip2 => {
                let paired = if self == Self::Ip2 && width > 1 { sources } else { 0 };
                let mut rows = vec![Pack::splat(simd, 0.0); 4 * width];
                for first in 0..paired {
                    for second in first + 1..width.min(first + 1 + PARTNERS) {
                        state.project_pair([first, second], &mut rows);
                    }
                }
                for output in paired..width {
                    state.project(output, &mut rows[..width]);
                }
            }
        }
        state.step
    }
}

struct Stepper<'a, S: Simd> {
    covariances: &'a [Square<S>],
    step: Square<S>,
    factor: Square<S>,
    scratch: Vec<Pack<S>>,
}

impl<'a, S: Simd> Stepper<'a, S> {
    #[inline(always)]
    fn covariance(&self, output: usize) -> &'a Square<S> {
        &self.covariances[output.min(self.covariances.len() - 1)]
    }

    /// Writes the rows `which` of the inverse of an output's covariance, after the step so far.
    #[inline(always)]
    fn inverse_rows(&mut self, output: usize, which: &[usize], rows: &mut [Pack<S>]) {
        let covariance = self.covariance(output);
        self.factor.set_congruent(&self.step, covariance, &mut self.scratch);
        self.factor.factorise();
        for (row, &index) in rows.chunks_exact_mut(self.step.order).zip(which) {
            row.fill(Pack::splat(self.step.simd, 0.0));
            row[index] = Pack::splat(self.step.simd, 1.0);
            self.factor.solve(row);
        }
    }

    #[inline(always)]
    fn project(&mut self, output: usize, row: &mut [Pack<S>]) {
        self.inverse_rows(output, &[output], row);
        self.step.combine(row, &mut self.scratch);
        let gain = row[output].re.sqrt().recip();
        for (entry, new) in self.step.row_mut(output).iter_mut().zip(&self.scratch) {
            *entry = new.scale(gain);
        }
    }

    #[inline(always)]
    fn project_pair(&mut self, pair: [usize; 2], rows: &mut [Pack<S>]) {
        let (width, [m, n]) = (self.step.order, pair);
        for (rows, output) in rows.chunks_exact_mut(2 * width).zip(pair) {
            self.inverse_rows(output, &pair, rows);
        }
        let (of_m, of_n) = rows.split_at(2 * width);
        let vectors = eigenvectors(
            (of_m[m].re, of_m[n], of_m[width + n].re),
            (of_n[m].re, of_n[n], of_n[width + n].re),
        );
        for (rows, vector) in rows.chunks_exact_mut(2 * width).zip(vectors) {
            let (upper, lower) = rows.split_at_mut(width);
            for ((mixed, &upper), &lower) in self.scratch.iter_mut().zip(&*upper).zip(&*lower) {
                *mixed = (vector[0].conj() * upper).add_product(vector[1].conj(), lower);
            }
            let norm = (self.scratch[m] * vector[0]).add_product(self.scratch[n], vector[1]).re;
            let gain = norm.sqrt().recip();
            for mixed in &mut self.scratch {
                *mixed = mixed.scale(gain);
            }
            self.step.combine(&self.scratch, upper);
        }
        self.step.row_mut(m).copy_from_slice(&rows[..width]);
        self.step.row_mut(n).copy_from_slice(&rows[2 * width..3 * width]);
    }

    #[inline(always)]
    fn steer(&mut self) {
        let width = self.step.order;
        for steered in 0..width {
            let old = self.step.row(steered).to_vec();
            for output in 0..width {
                self.covariance(output).combine(&old, &mut self.scratch);
                let precision = dot(&self.scratch, &old).re.recip();
                let share = if output == steered {
                    Pack::real(-precision.sqrt() + 1.0)
                } else {
                    dot(self.step.row(output), &self.scratch).scale(precision)
                };
                for (entry, &old) in self.step.row_mut(output).iter_mut().zip(&old) {
                    *entry = *entry - share * old;
                }
            }
        }
    }

    #[inline(always)]
    fn follow_gradient(&mut self, rate: f32) {
        let (simd, width) = (self.step.simd, self.step.order);
        let mut size = f32x16::splat(simd, 0.0);
        for row in 0..width {
            for column in 0..width {
                let entry = self.step[(row, column)] - self.covariance(row)[(row, column)];
                self.factor[(row, column)] = entry;
                size += entry.power();
            }
        }
        // A step of norm one half or less cannot make the filters singular.
        let rate = (size.sqrt() * 2.0).max(rate.recip()).recip();
        for (entry, slope) in self.step.entries.iter_mut().zip(&self.factor.entries) {
            *entry = *entry + slope.scale(rate);
        }
    }
}

/// The entries (0, 0), (0, 1) and (1, 1) of a Hermitian matrix.
type Hermitian<S> = (f32x16<S>, Pack<S>, f32x16<S>);

/// The solutions of A h = λ B h, with the larger λ first.
#[inline(always)]
fn eigenvectors<S: Simd>(a: Hermitian<S>, b: Hermitian<S>) -> [[Pack<S>; 2]; 2] {
    // B is the identity in the basis (first, 0), second · (-shear, 1).
    let shear = b.1.scale(b.0.recip());
    let first = b.0.sqrt().recip();
    let second = (b.2 - shear.power() * b.0).max(b.2 * f32::EPSILON).sqrt().recip();
    let top = a.0 * first * first;
    let corner = (a.1 - shear.scale(a.0)).scale(first * second);
    let bottom = (a.2 + shear.power() * a.0 - (a.1 * shear.conj()).re * 2.0) * second * second;

    let half_gap = (top - bottom) * 0.5;
    let radius = half_gap.mul_add(half_gap, corner.power()).sqrt();
    let length = (half_gap.abs() + radius).max(top * f32::EPSILON);
    let (tangent, one) = (corner.scale(length.recip()), Pack::splat(top.simd, 1.0));
    let (in_order, minus) = (half_gap.simd_ge(0.0), Pack::splat(top.simd, 0.0) - tangent);
    let mut vectors = [
        [one.or(in_order, tangent), tangent.conj().or(in_order, one)],
        [minus.or(in_order, one), one.or(in_order, minus.conj())],
    ];
    for vector in &mut vectors {
        vector[1] = vector[1].scale(second);
        vector[0] = vector[0].scale(first) - shear * vector[1];
    }
    vectors
}

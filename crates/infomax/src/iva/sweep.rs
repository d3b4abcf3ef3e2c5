//! One sweep: each band of tiles is weighed, updated and observed in a single visit, and then the
//! source model pools what the bands saw.

use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use linalg_core::parallel::for_each_chunk;
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};

use super::lanes::{LANES, Reals};
use super::model::{FLOOR, Model, SourceModel, weigh_radially};
use super::square::Square;
use super::tile::Tile;
use super::{Update, low_rank};

/// The pieces of work for the threads. It is fixed, so that sums do not depend on their number.
const BANDS: usize = 8;

/// How the weights follow from the outputs' powers.
#[derive(Clone, Copy)]
pub(super) enum Coupling<'a> {
    /// One weight for each source and frame, from the power in the first `tiles`.
    Radial { model: Model, tiles: usize },
    /// One gain for each source, frame and basis.
    LowRank { bases: usize },
    /// One weight for each source, frame and bin.
    Framewise { model: &'a dyn SourceModel, bins: usize },
}

pub(super) struct Sweeper<'a> {
    bands: Vec<Band<'a>>,
    shared: Shared<'a>,
    work: usize,
}

struct Shared<'a> {
    coupling: Coupling<'a>,
    sources: usize,
    frames: usize,
    /// The weights or gains that the coupling names, by source and then frame.
    table: Vec<f32>,
}

struct Band<'a> {
    tiles: &'a mut [Tile],
    /// The low-rank model's spectra, by tile, source and basis.
    spectra: Vec<Reals>,
    /// One tile's weights and then its powers, by output and then frame.
    series: Vec<Reals>,
    /// What the model needs to know of the powers. Only a framewise model keeps the tiles apart.
    sums: Vec<Reals>,
    /// The `sums`, added over their lanes.
    totals: Vec<f32>,
    /// The part of the loss that needs no other band, summed over frames.
    loss: f64,
}

impl<'a> Sweeper<'a> {
    pub(super) fn new(tiles: &'a mut [Tile], sources: usize, coupling: Coupling<'a>) -> Self {
        let (frames, width, count) = (tiles[0].frames(), tiles[0].width, tiles.len());
        let (band_len, rows) = (count.div_ceil(BANDS), sources * frames);
        let (table, sums, bases) = match coupling {
            Coupling::Radial { .. } => (vec![1.0; rows], rows, 0),
            Coupling::Framewise { .. } => (vec![1.0; rows * count * LANES], rows * band_len, 0),
            Coupling::LowRank { bases } => {
                (first_gains(tiles, sources, bases), 2 * rows * bases, bases)
            }
        };
        let band = |tiles: &'a mut [Tile]| Band {
            spectra: vec![Reals([1.0; LANES]); tiles.len() * sources * bases],
            series: vec![Reals::default(); width * frames],
            sums: vec![Reals::default(); sums],
            totals: Vec::new(),
            loss: 0.0,
            tiles,
        };
        Self {
            bands: tiles.chunks_mut(band_len).map(band).collect(),
            shared: Shared { coupling, sources, frames, table },
            work: count * LANES * frames * width * width * 8,
        }
    }

    /// Updates the filters, if there is a rule, and then the model. Returns the loss per frame.
    pub(super) fn sweep(&mut self, update: Option<Update>) -> f64 {
        let shared = &self.shared;
        for_each_chunk(&mut self.bands, 1, self.work, |_, band| {
            dispatch!(Level::new(), simd => band[0].visit(simd, shared, update));
        });
        let local: f64 = self.bands.iter().map(|band| band.loss).sum();
        (local + self.pool()) / self.shared.frames as f64
    }

    /// Renews the table. Returns the part of the loss that spans the bands.
    fn pool(&mut self) -> f64 {
        let mut totals = vec![0.0; self.bands[0].totals.len()];
        for band in &self.bands {
            totals.iter_mut().zip(&band.totals).for_each(|(total, part)| *total += part);
        }
        match self.shared.coupling {
            Coupling::Radial { model, tiles } => {
                let tiles = self.bands.iter().flat_map(|band| band.tiles.iter()).take(tiles);
                let bins = tiles.flat_map(|tile| tile.live.0).sum::<f32>().max(1.0);
                let mut loss = 0.0;
                for (weight, total) in self.shared.table.iter_mut().zip(totals) {
                    let (part, new) = weigh_radially(model, total / bins);
                    (loss, *weight) = (loss + part, new);
                }
                loss * f64::from(bins)
            }
            Coupling::LowRank { .. } => {
                low_rank::improve_gains(&mut self.shared.table, &totals);
                0.0
            }
            Coupling::Framewise { model, bins } => {
                let (bands, padded) = (&self.bands, bins.next_multiple_of(LANES));
                let mut rows: Vec<_> =
                    self.shared.table.chunks_mut(padded).map(|row| (row, 0.0)).collect();
                for_each_chunk(&mut rows, 16, self.work, |first, rows| {
                    let mut powers = Vec::with_capacity(padded);
                    for (row, (weights, loss)) in (first..).zip(rows) {
                        powers.clear();
                        for band in bands {
                            let count = band.tiles.len();
                            powers.extend(
                                band.sums[row * count..][..count].iter().map(|tile| tile.0),
                            );
                        }
                        *loss = model.weigh(&powers.as_flattened()[..bins], &mut weights[..bins]);
                    }
                });
                rows.iter().map(|row| row.1).sum()
            }
        }
    }
}

impl Band<'_> {
    #[inline(always)]
    fn visit<S: Simd>(&mut self, simd: S, shared: &Shared, update: Option<Update>) {
        self.loss = 0.0;
        self.sums.fill(Reals::default());
        for place in 0..self.tiles.len() {
            let width = self.tiles[place].width;
            let step = if let Some(update) = update {
                self.weigh(simd, shared, place);
                let weights = &self.series[..width.min(shared.sources + 1) * shared.frames];
                update.step(&self.tiles[place].covariances(simd, weights), shared.sources)
            } else {
                Square::diagonal(simd, width, 1.0)
            };
            self.tiles[place].advance(step, &mut self.series);
            self.observe(simd, shared, place);
        }
        self.totals.clear();
        if !matches!(shared.coupling, Coupling::Framewise { .. }) {
            for sum in &self.sums {
                // Hidden from the optimiser, which would vectorise across sums by slow gathers.
                self.totals.push(std::hint::black_box(sum).load(simd).reduce_sum());
            }
        }
    }

    /// Outputs past the sources are a steady Gaussian background, whose weight is 1.
    #[inline(always)]
    fn weigh<S: Simd>(&mut self, simd: S, shared: &Shared, place: usize) {
        let (weights, background) = self.series.split_at_mut(shared.sources * shared.frames);
        background.fill(Reals([1.0; LANES]));
        match shared.coupling {
            Coupling::Radial { .. } => {
                for (weight, &value) in weights.iter_mut().zip(&shared.table) {
                    *weight = Reals([value; LANES]);
                }
            }
            Coupling::LowRank { bases } => {
                for (source, weights) in weights.chunks_exact_mut(shared.frames).enumerate() {
                    let spectra = &self.spectra[(place * shared.sources + source) * bases..];
                    let gains = &shared.table[source * shared.frames * bases..];
                    low_rank::weigh(simd, &spectra[..bases], gains, weights);
                }
            }
            Coupling::Framewise { bins, .. } => {
                let rows = shared.table.as_chunks::<LANES>().0.chunks_exact(bins.div_ceil(LANES));
                for (weight, row) in weights.iter_mut().zip(rows) {
                    *weight = Reals(row[self.tiles[place].index]);
                }
            }
        }
    }

    #[inline(always)]
    fn observe<S: Simd>(&mut self, simd: S, shared: &Shared, place: usize) {
        let (tile, frames) = (&self.tiles[place], shared.frames);
        let (powers, background) = self.series.split_at(shared.sources * frames);
        let mut steady = f32x16::splat(simd, 0.0);
        for power in background {
            steady += power.load(simd);
        }
        self.loss += f64::from(steady.reduce_sum()) - tile.log_volume * frames as f64;
        match shared.coupling {
            Coupling::Radial { tiles, .. } if tile.index >= tiles => {}
            Coupling::Radial { .. } => {
                for (sum, power) in self.sums.iter_mut().zip(powers) {
                    *sum = Reals::of(sum.load(simd) + power.load(simd));
                }
            }
            Coupling::LowRank { bases } => {
                for (source, powers) in powers.chunks_exact(frames).enumerate() {
                    let spectra = &mut self.spectra[(place * shared.sources + source) * bases..];
                    let first = source * frames * bases;
                    let (gains, sums) = (&shared.table[first..], &mut self.sums[2 * first..]);
                    let live = tile.live.load(simd);
                    self.loss += low_rank::learn(live, &mut spectra[..bases], gains, powers, sums);
                }
            }
            Coupling::Framewise { .. } => {
                for (row, power) in self.sums.chunks_exact_mut(self.tiles.len()).zip(powers) {
                    row[place] = *power;
                }
            }
        }
    }
}

/// Each source's loudness, shared unevenly among its bases so that they grow apart. With flat
/// spectra, the low-rank model thus starts as the Gauss model.
fn first_gains(tiles: &mut [Tile], sources: usize, bases: usize) -> Vec<f32> {
    let coupling = Coupling::Radial { model: Model::Gauss, tiles: tiles.len() };
    let mut gauss = Sweeper::new(tiles, sources, coupling);
    gauss.sweep(None);
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let weights = gauss.shared.table.iter().flat_map(|&weight| std::iter::repeat_n(weight, bases));
    weights.map(|weight| random.random_range(0.1..1.9) / (weight * bases as f32) + FLOOR).collect()
}

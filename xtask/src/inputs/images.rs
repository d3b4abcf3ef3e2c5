//! Images: generated from known parts, or read from public files.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use latentia_io::Reader;
use linalg_core::RowMatrix;
use nalgebra::DMatrix;
use png::{BitDepth, ColorType, Decoder};
use rand::seq::SliceRandom;
use rand::{Rng, RngExt};

/// For the autoencoder: an image a row.
pub(crate) type Images = RowMatrix<f32>;

/// The side of a generated image.
pub(crate) const SIDE: usize = 9;
pub(crate) const DIGIT_SIDE: usize = 28;
pub(crate) const FACE_SIDE: usize = 19;

/// Two families of nine lines, which are the causes of generated images.
#[derive(Clone, Copy)]
pub(crate) enum Lines {
    /// Rows and columns.
    Bars,
    /// Rising and falling diagonals, which wrap around.
    Diagonals,
}

impl Lines {
    pub(crate) const COUNT: usize = 2 * SIDE;

    /// The line of each family that passes through a pixel.
    fn through(self, pixel: usize) -> [usize; 2] {
        let (row, column) = (pixel / SIDE, pixel % SIDE);
        match self {
            Self::Bars => [row, SIDE + column],
            Self::Diagonals => [(row + column) % SIDE, SIDE + (SIDE + row - column) % SIDE],
        }
    }

    /// Each image has two lines of each family, perhaps the same one twice. Crossings do not add.
    pub(crate) fn images(self, count: usize, brightness: f32, rng: &mut impl Rng) -> Images {
        let mut draw = || [0, 0, SIDE, SIDE].map(|first| first + rng.random_range(0..SIDE));
        let drawn = (0..count).map(|_| draw()).collect_vec();
        Images::from_fn(count, SIDE * SIDE, |image, pixel| {
            let is_lit = self.through(pixel).iter().any(|line| drawn[image].contains(line));
            if is_lit { brightness } else { 0.0 }
        })
    }

    /// How many of the lines some row of `basis` matches, at a cosine above 0.9.
    pub(crate) fn found_in(self, basis: &Images) -> usize {
        let matches = |line: usize, part: &[f32]| {
            let on_line = (0..part.len()).filter(|&pixel| self.through(pixel).contains(&line));
            let along: f32 = on_line.map(|pixel| part[pixel]).sum();
            along > 0.9 * (SIDE as f32 * part.iter().map(|x| x * x).sum::<f32>()).sqrt()
        };
        let is_found =
            |&line: &usize| (0..basis.nrows()).any(|unit| matches(line, basis.row(unit)));
        (0..Self::COUNT).filter(is_found).count()
    }
}

/// A shuffled collection with pixels from 0 to 1, a fifth of it held out.
pub(crate) struct Split {
    pub(crate) train: Images,
    pub(crate) test: Images,
}

impl Split {
    /// The central `side` x `side` pixels of each digit in [`crate::data::MNIST`].
    pub(crate) fn digits(path: &Path, side: usize, rng: &mut impl Rng) -> Result<Self> {
        let table = Reader::new().read(path)?.to_matrix();
        let margin = (DIGIT_SIDE - side).div_ceil(2);
        let at = |pixel| (margin + pixel / side) * DIGIT_SIDE + margin + pixel % side;
        Ok(Self::new(table.nrows(), side, |image, pixel| table[(image, at(pixel))] / 255.0, rng))
    }

    /// The faces in [`crate::data::CBCL`], upright and otherwise as they are.
    pub(crate) fn faces(path: &Path, rng: &mut impl Rng) -> Result<Self> {
        let table = Reader::new().read(path)?.to_matrix();
        let brightest = table.max();
        let at = |pixel| pixel % FACE_SIDE * FACE_SIDE + pixel / FACE_SIDE;
        let value = |image, pixel| table[(at(pixel), image)] / brightest;
        Ok(Self::new(table.ncols(), FACE_SIDE, value, rng))
    }

    fn new(
        count: usize,
        side: usize,
        value: impl Fn(usize, usize) -> f64,
        rng: &mut impl Rng,
    ) -> Self {
        let mut order = (0..count).collect_vec();
        order.shuffle(rng);
        let (test, train) = order.split_at(count / 5);
        let [train, test] = [train, test].map(|images| {
            Images::from_fn(images.len(), side * side, |row, pixel| {
                value(images[row], pixel) as f32
            })
        });
        Self { train, test }
    }

    /// The mean squared error of answering every test image with the mean training image.
    pub(crate) fn error_of_mean(&self) -> f64 {
        let [train, test] = [&self.train, &self.test].map(|set| set.to_matrix().cast::<f64>());
        let mean = train.row_mean();
        test.row_iter().map(|image| (image - &mean).norm_squared()).sum::<f64>() / test.len() as f64
    }
}

/// A photograph, as a matrix of its pixels.
pub(crate) fn read_grey(path: &Path) -> Result<DMatrix<f64>> {
    let mut reader = Decoder::new(BufReader::new(File::open(path)?)).read_info()?;
    let mut bytes = vec![0; reader.output_buffer_size().context("the image is too large")?];
    let frame = reader.next_frame(&mut bytes)?;
    ensure!(
        (frame.color_type, frame.bit_depth) == (ColorType::Grayscale, BitDepth::Eight),
        "{} is not 8-bit grey",
        path.display()
    );
    Ok(DMatrix::from_row_slice(frame.height as usize, frame.width as usize, &bytes).cast())
}

//! Tables whose numbers may be complex, or integers too long for a float.

use std::collections::HashMap;
use std::path::Path;

use itertools::iproduct;
use nalgebra::DMatrix;

use crate::error::{Error, ErrorKind, Result};
use crate::source::{self, Bytes};
use crate::table::{Original, Table};
use crate::text::literals::{self, Literal};
use crate::{Missing, Note, Reader, Scale, array};

/// Floats hold every integer up to this.
const LARGEST_WHOLE: f64 = (1_u64 << 53) as f64;

/// The numbers of a file, with what a [`Table`] would refuse or round.
#[derive(Debug)]
#[non_exhaustive]
pub struct ExactTable {
    /// The real parts, rounded to floats.
    pub real: DMatrix<f64>,
    /// The imaginary parts, if the file has complex numbers.
    pub imaginary: Option<DMatrix<f64>>,
    /// What the reader decided, for showing to the user.
    pub notes: Vec<Note>,
    long_integers: HashMap<(usize, usize), String>,
}

impl ExactTable {
    /// Every value in decimal, row after row, if all are integers and some may be past 2^53.
    pub fn long_integers(&self) -> Option<Vec<String>> {
        if self.long_integers.is_empty() || self.imaginary.is_some() {
            return None;
        }
        let digits = |at| {
            let x: f64 = self.real[at];
            let short = || (x.fract() == 0.0 && x.abs() <= LARGEST_WHOLE).then(|| x.to_string());
            self.long_integers.get(&at).cloned().or_else(short)
        };
        iproduct!(0..self.real.nrows(), 0..self.real.ncols()).map(digits).collect()
    }

    fn set(&mut self, at: (usize, usize), literal: Literal) {
        match literal {
            Literal::Complex(re, im) => {
                let (nrows, ncols) = self.real.shape();
                self.real[at] = re;
                self.imaginary.get_or_insert_with(|| DMatrix::zeros(nrows, ncols))[at] = im;
            }
            Literal::Integer(digits) => {
                self.real[at] = digits.parse().unwrap_or(f64::NAN);
                self.long_integers.insert(at, digits);
            }
        }
    }
}

impl Reader {
    /// As [`read`](Self::read), but takes complex arrays and cells such as `1+2j` or `1+2i`, and
    /// keeps every digit of long integers. Nothing is scaled.
    ///
    /// # Errors
    ///
    /// As [`read`](Self::read), or if text with such cells is to be transposed or filled with means.
    pub fn read_exact(&self, spec: impl AsRef<Path>) -> Result<ExactTable, Error> {
        let spec = spec.as_ref();
        self.clone().scale(Scale::None).exact_table(spec).map_err(|kind| kind.at(spec))
    }

    fn exact_table(&self, spec: &Path) -> Result<ExactTable> {
        let (path, name) = source::split_spec(spec);
        let bytes = source::load(&path)?;
        let (mut imaginary, mut literals) = (None, HashMap::new());
        let table = if let Some(format) = array::Format::of(&bytes) {
            let mut array = format.read(bytes, name)?;
            imaginary = array.imaginary.take().map(|part| part.to_matrix()).transpose()?;
            if self.transpose {
                array.shape = array.shape.transposed();
                imaginary.iter_mut().for_each(|part| part.shape = part.shape.transposed());
            }
            let mut notes = Vec::new();
            let (frame, original) = self.frame_of(array, &mut notes)?;
            let mut table = Table::new(spec, frame, original, notes);
            self.prepare(&mut table, None)?;
            table
        } else if let Some((masked, found)) = literals::mask(&bytes) {
            if self.transpose || self.missing == Missing::Mean {
                return Err(ErrorKind::unsupported(
                    "text with complex numbers or long integers, transposed or filled with means",
                    "leave out --transpose and --missing mean",
                ));
            }
            literals = found;
            self.read_bytes(spec, Bytes::Owned(masked))?
        } else {
            self.read_bytes(spec, bytes)?
        };

        let (nrows, ncols) = (table.nrows(), table.ncols());
        let in_file = |i, j| (table.original_row(i), table.frame.position(j));
        let imaginary = imaginary.map(|part| {
            let values = part.values();
            DMatrix::from_fn(nrows, ncols, |i, j| values.get(in_file(i, j).0, in_file(i, j).1))
        });
        let (real, notes) = (table.to_matrix(), table.notes.clone());
        let mut exact = ExactTable { real, imaginary, notes, long_integers: HashMap::new() };
        let starts = match &table.original {
            Original::Text(rows) if !literals.is_empty() => rows.cell_starts(),
            _ => Vec::new(),
        };
        for (j, i) in iproduct!(0..ncols, 0..nrows) {
            let (row, column) = in_file(i, j);
            let literal = match &table.original {
                Original::Array(array) if exact.real[(i, j)].abs() >= LARGEST_WHOLE => {
                    array.long_integer(row, column).map(|x| Literal::Integer(x.to_string()))
                }
                _ => starts.get(row).and_then(|starts| literals.remove(starts.get(column)?)),
            };
            if let Some(literal) = literal {
                exact.set((i, j), literal);
            }
        }
        Ok(exact)
    }
}

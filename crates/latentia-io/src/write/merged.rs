//! New values among the columns of their file that were left out.

use std::io::Write;
use std::ops::Range;

use itertools::Itertools;

use crate::error::{ErrorKind, Result};
use crate::signal::Recording;
use crate::table::{Buffer, Frame, Matrix, Original, Shape, Table, Values};

/// Rows that are put together at a time.
const BLOCK_ROWS: usize = 1 << 12;

/// Where a column of the output is.
#[derive(Clone, Copy)]
pub(super) enum Origin {
    New(usize),
    Rest(usize),
}

pub(super) struct Merged<'a> {
    table: &'a Table,
    pub(super) values: Values<'a>,
    /// Columns of the file, with all of its rows.
    pub(super) rest: Option<Matrix>,
    pub(super) columns: Vec<Origin>,
    pub(super) names: Option<Vec<String>>,
}

impl<'a> Merged<'a> {
    pub(super) fn whole(table: &'a Table, values: Values<'a>, names: Option<Vec<String>>) -> Self {
        let columns = (0..values.shape().1).map(Origin::New).collect();
        Self { table, values, rest: None, columns, names }
    }

    /// In the file's order, with the columns of `values` at `positions`.
    pub(super) fn with_rest(
        table: &'a Table,
        values: Values<'a>,
        positions: &[usize],
    ) -> Result<Self> {
        let rest = match &table.original {
            Original::Array(array) => Frame::unnamed(array.to_matrix()?),
            Original::Transposed(frame) | Original::Recording(Recording::Frames(frame, _)) => {
                frame.clone()
            }
            Original::Recording(Recording::Edf(edf)) => {
                edf.frame(edf.alike().filter(|j| !positions.contains(j)).collect())?
            }
            Original::Text(text) => Frame {
                positions: Some(text.numeric_columns().iter().map(|&(j, _)| j).collect()),
                ..Frame::unnamed(text.numbers(&Vec::from_iter(0..table.original_len))?)
            },
        };
        let new = (0..positions.len()).map(|j| (table.frame.column(j), Origin::New(j)));
        let old = (0..rest.matrix.shape.ncols).map(|j| (rest.column(j), Origin::Rest(j)));
        let all = new.chain(old).unique_by(|(column, _)| column.position);
        let (names, columns): (Vec<_>, _) = all
            .sorted_by_key(|(column, _)| column.position)
            .map(|(column, origin)| (column.name.unwrap_or_default(), origin))
            .unzip();
        let names = table.frame.names.is_some().then_some(names);
        Ok(Self { table, values, rest: Some(rest.matrix), columns, names })
    }

    /// The value at a row and column.
    pub(super) fn cells(&self) -> impl Fn(usize, usize) -> f64 {
        let rest = self.rest.as_ref().map_or(self.values, Matrix::values);
        move |row, column| match self.columns[column] {
            Origin::New(j) => self.values.get(row, j),
            Origin::Rest(j) => rest.get(self.table.original_row(row), j),
        }
    }

    fn ranges(&self) -> impl Iterator<Item = Range<usize>> {
        let nrows = self.values.shape().0;
        (0..nrows).step_by(BLOCK_ROWS).map(move |first| first..nrows.min(first + BLOCK_ROWS))
    }

    fn gather<T>(&self, rows: Range<usize>, convert: impl Fn(f64) -> T) -> Vec<T> {
        let (cell, width) = (self.cells(), self.columns.len());
        let mut block = Vec::with_capacity(rows.len() * width);
        rows.for_each(|i| block.extend((0..width).map(|j| convert(cell(i, j)))));
        block
    }

    /// Some rows at a time, in the precision of the new values.
    pub(super) fn blocks(&self) -> impl Iterator<Item = (Range<usize>, Matrix)> {
        self.ranges().map(|rows| {
            let buffer = match self.values {
                Values::F32(_) => Buffer::F32(self.gather(rows.clone(), |value| value as f32)),
                Values::F64(_) => Buffer::F64(self.gather(rows.clone(), |value| value)),
            };
            (rows.clone(), Matrix::new(buffer, Shape::by_row(rows.len(), self.columns.len())))
        })
    }

    pub(super) fn write_raw(&self, out: &mut dyn Write) -> Result<()> {
        self.ranges().try_for_each(|rows| {
            let block = self.gather(rows, |value| (value as f32).to_le_bytes());
            if block.iter().any(|&raw| f32::from_le_bytes(raw).is_infinite()) {
                return Err(ErrorKind::CannotWrite("a value is too large for 32-bit floats"));
            }
            Ok(out.write_all(block.as_flattened())?)
        })
    }
}

//! Numbers with their names, on the way from a file to a table.

use super::Matrix;
use crate::array::Array;
use crate::error::{Column, Result};
use crate::signal::Recording;
use crate::text::TextRows;

/// A matrix that knows what its rows and columns are called.
#[derive(Debug, Clone)]
pub(crate) struct Frame {
    pub(crate) matrix: Matrix,
    /// The file's position of each column, or `None` if they are the file's own.
    pub(crate) positions: Option<Vec<usize>>,
    pub(crate) names: Option<Vec<String>>,
    pub(crate) labels: Option<Vec<String>>,
    pub(crate) label_columns: Vec<Column>,
    /// The number of columns in the file, chosen or not.
    pub(crate) file_width: usize,
}

/// The rows as the user had them.
#[derive(Debug)]
pub(crate) enum Original {
    Text(TextRows),
    Array(Array),
    /// Transposed text has no lines to go back to.
    Transposed(Frame),
    Recording(Recording),
}

impl Frame {
    pub(crate) fn unnamed(matrix: Matrix) -> Self {
        let file_width = matrix.shape.ncols;
        Self {
            matrix,
            positions: None,
            names: None,
            labels: None,
            label_columns: Vec::new(),
            file_width,
        }
    }

    /// How the user knows column `j`.
    pub(crate) fn column(&self, j: usize) -> Column {
        Column { position: self.position(j), ..Column::new(j, self.names.as_deref()) }
    }

    pub(crate) fn position(&self, j: usize) -> usize {
        self.positions.as_ref().map_or(j, |positions| positions[j])
    }

    pub(crate) fn transposed(mut self) -> Self {
        self.matrix.shape = self.matrix.shape.transposed();
        Self { names: self.labels, labels: self.names, ..Self::unnamed(self.matrix) }
    }

    pub(crate) fn select_rows(&self, rows: &[usize]) -> Result<Self> {
        Ok(Self {
            matrix: self.matrix.select_rows(rows)?,
            positions: self.positions.clone(),
            names: self.names.clone(),
            labels: self.labels.as_deref().map(|labels| pick(labels, rows)),
            label_columns: self.label_columns.clone(),
            file_width: self.file_width,
        })
    }

    pub(crate) fn select_columns(self, columns: &[usize]) -> Result<Self> {
        Ok(Self {
            matrix: self.matrix.select_columns(columns)?,
            positions: Some(columns.iter().map(|&j| self.position(j)).collect()),
            names: self.names.as_deref().map(|names| pick(names, columns)),
            ..self
        })
    }
}

pub(crate) fn pick<T: Clone>(items: &[T], positions: &[usize]) -> Vec<T> {
    positions.iter().map(|&position| items[position].clone()).collect()
}

//! A matrix is serialised as its shape and its entries, row after row.

use std::borrow::Cow;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::{Real, RowMatrix, row_major};

#[derive(Serialize, Deserialize)]
struct Array<'a, T: Clone> {
    shape: [usize; 2],
    values: Cow<'a, [T]>,
}

impl<T: Real + Serialize> Serialize for RowMatrix<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Array { shape: [self.nrows(), self.ncols()], values: self.as_slice().into() }
            .serialize(serializer)
    }
}

impl<'de, T: Real + Deserialize<'de>> Deserialize<'de> for RowMatrix<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Array::<T> { shape: [rows, columns], values } = Array::deserialize(deserializer)?;
        row_major(&values, rows, columns).map_err(de::Error::custom)?;
        let mut matrix = Self::zeros(rows, columns);
        matrix.as_mut_slice().copy_from_slice(&values);
        Ok(matrix)
    }
}

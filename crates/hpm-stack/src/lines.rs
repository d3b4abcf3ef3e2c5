//! Bytes for tables that are read at random.

use linalg_core::RowMatrix;

/// Bytes that start on a cache line, and lie on huge pages if they are many. A matrix has both
/// properties, so one holds them; its entries are never read as numbers.
#[derive(Debug)]
pub(crate) struct Lines(RowMatrix<f32>);

impl Lines {
    /// `len` is rounded up to a multiple of four.
    pub(crate) fn zeros(len: usize) -> Self {
        Self(RowMatrix::zeros(1, len.div_ceil(size_of::<f32>())))
    }

    #[inline(always)]
    pub(crate) fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(self.0.as_slice())
    }

    #[inline(always)]
    pub(crate) fn bytes_mut(&mut self) -> &mut [u8] {
        bytemuck::cast_slice_mut(self.0.as_mut_slice())
    }

    fn of(bytes: &[u8]) -> Self {
        let mut lines = Self::zeros(bytes.len());
        lines.bytes_mut()[..bytes.len()].copy_from_slice(bytes);
        lines
    }
}

impl Clone for Lines {
    fn clone(&self) -> Self {
        Self::of(self.bytes())
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for Lines {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.bytes().serialize(serializer)
    }
}

#[cfg(feature = "serde")]
impl<'de> serde::Deserialize<'de> for Lines {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self::of(&Vec::deserialize(deserializer)?))
    }
}

//! Binary arrays: NumPy's and MATLAB's formats.

mod element;
pub(crate) mod mat;
pub(crate) mod npy;
pub(crate) mod npz;
mod stream;

use std::io::{self, Write};
use std::ops::Range;
use std::sync::Arc;

pub(crate) use self::element::Element;
pub(crate) use self::stream::ArrayStream;
use crate::error::{ErrorKind, Result};
use crate::source::{Bytes, reserve};
use crate::table::{Buffer, Matrix, Shape, Values};

const NATIVE_BIG_ENDIAN: bool = cfg!(target_endian = "big");
const CUT_OFF: ErrorKind = ErrorKind::Damaged("its header claims more values than it holds");
/// What an output's only array is called, in formats that need a name.
const OUTPUT_NAME: &str = "data";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Format {
    Npy,
    Npz,
    Mat,
}

impl Format {
    /// The format that `bytes` announce, if any.
    pub(crate) fn of(bytes: &[u8]) -> Option<Self> {
        if bytes.starts_with(npy::MAGIC) {
            Some(Self::Npy)
        } else if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"PK\x05\x06") {
            Some(Self::Npz)
        } else {
            mat::is_mat(bytes).then_some(Self::Mat)
        }
    }

    pub(crate) fn read(self, bytes: Bytes, name: Option<&str>) -> Result<Array> {
        match self {
            Self::Npy => refuse_name(name).and_then(|()| npy::read(bytes)),
            Self::Npz => npz::read(&bytes, name),
            Self::Mat => mat::read(&bytes, name),
        }
    }

    pub(crate) fn write(self, out: &mut dyn Write, content: Content<'_>) -> Result<()> {
        match self {
            Self::Npy => Ok(npy::write(out, content)?),
            Self::Npz => npz::write(out, content),
            Self::Mat => mat::write(out, content),
        }
    }
}

/// A matrix as its file stores it.
#[derive(Debug)]
pub(crate) struct Array {
    bytes: Arc<Bytes>,
    range: Range<usize>,
    element: Element,
    big_endian: bool,
    pub(crate) shape: Shape,
    /// The other half of a complex array.
    pub(crate) imaginary: Option<Box<Array>>,
}

impl Array {
    /// Checks that `bytes` hold such a matrix at the start of `range`.
    pub(crate) fn new(
        bytes: Bytes,
        range: Range<usize>,
        element: Element,
        big_endian: bool,
        shape: Shape,
    ) -> Result<Self> {
        let size = shape.nrows.saturating_mul(shape.ncols).saturating_mul(element.size());
        if size > range.len() {
            return Err(CUT_OFF);
        }
        Ok(Self {
            bytes: Arc::new(bytes),
            range: range.start..range.start + size,
            element,
            big_endian,
            shape,
            imaginary: None,
        })
    }

    fn with_imaginary(self, imaginary: Self) -> Self {
        Self { imaginary: Some(Box::new(imaginary)), ..self }
    }

    /// The exact value at (`i`, `j`), if the array holds 64-bit integers.
    pub(crate) fn long_integer(&self, i: usize, j: usize) -> Option<i128> {
        let raw = self.cell(i, j).try_into().ok()?;
        let bits = if self.big_endian { u64::from_be_bytes(raw) } else { u64::from_le_bytes(raw) };
        match self.element {
            Element::I64 => Some(bits.cast_signed().into()),
            Element::U64 => Some(bits.into()),
            _ => None,
        }
    }

    /// The values as floats, in place where the file's bytes will serve.
    pub(crate) fn to_matrix(&self) -> Result<Matrix> {
        let (bytes, range) = (Arc::clone(&self.bytes), self.range.clone());
        let data = &self.bytes[range.clone()];
        let in_place = self.big_endian == NATIVE_BIG_ENDIAN
            && data.as_ptr().addr().is_multiple_of(self.element.size());
        let buffer = match self.element {
            Element::F32 if in_place => Buffer::RawF32(bytes, range),
            Element::F64 if in_place => Buffer::RawF64(bytes, range),
            element => element.decode(data, self.big_endian)?,
        };
        Ok(Matrix::new(buffer, self.shape))
    }

    pub(crate) fn select_rows(&self, rows: &[usize]) -> Result<Self> {
        let shape = Shape::by_row(rows.len(), self.shape.ncols);
        let mut bytes = reserve(shape.nrows * shape.ncols * self.element.size())?;
        for &i in rows {
            (0..shape.ncols).for_each(|j| bytes.extend_from_slice(self.cell(i, j)));
        }
        let range = 0..bytes.len();
        Self::new(Bytes::Owned(bytes), range, self.element, self.big_endian, shape)
    }

    fn cell(&self, i: usize, j: usize) -> &[u8] {
        let ((down, across), size) = (self.shape.strides(), self.element.size());
        &self.bytes[self.range.start + (i * down + j * across) * size..][..size]
    }
}

/// What an array file is written from.
#[derive(Clone, Copy)]
pub(crate) enum Content<'a> {
    Floats(Values<'a>),
    Stored(&'a Array),
}

impl Content<'_> {
    pub(crate) fn element(self) -> Element {
        match self {
            Self::Floats(Values::F32(_)) => Element::F32,
            Self::Floats(Values::F64(_)) => Element::F64,
            Self::Stored(array) => array.element,
        }
    }

    fn shape(self) -> (usize, usize) {
        match self {
            Self::Floats(values) => values.shape(),
            Self::Stored(array) => (array.shape.nrows, array.shape.ncols),
        }
    }

    /// Writes every element in little-endian order, by row or by column.
    pub(crate) fn write_elements(self, out: &mut dyn Write, by_row: bool) -> io::Result<()> {
        let (nrows, ncols) = self.shape();
        let (lines, length) = if by_row { (nrows, ncols) } else { (ncols, nrows) };
        let mut buffer = Vec::with_capacity(length * self.element().size());
        for line in 0..lines {
            let cells = (0..length).map(|k| if by_row { (line, k) } else { (k, line) });
            buffer.clear();
            match self {
                Self::Floats(Values::F32(view)) => {
                    cells.for_each(|at| buffer.extend(view[at].to_le_bytes()))
                }
                Self::Floats(Values::F64(view)) => {
                    cells.for_each(|at| buffer.extend(view[at].to_le_bytes()))
                }
                Self::Stored(array) if array.big_endian => {
                    cells.for_each(|(i, j)| buffer.extend(array.cell(i, j).iter().rev()))
                }
                Self::Stored(array) => cells.for_each(|(i, j)| buffer.extend(array.cell(i, j))),
            }
            out.write_all(&buffer)?;
        }
        Ok(())
    }
}

/// The matrix that an array with these dimensions is. Extra dimensions of length 1 do not count.
fn shape_of(dimensions: &[usize], row_major: bool) -> Result<Shape> {
    if dimensions.contains(&0) {
        return Err(ErrorKind::NoRows);
    }
    let mut kept = dimensions.to_vec();
    while let Some(at) = kept.iter().rposition(|&length| length == 1).filter(|_| kept.len() > 2) {
        kept.remove(at);
    }
    match kept[..] {
        [] => Ok(Shape::by_row(1, 1)),
        [nrows] => Ok(Shape::by_row(nrows, 1)),
        [nrows, ncols] => Ok(Shape { nrows, ncols, row_major }),
        _ => Err(ErrorKind::unsupported(
            format!("an array of shape {dimensions:?}"),
            "reshape it to two dimensions, with a row an item",
        )),
    }
}

/// The position of the array that the user named, or of the only one.
fn choose(names: Vec<String>, name: Option<&str>) -> Result<usize> {
    match name {
        Some(name) => {
            let position = names.iter().position(|other| other == name);
            position.ok_or_else(|| ErrorKind::UnknownArray { name: name.to_owned(), names })
        }
        None if names.len() == 1 => Ok(0),
        None => Err(ErrorKind::SeveralArrays { names }),
    }
}

/// Refuses `FILE:NAME` for a format that has no names.
pub(crate) fn refuse_name(name: Option<&str>) -> Result<()> {
    name.map_or(Ok(()), |name| {
        Err(ErrorKind::UnknownArray { name: name.to_owned(), names: Vec::new() })
    })
}

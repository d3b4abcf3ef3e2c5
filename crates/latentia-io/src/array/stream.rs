//! An `.npy` file, some rows at a time.

use std::io::{self, Read, Seek, SeekFrom};

use super::npy::Header;
use super::{Array, CUT_OFF};
use crate::error::Result;
use crate::source::Bytes;
use crate::stream::Input;
use crate::table::Shape;

pub(crate) struct ArrayStream {
    header: Header,
    block_rows: usize,
    passed: usize,
}

impl ArrayStream {
    /// `None`, with nothing read, if a row's values lie apart in an input that cannot seek.
    pub(crate) fn open(
        input: &mut Input,
        transpose: bool,
        block_bytes: usize,
    ) -> Result<Option<Self>> {
        let mut header = Header::parse(input.head())?;
        if transpose {
            header.shape = header.shape.transposed();
        }
        let Shape { nrows, ncols, row_major } = header.shape;
        let size = nrows.saturating_mul(ncols).saturating_mul(header.element.size());
        match input.plain_file() {
            Some(file) if file.metadata()?.len() < size.saturating_add(header.start) as u64 => {
                return Err(CUT_OFF);
            }
            None if !row_major => return Ok(None),
            _ => {}
        }
        io::copy(&mut input.take(header.start as u64), &mut io::sink())?;
        // Narrow elements are widened to floats.
        let row_bytes = ncols.saturating_mul(header.element.size().max(size_of::<f32>()));
        Ok(Some(Self { header, block_rows: block_bytes.div_ceil(row_bytes), passed: 0 }))
    }

    pub(crate) fn next(&mut self, input: &mut Input) -> Result<Option<Array>> {
        let Header { element, big_endian, shape: whole, start } = self.header;
        let shape = Shape { nrows: self.block_rows.min(whole.nrows - self.passed), ..whole };
        if shape.nrows == 0 {
            // Only at its end does a gzipped file check its sum.
            if input.plain_file().is_none() {
                io::copy(input, &mut io::sink())?;
            }
            return Ok(None);
        }
        let column_bytes = (shape.nrows * element.size()) as u64;
        let mut bytes = Vec::new();
        if let Some(mut file) = input.plain_file().filter(|_| !shape.row_major) {
            for j in 0..shape.ncols {
                let at = start + (j * whole.nrows + self.passed) * element.size();
                file.seek(SeekFrom::Start(at as u64))?;
                file.take(column_bytes).read_to_end(&mut bytes)?;
            }
        } else {
            input.take(column_bytes.saturating_mul(shape.ncols as u64)).read_to_end(&mut bytes)?;
        }
        self.passed += shape.nrows;
        let range = 0..bytes.len();
        Array::new(Bytes::Owned(bytes), range, element, big_endian, shape).map(Some)
    }
}

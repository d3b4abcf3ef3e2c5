//! NumPy's `.npy`: a dictionary of three fields, then the values, which stay where they are.
//!
//! Not `npyz`: it brings a parser for all of Python's literals, and with that a need for a C compiler.

use std::io::{self, Write};

use nalgebra::{Complex, DMatrix};

use super::{Array, Content, Element, NATIVE_BIG_ENDIAN, shape_of};
use crate::error::{ErrorKind, Result};
use crate::source::{Bytes, reserve};
use crate::table::Shape;

pub(super) const MAGIC: &[u8] = b"\x93NUMPY";
const BAD_HEADER: ErrorKind = ErrorKind::Damaged("its NumPy header is incomplete");
/// The values start at a multiple of this.
const ALIGNMENT: usize = 64;

pub(super) fn read(bytes: Bytes) -> Result<Array> {
    let (Header { element, big_endian, shape, start }, is_complex) = Header::parse_any(&bytes)?;
    if is_complex {
        let part = |which: usize| {
            let mut values = reserve(bytes.len() / 2)?;
            values.extend(bytes[start..].chunks(element.size()).skip(which).step_by(2).flatten());
            let range = 0..values.len();
            Array::new(Bytes::Owned(values), range, element, big_endian, shape)
        };
        return Ok(part(0)?.with_imaginary(part(1)?));
    }
    let range = start..bytes.len();
    Array::new(bytes, range, element, big_endian, shape)
}

#[derive(Clone, Copy)]
pub(super) struct Header {
    pub(super) element: Element,
    pub(super) big_endian: bool,
    pub(super) shape: Shape,
    /// Where the values start.
    pub(super) start: usize,
}

impl Header {
    pub(super) fn parse(bytes: &[u8]) -> Result<Self> {
        let (header, is_complex) = Self::parse_any(bytes)?;
        if is_complex { Err(ErrorKind::Complex) } else { Ok(header) }
    }

    /// The header, and whether each value is a complex pair of its elements.
    fn parse_any(bytes: &[u8]) -> Result<(Self, bool)> {
        let (dictionary, start) = dictionary(bytes).ok_or(BAD_HEADER)?;
        if dictionary.contains('[') {
            return Err(not_real("record"));
        }
        let (name, row_major, dimensions) = fields(&dictionary).ok_or(BAD_HEADER)?;
        let (wanted, is_complex) = match name.trim_start_matches(['<', '>', '|', '=']) {
            "c8" => ("f4", true),
            "c16" => ("f8", true),
            other => (other, false),
        };
        let element = Element::ALL.into_iter().find(|&element| code(element) == wanted);
        let element = element.ok_or_else(|| not_real(name))?;
        let big_endian = name.starts_with('>') || NATIVE_BIG_ENDIAN && !name.starts_with('<');
        let shape = shape_of(&dimensions, row_major)?;
        Ok((Self { element, big_endian, shape, start }, is_complex))
    }
}

/// The header's dictionary, with no spaces and one kind of quote, and where it ends.
fn dictionary(bytes: &[u8]) -> Option<(String, usize)> {
    let (start, length) = match *bytes.strip_prefix(MAGIC)? {
        [1, _, a, b, ..] => (10, usize::from(u16::from_le_bytes([a, b]))),
        [2 | 3, _, a, b, c, d, ..] => (12, u32::from_le_bytes([a, b, c, d]) as usize),
        _ => return None,
    };
    let text = String::from_utf8_lossy(bytes[start..].get(..length)?);
    Some((text.replace(char::is_whitespace, "").replace('"', "'"), start + length))
}

/// The type's name, whether the values go by row, and the dimensions.
fn fields(dictionary: &str) -> Option<(&str, bool, Vec<usize>)> {
    let between =
        |open: &str, close: &[char]| Some(dictionary.split_once(open)?.1.split_once(close)?.0);
    let row_major = match between("'fortran_order':", &[',', '}'])? {
        "False" => true,
        "True" => false,
        _ => return None,
    };
    // Python 2 marks long integers with an L.
    let lengths = between("'shape':(", &[')'])?.split_terminator(',');
    let dimensions = lengths.map(|length| length.trim_end_matches('L').parse().ok());
    Some((between("'descr':'", &['\''])?, row_major, dimensions.collect::<Option<_>>()?))
}

fn not_real(kind: &str) -> ErrorKind {
    ErrorKind::unsupported(
        format!("elements of NumPy type {kind:?}"),
        "save real numbers, as with astype(float)",
    )
}

fn code(element: Element) -> String {
    let kind = match element {
        Element::Bool => 'b',
        Element::I8 | Element::I16 | Element::I32 | Element::I64 => 'i',
        Element::U8 | Element::U16 | Element::U32 | Element::U64 => 'u',
        Element::F16 | Element::F32 | Element::F64 => 'f',
    };
    format!("{kind}{}", element.size())
}

pub(super) fn write(out: &mut dyn Write, content: Content<'_>) -> io::Result<()> {
    write_header(out, content.element(), content.shape())?;
    content.write_elements(out, true)
}

/// What comes before little-endian values that go by row.
pub(crate) fn write_header(
    out: &mut dyn Write,
    element: Element,
    shape: (usize, usize),
) -> io::Result<()> {
    write_coded_header(out, &code(element), shape)
}

pub(crate) fn write_complex(out: &mut dyn Write, values: &DMatrix<Complex<f32>>) -> io::Result<()> {
    write_coded_header(out, "c8", values.shape())?;
    let by_row = values.transpose();
    by_row
        .iter()
        .flat_map(|value| [value.re, value.im])
        .try_for_each(|part| out.write_all(&part.to_le_bytes()))
}

fn write_coded_header(
    out: &mut dyn Write,
    code: &str,
    (nrows, ncols): (usize, usize),
) -> io::Result<()> {
    let fields =
        format!("{{'descr': '<{code}', 'fortran_order': False, 'shape': ({nrows}, {ncols}), }}");
    let start = MAGIC.len() + 4;
    let length = (start + fields.len() + 1).next_multiple_of(ALIGNMENT) - start;
    out.write_all(&[MAGIC, &[1, 0], &(length as u16).to_le_bytes()].concat())?;
    writeln!(out, "{fields:0$}", length - 1)
}

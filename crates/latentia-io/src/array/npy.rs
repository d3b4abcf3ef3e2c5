//! NumPy's `.npy`. `npyz` handles the header, and the values stay where they are.

use std::io::{self, Read, Write};

use nalgebra::{Complex, DMatrix};
use npyz::{DType, Endianness, NpyHeader, Order, WriteOptions, WriterBuilder};

use super::{Array, CUT_OFF, Content, Element, shape_of};
use crate::error::{ErrorKind, Result};
use crate::source::{Bytes, reserve};
use crate::table::Shape;

pub(super) const MAGIC: &[u8] = b"\x93NUMPY";
const BAD_HEADER: ErrorKind = ErrorKind::Damaged("its NumPy header is incomplete");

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
        let (prefix, dictionary) = split_header(bytes).ok_or(BAD_HEADER)?;
        screen(dictionary)?;
        // Python 2 marks long integers with an L, which `npyz` rejects.
        let dictionary = dictionary.replace('L', " ");
        let header =
            NpyHeader::from_reader(prefix.chain(dictionary.as_bytes())).or(Err(BAD_HEADER))?;
        let DType::Plain(kind) = header.dtype() else {
            return Err(not_real("record"));
        };
        let name = kind.to_string();
        let (wanted, is_complex) = match &name[1..] {
            "c8" => ("f4", true),
            "c16" => ("f8", true),
            other => (other, false),
        };
        let element = Element::ALL.into_iter().find(|&element| code(element) == wanted);
        let element = element.ok_or_else(|| not_real(&name))?;
        let length = |&length: &u64| usize::try_from(length).unwrap_or(usize::MAX);
        let dimensions: Vec<_> = header.shape().iter().map(length).collect();
        let shape = shape_of(&dimensions, header.order() == Order::C)?;
        let big_endian = kind.endianness() == Endianness::Big;
        Ok((
            Self { element, big_endian, shape, start: prefix.len() + dictionary.len() },
            is_complex,
        ))
    }
}

/// The bytes before the header's dictionary, and the dictionary, if the file holds all of it.
fn split_header(bytes: &[u8]) -> Option<(&[u8], &str)> {
    let (start, length) = match *bytes.strip_prefix(MAGIC)? {
        [1, _, a, b, ..] => (10, usize::from(u16::from_le_bytes([a, b]))),
        [_, _, a, b, c, d, ..] => (12, u32::from_le_bytes([a, b, c, d]) as usize),
        _ => return None,
    };
    let (prefix, rest) = bytes.split_at(start);
    Some((prefix, str::from_utf8(rest.get(..length)?).ok()?))
}

/// `npyz` recurses into brackets with no limit, and multiplies the dimensions unchecked.
fn screen(dictionary: &str) -> Result<()> {
    if dictionary.matches(['{', '(', '[']).count() > 2 {
        return Err(not_real("record"));
    }
    dictionary
        .split(|c: char| !c.is_ascii_digit())
        .filter_map(|digits| digits.parse::<u64>().ok())
        .try_fold(1_u64, |size, factor| size.checked_mul(factor.max(1)))
        .map(drop)
        .ok_or(CUT_OFF)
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
    let kind = format!("<{code}").parse().map_err(io::Error::other)?;
    WriteOptions::new_header_only()
        .dtype(DType::Plain(kind))
        .shape(&[nrows as u64, ncols as u64])
        .writer(out)
        .write_header_only()
        .map(drop)
}

//! NumPy's `.npy`: a short Python dictionary, then the raw values.

use std::io::{self, Write};

use super::{Array, Content, Element, NATIVE_BIG_ENDIAN, shape_of};
use crate::error::{ErrorKind, Result};
use crate::source::Bytes;

pub(super) const MAGIC: &[u8] = b"\x93NUMPY";
const BAD_HEADER: ErrorKind = ErrorKind::Damaged("its NumPy header is incomplete");

pub(super) fn read(bytes: Bytes) -> Result<Array> {
    let (header, start) = header(&bytes).ok_or(BAD_HEADER)?;
    let (element, big_endian) = element(entry(header, "descr").ok_or(BAD_HEADER)?)?;
    let row_major = entry(header, "fortran_order")
        .ok_or(BAD_HEADER)?
        .starts_with("False");
    let dimensions = entry(header, "shape").and_then(tuple).ok_or(BAD_HEADER)?;
    let range = start..bytes.len();
    Array::new(
        bytes,
        range,
        element,
        big_endian,
        shape_of(&dimensions, row_major)?,
    )
}

/// The dictionary, and where the values start.
fn header(bytes: &[u8]) -> Option<(&str, usize)> {
    let (start, length) = match *bytes.strip_prefix(MAGIC)? {
        [1, _, a, b, ..] => (10, usize::from(u16::from_le_bytes([a, b]))),
        [2 | 3, _, a, b, c, d, ..] => (12, u32::from_le_bytes([a, b, c, d]) as usize),
        _ => return None,
    };
    Some((
        str::from_utf8(bytes[start..].get(..length)?).ok()?,
        start + length,
    ))
}

/// The dictionary from the value of `key` on.
fn entry<'a>(header: &'a str, key: &str) -> Option<&'a str> {
    Some(header.split_once(key)?.1.split_once(':')?.1.trim_start())
}

fn tuple(text: &str) -> Option<Vec<usize>> {
    let items = text
        .strip_prefix('(')?
        .split_once(')')?
        .0
        .split(',')
        .map(str::trim);
    // Python 2 marks long integers with an L.
    items
        .filter(|item| !item.is_empty())
        .map(|item| item.trim_end_matches('L').parse().ok())
        .collect()
}

/// The type of element, and whether it is big-endian.
fn element(entry: &str) -> Result<(Element, bool)> {
    let description = entry
        .strip_prefix(['\'', '"'])
        .and_then(|rest| rest.split(['\'', '"']).next());
    let description = description.unwrap_or("record");
    let wanted = description.trim_start_matches(['<', '>', '|', '=']);
    let element = Element::ALL
        .into_iter()
        .find(|&element| code(element) == wanted)
        .ok_or_else(|| {
            ErrorKind::unsupported(
                format!("elements of NumPy type {description:?}"),
                "save real numbers, as with astype(float)",
            )
        })?;
    Ok((
        element,
        description.starts_with('>') || !description.starts_with('<') && NATIVE_BIG_ENDIAN,
    ))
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
    // Room for any shape, and it starts the values at byte 128, aligned for mapping.
    const HEADER_LENGTH: u8 = 118;
    let (code, shape) = (code(content.element()), content.shape());
    let header = format!("{{'descr': '<{code}', 'fortran_order': False, 'shape': {shape:?}, }}");
    out.write_all(MAGIC)?;
    out.write_all(&[1, 0, HEADER_LENGTH, 0])?;
    writeln!(out, "{header:0$}", usize::from(HEADER_LENGTH) - 1)?;
    content.write_elements(out, true)
}

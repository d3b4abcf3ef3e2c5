//! MATLAB's level 5 `.mat`: a header, then tagged blocks that may be compressed.
//!
//! Not `matfile`: 0.5 prints to standard output, and checks int32 arrays as uint32, so rejects them.

use std::io::{Read, Write};
use std::ops::Range;

use flate2::read::ZlibDecoder;

use super::{Array, Content, Element, OUTPUT_NAME, choose, shape_of};
use crate::error::{ErrorKind, Result};
use crate::source::{Bytes, read_limited, reserve};

const HEADER_LENGTH: usize = 128;
const CUT_SHORT: ErrorKind = ErrorKind::Damaged("a MATLAB variable is incomplete");

// Types of block.
const INT8: u32 = 1;
const INT32: u32 = 5;
const UINT32: u32 = 6;
const MATRIX: u32 = 14;
const COMPRESSED: u32 = 15;

// Bits of a variable's flags.
const LOGICAL: u32 = 0x200;
const COMPLEX: u32 = 0x800;

/// Each element with its type of block and its class of variable.
const ELEMENTS: [(Element, u32, u32); 10] = [
    (Element::F64, 9, 6),
    (Element::F32, 7, 7),
    (Element::I8, 1, 8),
    (Element::U8, 2, 9),
    (Element::I16, 3, 10),
    (Element::U16, 4, 11),
    (Element::I32, 5, 12),
    (Element::U32, 6, 13),
    (Element::I64, 12, 14),
    (Element::U64, 13, 15),
];

pub(super) fn is_mat(bytes: &[u8]) -> bool {
    matches!(bytes.get(124..HEADER_LENGTH), Some([0, 1 | 2, b'I', b'M'] | [1 | 2, 0, b'M', b'I']))
}

pub(super) fn read(bytes: &[u8], name: Option<&str>) -> Result<Array> {
    let big_endian = bytes[126] == b'M';
    if bytes[124..126].contains(&2) {
        return Err(ErrorKind::unsupported("a MATLAB 7.3 file", "save it with -v7"));
    }
    let mut file = Blocks { bytes, at: HEADER_LENGTH, big_endian };
    let (mut names, mut variables) = (Vec::new(), Vec::new());
    while file.at < bytes.len() {
        let start = file.at;
        let (kind, range) = file.next().ok_or(CUT_SHORT)?;
        let stored = if kind == COMPRESSED { &bytes[range] } else { &bytes[start..range.end] };
        // The description comes first, so the values of other variables are never unpacked.
        let head = read_limited(unpack(kind, stored).take(1024))?;
        if let Some(variable) = Variable::describe(&head, big_endian) {
            names.push(variable.name.clone());
            variables.push((variable, kind, stored));
        }
    }
    if names.is_empty() {
        return Err(ErrorKind::unsupported(
            "structs, cells, text or sparse matrices",
            "save a full numeric matrix as a variable of its own",
        ));
    }
    let (variable, kind, stored) = &variables[choose(names, name)?];
    variable.read(unpack(*kind, stored), big_endian)
}

fn unpack(kind: u32, stored: &[u8]) -> Box<dyn Read + '_> {
    if kind == COMPRESSED { Box::new(ZlibDecoder::new(stored)) } else { Box::new(stored) }
}

struct Blocks<'a> {
    bytes: &'a [u8],
    at: usize,
    big_endian: bool,
}

impl Blocks<'_> {
    fn word(&self, at: usize) -> Option<u32> {
        let raw = *self.bytes.get(at..)?.first_chunk()?;
        Some(if self.big_endian { u32::from_be_bytes(raw) } else { u32::from_le_bytes(raw) })
    }
}

impl Iterator for Blocks<'_> {
    /// The type of a block, and where its contents are.
    type Item = (u32, Range<usize>);

    fn next(&mut self) -> Option<Self::Item> {
        let tag = self.word(self.at)?;
        // A block of up to four bytes shares a word between its type and its length.
        let (kind, start, length) = match tag >> 16 {
            0 => (tag, self.at + 8, self.word(self.at + 4)? as usize),
            length => (tag & 0xffff, self.at + 4, length as usize),
        };
        let end = start.checked_add(length).filter(|&end| end <= self.bytes.len())?;
        self.at =
            if kind == COMPRESSED { end } else { self.at + (end - self.at).next_multiple_of(8) };
        Some((kind, start..end))
    }
}

/// What precedes the values of a full numeric matrix.
struct Variable {
    name: String,
    flags: u32,
    class: Element,
    dimensions: Vec<usize>,
    length: u64,
    values_at: usize,
}

impl Variable {
    fn describe(bytes: &[u8], big_endian: bool) -> Option<Self> {
        let mut blocks = Blocks { bytes, at: 8, big_endian };
        let (flags, dimensions, name) = (blocks.next()?.1, blocks.next()?.1, blocks.next()?.1);
        let flags = blocks.word(flags.start)?;
        let variable = Self {
            name: String::from_utf8_lossy(&bytes[name]).into_owned(),
            flags,
            class: ELEMENTS.iter().find(|entry| entry.2 == flags & 0xff)?.0,
            dimensions: dimensions
                .step_by(4)
                .map(|at| Some(blocks.word(at)? as usize))
                .collect::<Option<_>>()?,
            length: u64::from(blocks.word(4)?) + 8,
            values_at: blocks.at,
        };
        // MATLAB keeps its own bookkeeping in a variable with no name.
        (blocks.word(0)? == MATRIX && !variable.name.is_empty()).then_some(variable)
    }

    fn read(&self, stream: impl Read, big_endian: bool) -> Result<Array> {
        // One byte more reaches the end of a compressed stream, where its checksum is tested.
        let bytes = read_limited(stream.take(self.length + 1))?;
        let mut blocks = Blocks { bytes: &bytes, at: self.values_at, big_endian };
        let real = blocks.next().ok_or(CUT_SHORT)?;
        if self.flags & COMPLEX == 0 {
            return self.part(bytes, real, big_endian);
        }
        let (kind, range) = blocks.next().ok_or(CUT_SHORT)?;
        let imaginary =
            self.part(bytes[range.clone()].to_vec(), (kind, 0..range.len()), big_endian)?;
        Ok(self.part(bytes, real, big_endian)?.with_imaginary(imaginary))
    }

    /// The real or the imaginary parts, from their block.
    fn part(
        &self,
        bytes: Vec<u8>,
        (kind, range): (u32, Range<usize>),
        big_endian: bool,
    ) -> Result<Array> {
        let shape = shape_of(&self.dimensions, false)?;
        let element = ELEMENTS.iter().find(|entry| entry.1 == kind).ok_or(CUT_SHORT)?.0;
        let array = Array::new(Bytes::Owned(bytes), range, element, big_endian, shape)?;
        // MATLAB stores whole doubles in the smallest integer type that holds them.
        if self.class == Element::F64 && element != Element::F64 {
            widen(&array)
        } else {
            Ok(array)
        }
    }
}

/// The same values as doubles.
fn widen(array: &Array) -> Result<Array> {
    let (matrix, mut shape) = (array.to_matrix()?, array.shape);
    let mut bytes = reserve(shape.nrows * shape.ncols * 8)?;
    matrix.values().for_each_row(|_, row| bytes.extend(row.iter().flat_map(|x| x.to_le_bytes())));
    shape.row_major = true;
    let range = 0..bytes.len();
    Array::new(Bytes::Owned(bytes), range, Element::F64, false, shape)
}

pub(super) fn write(out: &mut dyn Write, content: Content<'_>) -> Result<()> {
    let (element, logical) = match (content.element(), content) {
        // MATLAB has no half precision.
        (Element::F16, Content::Stored(array)) => {
            return write(out, Content::Floats(array.to_matrix()?.values()));
        }
        (Element::Bool, _) => (Element::U8, LOGICAL),
        (element, _) => (element, 0),
    };
    let (_, kind, class) =
        ELEMENTS.into_iter().find(|entry| entry.0 == element).unwrap_or(ELEMENTS[0]);
    let (nrows, ncols) = content.shape();
    let word = |count: usize| {
        i32::try_from(count).map(i32::cast_unsigned).map_err(|_| ErrorKind::TooLargeForMat)
    };
    let size = nrows * ncols * element.size();
    let padding = size.next_multiple_of(8) - size;
    let before_name = [
        [MATRIX, word(56 + size + padding)?],
        [UINT32, 8],
        [class | logical, 0],
        [INT32, 8],
        [word(nrows)?, word(ncols)?],
        [INT8, word(OUTPUT_NAME.len())?],
    ];
    write!(out, "{:116}\0\0\0\0\0\0\0\0\0\x01IM", "MATLAB 5.0 MAT-file")?;
    before_name.as_flattened().iter().try_for_each(|word| out.write_all(&word.to_le_bytes()))?;
    write!(out, "{OUTPUT_NAME:\0<8}")?;
    out.write_all([kind.to_le_bytes(), word(size)?.to_le_bytes()].as_flattened())?;
    content.write_elements(out, false)?;
    Ok(out.write_all(&[0; 8][..padding])?)
}

//! The types of number that arrays hold.

use crate::error::Result;
use crate::source::reserve;
use crate::table::Buffer;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Element {
    Bool,
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F16,
    F32,
    F64,
}

/// Reads `$bytes` as numbers of type `$from`, and widens each.
macro_rules! decode {
    ($bytes:expr, $big_endian:expr, $from:ty, $widen:expr) => {{
        let (numbers, _) = $bytes.as_chunks();
        let mut values = reserve(numbers.len())?;
        values.extend(numbers.iter().map(|&raw| {
            $widen(if $big_endian {
                <$from>::from_be_bytes(raw)
            } else {
                <$from>::from_le_bytes(raw)
            })
        }));
        values
    }};
}

impl Element {
    pub(crate) const ALL: [Self; 12] = [
        Self::Bool,
        Self::I8,
        Self::U8,
        Self::I16,
        Self::U16,
        Self::I32,
        Self::U32,
        Self::I64,
        Self::U64,
        Self::F16,
        Self::F32,
        Self::F64,
    ];

    pub(crate) fn size(self) -> usize {
        match self {
            Self::Bool | Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 | Self::F16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }

    /// Converts to the narrower float that holds every value of the type, or else to `f64`.
    pub(crate) fn decode(self, bytes: &[u8], big_endian: bool) -> Result<Buffer> {
        Ok(match self {
            Self::Bool => Buffer::F32(decode!(bytes, big_endian, u8, |x| f32::from(x != 0))),
            Self::I8 => Buffer::F32(decode!(bytes, big_endian, i8, f32::from)),
            Self::U8 => Buffer::F32(decode!(bytes, big_endian, u8, f32::from)),
            Self::I16 => Buffer::F32(decode!(bytes, big_endian, i16, f32::from)),
            Self::U16 => Buffer::F32(decode!(bytes, big_endian, u16, f32::from)),
            Self::F16 => Buffer::F32(decode!(bytes, big_endian, half::f16, f32::from)),
            Self::F32 => Buffer::F32(decode!(bytes, big_endian, f32, f32::from)),
            Self::I32 => Buffer::F64(decode!(bytes, big_endian, i32, f64::from)),
            Self::U32 => Buffer::F64(decode!(bytes, big_endian, u32, f64::from)),
            Self::I64 => Buffer::F64(decode!(bytes, big_endian, i64, |x| x as f64)),
            Self::U64 => Buffer::F64(decode!(bytes, big_endian, u64, |x| x as f64)),
            Self::F64 => Buffer::F64(decode!(bytes, big_endian, f64, f64::from)),
        })
    }
}

//! Numbers as programs print them, correctly rounded.
//!
//! `fast_float2` takes the rare forms. Alone, it took 60% of the time of reading 17-digit floats.

use super::number::Decimal;

/// A 1 in each byte of a word.
pub(super) const EACH: u64 = u64::from_le_bytes([1; 8]);
/// Up to this many digits and their power of ten are exact as floats.
const EXACT_DIGITS: usize = 15;

/// The powers of ten that fit in 64 bits.
const TENS: [u64; 20] = {
    let (mut table, mut k) = ([0; 20], 0);
    while k < table.len() {
        table[k] = 10_u64.pow(k as u32);
        k += 1;
    }
    table
};

/// The leading 64 bits of each power of a tenth, and the biased exponent that [`divide`] needs.
const TENTHS: [(u64, u32); 28] = {
    let (mut table, mut k) = ([(0, 0); 28], 0);
    while k < table.len() {
        let five = 5_u64.pow(k as u32);
        let shift = five.leading_zeros();
        let reciprocal = (u128::MAX >> 1) / (five << shift) as u128;
        table[k] = (reciprocal as u64, 1023 + shift - 61 - k as u32);
        k += 1;
    }
    table
};

/// The finite number that `bytes` start with, and its length.
#[inline(always)]
pub(super) fn leading_number(bytes: &[u8], decimal: Decimal) -> Option<(f64, usize)> {
    let is_negative = bytes.first() == Some(&b'-');
    let (mut at, mut digits) = (usize::from(is_negative), 0_u64);
    while let Some(digit @ b'0'..=b'9') = bytes.get(at) {
        digits = digits.wrapping_mul(10).wrapping_add(u64::from(digit - b'0'));
        at += 1;
    }
    let whole = at - usize::from(is_negative);
    let (mut fraction, mut overflows) = (0, whole >= TENS.len());
    if bytes.get(at) == Some(&decimal.byte()) {
        let (value, count) = fraction_digits(bytes, at + 1);
        let all = u128::from(digits) * u128::from(TENS[count.min(19)]) + value;
        overflows |= all >> 64 != 0 || count > 19 && (digits != 0 || count == 24);
        (digits, fraction, at) = (all as u64, count, at + 1 + count);
    }
    if whole + fraction == 0 {
        return None;
    }
    let magnitude = if overflows {
        None
    } else if let Some(b'e' | b'E') = bytes.get(at) {
        let exponent = short_exponent(&bytes[at + 1..]);
        at += "e+00".len();
        exponent.and_then(|exponent| divide(digits, fraction.checked_add_signed(-exponent)?))
    } else if whole + fraction > EXACT_DIGITS {
        divide(digits, fraction)
    } else {
        Some(digits.cast_signed() as f64 / TENS[fraction].cast_signed() as f64)
    };
    match magnitude {
        // Signs are too random to branch on.
        Some(x) => Some((f64::from_bits(x.to_bits() | u64::from(is_negative) << 63), at)),
        None => rare_number(bytes, decimal),
    }
}

/// The value and count of up to 24 digits from `at`, with no branch on whether there are 16 or 17.
#[inline(always)]
fn fraction_digits(bytes: &[u8], at: usize) -> (u128, usize) {
    let (first, count) = eight_digits(bytes, at);
    if count < 8 {
        return (first.into(), count);
    }
    let (second, more) = eight_digits(bytes, at + 8);
    let (third, last) = eight_digits(bytes, at + 8 + more);
    let head = first * TENS[more] + second;
    (u128::from(head) * u128::from(TENS[last]) + u128::from(third), 8 + more + last)
}

/// The value and count of up to eight digits from `at`, taken as one word.
#[inline(always)]
fn eight_digits(bytes: &[u8], at: usize) -> (u64, usize) {
    let rest = &bytes[at..];
    let word = match rest.first_chunk() {
        Some(&word) => u64::from_le_bytes(word),
        None => rest.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte)),
    } ^ (0x30 * EACH);
    let count = above_nine(word).trailing_zeros() / 8;
    (combine(word.unbounded_shl(64 - 8 * count)), count as usize)
}

/// The top bit of each byte that is above 9, and perhaps of bytes that follow one above 137.
#[inline(always)]
pub(super) fn above_nine(word: u64) -> u64 {
    (word.wrapping_add(0x76 * EACH) | word) & (0x80 * EACH)
}

/// The number whose eight digits are the bytes of `ones`, the lowest byte first.
#[inline(always)]
pub(super) fn combine(ones: u64) -> u64 {
    let pairs = ones.wrapping_mul(10).wrapping_add(ones >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = pairs.wrapping_mul(100).wrapping_add(pairs >> 16) & 0x0000_ffff_0000_ffff;
    fours.wrapping_mul(10_000).wrapping_add(fours >> 32) & 0xffff_ffff
}

/// A sign and two digits, as C prints an exponent.
#[inline(always)]
fn short_exponent(bytes: &[u8]) -> Option<isize> {
    let (&[sign, tens, ones], rest) = bytes.split_first_chunk()?;
    // In ASCII, the comma lies between plus and minus. Testing for each would branch on the sign.
    let sign = isize::from(b',') - isize::from(sign);
    let is_short = sign * sign == 1
        && tens.is_ascii_digit()
        && ones.is_ascii_digit()
        && !rest.first().is_some_and(u8::is_ascii_digit);
    is_short.then(|| sign * isize::from((tens - b'0') * 10 + (ones - b'0')))
}

/// `digits` over 10 to the power of `places`, unless that is too near a tie to round from 60 bits.
#[inline(always)]
fn divide(digits: u64, places: usize) -> Option<f64> {
    let (reciprocal, exponent) = *TENTHS.get(places)?;
    let shift = digits.leading_zeros();
    let low = ((u128::from(digits.unbounded_shl(shift)) * u128::from(reciprocal)) >> 66) as i64;
    // Both truncations together lose less than 2, so the quotient rounds as its bounds do.
    let is_certain = low as f64 == (low + 2) as f64 || digits == 0;
    is_certain.then(|| low as f64 * f64::from_bits(u64::from(exponent - shift) << 52))
}

#[inline(never)]
fn rare_number(bytes: &[u8], decimal: Decimal) -> Option<(f64, usize)> {
    let parsed = match decimal {
        Decimal::Point => fast_float2::parse_partial(bytes),
        Decimal::Comma => {
            let mut with_point = [0; 32];
            for (slot, &byte) in
                with_point.iter_mut().zip(bytes.iter().take_while(|&&byte| byte != b'.'))
            {
                *slot = if byte == b',' { b'.' } else { byte };
            }
            fast_float2::parse_partial(with_point)
        }
    };
    parsed.ok().filter(|(number, _): &(f64, _)| number.is_finite())
}

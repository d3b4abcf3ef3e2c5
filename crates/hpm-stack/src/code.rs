//! Sparse codes, and the fixed code of each symbol.

use fearless_simd::{Level, dispatch, i32x16, prelude::*};
use rand::{Rng, RngExt};

use crate::Error;
use crate::lanes::{LANES, load};
use crate::math::{Purpose, random, row, row_mut};
use crate::settings::check_alphabet;

/// The length of a code.
pub const CODE_BITS: usize = 512;
/// The bits that are on in a code without noise.
pub const CODE_ON: usize = 10;

const DROP_CHANCE: f64 = 0.1;

/// A few bits out of [`CODE_BITS`]. The default has none, and stands for "nothing yet".
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(try_from = "Vec<u16>", into = "Vec<u16>"))]
pub struct Code {
    // Noise can add a bit.
    bits: [u16; CODE_ON + 1],
    len: u8,
}

impl Code {
    /// The bits that are on, in ascending order.
    #[inline]
    pub fn bits(&self) -> &[u16] {
        &self.bits[..usize::from(self.len)]
    }

    /// How many bits are on in both codes.
    pub fn overlap(&self, other: &Self) -> usize {
        self.bits().iter().filter(|bit| other.bits().contains(bit)).count()
    }

    /// The bits as row numbers, in the `slot`th of several codes laid end to end.
    #[inline(always)]
    pub(crate) fn rows(&self, slot: usize) -> impl Iterator<Item = usize> {
        self.bits().iter().map(move |&bit| slot * CODE_BITS + usize::from(bit))
    }

    /// The code of distinct `bits`.
    #[inline(always)]
    pub(crate) fn of(bits: &[u16]) -> Self {
        let mut code = Self { len: bits.len() as u8, ..Self::default() };
        for &bit in bits {
            code.bits[bits.iter().filter(|&&other| other < bit).count()] = bit;
        }
        code
    }

    /// The `count` bits with the highest scores; scores that agree to four digits may tie.
    pub(crate) fn top(scores: &[f32; CODE_BITS], count: usize) -> Self {
        dispatch!(Level::new(), simd => Self::top_with(simd, scores, count))
    }

    #[inline(always)]
    fn top_with<S: Simd>(simd: S, scores: &[f32; CODE_BITS], count: usize) -> Self {
        // A key sorts as its score does, and carries its bit's number in the low places.
        let (mut keys, lowest) = ([0; CODE_BITS], i32x16::splat(simd, i32::MIN));
        let (mut leaders, mut bits) = ([lowest; 2], i32x16::from_fn(simd, |lane| lane as i32));
        for part in 0..CODE_BITS / LANES {
            let raw = load(simd, row(scores, part)).bitcast::<i32x16<S>>();
            let key = ((raw ^ ((raw >> 31) & i32::MAX)) & -(CODE_BITS as i32)) | bits;
            key.store_slice(row_mut::<_, LANES>(&mut keys, part));
            leaders = [leaders[1], leaders[0].max(key)];
            bits += LANES as i32;
        }
        // The best of the lanes' leaders set a bar that few other keys reach.
        let bar = kth_highest(simd, leaders, count);
        let (mut finalists, mut len) = ([i32::MIN; CODE_BITS], 0);
        for keys in keys.as_chunks::<64>().0 {
            let mut reach = 0;
            for part in 0..64 / LANES {
                let keys = i32x16::from_slice(simd, row::<_, LANES>(keys, part));
                reach |= keys.simd_ge(bar).to_bitmask() << (part * LANES);
            }
            while reach != 0 {
                finalists[len] = keys[reach.trailing_zeros() as usize];
                (len, reach) = (len + 1, reach & (reach - 1));
            }
        }
        let bar = if len <= LANES {
            kth_highest(simd, [i32x16::from_slice(simd, &finalists[..LANES])], count)
        } else {
            *keys.select_nth_unstable(CODE_BITS - count).1
        };
        let (mut winners, mut won) = ([0; LANES], 0);
        for &key in &finalists[..len] {
            winners[won % LANES] = key as u16 % CODE_BITS as u16;
            won += usize::from(key >= bar);
        }
        winners[count] = 0;
        Self { bits: *row(&winners, 0), len: count as u8 }
    }

    /// Drops each bit with probability 0.1, and turns a random one on.
    pub(crate) fn with_noise(&self, rng: &mut impl Rng) -> Self {
        let mut bits = self.bits().to_vec();
        bits.retain(|_| !rng.random_bool(DROP_CHANCE));
        let stray = rng.random_range(0..CODE_BITS as u16);
        if !bits.contains(&stray) {
            bits.push(stray);
        }
        Self::of(&bits)
    }
}

/// The `k`th highest of distinct keys.
#[inline(always)]
fn kth_highest<S: Simd, const N: usize>(simd: S, keys: [i32x16<S>; N], k: usize) -> i32 {
    let (mut above, mut bar) = ([i32x16::splat(simd, 0); N], i32x16::splat(simd, i32::MAX));
    for rivals in &keys {
        for &rival in rivals.as_slice() {
            for part in 0..N {
                above[part] = keys[part].simd_lt(rival).select(above[part] + 1, above[part]);
            }
        }
    }
    for part in 0..N {
        bar = above[part].simd_lt(k as i32).select(bar.min(keys[part]), bar);
    }
    bar.reduce_min()
}

impl From<Code> for Vec<u16> {
    fn from(code: Code) -> Self {
        code.bits().to_vec()
    }
}

#[cfg(feature = "serde")]
impl TryFrom<Vec<u16>> for Code {
    type Error = Error;

    fn try_from(bits: Vec<u16>) -> Result<Self, Error> {
        let is_valid = bits.len() <= CODE_ON + 1
            && bits.is_sorted_by(|a, b| a < b)
            && bits.iter().all(|&bit| usize::from(bit) < CODE_BITS);
        if is_valid { Ok(Self::of(&bits)) } else { Err(Error::Corrupt { part: "codes" }) }
    }
}

/// A fixed random code for each symbol.
#[derive(Debug, Clone)]
pub struct Codebook {
    pub(crate) codes: Vec<Code>,
}

impl Codebook {
    /// Draws codes for the symbols `0..alphabet`.
    ///
    /// # Errors
    /// If the alphabet is empty or larger than [`MAX_ALPHABET`](crate::MAX_ALPHABET).
    pub fn new(alphabet: usize, seed: u64) -> Result<Self, Error> {
        check_alphabet(alphabet)?;
        let mut rng = random(seed, Purpose::Codebook, 0);
        let mut draw = || {
            let bits = rand::seq::index::sample(&mut rng, CODE_BITS, CODE_ON);
            Code::of(&bits.iter().map(|bit| bit as u16).collect::<Vec<_>>())
        };
        Ok(Self { codes: (0..alphabet).map(|_| draw()).collect() })
    }

    /// The code of `symbol`, if it is in the alphabet.
    pub fn code(&self, symbol: u32) -> Option<Code> {
        self.codes.get(symbol as usize).copied()
    }

    /// The symbol whose bits hold the most `activity`.
    pub(crate) fn nearest(&self, activity: &[f32; CODE_BITS]) -> u32 {
        let overlaps = self.codes.iter().map(|code| code.rows(0).map(|bit| activity[bit]).sum());
        (0..).zip(overlaps).max_by(|a, b| f32::total_cmp(&a.1, &b.1)).map_or(0, |best| best.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn top_agrees_with_sorting() {
        let mut rng = random(0, Purpose::Noise, 0);
        for shift in [0.0, 505.0, 600.0].repeat(30) {
            let order = rand::seq::index::sample(&mut rng, CODE_BITS, CODE_BITS).into_vec();
            let scores = std::array::from_fn(|bit| order[bit] as f32 - shift);
            let best = (0..CODE_BITS as u16).filter(|&bit| order[usize::from(bit)] >= 502);
            assert_eq!(Code::top(&scores, CODE_ON).bits(), best.collect::<Vec<_>>());
        }
    }

    #[test]
    fn noise_drops_a_tenth_and_adds_one() -> Result<(), Error> {
        let (code, mut rng) = (Codebook::new(1, 0)?.codes[0], random(0, Purpose::Noise, 0));
        let noisy: Vec<_> = (0..2000).map(|_| code.with_noise(&mut rng)).collect();
        let kept: usize = noisy.iter().map(|noisy| noisy.overlap(&code)).sum();
        let added = noisy.iter().map(|noisy| noisy.bits().len()).sum::<usize>() - kept;
        assert!(kept.abs_diff(18_004) < 170 && added.abs_diff(1961) < 25, "{kept} {added}");
        Ok(())
    }
}

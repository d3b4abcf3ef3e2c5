//! Primes just below 2^50, and the way back from residues.

use std::sync::LazyLock;

use num_bigint::BigInt;

pub(super) const BITS: u32 = 50;

/// In descending order. The first few are kept, as finding them takes longer than a small sum.
pub(super) fn primes() -> impl Iterator<Item = u64> {
    static FIRST: LazyLock<Vec<u64>> = LazyLock::new(|| primes_below(1 << BITS).take(8).collect());
    FIRST.iter().copied().chain(primes_below(FIRST[FIRST.len() - 1]))
}

fn primes_below(limit: u64) -> impl Iterator<Item = u64> {
    (1 << (BITS - 2)..limit / 2).rev().map(|half| 2 * half + 1).filter(|&n| is_prime(n))
}

/// Miller and Rabin's test, which these bases make certain below 3.8e18.
fn is_prime(n: u64) -> bool {
    const BASES: [u64; 9] = [2, 3, 5, 7, 11, 13, 17, 19, 23];
    let twos = (n - 1).trailing_zeros();
    let passes = |&base: &u64| {
        let start = power(base, (n - 1) >> twos, n);
        let squares = std::iter::successors(Some(start), |&x| Some(times(x, x, n)));
        start == 1 || squares.take(twos as usize).any(|x| x == n - 1)
    };
    BASES.iter().all(|&base| !n.is_multiple_of(base)) && BASES.iter().all(passes)
}

fn times(a: u64, b: u64, modulus: u64) -> u64 {
    (u128::from(a) * u128::from(b) % u128::from(modulus)) as u64
}

fn power(base: u64, exponent: u64, modulus: u64) -> u64 {
    (0..BITS).rev().fold(1, |result, bit| {
        let square = times(result, result, modulus);
        if exponent >> bit & 1 == 1 { times(square, base, modulus) } else { square }
    })
}

/// The remainder that is nearest to zero.
pub(super) fn residue(x: &BigInt, prime: u64) -> i64 {
    let (rest, prime) = (i64::try_from(x % prime).unwrap_or(0), prime as i64);
    (rest + prime / 2).rem_euclid(prime) - prime / 2
}

/// The integer nearest to zero which, times two to the `twos`, has these residues.
pub(super) fn combine(residues: impl Iterator<Item = (f64, u64)>, twos: usize) -> BigInt {
    let (mut value, mut modulus) = (BigInt::ZERO, BigInt::from(1));
    for (wanted, prime) in residues {
        let positive = |x: i64| x.rem_euclid(prime as i64) as u64;
        let gap = positive(wanted as i64 - residue(&(&value << twos), prime));
        let inverse = power(positive(residue(&(&modulus << twos), prime)), prime - 2, prime);
        value += &modulus * times(gap, inverse, prime);
        modulus *= prime;
    }
    if &value << 1 > modulus { value - modulus } else { value }
}

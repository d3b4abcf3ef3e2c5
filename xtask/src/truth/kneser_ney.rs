//! The baseline for online text: interpolated Kneser-Ney with update exclusion.

use std::collections::HashMap;

use itertools::Itertools;

/// The bytes of context.
const ORDER: usize = 5;
const DISCOUNT: f64 = 0.8;

/// The bits that each byte costs, when it is predicted and then learned.
///
/// The model is told which bytes the text holds, which the stack has to find out.
pub(crate) fn bits(text: &[u8]) -> Vec<f64> {
    let uniform = 1.0 / text.iter().unique().count() as f64;
    let mut followers: HashMap<&[u8], Vec<(u8, f64)>> = HashMap::new();
    let cost = |(at, &byte): (usize, &u8)| {
        let contexts = (0..=ORDER.min(at)).map(|length| &text[at - length..at]);
        let known = contexts.clone().map_while(|context| followers.get(context));
        let probability = known.fold(uniform, |shorter, counts| {
            let own = counts.iter().find(|entry| entry.0 == byte);
            let kept = own.map_or(0.0, |entry| entry.1 - DISCOUNT);
            let total: f64 = counts.iter().map(|entry| entry.1).sum();
            (kept + DISCOUNT * counts.len() as f64 * shorter) / total
        });
        // A shorter context counts the byte only if it was new to every longer one.
        for context in contexts.rev() {
            let counts = followers.entry(context).or_default();
            if let Some(entry) = counts.iter_mut().find(|entry| entry.0 == byte) {
                entry.1 += 1.0;
                break;
            }
            counts.push((byte, 1.0));
        }
        -probability.log2()
    };
    text.iter().enumerate().map(cost).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_first_probabilities_are_those_worked_out_by_hand() {
        // The third byte: (0.8 x 1/2) / 2 with no context, times 0.8 after `a`.
        for (bits, expected) in super::bits(b"aab").into_iter().zip([0.5, 0.6, 0.16]) {
            assert!(((-bits).exp2() - expected).abs() < 1e-12);
        }
    }
}

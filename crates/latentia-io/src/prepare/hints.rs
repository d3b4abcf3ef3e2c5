//! Numbers that are probably not measurements. They are pointed out, never removed.

use itertools::Itertools;

use crate::Note;
use crate::table::{Frame, Values};

/// Rows enough to judge a column by.
const SAMPLE_ROWS: usize = 1000;
/// Fewer rows than this fall into patterns by chance.
const PATTERN_ROWS: usize = 5;

pub(super) fn about(frame: &Frame) -> Vec<Note> {
    let values = frame.matrix.values();
    if values.shape().1 < 2 {
        return Vec::new();
    }
    let columns = (0..values.shape().1).filter_map(|j| about_column(frame, j));
    columns.chain(ends_in_total(values).then_some(Note::LooksLikeTotal)).collect()
}

pub(crate) fn about_column(frame: &Frame, j: usize) -> Option<Note> {
    let column = frame.column(j);
    let name = column.name.as_deref().unwrap_or_default();
    let lower = name.to_lowercase();
    let words = lower.split(|c: char| !c.is_alphanumeric()).collect_vec();
    let is_camel_id = name
        .strip_suffix("Id")
        .or(name.strip_suffix("ID"))
        .is_some_and(|stem| stem.ends_with(char::is_lowercase));
    if is_camel_id || matches!(words[..], [.., "id"] | ["id", ..] | ["index"]) {
        return Some(Note::LooksLikeId(column));
    }
    let named_time =
        matches!(words[..], ["t" | "time" | "timestamp" | "date" | "year" | "seconds", ..]);
    if j > 0 && !named_time {
        return None;
    }
    let values = frame.matrix.values();
    let sample = values.column(j).take(SAMPLE_ROWS).collect_vec();
    if named_time && sample.is_sorted() {
        return Some(Note::LooksLikeTime(column));
    }
    if j > 0 || sample.len() < PATTERN_ROWS {
        return None;
    }
    let step = (sample[sample.len() - 1] - sample[0]) / (sample.len() - 1) as f64;
    let is_even =
        step > 0.0 && sample.windows(2).all(|pair| (pair[1] - pair[0] - step).abs() <= 0.3 * step);
    let is_whole = sample.iter().all(|x| x.fract() == 0.0);
    // Serial numbers: long, nearly all different, and far above their neighbours.
    let is_serial = || {
        let distinct = sample.iter().map(|x| x.to_bits()).unique().count();
        column.name.is_none()
            && distinct * 10 >= sample.len() * 9
            && sample
                .iter()
                .zip(values.column(1))
                .all(|(&x, next)| x >= 1000.0 && x > 100.0 * next.abs())
    };
    if is_whole && (is_even && step == 1.0 || is_serial()) {
        Some(Note::LooksLikeId(column))
    } else {
        is_even.then_some(Note::LooksLikeTime(column))
    }
}

fn ends_in_total(values: Values<'_>) -> bool {
    let (nrows, ncols) = values.shape();
    let is_sum = |j| {
        let (sum, last) = (values.column(j).take(nrows - 1).sum::<f64>(), values.get(nrows - 1, j));
        (sum - last).abs() < 1e-6 * last.abs()
    };
    // The total of a long table stands out somewhere, which is seen with no pass over it.
    let stands_out = |j| {
        let last = values.get(nrows - 1, j).abs();
        values.column(j).take(SAMPLE_ROWS).all(|x| x.abs() < last)
    };
    nrows > 3 && (nrows < 10 * SAMPLE_ROWS || (0..ncols).any(stands_out)) && (0..ncols).all(is_sum)
}

//! What the commands' flags share: their parsers, their wording, and their way into settings.

const MOST_THREADS: usize = 1024;

/// The help of a table whose rows are points.
pub(crate) const ROWS: &str = "A row for each item: text, .npy, .npz or .mat (FILE:NAME picks an array), or - for standard input";
pub(crate) const SAVE_MODEL: &str = "Write the model, for `latentia apply`";

pub(crate) fn count(text: &str) -> Result<usize, &'static str> {
    text.parse().ok().filter(|&count| count > 0).ok_or("expected a whole number, at least 1")
}

pub(crate) fn thread_count(text: &str) -> Result<usize, String> {
    let count = count(text).ok().filter(|&count| count <= MOST_THREADS);
    count.ok_or_else(|| format!("expected a whole number from 1 to {MOST_THREADS}"))
}

pub(crate) fn positive(text: &str) -> Result<f64, &'static str> {
    finite(text).filter(|&value| value > 0.0).ok_or("expected a positive number")
}

pub(crate) fn non_negative(text: &str) -> Result<f64, &'static str> {
    finite(text).filter(|&value| value >= 0.0).ok_or("expected a number from 0 up")
}

pub(crate) fn fraction(text: &str) -> Result<f64, &'static str> {
    finite(text).filter(|value| (0.0..=1.0).contains(value)).ok_or("expected a number from 0 to 1")
}

fn finite(text: &str) -> Option<f64> {
    text.parse().ok().filter(|value: &f64| value.is_finite())
}

/// A seed that is short enough to retype, and for any reader of JSON to hold exactly.
pub(crate) fn fresh_seed() -> u64 {
    rand::random::<u32>().into()
}

/// Lets a flag that was left out leave the library's default alone.
pub(crate) trait Maybe: Sized {
    fn maybe<T>(self, value: Option<T>, set: impl FnOnce(Self, T) -> Self) -> Self {
        match value {
            Some(value) => set(self, value),
            None => self,
        }
    }
}

impl<Settings> Maybe for Settings {}

/// The most bytes that one work array may take: 8 GiB.
pub const MEMORY_LIMIT: u64 = 8 << 30;

/// The faults that all crates share: a bad matrix, setting or size, and a cancelled call.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error("the {name} is {}, but must be {requirement}", in_full(*value))]
    Setting { name: &'static str, value: f64, requirement: &'static str },
    #[error("{what} {index} is {}, but must be {requirement}", in_full(*value))]
    Value { what: &'static str, index: usize, value: f64, requirement: &'static str },
    #[error("there are no {0}")]
    Empty(&'static str),
    #[error("there are {found} {what}, but {expected} are needed")]
    Length { what: &'static str, found: usize, expected: usize },
    #[error("there is no {what} {index}: there are {count}, counted from 0")]
    NoSuch { what: &'static str, index: usize, count: usize },
    #[error("item {0} is named twice")]
    RepeatedItem(usize),
    #[error("row {row}, column {column} is {value}, but every value must be finite")]
    NotFinite { row: usize, column: usize, value: f64 },
    #[error("{len} values do not fill {rows} rows of {columns}")]
    BufferLength { len: usize, rows: usize, columns: usize },
    #[error("the matrix must be square, but has {rows} rows and {columns} columns")]
    NotSquare { rows: usize, columns: usize },
    #[error(
        "the matrix is not symmetric: entry ({row}, {column}) is {}, \
         but entry ({column}, {row}) is {}",
        in_full(*value),
        in_full(*mirrored)
    )]
    NotSymmetric { row: usize, column: usize, value: f64, mirrored: f64 },
    #[error(
        "the matrix is not positive semi-definite: it has an eigenvalue of {} or less",
        three_digits(*eigenvalue)
    )]
    Indefinite { eigenvalue: f64 },
    #[error("the bandwidth is {}, but must be positive and of about the size of the data", in_full(*.0))]
    Bandwidth(f64),
    #[error("{0} items are more than the limit of {limit}", limit = u32::MAX)]
    TooManyItems(usize),
    #[error(
        "a work array of {rows} x {columns} needs {:.1} GiB, past the limit of {} GiB: {remedy}",
        *rows as f64 * *columns as f64 / f64::from(1 << 27),
        MEMORY_LIMIT >> 30
    )]
    TooLarge { rows: usize, columns: usize, remedy: &'static str },
    #[error("the eigenvalues could not be found: the QR iteration did not converge")]
    NoConvergence,
    #[error("cancelled")]
    Cancelled,
}

fn three_digits(value: f64) -> String {
    if (0.1..1e3).contains(&value.abs()) { format!("{value:.3}") } else { format!("{value:.2e}") }
}

/// Without an exponent, 1e300 would take 301 digits.
fn in_full(value: f64) -> String {
    let is_plain = value == 0.0 || (1e-9..1e20).contains(&value.abs());
    if is_plain { value.to_string() } else { format!("{value:e}") }
}

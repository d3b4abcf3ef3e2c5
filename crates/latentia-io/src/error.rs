//! What can go wrong, and where.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

/// The most bytes that a file may unpack to, or its values take up once converted.
pub(crate) const MAX_BYTES: u64 = 16 << 30;

pub(crate) type Result<T, E = ErrorKind> = std::result::Result<T, E>;

/// A failure to read or write one file.
#[derive(Debug, thiserror::Error)]
#[error("{}: {kind}", path.display())]
pub struct Error {
    path: PathBuf,
    kind: Box<ErrorKind>,
}

impl Error {
    /// The file at fault, as the caller named it.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// What is wrong with it.
    pub fn kind(&self) -> &ErrorKind {
        &self.kind
    }

    pub(crate) fn into_kind(self) -> ErrorKind {
        *self.kind
    }
}

/// The cause of an [`Error`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message documents its variant")]
pub enum ErrorKind {
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error("the file is damaged: {0}")]
    Damaged(&'static str),
    #[error("cannot read {what}; {remedy}")]
    Unsupported { what: String, remedy: &'static str },
    #[error("cannot read complex numbers; save their real parts or magnitudes")]
    Complex,
    #[error("the data would pass the limit of {} GiB; split the file, or save a float .npy, which is mapped", MAX_BYTES >> 30)]
    TooLarge,
    #[error("there are several arrays; pick one with FILE:NAME from {}", names.join(", "))]
    SeveralArrays { names: Vec<String> },
    #[error("there is no numeric array named {name:?}; the file has {}", list(names))]
    UnknownArray { name: String, names: Vec<String> },
    #[error("there are no rows of data")]
    NoRows,
    #[error("there is no column of numbers to use; check --delimiter, --columns and --drop")]
    NoColumns,
    #[error(
        "there is no column {name:?}; positions run from 0 to {last}, and the header has {}",
        list(names)
    )]
    UnknownColumn { name: String, last: usize, names: Vec<String> },
    #[error(
        "{name:?} stands for {count} columns where one is needed; give its position, counted from 0"
    )]
    SeveralColumns { name: String, count: usize },
    #[error(
        "line {line} has {found} cells where the table has {expected}; fix the line, or check --delimiter and --decimal"
    )]
    Ragged { line: usize, found: usize, expected: usize },
    #[error("{place}: {value:?} is not a number; fix it, or leave the column out with --drop or --label{}", if *first_row { "; if this row holds names, pass --header" } else { "" })]
    NotANumber { place: Place, value: String, first_row: bool },
    #[error(
        "line {line}: the mark in {value:?} may set off decimals or thousands; pass --decimal point or --decimal comma"
    )]
    AmbiguousDecimal { line: usize, value: String },
    #[error("{place}: a value is missing; pass --missing drop or --missing mean")]
    Missing { place: Place },
    #[error("{place}: the value is infinite; fix it, or leave the column out with --drop")]
    Infinite { place: Place },
    #[error("every row has a missing value; pass --missing mean, or leave columns out with --drop")]
    NoCompleteRows,
    #[error("{column} has no values to take a mean of; leave it out with --drop")]
    NoMean { column: Column },
    #[error("the extension names no output format; use .csv, .tsv, .txt, .npy, .npz or .mat")]
    UnknownFormat,
    #[error("the folder {} does not exist", folder.display())]
    NoFolder { folder: PathBuf },
    #[error("this is a folder; name a file")]
    IsFolder,
    #[error("writing here would overwrite the input {}; choose another name", input.display())]
    OverwritesInput { input: PathBuf },
    #[error("a MAT file holds at most 2 GiB an array; write .npy instead")]
    TooLargeForMat,
    #[error("{0}")]
    CannotWrite(&'static str),
    #[error("{found} {what} were given where the matrix needs {expected}")]
    WrongCount { what: &'static str, found: usize, expected: usize },
    #[error("there is no row {row} in a table of {nrows} rows")]
    UnknownRow { row: usize, nrows: usize },
    #[error(
        "{column} is empty or text in the first rows, and numbers later; leave it out with --drop, or name it in --columns"
    )]
    LateNumbers { column: Column },
    #[error("columns that the model needs are missing: {}", list(names))]
    AbsentColumns { names: Vec<String> },
    #[error(
        "{count} columns are named {name:?}, which is more than the model has; leave the others out with --drop"
    )]
    RepeatedColumn { name: String, count: usize },
    #[error(
        "there are {found} columns of numbers where the model needs {expected}; {}",
        if *fits_transposed { "the rows would fit, so pass --transpose, or leave it out if you did" } else { "choose them with --columns or --drop" }
    )]
    ColumnCount { found: usize, expected: usize, fits_transposed: bool },
    #[error("there is no basket with an item in it")]
    NoBaskets,
    #[error(
        "this looks like an order export, with a row for each item bought; name its columns with --order and --item ({}), or pass --layout lists if each line is a basket",
        if names.is_empty() { "by position, from 0".to_owned() } else { format!("the header has {}", list(names)) }
    )]
    LooksLikeExport { names: Vec<String> },
    #[error(
        "{place}: {value:?} is not 0 or 1; fix it, or pass --layout lists if this is no 0/1 table"
    )]
    NotAFlag { place: Place, value: String },
    #[error("{place}: an item has no order; fill the cell in, or delete the row")]
    NoOrder { place: Place },
    #[error(
        "this table has {found} items and the first has {expected}; give both a header, so that items are matched by name"
    )]
    ItemCount { found: usize, expected: usize },
    #[error("this is not a Latentia model")]
    NotAModel,
    #[error("this is a {found:?} model, where {expected:?} is needed")]
    WrongModel { found: String, expected: String },
    #[error(
        "the model has format version {version}, and this Latentia reads up to {known}; upgrade it"
    )]
    NewerModel { version: u64, known: u64 },
    #[error("the model is damaged: {0}")]
    InvalidModel(String),
}

impl ErrorKind {
    pub(crate) fn at(self, path: &Path) -> Error {
        Error { path: path.to_owned(), kind: Box::new(self) }
    }

    pub(crate) fn unsupported(what: impl Into<String>, remedy: &'static str) -> Self {
        Self::Unsupported { what: what.into(), remedy }
    }
}

/// A column of the file.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Column {
    /// Its position, counted from 0 over all of the file's columns.
    pub position: usize,
    /// Its name in the header.
    pub name: Option<String>,
}

impl Column {
    pub(crate) fn new(position: usize, names: Option<&[String]>) -> Self {
        let name = names.and_then(|names| names.get(position)).filter(|name| !name.is_empty());
        Self { position, name: name.cloned() }
    }
}

impl fmt::Display for Column {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "column {}", self.position)?;
        self.name.iter().try_for_each(|name| write!(f, " ({name:?})"))
    }
}

/// A cell of the file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Place {
    /// Its line in a text file, counted from 1.
    pub line: Option<usize>,
    /// Its data row, counted from 0.
    pub row: usize,
    /// Its column.
    pub column: Column,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "line {line} (row {}), {}", self.row, self.column),
            None => write!(f, "row {}, {}", self.row, self.column),
        }
    }
}

/// The first few of `items`, for a message.
pub(crate) fn list(items: &[impl fmt::Display]) -> String {
    const SHOWN: usize = 12;
    let shown = itertools::join(items.iter().take(SHOWN), ", ");
    match items.len() {
        0 => "none".to_owned(),
        1..=SHOWN => shown,
        count => format!("{shown} and {} more", count - SHOWN),
    }
}

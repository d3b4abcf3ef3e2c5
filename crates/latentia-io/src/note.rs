//! What the reader decided on the user's behalf.

use std::fmt;

use crate::error::{Column, list};

/// One decision or observation, worded for the user by its `Display`.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Note {
    /// This line, counted from 1, gave the columns' names.
    Header(usize),
    /// This line of numbers gave the columns' names.
    NumericHeader(usize),
    /// No header was found, so the first row was read as data.
    NoHeader,
    /// These lines are titles, units, comments, totals or footers.
    SkippedLines(Vec<usize>),
    /// This many rows within the table had only empty cells.
    BlankRows(usize),
    /// Commas in numbers were read as decimal marks.
    DecimalComma,
    /// Commas in numbers were read as thousands separators.
    ThousandsComma,
    /// Some bytes were not UTF-8.
    InvalidText,
    /// This column gave the rows' labels.
    Labels(Column),
    /// These columns were left out because they hold text or an index.
    TextColumns(Vec<Column>),
    /// These columns were left out because they hold nothing.
    EmptyColumns(Vec<Column>),
    /// These columns were left out because a model does not read them.
    UnusedColumns(Vec<Column>),
    /// A model's columns were matched by position, because only one side has names.
    ByPosition,
    /// These rows were left out because they have gaps.
    DroppedRows(Vec<usize>),
    /// This many more lines or rows of a long stream were left out than other notes list.
    MoreLeftOut(usize),
    /// This many gaps were filled with their columns' means.
    FilledGaps(usize),
    /// The means that filled gaps are those of the table that a model was fitted to.
    ModelMeans,
    /// This file, of several, lacks a column that was to be left out.
    NothingToDrop(String),
    /// The columns were standardised on request.
    Standardised,
    /// The columns were standardised because this one would have outweighed others.
    MixedUnits(Column),
    /// Automatic scaling left the values alone.
    Unscaled,
    /// This column is among the values, but looks like an identifier.
    LooksLikeId(Column),
    /// This column is among the values, but looks like a time axis.
    LooksLikeTime(Column),
    /// The last row is among the values, but is the sum of the others.
    LooksLikeTotal,
    /// These columns were left out because they count time or rows.
    Axes(Vec<Column>),
    /// These channels were left out because they hold annotations or codes of events.
    EventChannels(Vec<Column>),
    /// These channels were left out because their rate is not that of the others.
    OtherRates(Vec<Column>),
    /// A number of channels was given for a file that has this many of its own.
    OwnChannels(usize),
    /// The recording ends sooner than its header says, after this many samples.
    CutOff(usize),
    /// The recording may have pauses, and its records were joined.
    Discontinuous,
    /// These columns of a file of baskets were left out because they number or label them.
    NotItems(Vec<Column>),
    /// A basket held an item more than once, this many times.
    RepeatedItems(usize),
    /// These names, and perhaps others, may be two spellings of one item.
    AlikeNames(String, String),
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Header(line) => write!(f, "took line {line} as the header"),
            Self::NumericHeader(line) => write!(
                f,
                "took the numbers on line {line} as the header; --no-header reads them as data"
            ),
            Self::NotItems(columns) => {
                write!(f, "left out {}, as labels and not items", list(columns))
            }
            Self::RepeatedItems(count) => {
                write!(f, "counted an item once where its basket repeats it ({count} in all)")
            }
            Self::AlikeNames(first, second) => {
                write!(
                    f,
                    "took {first:?} and {second:?} as two items; if they are one, spell it one way"
                )
            }
            Self::NoHeader => write!(f, "found no header; --header takes the first row as one"),
            Self::SkippedLines(lines) => write!(
                f,
                "left out lines that are not data (titles, units, comments, totals): {}",
                list(lines)
            ),
            Self::BlankRows(count) => {
                write!(f, "left out rows of empty cells, which get no row number: {count}")
            }
            Self::DecimalComma => {
                write!(f, "read commas in numbers as decimal marks; --decimal overrides")
            }
            Self::ThousandsComma => {
                write!(f, "read commas in numbers as thousands separators; --decimal overrides")
            }
            Self::InvalidText => write!(
                f,
                "replaced characters that are not UTF-8; save the file as UTF-8 to keep them"
            ),
            Self::Labels(column) => write!(f, "took the labels from {column}"),
            Self::TextColumns(columns) => {
                write!(f, "left out as text or an index: {}", list(columns))
            }
            Self::EmptyColumns(columns) => write!(f, "left out as empty: {}", list(columns)),
            Self::UnusedColumns(columns) => {
                write!(f, "left out, as the model does not read them: {}", list(columns))
            }
            Self::ByPosition => write!(
                f,
                "matched the columns by position, because either the table or the model has no names for them"
            ),
            Self::MoreLeftOut(count) => write!(f, "left out {count} more such lines or rows"),
            Self::DroppedRows(rows) => write!(
                f,
                "left out rows with missing values ({} in all): {}",
                rows.len(),
                list(rows)
            ),
            Self::FilledGaps(count) => {
                write!(f, "filled missing values with their columns' means ({count} in all)")
            }
            Self::ModelMeans => {
                write!(f, "took the means from the table that the model was fitted to")
            }
            Self::NothingToDrop(name) => write!(f, "found no column {name:?} to leave out"),
            Self::Standardised => write!(f, "standardised the columns"),
            Self::MixedUnits(column) => write!(
                f,
                "standardised the columns, because {column} is in much larger units than others; --scale none keeps them"
            ),
            Self::Unscaled => write!(
                f,
                "left the values unscaled; --scale standard gives every column equal weight"
            ),
            Self::LooksLikeId(column) => write!(
                f,
                "{column} looks like an id but is used as data; --label {0} or --drop {0} takes it out",
                column.position
            ),
            Self::LooksLikeTime(column) => write!(
                f,
                "{column} looks like a time axis but is used as data; --drop {} takes it out",
                column.position
            ),
            Self::Axes(columns) => write!(
                f,
                "left out as a time axis or a counter, unless --columns names it: {}",
                list(columns)
            ),
            Self::EventChannels(columns) => {
                write!(f, "left out as annotations or events: {}", list(columns))
            }
            Self::OtherRates(columns) => write!(
                f,
                "left out, as their sampling rate differs from the others': {}",
                list(columns)
            ),
            Self::OwnChannels(count) => {
                write!(
                    f,
                    "ignored --channels, which is for raw frames: the file has {count} columns"
                )
            }
            Self::CutOff(samples) => write!(
                f,
                "the file is cut off; read the {samples} samples of each channel that it holds"
            ),
            Self::Discontinuous => {
                write!(f, "the recording is marked discontinuous; joined its records end to end")
            }
            Self::LooksLikeTotal => write!(
                f,
                "the last row is the sum of the others but is used as data; delete it if it is a total"
            ),
        }
    }
}

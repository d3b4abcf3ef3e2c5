//! The flags of every command that reads a table.

use clap::{Args, ValueEnum};
use latentia_io::{Decimal, Delimiter, Missing, Reader, Scale};

use crate::flags::{Maybe, count};

const HEADING: &str = "Reading the table";

// How to read a table. A doc comment here would replace the help of each command that uses it.
#[derive(Debug, Args)]
pub(crate) struct TableArgs {
    /// Use only these columns: names, positions from 0 and ranges, as in age,3-5
    #[arg(long, value_name = "LIST", allow_hyphen_values = true, help_heading = HEADING)]
    columns: Vec<String>,

    /// Leave these columns out; -1 is the last
    #[arg(long, value_name = "LIST", allow_hyphen_values = true, help_heading = HEADING)]
    drop: Vec<String>,

    /// Take the rows' labels from this column
    #[arg(long, value_name = "COLUMN", help_heading = HEADING)]
    label: Option<String>,

    /// Read a file that has an item a column
    #[arg(long, help_heading = HEADING)]
    transpose: bool,

    /// Read raw frames of this many 32-bit floats, as in EEGLAB's .fdt
    #[arg(long, value_name = "N", value_parser = count, help_heading = HEADING)]
    channels: Option<usize>,

    /// Drop the rows that have missing values, or fill in each column's mean
    #[arg(long, value_name = "HOW", help_heading = HEADING)]
    missing: Option<MissingArg>,

    /// What separates the cells [default: found from the file]
    #[arg(long, value_name = "MARK", help_heading = HEADING)]
    delimiter: Option<DelimiterArg>,

    /// The decimal mark [default: found from the file]
    #[arg(long, value_name = "MARK", help_heading = HEADING)]
    decimal: Option<DecimalArg>,

    /// Take the first row as the columns' names, even if it holds numbers
    #[arg(long, conflicts_with = "no_header", help_heading = HEADING)]
    header: bool,

    /// Take the first row as data
    #[arg(long, help_heading = HEADING)]
    no_header: bool,
}

impl TableArgs {
    /// A reader with these settings.
    pub(crate) fn reader(&self) -> Reader {
        self.applied_to(Reader::new())
    }

    pub(crate) fn drops_gaps(&self) -> bool {
        matches!(self.missing, Some(MissingArg::Drop))
    }

    /// A command's own defaults, with these settings on top.
    pub(crate) fn applied_to(&self, defaults: Reader) -> Reader {
        let list = |parts: &[String]| (!parts.is_empty()).then(|| parts.join(","));
        defaults
            .transpose(self.transpose)
            .maybe(list(&self.columns), Reader::columns)
            .maybe(list(&self.drop), Reader::drop)
            .maybe(self.label.as_ref(), Reader::label)
            .maybe(self.channels, Reader::channels)
            .maybe(self.missing.map(Into::into), Reader::missing)
            .maybe(self.delimiter.map(Into::into), Reader::delimiter)
            .maybe(self.decimal.map(Into::into), Reader::decimal)
            .maybe((self.header || self.no_header).then_some(self.header), Reader::header)
    }
}

/// The values of `--scale`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum ScaleArg {
    /// Standardise a text table whose columns are plainly in different units
    Auto,
    /// Give every column mean 0 and standard deviation 1
    Standard,
    /// Use the values as they are
    None,
}

impl From<ScaleArg> for Scale {
    fn from(scale: ScaleArg) -> Self {
        match scale {
            ScaleArg::Auto => Self::Auto,
            ScaleArg::Standard => Self::Standard,
            ScaleArg::None => Self::None,
        }
    }
}

#[derive(Debug, Clone, Copy, ValueEnum)]
enum MissingArg {
    Drop,
    Mean,
}

impl From<MissingArg> for Missing {
    fn from(missing: MissingArg) -> Self {
        match missing {
            MissingArg::Drop => Self::Drop,
            MissingArg::Mean => Self::Mean,
        }
    }
}

#[derive(Debug, Clone, Copy, ValueEnum)]
pub(crate) enum DelimiterArg {
    #[value(alias = ",")]
    Comma,
    #[value(alias = ";")]
    Semicolon,
    #[value(aliases = ["\t", "\\t"])]
    Tab,
    #[value(alias = "|")]
    Pipe,
    #[value(aliases = [" ", "spaces"])]
    Space,
}

impl From<DelimiterArg> for Delimiter {
    fn from(delimiter: DelimiterArg) -> Self {
        match delimiter {
            DelimiterArg::Comma => Self::Comma,
            DelimiterArg::Semicolon => Self::Semicolon,
            DelimiterArg::Tab => Self::Tab,
            DelimiterArg::Pipe => Self::Pipe,
            DelimiterArg::Space => Self::Spaces,
        }
    }
}

#[derive(Debug, Clone, Copy, ValueEnum)]
enum DecimalArg {
    #[value(alias = ".")]
    Point,
    #[value(alias = ",")]
    Comma,
}

impl From<DecimalArg> for Decimal {
    fn from(decimal: DecimalArg) -> Self {
        match decimal {
            DecimalArg::Point => Self::Point,
            DecimalArg::Comma => Self::Comma,
        }
    }
}

//! Sets of named items: shopping baskets, registries, playlists.

mod file;

use std::path::Path;

pub use self::file::BasketFile;
pub(crate) use self::file::{Collector, Source};
use crate::error::{Error, ErrorKind, Result};
use crate::source::Bytes;
use crate::text::{self, Delimiter, Overrides};
use crate::{Reader, array, source};

/// How a file that is not an order export sets out its baskets.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum BasketLayout {
    /// A line names the items of a basket.
    Lists,
    /// A row is a basket and a column an item, with 1 where the basket holds it.
    Table,
}

/// Settings for reading baskets. What is not set is worked out from the file.
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct BasketReader {
    pub(crate) overrides: Overrides,
    pub(crate) layout: Option<BasketLayout>,
    /// The columns of orders and of items, as typed.
    pub(crate) export: Option<(String, String)>,
    /// The delimiter of a text that shows none but spaces.
    pub(crate) usual_delimiter: Option<Delimiter>,
}

impl BasketReader {
    /// A reader that takes lists or a 0/1 table, and refuses what looks like an order export.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets what separates items or cells.
    pub fn delimiter(mut self, delimiter: Delimiter) -> Self {
        self.overrides.delimiter = Some(delimiter);
        self
    }

    /// Says whether the first line is a header.
    pub fn header(mut self, header: bool) -> Self {
        self.overrides.header = Some(header);
        self
    }

    /// Takes the file in this layout, whatever it looks like.
    pub fn layout(mut self, layout: BasketLayout) -> Self {
        self.layout = Some(layout);
        self
    }

    /// Reads an export with a row for each item of each order, in any sequence. Each column is
    /// given by its name, or its position from 0.
    pub fn export(mut self, order: impl Into<String>, item: impl Into<String>) -> Self {
        self.export = Some((order.into(), item.into()));
        self
    }

    /// Reads text, which may be gzipped, an array of 0 and 1, or `-` for standard input.
    ///
    /// # Errors
    ///
    /// If the file holds no baskets, or looks like an export. The message names the way out.
    pub fn read(&self, spec: impl AsRef<Path>) -> Result<BasketFile, Error> {
        let spec = spec.as_ref();
        let bytes = source::load(&source::split_spec(spec).0);
        bytes.and_then(|bytes| self.read_bytes(spec, bytes)).map_err(|kind| kind.at(spec))
    }

    /// Reads more baskets of the items in `first`, such as a test set.
    ///
    /// A text that shows no delimiter gets that of `first`. Where both are 0/1 tables and either
    /// lacks a header, their columns are matched by position.
    ///
    /// # Errors
    ///
    /// As [`read`](Self::read), or if tables to be matched by position differ in width.
    pub fn read_like(
        &self,
        spec: impl AsRef<Path>,
        first: &BasketFile,
    ) -> Result<BasketFile, Error> {
        let reader = Self { usual_delimiter: first.delimiter, ..self.clone() };
        reader.read(&spec)?.named_like(first).map_err(|kind| kind.at(spec.as_ref()))
    }

    fn read_bytes(&self, spec: &Path, bytes: Bytes) -> Result<BasketFile> {
        if array::Format::of(&bytes).is_none() {
            array::refuse_name(source::split_spec(spec).1)?;
            return text::baskets::read(&bytes, self);
        }
        if self.export.is_some() || self.layout == Some(BasketLayout::Lists) {
            let remedy = "save it as CSV, since an array is read only as a 0/1 table";
            return Err(ErrorKind::unsupported("orders or lists from an array", remedy));
        }
        let table = Reader::new().read_bytes(spec, bytes)?;
        let (values, mut baskets) = (table.values(), Collector::default());
        (0..table.ncols()).for_each(|j| _ = baskets.item(&j.to_string()));
        for row in 0..table.nrows() {
            for j in 0..table.ncols() {
                match values.get(row, j) {
                    0.0 => {}
                    1.0 => baskets.add(j),
                    other => {
                        let (place, value) = (table.place(row, j), format!("{other:?}"));
                        return Err(ErrorKind::NotAFlag { place, value });
                    }
                }
            }
            baskets.close();
        }
        baskets.finish(Source::Table { is_named: false }, None, Vec::new())
    }
}

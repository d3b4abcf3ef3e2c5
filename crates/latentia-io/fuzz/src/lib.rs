//! What the fuzz targets share. The last two bytes of an input choose the settings.

use std::path::PathBuf;
use std::sync::LazyLock;

use latentia_io::{
    Decimal, Delimiter, Error, Missing, Note, Reader, Scale, SignalWriter, Table, Values,
};
use tempfile::TempDir;

static FOLDER: LazyLock<TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());

/// A path in this process's own folder.
pub fn path(name: &str) -> PathBuf {
    FOLDER.path().join(name)
}

pub fn file(contents: &[u8]) -> PathBuf {
    std::fs::write(path("input"), contents).unwrap();
    path("input")
}

/// An input's contents, and its choice of settings. Zero chooses the defaults.
pub fn split(data: &[u8]) -> (&[u8], Choices) {
    let (contents, choices) = data.split_last_chunk().unwrap_or((data, &[0; 2]));
    (contents, Choices(u16::from_le_bytes(*choices).into()))
}

pub struct Choices(usize);

impl Choices {
    pub fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        let choice = options[self.0 % options.len()];
        self.0 /= options.len();
        choice
    }

    pub fn delimiter(&mut self) -> Option<Delimiter> {
        use Delimiter::{Comma, Semicolon, Spaces, Tab};
        self.pick(&[None, Some(Comma), Some(Semicolon), Some(Tab), Some(Spaces)])
    }

    pub fn header(&mut self) -> Option<bool> {
        self.pick(&[None, Some(true), Some(false)])
    }

    pub fn reader(&mut self) -> Reader {
        let missing = self.pick(&[Missing::Refuse, Missing::Drop, Missing::Mean, Missing::Keep]);
        let mut reader = Reader::new().missing(missing).transpose(self.pick(&[false, true]));
        reader = reader.scale(self.pick(&[Scale::None, Scale::Auto, Scale::Standard]));
        reader = self.delimiter().into_iter().fold(reader, Reader::delimiter);
        reader = self.header().into_iter().fold(reader, Reader::header);
        let decimal = self.pick(&[None, Some(Decimal::Point), Some(Decimal::Comma)]);
        reader = decimal.into_iter().fold(reader, Reader::decimal);
        match self.pick(&[0, 1, 2, 3, 4]) {
            1 => reader.columns("-1,0:1"),
            2 => reader.drop("0"),
            3 => reader.label("0"),
            4 => reader.aside("-1"),
            _ => reader,
        }
    }
}

/// Words the error, or asks the table everything that a command would.
pub fn inspect(table: Result<Table, Error>) -> Option<Table> {
    let table = table.map_err(|error| error.to_string()).ok()?;
    let (nrows, ncols) = table.to_matrix().shape();
    assert!(nrows > 0 && ncols > 0);
    assert!(table.labels().is_none_or(|labels| labels.len() == nrows));
    assert!(table.column_names().is_none_or(|names| names.len() == ncols));
    assert_eq!(table.schema().ncols(), ncols);
    table.notes().iter().for_each(|note| _ = note.to_string());
    _ = (table.missing_error(), table.rate());
    Some(table)
}

/// Reads a file whole and exactly.
pub fn read(data: &[u8]) -> Option<Table> {
    let (contents, mut choices) = split(data);
    let (path, reader) = (file(contents), choices.reader());
    _ = reader.read_exact(&path).map(|table| table.long_integers());
    let table = inspect(reader.read(&path))?;
    _ = table.write_rows(self::path(choices.pick(&["rows.csv", "rows.npy"])), &[table.nrows() - 1]);
    Some(table)
}

/// Reads a file whole and in the smallest blocks. Where both ways succeed, they must agree.
pub fn compare_with_blocks(reader: Reader, contents: &[u8]) {
    let (path, reader) = (file(contents), reader.block_bytes(0).scale(Scale::None));
    let blocks = reader.blocks(&path).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let (Ok(blocks), Ok(whole)) = (blocks, reader.read(&path)) else { return };
    // Means that fill gaps are summed in another order.
    if whole.notes().iter().any(|note| matches!(note, Note::FilledGaps(_))) {
        return;
    }
    let mut first = 0;
    for block in blocks {
        let (nrows, ncols) = block.values().shape();
        assert_eq!(ncols, whole.ncols());
        assert!(first + nrows <= whole.nrows(), "the blocks have more rows");
        for (i, j) in (0..nrows).flat_map(|i| (0..ncols).map(move |j| (i, j))) {
            let (found, expected) = (get(block.values(), i, j), get(whole.values(), first + i, j));
            assert_eq!(found.to_bits(), expected.to_bits(), "row {}, column {j}", first + i);
        }
        first += nrows;
    }
    assert_eq!(first, whole.nrows());
}

fn get(values: Values<'_>, i: usize, j: usize) -> f64 {
    match values {
        Values::F32(view) => view[(i, j)].into(),
        Values::F64(view) => view[(i, j)],
    }
}

/// Writes a recording's own values back. A WAV file that is written must read again.
pub fn write_back(table: Option<Table>, name: &str) {
    let (Some(table), path) = (table, path(name)) else { return };
    let writer = SignalWriter::replacing(&table, &path, table.rate());
    if writer.and_then(|writer| writer.write(table.values(), |j| j.to_string())).is_ok() {
        assert!(name != "out.wav" || Reader::new().read(&path).is_ok());
    }
}

//! Blocks add up to the table that reading the whole file gives, with the same notes and errors.

use std::fs;
use std::io::Write;
use std::path::Path;

use flate2::Compression;
use flate2::write::GzEncoder;
use itertools::Itertools;
use latentia_io::nalgebra::DMatrix;
use latentia_io::{Error, Missing, Note, Reader, Values, write_blocks, write_matrix};

use crate::{Folder, rows};

const ROWS: usize = 12_000;

#[derive(Debug, Default, PartialEq)]
struct Contents {
    rows: Vec<Vec<f64>>,
    labels: Vec<String>,
    notes: Vec<String>,
}

fn sorted(notes: &[Note]) -> Vec<String> {
    notes.iter().map(|note| format!("{note:?}")).sorted().collect()
}

fn whole(reader: &Reader, path: &Path) -> Result<Contents, Error> {
    let table = reader.read(path)?;
    let labels = table.labels().unwrap_or_default().to_vec();
    Ok(Contents { rows: rows(&table), labels, notes: sorted(table.notes()) })
}

fn streamed(reader: &Reader, path: &Path) -> Result<Contents, Error> {
    let mut blocks = reader.clone().block_bytes(0).blocks(path)?;
    let (mut contents, mut count) = (Contents::default(), 0);
    for block in &mut blocks {
        let block = block?;
        let matrix = match block.values() {
            Values::F32(view) => {
                DMatrix::from_fn(view.nrows(), view.ncols(), |i, j| view[(i, j)].into())
            }
            Values::F64(view) => DMatrix::from_fn(view.nrows(), view.ncols(), |i, j| view[(i, j)]),
        };
        contents.rows.extend(matrix.row_iter().map(|row| row.iter().copied().collect_vec()));
        contents.labels.extend_from_slice(block.labels().unwrap_or_default());
        count += 1;
    }
    assert!(count > 1, "the file was not streamed");
    Ok(Contents { notes: sorted(&blocks.take_notes()), ..contents })
}

#[track_caller]
fn assert_alike(reader: &Reader, bytes: impl AsRef<[u8]>, is_valid: bool) {
    let folder = Folder::new();
    let path = folder.file("table", bytes);
    let [whole, streamed] =
        [whole, streamed].map(|read| read(reader, &path).map_err(|error| error.to_string()));
    assert_eq!(whole.as_ref().err(), streamed.as_ref().err());
    assert_eq!(whole.is_ok(), is_valid, "{:?}", whole.err());
    assert_eq!(whole.as_ref().map(|all| &all.notes), streamed.as_ref().map(|all| &all.notes));
    assert!(whole == streamed);
}

/// A table in which `odd` may replace a row.
fn text(odd: impl Fn(usize) -> Option<String>) -> String {
    let row =
        |i| odd(i).unwrap_or_else(|| format!("item {i};{};{};{}", i % 7, i * i % 101, i % 13));
    format!(
        "Survey\n\nname;a;b;c\n{}\n\nTotal;1;2;3\nSource: a test\n",
        (0..ROWS).map(row).join("\n")
    )
}

fn with_row(at: usize, row: &str) -> String {
    text(|i| (i == at).then(|| row.to_owned()))
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packer = GzEncoder::new(Vec::new(), Compression::fast());
    packer.write_all(bytes).unwrap();
    packer.finish().unwrap()
}

#[test]
fn untidy_text_streams_as_it_reads() {
    let untidy = text(|i| match i % 11 {
        _ if i < 300 => None,
        0 => Some("# a remark".into()),
        1 => Some(";;;".into()),
        2 => Some("\u{feff}name;a;b;c".into()),
        3..=7 => Some(format!("\"thrée\n1;2;3;4\nlines {i}\";1;2;3")),
        _ => None,
    });
    let utf16 = format!("\u{feff}{untidy}").encode_utf16().flat_map(u16::to_le_bytes).collect_vec();
    for bytes in [
        untidy.replace('\n', "\r\n").into_bytes(),
        untidy.replace('\n', "\r").into_bytes(),
        gzip(untidy.as_bytes()),
        utf16,
        with_row(11_000, "late;0,5;1;2").into_bytes(),
        with_row(6000, &"# a long run of remarks\n".repeat(8000)).into_bytes(),
    ] {
        assert_alike(&Reader::new(), bytes, true);
    }
    assert_alike(&Reader::new().columns("c,a").label("b"), untidy, true);
}

#[test]
fn errors_name_the_same_line() {
    for row in ["x;1;tall;3", "x;1;;3", "x;1;inf;3", "x;1;2;3;4", "x;1", "x;1.234;2;3"] {
        for at in [500, 7000, ROWS - 2] {
            assert_alike(&Reader::new(), with_row(at, row).replace('\n', "\r\n"), false);
        }
    }
}

#[test]
fn gaps_are_settled_over_the_whole_file() {
    let gappy = text(|i| (2000..10_000).contains(&i).then(|| format!("gap {i};1;?;3")));
    assert_alike(&Reader::new().missing(Missing::Drop), &gappy, true);
    let (folder, reader) = (Folder::new(), Reader::new().missing(Missing::Mean));
    let path = folder.file("table", gappy);
    let (whole, streamed) = (whole(&reader, &path).unwrap(), streamed(&reader, &path).unwrap());
    assert_eq!(whole.notes, streamed.notes);
    assert!((whole.rows[5000][1] - streamed.rows[5000][1]).abs() < 1e-10);
}

#[test]
fn a_column_that_starts_late_is_never_lost() {
    let late = text(|i| (i < 9000).then(|| format!("item {i};1;2;")));
    let error = streamed(&Reader::new(), &Folder::new().file("table", late)).unwrap_err();
    assert!(error.to_string().contains("column 3 (\"c\") is empty or text in the first rows"));
}

#[test]
fn arrays_stream_in_either_order() {
    let (folder, matrix) = (Folder::new(), DMatrix::from_fn(300, 200, |i, j| (i * 200 + j) as f32));
    write_matrix(folder.path("a.npy"), &matrix, None, None).unwrap();
    let bytes = fs::read(folder.path("a.npy")).unwrap();
    assert_alike(&Reader::new(), gzip(&bytes), true);
    assert_alike(&Reader::new().drop("3").label("0"), &bytes, true);
    assert_alike(&Reader::new().transpose(true), &bytes, true);
    assert_alike(&Reader::new(), &bytes[..200_000], false);
    assert_alike(&Reader::new(), gzip(&bytes[..200_000]), false);
}

#[test]
fn blocks_know_their_place_and_can_be_read_again() {
    let folder = Folder::new();
    let path = folder.file("table", gzip(text(|_| None).as_bytes()));
    let mut blocks = Reader::new().block_bytes(0).blocks(path).unwrap();
    for _ in 0..2 {
        let last = blocks.by_ref().last().unwrap().unwrap();
        let place = last.place(last.nrows() - 1, 1);
        assert_eq!(place.to_string(), "line 12003 (row 11999), column 2 (\"b\")");
        blocks.rewind().unwrap();
    }
}

#[test]
fn blocks_are_written_as_one_matrix_or_not_at_all() {
    let (folder, matrix) =
        (Folder::new(), DMatrix::from_fn(5, 2, |i, j| i as f64 / 3.0 - j as f64));
    let (names, labels) =
        (["a", "b"].map(String::from), ["=p", "q", "1", "s", "t"].map(String::from));
    for name in ["a.csv", "a.tsv.gz", "a.npy", "a.npy.gz", "a.npz", "a.mat"] {
        let path = folder.path(name);
        write_matrix(&path, &matrix, Some(&names), Some(&labels)).unwrap();
        let expected = fs::read(&path).unwrap();
        fs::remove_file(&path).unwrap();
        for last_labels in [Some(&labels[2..]), None] {
            let result = write_blocks(&path, Some(&names), |out| {
                out.push(&matrix.rows(0, 2).into_owned(), Some(&labels[..2]))?;
                out.push(&matrix.rows(2, 3).into_owned(), last_labels)
            });
            assert_eq!(result.is_ok(), last_labels.is_some());
            assert!(fs::read(&path).unwrap() == expected, "{name}");
        }
    }
    assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), 6);
}

//! Outputs.

use std::fs::read_to_string;

use latentia_io::nalgebra::DMatrix;
use latentia_io::{
    Entry, ErrorKind, Missing, Reader, Scale, Table, check_output, write_entries, write_matrix,
};
use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use crate::{Folder, rows};

const WORDS: [&str; 14] = [
    "a",
    "b c",
    "x,y",
    "é;|",
    "say \"hi\"",
    "two\nlines",
    "=1+1",
    "'=q",
    "-3",
    "2020",
    "Total",
    "NA",
    "# c",
    "1,5",
];

fn random_value(rng: &mut ChaCha8Rng) -> f64 {
    match rng.random_range(0..4) {
        0 => rng.random_range(0..3).into(),
        1 => *[-0.0, 1.234, 2020.0, f64::MAX, 5e-324, f64::NAN].choose(rng).unwrap(),
        _ => Some(f64::from_bits(rng.random())).filter(|x| x.is_finite()).unwrap_or(0.5),
    }
}

#[test]
fn random_matrices_read_back_bit_for_bit() {
    let folder = Folder::new();
    let mut changed = Vec::new();
    for seed in 0..1500 {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let extension = ["csv", "tsv", "txt", "csv.gz", "npy", "npz", "mat"][seed as usize % 7];
        let (nrows, ncols) = (rng.random_range(1..7), rng.random_range(1..7));
        let matrix = DMatrix::from_fn(nrows, ncols, |_, _| random_value(rng));
        let is_text = seed % 7 < 4;
        let mut words = |count| {
            (is_text && rng.random())
                .then(|| Vec::from_iter((0..count).map(|_| WORDS.choose(rng).unwrap().to_string())))
        };
        let (names, labels) = (words(ncols), words(nrows));
        let path = folder.path(&format!("m.{extension}"));
        write_matrix(&path, &matrix, names.as_deref(), labels.as_deref()).unwrap();

        let context = format!("seed {seed}: {:?}", read_to_string(&path));
        let is_same = |table: Table| {
            table.to_matrix().map(f64::to_bits) == matrix.map(f64::to_bits)
                && table.labels() == labels.as_deref()
                && (names.is_none() || table.column_names() == names.as_deref())
        };
        if !Reader::new().missing(Missing::Keep).read(&path).is_ok_and(is_same) {
            changed.push(context);
        }
    }
    assert!(changed.is_empty(), "{}", changed.join("\n"));
}

#[test]
fn a_large_single_precision_view_reads_back() {
    let folder = Folder::new();
    let matrix = DMatrix::from_fn(4000, 50, |i, j| (i * 50 + j) as f32 / 7.0);
    let view = matrix.rows(1, 3998);
    for name in ["m.csv", "m.npy", "m.mat"] {
        write_matrix(folder.path(name), view, None, None).unwrap();
        let table = Reader::new().read(folder.path(name)).unwrap();
        assert_eq!(table.to_matrix().map(|x| x as f32), view);
    }
}

#[test]
fn single_precision_takes_the_digits_that_it_needs() {
    let (folder, awkward) = (Folder::new(), 7.038_531e-26_f32);
    assert_ne!(awkward.to_string().parse::<f64>().unwrap() as f32, awkward);
    let matrix = DMatrix::from_row_slice(1, 4, &[0.1, 1.0 / 3.0, awkward, -awkward]);
    write_matrix(folder.path("m.csv"), &matrix, None, None).unwrap();
    assert!(read_to_string(folder.path("m.csv")).unwrap().starts_with("0.1,0.33333334,"));
    let table = Reader::new().read(folder.path("m.csv")).unwrap();
    assert_eq!(table.to_matrix().map(|x| x as f32), matrix);
}

#[test]
fn text_among_numbers_reads_back_as_text() {
    let (folder, names) = (Folder::new(), ["x", "word"].map(String::from));
    let entries = WORDS.map(|word| vec![Entry::Number(20.0), Entry::Text(word)]);
    for name in ["t.csv", "t.tsv", "t.txt"] {
        write_entries(folder.path(name), &names, &entries).unwrap();
        let table = Reader::new().columns("x").read(folder.path(name)).unwrap();
        assert_eq!(table.text("word").unwrap(), WORDS, "{name}");
        assert_eq!(table.text("0").unwrap(), ["20"; WORDS.len()]);
    }
    assert!(write_entries(folder.path("t.npy"), &names, &entries).is_err());
    assert!(write_entries(folder.path("t.csv"), &names[..1], &entries).is_err());
}

#[test]
fn rows_are_written_as_the_user_had_them() {
    let folder = Folder::new();
    let input =
        folder.file("in.csv", "Title\nname;x;y;note\na;?;1;u\n=b;-1,50;2;\"v;w\"\nc;3;40;z\n");
    let table =
        Reader::new().missing(Missing::Drop).scale(Scale::Standard).drop("y").read(&input).unwrap();
    table.write_rows(folder.path("out.csv"), &[1, 0]).unwrap();
    assert_eq!(
        read_to_string(folder.path("out.csv")).unwrap(),
        "name;x;y;note\nc;3;40;z\n\"'=b\";-1,50;2;\"v;w\"\n"
    );
    table.write_rows(folder.path("out.npy"), &[0]).unwrap();
    assert_eq!(rows(&Reader::new().read(folder.path("out.npy")).unwrap()), [[-1.5, 2.0]]);
    assert!(matches!(
        table.write_rows(&input, &[0]).unwrap_err().kind(),
        ErrorKind::OverwritesInput { .. }
    ));
    assert!(matches!(
        table.write_rows("-", &[2]).unwrap_err().kind(),
        ErrorKind::UnknownRow { .. }
    ));
}

#[test]
fn bad_outputs_are_refused_before_any_work() {
    let folder = Folder::new();
    let input = folder.file("in.npz", "");
    std::fs::hard_link(input, folder.path("link.npz")).unwrap();
    let check = |name| {
        check_output(folder.path(name), [folder.path("in.npz:x")])
            .map_err(|error| error.to_string())
    };
    assert_eq!(check("out.CSV.gz"), Ok(()));
    for (name, cause) in [
        ("out.xlsx", "extension"),
        ("no/out.csv", "does not exist"),
        ("in.npz", "overwrite"),
        ("link.npz", "overwrite"),
    ] {
        assert!(check(name).unwrap_err().contains(cause), "{name}");
    }
}

#[test]
fn a_failed_write_leaves_the_earlier_file_whole() {
    let folder = Folder::new();
    let path = folder.file("out.mat", "earlier");
    // Strides of zero give a matrix too large for the format, with no memory behind it.
    let huge = latentia_io::nalgebra::DMatrixView::from_slice_with_strides(
        &[0.0_f64],
        1 << 15,
        1 << 15,
        0,
        0,
    );
    assert!(matches!(
        write_matrix(&path, huge, None, None).unwrap_err().kind(),
        ErrorKind::TooLargeForMat
    ));
    assert_eq!(read_to_string(&path).unwrap(), "earlier");
    assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 1);
}

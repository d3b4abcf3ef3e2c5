//! Missing values.

use latentia_io::{Missing, Reader};

use crate::{assert_refused, read_with, rows};

const TEXT: &str = "name,x,y\na,,1\nb,2,2\nc,?,NA\nd,4,6\n";

#[test]
fn a_gap_is_refused_with_its_place_and_the_flag() {
    assert_refused(
        &Reader::new(),
        TEXT,
        "line 2 (row 0), column 1 (\"x\"): a value is missing; pass --missing",
    );
    assert_refused(&Reader::new(), "x\n1.0\n\"\"\n2.0\n", "line 3");
}

#[test]
fn dropped_rows_keep_their_numbers() {
    let table = read_with(&Reader::new().missing(Missing::Drop).aside("y"), TEXT);
    assert_eq!(rows(&table), [[2.0], [4.0]]);
    assert_eq!(table.aside().unwrap(), [2.0, 6.0]);
    assert_eq!(table.labels().unwrap(), ["b", "d"]);
    assert_eq!((table.original_len(), table.original_row(1)), (4, 3));
    assert_eq!([1, 2, 3, 4].map(|row| table.position_of(row)), [Some(0), None, Some(1), None]);
}

#[test]
fn means_fill_gaps() {
    let table = read_with(&Reader::new().missing(Missing::Mean), TEXT);
    assert_eq!(rows(&table), [[3.0, 1.0], [2.0, 2.0], [3.0, 3.0], [4.0, 6.0]]);
}

#[test]
fn kept_gaps_shift_no_row_or_column() {
    for (text, expected) in [
        ("1,,2\n,,\n2,,5\n", "[[1.0, NaN, 2.0], [NaN, NaN, NaN], [2.0, NaN, 5.0]]"),
        (",,\n,1,2\n,2,5\n", "[[NaN, NaN, NaN], [NaN, 1.0, 2.0], [NaN, 2.0, 5.0]]"),
        ("1,2,\n2,5,\n,,\n", "[[1.0, 2.0, NaN], [2.0, 5.0, NaN], [NaN, NaN, NaN]]"),
        ("NaN NaN\nNaN 1\n", "[[NaN, NaN], [NaN, 1.0]]"),
        (",a,b\na,1,\nb,,\n", "[[1.0, NaN], [NaN, NaN]]"),
        ("1,,\n,5,\n", "[[1.0, NaN], [NaN, 5.0]]"),
        ("a,b\n1,\n,5\n,\n,\n", "[[1.0, NaN], [NaN, 5.0]]"),
    ] {
        let table = read_with(&Reader::new().missing(Missing::Keep), text);
        assert_eq!(format!("{:?}", rows(&table)), expected, "{text:?}");
    }
}

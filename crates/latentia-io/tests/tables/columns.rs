//! Choosing columns, labels and orientation.

use latentia_io::Reader;

use crate::{assert_refused, read_with, rows};

const TEXT: &str = "key,a,b-c,kind,\"d, e\"\n11,1,2,u,3\n12,4,5,v,6\n";

#[test]
fn columns_are_chosen_by_name_position_and_range() {
    for (list, first_row) in [
        ("b-c,A", &[2.0, 1.0][..]),
        ("1-2", &[1.0, 2.0]),
        ("a-b-c", &[1.0, 2.0]),
        ("2:", &[2.0, 3.0]),
        ("-1,0", &[3.0, 11.0]),
        ("d, e,a", &[3.0, 1.0]),
    ] {
        assert_eq!(rows(&read_with(&Reader::new().columns(list), TEXT))[0], first_row, "{list}");
    }
}

#[test]
fn labels_and_scores_leave_the_values() {
    let table = read_with(&Reader::new().label("key").aside("a").drop("-1"), TEXT);
    assert_eq!(rows(&table), [[2.0], [5.0]]);
    assert_eq!(table.column_names().unwrap(), ["b-c"]);
    assert_eq!(table.labels().unwrap(), ["11", "12"]);
    assert_eq!(table.aside().unwrap(), [1.0, 4.0]);
}

#[test]
fn a_bad_choice_is_explained() {
    assert_refused(&Reader::new().columns("z"), TEXT, "the header has key, a");
    assert_refused(&Reader::new().drop("5"), TEXT, "from 0 to 4");
    assert_refused(&Reader::new().columns("a,kind"), TEXT, "\"u\" is not a number");
    assert_refused(&Reader::new().aside("1-2"), TEXT, "2 columns");
    assert_refused(&Reader::new().drop("0-"), TEXT, "no column of numbers");
}

#[test]
fn transposing_swaps_names_and_labels() {
    let table =
        read_with(&Reader::new().transpose(true).drop("q"), "gene,s1,s2\np,1,2\nq,3,4\nr,5,6\n");
    assert_eq!(rows(&table), [[1.0, 5.0], [2.0, 6.0]]);
    assert_eq!(table.column_names().unwrap(), ["p", "r"]);
    assert_eq!(table.labels().unwrap(), ["s1", "s2"]);
}

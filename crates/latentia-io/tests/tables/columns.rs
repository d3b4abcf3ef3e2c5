//! Choosing columns, labels and orientation.

use latentia_io::{Missing, Note, Reader};

use crate::{Folder, assert_refused, read_with, rows};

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

#[test]
fn text_is_kept_on_request_even_with_no_numbers() {
    let reader = Reader::new().keep_text(true);
    let kept = |reader: Reader, text: &str| -> Vec<_> {
        let columns = read_with(&reader, text).text_columns().into_iter();
        columns.map(|text| (text.column.position, text.cells.join("|"), text.is_demanded)).collect()
    };
    assert_eq!(kept(Reader::new(), TEXT), []);
    assert_eq!(kept(reader.clone(), TEXT), [(3, "u|v".into(), false)]);
    assert_eq!(kept(reader.clone().columns("a,kind"), TEXT), [(3, "u|v".into(), true)]);
    let gappy = "x,kind\n1,p\n?,q\n3,r\n";
    assert_eq!(kept(reader.clone().missing(Missing::Drop), gappy), [(1, "p|r".into(), false)]);
    let words = "Plan\n\nkind,lot\nA,lot 1\nB,lot\u{a0}2\n";
    let expected = [(0, "A|B".into(), false), (1, "lot 1|lot 2".into(), false)];
    assert_eq!(kept(reader.clone(), words), expected);
    assert_eq!(read_with(&reader, words).to_matrix().shape(), (2, 0));
    assert_refused(&reader.columns("y"), "x,y\n1,a\n2,b\n3,4\n", "\"a\" is not a number");
}

#[test]
fn a_column_to_drop_need_be_in_only_one_of_several_files() {
    let folder = Folder::new();
    let paths = [folder.file("a", "x,y\n1,2\n"), folder.file("b", "t,y\n3,4\n")];
    let tables = Reader::new().drop("t").read_each(&paths).unwrap();
    assert_eq!([rows(&tables[0]).concat(), rows(&tables[1]).concat()], [&[1.0, 2.0][..], &[4.0]]);
    let error = Reader::new().drop("t,typo").read_each(&paths).unwrap_err();
    assert!(error.to_string().contains("no column \"typo\""), "{error}");
}

#[test]
fn what_the_user_said_of_the_header_is_not_questioned() {
    let notes = |header| read_with(&Reader::new().header(header), "5,3\n1,2\n").notes().to_vec();
    assert_eq!([notes(false), notes(true)], [vec![], vec![Note::Header(1)]]);
}

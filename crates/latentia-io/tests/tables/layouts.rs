//! Delimiters, headers, titles and footers.

use latentia_io::{Delimiter, Missing, Note, Reader};

use crate::{assert_refused, read, read_with, rows, try_read};

const VALUES: [[f64; 2]; 3] = [[1.5, 20.0], [-3.0, 4.25], [5.0, 6.0]];

#[test]
fn a_labelled_table_reads_alike_however_it_was_saved() {
    for text in [
        "name,x,y\na,1.5,20\nb,-3,4.25\nc,5,6",
        "\u{feff}name,x,y\r\na,1.5,20\r\n\r\nb,-3,4.25\r\n,,\r\nc,5,6\r\n,,\r\n",
        "name\tx\ty\ra\t1.5\t20\rb\t-3\t4.25\rc\t5\t6\r",
        "sep=;\nname;x;y;\na;1,5;20;\nb;-3;4,25;\nc;5;6;\n",
        "name,x,y\na,1.5,20,\nb,-3,4.25,\nc,5,6,\n",
        "name,x,y,\na,1.5,20\nb,-3,4.25\nc,5,6\n",
        "name   x    y\n a   1,5   20\n b    -3\t4,25\n c     5    6 \n",
        "\"name\", \"x\", \"y\"\n\"a\", \"1,5\", \"20\"\n\"b\", \"-3\", \"4,25\"\n\"c\", \"5\", \"6\"\n",
        "Results, 2024\n\nname,x,y\na,1.5,20\nb,-3,4.25\nc,5,6\n\nSource: a survey\n",
        "Results,,\nRate,250,\n,,\nname,x,y\na,1.5,20\nb,-3,4.25\nc,5,6\nTotal,3.5,30.25\nNote: rough,,\n",
        ",Size,Size\nname,x,y\n,cm,kg\na,1.5,20\nb,-3,4.25\nc,5,6\n",
        "# made by hand\n# name x y\na 1.5 20\n# checked\nb -3 4.25\nc 5 6\n",
        "name,x,y\na,1.5,20\nname,x,y\nb,-3,4.25\nc,5,6\n(3 rows)\n",
        "| name | x | y |\n|---|---|---|\n| a | 1.5 | 20 |\n| b | -3 | 4.25 |\n| c | 5 | 6 |\n",
        ",,,,\n,name,x,,y\n,a,1.5,,20\n,b,-3,,4.25\n,c,5,,6\n",
        ",name,x,y\n0,a,1.5,20\n1,b,-3,4.25\n2,c,5,6\n",
        "\"x\" \"y\"\n\"a\" 1.5 20\n\"b\" -3 4.25\n\"c\" 5 6\n",
        "x,y,when,name\n1.5,20,2024-01-31,a\n-3,4.25,2024-01-31,b\n5,6,2024-01-31,c\n",
        "name,x,y,remark\na,1.5,20\nb,-3,4.25,\"one,\n2,3\"\nc,5,6\n",
    ] {
        let table = read(text);
        assert_eq!(rows(&table), VALUES, "{text:?}");
        assert_eq!(table.column_names().unwrap(), ["x", "y"], "{text:?}");
        assert_eq!(table.labels().unwrap(), ["a", "b", "c"], "{text:?}");
    }
}

#[test]
fn headers_of_numbers_are_not_data() {
    for (text, names) in [
        ("0,1\n1.5,20.0\n-3.0,4.25\n5.0,6.0\n", ["0", "1"]),
        (",0,1\n0,1.5,20\n1,-3,4.25\n2,5,6\n", ["0", "1"]),
        (",0,1\n7,1.5,20\n3,-3,4.25\n9,5,6\n", ["0", "1"]),
        ("     0  1\n0  1.5 20\n1 -3 4.25\n2 5 6\n", ["0", "1"]),
        ("2019,2020\n1.5,20\n-3,4.25\n5,6\n", ["2019", "2020"]),
        ("Output\nland,2019,2020\na,1.5,20\nb,-3,4.25\nc,5,6\n", ["2019", "2020"]),
        ("sample,10,50\na,1.5,20\nb,-3,4.25\nc,5,6\n", ["10", "50"]),
        ("\"x\",\"y\"\n\"1\",1.5,20\n\"2\",-3,4.25\n\"3\",5,6\n", ["x", "y"]),
    ] {
        let table = read(text);
        assert_eq!(rows(&table), VALUES, "{text:?}");
        assert_eq!(table.column_names().unwrap(), names, "{text:?}");
    }
}

#[test]
fn a_first_row_of_data_is_not_a_header() {
    for (text, first) in [
        ("0,1,2\n3,4,5\n", &[0.0, 1.0, 2.0][..]),
        ("1,2,3\n4.5,5.5,6.5\n", &[1.0, 2.0, 3.0]),
        ("0,1\n1,0.5\n", &[0.0, 1.0]),
        ("M,0.4,15\nF,0.5,7\n", &[0.4, 15.0]),
        ("#ff0000,1,2\n#00ff00,3,4\n", &[1.0, 2.0]),
        ("1990,1995\n1991,2003\n", &[1990.0, 1995.0]),
        ("A title\n1,2\n3,4.5\n", &[1.0, 2.0]),
        ("1\t2 3\n4 5\t6\n", &[1.0, 2.0, 3.0]),
        ("7\n8\n", &[7.0]),
    ] {
        let table = read(text);
        assert_eq!((table.nrows(), &rows(&table)[0][..]), (2, first), "{text:?}");
        assert_eq!(table.column_names(), None, "{text:?}");
    }
}

#[test]
fn pandas_names_over_integers_are_told_from_a_likely_row() {
    for (text, is_header) in [
        ("0,1,2\n51,7,30\n4,88,19\n23,5,61\n9,40,2\n", true),
        ("0,1,2\n0,7,30\n1,88,19\n2,5,61\n3,40,8\n", true),
        ("0,1,2\n1,7,30\n2,88,19\n3,5,61\n4,40,8\n", false),
        ("0,1,2\n2,1,0\n0,0,2\n1,1,1\n0,2,2\n", false),
        ("0,1\n0,4\n1,2\n1,3\n2,5\n3,4\n4,5\n", false),
    ] {
        assert_eq!(read(text).column_names().is_some(), is_header, "{text:?}");
    }
}

#[test]
fn word2vec_counts_are_not_a_row() {
    assert_eq!(rows(&read("3 2\na 1.5 20\nb -3 4.25\nc 5 6\n")), VALUES);
}

#[test]
fn german_and_french_spreadsheets_keep_their_meaning() {
    for text in [
        "Ort;x;ok\na;1,5;WAHR\nb;2;FALSCH\nc;#NV;WAHR\nMittelwert;1,75;0,67\n",
        "lieu;x;ok\na;1,5;VRAI\nb;2;FAUX\nc;#VALEUR!;VRAI\nTotal général;3,5;2\n",
    ] {
        let table = read_with(&Reader::new().missing(Missing::Drop), text);
        assert_eq!(rows(&table), [[1.5, 1.0], [2.0, 0.0]], "{text:?}");
    }
}

#[test]
fn placeholders_do_not_turn_measurements_into_labels() {
    let text = format!("x,lead\n1,0.4\n2,0.7\n3,0.2\n{}", "4,<0.1\n".repeat(9));
    assert_refused(&Reader::new(), text, "\"<0.1\" is not a number");
}

#[test]
fn a_square_matrix_keeps_its_names_on_both_sides() {
    for (text, names) in [
        (",a,total\na,2,1\ntotal,1,3\n", ["a", "total"]),
        (",31,17\n31,2,1\n17,1,3\n", ["31", "17"]),
    ] {
        let table = read(text);
        assert_eq!(rows(&table), [[2.0, 1.0], [1.0, 3.0]]);
        assert_eq!(table.column_names().unwrap(), names);
        assert_eq!(table.labels().unwrap(), names);
    }
}

#[test]
fn overrides_win() {
    assert_eq!(rows(&read_with(&Reader::new().header(true), "5,7\n1,2\n")), [[1.0, 2.0]]);
    assert_eq!(read_with(&Reader::new().header(false), "2019,2020\n1,2\n").nrows(), 2);
    assert_eq!(
        rows(&read_with(&Reader::new().delimiter(Delimiter::Comma), "pairs\n1,5\n2,6\n")),
        [[1.0, 5.0], [2.0, 6.0]]
    );
}

#[test]
fn notes_name_what_was_left_out() {
    let table = read("Title\nx,y,z\n1,2,3\n# aside\n4,5,7\nTotal,7,10\n");
    assert_eq!(table.notes(), [Note::Header(2), Note::SkippedLines(vec![1, 4, 6])]);
}

#[test]
fn faults_are_named_with_their_place() {
    for (text, cause) in [
        ("x,y\n1,2\n3,oops\n5,6\n", "line 3 (row 1), column 1 (\"y\"): \"oops\""),
        ("x,y\r\noops,2\r\n3,4\r\n", "line 2 (row 0), column 0"),
        ("n,y\na,oops\nb,4\nc,5\n", "line 2"),
        ("a,1\nb,oops\nc,5\n", "line 2"),
        ("oops,2,3\n4,5,6\n", "--header"),
        ("x\n1\n2\noops\n", "line 4"),
        ("x,y,z\n1,2,3\n4,5,6\n7,8\n", "line 4 has 2 cells"),
        ("1,2\n3,4,5\n6,7,8\n", "line 1 has 2 cells"),
        ("x,y\n1,2\n3,4,5\n6,7\n", "line 3 has 3 cells"),
        ("x,y\n1,2\ninf,3\n", "infinite"),
        ("a,b\nc,d\n", "no column of numbers"),
        ("\n\n", "no rows"),
        ("", "no rows"),
    ] {
        assert_refused(&Reader::new(), text, cause);
    }
}

#[test]
fn utf16_with_a_mark_is_decoded() {
    let bytes: Vec<_> = "\u{feff}é\ty\n1\t2\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(try_read(&Reader::new(), bytes).unwrap().column_names().unwrap(), ["é", "y"]);
}

#[test]
fn chunks_may_be_cut_inside_quoted_fields() {
    const ROWS: usize = 30_000;
    let decoys = "9,9,9\n".repeat(20);
    let text: String = (0..ROWS).map(|i| format!("{i},0.5,\"{decoys}end\"\n")).collect();
    let table = read(&text);
    assert_eq!(rows(&table), Vec::from_iter((0..ROWS).map(|i| [i as f64, 0.5])));
    assert_refused(&Reader::new(), text + "1,oops,a\n", &format!("line {}", 21 * ROWS + 1));
}

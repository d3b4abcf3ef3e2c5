//! New rows are read as a model's own table was.

use latentia_io::{Missing, Note, Reader, Scale, Schema};

use crate::{Folder, assert_refused, read, read_with, rows};

fn like(text: &str) -> Reader {
    Reader::new().matching(read(text).schema())
}

#[test]
fn columns_are_found_by_name() {
    let reader = like("name,a,b\nAnn,1,2\nBo,3,5\n");
    let table = read_with(&reader, "city,B,extra,name,a\nRome,2,oops,Cy,1\nOslo,4,7,Di,3\n");
    assert_eq!(rows(&table), [[1.0, 2.0], [3.0, 4.0]]);
    assert_eq!(table.labels().unwrap(), ["Cy", "Di"]);
    let unused = table.notes().last().unwrap().to_string();
    assert!(unused.ends_with("column 0 (\"city\"), column 2 (\"extra\")"), "{unused}");
    assert_refused(&reader, "a,c\n1,2\n", "missing: \"b\"");
    assert_refused(&reader, "a,b,a\n1,2,3\n", "2 columns are named \"a\"");
    assert_refused(&reader, "a,b\n1,x\n2,y\n", "\"x\" is not a number");
}

#[test]
fn namesakes_and_cases_keep_their_order() {
    let table = read_with(&like("x,X,y,y\n1,2,3,4\n"), "y,X,y,x\n3,2,4,1\n");
    assert_eq!(rows(&table), [[1.0, 2.0, 3.0, 4.0]]);
}

#[test]
fn without_names_positions_decide() {
    let schema = read_with(&Reader::new().label("0"), "7,1,2\n9,3,5\n").schema();
    let reader = Reader::new().matching(schema);
    let table = read_with(&reader, "8,4,6\n");
    assert_eq!(
        (rows(&table), table.labels().unwrap()),
        (vec![vec![4.0, 6.0]], &["8".to_owned()][..])
    );
    let table = read_with(&reader, "p,q\n4,6\n");
    assert!(rows(&table) == [[4.0, 6.0]] && table.notes().contains(&Note::ByPosition));
    assert_refused(&reader, "4,2,3,9\n", "4 columns of numbers where the model needs 2");
}

#[test]
fn new_rows_get_the_stored_scaling() {
    let schema = read_with(&Reader::new().scale(Scale::Standard), "a,b\n0,8\n2,32\n").schema();
    let schema: Schema = serde_json::from_value(serde_json::to_value(schema).unwrap()).unwrap();
    assert_eq!(rows(&read_with(&Reader::new().matching(schema), "b,a\n56,0\n")), [[-1.0, 3.0]]);
    let unsound = Schema::new(2, Some(vec!["a".into()]));
    assert_refused(&Reader::new().matching(unsound), "a,b\n1,2\n", "contradicts itself");
}

#[test]
fn gaps_get_the_means_of_the_models_own_table() {
    for (scale, expected) in [(Scale::None, [1.0, 56.0]), (Scale::Standard, [0.0, 3.0])] {
        let schema = read_with(&Reader::new().scale(scale), "a,b\n0,8\n2,32\n").schema();
        let schema: Schema = serde_json::from_value(serde_json::to_value(schema).unwrap()).unwrap();
        let table = read_with(&Reader::new().missing(Missing::Mean).matching(schema), "b,a\n56,\n");
        assert!(rows(&table) == [expected] && table.notes().contains(&Note::ModelMeans));
    }
}

#[test]
fn a_stream_records_the_means_of_all_its_rows_once() {
    let folder = Folder::new();
    let path =
        folder.file("t", "a,b\n".to_owned() + &"0,5\n".repeat(40_000) + &"4,5\n".repeat(40_000));
    let mut blocks = Reader::new().block_bytes(0).blocks(&path).unwrap();
    assert!(blocks.schema().is_none() && blocks.next().is_some());
    blocks.rewind().unwrap();
    assert!(blocks.by_ref().count() > 2);
    let schema = blocks.schema().unwrap();
    assert_eq!(schema, Reader::new().read(&path).unwrap().schema());
    let table = read_with(&Reader::new().missing(Missing::Mean).matching(schema), "a,b\n?,7\n");
    assert!((rows(&table)[0][0] - 2.0).abs() < 1e-10);
}

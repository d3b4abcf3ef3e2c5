use serde_json::json;

use crate::Desk;

/// The first two rows point the same way.
const FRUIT: &str = "name,x,y,price\napple,1,0,9\npear,2,0,8.5\n=fig,0,1,5\nplum,1,1,1\n";

#[test]
fn scores_come_from_a_column_a_file_or_a_query() {
    let desk = Desk::with(&[
        ("fruit.csv", FRUIT),
        ("plain.txt", "9\n8.5\n5\n1\n"),
        ("labelled.csv", "name,score\nplum,1\n=fig,5\npear,8.5\napple,9\n"),
        ("mistyped.csv", "name,score\nPlum,1\n=fig,5\npear,8.5\napple,9\n"),
        ("query.csv", "y,x\n1,0.1\n"),
    ]);
    let picks = |flags: &str| {
        desk.json(&format!("select fruit.csv -k 2 --scale none {flags}"))["indices"].clone()
    };
    assert_eq!(picks("--score-column price"), json!([0, 2]));
    assert_eq!(picks("--score-column price --diversity 0"), json!([0, 1]));
    assert_eq!(picks("--score-column price --lower-is-better"), json!([3, 2]));
    assert_eq!(picks("--drop price --scores plain.txt"), json!([0, 2]));
    assert_eq!(picks("--drop price --scores labelled.csv"), json!([0, 2]));
    desk.assert_fails("select fruit.csv -k 2 --scores mistyped.csv", 1, "\"plum\"");
    assert_eq!(picks("--drop price --query query.csv"), json!([2, 3]));
    assert_eq!(picks("--drop price --include 1"), json!([1, 2]));
}

#[test]
fn the_picks_are_printed_written_and_drawn() {
    let desk = Desk::with(&[("fruit.csv", FRUIT)]);
    assert_eq!(
        desk.text("select fruit.csv -k 2 --score-column price -o out.csv --plot out.svg"),
        "0\tapple\n2\t=fig\n"
    );
    assert_eq!(desk.read("out.csv"), "name,x,y,price\napple,1,0,9\n\"'=fig\",0,1,5\n");
    assert!(desk.read("out.svg").contains("2 of 4 rows"));
}

#[test]
fn dropped_rows_keep_their_numbers() {
    let desk =
        Desk::with(&[("gaps.csv", "x,y\n1,?\n1,0\n1,0.1\n0,1\n"), ("scores.txt", "9\n1\n3\n2\n")]);
    desk.assert_fails("select gaps.csv -k 2", 1, "--missing");
    assert_eq!(
        desk.json("select gaps.csv -k 2 --missing drop --scores scores.txt")["indices"],
        json!([2, 3])
    );
    assert_eq!(
        desk.json("select gaps.csv -k 2 --missing drop --include 3")["indices"],
        json!([3, 1])
    );
    desk.assert_fails("select gaps.csv -k 2 --missing drop --include 0", 1, "row 0 was dropped");
}

#[test]
fn a_column_in_large_units_does_not_decide() {
    let desk = Desk::with(&[("flats.csv", "rooms,price\n1,100000\n1.1,300000\n9,280000\n")]);
    assert_eq!(desk.json("select flats.csv -k 2 --similarity rbf")["indices"], json!([0, 2]));
    assert_eq!(
        desk.json("select flats.csv -k 2 --similarity rbf --scale none")["indices"],
        json!([0, 1])
    );
}

#[test]
fn mistakes_are_named_and_lose_nothing() {
    let desk = Desk::with(&[
        ("fruit.csv", FRUIT),
        ("short.txt", "1\n2\n"),
        ("bad.csv", "1,.9,.9\n.9,1,0\n.9,0,1\n"),
    ]);
    desk.assert_fails("select fruit.csv", 2, "-k");
    desk.assert_fails("select fruit.csv -k 2 --diversity 2", 2, "from 0 to 1");
    desk.assert_fails("select fruit.csv -k 2 --lower-is-better", 2, "--scores");
    desk.assert_fails("select fruit.csv -k 2 --bandwidth 1", 2, "rbf");
    desk.assert_fails("select fruit.csv -k 5", 1, "only 4");
    desk.assert_fails(
        "select fruit.csv -k 2 --scores short.txt",
        1,
        "2 scores, but the table has 4 rows",
    );
    desk.assert_fails("select fruit.csv -k 2 -o fruit.csv", 1, "fruit.csv");
    assert_eq!(desk.read("fruit.csv"), FRUIT);
    desk.assert_fails("select bad.csv -k 3 --similarity precomputed", 1, "-0.273");
    assert_eq!(
        desk.json("select bad.csv -k 3 --similarity precomputed --repair")["rank_reached"],
        2
    );
}

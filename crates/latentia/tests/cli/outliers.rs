use itertools::Itertools;

use crate::Desk;

/// A cloud whose row 17 stands out only in the column of small units, and whose row 3 has a gap.
fn desk() -> Desk {
    let row = |row: usize| {
        let (price, size) = (1e5 * (row as f64 * 0.7).sin(), (row as f64 * 1.3).cos());
        match row {
            3 => format!("flat {row},,{size}"),
            17 => format!("flat {row},0,12"),
            _ => format!("flat {row},{price},{size}"),
        }
    };
    Desk::with(&[("flats.csv", &format!("name,price,size\n{}", (0..80).map(row).join("\n")))])
}

#[test]
fn the_odd_row_comes_first_under_its_own_number_and_label() {
    let desk = desk();
    let result = desk.json("outliers flats.csv --missing drop");
    assert_eq!((&result["indices"][0], &result["labels"][0]), (&17.into(), &"flat 17".into()));
    let scores = result["scores"].as_array().unwrap();
    assert!(scores.len() == 80 && scores[3].is_null());
    let sum: f64 = scores.iter().filter_map(|score| score.as_f64()).sum();
    assert!((sum - result["size"].as_f64().unwrap()).abs() < 1e-6);

    let text = desk.text("outliers flats.csv --missing drop --top 2 -o s.csv --plot s.svg");
    assert!(text.lines().count() == 3 && text.contains("\tflat 17\n"), "{text}");
    assert_eq!(desk.read("s.csv").lines().count(), 80);
    assert!(desk.read("s.svg").contains("most unusual"));
}

#[test]
fn faults_name_their_way_out() {
    let desk = desk();
    desk.assert_fails("outliers flats.csv", 1, "--missing");
    desk.assert_fails("outliers flats.csv --missing drop --power=-1", 2, "from 0 up");
    desk.assert_fails("outliers flats.csv --similarity cosine --bandwidth 1", 2, "rbf");
}

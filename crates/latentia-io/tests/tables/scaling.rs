//! Units, ids and time axes.

use latentia_io::{Note, Reader, Scale};

use crate::{read, read_with, rows};

#[test]
fn mixed_units_are_standardised_but_scores_are_not() {
    let reader = Reader::new().scale(Scale::Auto).aside("score");
    let table = read_with(&reader, "rooms,price,same,score\n1,1e5,0.1,7\n3,5e5,0.1,9\n");
    let expected = [-1.0, -1.0, 0.0, 1.0, 1.0, 0.0];
    assert!(rows(&table).concat().iter().zip(expected).all(|(x, y)| (x - y).abs() < 1e-12));
    assert_eq!(table.aside().unwrap(), [7.0, 9.0]);
    assert!((table.scaling().unwrap().apply(0, 4.0) - 2.0).abs() < 1e-12);
}

#[test]
fn like_units_and_pixels_are_left_alone() {
    let pixels = format!("{}0\n{}255\n", "0,".repeat(63), "1,1,200,".repeat(21));
    for text in ["a,b\n1,2\n3,7\n4,4\n", "1,2\n2,1000\n", &pixels] {
        let table = read_with(&Reader::new().scale(Scale::Auto), text);
        assert_eq!(rows(&table), rows(&read(text)));
        assert!(table.notes().contains(&Note::Unscaled));
    }
}

#[test]
fn a_column_that_would_decide_the_answer_is_standardised() {
    // Measurements, indicators beside an age, and a wide table.
    for (others, small, large) in [(2, 2.5, 17.5), (60, 1.0, 70.0), (300, 2.5, 150.0)] {
        let (zeros, smalls) = ("0,".repeat(others), format!("{small},").repeat(others));
        let text = format!("{zeros}0\n{smalls}{large}\n");
        let table = read_with(&Reader::new().scale(Scale::Auto), &text);
        assert_eq!(rows(&table)[1], vec![1.0; others + 1]);
    }
}

#[test]
fn standardising_survives_extreme_magnitudes() {
    let table = read_with(&Reader::new().scale(Scale::Standard), "-1e308,-1e-300\n1e308,1e-300\n");
    assert_eq!(rows(&table), [[-1.0, -1.0], [1.0, 1.0]]);
}

#[test]
fn ids_and_time_axes_are_pointed_out_and_kept() {
    for (text, hint) in [
        ("patient_id,x\n7,1\n3,2\n", "looks like an id"),
        ("90017,5\n10029,1\n71154,3\n30162,6\n50170,4\n", "looks like an id"),
        ("0.000 5\n0.004 1\n0.008 3\n0.012 6\n0.016 4\n", "looks like a time axis"),
        ("1,5\n4,1\n2,2\n7,8\n", "sum of the others"),
    ] {
        let table = read(text);
        assert_eq!(table.ncols(), 2);
        assert!(table.notes().iter().any(|note| note.to_string().contains(hint)), "{text:?}");
    }
}

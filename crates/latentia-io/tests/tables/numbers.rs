//! The spellings of numbers.

use latentia_io::{Decimal, Missing, Reader};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use crate::{assert_refused, read, read_with, rows};

#[test]
fn dressed_numbers_have_their_plain_values() {
    for (cell, value) in [
        ("1,234,567.5", 1_234_567.5),
        ("1.234.567,5", 1_234_567.5),
        ("1\u{a0}234,5", 1234.5),
        ("1'234.5", 1234.5),
        ("12,34,567", 1_234_567.0),
        ("-$12.50", -12.5),
        ("($1,200.00)", -1200.0),
        ("12,5 €", 12.5),
        ("12.3%", 0.123),
        ("−4", -4.0),
        ("4-", -4.0),
        ("１２.５", 12.5),
        ("1,5E-03", 0.0015),
        ("1.5D+02", 150.0),
        ("TRUE", 1.0),
    ] {
        assert_eq!(rows(&read(&format!("x\ty\n{cell}\t1\n2\t3\n")))[0], [value, 1.0], "{cell}");
    }
}

#[test]
fn decimals_of_every_length_are_correctly_rounded() {
    let mut rng = ChaCha8Rng::seed_from_u64(2);
    let mut cells = Vec::new();
    for i in 0..50_000 {
        let x = rng.random_range(-1.0..1.0) * 10_f64.powi(rng.random_range(-15..25));
        let (places, digits) = (i % 29, rng.random::<u64>() >> (i % 13));
        // Halfway between two floats, and just past it.
        let tie = format!("{}.5", rng.random_range(1_u64 << 52..1 << 53));
        cells.extend([
            format!("{x:?}"),
            format!("{x:.places$}"),
            format!("0.{digits:0places$}"),
            format!("{digits}e{:+03}", rng.random_range(-110..30)),
            format!("{:.places$}E{:+03}", x % 10.0, rng.random_range(-20..20)),
            format!("{tie}01"),
            tie,
        ]);
    }
    let expected: Vec<f64> = cells.iter().map(|cell| cell.parse().unwrap()).collect();
    let text: String = cells.iter().map(|cell| format!("a;{cell}\n")).collect();
    assert_eq!(rows(&read(&text)).concat(), expected);
    assert_eq!(rows(&read(&text.replace('.', ","))).concat(), expected);
}

#[test]
fn dates_and_codes_are_text() {
    for cell in ["31.01.2024", "1/31/2024", "2024-01-31", "12:30", "A1", "10.0.0.1"] {
        let table = read(&format!("when;x\n{cell};1\n{cell};2\n"));
        assert_eq!(rows(&table), [[1.0], [2.0]], "{cell}");
    }
}

#[test]
fn an_ambiguous_mark_is_settled_by_other_cells_or_refused() {
    assert_eq!(rows(&read("1.234;0,5\n2;3\n"))[0], [1234.0, 0.5]);
    assert_eq!(rows(&read("1,234\t0.5\n2\t3\n"))[0], [1234.0, 0.5]);
    assert_eq!(rows(&read("\"1,234\",5\n2,3\n"))[0], [1234.0, 5.0]);
    let text = "x\ty\n1,234\t5\n2\t3\n";
    assert_refused(&Reader::new(), text, "--decimal");
    assert_eq!(rows(&read_with(&Reader::new().decimal(Decimal::Comma), text))[0], [1.234, 5.0]);
}

#[test]
fn a_decimal_comma_may_first_appear_late() {
    assert_eq!(rows(&read(&("1;2\n".repeat(5000) + "1,5;2\n")))[5000], [1.5, 2.0]);
}

#[test]
fn one_column_may_have_decimal_commas() {
    assert_eq!(rows(&read("score\n0,5\n1\n2,25\n")), [[0.5], [1.0], [2.25]]);
    assert_eq!(rows(&read("-0,5\n2,5\n")), [[-0.5], [2.5]]);
    assert_eq!(rows(&read("0,5\n2,05\n")), [[0.5], [2.05]]);
    assert_eq!(rows(&read("0,5\n2,25\n")), [[0.0, 5.0], [2.0, 25.0]]);
}

#[test]
fn short_cells_of_every_form_are_read_as_the_standard_library_reads_them() {
    let mut rng = ChaCha8Rng::seed_from_u64(3);
    let mut cell = || {
        let length = rng.random_range(1..18);
        let mut cell: String = (0..length).map(|_| rng.random_range('0'..='9')).collect();
        for (mark, at) in
            [(".", rng.random_range(0..length + 3)), ("-", rng.random_range(0..2) * 99)]
        {
            if at <= length {
                cell.insert_str(at, mark);
            }
        }
        let others = ["", "-", ".", "NA", "1e3", "+2", " 7 ", "2.5E-03"];
        others.get(rng.random_range(0..60)).map_or(cell, |&other| other.to_owned())
    };
    let cells: Vec<String> =
        (0..21_000).map(|i| if i % 7 == 3 { "1.5".into() } else { cell() }).collect();
    let bits = |cell: &String| cell.trim().parse().unwrap_or(f64::NAN).to_bits();
    let expected: Vec<u64> = cells.iter().map(bits).collect();
    let reader = Reader::new().missing(Missing::Keep).header(false);
    for (quote, between, end, mark) in [
        ("", ",", "\n", "."),
        ("", "\t", "\r\n", "."),
        ("\"", ",", "\r", "."),
        ("\"", " ", " \n", "."),
        ("", ";", "\n", ","),
    ] {
        let spelt = |cell: &String| match cell.as_str() {
            "." => format!("{quote}.{quote}"),
            _ => format!("{quote}{}{quote}", cell.replace('.', mark)),
        };
        let line = |row: &[String]| Vec::from_iter(row.iter().map(spelt)).join(between) + end;
        let table = read_with(&reader, &cells.chunks(7).map(line).collect::<String>());
        assert!(
            rows(&table).concat().iter().map(|x| x.to_bits()).eq(expected.clone()),
            "{between:?}"
        );
    }
}

#[test]
fn a_short_or_long_line_among_plain_ones_is_refused() {
    for (line, end) in [("1,2", "\n"), ("1\n2,3", "\n"), ("1,2,3,4", "\r\n"), ("1,2,3,4,5,6", "\r")]
    {
        let text = format!("{0}{line}{end}{0}", format!("1,2,3{end}").repeat(300));
        assert_refused(&Reader::new(), text, "line 301 has");
    }
}

#[test]
fn what_only_resembles_a_short_number_is_refused() {
    for cell in [
        "1.2.3",
        "1.23456789.1",
        "1.2345678.2345678",
        "--1",
        "1-2",
        "-.",
        "1:2",
        "1/",
        "1é",
        "1\"",
        "x1\"",
    ] {
        let text = format!("{0}1.5,{cell},2\n{0}", "1.5,2,3\n".repeat(300));
        assert_refused(&Reader::new(), text, "line 301");
    }
}

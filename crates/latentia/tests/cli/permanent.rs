use std::fs;

use crate::Desk;

fn grid(n: usize, cell: impl Fn(usize, usize) -> &'static str) -> String {
    (0..n).map(|i| (0..n).map(|j| cell(i, j)).collect::<Vec<_>>().join(",") + "\n").collect()
}

#[track_caller]
fn value_of(contents: impl AsRef<[u8]>) -> String {
    let desk = Desk::with(&[]);
    fs::write(desk.path("m"), contents).unwrap();
    desk.json("permanent m")["value"].as_str().unwrap().to_owned()
}

fn npy(kind: &str, values: impl IntoIterator<Item = [u8; 8]>) -> Vec<u8> {
    let header = format!("{{'descr': '{kind}', 'fortran_order': False, 'shape': (2, 2), }}");
    let mut bytes = b"\x93NUMPY\x01\x00\x76\x00".to_vec();
    bytes.extend(format!("{header:117}\n").bytes().chain(values.into_iter().flatten()));
    bytes
}

#[test]
fn integers_keep_every_digit() {
    assert_eq!(
        value_of(grid(21, |i, j| if i == j { "0.0" } else { "1.0" })),
        "18795307255050944540"
    );
    assert_eq!(value_of("a,b\n9007199254740993,1\n-1,3\n"), "27021597764222978");
    assert_eq!(value_of(format!("1{:0400},0\n0,2\n", 1)), format!("2{:0400}", 2));
    let entries = [9_007_199_254_740_993, 1, -1, 3].map(i64::to_le_bytes);
    assert_eq!(value_of(npy("<i8", entries)), "27021597764222978");
}

#[test]
fn complex_numbers_are_read_however_they_are_written() {
    for text in [
        "1+2j,3\n0.5j,4-1j\n",
        "x,y\n1 + 2i,3\n0.5i,4-i\n",
        ",0,1\n0,(1+2j),(3+0j)\n1,0.5j,(4-1j)\n",
        " (1.0e+00+2.0e+00j)  (3.0e+00+0.0e+00j)\n (0.0e+00+5.0e-01j)  (4.0e+00-1.0e+00j)\n",
        "\u{feff}1+2i;3\r\n0,5i;4-1i\r\n",
    ] {
        assert_eq!(value_of(text), "6+8.5j", "{text}");
    }
    let entries = [1.0, 2.0, 3.0, 0.0, 0.0, 0.5, 4.0, -1.0].map(f64::to_le_bytes);
    assert_eq!(value_of(npy("<c16", entries)), "6+8.5j");

    let mut mat = format!("{:124}\0\x01IM", "MATLAB 5.0 MAT-file").into_bytes();
    let description: [u32; 12] = [14, 120, 6, 8, 0x806, 0, 5, 8, 2, 2, 0x1_0001, b'A'.into()];
    mat.extend(description.map(u32::to_le_bytes).as_flattened());
    for part in [[1.0, 0.0, 3.0, 4.0], [2.0, 0.5, 0.0, -1.0]] {
        mat.extend([9, 32].map(u32::to_le_bytes).as_flattened());
        mat.extend(part.map(f64::to_le_bytes).as_flattened());
    }
    assert_eq!(value_of(mat), "6+8.5j");
}

#[test]
fn the_three_methods_agree_far_below_the_range_of_floats() {
    let desk = Desk::with(&[("m.csv", &grid(10, |_, _| "1e-40"))]);
    assert!(desk.text("permanent m.csv").starts_with("3.6288e-394\n"));
    let log = 3_628_800_f64.ln() - 400.0 * 10_f64.ln();
    for method in ["exact", "bounds", "estimate"] {
        let found = desk.json(&format!("permanent m.csv --method {method} --seed 1"));
        let number = |key: &str| found[key].as_f64().unwrap();
        assert!((number("log_lower")..=number("log_upper")).contains(&log), "{found}");
        assert!(method == "bounds" || (number("log_value") - log).abs() < 1e-9, "{found}");
    }
}

#[test]
fn refusals_name_the_way_out() {
    let desk = Desk::with(&[
        ("big.csv", &grid(60, |_, _| "0.5")),
        ("signed.csv", "1,2\n3,-4\n"),
        ("stray.csv", "1+2j,1\n1,2\n1+2k,3\n"),
    ]);
    desk.assert_fails("permanent big.csv", 1, "--method bounds");
    desk.assert_fails("permanent signed.csv --method bounds", 1, "row 1, column 1");
    desk.assert_fails("permanent stray.csv", 1, "line 3");
    desk.assert_fails("permanent signed.csv --samples 5", 2, "--method estimate");
}

#[test]
fn printed_logarithms_are_still_bounds() {
    let text = Desk::with(&[("m.csv", "5\n")]).text("permanent m.csv --method bounds");
    assert!(text.contains("logarithm between 1.609437 and 1.609438"), "{text}");
}

#[test]
fn a_long_rectangle_is_sent_to_the_exact_method() {
    let desk = Desk::with(&[("m.csv", &"1,1\n".repeat(20_000))]);
    desk.assert_fails("permanent m.csv --method bounds", 1, "--method exact");
    assert_eq!(desk.text("permanent m.csv"), "399980000\n");
}

#[test]
fn no_column_of_a_square_matrix_is_called_a_time_axis() {
    let text = "0,1,2,3,4\n5,6,7,8,9\n10,11,12,13,14\n15,16,17,18,19\n20,21,22,23,24\n";
    let output = Desk::with(&[("m.csv", text)]).run("permanent m.csv");
    assert_eq!(output.stdout, b"6778800\n");
    assert!(!String::from_utf8_lossy(&output.stderr).contains("--drop"));
}

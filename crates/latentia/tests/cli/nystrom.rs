use itertools::Itertools;
use latentia_io::Reader;
use linalg_core::nalgebra::DMatrix;

use crate::Desk;

fn point(row: usize) -> (f64, f64) {
    ((row as f64 * 0.7 + 0.1).sin(), (row as f64 * 1.3 + 0.1).cos())
}

fn matrix(desk: &Desk, name: &str) -> DMatrix<f64> {
    Reader::new().read(desk.0.path().join(name)).unwrap().to_matrix()
}

#[test]
fn every_rule_gives_a_factor_of_the_rbf_kernel() {
    let text = (0..60).map(point).map(|(x, y)| format!("{x},{y}")).join("\n");
    let desk = Desk::with(&[("points.csv", &text)]);
    let kernel = DMatrix::from_fn(60, 60, |i, j| {
        let ((a, b), (c, d)) = (point(i), point(j));
        (-((a - c).powi(2) + (b - d).powi(2)) / 2.0).exp()
    });
    for rule in ["trace", "random-pivots", "greedy", "dpp", "uniform"] {
        let line = format!("nystrom points.csv -k 25 --bandwidth 1 --landmarks {rule} -o f.npy");
        let (result, factor) = (desk.json(&line), matrix(&desk, "f.npy"));
        let error = &kernel - &factor * factor.transpose();
        assert_eq!(factor.shape(), (60, 25));
        assert!(error.amax() < 0.05, "{rule}");
        assert!((error.trace() - result["trace_error"].as_f64().unwrap()).abs() < 1e-6, "{rule}");
        let landmarks = result["indices"].as_array().unwrap().iter();
        let mut landmarks = landmarks.map(|index| index.as_u64().unwrap() as usize);
        assert!(landmarks.all(|row| error.row(row).amax() < 1e-6), "{rule}");
    }
}

#[test]
fn new_rows_get_the_stored_scaling_and_columns_by_name() {
    let rows = || (0..40).map(|row| (row, point(row).0 * 1e5, point(row).1));
    let old = rows().map(|(row, price, size)| format!("flat {row},{price},{size}")).join("\n");
    let new =
        rows().take(3).map(|(row, price, size)| format!("flat {row},{size},{price}")).join("\n");
    let desk = Desk::with(&[
        ("old.csv", &format!("name,price,size\n{old}")),
        ("new.csv", &format!("name,size,price\n{new}")),
    ]);
    let output = desk.run("nystrom old.csv -k 8 -o f.csv --save-model model --plot p.svg");
    assert!(String::from_utf8_lossy(&output.stderr).contains("standardised"));
    desk.text("apply model new.csv -o g.csv");
    assert!((matrix(&desk, "f.csv").rows(0, 3) - matrix(&desk, "g.csv")).amax() < 1e-9);
    assert!(desk.read("g.csv").contains("flat 2") && desk.read("p.svg").contains("landmarks"));
}

#[test]
fn faults_name_their_way_out() {
    let desk = Desk::with(&[("gap.csv", "x,y\n,1\n1,2\n3,1\n")]);
    desk.assert_fails("nystrom gap.csv -k 1", 1, "--missing");
    desk.assert_fails("nystrom gap.csv -k 3 --missing drop", 1, "from 1 to 2");
    desk.assert_fails("nystrom gap.csv -k 1 -o f.csv --save-model f.csv", 1, "two outputs");
    let result = desk.json("nystrom gap.csv -k 2 --missing drop");
    let rows = result["indices"].as_array().unwrap().iter().map(|row| row.as_u64().unwrap());
    assert_eq!(rows.sorted().collect_vec(), [1, 2]);
}

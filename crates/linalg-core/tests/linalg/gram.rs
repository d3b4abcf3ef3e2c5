use linalg_core::nalgebra::DMatrix;
use linalg_core::{
    Error, Gram, PivotedCholesky, Precision, Residual, RowMatrix, median_distance, row_major,
};

use crate::{for_each_layout, random};

/// Checks the entries, then residuals refreshed at uneven times, then the factor.
fn check(gram: &Gram<'_>, expected: &DMatrix<f64>, pivots: usize) {
    let items = Vec::from_iter(0..gram.len());
    let roots: Vec<f64> = gram.log_diagonal().iter().map(|log| (log / 2.0).exp()).collect();
    assert!(
        (gram.lower_triangle(&items, &roots).to_matrix() - expected).lower_triangle().amax()
            < 1e-12
    );

    let mut cholesky = PivotedCholesky::new(gram, Precision::Double);
    let mut residuals: Vec<Residual> = items.iter().copied().map(Residual::new).collect();
    for pivot in 0..pivots {
        assert!(cholesky.push(3 * pivot).is_some());
        assert_eq!(cholesky.push(3 * pivot), None);
        cholesky.refresh(&mut residuals[..pivot * pivot % 50]);
    }
    cholesky.refresh(&mut residuals);
    let across = expected.select_rows(cholesky.pivots());
    let explained = across.transpose()
        * across.select_columns(cholesky.pivots()).cholesky().unwrap().solve(&across);
    for (item, residual) in residuals.iter().enumerate() {
        assert!(
            (residual.value() - (1.0 - explained[(item, item)] / expected[(item, item)])).abs()
                < 1e-10
        );
    }
    let factor = cholesky.factor(&roots, 0).to_matrix();
    assert!((&factor * factor.transpose() - explained).amax() < 1e-10);
}

#[test]
fn every_source_and_layout_gives_the_nystrom_approximation() {
    for columns in [3, 23, 45] {
        let rows = random(150, columns, 0);
        let linear = &rows * rows.transpose();
        let cosine = linear
            .map_with_location(|i, j, entry| entry / (linear[(i, i)] * linear[(j, j)]).sqrt());
        let rbf = DMatrix::from_fn(150, 150, |i, j| {
            (-(rows.row(i) - rows.row(j)).norm_squared() / 0.5).exp()
        });
        for_each_layout(&rows, |view| {
            check(&Gram::linear(view).unwrap(), &linear, columns - 1);
            check(&Gram::cosine(view).unwrap(), &cosine, columns - 1);
            check(&Gram::rbf(view, 0.5).unwrap(), &rbf, 40);
        });
        for_each_layout(&linear, |view| check(&Gram::dense(view).unwrap(), &linear, columns - 1));
        check(&Gram::from_fn(150, |i, j| rbf[(i, j)]).unwrap(), &rbf, 40);
    }
}

#[test]
fn an_offset_costs_the_rbf_kernel_no_digits() {
    let gram = Gram::rbf(row_major(&[1.7e12, 1.7e12 + 1.0], 2, 1).unwrap().into(), 1.0).unwrap();
    assert!((gram.lower_triangle(&[0, 1], &[1.0; 2])[(1, 0)] - (-0.5f64).exp()).abs() < 1e-15);
}

#[test]
fn the_median_distance_skips_copies_and_follows_the_scale() {
    for scale in [1e-300, 1.0, 1e300] {
        // The distances are 1, 1, 2, 3, 3, and the 0 between the copies.
        let points = [0.0, 0.0, 1.0, 3.0].map(|point| point * scale);
        assert!(
            (median_distance(row_major(&points, 4, 1).unwrap()).unwrap() / scale - 2.0).abs()
                < 1e-15
        );
    }
    let nearly_constant =
        DMatrix::from_fn(100_000, 1, |row, _| if row == 777 { 1e-9 } else { 0.0 });
    assert_eq!(median_distance(&nearly_constant), Ok(1e-9));
    // Two uniform points on a line of length 2 lie less than 2 - √2 apart half of the time.
    assert!((median_distance(&random(50_000, 1, 1)).unwrap() - (2.0 - 2f64.sqrt())).abs() < 0.05);
}

#[test]
fn a_buffer_of_the_wrong_length_is_an_error() {
    assert_eq!(
        row_major(&[0.0; 5], 2, 3).unwrap_err(),
        Error::BufferLength { len: 5, rows: 2, columns: 3 }
    );
    assert!(row_major::<f32>(&[], usize::MAX, 2).is_err());
}

#[test]
fn a_copy_keeps_every_entry_in_every_layout() {
    for (rows, columns) in [(0, 3), (1, 9), (63, 7), (64, 8), (130, 21)] {
        let matrix = random(rows.max(1), columns, 1);
        for_each_layout(&matrix, |view| {
            let copy = RowMatrix::<f64>::from_view(view.rows(0..rows));
            assert_eq!(copy.to_matrix(), matrix.rows(0, rows));
        });
    }
}

#[test]
fn a_table_too_large_to_copy_is_read_in_every_layout() {
    let rows = random(70_001, 30, 2);
    let items = [0, 64, 33_333, 70_000];
    let chosen = rows.select_rows(&items);
    for_each_layout(&rows, |view| {
        let gram = Gram::linear(view).unwrap();
        let roots = gram.log_diagonal().iter().map(|log| (log / 2.0).exp()).collect::<Vec<_>>();
        let found = gram.lower_triangle(&items, &items.map(|item| roots[item])).to_matrix();
        assert!((found - &chosen * chosen.transpose()).lower_triangle().amax() < 1e-12);
    });
}

use linalg_core::dense::{self, SymmetricEigen};
use linalg_core::nalgebra::{DMatrix, DVector};
use linalg_core::{Error, Progress, RowMatrix, View};

use crate::{for_each_layout, random};

fn wishart(order: usize) -> DMatrix<f64> {
    let root = random(order, order + 20, order as u64);
    &root * root.transpose()
}

fn owned(matrix: &DMatrix<f64>) -> RowMatrix {
    RowMatrix::from_view(View::from(matrix))
}

#[test]
fn products_match_nalgebra_in_every_layout_and_type() {
    for (rows, inner, columns) in [(1, 1, 1), (4, 3, 2), (257, 33, 5), (600, 70, 65)] {
        let (left, right) = (random(rows, inner, 0), random(inner, columns, 1));
        for_each_layout(&left, |view| {
            for_each_layout(&right, |other| {
                assert!((dense::multiply(view, other).to_matrix() - &left * &right).amax() < 1e-13)
            });
            let cross =
                dense::cross_product(rows, inner, &|range| RowMatrix::from_view(view.rows(range)));
            assert!((cross.to_matrix() - left.transpose() * &left).amax() < 1e-11);
        });
        let single = dense::multiply(
            (&left.clone().cast::<f32>()).into(),
            (&right.clone().cast::<f32>()).into(),
        );
        assert!((single.to_matrix().cast::<f64>() - &left * &right).amax() < 1e-4);
    }
}

#[test]
fn eigendecomposition_is_right_at_every_scale() {
    for order in [0, 1, 33, 200, 450] {
        let unit = wishart(order);
        for scale in [1e-300, 1e-24, 1e-18, 1e-12, 1.0, 1e12, 1e300] {
            let eigen = SymmetricEigen::new((&(&unit * scale)).into()).unwrap();
            let (vectors, values) =
                (eigen.vectors.to_matrix(), DVector::from_vec(eigen.values.clone()) / scale);
            let rebuilt = vectors.transpose() * DMatrix::from_diagonal(&values) * &vectors;
            assert!(
                (rebuilt - &unit).norm() <= 1e-13 * unit.norm(),
                "order {order} at scale {scale}"
            );
            assert!(eigen.values.is_sorted_by(|a, b| a >= b));
            assert!(vectors.row_iter().all(|vector| vector.max() >= -vector.min()));
        }
    }
    let holed = DMatrix::from_element(2, 2, f64::NAN);
    assert!(matches!(SymmetricEigen::new((&holed).into()), Err(Error::NotFinite { .. })));
}

#[test]
fn elimination_leaves_the_schur_complement() {
    for (order, count) in
        [(2, 1), (32, 5), (33, 16), (97, 96), (128, 97), (300, 1), (500, 290), (800, 500)]
    {
        let (matrix, rest) = (wishart(order), order - count);
        let cholesky = matrix.view((0, 0), (count, count)).into_owned().cholesky().unwrap();
        let across = matrix.view((0, count), (count, rest)).into_owned();
        let expected = matrix.view((count, count), (rest, rest))
            - across.transpose() * cholesky.solve(&across);

        let (mut work, mut log_determinant) = (owned(&matrix.lower_triangle()), 0.0);
        let mut pivot = |_, pivot: f64| {
            log_determinant += pivot.ln();
            pivot
        };
        dense::eliminate(&mut work, count, Progress::default(), &mut pivot).unwrap();
        assert!(
            (work.to_matrix().view((count, count), (rest, rest)) - expected)
                .lower_triangle()
                .amax()
                < 1e-10
        );
        assert!((log_determinant - cholesky.ln_determinant()).abs() < 1e-10);
    }
}

#[test]
fn a_factorisation_gives_the_diagonal_of_the_inverse() {
    for order in [1, 24, 25, 200, 600] {
        let (matrix, mut pivots) = (wishart(order), Vec::new());
        let mut factor = owned(&matrix);
        let mut record = |index, pivot| {
            pivots.push(pivot);
            pivots[index]
        };
        dense::eliminate(&mut factor, order, Progress::default(), &mut record).unwrap();
        let found = DVector::from_vec(dense::inverse_diagonal(factor, &pivots));
        assert!((found - matrix.cholesky().unwrap().inverse().diagonal()).amax() < 1e-10);
    }
}

#[test]
fn jacobi_keeps_tiny_singular_values() {
    // The product of the singular values is |det|, which row scales multiply exactly.
    let (matrix, scales) = (random(6, 6, 2), [1e30, 1.0, 1e-30, 1e10, 1e-60, 1e-5]);
    let (values, vectors) =
        dense::orthogonalize_rows(RowMatrix::from_fn(6, 6, |i, j| matrix[(i, j)] * scales[i]));
    assert!(
        (values.iter().product::<f64>() / 1e-55 / matrix.determinant().abs() - 1.0).abs() < 1e-12
    );
    assert!((vectors.to_matrix() * vectors.to_matrix().transpose()).is_identity(1e-14));
}

#[test]
fn a_negative_eigenvalue_is_found_and_removed() {
    let basis = random(150, 150, 3).qr().q();
    let with_lowest = |lowest: f64| {
        let values =
            DVector::from_fn(150, |index, _| if index == 0 { lowest } else { (index % 3) as f64 });
        &basis * DMatrix::from_diagonal(&values) * basis.transpose()
    };
    let check =
        |matrix: DMatrix<f64>| dense::check_semidefinite(&|| owned(&matrix), Progress::default());
    assert_eq!(check(with_lowest(-1e-7) * 1e-200), Ok(()));
    assert!(
        matches!(check(with_lowest(-0.01)), Err(Error::Indefinite { eigenvalue }) if (eigenvalue + 0.01).abs() < 1e-12)
    );
    let nearest = dense::nearest_semidefinite((&with_lowest(-5.0)).into()).unwrap();
    assert!((nearest.to_matrix() - with_lowest(0.0)).amax() < 1e-12);
}

#[test]
fn results_do_not_depend_on_the_threads() {
    let matrix = owned(&wishart(900));
    let run = |threads| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let mut eliminated = matrix.clone();
            dense::eliminate(&mut eliminated, 300, Progress::default(), &mut |_, pivot| pivot)
                .unwrap();
            let cross = dense::cross_product(900, 900, &|range| {
                RowMatrix::from_view(matrix.view().rows(range))
            });
            let vectors = SymmetricEigen::new(matrix.view()).unwrap().vectors;
            [eliminated, cross, vectors, dense::multiply(matrix.view(), matrix.view())]
                .map(|result| result.to_matrix())
        })
    };
    let alone = run(1);
    assert!(alone == run(2) && alone == run(8));
}

#[test]
fn cholesky_matches_nalgebra_and_refuses_what_is_not_definite() {
    for order in [0, 1, 5, 70] {
        let matrix = wishart(order);
        let factor = dense::Cholesky::new((&matrix).into()).unwrap();
        let expected = matrix.clone().cholesky().unwrap();
        assert!((factor.lower().to_matrix() - expected.l()).amax() < 1e-10);
        assert!((factor.inverse().to_matrix() - expected.inverse()).amax() < 1e-10);
        assert!((factor.log_det() - expected.ln_determinant()).abs() < 1e-9);
        let mut sides = random(order, 3, 1);
        let solved = expected.solve(&sides);
        factor.solve(sides.as_mut_slice());
        assert!((sides - solved).amax() < 1e-10);
    }
    for corner in [1.0, -1.0, f64::NAN, f64::INFINITY] {
        let matrix = DMatrix::from_row_slice(2, 2, &[1.0, 1.0, 1.0, corner]);
        assert!(dense::Cholesky::new((&matrix).into()).is_none());
    }
}

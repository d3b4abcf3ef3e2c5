use spsd_complete::nalgebra::{DMatrix, DVector};
use spsd_complete::{Blocks, Complete, Error, Method};

use crate::{chain, error, gaussian, low_rank};

fn both_methods() -> [Complete<'static>; 2] {
    [Complete::new(), Complete::new().method(Method::Stitch)]
}

#[test]
fn noiseless_blocks_are_exact_at_any_scale_up_to_rank_equal_to_overlap() {
    for (seed, scale) in [1e-290, 1e-24, 1.0, 1e12, 1e290].into_iter().enumerate() {
        for (order, size, rank) in [(105, 15, 5), (105, 15, 1), (440, 150, 5)] {
            let truth = low_rank(order, rank, seed as u64) * scale;
            let blocks = chain(&truth, size, 5);
            for settings in both_methods()
                .into_iter()
                .flat_map(|settings| [settings, settings.rank(rank), settings.rank(rank + 2)])
            {
                assert!(
                    error(&settings.run(&blocks).unwrap(), &truth) < 1e-9,
                    "{settings:?} at scale {scale}"
                );
            }
            let found = Complete::new().run(&blocks).unwrap();
            assert!(found.is_exact && found.covariance.rank() == rank);
        }
    }
}

#[test]
fn one_shared_variable_too_few_is_an_error() {
    let truth = low_rank(48, 5, 0);
    for settings in both_methods().into_iter().flat_map(|settings| [settings, settings.rank(5)]) {
        let Err(Error::Unrecoverable(fault)) = settings.run(&chain(&truth, 15, 4)) else {
            panic!("{settings:?}")
        };
        assert_eq!((fault.rank, fault.groups.len()), (5, 4));
        assert!(fault.groups.iter().all(|group| group.missing == 1 && group.variables.len() == 15));
    }
}

#[test]
fn silent_or_copied_variables_do_not_count_as_overlap() {
    for copied in [0.0, 2.0] {
        let mut factor = gaussian(21, 3, 1);
        factor.set_row(9, &(factor.row(10) * copied));
        let truth = &factor * factor.transpose();
        let Err(Error::Unrecoverable(fault)) = Complete::new().run(&chain(&truth, 12, 3)) else {
            panic!()
        };
        assert_eq!(fault.groups[0].missing, 1);
        assert!(error(&Complete::new().run(&chain(&truth, 13, 5)).unwrap(), &truth) < 1e-9);
    }
}

#[test]
fn variables_in_mixed_units_each_keep_their_digits() {
    let (unit, units) =
        (low_rank(60, 4, 2), DVector::from_fn(60, |row, _| 10f64.powi(row as i32 % 7 * 4 - 12)));
    let truth = unit.component_mul(&(&units * units.transpose()));
    let found =
        Complete::new().run(&chain(&truth, 20, 10)).unwrap().covariance.to_matrix().unwrap();
    assert!((found.component_div(&(&units * units.transpose())) - unit).amax() < 1e-9);
}

#[test]
fn one_block_gives_its_leading_eigenvectors_whatever_the_spectrum() {
    let basis = gaussian(150, 150, 3).qr().q();
    let spectra: [fn(usize) -> f64; 5] = [
        |index| if index < 6 { 10.0 } else { 0.1 * (index as f64).sin() },
        |index| 1.0 / (1.0 + index as f64),
        |index| 2.0 - index as f64 / 150.0,
        |index| 10f64.powi(-(index as i32)),
        |index| {
            if index < 6 {
                3.0 - index as f64 / 5.0
            } else if index < 30 {
                -5.0
            } else {
                0.01
            }
        },
    ];
    for (case, spectrum) in spectra.into_iter().enumerate() {
        let up_to = |count| {
            &basis
                * DMatrix::from_diagonal(&DVector::from_fn(150, |i, _| {
                    if i < count { spectrum(i) } else { 0.0 }
                }))
                * basis.transpose()
        };
        let found = Complete::new()
            .method(Method::Stitch)
            .rank(6)
            .run(&chain(&up_to(150), 150, 0))
            .unwrap();
        assert!(error(&found, &up_to(6)) < 1e-9, "spectrum {case}");
    }
}

#[test]
fn the_weakest_overlap_is_reported() {
    let mut factor = gaussian(40, 2, 4);
    (20..24).for_each(|row| factor[(row, 1)] *= 1e-3);
    let (truth, mut blocks) = (&factor * factor.transpose(), Blocks::new());
    for (start, size) in [(0, 16), (10, 14), (20, 14), (28, 12)] {
        blocks
            .add(
                &Vec::from_iter(start..start + size),
                truth.view((start, start), (size, size)),
                None,
            )
            .unwrap();
    }
    let weakest = Complete::new().run(&blocks).unwrap().order.weakest.unwrap();
    assert_eq!((weakest.block, weakest.shared), (2, 4));
    assert!(weakest.margin.unwrap() < 2e-3);
}

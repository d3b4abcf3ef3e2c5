use spsd_complete::nalgebra::DMatrix;
use spsd_complete::{Blocks, Complete, CoreError, Error, Layout, row_major};

use crate::{chain, error, gaussian, low_rank};

fn masked(truth: &DMatrix<f64>, is_observed: impl Fn(usize, usize) -> bool) -> DMatrix<f64> {
    truth
        .map_with_location(|i, j, entry| if i == j || is_observed(i, j) { entry } else { f64::NAN })
}

#[test]
fn the_blocks_of_a_matrix_with_gaps_are_found_in_any_order() {
    let truth = low_rank(100, 4, 0);
    let place = |variable: usize| variable * 37 % 100;
    let in_chain = |i: usize, j: usize| {
        (0..6)
            .any(|block| [i, j].iter().all(|&v| (16 * block..16 * block + 20).contains(&place(v))))
    };
    let in_ring = |i: usize, j: usize| {
        (0..5).any(|block| [i, j].iter().all(|&v| (place(v) + 20 * block) % 100 < 26))
    };
    let cases = [
        (masked(&truth, in_chain), Some(6)),
        (masked(&truth, |i, j| i > j && in_chain(i, j)), Some(6)),
        (masked(&truth, in_ring), Some(5)),
        (masked(&truth, |i, j| place(i).abs_diff(place(j)) < 8), Some(93)),
        (masked(&truth, |i, j| (i * j + i + j) % 17 > 0), None),
    ];
    for (observed, count) in cases {
        let blocks = Blocks::from_gaps(&observed).unwrap();
        assert!(count.is_none_or(|count| count == blocks.layout().blocks().len()));
        assert!(error(&Complete::new().run(&blocks).unwrap(), &truth) < 1e-9);
    }
}

#[test]
fn a_block_whose_pairs_all_lie_in_others_is_still_found() {
    let triangles = [[0, 1, 3], [1, 2, 4], [0, 2, 5]];
    let truth = low_rank(6, 2, 1);
    let observed = masked(&truth, |i, j| {
        triangles.iter().any(|triangle| triangle.contains(&i) && triangle.contains(&j))
    });
    assert!(
        error(&Complete::new().run(&Blocks::from_gaps(&observed).unwrap()).unwrap(), &truth) < 1e-9
    );
}

#[test]
fn recordings_are_matched_by_name_and_may_have_gaps() {
    let mut recording = gaussian(50, 3, 2).add_scalar(1e6);
    (recording[(0, 0)], recording[(7, 2)]) = (f64::NAN, f64::NAN);
    let mut blocks = Blocks::new();
    blocks.name(&["c", "a"]).unwrap();
    let variables = blocks.name(&["a", "b", "c"]).unwrap();
    blocks.add_recording(&variables, &recording).unwrap();
    let both = recording.clone().remove_rows_at(&[0, 7]);
    let centred = |column: usize| both.column(column).add_scalar(-both.column(column).mean());
    assert!(
        (blocks.observed(&[0, 1, 2])[(0, 1)] - centred(0).dot(&centred(2)) / 47.0).abs() < 1e-9
    );
}

#[test]
fn rounded_blocks_keep_their_rank() {
    let truth = low_rank(70, 4, 3);
    for rounded in [
        truth.map(|entry| f64::from(entry as f32)),
        truth.map(|entry| (entry * 1e6).round() / 1e6),
        truth.map(|entry| (entry * 1e3).round() / 1e3),
    ] {
        let found = Complete::new().run(&chain(&rounded, 30, 10)).unwrap();
        assert!(found.covariance.rank() == 4 && error(&found, &truth) < 1e-3);
    }
}

#[test]
fn bad_input_is_named() {
    let complete =
        |entries: &[f64]| Complete::new().run(&Blocks::from_gaps(row_major(entries, 2, 2)?)?);
    assert!(matches!(
        complete(&[1.0, 0.5, 0.4, 1.0]),
        Err(Error::Core(CoreError::NotSymmetric { .. }))
    ));
    assert!(matches!(
        complete(&[f64::INFINITY, 0.0, 0.0, 1.0]),
        Err(Error::Core(CoreError::NotFinite { .. }))
    ));
    assert_eq!(complete(&[f64::NAN, 0.5, 0.5, 1.0]), Err(Error::NoVariance(0)));
    assert_eq!(complete(&[1.0, f64::NAN, f64::NAN, f64::NAN]), Err(Error::Unobserved(1)));
    assert_eq!(complete(&[0.0, 7.0, 7.0, 0.0]), Err(Error::NotCovariance(0)));
    assert_eq!(complete(&[0.0; 4]).unwrap().covariance.entry(0, 1), 0.0);
    assert_eq!(
        Complete::new().run(&Blocks::new()),
        Err(Error::Core(CoreError::Empty("variables")))
    );
    assert_eq!(Layout::new([[0, 1, 0]]), Err(Error::RepeatedVariable(0)));
    assert_eq!(Layout::new([[0, usize::MAX]]).unwrap().check(1), Err(Error::Unobserved(1)));
    assert_eq!(Layout::new([[0, 1]]).unwrap().check(3), Err(Error::Rank { rank: 3, largest: 2 }));
    assert_eq!(Blocks::new().name(&["a", "a"]), Err(Error::RepeatedName("a".into())));
    assert_eq!(Blocks::new().add_recording(&[0], &gaussian(1, 1, 0)), Err(Error::TooFewSamples(1)));
}

#[cfg(feature = "serde")]
#[test]
fn a_saved_covariance_is_checked_when_it_is_read() {
    use spsd_complete::Covariance;

    let model = Complete::new().run(&chain(&low_rank(8, 2, 4), 6, 4)).unwrap().covariance;
    let mut saved = serde_json::to_value(&model).unwrap();
    assert_eq!(serde_json::from_value::<Covariance>(saved.clone()).unwrap(), model);
    saved["private_variances"][0] = (-1.0).into();
    assert!(serde_json::from_value::<Covariance>(saved).is_err());
}

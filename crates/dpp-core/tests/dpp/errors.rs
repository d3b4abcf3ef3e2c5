use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering};

use dpp_core::nalgebra::DMatrix;
use dpp_core::{CoreError, Dpp, Error, Kernel, Sampling, Select, Step, Window, row_major};

use crate::oracle::gaussian;
use crate::samplers::METHODS;

#[test]
fn bad_settings_are_named() {
    let features = gaussian(5, 3, 0);
    let kernel = Kernel::cosine(&features).unwrap();
    let message = |settings: Select<'_>| settings.run(&kernel).unwrap_err().to_string();
    assert_eq!(message(Select::new(6)), "6 items were asked for, but there are only 5");
    assert_eq!(
        message(Select::new(2).diversity(f64::NAN)),
        "the diversity is NaN, but must be from 0 to 1"
    );
    assert_eq!(message(Select::new(2).scores(&[1.0])), "there are 1 scores, but 5 are needed");
    assert_eq!(
        message(Select::new(2).include(&[5])),
        "there is no item 5: there are 5, counted from 0"
    );
    assert_eq!(message(Select::new(2).include(&[1, 1])), "item 1 is named twice");
    assert_eq!(
        message(Select::new(1).include(&[1, 2])),
        "1 items were asked for, but 2 must be included"
    );
    assert_eq!(
        message(Select::new(2).window(Window::Sliding(0))),
        "the window is 0, but must be at least 1"
    );
    assert_eq!(
        message(Select::new(4).refine(true)),
        "4 items were asked for, but the kernel's rank allows only 3"
    );
}

#[test]
fn bad_kernels_are_named() {
    let dense = |entries: &[f64]| Kernel::dense(row_major(entries, 2, 2).unwrap()).unwrap_err();
    assert!(matches!(
        dense(&[1.0, 0.5, 0.4, 1.0]),
        Error::Core(CoreError::NotSymmetric { row: 1, column: 0, .. })
    ));
    assert_eq!(dense(&[1.0, 2.0, 2.0, 1.0]), CoreError::Indefinite { eigenvalue: -1.0 }.into());
    assert!(matches!(
        dense(&[1.0, f64::INFINITY, 0.0, 1.0]),
        Error::Core(CoreError::NotFinite { row: 0, column: 1, .. })
    ));
    assert!(matches!(
        Kernel::dense(&gaussian(2, 3, 0)),
        Err(Error::Core(CoreError::NotSquare { .. }))
    ));
    assert!(matches!(
        Kernel::rbf(&gaussian(2, 3, 0), 0.0),
        Err(Error::Core(CoreError::Bandwidth(_)))
    ));
    assert!(
        matches!(Dpp::from_marginal(&DMatrix::from_element(2, 2, 0.6)), Err(Error::MarginalAboveOne(value)) if (value - 1.2).abs() < 1e-9)
    );
}

#[test]
fn a_fault_in_a_large_kernel_is_an_error_from_whatever_meets_it() {
    // Every pair is valid, but the eigenvalues reach 1 - 1.8.
    let banded = |i: usize, j: usize| [1.0, 0.9].get(i.abs_diff(j)).copied().unwrap_or(0.0);
    let matrix = DMatrix::from_fn(1100, 1100, banded);
    let is_indefinite = |error| matches!(error, Error::Core(CoreError::Indefinite { .. }));
    assert!(is_indefinite(Dpp::new(Kernel::dense(&matrix).unwrap()).unwrap_err()));
    assert!(is_indefinite(Select::new(1000).run(&Kernel::dense(&matrix).unwrap()).unwrap_err()));

    let holed = Kernel::from_fn(400, |i, j| if i == j { 1.0 } else { f64::NAN }).unwrap();
    let is_not_finite = |error| matches!(error, Error::Core(CoreError::NotFinite { .. }));
    for window in [Window::All, Window::Sliding(3)] {
        assert!(is_not_finite(Select::new(5).window(window).run(&holed).unwrap_err()));
    }
    let dpp = Dpp::new(holed).unwrap().with_size(3).unwrap();
    METHODS.into_iter().for_each(|method| {
        assert!(is_not_finite(Sampling::new().method(method).run(&dpp).unwrap_err()))
    });
}

#[test]
fn impossible_conditions_are_errors() {
    let dpp = Dpp::new(
        Kernel::linear(row_major(&[1.0, 0.0, 2.0, 0.0, 0.0, 1.0], 3, 2).unwrap()).unwrap(),
    )
    .unwrap();
    assert_eq!(dpp.given(&[0, 1], &[]).unwrap_err(), Error::ImpossibleCondition(1));
    let copies = Kernel::cosine(row_major(&[1.0, 0.0, 1.0, 0.0, 0.0, 1.0], 3, 2).unwrap()).unwrap();
    assert_eq!(
        Select::new(3).include(&[0, 1]).refine(true).run(&copies),
        Err(Error::ImpossibleCondition(1))
    );
    assert_eq!(dpp.given(&[0], &[0]).unwrap_err(), Error::Core(CoreError::RepeatedItem(0)));
    assert_eq!(
        dpp.given(&[], &[2]).unwrap().given(&[2], &[]).unwrap_err(),
        Error::ImpossibleCondition(2)
    );
    assert_eq!(dpp.next_item_probabilities(&[0, 2]).unwrap_err(), Error::NoNextItem);
    assert!(matches!(dpp.with_expected_size(2.0), Err(Error::ExpectedSize { rank: 2, .. })));
}

#[test]
fn empty_and_zero_inputs_have_the_empty_set() {
    for (rows, columns) in [(0, 0), (0, 3), (3, 0), (3, 3)] {
        let zeros = DMatrix::<f64>::zeros(rows, columns);
        let kernel = Kernel::cosine(&zeros).unwrap();
        assert_eq!(Select::new(rows).run(&kernel).unwrap().indices, Vec::from_iter(0..rows));
        let dpp = Dpp::new(kernel).unwrap();
        assert_eq!(dpp.log_probability(&[]).unwrap(), 0.0);
        METHODS.into_iter().for_each(|method| {
            assert_eq!(Sampling::new().method(method).run(&dpp).unwrap(), [[0; 0]])
        });
    }
}

#[test]
fn work_past_the_limits_is_refused_at_once() {
    let kernel = Kernel::from_fn(1_000_000, |i, j| f64::from(i == j)).unwrap();
    assert!(matches!(
        Select::new(10_000).run(&kernel),
        Err(Error::Core(CoreError::TooLarge { .. }))
    ));
    let dpp = Dpp::new(kernel).unwrap();
    assert!(matches!(
        Sampling::new().draws(usize::MAX).run(&dpp),
        Err(Error::Core(CoreError::TooLarge { .. }))
    ));
    assert!(Sampling::new().run(&dpp.with_size(5000).unwrap()).is_err());
}

#[test]
fn a_huge_draw_is_refused_without_sketching_all_the_items() {
    let entries = AtomicUsize::new(0);
    let narrow = |i: usize, j: usize| {
        entries.fetch_add(1, Ordering::Relaxed);
        f64::from(i == j)
    };
    let dpp = Dpp::new(Kernel::from_fn(300_000, narrow).unwrap()).unwrap();
    assert!(matches!(Sampling::new().run(&dpp), Err(Error::Intractable { size: 150_000, .. })));
    // The largest sketch that fits in memory would have 512 columns.
    assert!(entries.swap(0, Ordering::Relaxed) < 64 * 300_000);
    let fixed = Sampling::new().run(&dpp.with_size(200).unwrap());
    assert!(matches!(fixed, Err(Error::Intractable { size: 200, .. })));
    assert!(entries.load(Ordering::Relaxed) < 4 * 300_000);
}

#[test]
fn long_calls_can_be_cancelled() {
    let points = gaussian(500, 10, 1);
    let kernel = Kernel::rbf(&points, 1.0).unwrap();
    let stop_at_three = |step: Step| {
        if step.done < 3 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };
    assert_eq!(
        Select::new(10).progress(&stop_at_three).run(&kernel).unwrap_err(),
        CoreError::Cancelled.into()
    );
    let dpp = Dpp::with_progress(kernel, &stop_at_three).unwrap();
    assert_eq!(Sampling::new().run(&dpp).unwrap_err(), CoreError::Cancelled.into());
    assert_eq!(dpp.inclusion_probabilities().unwrap_err(), CoreError::Cancelled.into());
}

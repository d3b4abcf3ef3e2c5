use itertools::Itertools;
use nalgebra::DMatrix;
use stable_poly::CoreError;
use stable_poly::*;

use crate::oracle::*;

/// Compares values, marginals and vertices with sums over `law`, whose sets may repeat items.
#[track_caller]
fn assert_matches(polynomial: &impl Polynomial, law: &Law) {
    let rng = &mut rng(1);
    for reach in [0.0, 1.0, 8.0, 60.0] {
        let tilt = uniform(polynomial.variables(), reach, rng);
        let along = |set: &[usize]| set.iter().map(|&item| tilt[item]).sum::<f64>();
        let total = log_sum(law.iter().map(|(set, log)| log + along(set)));
        let (found, marginals) = polynomial.at(&tilt).unwrap();
        assert_close(found, total, 1e-8);
        for (item, &marginal) in marginals.iter().enumerate() {
            let share = |(set, log): &(Vec<usize>, f64)| {
                set.iter().filter(|&&other| other == item).count() as f64
                    * (log + along(set) - total).exp()
            };
            assert_close(marginal, law.iter().map(share).sum(), 1e-8);
        }
        let best = law.iter().map(|(set, _)| along(set)).fold(f64::NEG_INFINITY, f64::max);
        assert_close(
            polynomial.vertex(&tilt).iter().zip(&tilt).map(|(a, y)| a * y).sum(),
            best,
            1e-9,
        );
    }
}

fn law_of(polynomial: &Explicit) -> Law {
    polynomial.terms().map(|(term, weight)| (term.to_vec(), weight.ln())).collect()
}

#[test]
fn determinantal_polynomials_match_their_minors() {
    for (measure, law) in dpps() {
        assert_matches(&measure, &law);
        law.iter().for_each(|(set, log)| assert_close(measure.log_weight(set), *log, 1e-7));
    }
}

#[test]
fn heavy_duplicates_do_not_pass_for_independent() {
    let features = matrix(&[[3e12, 1e12], [6e12, 2e12], [0.0, 0.0], [0.0, 1.0]]);
    let law = vec![(vec![0, 3], 9e24_f64.ln()), (vec![1, 3], 36e24_f64.ln())];
    let kernel = &features * features.transpose();
    for measure in [Determinantal::from_features(&features), Determinantal::from_kernel(&kernel)] {
        assert_matches(&measure.unwrap().with_size(2).unwrap(), &law);
    }
}

#[test]
fn matroids_match_their_bases() {
    let pieces =
        SpanningTrees::new(7, &[(0, 1), (1, 0), (1, 2), (2, 0), (3, 3), (4, 5), (5, 4)]).unwrap();
    let parts = PartitionMatroid::new(&[0, 1, 0, 1, 2, 0], &[2, 1, 0, 0]).unwrap();
    fn check(measure: impl SetWeight, count: usize) {
        let listed = Explicit::expand(&measure).unwrap();
        assert_eq!(listed.terms().len(), count);
        assert_matches(&measure, &law_of(&listed));
        assert_matches(&listed, &law_of(&listed));
    }
    check(complete_graph(4), 16);
    check(complete_graph(5), 125);
    check(Complement::new(complete_graph(5)).unwrap(), 125);
    check(Scaled::new(complete_graph(3), &[1.0, -2.0, 0.5]).unwrap(), 3);
    check(pieces, 10);
    check(parts, 6);
    for (size, count) in [(0, 1), (3, 20), (6, 1)] {
        check(Elementary::new(6, size).unwrap(), count);
    }
    assert_close(complete_graph(60).log_total().unwrap(), 58.0 * 60_f64.ln(), 1e-9);
}

#[test]
fn operations_match_their_expansions() {
    let first = Explicit::new(3, [([0], 1.0), ([1], 2.0)]).unwrap();
    let second = Explicit::new(3, [([0], 3.0), ([2], 4.0)]).unwrap();
    let product = first.times(&second).unwrap();
    let law = law_of(&product);
    assert_matches(&LinearForms::new(&matrix(&[[1.0, 2.0, 0.0], [3.0, 0.0, 4.0]])).unwrap(), &law);
    assert_matches(&Product::new(&first, &second).unwrap(), &law);
    assert!(!Product::new(&first, &second).unwrap().is_multi_affine());
    let merged = Explicit::new(2, [([0, 0], 9.0), ([0, 1], 12.0)]).unwrap();
    assert_matches(&Merged::new(&product, &[0, 0, 1], 2).unwrap(), &law_of(&merged));
    assert_eq!(product.derivative(0), Explicit::new(3, [([0], 6.0), ([1], 6.0), ([2], 4.0)]));
    let linear = product.substitute(0, 2.0).unwrap().of_degree(1);
    assert_eq!(linear, Explicit::new(3, [([1], 12.0), ([2], 8.0)]));
    assert_eq!(product.substitute(0, 0.0), Explicit::new(3, [([1, 2], 8.0)]));
}

#[test]
fn bad_input_is_an_error() {
    assert!(matches!(
        Explicit::new(2, [([2], 1.0)]),
        Err(Error::Core(CoreError::NoSuch { index: 2, .. }))
    ));
    assert!(matches!(
        Explicit::new(2, [([0], f64::NAN)]),
        Err(Error::Core(CoreError::Value { .. }))
    ));
    assert_eq!(Explicit::new(2, [([0], 0.0)]), Err(Error::Zero));
    assert!(LinearForms::new(&matrix(&[[1.0, -1.0]])).is_err());
    assert!(SpanningTrees::new(2, &[(0, 2)]).is_err());
    assert!(PartitionMatroid::new(&[0], &[2]).is_err());
    let indefinite = matrix(&[[1.0, -0.9, -0.9], [-0.9, 1.0, -0.9], [-0.9, -0.9, 1.0]]);
    assert!(Determinantal::from_kernel(&indefinite).is_err());
    assert_eq!(
        dpp(5, 2, None, 0.0, 1).0.with_size(3).err(),
        Some(Error::RankExceeded { size: 3, rank: 2 })
    );
    assert!(matches!(
        Explicit::expand(&Elementary::new(90, 40).unwrap()),
        Err(Error::Intractable(_))
    ));
    assert_eq!(complete_graph(3).at(&[0.0, f64::NAN, 0.0]), Err(Error::Unresolved));
}

#[test]
fn polynomials_of_no_items_are_one() {
    for items in [0, 2] {
        let zero = DMatrix::<f64>::zeros(items, items);
        for measure in [Determinantal::from_kernel(&zero), Determinantal::from_features(&zero)] {
            let measure = measure.unwrap();
            let bounds = [0.0, 0.5, 2.0].map(|power| Solver::new().power(&measure, power).unwrap());
            assert!(bounds.iter().all(|bounds| bounds.range.contains(0.0)), "{bounds:?}");
            assert!(Solver::new().product(&measure, &measure).unwrap().range.contains(0.0));
            assert!(
                Solver::new()
                    .capacity(&measure, &(0..items).map(|_| 0.0).collect_vec())
                    .unwrap()
                    .range
                    .contains(0.0)
            );
        }
    }
}

#[test]
fn an_expansion_can_be_cancelled() {
    let (sets, cancel) =
        (stable_poly::Elementary::new(9, 4).unwrap(), |_| std::ops::ControlFlow::Break(()));
    let cancelled = Explicit::expand_with_progress(&sets, &cancel);
    assert_eq!(cancelled, Err(stable_poly::CoreError::Cancelled.into()));
}

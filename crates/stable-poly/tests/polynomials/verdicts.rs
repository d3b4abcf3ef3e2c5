use itertools::Itertools;
use nalgebra::DMatrix;
use rand::RngExt;
use stable_poly::*;

use crate::oracle::*;

/// Whether it is Lorentzian and whether it is stable, with every witness checked.
fn decide(polynomial: &Explicit) -> [Option<bool>; 2] {
    [Check::new().lorentzian(polynomial), Check::new().stable(polynomial)].map(|verdict| {
        match verdict.unwrap() {
            Verdict::Proved(_) => Some(true),
            Verdict::Refuted(witness) => {
                assert!(witness.refutes(polynomial), "{witness:?}");
                Some(false)
            }
            Verdict::Unknown => None,
        }
    })
}

/// The powered minors of whole vectors, with no record of where they came from.
fn minors(vectors: &DMatrix<f64>, power: f64) -> Explicit {
    let term = |set: Vec<usize>| {
        let weight = vectors.select_rows(&set).determinant().round().abs().powf(2.0 * power);
        (set, weight)
    };
    Explicit::new(vectors.nrows(), (0..vectors.nrows()).combinations(vectors.ncols()).map(term))
        .unwrap()
}

#[test]
fn real_roots_are_decided_exactly() {
    let times = |p: &[f64], factor: &[f64]| {
        let mut product = vec![0.0; p.len() + factor.len() - 1];
        p.iter()
            .enumerate()
            .cartesian_product(factor.iter().enumerate())
            .for_each(|((i, a), (j, b))| product[i + j] += a * b);
        product
    };
    let mut binomial = (0..12).fold(vec![1.0], |p, _| times(&p, &[1.0, 1.0]));
    assert_eq!(is_real_rooted(&binomial), Ok(true));
    binomial[0] += f64::EPSILON;
    assert_eq!(is_real_rooted(&binomial), Ok(false));
    assert_eq!(is_real_rooted(&[0.9, 3.0, 3.0, 1.0]), Ok(false));
    assert_eq!(is_real_rooted(&[-1e-300, 0.0, 1e300, 0.0]), Ok(true));
    assert_eq!(is_real_rooted(&[0.0]), Err(Error::Zero));
    let rng = &mut rng(0);
    for degree in (0..9).cycle().take(200) {
        let real =
            (0..degree).fold(vec![-1.0], |p, _| times(&p, &[rng.random_range(-4..=4).into(), 2.0]));
        assert_eq!(is_real_rooted(&real), Ok(true), "{real:?}");
        assert_eq!(is_real_rooted(&times(&real, &[5.0, 4.0, 1.0])), Ok(false), "{real:?}");
    }
}

#[test]
fn the_fano_matroid_is_lorentzian_but_not_stable() {
    assert_eq!(fano().terms().len(), 28);
    assert_eq!(decide(&fano()), [Some(true), Some(false)]);
}

#[test]
fn two_disjoint_triples_fail_on_support() {
    let triples = Explicit::new(6, [([0, 1, 2], 1.0), ([3, 4, 5], 1.0)]).unwrap();
    assert!(matches!(
        Check::new().lorentzian(&triples),
        Ok(Verdict::Refuted(Witness::Exchange { .. }))
    ));
    assert_eq!(decide(&triples), [Some(false); 2]);
    assert!(
        !(0..6).any(|variable| Witness::Hessian { derivative: vec![variable] }.refutes(&triples))
    );
}

#[test]
fn powers_of_a_dpp_lose_the_properties() {
    let plane = matrix(&[[1.0, 0.0], [0.0, 1.0], [1.0, 1.0], [1.0, -1.0]]);
    for (power, passes) in [(0.5, true), (1.0, true), (1.1, false)] {
        assert_eq!(decide(&minors(&plane, power)), [Some(passes); 2]);
    }
    let cube = DMatrix::from_fn(7, 3, |item, bit| (((item + 1) >> bit) & 1) as f64);
    assert_eq!(decide(&minors(&cube, 0.5)), [Some(true), Some(false)]);
    assert_eq!(decide(&minors(&cube, 1.0)), [Some(true), None]);
}

#[test]
fn no_witness_is_no_proof() {
    let trees = Explicit::expand(&complete_graph(4)).unwrap();
    assert_eq!(decide(&trees.derivative(0).unwrap()), [Some(true); 2]);
    assert_eq!(decide(&Explicit::new(6, trees.terms()).unwrap()), [Some(true), None]);
    // Dual volume sampling: sets of four rows, weighted by the determinant of their Gram matrix.
    let rows = matrix(&[[1.0, 0.0], [0.0, 1.0], [1.0, 1.0], [1.0, -1.0], [2.0, 1.0], [1.0, 3.0]]);
    let volumes = (0..6).combinations(4).map(|set| {
        let chosen = rows.select_rows(&set);
        (set, (chosen.transpose() * chosen).determinant())
    });
    assert_eq!(decide(&Explicit::new(6, volumes).unwrap()), [Some(true), None]);
}

#[test]
fn three_items_are_decided_as_the_discriminants_say() {
    let rng = &mut rng(0);
    let mut stable_count = 0;
    for _ in 0..400 {
        let c: [f64; 8] = std::array::from_fn(|set| {
            rng.random_range(1..=if set % 7 == 0 { 2 } else { 6 }).into()
        });
        let terms =
            (0..8).map(|set| ((0..3).filter(|item| (set >> item) & 1 == 1).collect_vec(), c[set]));
        let stable = [(1, 2, 4), (1, 4, 2), (2, 4, 1)].iter().all(|&(i, j, k)| {
            let (square, constant) =
                (c[i + k] * c[j + k] - c[k] * c[7], c[i] * c[j] - c[0] * c[i + j]);
            let linear = c[i] * c[j + k] + c[j] * c[i + k] - c[0] * c[7] - c[k] * c[i + j];
            square >= 0.0 && constant >= 0.0 && linear * linear <= 4.0 * square * constant
        });
        assert_eq!(decide(&Explicit::new(3, terms).unwrap()), [Some(false), Some(stable)]);
        stable_count += usize::from(stable);
    }
    assert!((20..380).contains(&stable_count));
}

#[test]
fn quadratics_are_decided_as_their_eigenvalues_say() {
    let rng = &mut rng(0);
    for _ in 0..300 {
        let half = DMatrix::from_fn(4, 4, |i, j| {
            f64::from(rng.random_range(0..=if i == j { 1 } else { 4 }))
        });
        let terms = (0..4).cartesian_product(0..4).map(|(i, j)| ([i, j], half[(i, j)]));
        let positive = (&half + half.transpose())
            .symmetric_eigenvalues()
            .iter()
            .filter(|v| **v > 1e-9)
            .count();
        assert_eq!(decide(&Explicit::new(4, terms).unwrap()), [Some(positive == 1); 2]);
    }
}

#[test]
fn newtons_inequalities_make_lorentzian_but_not_stable() {
    let terms = [([0, 0, 0], 1.0), ([0, 0, 1], 3.0), ([0, 1, 1], 3.0), ([1, 1, 1], 0.9)];
    assert_eq!(decide(&Explicit::new(2, terms).unwrap()), [Some(true), Some(false)]);
}

#[test]
fn masons_inequality_holds_on_the_fano_matroid() {
    let sets = (0..7).powerset().filter(|set| fano_independent(set)).collect_vec();
    let share = |size: usize| {
        sets.iter().filter(|set| set.len() == size).count() as f64
            / (0..7).combinations(size).count() as f64
    };
    assert!((1..4).all(|size| share(size).powi(2) >= share(size - 1) * share(size + 1)));
    // The inequality follows from this polynomial's being Lorentzian.
    let filled = sets.iter().map(|set| ([set.clone(), vec![7; 7 - set.len()]].concat(), 1.0));
    let verdict = Check::new().lorentzian(&Explicit::new(8, filled).unwrap());
    assert_eq!(verdict, Ok(Verdict::Proved(Proof::Hessians)));
}

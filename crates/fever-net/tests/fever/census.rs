use fever_net::Census;
use fever_net::nalgebra::DMatrix;
use itertools::Itertools;

use crate::random;

/// One member of each class, as its connections among neurons 0, 1 and 2, each "from, to".
const MEMBERS: [(&str, &[u8]); 16] = [
    ("003", &[]),
    ("012", &[1]),
    ("102", &[1, 10]),
    ("021D", &[10, 12]),
    ("021U", &[1, 21]),
    ("021C", &[1, 12]),
    ("111D", &[1, 10, 21]),
    ("111U", &[1, 10, 12]),
    ("030T", &[1, 21, 2]),
    ("030C", &[10, 21, 2]),
    ("201", &[1, 10, 12, 21]),
    ("120D", &[10, 12, 2, 20]),
    ("120U", &[1, 21, 2, 20]),
    ("120C", &[1, 12, 2, 20]),
    ("210", &[1, 12, 21, 2, 20]),
    ("300", &[1, 10, 12, 21, 2, 20]),
];

fn brute_force(weights: &DMatrix<f64>) -> Vec<(&'static str, u64)> {
    let class = |triple: Vec<usize>| {
        let is_like = |edges: &[u8], order: Vec<&usize>| {
            (0..3).permutations(2).all(|pair| {
                (weights[(*order[pair[1]], *order[pair[0]])] != 0.0)
                    == edges.contains(&((10 * pair[0] + pair[1]) as u8))
            })
        };
        MEMBERS
            .iter()
            .find(|(_, edges)| triple.iter().permutations(3).any(|order| is_like(edges, order)))
            .unwrap()
            .0
    };
    let counts = (0..weights.nrows()).combinations(3).map(class).counts();
    MEMBERS.iter().map(|&(name, _)| (name, counts.get(name).copied().unwrap_or(0) as u64)).collect()
}

#[test]
fn the_census_equals_brute_force() {
    for (seed, (size, threshold)) in
        [(1, 0.0), (2, -1.0), (3, 0.0), (20, 0.3), (20, 0.0), (20, -0.2), (9, -1.0)]
            .into_iter()
            .enumerate()
    {
        let weights = random(size, size, seed as u64).map(|value| f64::from(value > threshold));
        let census = Census::of(&weights).unwrap();
        assert_eq!(
            census.triads().map(|triad| (triad.name, triad.count)).collect_vec(),
            brute_force(&weights)
        );
        assert!(
            (census.density() * (size * (size - 1)) as f64 - (weights.sum() - weights.trace()))
                .abs()
                < 1e-9
        );
    }
}

#[test]
fn independent_pairs_match_the_null_however_reciprocal() {
    let (own, shared) = (random(300, 300, 1), random(300, 300, 2).upper_triangle());
    let census =
        Census::of(&(own + &shared + shared.transpose()).map(|value| f64::from(value > 0.05)))
            .unwrap();
    assert!(
        census.reciprocity() > 1.5
            && census.triads().all(|triad| (triad.ratio().unwrap() - 1.0).abs() < 0.05)
    );
}

#[test]
fn cortex_has_the_published_ratios() {
    let cortex = Census::cortex();
    let ratio = |name| cortex.triads().find(|triad| triad.name == name).unwrap().ratio().unwrap();
    assert_eq!(cortex.triads().map(|triad| triad.count).sum::<u64>(), 2446);
    assert!((cortex.density() - 931.0 / 8050.0).abs() < 1e-12);
    for (name, expected) in [
        ("021D", 1.45),
        ("111U", 0.60),
        ("201", 0.96),
        ("030C", 3.52),
        ("120D", 3.99),
        ("120C", 1.33),
        ("120U", 3.33),
        ("300", 7.72),
    ] {
        assert!((ratio(name) - expected).abs() < 0.01, "{name}");
    }
}

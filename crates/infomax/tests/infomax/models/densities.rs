use infomax::density::{Hypergraph, Profile, Radial};
use infomax::{Density, Error};

use super::gaussian;

fn at(density: &dyn Density, sources: &[f64]) -> (f64, Vec<f64>, Vec<f64>) {
    let (mut score, mut slope) = (vec![9.0; sources.len()], vec![9.0; sources.len()]);
    (density.evaluate(sources.len(), sources, &mut score, &mut slope), score, slope)
}

#[test]
fn scores_and_slopes_are_derivatives_and_batches_are_sums() {
    let profiles =
        [Profile::Laplace { smoothing: 0.1 }, Profile::Student { degrees: 3.0 }, Profile::Flat];
    let radials = profiles.map(|profile| Radial::new(&[2, 1, 3], profile).unwrap());
    let tree = Hypergraph::new(&[vec![0, 1, 2], vec![4, 3], vec![1, 2, 3], vec![5]], 2.5).unwrap();
    let samples = gaussian(6, 37, 0);
    for density in [&radials[0] as &dyn Density, &radials[1], &radials[2], &tree] {
        let (mut scores, mut slopes) = (vec![9.0; samples.len()], vec![9.0; samples.len()]);
        let mut total = density.evaluate(6, samples.as_slice(), &mut scores, &mut slopes);
        for (index, sample) in samples.as_slice().chunks(6).enumerate() {
            total -= at(density, sample).0;
            for source in 0..6 {
                let [up, down] = [1e-5, -1e-5].map(|step| {
                    let mut moved = sample.to_vec();
                    moved[source] += step;
                    at(density, &moved)
                });
                assert!(((up.0 - down.0) / 2e-5 - scores[6 * index + source]).abs() < 1e-7);
                assert!(
                    ((up.1[source] - down.1[source]) / 2e-5 - slopes[6 * index + source]).abs()
                        < 1e-7
                );
            }
        }
        assert!(total.abs() < 1e-10);
    }
}

#[test]
fn summing_out_the_end_of_a_chain_leaves_the_other_group() {
    let chain = Hypergraph::new(&[vec![0, 1], vec![1, 2]], 5.0).unwrap();
    let pair = Radial::new(&[2], Profile::Student { degrees: 5.0 }).unwrap();
    let ratio = |a: f64, b: f64| {
        let term = |step: i32| (-at(&chain, &[a, b, f64::from(step) / 10.0]).0).exp();
        (-3000..3000).map(term).sum::<f64>() * at(&pair, &[a, b]).0.exp()
    };
    assert!((ratio(0.3, 0.1) / ratio(-1.0, 4.0) - 1.0).abs() < 1e-8);
}

#[test]
fn loops_gaps_and_bad_profiles_are_refused() {
    let mut triangle = vec![vec![0, 1], vec![1, 2], vec![2, 0]];
    assert_eq!(Hypergraph::new(&triangle, 3.0), Err(Error::Loop));
    triangle.push(vec![0, 1, 2]);
    assert!(Hypergraph::new(&triangle, 3.0).is_ok());
    assert_eq!(Hypergraph::new(&[vec![0, usize::MAX]], 3.0), Err(Error::Ungrouped(1)));
    assert!(Radial::new(&[2, 0], Profile::Flat).is_err());
    assert!(Radial::new(&[usize::MAX], Profile::Flat).is_err());
    assert!(Radial::new(&[2], Profile::Student { degrees: f64::NAN }).is_err());
}

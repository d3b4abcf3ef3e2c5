use dpp_learn::CoreError;
use dpp_learn::nalgebra::DMatrix;
use dpp_learn::{Baskets, Error, Learn, Model};

use crate::laws::{Law, kernel, uniform};

#[test]
fn a_planted_exponent_is_recovered_at_any_scale_of_the_kernel() {
    let kernel = kernel(8, 0);
    for (exponent, size) in [0.5, 1.0, 2.0].into_iter().flat_map(|p| [(p, None), (p, Some(3))]) {
        let baskets = Law::power(&kernel, exponent, size).draw(50_000, 1);
        for scale in [1e-40, 1.0, 1e6] {
            let fit = Learn::new()
                .fit_power_of(&baskets, &Model::from_kernel(&(&kernel * scale)).unwrap())
                .unwrap();
            assert!((fit.power / exponent - 1.0).abs() < 0.04, "{exponent}: {}", fit.power);
            assert_eq!(fit.size, size);
            assert!(size.is_some() || (fit.log_item_weight + fit.power * scale.ln()).abs() < 0.03);
        }
    }
}

#[test]
fn a_planted_kernel_is_recovered_with_its_exponent() {
    for (seed, (exponent, size)) in
        (0..).zip([(0.5, None), (1.0, None), (2.0, None), (2.0, Some(4))])
    {
        let law = Law::power(&kernel(8, seed), exponent, size);
        let fit = Learn::new().fit_power(&law.draw(400_000, seed)).unwrap();
        let found = Law::power(&fit.kernel, fit.power, fit.size);
        let misfit = law.divergence(|at, _| found.sets[at].1.ln());
        assert!(
            (fit.power / exponent - 1.0).abs() < 0.15 && misfit < 2e-3,
            "{exponent}: {}, {misfit}",
            fit.power
        );
    }
}

#[test]
fn baskets_that_attract_give_an_exponent_near_zero() {
    let kernel = kernel(6, 0);
    let baskets = Law::power(&kernel, -1.0, None).draw(5_000, 0);
    assert!(
        Learn::new().fit_power_of(&baskets, &Model::from_kernel(&kernel).unwrap()).unwrap().power
            < 1e-3
    );
}

#[test]
fn what_cannot_show_an_exponent_is_an_error() {
    let exponent = |baskets: &Baskets, kernel: &DMatrix<f64>| {
        Learn::new().fit_power_of(baskets, &Model::from_kernel(kernel).unwrap()).unwrap_err()
    };
    let alike = DMatrix::from_fn(5, 5, |i, j| if i == j { 1.0 } else { 0.5 });
    let (free, fixed) =
        (Law::of(&alike).draw(200, 0), Law::power(&alike, 1.0, Some(2)).draw(200, 0));
    assert_eq!(exponent(&free, &(DMatrix::identity(5, 5) * 3.0)), Error::UnidentifiedPower);
    assert_eq!(exponent(&fixed, &alike), Error::UnidentifiedPower);
    let thin = uniform(5, 1, 0);
    assert_eq!(exponent(&fixed, &(&thin * thin.transpose())), Error::SingularBasket);
    assert!(matches!(exponent(&free, &kernel(4, 0)), Error::Core(CoreError::Length { .. })));
    let singles = Baskets::new(3, [[0], [1]]).unwrap();
    assert_eq!(Learn::new().fit_power(&singles).unwrap_err(), Error::UnidentifiedPower);
}

//! Subspaces, tensors and spectra.

use infomax::metrics::block_amari_distance;
use infomax::nalgebra::DMatrix;
use infomax::{Ica, Isa, Multiway, Sobi, Stop};

use super::{distance, gaussian, peaky_and_flat};

#[test]
fn isa_finds_peaky_and_flat_groups_of_any_sizes() {
    let cases: [&[usize]; 4] = [&[2, 2, 2, 2], &[1, 3, 2, 1, 4], &[3], &[2, 3, 2, 3, 1, 5, 2, 1]];
    for (seed, sizes) in (0..8).zip(cases.into_iter().cycle()) {
        let width = sizes.iter().sum();
        let (mut sources, mut first) = (gaussian(5000, width, seed), 0);
        let loudness = gaussian(5000, sizes.len(), seed + 50);
        for (group, &size) in sizes.iter().enumerate() {
            for (row, mut part) in sources.columns_mut(first, size).row_iter_mut().enumerate() {
                let is_flat = seed >= 4 && group % 3 == 0;
                part *= if is_flat { part.norm().recip() } else { loudness[(row, group)] };
            }
            first += size;
        }
        let mixing = gaussian(width + 1, width, seed + 100);
        let data = sources * mixing.transpose();
        let fit = Isa::new(sizes).fit(&data).unwrap();
        let error = block_amari_distance(fit.model.unmixing(), &mixing, &fit.groups, &fit.groups);
        assert!(error.clone().unwrap() < 0.04, "{seed}: {error:?}");
        assert_eq!(fit.convergence.stop, Stop::Converged);
        let found = fit.model.transform(&data).unwrap().to_matrix();
        assert!(found.column_iter().all(|source| (source.variance() - 1.0).abs() < 1e-6));
    }
    assert!(Isa::new(&[2, 2]).fit(&gaussian(100, 3, 0)).is_err());
    assert!(Isa::new(&[]).fit(&gaussian(100, 3, 0)).is_err());
}

#[test]
fn multiway_recovers_each_mode_and_its_rank() {
    for seed in 0..4 {
        let factors =
            [(4, 4), (6, 5), (3, 3)].map(|(rows, rank)| gaussian(rows, rank, seed + rank as u64));
        let whole = factors[0].kronecker(&factors[1]).kronecker(&factors[2]);
        let values = peaky_and_flat(200 * 60, 2, seed);
        let cores =
            DMatrix::from_iterator(200, 60, values.column(seed as usize % 2).iter().copied());
        let data = (cores * whole.transpose()).add_scalar(5.0) * 1e-6;
        let fit = Multiway::new(&[4, 6, 3]).fit(&data).unwrap();
        assert_eq!(fit.convergence.stop, Stop::Converged);
        let modes = fit.model.modes();
        for (mode, factor) in modes.iter().zip(&factors) {
            assert!(distance(mode, factor) < 0.04, "{seed}: {}", distance(mode, factor));
        }
        let found = fit.model.transform(&data).unwrap();
        let back = fit.model.inverse_transform(&found).unwrap().to_matrix();
        assert!((back - &data).amax() < 1e-8 * data.amax());
        #[cfg(feature = "serde")]
        assert_eq!(
            fit.model,
            serde_json::from_value(serde_json::to_value(&fit.model).unwrap()).unwrap()
        );
    }
    for shape in [&[2, 2][..], &[], &[0], &[usize::MAX, 6]] {
        assert!(Multiway::new(shape).fit(&gaussian(50, 6, 0)).is_err());
    }
}

#[test]
fn time_structure_separates_gaussian_sources() {
    for poles in [&[0.9, -0.5][..], &[0.9, 0.6, 0.2, -0.3, -0.8]] {
        let mut sources = gaussian(20_000, poles.len(), 1);
        for (j, pole) in poles.iter().enumerate() {
            (1..20_000).for_each(|time| sources[(time, j)] += pole * sources[(time - 1, j)]);
            sources.column_mut(j).normalize_mut();
        }
        let mixing = gaussian(poles.len(), poles.len(), 2);
        let data = sources * mixing.transpose();
        for lags in [1, 12] {
            let fit = Sobi::new().lags(lags).fit(&data).unwrap();
            assert!(distance(&fit.model, &mixing) < 0.025, "{}", distance(&fit.model, &mixing));
            assert_eq!(fit.convergence.stop, Stop::Converged);
        }
        assert!(poles.len() == 2 || distance(&Ica::new().fit(&data).unwrap().model, &mixing) > 0.1);
        assert!(Sobi::new().lags(20_000).fit(&data).is_err());
    }
}

use infomax::CoreError;
use infomax::Error;
use infomax::metrics::{BssEval, amari_distance, block_amari_distance, bss_eval};
use infomax::nalgebra::{DMatrix, DVector};

use super::gaussian;

/// SDR, SIR and SAR from the definition: least squares on explicit delayed copies.
fn oracle(
    references: &DMatrix<f64>,
    source: usize,
    estimate: DVector<f64>,
    taps: usize,
) -> [f64; 3] {
    let length = references.nrows() + taps - 1;
    let delayed = DMatrix::from_fn(length, references.ncols() * taps, |time, j| {
        *references.get((time.wrapping_sub(j % taps), j / taps)).unwrap_or(&0.0)
    });
    let estimate = estimate.resize_vertically(length, 0.0);
    let project = |span: DMatrix<f64>| {
        let basis = span.qr().q();
        &basis * basis.tr_mul(&estimate)
    };
    let (target, all) = (project(delayed.columns(source * taps, taps).into()), project(delayed));
    [(&target, &estimate), (&target, &all), (&all, &estimate)]
        .map(|(part, whole)| 20.0 * (part.norm() / (whole - part).norm()).log10())
}

#[test]
fn ratios_and_matching_agree_with_the_definition() {
    let cases = [(50, 1), (247, 9), (248, 9), (1500, 20)].into_iter().cycle();
    for (seed, (length, taps)) in (0..16).zip(cases) {
        let (references, echoes) = (gaussian(length + 2, 3, seed), gaussian(3, 4, seed + 100));
        let estimates = references.rows(2, length) * gaussian(3, 4, seed + 200)
            + references.rows(0, length) * echoes
            + gaussian(length, 4, seed + 300) * 0.1;
        let references = references.rows(2, length).into_owned();
        let truth =
            DMatrix::from_fn(3, 4, |i, j| oracle(&references, i, estimates.column(j).into(), taps));
        let scorer = BssEval::with_taps(&(references * 1e-200), taps).unwrap();
        let found = scorer.score(&(estimates * 1e200)).unwrap();
        for (source, quality) in found.iter().enumerate() {
            let pairs = [quality.sdr, quality.sir, quality.sar]
                .into_iter()
                .zip(truth[(source, quality.estimate)]);
            pairs.for_each(|(ours, theirs)| {
                assert!((ours - theirs).abs() < 1e-7, "{ours} {theirs}")
            });
        }
        let matchings = (0..64).map(|code| [code % 4, code / 4 % 4, code / 16]);
        let sums = (matchings.filter(|[a, b, c]| a != b && b != c && a != c))
            .map(|columns| (0..3).map(|row| truth[(row, columns[row])][1]).sum::<f64>());
        let sum: f64 = found.iter().map(|quality| quality.sir).sum();
        assert!((sum - sums.fold(f64::MIN, f64::max)).abs() < 1e-6);
    }
}

#[test]
fn perfect_dependent_and_silent_signals() {
    let mut signals = gaussian(3000, 2, 0);
    let perfect = bss_eval(&signals, &signals.select_columns(&[1, 0])).unwrap();
    assert!(perfect[0].estimate == 1 && perfect.iter().all(|quality| quality.sdr > 120.0));
    let twins = bss_eval(&signals.select_columns(&[0, 0]), &signals).unwrap();
    assert!(twins.iter().all(|quality| (quality.sdr + quality.sir + quality.sar).is_finite()));
    assert!(matches!(
        bss_eval(&signals, &gaussian(3000, 1, 0)),
        Err(Error::Core(CoreError::Length { .. }))
    ));
    signals.column_mut(1).fill(0.0);
    assert_eq!(
        bss_eval(&signals, &signals),
        Err(Error::SilentColumn { what: "reference", column: 1 })
    );
}

#[test]
fn amari_distances_match_closed_forms() {
    let identity = DMatrix::identity(2, 2);
    let of =
        |entries: [f64; 4]| amari_distance(&DMatrix::from_row_slice(2, 2, &entries), &identity);
    assert_eq!(of([0.0, -3.0, 2.0, 0.0]), Ok(0.0));
    assert_eq!(of([1.0, -1.0, 1.0, 1.0]), Ok(1.0));
    assert_eq!(of([1.0, 0.5, 0.0, 1.0]), Ok(0.25));
    assert!(of([1.0, 1.0, 0.0, 0.0]).is_err());
    let blocks = DMatrix::from_row_slice(3, 3, &[0.0, 1.0, 2.0, 0.0, 3.0, 1.0, 5.0, 0.0, 0.0]);
    let (found, identity) = ([vec![0, 1], vec![2]], DMatrix::identity(3, 3));
    assert_eq!(block_amari_distance(&blocks, &identity, &found, &[vec![0], vec![1, 2]]), Ok(0.0));
    assert!(block_amari_distance(&blocks, &identity, &found, &found).unwrap() > 0.3);
}

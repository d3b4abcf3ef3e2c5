use std::collections::HashSet;

use dpp_core::distributed::{CoreSets, Moments, Part, Reduction};
use dpp_core::nalgebra::{DMatrix, DVector};
use dpp_core::{Error, Select, Similarity, View, median_distance};

use crate::oracle::{assert_close, gaussian};

const CHUNK: usize = 70;

/// The picks, and the number of passes that they took.
fn in_chunks(
    settings: CoreSets<'_>,
    (count, pinned): (usize, &[usize]),
    features: &DMatrix<f64>,
    scores: &[f64],
) -> Result<(Vec<usize>, usize), Error> {
    let moments = scores.chunks(CHUNK).map(|chunk| Moments::of(chunk).unwrap());
    let z = moments.fold(Moments::default(), Moments::merged).standardize(scores);
    let gather = |items: &[usize]| {
        (features.select_rows(items), Vec::from_iter(items.iter().map(|&item| z[item])))
    };
    let (mut picks, mut passes) = (pinned.to_vec(), 0);
    while picks.len() < count {
        let (picked, mut pool, mut bound) = (gather(&picks).0, Vec::new(), f64::NEG_INFINITY);
        for chunk in Vec::from_iter(0..z.len()).chunks(CHUNK) {
            let items = Vec::from_iter(chunk.iter().copied().filter(|item| !picks.contains(item)));
            let (rows, relevance) = gather(&items);
            let part = Part { items: &items, rows: (&rows).into(), relevance: &relevance };
            let reduction = settings.reduce((&picked).into(), part, chunk.len())?;
            pool.extend(reduction.kept.iter().map(|&position| items[position]));
            bound = bound.max(reduction.bound);
        }
        let (rows, relevance) = gather(&pool);
        let part = Part { items: &pool, rows: (&rows).into(), relevance: &relevance };
        picks.extend(settings.extend((&picked).into(), part, bound)?.iter().map(|&at| pool[at]));
        passes += 1;
    }
    Ok((picks, passes))
}

#[test]
fn a_pass_for_each_pick_gives_the_picks_of_one_machine() {
    let kinds =
        [(Similarity::Cosine, None), (Similarity::Linear, None), (Similarity::Rbf, Some(4.0))];
    for (seed, (columns, pinned)) in
        [(4, &[][..]), (7, &[250, 3]), (40, &[9])].into_iter().enumerate()
    {
        let (features, scores) = (gaussian(300, columns, seed as u64), gaussian(300, 1, 9));
        for (similarity, bandwidth) in kinds {
            for diversity in [0.0, 0.3, 0.9] {
                let (kernel, _) = similarity.kernel(&features, bandwidth).unwrap();
                let select = Select::new(45).diversity(diversity).include(pinned);
                let expected = select.scores(scores.as_slice()).run(&kernel).unwrap().indices;
                let settings = CoreSets::new(45, 300).diversity(diversity).include(pinned);
                let settings = bandwidth.into_iter().fold(settings, CoreSets::bandwidth);
                let settings = settings.similarity(similarity).pool(20).passes(45);
                let found = in_chunks(settings, (45, pinned), &features, scores.as_slice());
                assert_eq!(found.unwrap().0, expected, "{columns}, {similarity:?}, {diversity}");
            }
        }
    }
}

#[test]
fn picks_that_no_dropped_row_could_beat_need_no_further_pass() {
    let (features, scores) = (gaussian(700, 50, 1), gaussian(700, 1, 2));
    let passes = |diversity| {
        let settings = CoreSets::new(12, 700).diversity(diversity).pool(60).passes(4);
        in_chunks(settings, (12, &[]), &features, scores.as_slice()).unwrap().1
    };
    assert_eq!((passes(0.3), passes(1.0)), (1, 4));
}

#[test]
fn no_diversity_takes_one_pass_whatever_the_copies() {
    let distinct = gaussian(20, 3, 6);
    let features =
        DMatrix::from_fn(280, 3, |row, column| distinct[(row.saturating_sub(260), column)]);
    let scores = Vec::from_iter((0..280).map(|row| -f64::from(row)));
    let settings = CoreSets::new(10, 280).diversity(0.0).pool(1);
    let expected = Vec::from_iter([0].into_iter().chain(261..270));
    assert_eq!(in_chunks(settings, (10, &[]), &features, &scores).unwrap(), (expected, 1));
}

#[test]
fn a_long_stage_takes_no_copy_while_a_dropped_row_is_distinct() {
    // One chunk, whose two groups hold the same rows, and keep the same ones.
    let distinct = gaussian(1000, 3, 7);
    let features = DMatrix::from_fn(2000, 3, |row, column| distinct[(row / 2, column)]);
    let (items, zeros) = (Vec::from_iter(0..2000), vec![0.0; 2000]);
    let (settings, rows) = (CoreSets::new(1100, 2000).passes(1).pool(1), View::from(&features));
    let part = Part { items: &items, rows, relevance: &zeros };
    let Reduction { kept, bound, .. } = settings.reduce(rows.rows(0..0), part, 2000).unwrap();
    let candidates = features.select_rows(&kept);
    let pool = Part { items: &kept, rows: (&candidates).into(), relevance: &zeros[..kept.len()] };
    let picks = settings.extend(rows.rows(0..0), pool, bound).unwrap();
    let originals: HashSet<usize> = picks.iter().map(|&pick| kept[pick] / 2).collect();
    assert_eq!((kept.len(), picks.len(), originals.len()), (1100, 550, 550));
}

#[test]
fn moments_merge_at_any_scale_and_offset() {
    let values = DVector::from_column_slice(gaussian(200, 1, 3).as_slice());
    let expected = values.add_scalar(-values.mean()) / values.variance().sqrt();
    for (scale, offset) in [(1.0, 0.0), (1e-300, 0.0), (4e307, 0.0), (1.0, 1e9), (0.0, 0.1)] {
        let scores = (&values * scale).add_scalar(offset);
        let parts = [0..0, 0..1, 1..150, 150..150, 150..200];
        let parts = parts.map(|range| Moments::of(&scores.as_slice()[range]).unwrap());
        let whole = parts.into_iter().fold(Moments::default(), Moments::merged);
        for (found, &expected) in whole.standardize(scores.as_slice()).into_iter().zip(&expected) {
            assert_close(found, if scale == 0.0 { 0.0 } else { expected }, 1e-6);
        }
    }
}

#[test]
fn the_planned_rows_give_the_bandwidth_of_the_whole_table() {
    for rows in [5, 512, 3001] {
        let points = gaussian(rows, 3, 4);
        let sample = CoreSets::new(1, rows).similarity(Similarity::Rbf).plan().unwrap();
        assert_eq!(median_distance(&points.select_rows(&sample)), median_distance(&points));
    }
}

#[test]
fn faults_are_named_by_their_place_in_the_whole_table() {
    let mut features = gaussian(300, 4, 5);
    features[(222, 3)] = f64::NAN;
    let message = |settings: CoreSets<'_>, pinned: &[usize]| {
        in_chunks(settings.include(pinned), (5, pinned), &features, &[0.0; 300])
            .unwrap_err()
            .to_string()
    };
    let settings = CoreSets::new(5, 300);
    for (pool, pinned) in [(30, &[][..]), (300, &[]), (30, &[1, 222])] {
        assert!(message(settings.pool(pool), pinned).starts_with("row 222, column 3 is NaN"));
    }
    assert_eq!(
        message(settings.similarity(Similarity::Rbf), &[]),
        "an rbf kernel without a bandwidth cannot be split into parts"
    );
}

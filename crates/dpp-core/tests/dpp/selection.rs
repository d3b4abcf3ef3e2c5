use std::collections::HashSet;

use dpp_core::nalgebra::{DMatrix, DVector};
use dpp_core::{Kernel, QueryMeasure, Select, Similarity, Until, Window, row_major};

use crate::oracle::{self, assert_close, gaussian, minor, residual};

fn z_scores(scores: &[f64]) -> Vec<f64> {
    let scores = DVector::from_column_slice(scores);
    scores.iter().map(|score| (score - scores.mean()) / scores.variance().sqrt()).collect()
}

/// The documented rule, by determinants. `rank` is where a window closes under `Window::All`.
fn greedy(
    kernel: &DMatrix<f64>,
    scores: &[f64],
    diversity: f64,
    window: Window,
    rank: usize,
    pinned: &[usize],
    count: usize,
) -> Vec<usize> {
    let (z, mut picks) = (z_scores(scores), pinned.to_vec());
    while picks.len() < count {
        let start = match window {
            Window::Sliding(width) => picks.len().saturating_sub(width - 1),
            Window::Disjoint(width) => picks.len() / width * width,
            _ => picks.len() / rank * rank,
        };
        let earlier = if window == Window::All { &picks[..start] } else { &[] };
        let gain = |item: usize| {
            let squared_similarity = |&pick: &usize| {
                kernel[(item, pick)].powi(2) / kernel[(item, item)] / kernel[(pick, pick)]
            };
            let novelty = 1.0 - earlier.iter().map(squared_similarity).fold(0.0, f64::max);
            (1.0 - diversity) * z[item]
                + diversity * (residual(kernel, &picks[start..], item) * novelty).ln()
        };
        let gains = (0..kernel.nrows())
            .rev()
            .filter(|item| !picks.contains(item))
            .map(|item| (item, gain(item)));
        picks.push(gains.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap().0);
    }
    picks
}

#[test]
fn every_window_and_kernel_follows_the_documented_rule() {
    for seed in 0..6 {
        let features = gaussian(150, [5, 9, 40][seed as usize % 3], seed);
        let scores = gaussian(150, 1, seed + 100);
        let (linear, rbf) = (oracle::linear(&features), oracle::rbf(&features, 3.0));
        let kinds = [
            (Kernel::linear(&features), &linear, features.ncols()),
            (Kernel::cosine(&features), &oracle::cosine(&features), features.ncols()),
            (Kernel::dense(&linear), &linear, features.ncols()),
            (Kernel::rbf(&features, 3.0), &rbf, 150),
        ];
        for (kernel, matrix, rank) in kinds {
            let kernel = kernel.unwrap();
            for window in [Window::All, Window::Sliding(1), Window::Sliding(4), Window::Disjoint(4)]
            {
                for (diversity, pinned) in [(0.5, &[][..]), (0.1, &[]), (0.9, &[7, 3])] {
                    let settings = Select::new(30)
                        .scores(scores.as_slice())
                        .diversity(diversity)
                        .window(window)
                        .include(pinned);
                    let expected =
                        greedy(matrix, scores.as_slice(), diversity, window, rank, pinned, 30);
                    assert_eq!(
                        settings.run(&kernel).unwrap().indices,
                        expected,
                        "seed {seed}, {window:?}, {diversity}"
                    );
                }
            }
        }
    }
}

#[test]
fn few_columns_give_the_picks_of_the_same_rows_padded_with_zeros() {
    // Narrow tables are swept whole, and wide ones searched lazily.
    for (rows, columns) in [(63, 2), (64, 3), (129, 8), (5000, 12)] {
        let (narrow, scores) = (gaussian(rows, columns, 11), gaussian(rows, 1, 12));
        let wide = narrow.clone().resize_horizontally(200, 0.0);
        for similarity in [Similarity::Cosine, Similarity::Linear, Similarity::Rbf] {
            for diversity in [0.001, 0.5, 1.0] {
                let settings = Select::new(40).scores(scores.as_slice()).diversity(diversity);
                let [swept, lazy] = [&narrow, &wide]
                    .map(|table| settings.run(&similarity.kernel(table, None).unwrap().0).unwrap());
                assert_eq!(swept.indices, lazy.indices, "{columns}, {similarity:?}, {diversity}");
                assert_close(swept.gains.iter().sum(), lazy.gains.iter().sum(), 1e-3);
            }
        }
    }
}

#[test]
fn many_f32_rows_give_the_picks_of_eager_gram_schmidt() {
    let single = gaussian(10_000, 48, 1).cast::<f32>();
    let mut rows = single.clone().cast::<f64>();
    rows.row_iter_mut().for_each(|mut row| _ = row.normalize_mut());
    let mut expected = vec![0];
    while expected.len() < 40 {
        let direction = rows.row(expected[expected.len() - 1]).normalize();
        rows -= (&rows * direction.transpose()) * direction;
        expected.push(rows.component_mul(&rows).column_sum().imax());
    }
    assert_eq!(Select::new(40).run(&Kernel::cosine(&single).unwrap()).unwrap().indices, expected);
}

#[test]
fn picks_do_not_depend_on_layout_scale_or_threads() {
    let by_column = gaussian(9000, 40, 2);
    let (transposed, huge, tiny) = (by_column.transpose(), &by_column * 1e300, &by_column * 1e-300);
    let padded = DMatrix::from_fn(18_000, 80, |i, j| {
        if i % 2 + j % 2 == 0 { by_column[(i / 2, j / 2)] } else { f64::NAN }
    });
    let pick =
        |kernel: Result<Kernel<'_>, _>| Select::new(130).run(&kernel.unwrap()).unwrap().indices;
    let expected = pick(Kernel::cosine(&by_column));
    assert_eq!(pick(Kernel::cosine(row_major(transposed.as_slice(), 9000, 40).unwrap())), expected);
    assert_eq!(pick(Kernel::cosine(padded.view_with_steps((0, 0), (9000, 40), (1, 1)))), expected);
    assert_eq!(pick(Kernel::cosine(&huge)), expected);
    assert_eq!(pick(Kernel::cosine(&tiny)), expected);
    assert_eq!(pick(Kernel::rbf(&huge, 5e300)), pick(Kernel::rbf(&by_column, 5.0)));
    for threads in [1, 8] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        assert_eq!(pool.install(|| pick(Kernel::cosine(&by_column))), expected);
    }
}

#[test]
fn copies_come_last_and_lose_their_ties() {
    for (columns, window, diversity) in [
        (40, Window::All, 0.5),
        (1, Window::All, 0.5),
        (40, Window::Sliding(5), 0.5),
        (40, Window::Disjoint(5), 0.5),
        (40, Window::All, 0.0),
    ] {
        let distinct = gaussian(200, columns, 3).cast::<f32>();
        let tripled = DMatrix::from_fn(600, columns, |row, column| distinct[(row % 200, column)]);
        let scores: Vec<f64> = (0..600).map(|row| f64::from(row % 200).sin()).collect();
        let settings = Select::new(600).scores(&scores).window(window).diversity(diversity);
        let picks = settings.run(&Kernel::cosine(&tripled).unwrap()).unwrap().indices;
        assert!(picks[..200].iter().all(|&pick| pick < 200), "{window:?} on {columns} columns");
        assert!(picks[200..400].iter().all(|pick| (200..400).contains(pick)));
        assert_eq!(picks.iter().collect::<HashSet<_>>().len(), 600);
    }
}

#[test]
fn no_diversity_ranks_by_score() {
    let (features, scores) = (gaussian(50, 2, 4), gaussian(50, 1, 5));
    let mut expected: Vec<usize> = (0..50).collect();
    expected.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
    let picks = Select::new(20)
        .scores(scores.as_slice())
        .diversity(0.0)
        .run(&Kernel::cosine(&features).unwrap());
    assert_eq!(picks.unwrap().indices, expected[..20]);
    let to_rank = Select::new(20).scores(scores.as_slice()).diversity(0.0).until(Until::Rank);
    assert_eq!(to_rank.run(&Kernel::cosine(&features).unwrap()).unwrap().indices, expected[..2]);
}

#[test]
fn a_window_wider_than_the_rank_keeps_picking() {
    let features = gaussian(40, 3, 6);
    let picks = Select::new(20)
        .window(Window::Sliding(10))
        .run(&Kernel::cosine(&features).unwrap())
        .unwrap();
    assert_eq!((picks.indices.len(), picks.rank_reached), (20, Some(3)));
    assert!(picks.indices.windows(3).all(|triple| minor(&oracle::cosine(&features), triple) > 0.1));
}

#[test]
fn the_mode_stops_when_no_item_raises_the_probability() {
    let matrix = oracle::rbf(&gaussian(40, 2, 7), 1.0) * 5.0;
    let mode =
        Select::new(usize::MAX).until(Until::NoGain).run(&Kernel::dense(&matrix).unwrap()).unwrap();
    assert_eq!(mode.stop, Until::NoGain);
    assert!(mode.gains.iter().all(|&gain| gain >= 0.0));
    assert_close(2.0 * mode.gains.iter().sum::<f64>(), minor(&matrix, &mode.indices).ln(), 1e-9);
    assert!((0..40).all(|item| residual(&matrix, &mode.indices, item) < 1.0));
}

#[test]
fn refinement_ends_where_no_swap_gains() {
    let mut improved = 0;
    for seed in 0..10 {
        let (points, scores) = (gaussian(60, 3, seed), gaussian(60, 1, seed + 50));
        let (matrix, kernel, z) = (
            oracle::rbf(&points, 2.0),
            Kernel::rbf(&points, 2.0).unwrap(),
            z_scores(scores.as_slice()),
        );
        let objective = |set: &[usize]| {
            0.2 * set.iter().map(|&item| z[item]).sum::<f64>() + 0.8 * minor(&matrix, set).ln()
        };
        let settings = Select::new(8).scores(scores.as_slice()).diversity(0.8).include(&[11]);
        let (plain, refined) =
            (settings.run(&kernel).unwrap(), settings.refine(true).run(&kernel).unwrap());
        let best = objective(&refined.indices);
        assert_eq!(refined.indices[0], 11);
        assert_close(refined.gains.iter().sum(), best, 1e-9);
        assert!(best >= objective(&plain.indices));
        improved += usize::from(best > objective(&plain.indices) + 1e-6);
        for (slot, item) in (1..8).flat_map(|slot| (0..60).map(move |item| (slot, item))) {
            let mut swapped = refined.indices.clone();
            swapped[slot] = item;
            assert!(refined.indices.contains(&item) || objective(&swapped) <= best + 1e-8);
        }
    }
    assert!(improved >= 5);
}

#[test]
fn the_youtube_kernel_has_the_published_entries_and_is_repaired_above_alpha_one() {
    let (quality, tokens) = ([2.0, 1.0, 0.5], [vec![1, 2, 3], vec![3, 2, 4, 4], vec![9]]);
    let volume = |kernel: &Kernel<'_>, set: &[usize]| {
        Select::new(2)
            .include(set)
            .diversity(1.0)
            .run(kernel)
            .unwrap()
            .gains
            .iter()
            .sum::<f64>()
            .exp()
    };
    let kernel = Kernel::youtube(&quality, &tokens, 0.8, 0.5).unwrap();
    assert_close(volume(&kernel, &[0, 1]), 4.0 * (1.0 - (0.8 * (-1f64).exp()).powi(2)), 1e-12);
    assert_close(volume(&kernel, &[1, 2]), 0.25 * (1.0 - (0.8 * (-2f64).exp()).powi(2)), 1e-12);
    // [[1, 3], [3, 1]] has eigenvalues 4 and -2, and so becomes 2 everywhere.
    let repaired = Kernel::youtube(&[1.0, 1.0], &[[7], [7]], 3.0, 0.5).unwrap();
    let picks = Select::new(2).diversity(1.0).until(Until::Rank).run(&repaired).unwrap();
    assert_eq!(picks.indices.len(), 1);
    assert_close(picks.gains[0].exp(), 2.0, 1e-12);
}

#[test]
fn queries_score_by_angle_product_or_distance() {
    let rows = row_major(&[3.0f32, 4.0, 0.0, 0.0, -2.0, 0.0], 3, 2).unwrap();
    assert_eq!(QueryMeasure::Cosine.scores(rows, &[2.0, 0.0]).unwrap(), [0.6, 0.0, -1.0]);
    assert_eq!(QueryMeasure::Dot.scores(rows, &[2.0, 0.0]).unwrap(), [6.0, 0.0, -4.0]);
    assert_eq!(QueryMeasure::Distance.scores(rows, &[0.0, 0.0]).unwrap(), [-5.0, 0.0, -2.0]);
}

#[test]
fn the_plane_keeps_the_distances_of_flat_data() {
    let features = gaussian(12, 2, 8);
    let (cosines, items) = (oracle::cosine(&features), Vec::from_iter(0..12));
    let plane = Kernel::cosine(&features).unwrap().plane(&items).unwrap();
    for item in 1..12 {
        let distance = (plane[item].0 - plane[0].0).hypot(plane[item].1 - plane[0].1);
        assert_close(distance * distance, 2.0 - 2.0 * cosines[(0, item)], 1e-12);
    }
}

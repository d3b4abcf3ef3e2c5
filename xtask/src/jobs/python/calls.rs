//! Each job as its library does it. `latentia_calls.py` has the same ones.

use anyhow::{Result, bail};
use dpp_apps::{Nystrom, Outliers};
use dpp_core::{Dpp, Kernel, Sampling, Select};
use dpp_learn::{Baskets, Learn};
use fever_net::{Connect, Dictionary};
use hpm_stack::Hpm;
use infomax::Ica;
use infomax::audio::Separator;
use itertools::Itertools;
use latentia_io::{Table, Values};
use linalg_core::View;
use nalgebra::DMatrix;
use nnsae::Nnsae;
use opt_design::{Enclose, Exact};
use rand::RngExt;
use spsd_complete::{Blocks, Complete};
use stable_poly::permanent;

use super::compare;
use crate::bench::{Bench, Row};
use crate::inputs::generate::{clustered, rng};
use crate::inputs::{generate, prose};
use crate::text::number::grouped;

fn gaussian(rows: usize, columns: usize) -> DMatrix<f64> {
    generate::gaussian(rows, columns, &mut rng(rows as u64))
}

fn singles(table: &Table) -> Result<View<'_, f32>> {
    let Values::F32(values) = table.values() else { bail!("the input is not f32") };
    Ok(values.into())
}

fn doubles(table: &Table) -> Result<View<'_, f64>> {
    let Values::F64(values) = table.values() else { bail!("the input is not f64") };
    Ok(values.into())
}

fn total(items: &[usize]) -> f64 {
    items.iter().sum::<usize>() as f64
}

pub(super) fn select(bench: &Bench) -> Result<Row> {
    let rows = clustered(bench.scale(5_000, 100_000), 384, 200, &mut rng(0));
    let what = format!("Select 100 of {} x 384 f32", grouped(rows.nrows()));
    compare(bench, "select", &what, (&rows).into(), &|table| {
        Ok(total(&Select::new(100).run(&Kernel::cosine(singles(table)?)?)?.indices))
    })
}

pub(super) fn sample(bench: &Bench) -> Result<Row> {
    let rows = gaussian(bench.scale(1_000, 100_000), 100);
    let what = format!("1,000 draws of 30 from {} x 100 features", grouped(rows.nrows()));
    compare(bench, "sample", &what, (&rows).into(), &|table| {
        let dpp = Dpp::new(Kernel::cosine(doubles(table)?)?)?.with_size(30)?;
        Ok(total(&Sampling::new().draws(1_000).seed(0).run(&dpp)?[999]))
    })
}

pub(super) fn learn(bench: &Bench) -> Result<Row> {
    const ITEMS: usize = 100;
    let mut rng = rng(0);
    // The first baskets list the items in order, so that both sides number them alike.
    let item = |basket: usize, place: usize| match 4 * basket + place {
        first @ ..ITEMS => first as f64,
        _ => (basket % 10 * 10 + rng.random_range(0..10)) as f64,
    };
    let rows = DMatrix::from_fn(bench.scale(1_000, 10_000), 4, item);
    let lists = rows.row_iter().map(|row| row.iter().map(|&item| item as usize).collect_vec());
    let (lists, what) =
        (lists.collect_vec(), format!("Learn from {} baskets", grouped(rows.nrows())));
    compare(bench, "learn", &what, (&rows).into(), &|_| {
        Ok(Learn::new().fit(&Baskets::new(ITEMS, &lists)?)?.log_likelihood)
    })
}

pub(super) fn nystrom(bench: &Bench) -> Result<Row> {
    let rows = gaussian(bench.scale(2_000, 100_000), 20);
    let what = format!("Nyström features of {} x 20, k = 200", grouped(rows.nrows()));
    compare(bench, "nystrom", &what, (&rows).into(), &|table| {
        Ok(Nystrom::new(200).approximate(doubles(table)?)?.trace_error)
    })
}

pub(super) fn outliers(bench: &Bench) -> Result<Row> {
    let rows = gaussian(bench.scale(500, 10_000), 10);
    let what = format!("Outlier scores of {} x 10", grouped(rows.nrows()));
    compare(bench, "outliers", &what, (&rows).into(), &|table| {
        Ok(Outliers::new().run(doubles(table)?)?.scores[0])
    })
}

pub(super) fn complete(bench: &Bench) -> Result<Row> {
    let variables = bench.scale(100, 500);
    let factor = gaussian(variables, 5);
    let whole = &factor * factor.transpose() + DMatrix::identity(variables, variables);
    let is_seen = |row: usize, column: usize| (row / 25).abs_diff(column / 25) < 2;
    let seen = whole.map_with_location(|i, j, entry| if is_seen(i, j) { entry } else { f64::NAN });
    let what = format!("Complete {} variables at rank 5", grouped(variables));
    compare(bench, "complete", &what, (&seen).into(), &|table| {
        let blocks = Blocks::from_gaps(doubles(table)?)?;
        let completion = Complete::new().rank(5).validate(true).run(&blocks)?;
        Ok(completion.covariance.to_matrix()?[(0, variables - 1)])
    })
}

pub(super) fn fever(bench: &Bench) -> Result<Row> {
    let rows = gaussian(bench.scale(200, 1_000), 32);
    let what = format!("Connect {} neurons in 32 dimensions", grouped(rows.nrows()));
    compare(bench, "fever", &what, (&rows).into(), &|table| {
        Ok(Connect::new().run(&Dictionary::new(doubles(table)?)?)?.to_matrix()?.column(0).sum())
    })
}

pub(super) fn parts(bench: &Bench) -> Result<Row> {
    let sparse = |rows, columns| gaussian(rows, columns).map(|entry| (entry - 1.0).max(0.0));
    let rows = (sparse(bench.scale(1_000, 20_000), 20) * sparse(20, 200)).cast::<f32>();
    let what = format!("Parts of {} x 200 f32, with 40 units", grouped(rows.nrows()));
    compare(bench, "parts", &what, (&rows).into(), &|table| {
        Ok(Nnsae::new(40).fit(singles(table)?)?.rms_errors.iter().sum())
    })
}

pub(super) fn predict(bench: &Bench) -> Result<Row> {
    let text = prose::prose(bench.scale(5_000, 100_000), &mut rng(0));
    let column = DMatrix::from_fn(text.len(), 1, |at, _| f32::from(text[at]));
    let what = format!("Predict {} bytes", grouped(text.len()));
    compare(bench, "predict", &what, (&column).into(), &|_| {
        Ok(Hpm::new(256).start()?.learn(&text)?.total().bits_per_symbol())
    })
}

pub(super) fn permanent(bench: &Bench) -> Result<Row> {
    // The work doubles with each row.
    let order = bench.scale(1 << 20, 1 << 27).ilog2() as usize;
    let (matrix, what) = (gaussian(order, order), format!("Permanent of order {order}"));
    compare(bench, "permanent", &what, (&matrix).into(), &|table| {
        Ok(permanent::Exact::new().run(&permanent::Matrix::real(doubles(table)?)?)?.to_f64())
    })
}

pub(super) fn design(bench: &Bench) -> Result<Row> {
    let rows = gaussian(bench.scale(200, 5_000), 15);
    let what = format!("Design 30 runs among {} x 15", grouped(rows.nrows()));
    compare(bench, "design", &what, (&rows).into(), &|table| {
        Ok(Exact::new(30).run(doubles(table)?)?.quality.log_det)
    })
}

pub(super) fn ellipsoid(bench: &Bench) -> Result<Row> {
    let rows = gaussian(bench.scale(1_000, 100_000), 20);
    let what = format!("Ellipsoid around {} x 20", grouped(rows.nrows()));
    compare(bench, "ellipsoid", &what, (&rows).into(), &|table| {
        Ok(Enclose::new().run(doubles(table)?)?.ellipsoid.log_volume())
    })
}

pub(super) fn ica(bench: &Bench) -> Result<Row> {
    let rows = gaussian(bench.scale(5_000, 100_000), 32).map(|x| x * x.abs()) * gaussian(32, 32);
    let what = format!("ICA of {} x 32, with its sources", grouped(rows.nrows()));
    compare(bench, "ica", &what, (&rows).into(), &|table| {
        let channels = doubles(table)?;
        Ok(Ica::new().fit(channels)?.model.transform(channels)?[(0, 0)])
    })
}

pub(super) fn separate(bench: &Bench) -> Result<Row> {
    const RATE: usize = 16_000;
    let seconds = bench.scale(3, 10);
    let levels = gaussian(4 * seconds, 2);
    let voice = |at: usize, voice, noise: f64| noise * levels[(4 * at / RATE, voice)].powi(2);
    let voices = gaussian(seconds * RATE, 2).map_with_location(voice);
    let mixture = (voices * gaussian(2, 2)).cast::<f32>();
    let what = format!("Separate two voices in {seconds} s");
    compare(bench, "separate", &what, (&mixture).into(), &|table| {
        Ok(Separator::new().run(singles(table)?, RATE as f64)?.sources[(RATE, 0)].into())
    })
}

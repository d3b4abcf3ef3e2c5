//! Bounds on partition functions, against sums over every set.

use anyhow::Result;
use itertools::Itertools;
use latentia_io::plot::{Figure, Panel};
use nalgebra::DMatrix;
use stable_poly::{Bounds, Determinantal, PartitionMatroid, Solver};

use crate::inputs::generate::gaussian;
use crate::repro::{Claim, Context, Experiment, Outcome};
use crate::truth::oracle::{minor, rbf};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "stable-bounds",
    summary: "Sums over all 4,368 sets of 5 out of 16 points under RBF kernels, beside the bounds \
              that need no sum: for a power of the determinant, for a product with a second \
              kernel's, and for sets with a quota from each half of the points.",
    data: &[],
    run,
};

const ITEMS: usize = 16;
const SIZE: usize = 5;

/// A setting, the logarithm of the sum there, and its bounds.
type Row = (f64, f64, Bounds);

fn run(Context { rng, .. }: &mut Context) -> Result<Outcome> {
    let sets = (0..ITEMS).combinations(SIZE).collect_vec();
    let process = |points: &DMatrix<f64>, bandwidth: f64| -> Result<_> {
        let kernel = rbf(points, bandwidth);
        Ok((
            Determinantal::from_kernel(&kernel)?.with_size(SIZE)?,
            sets.iter().map(|set| minor(&kernel, set)).collect_vec(),
        ))
    };
    let (measure, minors) = process(&gaussian(ITEMS, 2, rng), 1.0)?;
    let solver = Solver::new();

    let (mut powers, mut products, mut quotas): (Vec<Row>, Vec<Row>, Vec<Row>) = Default::default();
    for power in (0..=16).map(|quarters| f64::from(quarters) / 4.0) {
        let sum: f64 = minors.iter().map(|minor| minor.powf(power)).sum();
        powers.push((power, sum.ln(), solver.power(&measure, power)?));
    }
    let other_points = gaussian(ITEMS, 2, rng);
    for bandwidth in [0.25, 0.5, 0.75, 1.0, 1.5, 2.0] {
        let (other, weights) = process(&other_points, bandwidth)?;
        let sum: f64 = minors.iter().zip(weights).map(|(minor, weight)| minor * weight).sum();
        products.push((bandwidth, sum.ln(), solver.product(&measure, &other)?));
    }
    let (halves, mut exact_error) = ((0..ITEMS).map(|item| item % 2).collect_vec(), 0.0_f64);
    for odd in 0..=SIZE {
        let meets = |set: &[usize]| set.iter().map(|&item| halves[item]).sum::<usize>() == odd;
        let sum: f64 =
            sets.iter().zip(&minors).filter(|(set, _)| meets(set)).map(|(_, minor)| minor).sum();
        let parts = PartitionMatroid::new(&halves, &[SIZE - odd, odd])?;
        quotas.push((odd as f64, sum.ln(), solver.quotas(&measure, &parts)?));
        exact_error = exact_error.max((solver.quotas_exact(&measure, &parts)? - sum.ln()).abs());
    }

    let mut outcome = Outcome::default();
    let outside = powers
        .iter()
        .chain(&products)
        .chain(&quotas)
        .filter(|(_, sum, bounds)| !bounds.range.contains(*sum));
    outcome.claim(Claim::at_most(
        "Every sum lies between its bounds: exceptions",
        outside.count() as f64,
        0.0,
    ));
    let gap = |bounds: &Bounds| (bounds.range.upper - bounds.range.lower) / SIZE as f64;
    let gaps = powers
        .iter()
        .filter(|row| row.0 != 1.0)
        .map(|(power, _, bounds)| gap(bounds) / (power - 1.0).abs());
    let widest = gaps.chain(products.iter().map(|row| gap(&row.2))).fold(0.0, f64::max);
    outcome.claim(Claim::at_most(
        "The bounds are within |p - 1| k, and k for a product: widest share",
        widest,
        1.0,
    ));
    outcome.claim(Claim::at_most(
        "The Fourier transform gives each quota's sum: error in the logarithm",
        exact_error,
        1e-8,
    ));
    let naive = powers.iter().filter(|(power, _, bounds)| {
        !bounds.range.contains(power * minors.iter().sum::<f64>().ln())
    });
    outcome.control(Claim::at_most(
        "The power of the sum lies between the bounds: exceptions",
        naive.count() as f64,
        0.0,
    ));

    let mut figure = Figure::new("Partition functions lie between bounds that need no enumeration");
    for (title, setting, rows) in [
        ("A power", "exponent p", powers),
        ("A product of two", "second kernel's bandwidth", products),
        ("Quotas", "items from the second half", quotas),
    ] {
        outcome.record(&format!("{title}, sums"), 4, rows.iter().map(|row| row.1));
        outcome.record(&format!("{title}, upper"), 3, rows.iter().map(|row| row.2.range.upper));
        let panel = Panel::new(title, setting, "ln Z")
            .line("upper bound", rows.iter().map(|row| (row.0, row.2.range.upper)))
            .line("lower bound", rows.iter().map(|row| (row.0, row.2.range.lower)))
            .points("every set summed", rows.iter().map(|row| (row.0, row.1)));
        figure = figure.panel(panel);
    }
    outcome.figure(figure);
    Ok(outcome)
}

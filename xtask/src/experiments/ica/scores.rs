//! The factorial score function against the radial one.

use anyhow::Result;
use infomax::density::{Density, Laplace, Profile, Radial};
use latentia_io::plot::{Figure, Panel};
use nalgebra::{DMatrix, Vector2};

use super::planted::{peaky, radial};
use crate::inputs::generate::gaussian;
use crate::repro::{Claim, Context, Experiment, Outcome};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "ica-scores",
    summary: "Draws the first entry of both score functions for a pair of sources, and turns a radial \
              pair and an independent pair under each density.",
    data: &[],
    run,
};

/// -log q of each row, on average.
fn energy(density: &dyn Density, sources: &DMatrix<f64>) -> f64 {
    let (mut scores, mut slopes) = (vec![0.0; sources.len()], vec![0.0; sources.len()]);
    density.evaluate(2, sources.transpose().as_slice(), &mut scores, &mut slopes)
        / sources.nrows() as f64
}

fn score(density: &dyn Density, point: Vector2<f64>) -> Vector2<f64> {
    let mut score = Vector2::zeros();
    density.evaluate(2, point.as_slice(), score.as_mut_slice(), &mut [0.0; 2]);
    score
}

fn run(Context { rng, .. }: &mut Context) -> Result<Outcome> {
    let factorial = Laplace::default();
    let joint = Radial::new(&[2], Profile::Laplace { smoothing: factorial.smoothing })?;
    let (independent, dependent) = (peaky(20_000, 2, rng), radial(20_000, 1, 2, rng));
    let turned = |density: &dyn Density, sources: &DMatrix<f64>| -> Vec<(f64, f64)> {
        let rise = |degrees: f64| {
            let (sin, cos) = degrees.to_radians().sin_cos();
            let rotation = DMatrix::from_row_slice(2, 2, &[cos, -sin, sin, cos]);
            (degrees, energy(density, &(sources * rotation)) - energy(density, sources))
        };
        (0..=18).map(|step| rise(5.0 * f64::from(step))).collect()
    };
    let turns = [
        turned(&factorial, &independent),
        turned(&factorial, &dependent),
        turned(&joint, &independent),
    ];
    let swing = |turn: &[(f64, f64)]| turn.iter().map(|point| point.1.abs()).fold(0.0, f64::max);
    let points = gaussian(2, 1000, rng);
    let sideways = |density: &dyn Density| {
        let points = points.as_slice().chunks(2).map(Vector2::from_column_slice);
        points
            .map(|point| score(density, point).normalize().perp(&point.normalize()).abs())
            .fold(0.0, f64::max)
    };

    let mut outcome = Outcome::default();
    let is_radial = |who: &str, sine| {
        Claim::at_most(format!("The {who} score points along u: largest sine"), sine, 1e-12)
    };
    let sees_axes = |who: &str, turn| {
        Claim::at_least(format!("{who} has preferred axes: swing of the loss"), swing(turn), 0.04)
    };
    outcome.claim(is_radial("radial", sideways(&joint)));
    outcome.claim(sees_axes("An independent pair under the factorial density", &turns[0]));
    outcome.control(is_radial("factorial", sideways(&factorial)));
    outcome.control(sees_axes("A radial pair under the factorial density", &turns[1]));
    outcome.control(sees_axes("An independent pair under the radial density", &turns[2]));
    outcome.record("swing of the factorial loss", 3, [swing(&turns[0])]);

    let slices = |title: &str, density: &dyn Density| {
        [0.0, 1.0, 3.0].into_iter().fold(
            Panel::new(title, "first source", "its score"),
            |panel, other| {
                let along = (-60..=60).map(|step| f64::from(step) / 20.0);
                panel.line(
                    format!("second source at {other}"),
                    along.map(|u| (u, score(density, Vector2::new(u, other)).x)),
                )
            },
        )
    };
    let names = ["factorial, independent pair", "factorial, radial pair", "radial, either pair"];
    let turning = names.into_iter().zip(turns).fold(
        Panel::new("Turning the pair", "angle in degrees", "rise of the loss"),
        |panel, (name, turn)| panel.line(name, turn),
    );
    outcome.figure(
        Figure::new("A radial score ties its sources together, and has no axes")
            .panel(slices("Factorial: the three curves coincide", &factorial))
            .panel(slices("Radial: a loud partner softens the score", &joint))
            .panel(turning),
    );
    Ok(outcome)
}

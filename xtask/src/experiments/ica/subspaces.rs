//! ISA from ICA and grouping, against the same likelihood from a random start.

use anyhow::Result;
use infomax::density::{Profile, Radial};
use infomax::metrics::block_amari_distance;
use infomax::{Ica, Isa, Unmixing};
use latentia_io::plot::{Figure, Panel};

use super::planted::radial;
use crate::experiments::series::counted;
use crate::inputs::generate::gaussian;
use crate::repro::{Claim, Context, Experiment, Outcome};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "ica-subspaces",
    summary: "Unmixes four radial groups of three sources from 3,000 samples, 20 times. A run succeeds \
              if the Amari distance between the subspaces is under 0.05.",
    data: &[],
    run,
};

const TRIALS: usize = 20;
const SIZES: [usize; 4] = [3; 4];

fn run(Context { rng, .. }: &mut Context) -> Result<Outcome> {
    let density = Radial::new(&SIZES, Profile::Laplace { smoothing: 0.01 })?;
    let (mut runs, mut panels) = ([Vec::new(), Vec::new()], Vec::new());
    for trial in 0..TRIALS {
        let mixing = gaussian(12, 12, rng);
        let data = radial(3000, 4, 3, rng) * mixing.transpose();
        let grouped = Isa::new(&SIZES).tolerance(1e-4).fit(&data)?;
        let start = gaussian(12, 12, rng).qr().q() * grouped.model.unmixing();
        let direct = Ica::new().density(&density).start(&start).tolerance(1e-4).fit(&data)?.model;
        let models: [(&str, &Unmixing); 2] =
            [("ICA, then grouping", &grouped.model), ("Random start", &direct)];
        for (errors, (name, model)) in runs.iter_mut().zip(models) {
            errors.push(block_amari_distance(
                model.unmixing(),
                &mixing,
                &grouped.groups,
                &grouped.groups,
            )?);
            if trial == 0 {
                let gains = (model.unmixing() * &mixing).abs();
                panels.push(Panel::heatmap(
                    format!("{name}: size of the gains"),
                    "true source",
                    "found source",
                    &gains,
                ));
            }
        }
    }

    let mut outcome = Outcome::default();
    let share = |errors: &[f64]| {
        errors.iter().filter(|&&error| error < 0.05).count() as f64 / TRIALS as f64
    };
    let succeeds = |who: &str, errors| {
        Claim::at_least(format!("{who} finds the subspaces: share of runs"), share(errors), 0.95)
    };
    outcome.claim(succeeds("ISA", &runs[0]));
    outcome.control(succeeds("A random start", &runs[1]));
    outcome.record("mean distance of ISA", 2, [runs[0].iter().sum::<f64>() / TRIALS as f64]);
    let by_run = |errors: &[f64]| counted(1, errors.to_vec());
    panels.push(
        Panel::new("Every run", "run", "Amari distance of the subspaces")
            .points("ICA, then grouping", by_run(&runs[0]))
            .points("random start", by_run(&runs[1])),
    );
    outcome.figure(
        panels
            .into_iter()
            .fold(Figure::new("Grouping ICA's components avoids the local maxima"), Figure::panel),
    );
    Ok(outcome)
}

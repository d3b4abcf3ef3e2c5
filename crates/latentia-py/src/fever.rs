//! Networks that hold a stimulus while their activity changes.

use fever_net::{Census, Connect, Dictionary, Error, Network, Rule, Simulate, Triad};
use nalgebra::DMatrix;
use pyo3::prelude::*;

use crate::arrays::{Matrix, from_columns, with_view};
use crate::call::{progress, run};
use crate::options::{Fields, Options, fields};

#[pyfunction]
pub(crate) fn fever<'py>(
    py: Python<'py>,
    features: Matrix<'py>,
    options: Options<'py>,
) -> Fields<'py> {
    let rule = match options.get("lasso")? {
        Some(penalty) => Some(Rule::Lasso { penalty }),
        None => options.is_on("dale")?.then_some(Rule::Dale),
    };
    let connect = rule.into_iter().fold(Connect::new().progress(progress()), Connect::rule);
    let (values, connect) = (features.values(), options.set(connect, "fade", Connect::fade)?);
    let (weights, network) = run(py, || {
        let network = connect.run(&with_view!(values, |view| Dictionary::new(view))?)?;
        Ok((network.to_matrix()?, network))
    })?;
    let result = fields!(py, weights: from_columns(py, weights));
    if options.is_on("details")? {
        result.update(details(py, &network, &options)?.as_mapping())?;
    }
    Ok(result)
}

fn details<'py>(py: Python<'py>, network: &Network, options: &Options<'py>) -> Fields<'py> {
    let simulate = Simulate::new(Simulate::TRIAL_DURATION).progress(progress());
    let simulate = options.set(simulate, "seed", Simulate::seed)?;
    let (drift, change, stability, census) = run(py, || {
        let recording = match simulate.run_from_random(network) {
            Err(Error::Diverged { .. }) => None,
            other => Some(other?),
        };
        let drift = recording.as_ref().map(|recording| recording.drift(network)).transpose()?;
        let change = recording.map(|recording| recording.activity_change());
        Ok((drift, change, network.stability_with_progress(progress())?, network.census()))
    })?;
    let (neurons, interneurons) = (network.dictionary().neurons(), network.interneurons());
    let excitation = options.is_on("dale")?.then(|| {
        let mut matrix = DMatrix::zeros(neurons, neurons);
        network.synapses().for_each(|(to, from, weight)| matrix[(to, from)] = weight);
        from_columns(py, matrix)
    });
    let describe = |(ours, theirs): (Triad, Triad)| -> Fields<'py> {
        Ok(fields!(py,
            name: ours.name,
            count: ours.count,
            expected: ours.expected,
            ratio: ours.ratio(),
            cortex_ratio: theirs.ratio(),
        ))
    };
    let triads = census.triads().zip(Census::cortex().triads()).map(describe);
    Ok(fields!(py,
        excitation: excitation,
        neurons: neurons,
        rank: network.dictionary().rank(),
        drift: drift,
        activity_change: change,
        stable: stability.is_stable,
        rightmost_eigenvalue: stability.rightmost,
        interneurons: interneurons.map(|units| units.inputs.nrows()),
        density: census.density(),
        reciprocity: census.reciprocity(),
        triads: triads.collect::<PyResult<Vec<_>>>()?,
    ))
}

//! What `learn` says about a fit.

use dpp_learn::{Evaluation, Fit, Ranking, Stop};
use serde_json::{Value, json};

use super::inputs::Inputs;
use super::kind_name;
use crate::console::{Console, Report};

/// Tells of a fit that did not converge.
pub(super) fn advise(fit: &Fit, console: &Console) {
    let steps = fit.convergence.iterations;
    match fit.convergence.stop {
        Stop::Converged => {}
        Stop::IterationLimit => console.note(format_args!(
            "the fit was still improving after {steps} steps; --max-iterations allows more"
        )),
        _ => console.note(format_args!("no step improved the fit after {steps} of them")),
    }
}

pub(super) fn report(inputs: &Inputs, fit: &Fit, test: Option<&Evaluation>) -> Report {
    let (kind, items, baskets) = (kind_name(fit.kind), inputs.names.len(), inputs.train.len());
    let mut text = format!(
        "kind            {kind}\nitems           {items}\nbaskets         {baskets}\n\
         steps           {}\nlog-likelihood  {:.4} (mean nats a training basket)\n",
        fit.convergence.iterations, fit.log_likelihood
    );
    let test_baskets = inputs.test.as_ref().map(dpp_learn::Baskets::len);
    text.extend(test.zip(test_baskets).map(|(test, count)| comparison(test, count)));
    let json = json!({
        "kind": kind,
        "items": items,
        "baskets": baskets,
        "iterations": fit.convergence.iterations,
        "converged": fit.convergence.stop == Stop::Converged,
        "train_log_likelihood": fit.log_likelihood,
        "test_log_likelihood": test.map(|test| test.log_likelihood),
        "test_baskets": test_baskets,
        "unseen_items": inputs.unseen,
        "mean_percentile_rank": test.and_then(|test| test.model.mean_percentile_rank),
        "auc": test.and_then(|test| test.model.auc),
        "baselines": test.map(baselines),
    });
    Report { text, json }
}

/// The model beside its baselines, as a table.
fn comparison(test: &Evaluation, baskets: usize) -> String {
    let cell = |value: Option<f64>, digits: usize| {
        value.map_or("-".to_owned(), |value| format!("{value:.digits$}"))
    };
    let row = |name: &str, likelihood: Option<f64>, ranking: Option<Ranking>| {
        let rank = cell(ranking.and_then(|ranking| ranking.mean_percentile_rank), 2);
        let auc = cell(ranking.and_then(|ranking| ranking.auc), 3);
        format!("{name:30}{:>14}{rank:>22}{auc:>7}\n", cell(likelihood, 4))
    };
    let title = format!("on {baskets} test baskets");
    [
        format!("\n{title:30}log-likelihood  mean percentile rank    AUC\n"),
        row("this model", Some(test.log_likelihood), Some(test.model)),
        row("independent items", Some(test.independent), None),
        row("  given a non-empty basket", Some(test.independent_non_empty), None),
        row("popularity", None, Some(test.popularity)),
        row("co-occurrence", None, Some(test.co_occurrence)),
    ]
    .concat()
}

fn baselines(test: &Evaluation) -> Value {
    let ranking = |Ranking { mean_percentile_rank, auc, .. }| json!({ "mean_percentile_rank": mean_percentile_rank, "auc": auc });
    json!({
        "independent": { "log_likelihood": test.independent },
        "independent_non_empty": { "log_likelihood": test.independent_non_empty },
        "popularity": ranking(test.popularity),
        "co_occurrence": ranking(test.co_occurrence),
    })
}

//! The draws of `sample` that need Markov chains: other powers, and quotas.

use anyhow::{Context, Result, anyhow, ensure};
use clap::{ArgGroup, Args};
use dpp_power::{Diagnostic, Draws, Error, PowerDpp, Sampling};
use itertools::Itertools;
use latentia_io::Table;
use serde_json::{Value, json};

use super::items::{Items, explain};
use crate::console::{Console, one_line};
use crate::flags::{Maybe, count, non_negative};

#[derive(Debug, Args)]
#[command(
    next_help_heading = "Powers and quotas",
    group(ArgGroup::new("chains").args(["power", "quota"]).multiple(true).conflicts_with_all(["method", "expected_size"]))
)]
pub(super) struct PowerArgs {
    /// Weigh a set by its determinant to this power: 0 is uniform, and more repels more
    #[arg(long, value_name = "P", default_value_t = 1.0, value_parser = non_negative)]
    power: f64,

    /// Take exactly N rows with this label; repeat it for others. The remaining rows fill up -k
    #[arg(long, value_name = "LABEL=N", value_parser = parse_quota)]
    quota: Vec<(String, usize)>,

    /// The chains' sweeps before the first draw [default: set by how fast they mix]
    #[arg(long, value_name = "SWEEPS", requires = "chains")]
    burn_in: Option<usize>,

    /// The sweeps between a chain's draws [default: set by how fast they mix]
    #[arg(long, value_name = "SWEEPS", requires = "chains", value_parser = count)]
    thinning: Option<usize>,
}

fn parse_quota(text: &str) -> Result<(String, usize)> {
    let (label, count) = text.rsplit_once('=').context("write a label and a count, as in red=2")?;
    Ok((label.trim().into(), count.trim().parse()?))
}

impl PowerArgs {
    /// Whether the exact samplers cannot serve.
    pub(super) fn needs_chains(&self) -> bool {
        self.power != 1.0 || !self.quota.is_empty()
    }

    pub(super) fn draw(
        &self,
        items: &Items<'_>,
        size: Option<usize>,
        excluded: &[usize],
        sampling: Sampling<'_>,
        console: &Console,
    ) -> Result<Draws> {
        let sampling = sampling
            .maybe(self.burn_in, Sampling::burn_in)
            .maybe(self.thinning, Sampling::thinning);
        let quotas =
            (!self.quota.is_empty()).then(|| self.quotas(items.table, size)).transpose()?;
        let run = || {
            let dpp = PowerDpp::new(items.kernel.clone(), self.power)?
                .given(&items.included, excluded)?;
            sampling.run(&match (&quotas, size) {
                (Some((groups, quotas)), _) => dpp.with_quotas(groups, quotas)?,
                (None, Some(size)) => dpp.with_size(size)?,
                (None, None) => dpp,
            })
        };
        let draws = run().map_err(|error| match error {
            Error::Core(error) => explain(error.into(), items.table),
            Error::Dpp(error) => explain(error, items.table),
            Error::QuotaExceeded { group, quota, included } => {
                anyhow!(
                    "--include names {included} {}, but a set takes {quota}",
                    self.rows_of(group)
                )
            }
            _ => error.into(),
        })?;
        let Diagnostic { converged, burn_in, r_hat, .. } = draws.diagnostic;
        if !converged {
            console.note(format_args!(
                "the chains had not mixed after {burn_in} sweeps (R-hat {r_hat:.2}), so the draws may \
                 be biased; raise --burn-in and --thinning, or lower --power"
            ));
        }
        Ok(draws)
    }

    /// Each row's group and each group's quota. The last group holds the labels not named.
    fn quotas(&self, table: &Table, size: Option<usize>) -> Result<(Vec<usize>, Vec<usize>)> {
        let labels =
            table.labels().context("--quota needs labels: name their column with --label")?;
        if let Some(label) = self.quota.iter().map(|(label, _)| label).duplicates().next() {
            return Err(anyhow!("the label \"{}\" has two quotas", one_line(label)));
        }
        let group = |label| self.quota.iter().position(|(named, _)| named == label);
        let groups =
            labels.iter().map(|label| group(label).unwrap_or(self.quota.len())).collect_vec();
        let mut quotas = self.quota.iter().map(|&(_, count)| count).collect_vec();
        let named = quotas.iter().fold(0usize, |sum, &count| sum.saturating_add(count));
        let rest = size.unwrap_or(named).checked_sub(named);
        quotas.push(rest.with_context(|| format!("the quotas add up to {named}, more than -k"))?);
        for (group, &quota) in quotas.iter().enumerate() {
            let rows = groups.iter().filter(|&&other| other == group).count();
            // A misspelt label is a fault even when its quota is zero.
            let least = quota.max(usize::from(group < self.quota.len()));
            ensure!(
                rows >= least,
                "there are {rows} {}, for a quota of {quota}",
                self.rows_of(group)
            );
        }
        Ok((groups, quotas))
    }

    fn rows_of(&self, group: usize) -> String {
        match self.quota.get(group) {
            Some((label, _)) => format!("rows labelled \"{}\"", one_line(label)),
            None => "rows with other labels".into(),
        }
    }
}

pub(super) fn diagnostic_json(diagnostic: Diagnostic) -> Value {
    json!({
        "converged": diagnostic.converged,
        "r_hat": diagnostic.r_hat,
        "autocorrelation_time": diagnostic.autocorrelation_time,
        "burn_in": diagnostic.burn_in,
        "thinning": diagnostic.thinning,
        "rungs": diagnostic.rungs,
    })
}

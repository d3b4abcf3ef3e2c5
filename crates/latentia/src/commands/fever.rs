//! The command that connects a FEVER network, and tries it out.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use clap::Args;
use fever_net::{
    Census, Connect, CoreError, Dictionary, Error, Network, Recording, Rule, Simulate, Stability,
    Triad,
};
use itertools::Itertools;
use latentia_io::plot::{Figure, Panel};
use latentia_io::{Table, Values, write_matrix};
use linalg_core::nalgebra::DMatrix;
use serde_json::json;

use crate::console::{Console, Report, one_line};
use crate::files::Files;
use crate::flags::{Maybe, fraction, positive};
use crate::table_args::TableArgs;

const DURATION: f64 = Simulate::TRIAL_DURATION;
/// The most traces in a panel.
const PLOTTED: usize = 12;

#[derive(Debug, Args)]
#[command(
    after_help = "Example:\n  latentia fever features.npy -o weights.npy --dale --plot run.svg"
)]
pub(crate) struct FeverArgs {
    /// A row for each neuron: the feature that it stands for
    dictionary: PathBuf,

    /// Write the weights; entry (i, j) goes from neuron j to neuron i
    #[arg(short, long, value_name = "WEIGHTS")]
    output: PathBuf,

    /// Obey Dale's law: excitatory synapses, less the inhibition of a few interneurons
    #[arg(long)]
    dale: bool,

    /// Write the excitatory synapses alone
    #[arg(long, value_name = "FILE", requires = "dale")]
    excitation: Option<PathBuf>,

    /// Use the Lasso with this penalty: fewer synapses, but the stimulus leaks
    #[arg(long, value_name = "PENALTY", value_parser = positive, conflicts_with = "dale")]
    lasso: Option<f64>,

    /// Let the stimulus fade as exp(-(1 - A)t), for A from 0 to 1 [default: 1, no fading]
    #[arg(long, value_name = "A", value_parser = fraction)]
    fade: Option<f64>,

    /// Draw the activity beside the stimulus that it represents, and the motifs
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,

    #[command(flatten)]
    reading: TableArgs,
}

/// What is measured of a network.
struct Findings {
    stability: Stability,
    /// Missing if the activity diverged.
    recording: Option<Recording>,
    census: Census,
}

impl FeverArgs {
    pub(crate) fn run(&self, seed: Option<u64>, console: &Console) -> Result<Report> {
        Files::default()
            .input(&self.dictionary)
            .table(&self.output)
            .table(&self.excitation)
            .plot(&self.plot)
            .check(console)?;
        let table = console.read(&self.reading.reader(), &self.dictionary)?;
        let network = self.connect(&table, console).map_err(|error| explain(error, &table))?;

        write_matrix(&self.output, &network.to_matrix()?, table.labels(), table.labels())?;
        if let Some(path) = &self.excitation {
            let mut excitation = DMatrix::zeros(table.nrows(), table.nrows());
            network
                .synapses()
                .for_each(|(receiver, sender, weight)| excitation[(receiver, sender)] = weight);
            write_matrix(path, &excitation, table.labels(), table.labels())?;
        }
        let simulate = Simulate::new(DURATION);
        let recording = match simulate.maybe(seed, Simulate::seed).run_from_random(&network) {
            Err(Error::Diverged { .. }) => None,
            other => Some(other?),
        };
        let findings =
            Findings { stability: network.stability()?, recording, census: network.census() };
        if let Some(path) = &self.plot {
            plot(path, &network, &findings)?;
        }
        report(&network, &findings)
    }

    fn connect(&self, table: &Table, console: &Console) -> Result<Network, Error> {
        let dictionary = match table.values() {
            Values::F32(features) => Dictionary::new(features),
            Values::F64(features) => Dictionary::new(features),
        }?;
        if let faint @ 1.. = dictionary.faint_dimensions() {
            console.note(format_args!("{faint} of the {} dimensions are as faint as rounding; holding them too costs a synapse a neuron for each", dictionary.rank()));
        }
        let rule = if self.dale {
            Rule::Dale
        } else {
            self.lasso.map_or(Rule::default(), |penalty| Rule::Lasso { penalty })
        };
        Connect::new()
            .rule(rule)
            .maybe(self.fade, Connect::fade)
            .progress(&console.watcher())
            .run(&dictionary)
    }
}

/// Puts a library's error in terms of the file and the flags.
fn explain(mut error: Error, table: &Table) -> anyhow::Error {
    let (Error::NotRedundant { neurons }
    | Error::NotPositivelyRedundant { neurons }
    | Error::Degenerate { neurons }) = &mut error
    else {
        let missing = matches!(error, Error::Core(CoreError::NotFinite { .. }))
            .then(|| table.missing_error());
        return missing.flatten().map_or_else(|| error.into(), Into::into);
    };
    let labels = table.labels().map(|labels| {
        format!(" ({})", one_line(&neurons.iter().take(20).map(|&row| &labels[row]).join(", ")))
    });
    neurons.iter_mut().for_each(|row| *row = table.original_row(*row));
    let remedy = if table.nrows() <= table.ncols() {
        "a row is a neuron, and there must be more neurons than dimensions; if a column is one, use --transpose"
    } else {
        "add neurons with features near those, or near their opposites"
    };
    anyhow!("{error}{}; {remedy}", labels.unwrap_or_default())
}

fn report(
    network: &Network,
    Findings { stability, recording, census }: &Findings,
) -> Result<Report> {
    let (dictionary, cortex) = (network.dictionary(), Census::cortex());
    let drift = recording.as_ref().map(|recording| recording.drift(network)).transpose()?;
    let change = recording.as_ref().map(Recording::activity_change);
    let interneurons = network.interneurons().map(|units| units.inputs.nrows());
    let verdict = match stability.rightmost {
        _ if !stability.is_stable => "NOT stable",
        ..0.999_999 => "stable",
        _ => "marginal, as twin or opposite features make it",
    };
    let which =
        if network.fade().is_some() { "eigenvalue that carries no stimulus" } else { "eigenvalue" };
    let mut lines = vec![
        format!("neurons       {}, in {} dimensions", dictionary.neurons(), dictionary.rank()),
        drift.zip(change).map_or("drift         the activity diverged".into(), |(drift, change)| {
            format!("drift         {drift:.1e} in {DURATION} time constants, while the activity moved by {:.0}%", 100.0 * change)
        }),
        format!("stability     {verdict}: the rightmost {which} is {:.4}", stability.rightmost),
        format!("density       {:.3} (cortex {:.3})", census.density(), cortex.density()),
        format!("reciprocity   {:.2} times chance (cortex {:.2})", census.reciprocity(), cortex.reciprocity()),
    ];
    lines.extend(interneurons.map(|count| format!("interneurons  {count}")));
    lines.push("\ntriad         count  times chance  in cortex".into());
    let ratio = |triad: Triad| triad.ratio().map_or("-".into(), |ratio| format!("{ratio:.2}"));
    let triads = census.triads().zip(cortex.triads()).collect_vec();
    lines.extend(triads.iter().map(|&(ours, theirs)| {
        format!("{:5} {:13} {:>13} {:>10}", ours.name, ours.count, ratio(ours), ratio(theirs))
    }));
    let describe = |(ours, theirs): &(Triad, Triad)| json!({ "name": ours.name, "count": ours.count, "expected": ours.expected, "ratio": ours.ratio(), "cortex_ratio": theirs.ratio() });
    let json = json!({
        "neurons": dictionary.neurons(),
        "rank": dictionary.rank(),
        "drift": drift,
        "activity_change": change,
        "stable": stability.is_stable,
        "rightmost_eigenvalue": stability.rightmost,
        "interneurons": interneurons,
        "density": census.density(),
        "reciprocity": census.reciprocity(),
        "triads": triads.iter().map(describe).collect_vec(),
    });
    Ok(Report { text: lines.join("\n") + "\n", json })
}

fn plot(path: &Path, network: &Network, findings: &Findings) -> Result<()> {
    let mut figure = Figure::new("Activity, and the stimulus that it represents");
    if let Some(recording) = &findings.recording {
        let traces = |title: &str, quantity: &str, values: &DMatrix<f64>| {
            let add = |panel: Panel, column| {
                panel.line(
                    "",
                    recording.times().into_iter().zip(values.column(column).iter().copied()),
                )
            };
            (0..values.ncols().min(PLOTTED))
                .fold(Panel::new(title, "time constants", quantity), add)
        };
        let activity = recording.activity(0);
        let stimulus = network.dictionary().decode(&activity)?;
        figure = figure.panel(traces("The first neurons", "activity", &activity)).panel(traces(
            "The first dimensions",
            "decoded stimulus",
            &stimulus,
        ));
    }
    let ratios = |census: &Census| {
        census.triads().filter_map(|triad| Some((triad.name, triad.ratio()?))).collect_vec()
    };
    let motifs = Panel::new("Motifs", "triad", "times chance")
        .bars("network", ratios(&findings.census))
        .bars("cortex", ratios(&Census::cortex()));
    Ok(latentia_io::write_text(path, &figure.panel(motifs).to_svg())?)
}

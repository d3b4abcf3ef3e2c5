//! ICA of the EEG and of synthetic mixtures, against python-picard and scikit-learn.

use std::fs;

use anyhow::{Result, ensure};
use infomax::metrics::amari_distance;
use infomax::{Ica, IcaFit, Method, Sources, Stop};
use latentia_io::{Reader, Table, Values};
use nalgebra::DMatrix;
use rand::RngExt;
use rand_distr::Exp1;
use serde::Deserialize;
use serde_json::json;

use crate::bench::{Bench, Goals, Job, Peer, Row, Size, time};
use crate::data::{Cache, EEG};
use crate::inputs::eeg;
use crate::inputs::generate;
use crate::text::number::{grouped, significant};

pub(super) const REAL: Job = Job {
    name: "ica-eeg",
    size: Size::Large,
    goals: Goals { library: Some(15.0), ..Goals::NONE },
    run: real,
};

pub(super) const DEFAULT: Job = Job {
    name: "ica-default",
    size: Size::Large,
    goals: Goals { command: Some(30.0), ..Goals::NONE },
    run: default,
};

pub(super) const ORTHOGONAL: Job = Job {
    name: "ica-orthogonal",
    size: Size::Large,
    goals: Goals { library: Some(3.0), ..Goals::NONE },
    run: orthogonal,
};

pub(super) const HOUR: Job = Job {
    name: "ica-hour",
    size: Size::Huge,
    goals: Goals { memory: Some(3.0), ..Goals::NONE },
    run: hour,
};

const PICARD: Peer = Peer { name: "python-picard", script: "picard_ica.py", settings: &["tanh"] };
const EXTENDED: Peer = Peer { settings: &["extended"], ..PICARD };
const FASTICA: Peer = Peer {
    name: "scikit-learn FastICA",
    script: "sklearn_ica.py",
    settings: &["float64", "float32"],
};

const SOURCES: usize = 48;
/// The loss on the EEG at which python-picard stops, rounded up.
const EEG_LOSS: f64 = 72.9704;

#[derive(Deserialize)]
struct Answer {
    /// Rows, which give sources of variance 1.
    unmixing: Vec<Vec<f64>>,
    /// Under the density 1/cosh.
    loss: Option<f64>,
}

/// A file of mixed sources: Laplace and uniform in turn, of variance 1.
struct Mixture {
    path: String,
    table: Table,
    mixing: DMatrix<f64>,
}

impl Mixture {
    fn new(bench: &Bench, samples: usize, sources: usize, is_single: bool) -> Result<Self> {
        let rng = &mut generate::rng(0);
        let mixing = generate::gaussian(sources, sources, rng);
        let channels = DMatrix::from_fn(samples, sources, |_, source| match source % 2 {
            0 => (rng.sample::<f64, _>(Exp1) - rng.sample::<f64, _>(Exp1)) / 2_f64.sqrt(),
            _ => rng.random_range(-1.0..1.0) * 3_f64.sqrt(),
        }) * mixing.transpose();
        let path = match is_single {
            true => bench.write("channels.npy", &channels.cast::<f32>())?,
            false => bench.write("channels.npy", &channels)?,
        };
        Ok(Self { table: Reader::new().read(&path)?, path, mixing })
    }

    /// Times the library alone.
    fn row(&self, job: String, settings: Ica) -> Result<(Row, IcaFit)> {
        let library = time(|| {
            converged(match self.table.values() {
                Values::F32(rows) => settings.fit(rows)?,
                Values::F64(rows) => settings.fit(rows)?,
            })
        })?;
        let row = Row {
            job,
            input_bytes: fs::metadata(&self.path)?.len(),
            peer: None,
            library: library.cost(),
            command: None,
            check: format!("Amari distance {}", significant(self.distance(&library.answer)?, 3)),
        };
        Ok((row, library.answer))
    }

    fn distance(&self, fit: &IcaFit) -> Result<f64> {
        Ok(amari_distance(fit.model.unmixing(), &self.mixing)?)
    }

    /// Adds a peer, which may be more accurate only by the 1% that stopping elsewhere explains.
    fn add_peer(&self, bench: &Bench, peer: &Peer, fit: &IcaFit, row: &mut Row) -> Result<()> {
        let peer = bench.peer::<Answer>(peer, json!({ "channels": self.path }))?;
        let unmixing = DMatrix::from_row_slice(SOURCES, SOURCES, &peer.answer.unmixing.concat());
        let (ours, theirs) = (self.distance(fit)?, amari_distance(&unmixing, &self.mixing)?);
        ensure!(ours <= 1.01 * theirs, "the Amari distance is {ours}, and the peer's {theirs}");
        row.check += &format!(", peer's {}", significant(theirs, 3));
        row.peer = Some(peer.cost());
        Ok(())
    }

    /// Adds the command, which must write the sources that the library finds.
    fn add_command(
        &self,
        bench: &Bench,
        options: &[&str],
        fit: &IcaFit,
        row: &mut Row,
    ) -> Result<()> {
        let output = bench.input("sources.npy");
        let arguments = [&["ica", &self.path, "-o", &output], options].concat();
        let command = bench.command::<bool>(&arguments, "converged")?;
        let expected = fit.model.transform(&self.table.to_matrix())?.to_matrix();
        let gap = (Reader::new().read(&output)?.to_matrix() - expected).amax();
        ensure!(command.answer && gap < 0.01, "the library and the command differ by {gap}");
        row.command = Some(command.cost());
        Ok(())
    }
}

fn converged(fit: IcaFit) -> Result<IcaFit> {
    ensure!(fit.convergence.stop == Stop::Converged, "the fit ended with {:?}", fit.convergence);
    Ok(fit)
}

fn real(bench: &Bench) -> Result<Row> {
    let channels = eeg::read(&Cache::from_env().fetch(&EEG)?)?;
    let path = bench.write("eeg.npy", &channels)?;
    let peer = bench.peer::<Answer>(&PICARD, json!({ "channels": path }))?;
    let library =
        time(|| converged(Ica::new().sources(Sources::Cosh).tolerance(1e-7).fit(&channels)?))?;
    let [ours, theirs] = [library.answer.losses.last().copied(), peer.answer.loss]
        .map(|loss| loss.unwrap_or(f64::NAN));
    ensure!(ours <= EEG_LOSS, "the loss is {ours}, and the peer's {theirs}");
    Ok(Row {
        job: format!(
            "ICA of EEG, {} x {}, to a gradient of 1e-7",
            channels.ncols(),
            grouped(channels.nrows())
        ),
        input_bytes: fs::metadata(&path)?.len(),
        peer: Some(peer.cost()),
        library: library.cost(),
        command: None,
        check: format!("loss {ours:.6}, peer's {theirs:.6}"),
    })
}

fn default(bench: &Bench) -> Result<Row> {
    let samples = bench.scale(10_000, 100_000);
    let mixture = Mixture::new(bench, samples, SOURCES, false)?;
    let job = format!("ICA of {SOURCES} peaky and flat sources x {}, by default", grouped(samples));
    let (mut row, fit) = mixture.row(job, Ica::new())?;
    mixture.add_command(bench, &[], &fit, &mut row)?;
    mixture.add_peer(bench, &EXTENDED, &fit, &mut row)?;
    Ok(row)
}

fn orthogonal(bench: &Bench) -> Result<Row> {
    let samples = bench.scale(10_000, 100_000);
    let mixture = Mixture::new(bench, samples, SOURCES, false)?;
    let job = format!("Orthogonal ICA of {SOURCES} x {}, to a gradient of 1e-4", grouped(samples));
    let (mut row, fit) = mixture.row(job, Ica::new().method(Method::Orthogonal).tolerance(1e-4))?;
    mixture.add_peer(bench, &FASTICA, &fit, &mut row)?;
    Ok(row)
}

/// As much data as an hour of EEG on 64 channels at 500 Hz.
fn hour(bench: &Bench) -> Result<Row> {
    let samples = bench.scale(18_000, 180_000);
    let mixture = Mixture::new(bench, samples, 64, true)?;
    let job =
        format!("ICA above 1 Hz of 64 synthetic channels x {} f32 at 500 Hz", grouped(samples));
    let (mut row, fit) = mixture.row(job, Ica::new().highpass(1.0, 500.0))?;
    // Sampling alone leaves about 1/√samples.
    let distance = mixture.distance(&fit)?;
    ensure!(distance < 3.0 / (samples as f64).sqrt(), "the Amari distance is {distance}");
    mixture.add_command(bench, &["--highpass", "1", "--rate", "500"], &fit, &mut row)?;
    Ok(row)
}

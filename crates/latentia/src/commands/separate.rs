//! The command that separates the voices in a recording from several microphones.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Args;
use infomax::audio::{Separation, Separator};
use itertools::Itertools;
use latentia_io::plot::Traces;
use latentia_io::{Audio, read_wav, write_text};
use linalg_core::{Stop, View};
use serde_json::json;

use crate::console::{Console, Report, Usage, one_line};
use crate::files::{Files, is_standard_stream};
use crate::flags::{Maybe, count, positive};

/// A source this far below the loudest in amplitude is pointed out.
const FAINT: f32 = 0.1;

#[derive(Debug, Args)]
#[command(after_help = "Example:\n  latentia separate meeting.wav -o voices --sources 2")]
pub(crate) struct SeparateArgs {
    /// A WAV file with a channel for each microphone
    #[arg(value_name = "MIX.wav")]
    mixture: PathBuf,

    /// The folder for source-0.wav, source-1.wav and so on, loudest first
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,

    /// The number of sources [default: one for each microphone]
    #[arg(long, value_name = "N", value_parser = count)]
    sources: Option<usize>,

    /// Give each source as this channel heard it [default: the first that is not faint]
    #[arg(long, value_name = "CHANNEL")]
    reference: Option<usize>,

    /// The length of the analysis window; longer suits more echo [default: the separator's own]
    #[arg(long, value_name = "SECONDS", value_parser = positive)]
    window: Option<f64>,

    /// Draw the sources
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
}

impl SeparateArgs {
    pub(crate) fn run(&self, console: &Console) -> Result<Report> {
        let absent = self.output.ancestors().take_while(|folder| !folder.exists()).collect_vec();
        // Only an empty folder can be removed.
        let tidy = |_: &_| absent.iter().for_each(|folder| drop(fs::remove_dir(folder)));
        self.write_sources(console).inspect_err(tidy)
    }

    fn write_sources(&self, console: &Console) -> Result<Report> {
        let (input, folder) = (self.mixture.as_path(), &self.output);
        ensure!(
            !is_standard_stream(folder),
            Usage("the sources are several files, so name a folder")
        );
        ensure!(folder.is_dir() || !folder.exists(), "{} is not a folder", folder.display());
        let audio = read_wav(input)?;
        console.notes_on(input, &audio.notes);
        self.check_channels(audio.channels)?;
        fs::create_dir_all(folder).with_context(|| folder.display().to_string())?;

        let mut files =
            (0..self.sources.unwrap_or(audio.channels)).map(|index| self.file(index)).collect_vec();
        files
            .iter()
            .fold(Files::default(), Files::recording)
            .input(&self.mixture)
            .plot(&self.plot)
            .check(console)?;

        let separation =
            self.separate(&audio, console).with_context(|| input.display().to_string())?;
        let (sources, rate) = (&separation.sources, audio.format.rate);
        files.truncate(sources.ncols());
        let gain = audio.format.for_results().write_each(&files, sources)?;
        self.notes(&separation, audio.channels, gain)
            .into_iter()
            .for_each(|note| console.note(note));
        if let Some(path) = &self.plot {
            let captions = (0..files.len()).map(|index| vec![file_name(index)]).collect();
            let traces = Traces::new("Separated sources", sources.into(), Some(rate.into()));
            write_text(path, &traces.captions(captions).to_svg())?;
        }
        let files = files.iter().map(|file| file.to_string_lossy()).collect_vec();
        let json = json!({
            "files": files,
            "rate": rate,
            "gain": gain,
            "reference": separation.reference,
            "silent_channels": separation.silent_channels,
            "sweeps": separation.convergence.iterations,
            "converged": separation.convergence.stop == Stop::Converged,
        });
        Ok(Report { text: files.iter().map(|file| one_line(file) + "\n").collect(), json })
    }

    fn check_channels(&self, channels: usize) -> Result<()> {
        let input = self.mixture.display();
        ensure!(
            channels > 1,
            "{input}: the recording is mono, and separation needs at least two channels, from microphones in different places"
        );
        let sources = self.sources.unwrap_or(channels);
        ensure!(
            sources <= channels,
            "{input}: {sources} sources need as many microphones, and there are {channels} channels; lower --sources"
        );
        Ok(())
    }

    fn file(&self, index: usize) -> PathBuf {
        self.output.join(file_name(index))
    }

    fn separate(&self, audio: &Audio, console: &Console) -> Result<Separation> {
        let watcher = console.watcher();
        let settings = Separator::new()
            .maybe(self.sources, Separator::sources)
            .maybe(self.reference, Separator::reference)
            .maybe(self.window, Separator::window)
            .progress(&watcher);
        let waveform =
            View::of_rows(&audio.samples, audio.frames(), audio.channels, audio.channels);
        Ok(settings.run(waveform, audio.format.rate.into())?)
    }

    fn notes(&self, separation: &Separation, channels: usize, gain: f64) -> Vec<String> {
        let (silent, found) = (&separation.silent_channels, separation.sources.ncols());
        let mut notes =
            silent.iter().map(|channel| format!("channel {channel} is silent")).collect_vec();
        if self.sources.is_none() && found + silent.len() < channels {
            notes.push(format!(
                "some channels are copies or sums of others, which leaves {found} of {channels}"
            ));
        }
        if self.sources.is_none() && found == 1 {
            notes.push("the recording is in effect mono, so nothing was separated".into());
        }
        let least = FAINT * separation.sources.column(0).norm();
        let faint = (1..found).filter(|&index| separation.sources.column(index).norm() < least);
        let faint = faint.map(file_name).join(", ");
        if !faint.is_empty() {
            notes.push(format!(
                "faint in channel {}: {faint}; if there are fewer voices, pass --sources, and if \
                 one is near another microphone, pass that channel as --reference",
                separation.reference
            ));
        }
        if gain < 1.0 {
            notes.push(format!("scaled every source by {gain:.3e}, so that none clips"));
        }
        if self.file(found).exists() {
            notes.push(format!("{} is not from this run", self.file(found).display()));
        }
        notes
    }
}

fn file_name(index: usize) -> String {
    format!("source-{index}.wav")
}

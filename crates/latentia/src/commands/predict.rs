//! The command that predicts a stream of bytes as it learns it.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum, value_parser};
use hpm_stack::{Hpm, MAX_LAYERS, MAX_MEMORY_LIMIT, Stack, Tally};
use itertools::Itertools;
use latentia_io::kind::PREDICT;
use latentia_io::plot::{Figure, Panel};
use latentia_io::{ModelFile, write_model, write_text};
use linalg_core::Progress;
use serde_json::json;

use crate::console::{Console, Report, printable};
use crate::files::{Files, is_standard_stream};
use crate::flags::{Maybe, fresh_seed, non_negative};

const BYTES: usize = 256;
/// The bytes of input that are held at a time.
const CHUNK: u64 = 1 << 16;
const CURVE_POINTS: usize = 60;
const MOST_GENERATED: i64 = 100_000_000;
const MOST_MEBIBYTES: i64 = (MAX_MEMORY_LIMIT >> 20) as i64;

#[derive(Debug, Args)]
#[command(
    after_help = "Example:\n  latentia predict book.txt -o book.safetensors --generate 300 --plot curve.svg"
)]
pub(crate) struct PredictArgs {
    /// Any file, read once as bytes, or - for standard input; optional with --model
    #[arg(required_unless_present = "model")]
    text: Option<PathBuf>,

    /// Write the model, for --resume
    #[arg(short, long, value_name = "MODEL")]
    output: Option<PathBuf>,

    /// Go on learning from this model, with its settings, or only generate with it
    #[arg(long, visible_alias = "resume", conflicts_with_all = ["layers", "wiring", "no_memory", "memory_limit"])]
    model: Option<PathBuf>,

    /// Afterwards, continue the text by this many bytes
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(..=MOST_GENERATED))]
    generate: Option<u32>,

    /// Continue from these words
    #[arg(long, value_name = "WORDS", requires = "generate")]
    prompt: Option<String>,

    /// Below 1 favours likely bytes, and 0 always takes the likeliest
    #[arg(long, value_name = "T", default_value_t = Stack::DEFAULT_TEMPERATURE, requires = "generate", value_parser = non_negative)]
    temperature: f64,

    /// Draw the learning curve
    #[arg(long, value_name = "FILE.svg", requires = "text")]
    plot: Option<PathBuf>,

    /// Layers in the stack, each spanning four times as many bytes as the one below; 1 is no hierarchy
    #[arg(long, value_name = "N", value_parser = value_parser!(u8).range(1..=MAX_LAYERS as i64))]
    layers: Option<u8>,

    /// How the layers are connected [default: window]
    #[arg(long)]
    wiring: Option<Wiring>,

    /// Do without the memory's tables, and leave the work to the layers
    #[arg(long)]
    no_memory: bool,

    /// The most that the memory's tables may take, in MiB, from 1 to 2048
    #[arg(long, value_name = "MIB", conflicts_with = "no_memory", value_parser = value_parser!(u16).range(1..=MOST_MEBIBYTES))]
    memory_limit: Option<u16>,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Wiring {
    /// Each layer sees its last four inputs, and the memory helps
    Window,
    /// The original design, with its pooler and no memory: far slower and weaker
    Source,
}

impl PredictArgs {
    pub(crate) fn run(&self, seed: Option<u64>, console: &Console) -> Result<Report> {
        Files::default()
            .input(&self.text)
            .input(&self.model)
            .model(&self.output)
            .plot(&self.plot)
            .check(console)?;
        let mut stack = match &self.model {
            Some(path) => load(path)?,
            None => self.settings(seed).start()?,
        };
        let watcher = console.watcher();
        let mut scores = hpm_stack::Report::default();
        if let Some(path) = &self.text {
            scores = learn(&mut stack, path, (&watcher).into())
                .with_context(|| format!("cannot read {}", path.display()))?;
            // A blank model must not replace an earlier one.
            ensure!(
                stack.seen() > 0,
                "{}: it is empty, so there is nothing to learn",
                path.display()
            );
        }
        if let Some(path) = &self.output {
            write_model(path, PREDICT, &stack)?;
        }
        if let Some(path) = &self.plot {
            write_text(path, &learning_curve(&scores).to_svg())?;
        }

        let mut report = report(&scores, stack.seen());
        if let Some(length) = self.generate {
            let seed = seed.unwrap_or_else(fresh_seed);
            let prompt = self.prompt.as_deref().unwrap_or_default();
            let symbols = stack.generate_with_progress(
                prompt.as_bytes(),
                length as usize,
                self.temperature,
                seed,
                &watcher,
            )?;
            let bytes: Vec<u8> = symbols.into_iter().map(u8::try_from).try_collect()?;
            let generated = String::from_utf8_lossy(&bytes);
            report.text +=
                &format!("seed         {seed}\n\n{}{}\n", printable(prompt), printable(&generated));
            report.json["generated"] = generated.into();
            report.json["seed"] = seed.into();
        }
        Ok(report)
    }

    fn settings(&self, seed: Option<u64>) -> Hpm {
        let settings = match self.wiring {
            None | Some(Wiring::Window) => Hpm::new(BYTES),
            Some(Wiring::Source) => Hpm::source(BYTES),
        };
        settings
            .maybe(self.layers.map(usize::from), Hpm::layers)
            .maybe(self.no_memory.then_some(false), Hpm::memory)
            .maybe(
                self.memory_limit.map(|mebibytes| usize::from(mebibytes) << 20),
                Hpm::memory_limit,
            )
            .maybe(seed, Hpm::seed)
    }
}

fn load(path: &Path) -> Result<Stack> {
    let stack: Stack = ModelFile::open(path)?.load(PREDICT)?;
    let alphabet = stack.alphabet();
    ensure!(
        alphabet == BYTES,
        "{}: this model is for {alphabet} symbols, not for bytes",
        path.display()
    );
    Ok(stack)
}

/// One pass over a file or standard input, a chunk at a time.
fn learn(stack: &mut Stack, path: &Path, progress: Progress) -> Result<hpm_stack::Report> {
    let (mut source, length): (Box<dyn Read>, u64) = if is_standard_stream(path) {
        (Box::new(io::stdin().lock()), 0)
    } else {
        let file = File::open(path)?;
        let length = file.metadata()?.len();
        (Box::new(file), length)
    };
    let (mut scores, mut chunk, mut done) = (hpm_stack::Report::default(), Vec::new(), 0);
    while source.by_ref().take(CHUNK).read_to_end(&mut chunk)? > 0 {
        scores.append(&stack.learn(&chunk)?);
        done += chunk.len();
        // A pipe has no length.
        progress.report("predicting", done, done.max(length as usize))?;
        chunk.clear();
    }
    Ok(scores)
}

fn report(scores: &hpm_stack::Report, seen: u64) -> Report {
    let total = scores.total();
    let scored = (total.symbols > 0).then_some(total);
    let mut text = format!("bytes        {}", total.symbols);
    if seen > total.symbols {
        text += &format!(", after {} in the saved model", seen - total.symbols);
    }
    if let Some(total) = &scored {
        text += &format!(
            "\nbits a byte  {:.3}\naccuracy     {:.1}%",
            total.bits_per_symbol(),
            100.0 * total.accuracy()
        );
    }
    let json = json!({
        "symbols": total.symbols,
        "seen": seen,
        "bits_per_symbol": scored.as_ref().map(Tally::bits_per_symbol),
        "accuracy": scored.as_ref().map(Tally::accuracy),
    });
    Report { text: text + "\n", json }
}

fn learning_curve(scores: &hpm_stack::Report) -> Figure {
    let spans = scores.curve(CURVE_POINTS);
    let panel = |title, quantity, value: fn(&Tally) -> f64| {
        let overall = value(&scores.total());
        Panel::new(title, "bytes read", quantity)
            .line("as it learns", spans.iter().map(|span| (span.end as f64, value(span))))
            .dashed("whole text", spans.iter().map(|span| (span.end as f64, overall)))
    };
    Figure::new("Each byte is predicted before it is learned")
        .panel(panel("Cost", "bits a byte", Tally::bits_per_symbol))
        .panel(panel("Accuracy", "bytes predicted right, %", |span| 100.0 * span.accuracy()))
}

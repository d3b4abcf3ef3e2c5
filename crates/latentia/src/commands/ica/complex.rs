//! Complex channels, which have a method of their own and give only their sources.

use anyhow::{Context, Result, ensure};
use infomax::iva::complex_sources;
use latentia_io::{Reader, write_complex};
use linalg_core::nalgebra::Complex;
use serde_json::json;

use super::IcaArgs;
use crate::console::{Console, Report};

pub(super) fn run(args: &IcaArgs, reader: &Reader, console: &Console) -> Result<Report> {
    let path = args.table.display();
    let given = [
        ("--components", args.components.is_some()),
        ("--highpass", args.highpass.is_some()),
        ("--remove", !args.remove.is_empty()),
        ("--save-model", args.save_model.is_some()),
        ("--mixing", args.mixing.is_some()),
        ("--plot", args.plot.is_some()),
        ("--method", args.method.is_some()),
        ("--density", args.density.is_some()),
        ("--tolerance", args.tolerance.is_some()),
        ("--max-iterations", args.max_iterations.is_some()),
    ];
    for (flag, is_given) in given {
        ensure!(!is_given, "{path}: the channels are complex, and {flag} is for real ones");
    }
    let table = reader.read_exact(&args.table)?;
    console.notes_on(&args.table, &table.notes);
    let (samples, channels) = table.real.shape();
    if samples <= channels {
        return Err(super::too_few_samples(samples, channels, &args.table));
    }
    let imaginary = table.imaginary.context("the channels are not complex")?;
    let data = table.real.zip_map(&imaginary, Complex::new);
    let sources = complex_sources(&data).with_context(|| path.to_string())?;
    write_complex(&args.output, &sources)?;
    let components = sources.ncols();
    Ok(Report {
        text: format!(
            "{components} complex components from {channels} channels and {samples} samples\n"
        ),
        json: json!({ "components": components, "samples": samples }),
    })
}

//! The programs that are timed: the peers' Python, and the `latentia` command.

use std::cell::Cell;
use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde::de::DeserializeOwned;
use serde_json::Value;
use xshell::{Shell, cmd};

use super::timing::{Measured, RULE};
use crate::workspace_path;

/// These pin NumPy's BLAS to kernels that may be slower than its own choice.
const HANDICAPS: [&str; 2] = ["OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"];
const SECONDS_ALLOWED: &str = "900";

pub(super) struct Tools {
    shell: Shell,
    python: PathBuf,
    latentia: PathBuf,
    has_package: Cell<bool>,
}

impl Tools {
    /// Installs the pinned peers under `folder`, and builds the command.
    pub(super) fn install(folder: &Path) -> Result<Self> {
        let shell = Shell::new()?;
        shell.change_dir(workspace_path(""));

        let venv = folder.join("venv");
        let python = venv.join("bin/python");
        if !venv.join("bin/pip").exists() {
            cmd!(shell, "python3 -m venv {venv}")
                .run()
                .context("the peers need Python 3.11 or later")?;
        }
        cmd!(shell, "{python} -m pip install --quiet --disable-pip-version-check --requirement xtask/peers/requirements.txt").run()?;

        let messages = cmd!(
            shell,
            "cargo build --release --bin latentia --message-format json-render-diagnostics"
        )
        .read()?;
        let latentia = (messages.lines())
            .filter_map(|line| serde_json::from_str::<Value>(line).ok())
            .find_map(|message| message["executable"].as_str().map(PathBuf::from))
            .context("cargo built no `latentia` command")?;
        Ok(Self { shell, python, latentia, has_package: Cell::new(false) })
    }

    pub(super) fn install_package(&self) -> Result<()> {
        let Self { shell, python, .. } = self;
        if !self.has_package.get() {
            let pip = ["-m", "pip", "install", "--quiet", "--disable-pip-version-check"];
            cmd!(shell, "{python} {pip...} ./crates/latentia-py").run()?;
            self.has_package.set(true);
        }
        Ok(())
    }

    /// Runs a peer's script, which times itself.
    pub(super) fn script<T: DeserializeOwned>(
        &self,
        script: &str,
        arguments: &Value,
    ) -> Result<Measured<T>> {
        let request =
            [format!("xtask/peers/{script}"), arguments.to_string(), serde_json::to_string(&RULE)?];
        self.reply(&self.python, request)
    }

    /// Runs this program again, for work that times itself.
    pub(super) fn apart<T: DeserializeOwned>(&self, request: &str) -> Result<Measured<T>> {
        self.reply(&env::current_exe()?, ["apart", request])
    }

    /// The answer and time that a program prints, with its peak memory.
    fn reply<T: DeserializeOwned>(
        &self,
        program: &Path,
        arguments: impl IntoIterator<Item: AsRef<OsStr>>,
    ) -> Result<Measured<T>> {
        let process = self.measure(program, arguments)?;
        let reply = serde_json::from_str(&process.answer)?;
        Ok(Measured { peak_bytes: process.peak_bytes, ..reply })
    }

    /// Runs the command once.
    pub(super) fn latentia(&self, arguments: &[&str]) -> Result<Measured<String>> {
        self.measure(&self.latentia, arguments.iter().chain(&["--json"]))
    }

    /// A program's standard output, or on failure the last line of its standard error.
    fn measure(
        &self,
        program: &Path,
        arguments: impl IntoIterator<Item: AsRef<OsStr>>,
    ) -> Result<Measured<String>> {
        let Self { shell, python, .. } = self;
        let mut launch = cmd!(
            shell,
            "{python} -S xtask/peers/measure.py {SECONDS_ALLOWED} {program} {arguments...}"
        );
        for variable in HANDICAPS {
            launch = launch.env_remove(variable);
        }
        let output = launch.ignore_status().output()?;
        if !output.status.success() {
            let complaint = String::from_utf8_lossy(&output.stderr);
            bail!("{}", complaint.trim_end().lines().last().unwrap_or("no message"));
        }
        Ok(serde_json::from_slice(&output.stdout)?)
    }
}

//! The command that prints a shell's completion script.

use anyhow::Result;
use clap::Args;
use clap_complete::Shell;
use serde_json::json;

use crate::console::Report;

#[derive(Debug, Args)]
#[command(after_help = "Example:\n  latentia completions bash > latentia.bash")]
pub(crate) struct CompletionsArgs {
    /// The shell that will read the script
    shell: Shell,
}

impl CompletionsArgs {
    pub(crate) fn run(&self) -> Result<Report> {
        // Into memory, since the generator panics when a write fails.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut crate::interface(), "latentia", &mut script);
        let text = String::from_utf8(script)?;
        Ok(Report { json: json!({ "shell": self.shell.to_string(), "script": text }), text })
    }
}

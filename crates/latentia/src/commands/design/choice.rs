//! The flags for reading a table that also decide which of its text columns are factors.

use clap::{ArgMatches, Args, Command, Error, FromArgMatches};
use latentia_io::Reader;

/// A second look at flags that `TableArgs` declares, and then consumes: it must come before that.
#[derive(Debug)]
pub(super) struct Choice {
    pub(super) lists_columns: bool,
    pub(super) names_label: bool,
    pub(super) is_transposed: bool,
    pub(super) drops_gaps: bool,
    left_out: Vec<String>,
}

impl Choice {
    /// The reader, with these columns out of its values too.
    pub(super) fn without(&self, reader: &Reader, names: &[&str]) -> Reader {
        let all: Vec<&str> =
            self.left_out.iter().map(String::as_str).chain(names.iter().copied()).collect();
        if all.is_empty() { reader.clone() } else { reader.clone().drop(all.join(",")) }
    }
}

impl FromArgMatches for Choice {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, Error> {
        let values = |flag: &str| -> Vec<String> {
            let raw = matches.get_raw(flag).into_iter().flatten();
            raw.map(|value| value.to_string_lossy().into_owned()).collect()
        };
        Ok(Self {
            lists_columns: matches.contains_id("columns"),
            names_label: matches.contains_id("label"),
            is_transposed: matches.get_flag("transpose"),
            drops_gaps: values("missing") == ["drop"],
            left_out: [values("drop"), values("label")].concat(),
        })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), Error> {
        Self::from_arg_matches(matches).map(|choice| *self = choice)
    }
}

impl Args for Choice {
    fn augment_args(command: Command) -> Command {
        command
    }

    fn augment_args_for_update(command: Command) -> Command {
        command
    }
}

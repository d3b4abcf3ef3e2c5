//! The command that says what a basket lacks.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use itertools::Itertools;
use latentia_io::ModelFile;
use latentia_io::kind::BASKETS;
use serde_json::json;

use super::Saved;
use super::inputs::some_of;
use crate::console::{Console, Report, one_line};
use crate::flags::count;

/// The most commas that are looked past for the end of a name.
const MOST_COMMAS: usize = 8;

#[derive(Debug, Args)]
#[command(
    after_help = "Example:\n  latentia recommend shop.safetensors --basket \"whole milk,flour\" -k 5"
)]
pub(crate) struct RecommendArgs {
    /// A model saved by `latentia learn`
    model: PathBuf,

    /// The items at hand, by name; those that the model does not know are left out [default: an empty basket]
    #[arg(long, value_name = "A,B")]
    basket: Vec<String>,

    /// How many items to recommend
    #[arg(short, default_value_t = dpp_learn::Model::DEFAULT_RECOMMENDATIONS, value_parser = count)]
    k: usize,
}

impl RecommendArgs {
    pub(crate) fn run(&self, console: &Console) -> Result<Report> {
        let Saved { items: names, model, .. } = ModelFile::open(&self.model)?.load(BASKETS)?;
        ensure!(
            names.len() == model.items(),
            "{}: the model is damaged: it has {} names for {} items",
            self.model.display(),
            names.len(),
            model.items()
        );
        let (basket, unknown) = resolve(&self.basket, &names);
        for name in &unknown {
            console.note(format_args!(
                "left out {name:?}, which the model does not know; {}",
                hint(name, &names)
            ));
        }
        if basket.is_empty() && !unknown.is_empty() {
            console.note("no item is left, so these are for an empty basket");
        }
        let others = names.len() - basket.len();
        if others < self.k {
            console.note(format_args!("the catalogue has only {others} other items"));
        }

        let (items, probabilities): (Vec<_>, Vec<_>) = model
            .recommend(&basket, self.k.min(others))?
            .into_iter()
            .map(|(item, probability)| (&names[item], probability))
            .unzip();
        let line = |(name, probability): (&&String, &f64)| {
            format!("{probability:.4}\t{}\n", one_line(name))
        };
        Ok(Report {
            text: items.iter().zip(&probabilities).map(line).collect(),
            json: json!({
                "items": items,
                "probabilities": probabilities,
                "basket": basket.iter().map(|&item| &names[item]).collect_vec(),
                "unknown": unknown,
            }),
        })
    }
}

/// The items that comma-separated `lists` name, and the names that are unknown. A name may hold
/// commas itself, so the longest that is known wins.
fn resolve<'a>(lists: &'a [String], names: &[String]) -> (Vec<usize>, Vec<&'a str>) {
    let (mut basket, mut unknown) = (Vec::new(), Vec::new());
    for list in lists {
        let pieces = list.split(',').collect_vec();
        let mut rest = &pieces[..];
        while let Some(first) = rest.first() {
            let mut counts = (1..=rest.len().min(MOST_COMMAS + 1)).rev();
            let found =
                counts.find_map(|count| Some((count, find(&rest[..count].join(","), names)?)));
            match found {
                Some((_, item)) => basket.push(item),
                None => unknown.extend(Some(first.trim()).filter(|name| !name.is_empty())),
            }
            rest = &rest[found.map_or(1, |(count, _)| count)..];
        }
    }
    (basket.into_iter().unique().collect(), unknown)
}

/// The item of this name, or failing that the only one that differs in case or by quotes.
fn find(typed: &str, names: &[String]) -> Option<usize> {
    let typed = typed.trim();
    let bare = typed.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(typed);
    let is_alike = |name: &String| folded(name).eq(folded(bare));
    let exact = names.iter().position(|name| name == typed);
    exact.or_else(|| names.iter().positions(is_alike).exactly_one().ok())
}

fn folded(name: &str) -> impl Iterator<Item = char> {
    name.chars().flat_map(char::to_lowercase)
}

/// The names that hold an unknown one, or else a few of any.
fn hint(typed: &str, names: &[String]) -> String {
    let typed = typed.to_lowercase();
    let near = names.iter().filter(|name| name.to_lowercase().contains(&typed)).collect_vec();
    format!("it has {}", if near.is_empty() { some_of(names) } else { some_of(&near) })
}

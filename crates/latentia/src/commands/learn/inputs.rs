//! Training and test baskets, over the training file's catalogue.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};
use dpp_learn::Baskets;
use itertools::Itertools;
use latentia_io::{BasketFile, BasketLayout, BasketReader};

use crate::console::Console;
use crate::flags::Maybe;
use crate::table_args::DelimiterArg;

const HEADING: &str = "Reading the baskets";
/// The most names in a note.
const SHOWN: usize = 5;

#[derive(Debug, Args)]
pub(super) struct BasketArgs {
    /// For an export with a row for each item bought: the column of orders, by name or position from 0
    #[arg(long, value_name = "COLUMN", requires = "item", help_heading = HEADING)]
    order: Option<String>,

    /// The export's column of items
    #[arg(long, value_name = "COLUMN", requires = "order", help_heading = HEADING)]
    item: Option<String>,

    /// How a file that is no export sets out its baskets [default: found from the file]
    #[arg(long, conflicts_with = "order", help_heading = HEADING)]
    layout: Option<LayoutArg>,

    /// What separates the cells [default: found from the file]
    #[arg(long, value_name = "MARK", help_heading = HEADING)]
    delimiter: Option<DelimiterArg>,

    /// Take the first row as the columns' names, even if it holds numbers
    #[arg(long, conflicts_with = "no_header", help_heading = HEADING)]
    header: bool,

    /// Take the first row as data
    #[arg(long, help_heading = HEADING)]
    no_header: bool,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
enum LayoutArg {
    /// Each line names the items of a basket, and nothing else
    Lists,
    /// A row is a basket and a column an item, with 1 where the basket holds it
    Table,
}

impl BasketArgs {
    fn reader(&self) -> BasketReader {
        let layout = self.layout.map(|layout| match layout {
            LayoutArg::Lists => BasketLayout::Lists,
            LayoutArg::Table => BasketLayout::Table,
        });
        BasketReader::new()
            .maybe(layout, BasketReader::layout)
            .maybe(self.order.as_ref().zip(self.item.as_ref()), |reader, (order, item)| {
                reader.export(order, item)
            })
            .maybe(self.delimiter.map(Into::into), BasketReader::delimiter)
            .maybe((self.header || self.no_header).then_some(self.header), BasketReader::header)
    }
}

pub(super) struct Inputs {
    pub(super) names: Vec<String>,
    pub(super) train: Baskets,
    pub(super) test: Option<Baskets>,
    /// The items of the test baskets that the catalogue lacks.
    pub(super) unseen: Vec<String>,
}

impl Inputs {
    pub(super) fn read(
        args: &BasketArgs,
        train: &Path,
        test: Option<&Path>,
        console: &Console,
    ) -> Result<Self> {
        let reader = args.reader();
        let file = told(reader.read(train)?, train, console);
        let baskets = Baskets::new(file.names().len(), file.iter())
            .with_context(|| train.display().to_string())?;
        if baskets.largest() == 1 {
            console.note(
                "no basket holds two items, so only popularity can be learned; check --delimiter",
            );
        }
        let once = baskets.item_counts().iter().filter(|&&count| count == 1.0).count();
        if baskets.len() >= 50 && 2 * once > baskets.items() {
            console
                .note("most items are in one basket only; check that no column holds ids or dates");
        }
        let names = file.names().to_vec();
        let mut inputs = Self { names, train: baskets, test: None, unseen: Vec::new() };
        if let Some(path) = test {
            let test = told(reader.read_like(path, &file)?, path, console);
            inputs.add_test(&test, path, console).with_context(|| path.display().to_string())?;
        }
        Ok(inputs)
    }

    /// Leaves out the items that the catalogue lacks, and the baskets that hold no others.
    fn add_test(&mut self, file: &BasketFile, path: &Path, console: &Console) -> Result<()> {
        let catalogue: HashMap<_, _> = self.names.iter().zip(0_usize..).collect();
        let known = file.names().iter().map(|name| catalogue.get(name).copied()).collect_vec();
        let renamed = |basket: &[usize]| {
            let items = basket.iter().filter_map(|&item| known[item]).collect_vec();
            (basket.is_empty() || !items.is_empty()).then_some(items)
        };
        let kept = file.iter().filter_map(renamed).collect_vec();
        ensure!(
            kept.iter().any(|basket| !basket.is_empty()),
            "none of its items is among those of the training baskets, which are {}",
            some_of(&self.names)
        );
        let unseen = file.iter().flatten().filter(|&&item| known[item].is_none()).unique();
        self.unseen = unseen.map(|&item| file.names()[item].clone()).collect();
        if !self.unseen.is_empty() {
            console.note(format_args!(
                "{}: left out the items that training never saw ({}), and {} baskets that held no others",
                path.display(),
                some_of(&self.unseen),
                file.len() - kept.len()
            ));
        }
        self.test = Some(Baskets::new(self.names.len(), kept)?);
        Ok(())
    }
}

/// Says how a file was taken.
fn told(file: BasketFile, path: &Path, console: &Console) -> BasketFile {
    console.notes_on(path, [file.summary()]);
    console.notes_on(path, file.notes());
    file
}

/// The first few names, for a message.
pub(super) fn some_of(names: &[impl AsRef<str>]) -> String {
    let shown = names.iter().take(SHOWN).map(|name| format!("{:?}", name.as_ref())).join(", ");
    match names.len().saturating_sub(SHOWN) {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

//! A table that is read a block at a time, with its notes and progress on the console.

use std::path::Path;

use anyhow::{Context, Result};
use latentia_io::{Block, Blocks, Schema};

use crate::console::Console;

pub(crate) struct Rows<'a> {
    blocks: Blocks,
    pub(crate) path: &'a Path,
    console: &'a Console,
    /// The first block, from when it is looked at until it is handed out.
    first: Option<Block>,
    /// How many of the file's notes this pass has met, and how many any pass has told.
    met: usize,
    told: usize,
}

impl<'a> Rows<'a> {
    pub(crate) fn new(blocks: Blocks, path: &'a Path, console: &'a Console) -> Self {
        Self { blocks, path, console, first: None, met: 0, told: 0 }
    }

    /// The first block of a pass that has not begun.
    pub(crate) fn first(&mut self) -> Result<&Block> {
        let block = self.next("reading")?.context("the table has no rows")?;
        Ok(self.first.insert(block))
    }

    pub(crate) fn next(&mut self, task: &'static str) -> Result<Option<Block>> {
        if self.first.is_some() {
            return Ok(self.first.take());
        }
        let block = self.blocks.next().transpose()?;
        for note in self.blocks.take_notes() {
            self.met += 1;
            if self.met > self.told {
                self.told = self.met;
                self.console.note(format_args!("{}: {note}", self.path.display()));
            }
        }
        if let Some((done, total)) = self.blocks.progress() {
            self.console.advance(task, done >> 20, total >> 20);
        }
        Ok(block)
    }

    /// The columns, with the means of the rows so far.
    pub(crate) fn schema(&self) -> Result<Schema> {
        self.blocks.schema().context("the table has no rows")
    }

    pub(crate) fn can_rewind(&self) -> bool {
        self.blocks.can_rewind()
    }

    pub(crate) fn rewind(&mut self) -> Result<()> {
        (self.first, self.met) = (None, 0);
        Ok(self.blocks.rewind()?)
    }
}

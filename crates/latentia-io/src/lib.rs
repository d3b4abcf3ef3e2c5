#![doc = include_str!("../README.md")]

mod array;
mod baskets;
mod error;
mod exact;
mod model;
mod note;
#[cfg(feature = "plot")]
pub mod plot;
mod prepare;
mod reader;
mod schema;
mod selection;
mod signal;
mod source;
mod stream;
mod table;
mod text;
mod write;

pub use nalgebra;

pub use crate::baskets::{BasketFile, BasketLayout, BasketReader};
pub use crate::error::{Column, Error, ErrorKind, Place};
pub use crate::exact::ExactTable;
pub use crate::model::{ItemModel, ModelFile, kind, model_bytes, write_model};
pub use crate::note::Note;
pub use crate::prepare::{Missing, Scale, Scaling};
pub use crate::reader::Reader;
pub use crate::schema::{Schema, TableModel};
pub use crate::signal::Locations;
pub use crate::signal::wav::{Audio, Sample, WavFormat, read_wav};
pub use crate::stream::{Block, Blocks};
pub use crate::table::{Table, TextColumn, Values};
pub use crate::text::{Decimal, Delimiter};
pub use crate::write::{
    BlockWriter, Entry, SignalWriter, check_destination, check_output, is_signal_output,
    is_text_output, write_blocks, write_complex, write_entries, write_matrix, write_text,
};

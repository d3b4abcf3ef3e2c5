//! Models as safetensors files: arrays as tensors, and the rest as JSON under one metadata key.
//!
//! Any serde type goes through a [`tree`], which [`save`] builds and [`load`] takes apart.

pub mod kind;
mod load;
mod save;
mod tree;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use safetensors::{Dtype, SafeTensorError, SafeTensors};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use self::tree::{Node, Tensors};
use crate::error::{Error, ErrorKind, Result};
use crate::source::{self, Bytes};
use crate::write;

/// The only metadata key, because several would be written in a different order each time.
const KEY: &str = "latentia";
const VERSION: u64 = 1;
/// What an error calls a model that has no file.
const IN_MEMORY: &str = "<bytes>";

/// A model of baskets, with the user's name for each of its items.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ItemModel<M> {
    /// The names, in the model's order.
    pub items: Vec<String>,
    /// Whether the user gave them as whole numbers, and not as text.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub numbered: bool,
    /// The model itself.
    pub model: M,
}

#[derive(Debug, Serialize, Deserialize)]
struct Header {
    kind: String,
    version: u64,
    #[serde(default)]
    model: Value,
}

/// Writes a model atomically. Equal models give equal bytes, and every number reads back exactly.
///
/// A struct of `shape` and `values` becomes a tensor of that shape, and a long sequence of one
/// type of number a flat tensor. Each is named by the path of its field, as in `layers.0.weights`.
///
/// # Errors
///
/// If a map's keys are not text, or the file cannot be written, in which case an earlier one stays whole.
pub fn write_model(
    path: impl AsRef<Path>,
    kind: &str,
    model: &impl Serialize,
) -> Result<(), Error> {
    let path = path.as_ref();
    write_bytes(path, &encode(kind, model).map_err(|error| unwritable(error, path))?)
}

/// The bytes that [`write_model`] would write, for [`ModelFile::from_bytes`].
///
/// # Errors
///
/// If a map's keys are not text.
pub fn model_bytes(kind: &str, model: &impl Serialize) -> Result<Vec<u8>, Error> {
    encode(kind, model).map_err(|error| unwritable(error, Path::new(IN_MEMORY)))
}

fn write_bytes(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    write::create(path, |out| Ok(out.write_all(bytes)?)).map_err(|kind| kind.at(path))
}

fn unwritable(error: SafeTensorError, path: &Path) -> Error {
    ErrorKind::Io(std::io::Error::other(error)).at(path)
}

fn encode(kind: &str, model: &impl Serialize) -> Result<Vec<u8>, SafeTensorError> {
    let mut tensors = Tensors::new();
    let model = model.serialize(save::Builder)?.split("", &mut tensors)?;
    let header = serde_json::to_string(&Header { kind: kind.to_owned(), version: VERSION, model })?;
    safetensors::serialize(tensors, Some(HashMap::from([(KEY.to_owned(), header)])))
}

/// A file from [`write_model`], checked but not yet loaded.
#[derive(Debug)]
pub struct ModelFile {
    path: PathBuf,
    bytes: Bytes,
    header: Header,
    is_single: bool,
}

impl ModelFile {
    /// Opens a model, or standard input for `-`.
    ///
    /// # Errors
    ///
    /// If the file is not a model, is damaged, or has a newer format.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        source::load(path).and_then(|bytes| Self::check(path, bytes)).map_err(|kind| kind.at(path))
    }

    /// Opens a model that is already in memory.
    ///
    /// # Errors
    ///
    /// As for [`Self::open`].
    pub fn from_bytes(bytes: Vec<u8>) -> Result<Self, Error> {
        let path = Path::new(IN_MEMORY);
        Self::check(path, Bytes::Owned(bytes)).map_err(|kind| kind.at(path))
    }

    /// Writes it atomically, byte for byte.
    ///
    /// # Errors
    ///
    /// If the file cannot be written, in which case an earlier one stays whole.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        write_bytes(path.as_ref(), &self.bytes)
    }

    fn check(path: &Path, bytes: Bytes) -> Result<Self> {
        if !bytes.get(size_of::<u64>()..).is_some_and(|header| header.starts_with(b"{")) {
            return Err(ErrorKind::NotAModel);
        }
        let (_, contents) = SafeTensors::read_metadata(&bytes).map_err(damaged)?;
        let header = contents.metadata().as_ref().and_then(|keys| keys.get(KEY));
        let header: Header = serde_json::from_str(header.ok_or(ErrorKind::NotAModel)?)?;
        if header.version > VERSION {
            return Err(ErrorKind::NewerModel { version: header.version, known: VERSION });
        }
        let is_single = contents.tensors().values().any(|tensor| tensor.dtype == Dtype::F32);
        Ok(Self { path: path.to_owned(), bytes, header, is_single })
    }

    /// The kind that it was written as.
    pub fn kind(&self) -> &str {
        &self.header.kind
    }

    /// Whether it holds an array of `f32`, as only a model of that precision does. It loads in either precision.
    pub fn is_single_precision(&self) -> bool {
        self.is_single
    }

    /// The model, which must be of this kind.
    ///
    /// # Errors
    ///
    /// If it is of another kind, or `M` finds it invalid.
    pub fn load<M: DeserializeOwned>(&self, kind: &str) -> Result<M, Error> {
        self.decode(kind).map_err(|kind| kind.at(&self.path))
    }

    fn decode<M: DeserializeOwned>(&self, kind: &str) -> Result<M> {
        if self.kind() != kind {
            let (found, expected) = (self.kind().to_owned(), kind.to_owned());
            return Err(ErrorKind::WrongModel { found, expected });
        }
        let file = SafeTensors::deserialize(&self.bytes).map_err(damaged)?;
        let mut tensors = file.iter().collect();
        Ok(M::deserialize(Node::join(&self.header.model, &mut tensors)?)?)
    }
}

impl From<serde_json::Error> for ErrorKind {
    fn from(error: serde_json::Error) -> Self {
        Self::InvalidModel(error.to_string())
    }
}

fn damaged(error: SafeTensorError) -> ErrorKind {
    match error {
        SafeTensorError::HeaderTooLarge
        | SafeTensorError::InvalidHeaderLength
        | SafeTensorError::MetadataIncompleteBuffer => {
            ErrorKind::Damaged("it is cut off, or not as long as its header says")
        }
        other => ErrorKind::InvalidModel(other.to_string()),
    }
}

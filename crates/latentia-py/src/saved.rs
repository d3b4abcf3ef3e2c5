//! Model files, which are the command line's. A pickle holds the same bytes.

use std::io;
use std::path::PathBuf;

use latentia_io::{Error, ErrorKind, ModelFile};
use pyo3::exceptions::{PyFileNotFoundError, PyIsADirectoryError};
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::call::invalid;

/// The model at a path, or in a pickle's bytes.
pub(crate) fn open(source: &Bound<'_, PyAny>) -> PyResult<ModelFile> {
    let file = match source.cast::<PyBytes>() {
        Ok(bytes) => ModelFile::from_bytes(bytes.as_bytes().to_vec()),
        Err(_) => ModelFile::open(source.extract::<PathBuf>()?),
    };
    file.map_err(explain)
}

pub(crate) fn load<M: DeserializeOwned>(file: &ModelFile, kind: &str) -> PyResult<M> {
    file.load(kind).map_err(explain)
}

pub(crate) fn to_bytes(kind: &str, model: &impl Serialize) -> PyResult<Vec<u8>> {
    latentia_io::model_bytes(kind, model).map_err(explain)
}

#[pyfunction]
pub(crate) fn write_model(path: PathBuf, model: &Bound<'_, PyAny>) -> PyResult<()> {
    open(model)?.write(path).map_err(explain)
}

/// The system's faults become the matching `OSError`.
fn explain(error: Error) -> PyErr {
    match error.kind() {
        ErrorKind::Io(cause) => io::Error::new(cause.kind(), error.to_string()).into(),
        ErrorKind::NoFolder { .. } => PyFileNotFoundError::new_err(error.to_string()),
        ErrorKind::IsFolder => PyIsADirectoryError::new_err(error.to_string()),
        _ => invalid(error),
    }
}

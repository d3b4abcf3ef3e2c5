//! The sample recording of EEGLAB.

use std::path::Path;

use anyhow::Result;
use latentia_io::Reader;
use nalgebra::DMatrix;

pub(crate) const RATE: f64 = 128.0;
/// The channels FPz and Oz.
pub(crate) const FOREHEAD: usize = 0;
pub(crate) const OCCIPUT: usize = 30;
const CHANNELS: usize = 32;

/// Samples x channels in microvolts, from the file of [`crate::data::EEG`].
pub(crate) fn read(path: &Path) -> Result<DMatrix<f64>> {
    Ok(Reader::new().channels(CHANNELS).read(path)?.to_matrix())
}

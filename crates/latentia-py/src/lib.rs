//! The extension module behind the Python package `latentia`.
//!
//! It borrows arrays, turns keywords into settings and calls the libraries. The signatures,
//! docstrings and result classes are in `python/latentia`.

mod arrays;
mod audio;
mod call;
mod columns;
mod complete;
mod coreset;
mod design;
mod dpp;
mod estimators;
mod fever;
mod memory;
mod options;
mod permanent;
mod saved;
mod threads;

use pyo3::prelude::*;

// Holding the GIL keeps `threads` safe across a fork.
#[pymodule(gil_used = true)]
fn _latentia(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add("DEFAULT_DIVERSITY", dpp_core::Select::DEFAULT_DIVERSITY)?;
    module.add("DEFAULT_OUTLIER_POWER", dpp_apps::Outliers::DEFAULT_POWER)?;
    module.add("DEFAULT_RECOMMENDATIONS", dpp_learn::Model::DEFAULT_RECOMMENDATIONS)?;
    module.add("DEFAULT_TEMPERATURE", hpm_stack::Stack::DEFAULT_TEMPERATURE)?;
    module.add_class::<columns::Columns>()?;
    module.add_class::<design::DesignModel>()?;
    module.add_class::<dpp::BasketModel>()?;
    module.add_class::<dpp::Process>()?;
    module.add_class::<estimators::IcaModel>()?;
    module.add_class::<estimators::LandmarkModel>()?;
    module.add_class::<estimators::PartsModel>()?;
    module.add_class::<memory::MemoryModel>()?;
    module.add_class::<permanent::PermanentMatrix>()?;
    module.add_function(wrap_pyfunction!(audio::complex_ica, module)?)?;
    module.add_function(wrap_pyfunction!(audio::iva, module)?)?;
    module.add_function(wrap_pyfunction!(audio::separate, module)?)?;
    module.add_function(wrap_pyfunction!(complete::complete, module)?)?;
    module.add_function(wrap_pyfunction!(complete::covariance, module)?)?;
    module.add_function(wrap_pyfunction!(design::design, module)?)?;
    module.add_function(wrap_pyfunction!(design::ellipsoid, module)?)?;
    module.add_function(wrap_pyfunction!(dpp::outliers::outliers, module)?)?;
    module.add_function(wrap_pyfunction!(dpp::select::select, module)?)?;
    module.add_function(wrap_pyfunction!(fever::fever, module)?)?;
    module.add_function(wrap_pyfunction!(saved::write_model, module)?)?;
    module.add_function(wrap_pyfunction!(threads::get_threads, module)?)?;
    module.add_function(wrap_pyfunction!(threads::set_threads, module)?)?;
    coreset::register(module)
}

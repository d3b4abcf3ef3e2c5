//! Keyword arguments as the libraries' settings. `None` leaves a setting at the library's default.

use pyo3::conversion::FromPyObjectOwned;
use pyo3::exceptions::{PyOverflowError, PyTypeError};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::call::invalid;

/// A dictionary that must hold every name that is asked for, so that a slip cannot pass unseen.
#[derive(FromPyObject)]
pub(crate) struct Options<'py>(Bound<'py, PyDict>);

impl<'py> Options<'py> {
    pub(crate) fn get<T: FromPyObjectOwned<'py>>(&self, name: &str) -> PyResult<Option<T>> {
        let value = self.0.as_any().get_item(name)?;
        if value.is_none() {
            return Ok(None);
        }
        value.extract::<T>().map(Some).map_err(|error| explain(name, &value, error.into()))
    }

    pub(crate) fn require<T: FromPyObjectOwned<'py>>(&self, name: &str) -> PyResult<T> {
        self.get(name)?.ok_or_else(|| invalid(format!("{name} must be given")))
    }

    /// A flag, which is off unless it is given.
    pub(crate) fn is_on(&self, name: &str) -> PyResult<bool> {
        self.0.as_any().get_item(name)?.is_truthy()
    }

    /// Calls `setter` if the option is given.
    pub(crate) fn set<S, T: FromPyObjectOwned<'py>>(
        &self,
        settings: S,
        name: &str,
        setter: impl FnOnce(S, T) -> S,
    ) -> PyResult<S> {
        Ok(match self.get(name)? {
            Some(value) => setter(settings, value),
            None => settings,
        })
    }

    /// The choice that the option names. An underscore serves as a hyphen.
    pub(crate) fn choose<T: Copy>(&self, name: &str, choices: &[(&str, T)]) -> PyResult<Option<T>> {
        let Some(given) = self.get::<String>(name)? else { return Ok(None) };
        let names: Vec<&str> = choices.iter().map(|choice| choice.0).collect();
        Ok(Some(choices[position(name, &given, &names)?].1))
    }
}

fn position(name: &str, given: &str, names: &[&str]) -> PyResult<usize> {
    let wanted = given.replace('_', "-");
    let fault = || invalid(format!("{name} is {given:?}, but must be one of {}", names.join(", ")));
    names.iter().position(|&choice| choice == wanted).ok_or_else(fault)
}

fn explain(name: &str, value: &Bound<'_, PyAny>, error: PyErr) -> PyErr {
    let py = value.py();
    if error.is_instance_of::<PyOverflowError>(py) {
        let what = value
            .len()
            .map_or_else(|_| format!("is {value}, which"), |_| "has a number that".into());
        invalid(format!("{name} {what} is negative or too large"))
    } else if error.is_instance_of::<PyTypeError>(py) {
        PyTypeError::new_err(format!("{name}: {}", error.value(py)))
    } else {
        error
    }
}

/// A dictionary of results, whose keys are the fields of a result in Python.
macro_rules! fields {
    ($py:expr, $($name:ident: $value:expr),* $(,)?) => {{
        let fields = pyo3::types::PyDict::new($py);
        $(fields.set_item(stringify!($name), $value)?;)*
        fields
    }};
}
pub(crate) use fields;

pub(crate) type Fields<'py> = PyResult<Bound<'py, PyDict>>;

//! NumPy's arrays as Latentia's matrices, and back, without copies.

use latentia_io::Values;
use linalg_core::{Real, RowMatrix, View};
use nalgebra::DMatrix;
use numpy::ndarray::{Array2, ArrayView2, ShapeBuilder};
use numpy::prelude::*;
use numpy::{Element, PyArray1, PyArray2, PyReadonlyArray2};
use pyo3::prelude::*;

/// A two-dimensional array of either precision. Python's `as_matrix` makes one of any table.
pub(crate) enum Matrix<'py> {
    F32(PyReadonlyArray2<'py, f32>),
    F64(PyReadonlyArray2<'py, f64>),
}

/// A two-dimensional array of `f64`, for the libraries that take no other.
pub(crate) struct Doubles<'py>(PyReadonlyArray2<'py, f64>);

/// Evaluates `$body` with `$view` as the [`View`] of some [`Values`], in their own precision.
macro_rules! with_view {
    ($values:expr, |$view:ident| $body:expr) => {
        match $values {
            latentia_io::Values::F32(values) => {
                let $view = linalg_core::View::<f32>::from(values);
                $body
            }
            latentia_io::Values::F64(values) => {
                let $view = linalg_core::View::<f64>::from(values);
                $body
            }
        }
    };
}
pub(crate) use with_view;

impl Matrix<'_> {
    /// The entries, which can be read without the GIL.
    pub(crate) fn values(&self) -> Values<'_> {
        match self {
            Self::F32(array) => Values::F32(array.as_matrix()),
            Self::F64(array) => Values::F64(array.as_matrix()),
        }
    }

    /// The array that keeps the entries alive.
    pub(crate) fn owner(&self) -> Py<PyAny> {
        match self {
            Self::F32(array) => array.as_any().clone().unbind(),
            Self::F64(array) => array.as_any().clone().unbind(),
        }
    }
}

impl Doubles<'_> {
    pub(crate) fn view(&self) -> View<'_, f64> {
        self.0.as_matrix().into()
    }
}

impl<'py> FromPyObject<'_, 'py> for Matrix<'py> {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        match object.cast::<PyArray2<f32>>() {
            Ok(array) => borrow(&array).map(Self::F32),
            Err(_) => Ok(Self::F64(Doubles::extract(object)?.0)),
        }
    }
}

impl<'py> FromPyObject<'_, 'py> for Doubles<'py> {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let array = object.cast::<PyArray2<f64>>()?;
        borrow(&array).map(Self)
    }
}

/// The array itself, or a copy if a view cannot describe its layout.
fn borrow<'py, T: Element>(array: &Bound<'py, PyArray2<T>>) -> PyResult<PyReadonlyArray2<'py, T>> {
    let steps_forward = |&stride: &isize| stride > 0 && stride % size_of::<T>() as isize == 0;
    if array.is_aligned() && array.strides().iter().all(steps_forward) {
        return Ok(array.try_readonly()?);
    }
    Ok(array.cast_array::<T>(false)?.try_into_readonly()?)
}

/// Rows' numbers, in the type by which NumPy indexes.
pub(crate) fn indices<'py>(py: Python<'py>, rows: &[usize]) -> Bound<'py, PyArray1<isize>> {
    PyArray1::from_iter(py, rows.iter().map(|&row| row as isize))
}

/// Hands a matrix's buffer to NumPy.
pub(crate) fn from_columns<T: Element + Real>(
    py: Python<'_>,
    matrix: DMatrix<T>,
) -> Bound<'_, PyAny> {
    let array = Array2::from_shape_vec(matrix.shape().f(), matrix.data.into());
    array.expect("a matrix fills its shape").into_pyarray(py).into_any()
}

/// Keeps a result's buffer for as long as NumPy uses it.
#[pyclass(frozen, module = "latentia._latentia")]
struct Buffer(#[expect(dead_code, reason = "it is only dropped")] Box<dyn Send + Sync>);

/// Hands a matrix's buffer to NumPy.
pub(crate) fn from_rows<T: Element + Real>(
    py: Python<'_>,
    mut matrix: RowMatrix<T>,
) -> PyResult<Bound<'_, PyAny>> {
    let (shape, start) = ((matrix.nrows(), matrix.ncols()), matrix.as_mut_slice().as_mut_ptr());
    let owner = Bound::new(py, Buffer(Box::new(matrix)))?.into_any();
    #[expect(unsafe_code, reason = "a copy would double the memory of a large result")]
    // SAFETY: the entries are on the heap, so they did not move with the matrix. The array keeps
    // their owner alive, and that never touches them.
    let array =
        unsafe { PyArray2::borrow_from_array(&ArrayView2::from_shape_ptr(shape, start), owner) };
    Ok(array.into_any())
}

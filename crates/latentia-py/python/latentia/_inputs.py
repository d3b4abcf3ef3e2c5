"""Tables, vectors and seeds in the forms that the extension takes."""

import os
import sys
from collections.abc import Iterable
from datetime import date, timedelta
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Doubles: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.intp]
Table: TypeAlias = Any
"""An array, a data frame, nested lists, or whatever else NumPy makes an array of."""
Seed: TypeAlias = "int | np.integer[Any] | np.random.Generator | np.random.RandomState | None"
FilePath: TypeAlias = str | os.PathLike[str]

_BORROWED = (np.dtype(np.float32), np.dtype(np.float64))


def as_array(values: Any, name: str, *, gaps: bool = False) -> NDArray[Any]:
    """An array of numbers or of objects, unless making one would change their meaning.

    With `gaps`, masked entries become NaN.
    """
    if hasattr(values, "toarray") or hasattr(values, "todense"):
        raise ValueError(f"{name}: sparse input is not supported; pass a dense array")
    masked = sys.modules.get("numpy.ma")
    if masked and isinstance(values, list | tuple) and any(map(masked.isMaskedArray, values)):
        values = masked.array(values)
    if masked and masked.is_masked(values):
        if not gaps:
            raise ValueError(f"{name}: some values are masked; drop or fill them")
        values = masked.where(values.mask, np.nan, values).data
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise ValueError(f"{name}: the rows must be of one length") from error
    if array.dtype.kind == "O" and array.ndim == 1 and array.size and np.ndim(array[0]) == 1:
        # A data frame's column of embeddings.
        return as_array(array.tolist(), name, gaps=gaps)
    if array.dtype.kind not in "biufcO":
        found = "text" if array.dtype.kind in "SUT" else array.dtype
        raise ValueError(f"{name}: expected numbers, but found {found}")
    return array


def as_floats(values: Any, name: str, *, gaps: bool = False) -> Floats:
    """The values themselves if they are f32 or f64, and otherwise in the least that holds them."""
    if type(values) is np.ndarray and values.dtype in _BORROWED:
        return values
    array = as_array(values, name, gaps=gaps)
    if array.dtype.kind == "O":
        array = _from_objects(array, values, name)
    if array.dtype.kind == "c":
        raise ValueError(f"{name}: Complex data not supported")
    return array.astype(_BORROWED[not np.can_cast(array.dtype, np.float32)], copy=False)


def _from_objects(array: NDArray[Any], source: Any, name: str) -> NDArray[Any]:
    for kind in set(map(type, array.flat)):
        if issubclass(kind, str | bytes):
            place = next(at for at, cell in np.ndenumerate(array) if isinstance(cell, kind))
            names = column_names(source)
            where = f" in column {names[place[-1]]!r}" if names else ""
            raise ValueError(f"{name}: expected numbers, but found {array[place]!r}{where}")
        if issubclass(kind, complex | np.complexfloating):
            return array.astype(np.complex128)
        if issubclass(kind, np.datetime64 | np.timedelta64 | date | timedelta):
            raise ValueError(f"{name}: expected numbers, but found times")
    if hasattr(source, "isna"):
        array = np.where(source.isna(), np.nan, array)
    try:
        return array.astype(np.float64)
    except OverflowError as error:
        raise ValueError(f"{name}: {error}") from None


def as_matrix(values: Table, name: str, *, gaps: bool = False) -> Floats:
    """A two-dimensional array of f32 or f64."""
    array = as_floats(values, name, gaps=gaps)
    if array.ndim != 2:
        raise ValueError(
            f"{name}: expected 2 dimensions, but the shape is {array.shape}. "
            "Reshape your data so that a row is an item or a sample"
        )
    return array


def as_doubles(values: Table, name: str) -> Doubles:
    """A two-dimensional array of f64."""
    return as_matrix(values, name).astype(np.float64, copy=False)


def as_vector(values: Any, name: str) -> Doubles:
    """A contiguous vector of f64, which may be given as one row or one column."""
    array = as_floats(values, name)
    if array.ndim != 1 and not (array.ndim == 2 and 1 in array.shape):
        raise ValueError(f"{name}: expected a vector, but the shape is {array.shape}")
    # A copy is aligned, whatever the original is.
    return array.astype(np.float64).ravel()


def as_indices(values: Iterable[Any] | None, name: str) -> list[Any]:
    """A list of positions, which the extension checks. A mask would pass for rows 0 and 1."""
    listed = [] if values is None else list(values)
    if any(isinstance(value, bool | np.bool_) for value in listed):
        raise ValueError(f"{name}: expected indices, but found a mask; see numpy.flatnonzero")
    return listed


def is_frame(table: Table) -> bool:
    return hasattr(table, "columns")


def column_names(table: Table) -> list[str] | None:
    """A data frame's column names, if they are all text."""
    names = list(getattr(table, "columns", ()))
    return list(map(str, names)) if names and all(isinstance(n, str) for n in names) else None


def as_seed(seed: Seed) -> Any:
    """A number, or None for the library's choice. NumPy's generators give their next number."""
    if hasattr(seed, "bytes"):
        return int.from_bytes(seed.bytes(4), "little")  # type: ignore[union-attr]
    return seed


def fresh_seed(seed: Seed) -> Any:
    """As `as_seed`, but None gives a new seed, short enough to retype."""
    return int.from_bytes(os.urandom(4), "little") if seed is None else as_seed(seed)


def aligned(values: Any, labels: Any) -> Any:
    """A pandas object's rows in the order of `labels`, if it has each once; or else as they are."""
    if not (_is_pandas(values) and hasattr(labels, "isin")) or values.index.equals(labels):
        return values
    return (
        values.loc[labels] if values.index.is_unique and labels.isin(values.index).all() else values
    )


def by_label(values: Any, labels: Any, name: str) -> Any:
    """As `aligned`, but labels that match only in part are an error, unless they only count."""
    values = aligned(values, labels)
    if not (_is_pandas(values) and hasattr(labels, "isin")) or values.index.equals(labels):
        return values
    is_count = (index.tolist() == list(range(len(index))) for index in (labels, values.index))
    if labels.isin(values.index).any() and not any(is_count):
        raise ValueError(
            f"{name}: its labels match the table's only in part, or repeat; "
            "pass its .to_numpy() to go by position"
        )
    return values


def row_labels(table: Table) -> Any:
    """The index of a pandas object, or else None."""
    return table.index if _is_pandas(table) else None


def _is_pandas(values: Any) -> bool:
    """Dask's data frames have labels too, but comparing those would compute them."""
    return hasattr(values, "loc") and not hasattr(values, "compute")

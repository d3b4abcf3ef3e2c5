"""The permanent of a matrix."""

from __future__ import annotations

import cmath
import math
from dataclasses import dataclass
from numbers import Integral
from typing import Any, Literal, overload

import numpy as np

from ._inputs import Seed, Table, as_array, as_doubles, fresh_seed
from ._latentia import PermanentMatrix
from ._warnings import ConvergenceWarning, warn

_LARGEST_EXACT_FLOAT = 2**53


@dataclass(frozen=True)
class Permanent:
    """A permanent, or what is known of it. Logarithms are natural, and of the modulus.

    Attributes:
        log_lower: With `log_upper`: certified bounds or, for an exact value, what its rounding
            allows.
        value: An int, a float or a complex number; None for bounds.
        converged: Whether the bounds are as tight as they can be. They hold either way.
    """

    log_lower: float
    log_upper: float
    value: Any = None
    log_value: float | None = None
    phase: complex | None = None
    relative_error: float | None = None
    log_capacity_bounds: tuple[float, float] | None = None
    log_bethe_bounds: tuple[float, float] | None = None
    log_soules: float | None = None
    converged: bool | None = None
    relative_standard_error: float | None = None
    effective_samples: float | None = None
    reliable: bool | None = None
    samples: int | None = None
    seed: int | None = None


@overload
def permanent(
    matrix: Table,
    method: Literal["exact"] = ...,
    *,
    tolerance: float | None = ...,
    max_seconds: float | None = ...,
    details: Literal[False] = ...,
) -> Any: ...
@overload
def permanent(
    matrix: Table,
    method: Literal["exact", "bounds", "estimate"] = ...,
    *,
    tolerance: float | None = ...,
    max_seconds: float | None = ...,
    samples: int | None = ...,
    seed: Seed = ...,
    details: bool = ...,
) -> Permanent: ...
def permanent(
    matrix: Table,
    method: Literal["exact", "bounds", "estimate"] = "exact",
    *,
    tolerance: float | None = None,
    max_seconds: float | None = None,
    samples: int | None = None,
    seed: Seed = None,
    details: bool = False,
) -> Any:
    """The permanent: an exact int if every entry is whole, and else a float or a complex number.

    Args:
        matrix: Real, complex or of integers of any size; square or not.
        method: "bounds" and "estimate" serve non-negative matrices of any order, and always return
            a `Permanent`.
        tolerance: Uses more precision when the relative error may pass this. 0 is exact.
        max_seconds: Refuses exact work that would take one core longer.
        samples: How many samples the estimate draws.
        seed: The estimate's; fresh by default.
        details: Returns a `Permanent`, whose `log_value` serves where a float would overflow.

    >>> latentia.permanent(np.ones((21, 21), dtype=int))
    51090942171709440000
    >>> latentia.permanent([[0.5, 1j], [2, 4]])
    (2+2j)
    >>> bounds = latentia.permanent(np.ones((100, 100)), "bounds")
    >>> bounds.log_lower < 363.7394 < bounds.log_upper + 1e-3
    True
    """
    if method not in ("exact", "bounds", "estimate"):
        raise ValueError(f"method is {method!r}, but must be one of exact, bounds, estimate")
    if method != "exact" and (tolerance, max_seconds) != (None, None):
        raise ValueError('tolerance and max_seconds go with method="exact"')
    if method != "estimate" and samples is not None:
        raise ValueError('samples goes with method="estimate"')
    entries = _entries(matrix)
    if method == "exact":
        result = Permanent(**entries.exact({"tolerance": tolerance, "max_seconds": max_seconds}))
        return result if details else _value(result)
    fields = entries.bounds()
    if method == "estimate":
        fields |= entries.estimate({"samples": samples, "seed": fresh_seed(seed)})
        if not fields["reliable"]:
            message = "too few samples carry weight, so the estimate may be far too low"
            warn(message, ConvergenceWarning)
    return Permanent(**fields)


def _value(result: Permanent) -> Any:
    if isinstance(result.value, int) or result.log_value == -math.inf:
        return result.value
    if result.value == 0 or not cmath.isfinite(result.value):
        warn("the permanent is outside the range of a float; details=True gives its logarithm")
    return result.value


def _entries(matrix: Table) -> PermanentMatrix:
    array = as_array(matrix, "matrix")
    if array.ndim == 2 and array.size and _may_lose_digits(matrix, array):
        cells = np.array(matrix, dtype=object).ravel().tolist()
        if all(isinstance(cell, Integral) for cell in cells):
            return PermanentMatrix.of_integers(len(array), array.shape[1], list(map(int, cells)))
    if array.dtype.kind == "O" and any(map(np.iscomplexobj, array.flat)):
        array = array.astype(complex)
    if array.dtype.kind == "c":
        return PermanentMatrix(as_doubles(array.real, "matrix"), as_doubles(array.imag, "matrix"))
    return PermanentMatrix(as_doubles(matrix, "matrix"), None)


def _may_lose_digits(matrix: Table, array: Any) -> bool:
    """NumPy itself makes floats of a list with both negative and very large integers."""
    if array.dtype.kind in "iu" or (array.dtype.kind == "f" and array is not matrix):
        return bool(np.abs(array.astype(float)).max() >= _LARGEST_EXACT_FLOAT)
    return bool(array.dtype.kind == "O")

"""A covariance matrix from overlapping blocks."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from numbers import Integral
from typing import Any, Literal, overload

import numpy as np

from . import _latentia
from ._inputs import (
    Doubles,
    Seed,
    Table,
    aligned,
    as_indices,
    as_matrix,
    as_seed,
    column_names,
    is_frame,
)
from ._warnings import ConvergenceWarning, warn


@dataclass(frozen=True, eq=False)
class Completion:
    """What `complete` returns with `details=True`. The matrix is C Cᵀ + diag(private).

    Attributes:
        factor: C, with a row for each variable.
        names: The variables in the order first met, unless they were given by position.
        exact: Whether the blocks were noiseless.
        weakest_overlap: The block that is joined worst, the variables that it has shared, and its
            margin.
    """

    factor: Doubles
    private: Doubles
    rank: int
    names: list[Any] | None
    blocks: int
    exact: bool
    converged: bool
    held_out_error: float | None
    constant_fill_error: float | None
    weakest_overlap: dict[str, Any] | None

    @cached_property
    def covariance(self) -> Doubles:
        """The whole matrix, which is made only when it is asked for."""
        return _latentia.covariance(self.factor, self.private.tolist())


@overload
def complete(
    tables: Any,
    rank: int | None = ...,
    *,
    method: Literal["factor-analysis", "stitch"] | None = ...,
    samples: Sequence[int] | None = ...,
    recordings: bool = ...,
    max_iterations: int | None = ...,
    seed: Seed = ...,
    details: Literal[False] = ...,
) -> Table: ...
@overload
def complete(
    tables: Any,
    rank: int | None = ...,
    *,
    method: Literal["factor-analysis", "stitch"] | None = ...,
    samples: Sequence[int] | None = ...,
    recordings: bool = ...,
    max_iterations: int | None = ...,
    seed: Seed = ...,
    details: Literal[True],
) -> Completion: ...
def complete(
    tables: Any,
    rank: int | None = None,
    *,
    method: Literal["factor-analysis", "stitch"] | None = None,
    samples: Sequence[int] | None = None,
    recordings: bool = False,
    max_iterations: int | None = None,
    seed: Seed = None,
    details: bool = False,
) -> Table | Completion:
    """Returns the whole covariance matrix: an array, or a pandas data frame if it was given those.

    A square table is a covariance, and any other a recording with a sample a row. NaN or a mask
    marks a gap in either. Observed entries are fitted too. Named variables come in the order
    first met.

    Args:
        tables: One table; or a list of data frames, which are matched by their columns' names, or
            of pairs (variables, table), where the variables are positions or names.
        rank: The rank of the shared part; chosen from the data by default.
        method: "stitch" is the published algorithm, which private variances bias.
        samples: The number of samples behind each covariance, which weights it.
        recordings: Takes square tables as recordings too.
        max_iterations: The most iterations of the fit.
        seed: Decides which entries are held out to test the fit; fixed by default.
        details: Returns a `Completion`, and does not form the whole matrix.

    >>> whole = np.outer([1.0, 2.0, 3.0, 4.0], [1.0, 2.0, 3.0, 4.0])
    >>> blocks = [([0, 1, 2], whole[:3, :3]), ([1, 2, 3], whole[1:, 1:])]
    >>> round(float(latentia.complete(blocks, rank=1)[0, 3]), 6)
    4.0
    """
    pairs = _pairs(tables, recordings)
    matrices = [as_matrix(table, "tables", gaps=True) for _, table in pairs]
    are_frames = all(variables is None and is_frame(table) for variables, table in pairs)
    variables = [_variables(*pair, np.shape(pair[1])[1], len(pairs) == 1) for pair in pairs]
    names: list[Any] | None = list(dict.fromkeys(chain(*variables)))
    if names and (are_frames or not all(isinstance(name, Integral) for name in names)):
        position = {name: at for at, name in enumerate(names)}
        variables = [[position[name] for name in block] for block in variables]
    else:
        names = None

    are_recordings = [bool(recordings) or len(matrix) != matrix.shape[1] for matrix in matrices]
    if samples is not None and len(samples) != are_recordings.count(False):
        raise ValueError("samples needs one count for each covariance table")
    counts = iter(() if samples is None else samples)
    options = {
        "variables": variables,
        "names": names and list(map(str, names)),
        "recordings": are_recordings,
        "samples": [
            None if is_recording else next(counts, None) for is_recording in are_recordings
        ],
        "rank": rank,
        "method": method,
        "max_iterations": max_iterations,
        "seed": as_seed(seed),
    }
    fields = _latentia.complete(matrices, options)
    for caution in fields.pop("cautions"):
        warn(caution)
    result = Completion(**fields, names=names)
    if not result.converged:
        warn("the fit stopped without converging", ConvergenceWarning)
    if details:
        return result
    if are_frames and hasattr(first := pairs[0][1], "loc"):
        return type(first)(result.covariance, index=names, columns=names, copy=False)
    return result.covariance


def _pairs(tables: Any, recordings: bool) -> list[tuple[Any, Table]]:
    """Each table, with its variables if those are given apart."""

    def is_pair(entry: Any) -> bool:
        return isinstance(entry, list | tuple) and len(entry) == 2 and np.ndim(entry[1]) == 2

    def in_order(table: Table) -> Table:
        """A covariance may list its rows in another order than its columns."""
        if recordings or not is_frame(table):
            return table
        # Numbers name a recording's rows and its columns alike.
        may_be_covariance = column_names(table) or table.shape[0] == table.shape[1]
        return aligned(table, table.columns) if may_be_covariance else table

    is_list = isinstance(tables, list | tuple) and len(tables) > 0
    entries = tables if is_list and (is_pair(tables[0]) or np.ndim(tables[0]) == 2) else [tables]
    return [
        (entry[0], entry[1]) if is_pair(entry) else (None, in_order(entry)) for entry in entries
    ]


def _variables(given: Any, table: Table, width: int, is_alone: bool) -> list[Any]:
    if given is not None:
        return as_indices(given, "variables")
    names = list(getattr(table, "columns", range(width)))
    if not is_alone and names == list(range(width)):
        raise ValueError(
            "several tables are never matched by position; "
            "name their columns, or give pairs (variables, table)"
        )
    return names

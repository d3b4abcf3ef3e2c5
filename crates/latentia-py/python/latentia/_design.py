"""Planning the runs of an experiment."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any, Literal, TypeAlias

import numpy as np

from . import _latentia
from ._inputs import (
    Doubles,
    Indices,
    Seed,
    Table,
    as_doubles,
    as_indices,
    as_seed,
    as_vector,
    column_names,
)

Factors: TypeAlias = list[tuple[str, Any]]


@dataclass(frozen=True, eq=False)
class Design:
    """The new runs, in a random order in which to make them.

    Attributes:
        indices: Rows of the table, or of the allowed grid with the last factor fastest. None if the
            grid is too large to list.
        runs: Each run's settings, by the factors' names. `pandas.DataFrame(runs)` is the run sheet.
        efficiency: A certified lower bound on the efficiency against the best design.
    """

    indices: Indices | None
    runs: list[dict[str, Any]]
    log_det: float
    efficiency: float
    criterion: str
    loss: float
    terms: list[str]


def design(
    candidates: Table | Mapping[str, Any],
    k: int,
    *,
    terms: Literal["linear", "interactions", "quadratic"] | None = None,
    criterion: str | None = None,
    no_repeats: bool = False,
    fixed: Any = None,
    prior: float | Table | None = None,
    main_only: str | Iterable[str] = (),
    exclude: str | Iterable[str] = (),
    levels: int | None = None,
    effort: float | None = None,
    round: bool = False,
    seed: Seed = None,
) -> Design:
    """Plans k new runs by optimal design.

    Args:
        candidates: A dictionary of factors, each a range `(low, high)`, a list of levels, or text
            such as "150:200:5". Or a data frame with a row for each possible run, whose text
            columns are categorical. Or an array, which is the model matrix unless `terms` is given.
        k: The number of new runs.
        terms: The model, besides its intercept; linear by default.
        criterion: "d" (the default), "a", "i", "e" or "esp:L".
        no_repeats: Runs no candidate twice, counting fixed runs.
        fixed: Runs that come on top of k: row numbers of the candidates, a table of settings, or
            the `runs` of an earlier design.
        prior: The coefficients' prior precision: a number, or a matrix in the order of the terms.
        main_only: Factors with no interactions and no square.
        exclude: Rules such as "temp>180,catalyst=B", which forbid the runs that meet them.
        levels: The levels of each range; as few as the terms need by default.
        effort: Multiplies the work of the search.
        round: Skips the search, and rounds the best approximate design.
        seed: Fixed by default.

    >>> plan = latentia.design({"temp": (150, 200), "catalyst": ["A", "B"]}, k=4)
    >>> plan.terms
    ['intercept', 'temp', 'catalyst[B]']
    >>> sorted((run["temp"], run["catalyst"]) for run in plan.runs)
    [(150.0, 'A'), (150.0, 'B'), (200.0, 'A'), (200.0, 'B')]
    """
    modelling = {"terms": terms, "main_only": _listed(main_only), "exclude": _listed(exclude)}
    factors: Factors
    points, has_model = None, True
    if isinstance(candidates, Mapping):
        factors = [(name, _levels(name, given)) for name, given in candidates.items()]
    elif names := column_names(candidates):
        factors = [(name, _categories(name, candidates[name])) for name in names]
        factors.sort(key=lambda factor: factor[1] is not None)
        points = _settings(candidates, factors)
    else:
        points, has_model = as_doubles(candidates, "candidates"), any(modelling.values())
        factors = [(f"x{column}", None) for column in range(points.shape[1])]
    model = None
    if has_model:
        model = _latentia.DesignModel(modelling | {"factors": factors, "levels": levels})
        factors = model.factors

    order = None
    if fixed is not None and _are_row_numbers(fixed):
        fixed, points, order = _fixed_rows(as_indices(fixed, "fixed"), points)
    elif fixed is not None:
        fixed = _settings(fixed, factors)
    is_ridge = prior is None or np.ndim(prior) == 0
    options = {
        "k": k,
        "criterion": criterion,
        "no_repeats": no_repeats,
        "fixed": fixed,
        "ridge": prior if is_ridge else None,
        "prior": None if is_ridge else as_doubles(prior, "prior"),
        "effort": effort,
        "round": round,
        "seed": as_seed(seed),
    }
    fields = _latentia.design(model, points, options)
    if order is not None:
        fields["indices"] = order[fields["indices"]]
    runs = [
        {
            name: labels[int(setting)] if labels else setting
            for (name, labels), setting in zip(factors, run, strict=True)
        }
        for run in fields.pop("settings").tolist()
    ]
    return Design(**fields, runs=runs, terms=model.terms if model else [f[0] for f in factors])


def _listed(names: str | Iterable[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _levels(name: str, given: Any) -> str | list[str] | list[float]:
    if isinstance(given, str):
        return given
    if not all(isinstance(level, Real) for level in given):
        return list(map(str, given))
    numbers: list[float] = as_vector(list(given), name).tolist()
    is_range = isinstance(given, tuple) and len(given) == 2
    return f"{numbers[0]!r}:{numbers[1]!r}" if is_range else numbers


def _categories(name: str, column: Any) -> list[str] | None:
    """The labels of a column, or None if it holds numbers."""
    cells = np.asarray(column)
    if cells.dtype.kind not in "OSUT" and str(column.dtype) != "category":
        return None
    labels = list(dict.fromkeys(cells.tolist()))
    if all(isinstance(label, str) for label in labels):
        return labels
    if not all(isinstance(label, Real) and np.isfinite(float(label)) for label in labels):
        raise ValueError(f"the column {name!r} has a missing value, or both text and numbers")
    return list(map(str, labels)) if str(column.dtype) == "category" else None


def _settings(runs: Any, factors: Factors) -> Doubles:
    """A column for each factor, in which a category is the position of its label."""
    if isinstance(runs, list) and isinstance(runs[0], Mapping):
        runs = {name: [run.get(name) for run in runs] for name in runs[0]}
    names = list(runs) if isinstance(runs, Mapping) else column_names(runs)
    if names is None:
        return as_doubles(runs, "fixed")
    columns: list[Any] = []
    for name, labels in factors:
        if name not in names:
            raise ValueError(f"fixed: there is no column {name!r}")
        level = {label: at for at, label in enumerate(labels or ())}
        try:
            cells = [level[str(cell)] for cell in runs[name]] if labels else runs[name]
        except KeyError as error:
            raise ValueError(f"the factor {name!r} has no level {error}") from None
        columns.append(as_vector(cells, name))
    return np.column_stack(columns)


def _are_row_numbers(fixed: Any) -> bool:
    if isinstance(fixed, Mapping) or np.ndim(fixed) != 1:
        return False
    return not any(isinstance(entry, Mapping) for entry in fixed)


def _fixed_rows(
    rows: list[int], points: Doubles | None
) -> tuple[Doubles | None, Doubles | None, Indices | None]:
    """The fixed runs; the candidates, with those first; and each candidate's original row.

    A fixed run uses up the first candidate that equals it, which must be its own row and no twin.
    """
    if not rows:
        return None, points, None
    if points is None:
        raise ValueError("fixed: row numbers need a table of candidates; give the runs' settings")
    if absent := [row for row in rows if row not in range(len(points))]:
        raise ValueError(f"fixed: the table has no row {absent[0]}")
    order = np.argsort(~np.isin(np.arange(len(points)), rows), kind="stable")
    return points[list(map(int, rows))], points[order], order

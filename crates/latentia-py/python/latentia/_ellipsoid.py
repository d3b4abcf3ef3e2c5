"""The smallest ellipsoid that covers every row."""

from __future__ import annotations

from dataclasses import dataclass

from . import _latentia
from ._inputs import Doubles, Indices, Table, as_matrix
from ._warnings import ConvergenceWarning, warn


@dataclass(frozen=True, eq=False)
class Ellipsoid:
    """The points x with `(x - center) @ shape @ (x - center) <= 1`.

    Attributes:
        log_volume: Measured in `dimension` dimensions.
        dimension: That of the flat which the points span.
        axes: A unit row for each radius, longest first.
        gap: No covering ellipsoid has a log volume lower by more than this.
        indices: The rows that it rests on.
        weights: Their weights in the dual design.
    """

    center: Doubles
    shape: Doubles
    log_volume: float
    dimension: int
    radii: Doubles
    axes: Doubles
    gap: float
    converged: bool
    indices: Indices
    weights: Doubles


def ellipsoid(
    points: Table, *, tolerance: float | None = None, max_iterations: int | None = None
) -> Ellipsoid:
    """Finds the ellipsoid of least volume that covers every row.

    Args:
        points: A row for each point, in the columns' own units.
        tolerance: How far the log volume may lie above the least possible.
        max_iterations: The most passes over the points. They are covered however early it stops.

    >>> cover = latentia.ellipsoid([[0, 0], [4, 0], [0, 2], [4, 2]])
    >>> cover.center.round(3), cover.radii.round(3)
    (array([2., 1.]), array([2.828, 1.414]))
    """
    matrix, options = (
        as_matrix(points, "points"),
        {"tolerance": tolerance, "max_iterations": max_iterations},
    )
    result = Ellipsoid(**_latentia.ellipsoid(matrix, options))
    if result.dimension < matrix.shape[1]:
        warn(f"the points span {result.dimension} of {matrix.shape[1]} dimensions, so it is flat")
    if not result.converged:
        warn(f"the gap is {result.gap:.1e}, past the tolerance", ConvergenceWarning)
    return result

"""How unusual each row is."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, overload

from . import _latentia
from ._columns import Scale, Similarity, describe
from ._inputs import Doubles, Indices, Seed, Table, as_matrix, as_seed


@dataclass(frozen=True, eq=False)
class OutlierScores:
    """What `outliers` returns with `details=True`.

    Attributes:
        indices: The rows, from the most unusual down.
        size: The size of the set, which the scores sum to.
    """

    scores: Doubles
    indices: Indices
    size: int
    bandwidth: float | None


@overload
def outliers(
    points: Table,
    power: float = ...,
    *,
    size: int | None = ...,
    similarity: Similarity | None = ...,
    bandwidth: float | None = ...,
    scale: Scale = ...,
    seed: Seed = ...,
    details: Literal[False] = ...,
) -> Doubles: ...
@overload
def outliers(
    points: Table,
    power: float = ...,
    *,
    size: int | None = ...,
    similarity: Similarity | None = ...,
    bandwidth: float | None = ...,
    scale: Scale = ...,
    seed: Seed = ...,
    details: Literal[True],
) -> OutlierScores: ...
def outliers(
    points: Table,
    power: float = _latentia.DEFAULT_OUTLIER_POWER,
    *,
    size: int | None = None,
    similarity: Similarity | None = None,
    bandwidth: float | None = None,
    scale: Scale = "auto",
    seed: Seed = None,
    details: bool = False,
) -> Doubles | OutlierScores:
    """Scores each row by its probability of being in a diverse set. Higher is more unusual.

    Args:
        points: A row for each point.
        power: The set is drawn by its determinant to this power. More favours fewer rows.
        size: The size of the set; chosen from the rows and their rank by default.
        similarity: As for `select`, but rbf by default.
        bandwidth: As for `select`.
        scale: As for `select`.
        seed: Fixed by default.
        details: Returns `OutlierScores`.

    >>> points = np.random.default_rng(0).normal(size=(100, 2))
    >>> points[17] = [9.0, 9.0]
    >>> int(latentia.outliers(points).argmax())
    17
    """
    matrix = as_matrix(points, "points")
    options = {
        "power": power,
        "size": size,
        "similarity": similarity,
        "bandwidth": bandwidth,
        "seed": as_seed(seed),
        "details": details,
    }
    fields = _latentia.outliers(describe(points, matrix, scale, similarity).scaled(matrix), options)
    result = OutlierScores(**fields)
    return result if details else result.scores

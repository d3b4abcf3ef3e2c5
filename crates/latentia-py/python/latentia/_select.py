"""The rows that are most relevant and least alike."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal, SupportsIndex, overload

from numpy.typing import ArrayLike

from . import _latentia
from ._columns import Scale, Similarity, describe
from ._inputs import (
    Doubles,
    Indices,
    Table,
    as_indices,
    as_matrix,
    as_vector,
    by_label,
    is_frame,
    row_labels,
)


@dataclass(frozen=True, eq=False)
class Selection:
    """What `select` returns with `details=True`.

    Attributes:
        indices: The rows, in the order picked.
        gains: Each pick's share of the objective; minus infinity if it added no volume.
        rank_reached: The number of picks at which the kernel's rank ran out, if it did.
    """

    indices: Indices
    gains: Doubles
    rank_reached: int | None


@overload
def select(
    features: Table,
    k: int,
    scores: ArrayLike | None = ...,
    diversity: float = ...,
    *,
    query: ArrayLike | None = ...,
    lower_is_better: bool = ...,
    similarity: Similarity = ...,
    bandwidth: float | None = ...,
    scale: Scale = ...,
    repair: bool = ...,
    include: Iterable[SupportsIndex] | None = ...,
    window: int | None = ...,
    disjoint: bool = ...,
    refine: bool = ...,
    stop_at_rank: bool = ...,
    details: Literal[False] = ...,
) -> Indices: ...
@overload
def select(
    features: Table,
    k: int,
    scores: ArrayLike | None = ...,
    diversity: float = ...,
    *,
    query: ArrayLike | None = ...,
    lower_is_better: bool = ...,
    similarity: Similarity = ...,
    bandwidth: float | None = ...,
    scale: Scale = ...,
    repair: bool = ...,
    include: Iterable[SupportsIndex] | None = ...,
    window: int | None = ...,
    disjoint: bool = ...,
    refine: bool = ...,
    stop_at_rank: bool = ...,
    details: Literal[True],
) -> Selection: ...
def select(
    features: Table,
    k: int,
    scores: ArrayLike | None = None,
    diversity: float = _latentia.DEFAULT_DIVERSITY,
    *,
    query: ArrayLike | None = None,
    lower_is_better: bool = False,
    similarity: Similarity = "cosine",
    bandwidth: float | None = None,
    scale: Scale = "auto",
    repair: bool = False,
    include: Iterable[SupportsIndex] | None = None,
    window: int | None = None,
    disjoint: bool = False,
    refine: bool = False,
    stop_at_rank: bool = False,
    details: bool = False,
) -> Indices | Selection:
    """Picks k rows that are relevant and unlike each other, and returns their positions in order.

    Each pick has the largest (1 - diversity) * z + diversity * log(residual), where z is its
    z-scored relevance and the residual is its variance given the picks so far.

    Args:
        features: A row for each item.
        k: How many rows. It may pass the number of columns, but not that of the rows.
        scores: Each row's relevance, or the name of the data frame's column that holds it.
        diversity: From 0, which ranks by score alone, to 1, which ignores it.
        query: One row. In place of `scores`, each row's relevance is its similarity to this.
        lower_is_better: Reverses `scores`, as for prices or distances.
        similarity: How alike two rows are. With "precomputed", `features` is the kernel.
        bandwidth: The rbf length scale; the median distance between rows by default.
        scale: Whether to standardise the columns. "auto" does so only for a data frame whose
            columns are plainly in different units, and warns.
        repair: Replaces a precomputed matrix with the nearest valid kernel.
        include: Rows to pin as the first picks.
        window: Only the last `window - 1` picks repel.
        disjoint: Makes the windows pages that do not overlap.
        refine: Improves the set by swaps. k must be within the rank.
        stop_at_rank: Stops short of k once no row adds a new direction.
        details: Returns a `Selection`.

    >>> embeddings = np.array([[1.0, 0.0], [0.99, 0.01], [0.0, 1.0]])
    >>> latentia.select(embeddings, 2, scores=[0.9, 0.8, 0.5])
    array([0, 2])
    >>> latentia.select(embeddings, 2, query=[1.0, 0.0], diversity=0.0)
    array([0, 1])
    """
    if disjoint and window is None:
        raise ValueError("disjoint needs a window")
    features, scores, query = line_up(features, scores, query, lower_is_better)
    matrix = as_matrix(features, "features")
    relevance = None if scores is None else as_vector(scores, "scores")
    if lower_is_better and relevance is not None:
        relevance = -relevance
    wanted = None if query is None else as_vector(query, "query")
    if is_frame(features) or scale != "auto":
        columns = describe(features, matrix, scale, similarity)
        matrix = columns.scaled(matrix)
        wanted = None if wanted is None else as_vector(columns.scaled(wanted[None]), "query")
    options = {
        "k": k,
        "diversity": diversity,
        "similarity": similarity,
        "bandwidth": bandwidth,
        "repair": repair,
        "include": as_indices(include, "include"),
        "window": window,
        "disjoint": disjoint,
        "refine": refine,
        "stop_at_rank": stop_at_rank,
    }
    fields = _latentia.select(matrix, relevance, wanted, options)
    indices: Indices = fields["indices"]
    return Selection(**fields) if details else indices


def line_up(table: Table, scores: Any, query: Any, lower_is_better: bool) -> tuple[Table, Any, Any]:
    """Takes a column of scores out of a data frame, and lines up what shares its labels."""
    if query is not None and scores is not None:
        raise ValueError("give scores or a query, not both")
    if lower_is_better and scores is None:
        raise ValueError("lower_is_better needs scores")
    if not is_frame(table):
        return table, by_label(scores, row_labels(table), "scores"), query
    if isinstance(scores, str):
        if scores not in table.columns:
            raise ValueError(f"scores: there is no column {scores!r}")
        return table[[name for name in table.columns if name != scores]], table[scores], None
    if is_frame(query) and len(query) == 1 and hasattr(query, "iloc"):
        query = query.iloc[0]
    scores = by_label(scores, row_labels(table), "scores")
    return table, scores, by_label(query, table.columns, "query")

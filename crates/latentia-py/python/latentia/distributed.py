"""Selection from a Dask array that is larger than any one machine.

It needs the extra `latentia[dask]`, and runs on the scheduler that Dask is set to use.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _latentia
from ._inputs import Doubles, Floats, Indices, Table, as_floats, as_indices, as_matrix, as_vector
from ._select import line_up

try:
    import dask
    import dask.array as da
    from dask.utils import parse_bytes
except ImportError as error:
    raise ImportError("latentia.distributed needs Dask: pip install 'latentia[dask]'") from error

__all__ = ["select"]

_FAN_IN = 8
"""The most parts that one merge joins."""

_Items = NDArray[np.uintp]


class _Part(NamedTuple):
    """Some rows that stand for `covered` rows, of which no other can gain more than `bound`."""

    items: _Items
    rows: Floats
    relevance: Doubles
    covered: int = 0
    bound: float = -np.inf

    def take(self, which: NDArray[Any]) -> _Part:
        return self._replace(
            items=self.items[which], rows=self.rows[which], relevance=self.relevance[which]
        )


class _Pass(NamedTuple):
    """What every task of one pass over the data needs to know."""

    options: dict[str, Any]
    moments: tuple[int, float, float]
    picked: _Part


def select(
    features: Table,
    k: int,
    scores: Any = None,
    diversity: float = _latentia.DEFAULT_DIVERSITY,
    *,
    query: Any = None,
    lower_is_better: bool = False,
    similarity: Literal["cosine", "linear", "rbf"] = "cosine",
    bandwidth: float | None = None,
    include: Iterable[int] | None = None,
    passes: int | None = None,
    pool: int | None = None,
) -> Indices:
    """Picks `k` rows of a Dask array that are relevant and unlike each other.

    It follows the rule of `latentia.select`. Each chunk is reduced to a few candidates where it
    lives, and those are merged in a tree; the client receives only picks. The array is read
    several times, and must give the same values each time. The picks depend on how the rows are
    chunked, but not on the scheduler, the number of workers or their failures.

    Args:
        features: A row for each item, in any chunks.
        k: How many rows to pick, included ones counted.
        scores: Each row's relevance, as a Dask or NumPy array. Higher is better. They are
            standardised over the whole array.
        diversity: From 0, which ranks by relevance alone, to 1, which ignores it.
        query: A vector. Rows are scored by their likeness to it, in place of `scores`.
        lower_is_better: Reverses `scores`, as for prices or distances.
        similarity: How rows are compared.
        bandwidth: The width of the rbf kernel; by default the whole array's median distance.
        include: Rows to pin as the first picks.
        passes: In how many stages to pick, each a pass over the array. More come closer to one
            machine's picks, and `k` of them give just those. Scores can make fewer enough.
        pool: About how many candidates of a pass reach the last merge.

    Returns:
        The rows' indices in the whole array, in the order picked.

    Raises:
        ValueError: If a setting is invalid, or a value is not finite.

    >>> import dask.array as da
    >>> import latentia.distributed
    >>> rows = da.from_array([[1.0, 0.0], [1.0, 0.0], [0.0, 1.0]], chunks=(1, 2))
    >>> latentia.distributed.select(rows, 2, scores=[1.0, 0.9, 0.5])
    array([0, 2])
    """
    features, scores, query = line_up(features, scores, query, lower_is_better)
    features = _in_whole_rows(features)
    options = {
        "k": k,
        "items": features.shape[0],
        "diversity": diversity,
        "similarity": similarity,
        "bandwidth": bandwidth,
        "include": as_indices(include, "include"),
        "passes": passes,
        "pool": pool,
    }
    sampled = _latentia.plan_core_sets(options).astype(np.uintp)
    items = da.arange(features.shape[0], chunks=features.chunks[:1], dtype=np.uintp)
    if query is not None:
        likeness = partial(_score_chunk, options, as_vector(query, "query"))
        scores = _for_chunks(likeness, np.float64, features, items)[:, 0]
    scores = _beside(items, scores)
    if lower_is_better:
        scores = -scores.astype(np.float64)

    pinned = np.array(options["include"], dtype=np.uintp)
    chunk_moments, sample, pinned_rows = dask.compute(
        _for_chunks(_measure_chunk, np.float64, scores[:, None], items, width=3),
        _rows(features, sampled),
        _rows(features, pinned),
    )
    if len(sampled):
        options = options | {"bandwidth": _latentia.sample_bandwidth(sample, sampled)}
    moments = _latentia.merge_moments(
        [(int(count), mean, spread) for count, mean, spread in chunk_moments]
    )

    picked = _Part(pinned, pinned_rows, np.zeros(len(pinned)))
    while len(picked.items) < k:
        picked = _join([picked, _run(_Pass(options, moments, picked), features, items, scores)])
    return picked.items.astype(np.intp)


def _in_whole_rows(features: Table) -> da.Array:
    """The array in chunks of known size, each with all the columns."""
    if not dask.is_dask_collection(features):
        features = as_matrix(features, "features")
    array = _with_known_sizes(features)
    if array.ndim != 2:
        raise ValueError(f"features: expected 2 dimensions, but the shape is {array.shape}")
    if array.numblocks[1] == 1:
        return array
    joined_bytes = max(array.chunks[0]) * array.shape[1] * array.itemsize
    fits = joined_bytes <= parse_bytes(dask.config.get("array.chunk-size"))
    return _rechunk(array, (array.chunks[0] if fits else "auto", -1))


def _with_known_sizes(values: Any) -> da.Array:
    array = da.asarray(values)
    # Sizes are filled in in place, and the caller's array is not ours to change.
    return array.copy().compute_chunk_sizes() if np.isnan(array.size) else array


def _rechunk(array: da.Array, chunks: tuple[Any, ...]) -> da.Array:
    # Peer-to-peer rechunking would write the whole array to the workers' disks.
    return array.rechunk(chunks, method="tasks")


def _beside(items: da.Array, scores: Any) -> da.Array:
    """The scores, in the same chunks as the items."""
    if scores is None:
        return da.zeros(items.shape, chunks=items.chunks)
    if not dask.is_dask_collection(scores):
        scores = as_vector(scores, "scores")
    array = _with_known_sizes(scores)
    if array.ndim == 2 and 1 in array.shape:
        array = array[:, 0] if array.shape[1] == 1 else array[0]
    if array.shape != items.shape:
        raise ValueError(f"scores: the shape is {array.shape}, but there are {len(items)} rows")
    return _rechunk(array, items.chunks)


def _rows(features: da.Array, items: _Items) -> Any:
    """Some rows, still to be computed."""
    convert = partial(_as_rows, dtype=as_floats(np.empty(0, features.dtype), "features").dtype)
    if not len(items):
        return convert(np.empty((0, features.shape[1])))
    return dask.delayed(convert)(features[items.astype(np.intp)])


def _for_chunks(
    task: Callable[..., Any], dtype: type, table: da.Array, *vectors: da.Array, width: int = 1
) -> da.Array:
    """Calls `task` on each chunk of rows. Dask fuses that with the making of the chunk."""
    indexed = [part for vector in vectors for part in (vector, "i")]
    meta: NDArray[Any] = np.empty((0, 0), dtype)
    return da.blockwise(
        task, "ij", table, "ij", *indexed, meta=meta, align_arrays=False, adjust_chunks={"j": width}
    )


def _run(step: _Pass, features: da.Array, items: da.Array, scores: da.Array) -> _Part:
    """The picks of one pass."""
    reduced = _for_chunks(partial(_reduce_chunk, step), object, features, items, scores)
    parts = list(reduced.to_delayed().ravel())
    merge = dask.delayed(partial(_merge, step), name=f"merge-{reduced.name}")
    while len(parts) > _FAN_IN:
        parts = [merge(*parts[at : at + _FAN_IN]) for at in range(0, len(parts), _FAN_IN)]
    picks: _Part = dask.delayed(partial(_extend, step))(*parts).compute()
    return picks


def _as_rows(chunk: Any, dtype: np.dtype[Any]) -> Floats:
    return as_matrix(chunk, "features").astype(dtype, copy=False)


def _received(vector: NDArray[Any]) -> NDArray[Any]:
    """The vector as the extension can read it. One that was sent may start at any byte."""
    return np.require(vector, requirements=["C", "A"])


def _score_chunk(options: dict[str, Any], query: Doubles, chunk: Any, items: _Items) -> Doubles:
    rows = as_matrix(chunk, "features")
    return _latentia.query_scores(rows, _received(items), _received(query), options)[:, None]


def _measure_chunk(scores: Any, items: _Items) -> Doubles:
    return np.array([_latentia.score_moments(as_vector(scores, "scores"), _received(items))])


def _reduce_chunk(step: _Pass, chunk: Any, items: _Items, scores: Any) -> _Part:
    rows = _as_rows(chunk, step.picked.rows.dtype)
    if len(rows) != len(items):
        raise ValueError(f"features: a chunk has {len(rows)} rows, but {len(items)} are declared")
    relevance = _latentia.standardize(as_vector(scores, "scores"), step.moments)
    part = _Part(_received(items), rows, relevance, covered=len(items))
    is_picked = np.isin(items, step.picked.items)
    return _reduce(step, part.take(~is_picked) if is_picked.any() else part)


def _merge(step: _Pass, *parts: _Part) -> _Part:
    return _reduce(step, _join(parts))


def _reduce(step: _Pass, part: _Part) -> _Part:
    kept, bound = _latentia.reduce_part(step.picked.rows, part, step.options)
    return part.take(kept)._replace(bound=max(bound, part.bound))


def _extend(step: _Pass, *parts: _Part) -> _Part:
    pool = _join(parts)
    return pool.take(_latentia.extend_picks(step.picked.rows, pool, step.options))


def _join(parts: Sequence[_Part]) -> _Part:
    items, rows, relevance, covered, bounds = zip(*parts, strict=True)
    arrays = np.concatenate(items), np.concatenate(rows), np.concatenate(relevance)
    return _Part(*arrays, sum(covered), max(bounds))

"""Selection across chunks, judged by plain NumPy, and on a real cluster that loses a worker."""

import os
import pickle
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import dask
import dask.array as da
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from numpy.typing import NDArray

import latentia
from latentia.distributed import select

Array = NDArray[Any]

ALLOWED_LOSS = 0.02
"""Nats an item."""


@pytest.fixture(autouse=True)
def _no_threads() -> Iterator[None]:
    with dask.config.set(scheduler="synchronous"):
        yield


def clustered(rows: int, columns: int, clusters: int, seed: int) -> tuple[Array, Array]:
    """Rows sorted by cluster, and scores that differ between clusters."""
    rng = np.random.default_rng(seed)
    labels = np.sort(rng.integers(clusters, size=rows))
    noise = rng.standard_normal((rows, columns), dtype=np.float32)
    features = rng.standard_normal((clusters, columns), dtype=np.float32)[labels] + noise / 2
    return features, rng.normal(size=clusters)[labels] + rng.normal(size=rows) / 3


def unit(rows: Array) -> Array:
    lengths: Array = np.linalg.norm(rows.astype(np.float64), axis=1, keepdims=True)
    return rows / lengths


def objective(features: Array, picks: Array, scores: Array | None, diversity: float) -> float:
    """The documented rule's mean gain, with a new window after as many picks as columns."""
    rows, width, volume = unit(features[picks]), features.shape[1], 0.0
    for start in range(0, len(rows), width):
        window = rows[start : start + width]
        volume += np.linalg.slogdet(window @ window.T)[1]
        volume += np.log1p(-np.max((window @ rows[:start].T) ** 2, axis=1, initial=0)).sum()
    relevance = 0.0 if scores is None else (scores[picks].mean() - scores.mean()) / scores.std()
    return (1 - diversity) * relevance + diversity * volume / len(picks)


def one_machine(features: Array, k: int, *arguments: Any, **options: Any) -> list[int]:
    return [int(pick) for pick in latentia.select(features, k, *arguments, **options)]


@pytest.mark.parametrize("shuffled", [False, True])
@pytest.mark.parametrize(
    ("columns", "clusters", "chunks", "scored", "diversity"),
    [
        (128, 30, 12, False, 0.5),
        (128, 200, 5, True, 0.5),
        (24, 50, 20, True, 0.9),
        (8, 9, 7, False, 0.5),
    ],
)
def test_the_objective_matches_one_machine(
    columns: int, clusters: int, chunks: int, scored: bool, diversity: float, shuffled: bool
) -> None:
    features, all_scores = clustered(30_000, columns, clusters, seed=chunks)
    if shuffled:
        order = np.random.default_rng(0).permutation(len(features))
        features, all_scores = features[order], all_scores[order]
    scores = all_scores if scored else None
    picks = select(da.from_array(features, (30_000 // chunks, -1)), 100, scores, diversity)
    best = np.array(one_machine(features, 100, scores, diversity))
    assert len(set(picks)) == 100
    expected = objective(features, best, scores, diversity)
    assert objective(features, picks, scores, diversity) > expected - ALLOWED_LOSS


@pytest.mark.parametrize(("columns", "scored"), [(128, True), (32, False)])
def test_picking_from_each_chunk_and_then_from_the_union_falls_short(
    columns: int, scored: bool
) -> None:
    features, all_scores = clustered(30_000, columns, 50, seed=1)
    scores = all_scores if scored else None

    def among(rows: Array) -> Array:
        return rows[one_machine(features[rows], 100, None if scores is None else scores[rows])]

    everything = np.arange(len(features))
    naive = among(np.concatenate([among(chunk) for chunk in np.split(everything, 4)]))
    expected = objective(features, among(everything), scores, 0.5)
    assert objective(features, naive, scores, 0.5) < expected - ALLOWED_LOSS
    picks = select(da.from_array(features, (7_500, -1)), 100, scores)
    assert objective(features, picks, scores, 0.5) > expected - ALLOWED_LOSS


def test_ten_thousand_picks_hold_no_duplicate_and_cover_as_well() -> None:
    distinct, _ = clustered(30_000, 12, 100, seed=2)
    features = np.concatenate([distinct, distinct[::3]])
    probes = unit(distinct[::15]).astype(np.float32)

    def mean_gap(picks: Any) -> float:
        return float(1 - np.max(probes @ unit(features[picks]).astype(np.float32).T, axis=1).mean())

    picks = select(da.from_array(features, (10_000, -1)), 10_000)
    assert len(np.unique(features[picks], axis=0)) == 10_000
    assert mean_gap(picks) < 1.03 * mean_gap(one_machine(features, 10_000))


@pytest.mark.parametrize(
    "chunks",
    [(7, 6), (50, 4), ((0, 1, 2, 0, 0, 140, 57, 0), 6), ((0, 120, 0, 80), (1, 5)), (200, 6)],
)
@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.int16])
def test_any_chunks_give_whole_array_indices_in_pick_order(chunks: Any, dtype: type) -> None:
    rng = np.random.default_rng(3)
    features: Array = (1000 * rng.normal(size=(200, 6))).astype(dtype)
    scores = rng.normal(size=200)
    picks = select(da.from_array(features, chunks), 15, da.from_array(scores, 33), include=[150, 2])
    assert picks.dtype == np.intp
    assert picks.tolist() == one_machine(features, 15, scores, include=[150, 2])


@pytest.mark.parametrize(
    "options",
    [
        {"similarity": "rbf"},
        {"similarity": "rbf", "bandwidth": 2.0, "query": np.ones(5)},
        {"similarity": "linear", "query": np.arange(5)},
        {"query": np.ones(5), "diversity": 0.8},
        {"scores": np.arange(900.0) ** 2, "diversity": 0.0},
        {"scores": np.arange(900, dtype=np.uint16) % 331, "lower_is_better": True},
    ],
)
def test_a_pass_for_each_pick_is_exact_however_small_the_pool(options: dict[str, Any]) -> None:
    # The chunks' own bandwidths and scores' moments would differ widely.
    features = np.random.default_rng(4).normal(size=(900, 5)) * np.linspace(0.1, 3, 900)[:, None]
    picks = select(da.from_array(features, (100, -1)), 8, passes=8, pool=1, **options)
    assert picks.tolist() == one_machine(features, 8, **options)


def test_scores_are_matched_to_a_data_frame_by_label() -> None:
    features, scores = clustered(50, 10, 6, seed=5)
    picks = select(pd.DataFrame(features), 5, pd.Series(scores)[::-1])
    assert picks.tolist() == one_machine(features, 5, scores)


def test_unknown_chunk_sizes_are_found_without_changing_the_array() -> None:
    features, scores = clustered(600, 10, 6, seed=5)
    is_kept = (np.arange(600) > 120) & (scores > np.median(scores))
    lazy = da.from_array(features, (100, -1))[da.from_array(is_kept, 100)]
    lazy_scores = da.from_array(scores, 70)[da.from_array(is_kept, 70)]
    assert select(lazy, 9, lazy_scores).tolist() == one_machine(
        features[is_kept], 9, scores[is_kept]
    )
    assert np.isnan(lazy.shape[0])


@pytest.mark.parametrize("diversity", [0.0, 0.5])
def test_copies_in_other_chunks_come_last(diversity: float) -> None:
    distinct, scores = clustered(30, 4, 3, seed=6)
    lazy = da.from_array(np.tile(distinct, (10, 1)), (25, -1))
    picks = select(lazy, 40, np.tile(scores, 10), diversity, pool=1)
    assert len(set(picks)) == 40
    assert len(set(picks[:30] % 30)) == 30


@pytest.mark.parametrize(
    "options", [{}, {"pool": 1}, {"query": np.ones(3)}, {"similarity": "rbf"}, {"include": [77]}]
)
def test_nan_is_named_by_its_row_in_the_whole_array(options: dict[str, Any]) -> None:
    features = np.random.default_rng(7).normal(size=(100, 3))
    features[77, 2] = np.nan
    with pytest.raises(ValueError, match="row 77, column 2 is NaN"):
        select(da.from_array(features, (30, 2)), 4, **options)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"k": 101}, "101 items were asked for, but there are only 100"),
        ({"diversity": 2}, "the diversity is 2"),
        ({"passes": 0}, "the number of passes is 0"),
        ({"include": [100]}, "there is no item 100"),
        ({"similarity": "precomputed"}, "cannot be split"),
        ({"bandwidth": 1.0}, "unless the similarity is rbf"),
        ({"scores": np.ones(99)}, "there are 100 rows"),
        ({"scores": np.where(np.arange(100) == 64, np.inf, 0)}, "score 64 is inf"),
        ({"scores": np.ones(100), "query": np.ones(3)}, "not both"),
    ],
)
def test_bad_settings_are_refused_before_the_array_is_read(
    options: dict[str, Any], message: str
) -> None:
    def unreadable(_: Array) -> Array:
        raise AssertionError("a chunk was read")

    features = da.ones((100, 3), chunks=(30, 3)).map_blocks(unreadable, meta=np.empty((0, 0)))
    with pytest.raises(ValueError, match=message):
        select(
            features,
            options.get("k", 4),
            **{name: options[name] for name in options.keys() - {"k"}},
        )


@pytest.mark.parametrize("options", [{"query": np.ones(4)}, {"similarity": "rbf", "include": [5]}])
def test_arrays_may_arrive_unaligned_and_read_only(options: dict[str, Any]) -> None:
    def send(message: Any) -> tuple[bytes, list[pickle.PickleBuffer]]:
        buffers: list[pickle.PickleBuffer] = []
        return pickle.dumps(message, 5, buffer_callback=buffers.append), buffers

    def receive(sent: tuple[bytes, list[pickle.PickleBuffer]]) -> Any:
        buffers = [memoryview(b"-" + buffer.raw())[1:] for buffer in sent[1]]
        return pickle.loads(sent[0], buffers=buffers)

    features, _ = clustered(300, 4, 6, seed=8)
    with dask.config.set(scheduler=partial(dask.get, dumps=send, loads=receive)):
        picks = select(da.from_array(features, (25, -1)), 7, **options)
    assert picks.tolist() == one_machine(features, 7, **options)


CHUNK_SHAPE, CHUNKS, WORKER_BYTES = (10_000, 256), 66, 320_000_000


def make_chunk(log: Path, fatal_call: int | None, block_id: tuple[int, int]) -> Array:
    """Notes which process makes which chunk, and ends the first to get past `fatal_call`."""
    with log.open("a") as file:
        file.write(f"{os.getpid()} {block_id[0]}\n")
    if fatal_call is not None and len(log.read_text().splitlines()) > fatal_call:
        try:
            with log.with_suffix(".victim").open("x") as file:
                file.write(str(os.getpid()))
        except FileExistsError:
            pass
        else:
            os.kill(os.getpid(), 9)
    rng = np.random.default_rng(block_id[0])
    chunk = rng.random(CHUNK_SHAPE, dtype=np.float32)
    chunk -= rng.random(CHUNK_SHAPE[1], dtype=np.float32)
    return chunk


def generated(log: Path, fatal_call: int | None = None) -> Any:
    return da.map_blocks(
        partial(make_chunk, log, fatal_call),
        chunks=(CHUNK_SHAPE[:1] * CHUNKS, CHUNK_SHAPE[1:]),
        meta=np.empty((0, 0), np.float32),
    )


def test_a_cluster_with_too_little_memory_loses_a_worker_and_picks_the_same(tmp_path: Path) -> None:
    undisturbed = generated(tmp_path / "undisturbed.log")
    assert undisturbed.nbytes > 2 * WORKER_BYTES
    expected = select(undisturbed, 8, passes=2)

    log = tmp_path / "disturbed.log"
    cluster = LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        memory_limit=WORKER_BYTES,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        local_directory=str(tmp_path),
    )
    with cluster, Client(cluster) as client, dask.config.set(scheduler=client):
        workers = set(client.run(os.getpid).values())
        picks = select(generated(log, fatal_call=CHUNKS * 3 // 2), 8, passes=2)
        survivors = set(client.run(os.getpid).values())
    assert picks.tolist() == expected.tolist()

    victim = int(log.with_suffix(".victim").read_text())
    makers = [int(line.split()[0]) for line in log.read_text().splitlines()]
    assert workers - survivors == {victim}
    assert workers <= set(makers)
    assert os.getpid() not in makers
    # It died inside the second pass, and the work that died with it was done again.
    last_call = len(makers) - makers[::-1].index(victim)
    assert CHUNKS < last_call < 2 * CHUNKS < len(makers)

"""The other functions and the memory, against known answers."""

import copy
import math
import pickle
from itertools import permutations
from typing import Any

import numpy as np
import pandas as pd
import pytest

import latentia

Generator = np.random.Generator


def match(found: Any, truth: Any) -> Any:
    """For each true column, its best correlation with a found one."""
    count = truth.shape[1]
    return np.abs(np.corrcoef(truth.T, found.T)[:count, count:]).max(axis=1)


def test_separate_finds_voices_in_the_mixtures_units(rng: Generator) -> None:
    voices = rng.normal(size=(48_000, 2)) * np.repeat(rng.random((24, 2)) ** 4, 2000, axis=0)
    mixture = (3000 * voices @ [[1.0, 0.6], [0.5, 1.0]]).astype(np.int16)
    result = latentia.separate(mixture, 8000, reference=1, details=True)
    assert match(result.sources, voices).min() > 0.98 > match(mixture, voices).max()
    np.testing.assert_allclose(result.sources.sum(axis=1), mixture[:, 1], atol=20)
    for fault, message in [(mixture[:, 0], "mono"), (mixture.T, "transpose")]:
        with pytest.raises(ValueError, match=message):
            latentia.separate(fault, 8000)


@pytest.mark.parametrize("bins", [1, 17])
def test_iva_separates_a_spectrogram(bins: int, rng: Generator) -> None:
    voices = (rng.normal(size=(900, bins, 2, 2)) @ [1, 1j]) * rng.random((900, 1, 2)) ** 3
    mixture = voices @ [[1.0, 0.7j], [0.6, 1.0]]
    found = latentia.iva(mixture, model="laplace", max_iterations=30, tolerance=0)
    assert match(found.reshape(-1, 2), voices.reshape(-1, 2)).min() > 0.98
    with pytest.warns(latentia.ConvergenceWarning):
        latentia.iva(mixture, max_iterations=1)


def test_complete_takes_gaps_pairs_and_frames(rng: Generator) -> None:
    factor = rng.normal(size=(12, 2))
    whole, names = factor @ factor.T, list("abcdefghijkl")
    blocks = [list(range(8)), list(range(11, 3, -1))]
    gaps = whole.copy()
    gaps[:4, 8:] = gaps[8:, :4] = np.nan
    np.testing.assert_allclose(latentia.complete(gaps), whole, atol=1e-8)
    pairs = [(block, whole[np.ix_(block, block)]) for block in blocks]
    result = latentia.complete(pairs[::-1], samples=[50, 70], details=True)
    assert (result.rank, result.blocks, result.exact, result.names) == (2, 2, True, None)
    np.testing.assert_allclose(result.covariance, whole, atol=1e-8)

    frame = pd.DataFrame(whole, names, names)
    completed = latentia.complete([frame.iloc[block[::-1], block] for block in blocks])
    np.testing.assert_allclose(completed.loc[names, names], whole, atol=1e-8)
    with pytest.raises(ValueError, match="never matched by position"):
        latentia.complete([block for _, block in pairs])
    with pytest.raises(ValueError, match="block 1"):
        latentia.complete([frame.iloc[:6, :6], frame.iloc[6:, 6:]], rank=2)


def test_an_unfinished_completion_warns(rng: Generator) -> None:
    recording = rng.normal(size=(300, 2)) @ rng.normal(size=(2, 20)) + rng.normal(size=(300, 20))
    pairs = [(range(14), recording[:150, :14]), (range(6, 20), recording[150:, 6:])]
    with pytest.warns(latentia.ConvergenceWarning):
        latentia.complete(pairs, rank=2, max_iterations=1)


def test_fever_holds_or_fades_the_stimulus(rng: Generator) -> None:
    features = rng.normal(size=(60, 4))
    np.testing.assert_allclose(features.T @ latentia.fever(features, fade=0.8), 0.8 * features.T)
    network = latentia.fever(features, dale=True, details=True)
    np.testing.assert_allclose(features.T @ network.weights, features.T, atol=1e-9)
    assert network.excitation is not None
    assert network.excitation.min() == 0 <= (network.excitation - network.weights).min()
    assert network.stable


def test_permanents_are_exact_where_they_can_be(rng: Generator) -> None:
    def by_definition(matrix: Any) -> Any:
        choices = permutations(range(len(matrix[0])), len(matrix))
        return sum(math.prod(row[j] for row, j in zip(matrix, c, strict=True)) for c in choices)

    real = rng.normal(size=(4, 5))
    for matrix in (real, real + 1j * real[::-1]):
        assert latentia.permanent(matrix) == pytest.approx(by_definition(matrix), rel=1e-12)
    for whole in ([[2**63 + 1, -1], [3, 5]], [[10**40, 1], [7, 10**30 + 1]], [[2**53 + 1]]):
        assert latentia.permanent(whole) == by_definition(whole)
    assert latentia.permanent(np.array([[2**62 + 1, 1], [1, 3]])) == 3 * 2**62 + 4
    assert latentia.permanent(np.zeros((0, 0))) == 1
    with pytest.warns(latentia.LatentiaWarning, match="range of a float"):
        assert latentia.permanent(np.full((3, 3), 1e-200)) == 0
    estimate = latentia.permanent(np.ones((40, 40)), "estimate", seed=0)
    assert estimate.log_value == pytest.approx(math.lgamma(41), abs=0.05)
    assert estimate.log_lower - 1e-6 < math.lgamma(41) < estimate.log_upper + 1e-6


def test_designs_from_factors() -> None:
    factors = {"x": (-1, 1), "dose": [1, 2, 5], "kind": ["a,b", "c"], "time": "0:10:3"}
    plan = latentia.design(factors, 12, exclude="x>0,dose>4")
    runs = pd.DataFrame(plan.runs)
    assert set(runs["kind"]) == {"a,b", "c"}
    assert not ((runs["x"] > 0) & (runs["dose"] > 4)).any()
    more = [latentia.design(factors, 3, fixed=fixed).runs for fixed in (plan.runs, runs)]
    assert more[0] == more[1]
    curve = latentia.design({"x": (-1, 1)}, 6, terms="quadratic", levels=5)
    assert sorted(run["x"] for run in curve.runs) == [-1, -1, 0, 0, 1, 1]
    assert curve.log_det == pytest.approx(math.log(32))


def test_designs_from_candidates(rng: Generator) -> None:
    table = rng.normal(size=(15, 3))
    table[2] = table[9] = [9.0, 9.0, 9.0]
    plan = latentia.design(table, 4, fixed=[9], no_repeats=True, prior=0.5)
    assert plan.indices is not None
    assert 9 not in plan.indices
    assert 2 in plan.indices
    rows = table[[9, *plan.indices]]
    assert plan.log_det == pytest.approx(np.linalg.slogdet(rows.T @ rows + 0.5 * np.eye(3))[1])

    frame = pd.DataFrame({"site": 5 * ["north", "south", "east"], "x": table[:, 0]})
    plan = latentia.design(frame, 6)
    assert plan.runs == frame.iloc[plan.indices].to_dict("records")
    with pytest.raises(ValueError, match="'site' has a missing value"):
        latentia.design(frame.mask(frame == "east"), 6)


def test_an_ellipsoid_covers_even_when_cut_short(rng: Generator) -> None:
    points = rng.normal(size=(3000, 12))
    with pytest.warns(latentia.ConvergenceWarning):
        rough = latentia.ellipsoid(points, max_iterations=1)
    for cover in (rough, latentia.ellipsoid(points)):
        offsets = points - cover.center
        assert np.sum(offsets @ cover.shape * offsets, axis=1).max() == pytest.approx(1, abs=1e-6)
    with pytest.warns(latentia.LatentiaWarning, match="flat"):
        assert latentia.ellipsoid(points[:3]).dimension == 2


def test_the_memory_resumes_exactly_from_a_copy() -> None:
    memory = latentia.PredictiveMemory(1000, memory_limit=1)
    memory.learn(np.tile([5, 900, 17], 100))
    assert memory.probabilities().argmax() == 5
    assert memory.generate(3, [5], temperature=0).tolist() == [900, 17, 5]
    twins = [pickle.loads(pickle.dumps(memory)), copy.deepcopy(memory), memory]
    assert len({twin.learn([5, 900, 3]).bits_per_symbol for twin in twins}) == 1
    for fault in ([1000], [-1], [2**32 + 5], [0.5], [[1]]):
        with pytest.raises(ValueError):
            memory.learn(fault)
    assert (memory.seen, memory.learn([]).accuracy) == (303, None)

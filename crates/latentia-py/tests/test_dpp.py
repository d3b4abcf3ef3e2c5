"""Each kind of process, against its law by enumeration."""

import gc
import pickle
from collections import Counter
from collections.abc import Sequence
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chisquare

import latentia
from latentia import Dpp

FEATURES = np.random.default_rng(0).normal(size=(5, 6)) / 2
KERNEL = FEATURES @ FEATURES.T
SETS = [items for size in range(6) for items in combinations(range(5), size)]
BASKETS = [list(items) for at, items in enumerate(SETS) for _ in range(5 + at % 7)] + 99 * [[0, 1]]
DRAWS = 4000

Law = dict[tuple[int, ...], float]


def law(kernel: Any, sets: Sequence[tuple[int, ...]], power: float = 1.0) -> Law:
    weights = np.array([np.linalg.det(kernel[np.ix_(items, items)]) for items in sets]) ** power
    return dict(zip(sets, weights / weights.sum(), strict=True))


def fits(samples: list[list[int]], expected: Law) -> bool:
    counts = Counter(map(tuple, samples))
    assert counts.keys() <= expected.keys()
    means = [len(samples) * chance for chance in expected.values()]
    return bool(chisquare([counts[items] for items in expected], means).pvalue > 1e-4)


def make(source: str) -> tuple[Dpp, Any]:
    if source in ("nonsymmetric", "low-rank"):
        learned = Dpp.from_baskets(BASKETS, kind=source)
        return learned, learned.kernel()
    return {
        "kernel": Dpp.from_kernel(KERNEL),
        "features": Dpp.from_features(FEATURES / 3, "linear", quality=[3] * 5),
        "marginal": Dpp.from_marginal(np.eye(5) - np.linalg.inv(np.eye(5) + KERNEL)),
    }[source], KERNEL


@pytest.mark.parametrize("source", ["kernel", "features", "marginal", "nonsymmetric", "low-rank"])
@pytest.mark.parametrize("is_conditioned", [False, True])
def test_every_answer_follows_the_law(source: str, is_conditioned: bool) -> None:
    (dpp, kernel), sets = make(source), SETS
    if is_conditioned:
        dpp = dpp.condition([1]).condition(include=[1], exclude=[4])
        sets = [items for items in SETS if 1 in items and 4 not in items]
    dpp, expected = pickle.loads(pickle.dumps(dpp)), law(kernel, sets)

    for items in SETS:
        assert np.exp(dpp.log_probability(items)) == pytest.approx(expected.get(items, 0), abs=1e-9)
    chances = [sum(expected[items] for items in sets if item in items) for item in range(5)]
    np.testing.assert_allclose(dpp.inclusion_probabilities(), chances, atol=1e-9)

    samples = dpp.sample(draws=DRAWS, seed=1)
    assert fits(samples, expected)
    assert not fits(samples, law(kernel, sets, power=0.5))
    triples = [items for items in sets if len(items) == 3]
    assert fits(dpp.sample(3, DRAWS, seed=2), law(kernel, triples))

    with_zero = law(kernel, [items for items in sets if 0 in items])
    best = dpp.recommend([0], details=True)
    assert sorted(best.items) == ([2, 3] if is_conditioned else [1, 2, 3, 4])
    chances = [sum(p for items, p in with_zero.items() if item in items) for item in best.items]
    np.testing.assert_allclose(best.probabilities, chances, atol=1e-9)
    assert best.probabilities == sorted(best.probabilities, reverse=True)


def test_sizes_powers_and_quotas() -> None:
    dpp, pairs = Dpp(KERNEL), [items for items in SETS if len(items) == 2]
    assert np.exp(dpp.log_probability([3, 0], k=2)) == pytest.approx(law(KERNEL, pairs)[0, 3])
    assert dpp.inclusion_probabilities(k=2).sum() == pytest.approx(2)
    sizes = list(map(len, dpp.sample(draws=DRAWS, expected_size=1.5, seed=0)))
    assert np.mean(sizes) == pytest.approx(1.5, abs=0.1)

    squared = dpp.condition(exclude=[4]).sample(2, DRAWS, power=2, seed=0)
    assert fits(squared, law(KERNEL, [pair for pair in pairs if 4 not in pair], power=2))
    assert not fits(squared, law(KERNEL, pairs))
    mixed = dpp.sample(2, DRAWS, labels=["a", "a", "b", "c", "c"], quota={"a": 1}, seed=0)
    assert fits(mixed, law(KERNEL, [pair for pair in pairs if pair[0] < 2 <= pair[1]]))


def test_qualities_are_matched_by_label() -> None:
    quality = pd.Series([1.0, 2.0, 3.0, 4.0, 5.0], list("abcde"))
    dpp = Dpp.from_features(
        pd.DataFrame(FEATURES, quality.index), "linear", scale="none", quality=quality[::-1]
    )
    expected = law(KERNEL * np.outer(quality, quality), SETS)
    assert np.exp(dpp.log_probability([0, 1])) == pytest.approx(expected[0, 1])


def test_seeds_are_fresh_and_reported() -> None:
    dpp = Dpp(KERNEL)
    first, second = (dpp.sample(draws=50, details=True) for _ in range(2))
    assert first.samples != second.samples
    assert dpp.sample(draws=50, seed=first.seed) == first.samples
    one, other = (dpp.sample(draws=50, seed=np.random.default_rng(1)) for _ in range(2))
    assert one == other


def test_a_process_keeps_its_array_alive(rng: np.random.Generator) -> None:
    table = rng.normal(size=(20_000, 8))
    expected = Dpp.from_features(table).condition([3]).sample(5, seed=0)
    for layout in (np.copy, lambda table: table[::-1].copy()[::-1]):
        dpp = Dpp.from_features(layout(table)).condition([3])
        gc.collect()
        np.full_like(table, np.nan)
        assert dpp.sample(5, seed=0) == expected


def test_baskets_in_every_form_give_one_model(tmp_path: Path) -> None:
    lists = Dpp.from_baskets(BASKETS)
    table = np.array([[item in basket for item in range(5)] for basket in BASKETS])
    for form in (table, table.astype(int).tolist(), map(set, BASKETS), map(np.array, BASKETS)):
        np.testing.assert_array_equal(Dpp.from_baskets(form).kernel(), lists.kernel())
    named = Dpp.from_baskets(pd.DataFrame(table, columns=list("abcde")))
    assert named.recommend(["a"]) == ["abcde"[item] for item in lists.recommend([0])]
    for model in (lists, named):
        model.save(tmp_path / "model")
        assert Dpp.load(tmp_path / "model").sample(3, 5, seed=0) == model.sample(3, 5, seed=0)


def test_numbered_items_index_the_results_in_whatever_order_they_come(tmp_path: Path) -> None:
    Dpp.from_baskets([[3, 0, 4], [2], *BASKETS]).save(tmp_path / "model")
    dpp = Dpp.load(tmp_path / "model")
    assert dpp.items == [0, 1, 2, 3, 4]
    expected = law(dpp.kernel(), SETS)
    for items in SETS:
        assert np.exp(dpp.log_probability(items)) == pytest.approx(expected[items])
    chances = [sum(expected[items] for items in SETS if item in items) for item in range(5)]
    np.testing.assert_allclose(dpp.inclusion_probabilities(), chances)
    assert dpp.recommend() == np.argsort(chances)[::-1].tolist()
    assert fits(dpp.sample(draws=DRAWS, seed=0), expected)


def test_a_model_of_baskets_says_what_it_left_out() -> None:
    with pytest.warns(latentia.LatentiaWarning, match="never saw"):
        dpp = Dpp.from_baskets(BASKETS, test=[[0, 1, 9], [9]])
    assert dpp.fit is not None
    assert dpp.fit.unseen_items == [9]
    assert dpp.fit.test_log_likelihood == pytest.approx(dpp.log_probability([0, 1]))
    with pytest.warns(latentia.LatentiaWarning, match="does not know"):
        assert dpp.recommend([0, 9]) == dpp.recommend([0])
    with pytest.warns(latentia.ConvergenceWarning):
        Dpp.from_baskets(BASKETS, max_iterations=1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Dpp([[1, 2], [2, 1]]), "positive semi-definite"),
        (lambda: Dpp.from_marginal(2 * np.eye(2)), "between 0 and 1"),
        (lambda: Dpp.from_features(FEATURES[:, :2]).sample(3), "rank"),
        (lambda: Dpp(KERNEL).sample(draws=10**15), "limit"),
        (lambda: Dpp(KERNEL).sample(2, labels="aabbc", quota={"z": 0}), "label 'z'"),
        (lambda: Dpp(KERNEL).condition([5]), "5"),
        (lambda: Dpp(KERNEL).condition(exclude=[1]).condition([1]), "1"),
        (lambda: Dpp(KERNEL).save("model"), "baskets"),
        (lambda: Dpp.from_baskets(["milk,tea"]), "list of items"),
        (lambda: Dpp.from_baskets([["milk", None]]), "None"),
        (lambda: Dpp.from_baskets([[1, "1"]]), "same name"),
        (lambda: Dpp.from_baskets(BASKETS, test=[[9]]), "none of its items"),
        (lambda: Dpp.from_baskets([]), "no baskets"),
        (lambda: Dpp.from_baskets(pd.DataFrame({"order": [1, 2], "item": [7, 8]})), "0 and 1"),
        (lambda: Dpp.from_baskets(BASKETS).log_probability([9]), "no item '9'"),
        (lambda: Dpp.from_baskets(BASKETS).condition([0], [0]), "probability zero"),
        (lambda: Dpp.from_baskets(BASKETS).condition(exclude=[0]).sample(5), "size is 5"),
        (lambda: Dpp.from_baskets(BASKETS).sample(power=2), "from_kernel"),
    ],
)
def test_faults_are_value_errors(call: Any, message: str) -> None:
    with pytest.raises(ValueError, match=message):
        call()

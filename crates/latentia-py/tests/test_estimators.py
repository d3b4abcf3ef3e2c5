"""The estimators, by scikit-learn's own checks and inside its tools."""

import pickle
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest
from sklearn import exceptions
from sklearn.datasets import make_circles
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

import latentia
from latentia import ICA, NNSAE, Nystrom

Generator = np.random.Generator
# scikit-learn runs these on its own transformers, besides the ones that it lists for others.
FURTHER_CHECKS = [
    estimator_checks.check_dataframe_column_names_consistency,
    estimator_checks.check_get_feature_names_out_error,
    estimator_checks.check_global_output_transform_pandas,
    estimator_checks.check_set_output_transform,
    estimator_checks.check_set_output_transform_pandas,
    estimator_checks.check_transformer_get_feature_names_out,
    estimator_checks.check_transformer_get_feature_names_out_pandas,
]
ESTIMATORS = [ICA(), NNSAE(), Nystrom()]


@pytest.mark.filterwarnings("ignore::latentia.LatentiaWarning")
@estimator_checks.parametrize_with_checks(ESTIMATORS)  # type: ignore[untyped-decorator]
def test_estimator_checks(estimator: Any, check: Any) -> None:
    check(estimator)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
@pytest.mark.parametrize("check", FURTHER_CHECKS)
def test_names_and_outputs(estimator: Any, check: Any) -> None:
    check(type(estimator).__name__, estimator)


def test_a_search_finds_the_bandwidth_that_parts_two_circles() -> None:
    points, labels = make_circles(300, noise=0.05, factor=0.5, random_state=0)
    pipeline = make_pipeline(Nystrom(20), RidgeClassifier())
    search = GridSearchCV(pipeline, {"nystrom__bandwidth": [1e-3, 0.5]}, cv=3).fit(points, labels)
    assert search.best_params_ == {"nystrom__bandwidth": 0.5}
    assert search.best_score_ > 0.99


def test_nystrom_features_give_the_kernel(rng: Generator) -> None:
    points, new = rng.normal(size=(400, 2)), rng.normal(size=(10, 2)) / 2
    nystrom = Nystrom(60, bandwidth=1.5)
    features = nystrom.fit_transform(points)
    kernel = np.exp(-((new[:, None] - points) ** 2).sum(axis=2) / (2 * 1.5**2))
    np.testing.assert_allclose(nystrom.transform(new) @ features.T, kernel, atol=1e-3)


def test_ica_removes_a_component_and_nothing_else(rng: Generator) -> None:
    sources = np.column_stack([rng.laplace(size=5000) ** 3, rng.uniform(-9, 9, size=(5000, 2))])
    mixing = rng.normal(size=(3, 3))
    mixed = sources @ mixing + 100
    ica = ICA().fit(mixed)
    np.testing.assert_allclose(
        ica.transform(mixed), (mixed - ica.mean_) @ ica.components_.T, 0, 1e-9
    )
    np.testing.assert_allclose(ica.inverse_transform(ica.transform(mixed)), mixed)
    error = ica.remove(mixed, [ica.kurtosis(mixed).argmax()]) - (sources[:, 1:] @ mixing[1:] + 100)
    assert error.std() < 0.05 * mixed.std()


@pytest.mark.parametrize("category", [latentia.ConvergenceWarning, exceptions.ConvergenceWarning])
@pytest.mark.parametrize("estimator", [ICA(max_iter=1), NNSAE(epochs=1)], ids=repr)
def test_an_unconverged_fit_warns(estimator: Any, category: Any, rng: Generator) -> None:
    with pytest.warns(category):
        assert not estimator.fit(rng.random((500, 6))).converged_


def test_partial_fit_does_not_mind_how_a_stream_is_cut(rng: Generator) -> None:
    rows = (rng.random((30_000, 3)) * (rng.random((30_000, 3)) < 0.4)) @ np.kron(
        np.eye(3), [1, 1, 1]
    )
    whole, pieces = NNSAE(6).partial_fit(rows), NNSAE(6, top_k=1)
    for piece in np.array_split(rows, 7):
        pieces = pickle.loads(pickle.dumps(pieces.partial_fit(piece)))
        with pytest.raises(ValueError, match="row 0, column 0"):
            pieces.partial_fit(-1 - piece)
    np.testing.assert_array_equal(pieces.components_, whole.components_)
    assert -whole.score(rows) < 0.01 * np.mean(rows**2)
    assert set(pieces.transform(rows[:99]).sum(axis=1)) == {0, 1}


def test_a_table_of_several_blocks_is_treated_as_one(rng: Generator) -> None:
    rows = rng.random((9000, 1000), dtype=np.float32)
    nnsae = NNSAE(1100, rule="full-gradient").partial_fit(rows[:64])
    np.testing.assert_allclose(nnsae.transform(rows)[-9:], nnsae.transform(rows[-9:]), atol=1e-5)
    rows[8999, 3] = np.nan
    with pytest.raises(ValueError, match="row 8999, column 3"):
        nnsae.transform(rows)


def test_a_second_fit_forgets_the_first(rng: Generator) -> None:
    table = rng.laplace(size=(300, 3))
    ica = ICA().fit(pd.DataFrame(table, columns=list("abc"))).fit(table[:, :2])
    assert not hasattr(ica, "feature_names_in_")
    assert ica.transform(table[:, :2]).shape == (300, 2)


def test_bad_files_are_refused(tmp_path: Path, rng: Generator) -> None:
    path, ica = tmp_path / "model", ICA().fit(rng.laplace(size=(300, 2)))
    with pytest.raises(FileNotFoundError):
        ICA.load(path)
    with pytest.raises(FileNotFoundError):
        ica.save(path / "below")
    ica.save(path)
    with pytest.raises(ValueError, match="ica"):
        NNSAE.load(path)
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(ValueError, match="cut off"):
        ICA.load(path)

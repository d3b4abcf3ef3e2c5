"""Every layout and type of table gives the right answer, or an error."""

import pickle
import tracemalloc
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest
import scipy.sparse

import latentia

# Small whole numbers, which every type holds exactly.
TABLE = np.random.default_rng(0).integers(0, 30, size=(60, 4)).astype(np.float64)
pytestmark = pytest.mark.filterwarnings("ignore::latentia.LatentiaWarning")

CALLS: dict[str, Callable[[Any], Any]] = {
    "select": lambda table: latentia.select(table, 3, scores=np.arange(60)),
    "outliers": lambda table: latentia.outliers(table, bandwidth=20.0),
    "dpp": lambda table: latentia.Dpp.from_features(table).inclusion_probabilities(),
    "complete": lambda table: latentia.complete(table, rank=1),
    "fever": latentia.fever,
    "design": lambda table: latentia.design(table, 6).log_det,
    "ellipsoid": lambda table: latentia.ellipsoid(table).center,
    "permanent": lambda table: float(latentia.permanent(table)),
    "ica": lambda table: latentia.ICA(method="sobi").fit_transform(table),
    "nnsae": lambda table: latentia.NNSAE(3).fit(TABLE).transform(table),
    "nystrom": lambda table: latentia.Nystrom(5, landmarks="greedy").fit_transform(table),
}


def unaligned(table: Any) -> Any:
    return np.frombuffer(b"\0" + table.tobytes(), table.dtype, offset=1).reshape(table.shape)


def field_of_records(table: Any) -> Any:
    records = np.zeros(table.shape, dtype=[("value", "f8"), ("tag", "i4")])
    records["value"] = table
    return records["value"]


FORMS: dict[str, Callable[[Any], Any]] = {
    "by column": np.asfortranarray,
    "strided": lambda table: np.repeat(np.repeat(table, 2, 0), 3, 1)[::2, ::3],
    "reversed": lambda table: table[::-1, ::-1].copy()[::-1, ::-1],
    "unaligned": unaligned,
    "field of records": field_of_records,
    "byte-swapped": lambda table: table.astype(table.dtype.newbyteorder()),
    "read-only": lambda table: np.frombuffer(table.tobytes()).reshape(table.shape),
    "f32": lambda table: table.astype(np.float32),
    "f32 by column": lambda table: table.astype(np.float32, order="F"),
    "f16": lambda table: table.astype(np.float16),
    "long double": lambda table: table.astype(np.longdouble),
    "i64": lambda table: table.astype(np.int64),
    "u8": lambda table: table.astype(np.uint8),
    "objects": lambda table: table.astype(object),
    "lists": lambda table: table.tolist(),
    "nothing masked": np.ma.masked_invalid,
    "frame": pd.DataFrame,
    "nullable frame": lambda table: pd.DataFrame(table).convert_dtypes(),
}


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_every_form_gives_one_answer(call: Callable[[Any], Any], tmp_path: Path) -> None:
    expected = call(TABLE)
    for name, form in FORMS.items():
        np.testing.assert_allclose(call(form(TABLE)), expected, 1e-3, 1e-3, err_msg=name)
    np.save(tmp_path / "table.npy", TABLE)
    np.testing.assert_array_equal(call(np.load(tmp_path / "table.npy", mmap_mode="r")), expected)


def test_broadcast_and_boolean_tables() -> None:
    assert latentia.permanent(np.broadcast_to(np.arange(1.0, 5.0), (4, 4))) == 24 * 24
    assert latentia.select(np.broadcast_to(1.0, (5, 3)), 2, scores=np.arange(5)[::-1])[0] == 0
    assert latentia.permanent(~np.eye(5, dtype=bool)) == 44


def with_cell(value: Any, dtype: Any = float) -> Any:
    table = TABLE.astype(dtype)
    table[7, 1] = value
    return table


GAPS = {
    "NaN": with_cell(np.nan),
    "None": with_cell(None, object),
    "masked": np.ma.masked_equal(with_cell(99), 99),
    "masked rows": list(np.ma.masked_equal(with_cell(99), 99)),
    "NA": pd.DataFrame(with_cell(np.nan)).convert_dtypes(),
}
FAULTS = {
    "infinite": with_cell(np.inf),
    "sparse": scipy.sparse.csr_array(TABLE),
    "ragged": [*TABLE.tolist()[1:], [1.0]],
    "text": TABLE.astype(str),
    "a number as text": with_cell("3", object),
    "times": TABLE.astype("timedelta64[s]"),
    "dates": pd.DataFrame(TABLE).assign(day=pd.Timestamp(0)).iloc[:, 1:],
    "too large": with_cell(10**400, object),
    "vector": TABLE[:, 0],
    "three dimensions": TABLE[:, :, None],
}
COMPLEX = {"complex": with_cell(1j, complex), "a complex object": with_cell(1j, object)}


@pytest.mark.parametrize("name", CALLS)
def test_other_tables_are_refused(name: str) -> None:
    refused = (
        FAULTS | ({} if name == "complete" else GAPS) | ({} if name == "permanent" else COMPLEX)
    )
    for fault, table in refused.items():
        with pytest.raises(ValueError):
            CALLS[name](table)
            pytest.fail(f"{fault} was taken")


def test_every_kind_of_gap_is_one_to_complete() -> None:
    first, *others = (latentia.complete(table, rank=1) for table in GAPS.values())
    for other in others:
        np.testing.assert_allclose(other, first)


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
@pytest.mark.parametrize("shape", [(0, 0), (0, 4), (60, 0), (1, 1), (60, 4)])
def test_degenerate_tables_give_numbers_or_an_error(call: Callable[[Any], Any], shape: Any) -> None:
    try:
        answer = call(np.zeros(shape))
    except ValueError:
        return
    assert not np.isnan(answer).any()


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("order", ["C", "F"])
def test_floats_are_borrowed(dtype: Any, order: Any, rng: np.random.Generator) -> None:
    table = rng.random((20_000, 16)).astype(dtype, order=order)
    ica, nnsae, nystrom = (
        latentia.ICA(2, max_iter=1),
        latentia.NNSAE(2, epochs=1),
        latentia.Nystrom(2),
    )
    # It sees NumPy's arrays, where any conversion would be, and not the libraries' own memory.
    tracemalloc.start()
    try:
        latentia.select(table, 3)
        latentia.select(table[::2, 1:], 3)
        latentia.Dpp.from_features(table).sample(2)
        for estimator in (ica, nnsae, nystrom):
            estimator.fit(table).transform(table)
        borrowing = tracemalloc.get_traced_memory()[1]
        latentia.select(table[::-1], 3)
        copying = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert borrowing < table.nbytes / 4 < table.nbytes <= copying


def test_results_pickle_and_own_their_memory() -> None:
    results = [
        latentia.select(TABLE, 3, details=True),
        latentia.outliers(TABLE, details=True),
        latentia.complete(TABLE, details=True),
        latentia.fever(TABLE, details=True),
        latentia.design(TABLE, 6),
        latentia.ellipsoid(TABLE),
        latentia.permanent(TABLE[:4], "estimate"),
        latentia.Dpp.from_features(TABLE).sample(2, power=2, details=True),
        latentia.PredictiveMemory().learn("abc"),
    ]
    for result in results:
        np.testing.assert_equal(vars(pickle.loads(pickle.dumps(result))), vars(result))
    rows = CALLS["nystrom"](TABLE)[10:]
    expected = rows + 1
    CALLS["nystrom"](2 * TABLE)
    rows += 1
    np.testing.assert_array_equal(rows, expected)

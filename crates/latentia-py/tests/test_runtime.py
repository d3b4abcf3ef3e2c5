"""The GIL, Ctrl-C, forks, threads and imports."""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator

import numpy as np
import pytest

import latentia

RNG = np.random.default_rng(0)
TABLE = RNG.random((20_000, 64), dtype=np.float32)
posix_only = pytest.mark.skipif(os.name != "posix", reason="it needs signals and fork")

# Each would take from many seconds to hours.
LONG_CALLS: dict[str, Callable[[], object]] = {
    "select": lambda: latentia.select(TABLE, 4000, similarity="rbf", bandwidth=1.0),
    "sample": lambda: latentia.Dpp.from_features(TABLE).sample(60, 10**6),
    "power": lambda: latentia.Dpp.from_features(TABLE).sample(30, power=2, burn_in=10**6),
    "permanent": lambda: latentia.permanent(TABLE[:38, :38]),
    "design": lambda: latentia.design(TABLE[:500, :20], 40, effort=1000),
    "nnsae": lambda: latentia.NNSAE(epochs=10**5).fit(TABLE),
    "memory": lambda: latentia.PredictiveMemory().learn(RNG.bytes(10**7)),
}


def python(script: str) -> str:
    command = [sys.executable, "-c", script]
    return subprocess.run(
        command, check=True, text=True, stdout=subprocess.PIPE, timeout=120
    ).stdout


@pytest.fixture
def one_thread() -> Iterator[None]:
    latentia.select(TABLE, 10)
    latentia.set_threads(1)
    yield
    latentia.set_threads(None)


def interrupt(call: Callable[[], object]) -> None:
    """The signal comes from a Python thread, which can run only if the call lets go of the GIL."""
    timer = threading.Timer(0.08, os.kill, (os.getpid(), signal.SIGINT))
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    start = time.thread_time()
    try:
        with pytest.raises(KeyboardInterrupt):
            timer.start()
            call()
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, handler)
    assert time.thread_time() - start < 3


@posix_only
@pytest.mark.parametrize("call", LONG_CALLS.values(), ids=LONG_CALLS)
def test_ctrl_c_stops_a_long_call(call: Callable[[], object]) -> None:
    interrupt(call)
    assert latentia.permanent([[1, 2], [3, 4]]) == 10


@posix_only
@pytest.mark.usefixtures("one_thread")
def test_ctrl_c_stops_a_call_in_a_limited_pool() -> None:
    interrupt(LONG_CALLS["permanent"])


def test_the_number_of_threads_changes_no_result() -> None:
    expected = latentia.select(TABLE, 50)
    try:
        for count in (1, 3):
            latentia.set_threads(count)
            assert latentia.get_threads() == count
            np.testing.assert_array_equal(latentia.select(TABLE, 50), expected)
    finally:
        latentia.set_threads(None)
    with pytest.raises(ValueError, match="from 1 to"):
        latentia.set_threads(0)


@posix_only
def test_children_and_grandchildren_of_a_fork_can_use_threads() -> None:
    script = """
import os, signal, numpy as np, latentia
table = np.random.default_rng(0).random((20000, 64))
expected = latentia.select(table, 30).tolist()
for generation in range(2):
    if child := os.fork():
        os.waitpid(child, 0)
        break
    signal.alarm(60)
    print(latentia.select(table, 30).tolist() == expected, flush=True)
"""
    assert python(script).split() == ["True", "True"]


def test_only_numpy_is_needed() -> None:
    script = """
import pickle, sys, numpy as np, latentia
print(sorted({"sklearn", "scipy", "pandas", "dask"} & sys.modules.keys()))
sys.modules["sklearn"] = None
table = np.random.default_rng(0).laplace(size=(500, 3))
ica = latentia.ICA().set_params(n_components=2)
try:
    ica.transform(table)
except ValueError as error:
    print(type(error).__name__)
copy = pickle.loads(pickle.dumps(ica.fit(table)))
print(copy, copy.transform(table).shape, *copy.get_feature_names_out())
"""
    assert python(script).splitlines() == [
        "[]",
        "NotFittedError",
        "ICA(n_components=2) (500, 2) ica0 ica1",
    ]

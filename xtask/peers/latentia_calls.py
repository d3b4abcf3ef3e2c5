"""Latentia's jobs from Python. Each sums its answer up as `jobs/python/calls.rs` does."""

from collections.abc import Callable
from typing import Any

import latentia
import numpy as np
from numpy.typing import NDArray

from harness import serve, timed


def nystrom(points: NDArray[np.float64]) -> float:
    model = latentia.Nystrom(200)
    model.fit_transform(points)
    return model.trace_error_


def learn(baskets: list[list[int]]) -> float:
    fit = latentia.Dpp.from_baskets(baskets).fit
    assert fit is not None
    return fit.train_log_likelihood


CALLS: dict[str, Callable[[Any], Any]] = {
    "select": lambda rows: latentia.select(rows, 100).sum(),
    "sample": lambda rows: sum(latentia.Dpp.from_features(rows).sample(30, 1000, seed=0)[999]),
    "learn": learn,
    "nystrom": nystrom,
    "outliers": lambda rows: latentia.outliers(rows)[0],
    "complete": lambda seen: latentia.complete(seen, rank=5)[0, -1],
    "fever": lambda features: latentia.fever(features)[:, 0].sum(),
    "parts": lambda rows: sum(latentia.NNSAE(40).fit(rows).rms_errors_),
    "predict": lambda text: latentia.PredictiveMemory().learn(text).bits_per_symbol,
    "permanent": latentia.permanent,
    "design": lambda rows: latentia.design(rows, 30).log_det,
    "ellipsoid": lambda rows: latentia.ellipsoid(rows).log_volume,
    "ica": lambda channels: latentia.ICA().fit_transform(channels)[0, 0],
    "separate": lambda mixture: latentia.separate(mixture, 16000)[16000, 0],
}


def run(setting: str, call: str, table: str) -> tuple[float, object]:
    # Mapped, as the library's input is.
    values = np.load(table, mmap_mode="r")
    if call == "learn":
        values = values.astype(int).tolist()
    elif call == "predict":
        values = values.astype(np.uint8).tobytes()
    seconds, answer = timed(lambda: CALLS[call](values))
    return seconds, float(answer)


if __name__ == "__main__":
    serve(run)

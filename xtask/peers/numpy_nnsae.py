"""The published online rule, a sample at a time, with every large step in place through BLAS."""

import numpy as np
from numpy.typing import NDArray
from scipy.linalg.blas import sgemv, sger
from scipy.special import expit
from threadpoolctl import threadpool_limits

from harness import serve, timed

Array = NDArray[np.float32]


def learn(
    setting: str,
    train: str,
    test: str,
    basis: str,
    rate: float,
    regularizer: float,
    plasticity: float,
    mean: float,
) -> tuple[float, object]:
    samples, held_out, start = (
        np.ascontiguousarray(np.load(path)) for path in (train, test, basis)
    )
    # NumPy's maximum is vectorised between two arrays, but not against a scalar.
    zeros = np.zeros_like(start.T, order="F")

    def work() -> tuple[Array, Array, Array]:
        weights = start.T.copy(order="F")
        slopes = np.ones(len(start), np.float32)
        biases = np.full(len(start), -3, np.float32)
        for sample in samples:
            drive = sgemv(1, weights, sample, trans=1)
            code = expit(slopes * drive + biases)
            residual = sgemv(-1, weights, code, 1, sample)
            sger(rate / (code @ code + regularizer), residual, code, a=weights, overwrite_a=True)
            np.maximum(weights, zeros, out=weights)
            shift = plasticity * (1 + code * (code / mean - (2 + 1 / mean)))
            slopes += plasticity / slopes + drive * shift
            biases += shift
        return weights, slopes, biases

    with threadpool_limits(1 if setting == "serial" else None):
        seconds, (weights, slopes, biases) = timed(work)
    codes = expit(held_out @ weights * slopes + biases)
    return seconds, float(np.mean((codes @ weights.T - held_out) ** 2))


if __name__ == "__main__":
    serve(learn)

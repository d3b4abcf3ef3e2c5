"""Pairs of trials of a binary network, in f32 and with all trials in one product a step."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from harness import serve, timed

# A larger dense matrix takes gigabytes, and has long since lost to the sparse one.
MOST_DENSE_UNITS = 16_384


def pairs(setting: str, synapses: str, units: int, count: int, steps: int) -> tuple[float, object]:
    to, source, weight = np.load(synapses).T
    places = (to.astype(np.int32), source.astype(np.int32))
    weights = sparse.csr_array((weight.astype(np.float32), places), shape=(units, units))
    if setting == "dense":
        if units > MOST_DENSE_UNITS:
            raise MemoryError("too large")
        weights = weights.toarray()

    def work() -> list[float]:
        rng = np.random.Generator(np.random.SFC64(0))
        on = rng.integers(2, size=(units, 2, count), dtype=np.bool_)
        states = np.empty(on.shape, np.float32)
        noise = np.empty((units, 1, count), np.float32)
        means = [mean_distance(on)]
        for _ in range(steps):
            np.multiply(on, np.float32(2), out=states)
            states -= 1
            fields = (weights @ states.reshape(units, -1)).reshape(on.shape)
            # The noise is symmetric, so comparing with it saves adding it. A pair shares it.
            rng.standard_normal(dtype=np.float32, out=noise)
            np.greater_equal(fields, noise, out=on)
            means.append(mean_distance(on))
        return means

    return timed(work)


def mean_distance(on: NDArray[np.bool_]) -> float:
    differs = on[:, 0] != on[:, 1]
    return float(np.count_nonzero(differs) / differs.size)


if __name__ == "__main__":
    serve(pairs)

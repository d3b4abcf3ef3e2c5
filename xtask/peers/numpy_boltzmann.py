"""Boltzmann learning with persistent Gibbs chains, in f32 and vectorised over the chains."""

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from harness import serve, timed


def fit(words: NDArray[np.float32], chains: int, steps: int, penalty: float) -> list[float]:
    """The mean parameters of the last half: the lower triangle, with biases on its diagonal."""
    rng = np.random.Generator(np.random.SFC64(0))
    count, units = words.shape
    wake = words.T @ words / count
    biases = np.log(wake.diagonal() / (1 - wake.diagonal()))
    couplings, squares, total = np.zeros((3, units, units), np.float32)
    states = words[rng.integers(count, size=chains)].T.copy()
    thresholds, field = np.empty_like(states), np.empty(chains, np.float32)
    rows = list(zip(couplings, thresholds, states, strict=True))
    for step in range(steps):
        # A unit is on if its field beats logistic noise, so the loop needs no exponential.
        rng.random(dtype=np.float32, out=thresholds)
        with np.errstate(divide="ignore"):
            np.log(thresholds / (1 - thresholds), out=thresholds)
        thresholds -= biases[:, None]
        for links, threshold, state in rows:
            links.dot(states, out=field)
            np.greater(field, threshold, out=state)
        slopes = states @ states.T / chains - wake + penalty * couplings
        squares += max(1 / (1 + step), 0.002) * (slopes * slopes + 1e-24 - squares)
        slopes *= 0.03 / (1 + 16 * step / steps) / np.sqrt(squares)
        biases -= slopes.diagonal()
        couplings -= slopes
        np.fill_diagonal(couplings, 0)
        if step >= steps // 2:
            total += couplings
            total.flat[:: units + 1] += biases
    return [float(value) for value in total[np.tril_indices(units)] / (steps - steps // 2)]


def learn(
    setting: str, words: str, chains: int, steps: int, penalty: float
) -> tuple[float, object]:
    data = np.ascontiguousarray(np.load(words), np.float32)
    with threadpool_limits(1 if setting == "serial" else None):
        return timed(lambda: fit(data, chains, steps, penalty))


if __name__ == "__main__":
    serve(learn)

"""Exact DPP and k-DPP draws with DPPy."""

from dataclasses import dataclass

import numpy as np
from dppy.finite_dpps import FiniteDPP
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from harness import serve, timed

Matrix = NDArray[np.float64]


@dataclass
class Rbf:
    """A kernel function with the `diag` shortcut that DPPy looks for."""

    bandwidth: float

    def __call__(self, left: Matrix, right: Matrix | None = None) -> Matrix:
        right = left if right is None else right
        entries: Matrix = cdist(np.atleast_2d(left), np.atleast_2d(right), "sqeuclidean")
        entries *= -0.5 / self.bandwidth**2
        np.exp(entries, out=entries)
        return entries

    def diag(self, points: Matrix) -> Matrix:
        return np.ones(len(points))


def sample(
    setting: str, table: str, similarity: str, bandwidth: float | None, k: int | None, draws: int
) -> tuple[float, object]:
    """Times set-up with a first draw, and extrapolates to `draws` from a few later ones."""
    matrix = np.load(table)
    kernel: dict[str, object]
    if bandwidth is not None:
        kernel = {"L_eval_X_data": (Rbf(bandwidth), matrix)}
    elif similarity == "linear":
        kernel = {"L_gram_factor": matrix.T}
    else:
        kernel = {"L": matrix}
    options = {"mode": setting, "random_state": np.random.RandomState(0), "verbose": False}
    if setting == "alpha":
        # By default it gives up after 1,000 rejections, which some draws exceed.
        options["max_iter"] = 100_000
    samples: list[list[int]] = []

    def draw(dpp: FiniteDPP) -> FiniteDPP:
        items = dpp.sample_exact(**options) if k is None else dpp.sample_exact_k_dpp(k, **options)
        samples.append([int(item) for item in items])
        return dpp

    seconds, prepared = timed(lambda: draw(FiniteDPP("likelihood", **kernel)))
    if draws > 1:
        seconds += (draws - 1) * timed(lambda: draw(prepared))[0]
    return seconds, samples


if __name__ == "__main__":
    serve(sample)

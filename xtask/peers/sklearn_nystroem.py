"""scikit-learn's Nystroem, with its mean trace error over some seeds."""

import numpy as np
from numpy.typing import NDArray
from sklearn.kernel_approximation import Nystroem

from harness import serve, timed


def approximate(
    setting: str, points: str, count: int, bandwidth: float, seeds: int
) -> tuple[float, object]:
    rows = np.load(points).astype(setting, copy=False)

    def factor(seed: int) -> NDArray[np.float64]:
        model = Nystroem(gamma=0.5 / bandwidth**2, n_components=count, random_state=seed)
        return np.asarray(model.fit_transform(rows))

    def error(features: NDArray[np.float64]) -> float:
        return len(rows) - float(np.vdot(features, features))

    seconds, first = timed(lambda: factor(0))
    errors = [error(first), *(error(factor(seed)) for seed in range(1, seeds))]
    return seconds, sum(errors) / seeds


if __name__ == "__main__":
    serve(approximate)

"""Basis pursuit for each neuron, as the end of a Lasso path on one shared Gram matrix."""

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import NDArray
from sklearn.linear_model import lars_path_gram

from harness import serve, timed

Array = NDArray[np.float64]


def outgoing(gram: Array, dimensions: int, neuron: int) -> Array:
    """The weights from a neuron to each of the others."""
    others = np.arange(len(gram)) != neuron
    weights: Array = lars_path_gram(
        gram[others, neuron],
        gram[np.ix_(others, others)],
        n_samples=dimensions,
        method="lasso",
        copy_Gram=False,
        return_path=False,
    )[2]
    return weights


def connect(setting: str, features: str) -> tuple[float, object]:
    atoms = np.load(features)
    neurons, dimensions = atoms.shape

    # The workers outlive a run, so only the warm-up pays to start them.
    with Parallel(n_jobs=-1 if setting == "parallel" else 1, batch_size=32) as pool:

        def work() -> Array:
            gram = atoms @ atoms.T
            tasks = (delayed(outgoing)(gram, dimensions, neuron) for neuron in range(neurons))
            return np.column_stack(pool(tasks))

        seconds, weights = timed(work)
    return seconds, np.abs(weights).sum(axis=0).tolist()


if __name__ == "__main__":
    serve(connect)

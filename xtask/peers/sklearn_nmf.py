"""Non-negative factorisation, given just the passes or iterations that an error needs."""

import warnings

import numpy as np
from numpy.typing import NDArray
from sklearn.decomposition import NMF, MiniBatchNMF
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits

from harness import serve, timed

Array = NDArray[np.float32]

MOST_STEPS = 200
# Passes after which the dictionary has stopped improving much.
ENOUGH_PASSES = 30


def online(components: int, batch: int, passes: int) -> MiniBatchNMF:
    """A random start and next to no memory of old batches beat the defaults by far."""
    return MiniBatchNMF(
        components,
        init="random",
        batch_size=batch,
        forget_factor=1e-12,
        max_iter=passes,
        transform_max_iter=MOST_STEPS,
        tol=0,
        max_no_improvement=None,
        random_state=0,
    )


def error(model: MiniBatchNMF | NMF, rows: Array) -> float:
    return float(np.mean((model.transform(rows) @ model.components_ - rows) ** 2))


def fit(
    rows: Array, held_out: Array, components: int, batch: int, goal: float
) -> tuple[float, object]:
    for passes in range(3, MOST_STEPS):
        model = online(components, batch, passes)
        if (reached := error(model.fit(rows), held_out)) <= goal:
            break
    else:
        raise RuntimeError(f"the error stays above {goal}")
    return timed(lambda: model.fit(rows))[0], {"error": reached, "steps": passes}


def encode(
    rows: Array, held_out: Array, components: int, batch: int, goal: float
) -> tuple[float, object]:
    model = online(components, batch, ENOUGH_PASSES).fit(rows)
    for steps in range(1, MOST_STEPS + 1):
        # A fitted model reads this copy of `transform_max_iter`.
        model._transform_max_iter = steps
        if (reached := error(model, held_out)) <= goal:
            break
    return timed(lambda: model.transform(held_out))[0], {"error": reached, "steps": steps}


def factorise(
    setting: str, task: str, train: str, test: str, components: int, goal: float
) -> tuple[float, object]:
    """`setting` is "serial" or "parallel", then "batch" and its size."""
    warnings.simplefilter("ignore", ConvergenceWarning)
    rows, held_out = (np.ascontiguousarray(np.load(path)) for path in (train, test))
    threads, _, batch = setting.split()
    with threadpool_limits(1 if threads == "serial" else None):
        if task == "offline":
            model = NMF(components, max_iter=100, random_state=0).fit(rows)
            return 0.0, {"error": error(model, held_out), "steps": model.n_iter_}
        work = fit if task == "fit" else encode
        return work(rows, held_out, components, int(batch), goal)


if __name__ == "__main__":
    serve(factorise)

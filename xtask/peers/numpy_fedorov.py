"""Plain Fedorov exchange for D-optimal designs with repeats: the best swap, until none gains."""

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import NDArray

from harness import serve, timed

Matrix = NDArray[np.float64]


def exchange(candidates: Matrix, runs: int, seed: int) -> float:
    """The log determinant of the local optimum that one random start leads to."""
    design = np.random.default_rng(seed).choice(len(candidates), runs, replace=False)
    # A faint ridge lets a singular start climb to full rank.
    ridge = 1e-8 * np.eye(candidates.shape[1])
    while True:
        chosen = candidates[design]
        solved = candidates @ np.linalg.inv(chosen.T @ chosen + ridge)
        variances = np.einsum("ij,ij->i", solved, candidates)
        ratios = chosen @ solved.T
        ratios *= ratios
        ratios += np.multiply.outer(1 - variances[design], 1 + variances)
        slot, candidate = np.unravel_index(ratios.argmax(), ratios.shape)
        if ratios[slot, candidate] <= 1 + 1e-6:
            return float(np.linalg.slogdet(chosen.T @ chosen)[1])
        design[slot] = candidate


def best_of_restarts(
    setting: str, tables: list[str], runs: list[int], restarts: int
) -> tuple[float, object]:
    problems = [np.ascontiguousarray(np.load(table)) for table in tables]
    with Parallel(n_jobs=-1 if setting == "parallel" else 1) as pool:

        def best(candidates: Matrix, size: int) -> float:
            starts = (delayed(exchange)(candidates, size, seed) for seed in range(restarts))
            return float(max(pool(starts)))

        return timed(lambda: list(map(best, problems, runs)))


if __name__ == "__main__":
    serve(best_of_restarts)

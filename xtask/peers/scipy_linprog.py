"""The least l1 norm of some neurons' outgoing weights. It checks answers, and is not a rival."""

import time

import numpy as np
from scipy.optimize import linprog

from harness import serve


def least_norms(setting: str, features: str, neurons: list[int]) -> tuple[float, object]:
    atoms = np.load(features)

    def least_norm(neuron: int) -> float:
        others = np.delete(atoms, neuron, axis=0).T
        signed = np.hstack([others, -others])
        result = linprog(np.ones(signed.shape[1]), A_eq=signed, b_eq=atoms[neuron], method=setting)
        if not result.success:
            raise RuntimeError(result.message)
        return float(result.fun)

    start = time.perf_counter()
    norms = [least_norm(neuron) for neuron in neurons]
    return time.perf_counter() - start, norms


if __name__ == "__main__":
    serve(least_norms)

"""Solves a' = (L - I) f(a) for all trials at once, with the least effort that matches a rival.

A setting is a storage and a method, such as "sparse RK4". The search for the effort is not timed.
"""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.integrate import solve_ivp
from scipy.linalg import expm
from scipy.sparse.linalg import expm_multiply

from harness import serve, timed

Array = NDArray[np.float64]
Slope = Callable[[Array], Array]

# The peer may be this much less accurate than its rival, and need never do better than the floor.
SLACK, FLOOR = 2.0, 1e-9
EFFORTS = range(1, 25)


def march(advance: Slope, start: Array, times: Array) -> Array:
    states = np.empty((len(times), *start.shape))
    states[0] = start
    for before, after in pairwise(states):
        after[:] = advance(before)
    return states


def runge_kutta(slope: Slope, state: Array, interval: float, steps: int) -> Array:
    step = interval / steps
    for _ in range(steps):
        first = slope(state)
        second = slope(state + step / 2 * first)
        third = slope(state + step / 2 * second)
        fourth = slope(state + step * third)
        state = state + step / 6 * (first + 2 * (second + third) + fourth)
    return state


def adaptive(slope: Slope, start: Array, times: Array, method: str, tolerance: float) -> Array:
    solution = solve_ivp(
        lambda _, state: slope(state.reshape(start.shape)).ravel(),
        (0, times[-1]),
        start.ravel(),
        method,
        t_eval=times,
        rtol=tolerance,
        atol=tolerance,
    )
    states: Array = solution.y.T.reshape(-1, *start.shape)
    return states


def simulate(
    setting: str, weights: str, starts: str, rival: str, units: str, duration: float
) -> tuple[float, object]:
    storage, method = setting.split()
    start, rival_trial = np.ascontiguousarray(np.load(starts).T), np.load(rival)
    times, interval = np.linspace(0, duration, len(rival_trial), retstep=True)
    generator = np.ascontiguousarray(np.load(weights)) - np.eye(len(start))
    if storage == "sparse":
        generator = sparse.csr_array(generator)

    def slope(state: Array) -> Array:
        change: Array = generator @ (np.tanh(state) if units == "tanh" else state)
        return change

    def solve(effort: int) -> Array:
        """The state at each time, as neurons by trials."""
        if method == "expm":
            return march(expm(interval * generator).dot, start, times)
        if method == "expm_multiply":
            return np.asarray(expm_multiply(generator, start, 0, duration, len(times)))
        if method == "RK4":
            return march(lambda now: runge_kutta(slope, now, float(interval), effort), start, times)
        return adaptive(slope, start, times, method, 10 ** (-2 - effort / 2))

    truth = adaptive(slope, start[:, 0], times, "DOP853", 1e-13)

    def error(first_trial: Array) -> float:
        return float(np.linalg.norm(first_trial - truth, axis=1).max() / np.linalg.norm(truth[0]))

    allowed = max(SLACK * error(rival_trial), FLOOR)
    least = next(effort for effort in EFFORTS if error(solve(effort)[..., 0]) <= allowed)
    seconds, states = timed(lambda: solve(least))
    return seconds, [error(rival_trial), error(states[..., 0])]


if __name__ == "__main__":
    serve(simulate)

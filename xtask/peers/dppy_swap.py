"""The swap chain of a k-DPP with DPPy."""

import numpy as np
from dppy.mcmc_sampling import dpp_sampler_mcmc

from harness import serve, timed


def swap(setting: str, table: str, start: list[int], steps: int, gap: int) -> tuple[float, object]:
    """Times the chain alone, and keeps the set after every `gap` steps."""
    kernel = np.load(table)
    seconds, chain = timed(
        lambda: dpp_sampler_mcmc(
            kernel, mode=setting, s_init=list(start), nb_iter=steps, size=len(start), random_state=0
        )
    )
    return seconds, [[int(item) for item in items] for items in chain[gap - 1 :: gap]]


if __name__ == "__main__":
    serve(swap)

"""EM for low rank plus diagonal on a chain of blocks, batched over the blocks.

Parameters are held block by block, so a shared variable stands twice and nothing is scattered.
"""

from typing import NamedTuple

import numpy as np

from harness import serve, timed
from numpy_stitch import Array, join, leading_factor, load_blocks

# Iterations on each block alone, before the blocks are stitched.
START_ITERATIONS = 10
# Iterations that try to improve on the rival's fit.
POLISH_ITERATIONS = 100
LEAST_PRIVATE_SHARE = 1e-3


class Model(NamedTuple):
    loadings: Array
    private: Array


class Chain:
    def __init__(self, blocks: Array, overlap: int, samples: int) -> None:
        self.blocks, self.overlap, self.samples = blocks, overlap, samples
        self.variances = np.einsum("bii->bi", blocks).copy()
        count, size = self.variances.shape
        self.variables = (size - overlap) * np.arange(count)[:, None] + np.arange(size)

    def start(self, rank: int) -> Model:
        """Factor analysis of each block, stitched."""
        loadings = leading_factor(self.blocks, rank)
        model = Model(loadings, self.unexplained(loadings, loadings))
        for _ in range(START_ITERATIONS):
            _, model = self.step(model, is_joint=False)
        factor = join(model.loadings, self.overlap)
        return Model(factor[self.variables], self.pooled(model.private))

    def step(self, model: Model, is_joint: bool = True) -> tuple[float, Model]:
        """The model's log-likelihood, less a constant, and the next model."""
        weighted = model.loadings / model.private[..., None]
        information = np.eye(weighted.shape[-1]) + model.loadings.mT @ weighted
        posterior = np.linalg.inv(information)
        gain = weighted @ posterior
        cross = self.blocks @ gain
        moment = posterior + gain.mT @ cross
        log_det = np.log(model.private).sum() + np.linalg.slogdet(information).logabsdet.sum()
        trace = (self.variances / model.private).sum() - np.vdot(weighted, cross)

        loadings = cross @ np.linalg.inv(moment)
        if is_joint:
            tails, heads = np.s_[:-1, -self.overlap :], np.s_[1:, : self.overlap]
            shared = (cross[tails] + cross[heads]) @ np.linalg.inv(moment[:-1] + moment[1:])
            loadings[tails] = loadings[heads] = shared
        private = self.unexplained(loadings, cross)
        following = Model(loadings, self.pooled(private) if is_joint else private)
        return float(-self.samples / 2 * (log_det + trace)), following

    def unexplained(self, loadings: Array, cross: Array) -> Array:
        explained = np.einsum("bir,bir->bi", loadings, cross)
        private: Array = np.maximum(
            self.variances - explained, LEAST_PRIVATE_SHARE * self.variances
        )
        return private

    def pooled(self, values: Array) -> Array:
        """Gives each variable its mean over the blocks that hold it."""
        variables = self.variables.ravel()
        means = np.bincount(variables, values.ravel()) / np.bincount(variables)
        spread: Array = means[self.variables]
        return spread

    def climb(self, model: Model, goal: float, most_iterations: int) -> tuple[int, float]:
        """Iterates until the log-likelihood reaches `goal`. Returns the count and that value."""
        iterations = 0
        likelihood, model = self.step(model)
        while likelihood < goal and iterations < most_iterations:
            likelihood, model = self.step(model)
            iterations += 1
        return iterations, likelihood


def fit(
    setting: str,
    blocks: str,
    overlap: int,
    samples: int,
    rival: str,
    tolerance: float,
    most_iterations: int,
) -> tuple[float, object]:
    """Times EM until it is as likely as `rival`: loadings, then a column of private variances."""
    chain = Chain(load_blocks(blocks), overlap, samples)
    parameters = np.load(rival)[chain.variables]
    theirs = Model(parameters[..., :-1], parameters[..., -1])
    rank = theirs.loadings.shape[-1]
    target, _ = chain.step(theirs)
    _, polished = chain.climb(theirs, np.inf, POLISH_ITERATIONS)

    seconds, (iterations, reached) = timed(
        lambda: chain.climb(chain.start(rank), target - tolerance, most_iterations)
    )
    return seconds, {
        "iterations": iterations,
        "shortfall": target - reached,
        "gain_from_ours": polished - target,
    }


if __name__ == "__main__":
    serve(fit)

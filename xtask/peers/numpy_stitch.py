"""Bishop and Yu's algorithm on a chain of blocks, with one `eigh` a block."""

import numpy as np
from numpy.typing import NDArray

from harness import serve, timed

Array = NDArray[np.float64]


def load_blocks(path: str) -> Array:
    stacked = np.ascontiguousarray(np.load(path))
    size = stacked.shape[1]
    return stacked.reshape(-1, size, size)


def leading_factor(blocks: Array, rank: int) -> Array:
    """The best factor of this rank, for one block or for each of a stack."""
    values, vectors = np.linalg.eigh(blocks)
    factor: Array = vectors[..., -rank:] * np.sqrt(values[..., None, -rank:].clip(0))
    return factor


def join(pieces: Array, overlap: int) -> Array:
    """Turns each block's factor to agree with those before it, and averages the shared rows."""
    count, size, rank = pieces.shape
    step = size - overlap
    factor = np.empty((count * step + overlap, rank))
    factor[:size] = pieces[0]
    for block in range(1, count):
        rows = factor[block * step :][:size]
        left, _, right = np.linalg.svd(pieces[block, :overlap].T @ rows[:overlap])
        turned = pieces[block] @ (left @ right)
        turned[:overlap] = (turned[:overlap] + rows[:overlap]) / 2
        rows[:] = turned
    return factor


def stitch(setting: str, blocks: str, overlap: int, rank: int) -> tuple[float, object]:
    observed = load_blocks(blocks)

    def work() -> Array:
        if setting == "batched":
            return join(leading_factor(observed, rank), overlap)
        return join(np.stack([leading_factor(block, rank) for block in observed]), overlap)

    seconds, factor = timed(work)
    return seconds, factor.ravel().tolist()


if __name__ == "__main__":
    serve(stitch)

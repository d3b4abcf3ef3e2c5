"""The Picard iteration for a full DPP kernel, with baskets merged and batched by size."""

from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from harness import serve, timed

Matrix = NDArray[np.float64]
# The baskets of one size, a row each, and their shares of the data.
Batch = tuple[NDArray[np.intp], Matrix]


def read(path: str) -> list[Batch]:
    lines = Counter(Path(path).read_text(encoding="utf-8").splitlines())
    sizes: defaultdict[int, list[tuple[list[int], float]]] = defaultdict(list)
    for line, count in lines.items():
        basket = [int(item) for item in line.split()]
        sizes[len(basket)].append((basket, count / lines.total()))
    return [
        (np.array([basket for basket, _ in rows]), np.array([share for _, share in rows]))
        for rows in sizes.values()
    ]


def log_likelihood(kernel: Matrix, batches: list[Batch]) -> float:
    minors = sum(
        shares @ np.linalg.slogdet(kernel[sets[:, :, None], sets[:, None, :]])[1]
        for sets, shares in batches
    )
    return float(minors - np.linalg.slogdet(np.eye(len(kernel)) + kernel)[1])


def learn(setting: str, train: str, test: str, items: int, steps: int) -> tuple[float, object]:
    """The answer is the mean log-likelihood of the training baskets, and that of the test's."""
    batches = read(train)

    def iterate() -> Matrix:
        root = np.random.default_rng(0).standard_normal((items, items))
        kernel = root @ root.T / items**2
        cells = [sets[:, :, None] * items + sets[:, None, :] for sets, _ in batches]
        places = np.concatenate([cell.ravel() for cell in cells])
        for _ in range(steps):
            inverses = [
                (np.linalg.inv(kernel.take(cell)) * shares[:, None, None]).ravel()
                for cell, (_, shares) in zip(cells, batches, strict=True)
            ]
            scattered = np.bincount(places, np.concatenate(inverses), items * items)
            gradient = scattered.reshape(items, items) - np.linalg.inv(np.eye(items) + kernel)
            kernel = kernel + kernel @ gradient @ kernel
            kernel = (kernel + kernel.T) / 2
        return kernel

    seconds, kernel = timed(iterate)
    return seconds, [log_likelihood(kernel, batches), log_likelihood(kernel, read(test))]


if __name__ == "__main__":
    serve(learn)

"""Reranking for many queries, with pyversity or with Latentia's package."""

import latentia
import numpy as np
from numpy.typing import NDArray
from pyversity import Strategy, diversify

from harness import serve, timed


def rerank(setting: str, table: str, count: int, queries: int) -> tuple[float, object]:
    rows = np.random.default_rng(0).permutation(np.load(table)).astype(np.float32)
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    embeddings = rows[:count]
    relevances = rows[count : count + queries] @ embeddings.T

    def pick(scores: NDArray[np.float32]) -> list[int]:
        if setting == "latentia":
            return list(latentia.select(embeddings, 20, scores).tolist())
        return list(diversify(embeddings, scores, 20, Strategy(setting)).indices.tolist())

    seconds, lists = timed(lambda: [pick(scores) for scores in relevances])
    return seconds / queries, lists


if __name__ == "__main__":
    serve(rerank)

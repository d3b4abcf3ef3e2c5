"""Greedy DPP selection with pyversity."""

import numpy as np
from pyversity import Strategy, diversify

from harness import serve, timed


def select(setting: str, table: str, scores: str | None, k: int) -> tuple[float, object]:
    embeddings = np.ascontiguousarray(np.load(table), dtype=np.float32)
    # Equal scores leave the choice to diversity alone.
    relevance = np.zeros(len(embeddings)) if scores is None else np.load(scores).ravel()
    relevance = relevance.astype(np.float32)
    seconds, result = timed(lambda: diversify(embeddings, relevance, k, Strategy(setting)))
    return seconds, result.indices.tolist()


if __name__ == "__main__":
    serve(select)

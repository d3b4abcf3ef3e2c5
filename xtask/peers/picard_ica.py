"""Picard without the orthogonal constraint, to its default gradient of 1e-7."""

import numpy as np
from picard import picard

from harness import serve, timed


def unmix(setting: str, channels: str) -> tuple[float, object]:
    signals = np.ascontiguousarray(np.load(channels).T)
    start = np.eye(len(signals))
    seconds, (whitener, transform, sources) = timed(
        lambda: picard(signals, ortho=False, extended=setting == "extended", w_init=start)
    )
    unmixing = transform @ whitener
    log_cosh = np.logaddexp(sources, -sources) - np.log(2)
    loss = log_cosh.mean(axis=1).sum() - np.linalg.slogdet(unmixing)[1]
    scaled = unmixing / sources.std(axis=1, keepdims=True)
    return seconds, {"unmixing": scaled.tolist(), "loss": loss}


if __name__ == "__main__":
    serve(unmix)

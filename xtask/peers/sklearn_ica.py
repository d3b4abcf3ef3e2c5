"""FastICA, whitened from the covariance, which is faster than its default SVD."""

import numpy as np
from sklearn.decomposition import FastICA

from harness import serve, timed


def unmix(setting: str, channels: str) -> tuple[float, object]:
    samples = np.load(channels)
    model = FastICA(whiten_solver="eigh", random_state=0)
    seconds, fit = timed(lambda: model.fit(samples.astype(setting, copy=False)))
    return seconds, {"unmixing": fit.components_.tolist()}


if __name__ == "__main__":
    serve(unmix)

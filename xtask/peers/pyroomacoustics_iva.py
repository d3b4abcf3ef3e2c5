"""AuxIVA and ILRMA, with Hann windows that overlap by three quarters."""

import numpy as np
from numpy.typing import NDArray
from pyroomacoustics import bss
from scipy.signal import istft, stft

from harness import serve, timed

Array = NDArray[np.inexact]


def separate(
    setting: str,
    mixtures: list[str],
    model: str,
    window: int,
    sweeps: int,
    sources: int | None = None,
    times_all: bool = True,
) -> tuple[float, object]:
    """Answers with a file of sources for each mixture.

    Without `times_all`, only the unmixing of the first one's spectra is timed.
    """
    waveforms = [np.load(path).astype(setting) for path in mixtures]
    shape = {"nperseg": window, "noverlap": window * 3 // 4}

    def analyse(waveform: Array) -> Array:
        return np.ascontiguousarray(stft(waveform.T, **shape)[2].T)

    def unmix(spectra: Array) -> Array:
        if model == "ilrma":
            np.random.seed(0)  # noqa: NPY002 (ILRMA draws from the global generator)
            return np.asarray(bss.ilrma(spectra, n_iter=sweeps))
        return np.asarray(bss.auxiva(spectra, n_src=sources, n_iter=sweeps, model=model))

    def synthesise(spectra: Array) -> Array:
        return np.asarray(istft(spectra.T, **shape)[1].T)

    if times_all:
        seconds, found = timed(lambda: [synthesise(unmix(analyse(one))) for one in waveforms])
    else:
        first = analyse(waveforms[0])
        seconds, output = timed(lambda: unmix(first))
        found = [synthesise(output)] + [synthesise(unmix(analyse(one))) for one in waveforms[1:]]

    files = [f"{path}.{model}.{setting}.npy" for path in mixtures]
    for file, estimates, waveform in zip(files, found, waveforms, strict=True):
        np.save(file, estimates[: len(waveform)])
    return seconds, files


if __name__ == "__main__":
    serve(separate)

"""Separating the voices in a recording from several microphones, and other complex sources."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _latentia
from ._inputs import Table, as_array, as_floats, as_matrix
from ._warnings import ConvergenceWarning, warn


@dataclass(frozen=True, eq=False)
class Separation:
    """What `separate` returns with `details=True`.

    Attributes:
        reference: The channel that heard the sources as they are given.
        converged: The separator has a budget of sweeps. Using all of it is usual, and gives no
            warning.
    """

    sources: NDArray[np.float32]
    reference: int
    silent_channels: list[int]
    sweeps: int
    converged: bool


@overload
def separate(
    mixture: Table,
    rate: float,
    sources: int | None = ...,
    *,
    reference: int | None = ...,
    window: float | None = ...,
    details: Literal[False] = ...,
) -> NDArray[np.float32]: ...
@overload
def separate(
    mixture: Table,
    rate: float,
    sources: int | None = ...,
    *,
    reference: int | None = ...,
    window: float | None = ...,
    details: Literal[True],
) -> Separation: ...
def separate(
    mixture: Table,
    rate: float,
    sources: int | None = None,
    *,
    reference: int | None = None,
    window: float | None = None,
    details: bool = False,
) -> NDArray[np.float32] | Separation:
    """Returns a column for each voice, loudest first, in the mixture's units and of its length.

    Args:
        mixture: A row for each sample and a column for each microphone.
        rate: Samples a second.
        sources: By default one for each channel that is neither silent nor a copy of others.
        reference: Gives each source as this channel heard it.
        window: The analysis window in seconds. Longer suits more echo.
        details: Returns a `Separation`.

    >>> rng = np.random.default_rng(0)
    >>> voices = rng.normal(size=(32000, 2)) * np.repeat(rng.random((16, 2)) ** 4, 2000, axis=0)
    >>> latentia.separate(voices @ [[1.0, 0.6], [0.5, 1.0]], rate=8000).shape
    (32000, 2)
    """
    values = as_floats(mixture, "mixture")
    if values.ndim == 1 or values.shape[1:] == (1,):
        raise ValueError("the recording is mono, and separation needs at least two channels")
    matrix = as_matrix(values, "mixture")
    if len(matrix) < matrix.shape[1]:
        raise ValueError(f"the shape is {matrix.shape}, but a row is a sample; pass the transpose")
    options = {"rate": rate, "sources": sources, "reference": reference, "window": window}
    result = Separation(**_latentia.separate(matrix, options))
    if result.silent_channels:
        warn(f"left out the silent channels {result.silent_channels}")
    if sources is None and result.sources.shape[1] == 1:
        warn("the recording is in effect mono, so nothing was separated")
    return result if details else result.sources


def iva(
    spectrogram: ArrayLike,
    sources: int | None = None,
    *,
    model: Literal["gauss", "laplace"] | None = None,
    bases: int | None = None,
    reference: int | None = None,
    max_iterations: int | None = None,
    tolerance: float | None = None,
) -> NDArray[np.complex64]:
    """Separates a spectrogram that you made yourself, into frames x bins x sources.

    For a waveform, `separate` does better.

    Args:
        spectrogram: Complex numbers, frames x bins x channels.
        sources: As for `separate`.
        model: The sources' density; "gauss" by default.
        bases: In place of a model, gives each source this many spectra, as ILRMA does.
        reference: As for `separate`.
        max_iterations: The most sweeps.
        tolerance: Stops when a sweep changes the loss by less. 0 runs every sweep.

    >>> rng = np.random.default_rng(0)
    >>> voices = (rng.normal(size=(200, 33, 2, 2)) @ [1, 1j]) * rng.random((200, 1, 2)) ** 4
    >>> latentia.iva(voices @ [[1.0, 0.6], [0.5, 1.0]], max_iterations=20, tolerance=0).shape
    (200, 33, 2)
    """
    values = as_array(spectrogram, "spectrogram")
    if values.ndim != 3 or values.dtype.kind != "c":
        raise ValueError("spectrogram: expected complex numbers, frames x bins x channels")
    if model is not None and bases is not None:
        raise ValueError("give a model or bases, not both")
    options = {
        "sources": sources,
        "model": model,
        "bases": bases,
        "reference": reference,
        "max_iterations": max_iterations,
        "tolerance": tolerance,
    }
    separated, converged = _latentia.iva(np.require(values, np.complex64, ["C", "A"]), options)
    if not converged and tolerance != 0:
        warn("the sweeps had not converged; max_iterations allows more", ConvergenceWarning)
    return separated


def complex_ica(channels: ArrayLike) -> NDArray[np.complex64]:
    """The peaky sources in complex channels, each of variance 1. A row is a sample.

    >>> rng = np.random.default_rng(0)
    >>> sources = (rng.normal(size=(2000, 2, 2)) @ [1, 1j]) * rng.random((2000, 2)) ** 2
    >>> found = latentia.complex_ica(sources @ [[1.0, 0.6j], [0.5, 1.0]])
    >>> np.abs(np.corrcoef(found.T, sources.T)[:2, 2:]).max(axis=0).round(2)
    array([1., 1.])
    """
    values = as_array(channels, "channels")
    if values.ndim != 2 or values.dtype.kind != "c":
        raise ValueError("channels: expected complex numbers, samples x channels")
    return _latentia.complex_ica(np.require(values, np.complex128, ["C", "A"]))

"""Predicting a stream of symbols while learning it."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, TypeAlias, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _files
from ._inputs import Doubles, FilePath, Seed, as_array, as_seed, fresh_seed
from ._latentia import DEFAULT_TEMPERATURE, MemoryModel

Symbols: TypeAlias = NDArray[np.uint32]
_BYTES = 256


@dataclass(frozen=True)
class PredictionScore:
    """How well the symbols of one call were predicted. The means are None if there were none.

    Attributes:
        seen: All the symbols that the memory has learned.
        curve: Consecutive spans: where each ends, its bits a symbol, and its accuracy.
    """

    bits_per_symbol: float | None
    accuracy: float | None
    symbols: int
    seen: int
    curve: list[tuple[int, float, float]] = field(repr=False)


class PredictiveMemory:
    """The heterarchical prediction memory, which predicts each symbol before it learns it.

    Args:
        alphabet: Symbols count from 0 up to this. The default takes bytes, and text as UTF-8.
        layers: Each spans four times as many symbols as the one below; 1 is no hierarchy.
        wiring: "source" is the original design, which is far slower and weaker.
        memory: False leaves out the tables of counts and episodes.
        memory_limit: The most that those may take, in MiB.
        seed: Fixed by default.

    >>> memory = latentia.PredictiveMemory()
    >>> memory.learn("the cat sat on the mat. " * 50).accuracy > 0.9
    True
    >>> memory.generate(7, prompt="the cat sat on ", temperature=0)
    'the mat'
    """

    def __init__(
        self,
        alphabet: int = _BYTES,
        *,
        layers: int | None = None,
        wiring: Literal["window", "source"] | None = None,
        memory: bool | None = None,
        memory_limit: int | None = None,
        seed: Seed = None,
    ) -> None:
        options = {
            "alphabet": alphabet,
            "layers": layers,
            "wiring": wiring,
            "memory": memory,
            "memory_limit": memory_limit,
            "seed": as_seed(seed),
        }
        self._model = MemoryModel.start(options)

    @classmethod
    def load(cls, path: FilePath) -> PredictiveMemory:
        """Resumes exactly from a file of `save`, or of `latentia predict`."""
        memory = cls.__new__(cls)
        memory._model = MemoryModel(path)
        return memory

    def save(self, path: FilePath) -> None:
        """Writes the model, which `latentia predict --model` reads if it is for bytes."""
        _files.save(self._model, path)

    @property
    def alphabet(self) -> int:
        """The number of different symbols."""
        return self._model.alphabet

    @property
    def seen(self) -> int:
        """How many symbols it has learned."""
        return self._model.seen

    def __repr__(self) -> str:
        return f"<PredictiveMemory of {self.alphabet} symbols, after {self.seen}>"

    def learn(self, symbols: str | bytes | ArrayLike) -> PredictionScore:
        """Predicts, scores and learns each symbol in turn.

        A stream may be cut into calls anywhere. After Ctrl-C it keeps what it has `seen`.
        """
        return PredictionScore(**self._model.learn(_as_symbols(symbols)))

    def probabilities(self) -> Doubles:
        """The probability of each symbol coming next."""
        return self._model.probabilities()

    @overload
    def generate(
        self, length: int, prompt: None = ..., *, temperature: float = ..., seed: Seed = ...
    ) -> str | Symbols: ...
    @overload
    def generate(
        self, length: int, prompt: str, *, temperature: float = ..., seed: Seed = ...
    ) -> str: ...
    @overload
    def generate(
        self, length: int, prompt: bytes, *, temperature: float = ..., seed: Seed = ...
    ) -> bytes: ...
    @overload
    def generate(
        self,
        length: int,
        prompt: list[int] | NDArray[np.integer],
        *,
        temperature: float = ...,
        seed: Seed = ...,
    ) -> Symbols: ...
    def generate(
        self,
        length: int,
        prompt: str | bytes | ArrayLike | None = None,
        *,
        temperature: float = DEFAULT_TEMPERATURE,
        seed: Seed = None,
    ) -> str | bytes | Symbols:
        """Continues the stream and the prompt by `length` symbols, and learns nothing.

        The result is text, bytes or an array, as the prompt is. With no prompt, a memory of bytes
        gives text, in which what is not UTF-8 becomes U+FFFD. A `temperature` below 1 favours
        likely symbols, and 0 always takes the likeliest. The seed is fresh by default.
        """
        if prompt is None:
            prompt = "" if self.alphabet == _BYTES else []
        if isinstance(prompt, str | bytes) and self.alphabet > _BYTES:
            raise ValueError("the symbols do not fit in bytes, so the prompt must be a list")
        options = {"length": length, "temperature": temperature, "seed": fresh_seed(seed)}
        symbols = self._model.generate(_as_symbols(prompt), options)
        if not isinstance(prompt, str | bytes):
            return symbols
        raw = symbols.astype(np.uint8).tobytes()
        return raw.decode(errors="replace") if isinstance(prompt, str) else raw


def _as_symbols(symbols: str | bytes | ArrayLike) -> Symbols:
    if isinstance(symbols, str):
        symbols = symbols.encode()
    if isinstance(symbols, bytes):
        return np.frombuffer(symbols, np.uint8).astype(np.uint32)
    array = as_array(symbols, "symbols")
    if array.ndim != 1 or (array.size and array.dtype.kind not in "biu"):
        raise ValueError("symbols: expected text, bytes or a vector of integers")
    converted = array.astype(np.uint32)
    if (wrapped := np.flatnonzero(converted != array)).size:
        raise ValueError(f"symbol {wrapped[0]} is {array[wrapped[0]]}, outside the alphabet")
    return converted

"""The non-negative sparse autoencoder."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal

from ._columns import describe
from ._estimator import Estimator, training_rows
from ._inputs import FilePath, Floats, Indices, Seed, Table, as_matrix, as_seed
from ._latentia import PartsModel


class NNSAE(Estimator[PartsModel]):
    """Learns the non-negative parts that rows are made of, and how many there are.

    It learns and encodes in the precision of its first table; f32 is about twice as fast.

    Args:
        n_components: The units, and so the most parts; by default one for each column. Units that
            are not needed fall silent.
        rule: "lateral" (the default) works at any scale; "published" is for values from 0 to 1;
            "full-gradient" teaches that network by the whole gradient.
        batch_size: The rows in a step; the rule's own by default.
        epochs: A fixed number of passes, in place of going on until the error settles.
        top_k: Makes the codes binary: 1 for each row's strongest active units, at most this many.
            A file does not hold it.
        random_state: Fixed by default.

    Attributes:
        components_: A row for each unit. Codes times these give back the table.
        used_: The units that hold a part.
        used_units_: Their number.
        n_iter_, converged_, rms_errors_: How `fit` went: its rounds, and the error after each.

    >>> parts = np.kron(np.eye(3), np.ones(4))
    >>> rng = np.random.default_rng(0)
    >>> rows = (rng.random((2000, 3)) * (rng.random((2000, 3)) < 0.4)) @ parts
    >>> model = latentia.NNSAE(8).fit(rows)
    >>> model.used_units_
    3
    >>> bool(np.allclose(model.inverse_transform(model.transform(rows)), rows, atol=0.02))
    True
    """

    components_: Floats
    used_: Indices
    used_units_: int
    n_iter_: int
    converged_: bool
    rms_errors_: list[float]

    def __init__(
        self,
        n_components: int | None = None,
        *,
        rule: Literal["lateral", "published", "full-gradient"] | None = None,
        batch_size: int | None = None,
        epochs: int | None = None,
        top_k: int | None = None,
        random_state: Seed = None,
    ) -> None:
        self.n_components = n_components
        self.rule = rule
        self.batch_size = batch_size
        self.epochs = epochs
        self.top_k = top_k
        self.random_state = random_state

    @classmethod
    def load(cls, path: FilePath) -> NNSAE:
        """Reads a model from `save`, or from `latentia parts`. `partial_fit` goes on from it."""
        nnsae = cls()
        nnsae._adopt(PartsModel(path), {})
        return nnsae.set_params(n_components=nnsae.n_components_)

    def fit(self, X: Table, y: Any = None) -> NNSAE:
        """Learns the parts afresh."""
        matrix = training_rows(X)
        with _naming_negatives(matrix):
            fitted = PartsModel.fit(matrix, describe(X, matrix), self._options(matrix))
        self._adopt(*fitted)
        return self

    def partial_fit(self, X: Table, y: Any = None) -> NNSAE:
        """Learns from each row once, in order. It forgets parts that the last few thousand lack."""
        if self.__sklearn_is_fitted__():
            model, matrix = self._model, self._in_precision(self._rows(X))
        else:
            matrix = training_rows(X)
            model = PartsModel.start(matrix, describe(X, matrix), self._options(matrix))
        with _naming_negatives(matrix):
            try:
                model.partial_fit(matrix)
            except KeyboardInterrupt:
                # It keeps what it has learned, which its attributes must then show.
                self._adopt(model, {})
                raise
        self._adopt(model, {})
        return self

    def transform(self, X: Table) -> Floats:
        """Each row's code, with a column for each unit."""
        return self._fitted().transform(self._in_precision(self._rows(X)), {"top_k": self.top_k})

    def fit_transform(self, X: Table, y: Any = None) -> Floats:
        """Learns the parts, and returns each row's code."""
        return self.fit(X).transform(X)

    def inverse_transform(self, X: Table) -> Floats:
        """The rows that these codes stand for."""
        return self._fitted().inverse_transform(self._in_precision(as_matrix(X, "X")))

    def score(self, X: Table, y: Any = None) -> float:
        """Minus the mean squared error of reconstruction, so that higher is better."""
        return -self._fitted().error(self._in_precision(self._rows(X)))

    def _options(self, matrix: Floats) -> dict[str, Any]:
        units = matrix.shape[1] if self.n_components is None else self.n_components
        return self.get_params() | {
            "n_components": units,
            "random_state": as_seed(self.random_state),
        }

    def _in_precision(self, matrix: Floats) -> Floats:
        return matrix.astype(self.components_.dtype, copy=False)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


@contextmanager
def _naming_negatives(matrix: Floats) -> Iterator[None]:
    """Starts the library's message with the words that scikit-learn's checks look for."""
    try:
        yield
    except ValueError as error:
        if (matrix < 0).any():
            raise ValueError(f"Negative values in data: {error}") from None
        raise

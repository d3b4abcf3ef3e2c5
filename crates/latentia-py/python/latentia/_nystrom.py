"""The Nyström approximation of a kernel."""

from __future__ import annotations

from typing import Any, Literal

from ._columns import Scale, Similarity, describe
from ._estimator import Estimator, training_rows
from ._inputs import Doubles, FilePath, Indices, Seed, Table, as_seed
from ._latentia import LandmarkModel
from ._warnings import warn


class Nystrom(Estimator[LandmarkModel]):
    """Maps points to features whose inner products approximate a kernel, from a few landmarks.

    Args:
        n_components: How many landmarks. There are fewer if fewer explain the kernel to rounding.
        similarity: As for `select`, but rbf by default. With "precomputed", a point is its
            entries against all the fitted rows.
        bandwidth: The rbf length scale; the median distance by default. scikit-learn's `gamma` is
            `1 / (2 * bandwidth**2)`.
        landmarks: "trace" (the default), "random-pivots", "greedy", "dpp" or "uniform".
        scale: As for `select`. New rows are scaled as the fitted ones were.
        random_state: Fixed by default.

    Attributes:
        component_indices_: The fitted rows that are landmarks.
        n_components_: Their number.
        bandwidth_: The bandwidth in use, if the similarity is rbf.
        trace_error_, relative_error_: The kernel's trace that is missed, and its share.

    >>> points = np.random.default_rng(0).normal(size=(1000, 3))
    >>> nystrom = latentia.Nystrom(50)
    >>> nystrom.fit_transform(points).shape
    (1000, 50)
    >>> nystrom.relative_error_ < 0.01
    True
    """

    component_indices_: Indices
    bandwidth_: float | None
    trace_error_: float
    relative_error_: float

    def __init__(
        self,
        n_components: int = 100,
        *,
        similarity: Similarity | None = None,
        bandwidth: float | None = None,
        landmarks: Literal["trace", "random-pivots", "greedy", "dpp", "uniform"] | None = None,
        scale: Scale = "auto",
        random_state: Seed = None,
    ) -> None:
        self.n_components = n_components
        self.similarity = similarity
        self.bandwidth = bandwidth
        self.landmarks = landmarks
        self.scale = scale
        self.random_state = random_state

    @classmethod
    def load(cls, path: FilePath) -> Nystrom:
        """Reads a model from `save`, or from `latentia nystrom --save-model`."""
        nystrom, model = cls(), LandmarkModel(path)
        nystrom._adopt(model, {})
        return nystrom.set_params(
            n_components=nystrom.n_components_,
            similarity=model.similarity,
            bandwidth=nystrom.bandwidth_,
            scale="standard" if model.columns.is_scaled else "none",
        )

    def fit(self, X: Table, y: Any = None) -> Nystrom:
        """Chooses the landmarks."""
        self._fit(X)
        return self

    def fit_transform(self, X: Table, y: Any = None) -> Doubles:
        """Chooses the landmarks, and returns the features, which the choice has already made."""
        return self._fit(X)

    def transform(self, X: Table) -> Doubles:
        """A row of features for each point."""
        return self._fitted().transform(self._rows(X))

    def _fit(self, X: Table) -> Doubles:
        matrix = training_rows(X)
        columns = describe(X, matrix, self.scale, self.similarity)
        options = self.get_params() | {"random_state": as_seed(self.random_state)}
        # A fold of a search may be smaller than the whole, and should not fail for that.
        if 0 < len(matrix) < (self.n_components or 0):
            warn(f"there are only {len(matrix)} rows, so n_components was lowered to that")
            options["n_components"] = len(matrix)
        model, summary, features = LandmarkModel.fit(columns.scaled(matrix), columns, options)
        self._adopt(model, summary)
        return features

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.similarity == "precomputed"
        return tags

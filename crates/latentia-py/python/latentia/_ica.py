"""Independent component analysis."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Literal, SupportsIndex

from ._columns import describe
from ._estimator import Estimator, training_rows
from ._inputs import Doubles, FilePath, Floats, Indices, Seed, Table, as_indices, as_matrix, as_seed
from ._latentia import IcaModel


class ICA(Estimator[IcaModel]):
    """Finds the independent sources in linear mixtures. A row is a sample, and a column a channel.

    Args:
        n_components: By default the rank of the channels.
        method: "picard" (the default) reaches the maximum of the likelihood; "orthogonal" finds
            FastICA's solutions; "infomax" is the stochastic rule; "sobi" uses time structure, and
            takes none of the next five.
        density: "adaptive" (the default), "extended", "cosh" or "logistic".
        highpass: Fits to a copy without the drifts below this frequency. Outputs are not filtered.
        rate: Samples a second, for `highpass`.
        tol: Stops when no entry of the gradient is this large.
        max_iter: The most iterations.
        random_state: By default the start is fixed. A seed may find another local maximum.

    Attributes:
        components_: Components x channels; sources are `(X - mean_) @ components_.T`.
        mixing_: Channels x components.
        mean_: Each channel's mean.
        variance_shares_: Each component's share of the variance, largest first.
        n_iter_, converged_, gradient_, flat_channels_: How the fit went. A file does not hold them.

    >>> sources = np.random.default_rng(0).laplace(size=(5000, 2))
    >>> mixed = sources @ [[1.0, 0.5], [0.3, 1.0]]
    >>> found = latentia.ICA().fit_transform(mixed)
    >>> np.abs(np.corrcoef(found.T, sources.T)[:2, 2:]).max(axis=0).round(2)
    array([1., 1.])
    """

    components_: Doubles
    mixing_: Doubles
    mean_: Doubles
    variance_shares_: Doubles
    n_iter_: int
    converged_: bool
    gradient_: float
    flat_channels_: Indices

    def __init__(
        self,
        n_components: int | None = None,
        *,
        method: Literal["picard", "orthogonal", "infomax", "sobi"] | None = None,
        density: Literal["adaptive", "extended", "cosh", "logistic"] | None = None,
        highpass: float | None = None,
        rate: float | None = None,
        tol: float | None = None,
        max_iter: int | None = None,
        random_state: Seed = None,
    ) -> None:
        self.n_components = n_components
        self.method = method
        self.density = density
        self.highpass = highpass
        self.rate = rate
        self.tol = tol
        self.max_iter = max_iter
        self.random_state = random_state

    @classmethod
    def load(cls, path: FilePath) -> ICA:
        """Reads a model from `save`, or from `latentia ica --save-model`."""
        ica = cls()
        ica._adopt(IcaModel(path), {})
        return ica.set_params(n_components=ica.n_components_)

    def fit(self, X: Table, y: Any = None) -> ICA:
        """Finds the sources."""
        unused = (self.density, self.highpass, self.tol, self.max_iter)
        if self.method == "sobi" and any(setting is not None for setting in unused):
            raise ValueError('method="sobi" takes no density, highpass, tol or max_iter')
        matrix = training_rows(X)
        options = self.get_params() | {"random_state": as_seed(self.random_state)}
        self._adopt(*IcaModel.fit(matrix, describe(X, matrix), options))
        return self

    def transform(self, X: Table) -> Floats:
        """The sources, in the precision of `X`."""
        return self._fitted().transform(self._rows(X))

    def fit_transform(self, X: Table, y: Any = None) -> Floats:
        """Finds the sources, and returns them."""
        return self.fit(X).transform(X)

    def inverse_transform(self, X: Table) -> Floats:
        """The channels that these sources make."""
        return self._fitted().inverse_transform(as_matrix(X, "X"))

    def remove(self, X: Table, components: Iterable[SupportsIndex]) -> Floats:
        """The channels without these components. All else stays, even what none describes."""
        options = {"components": as_indices(components, "components")}
        return self._fitted().remove(self._rows(X), options)

    def kurtosis(self, X: Table) -> Doubles:
        """Each source's excess kurtosis, after any `highpass`. That of a blink is large."""
        return self._fitted().kurtosis(self._rows(X), self.get_params() | {"random_state": None})

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

"""scikit-learn's base classes if it is installed, and otherwise plain ones."""

import inspect
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from ._inputs import Table
from ._warnings import ConvergenceWarning

__all__ = ["Base", "FitWarning", "NotFittedError"]

_Self = TypeVar("_Self", bound="Plain")


class Plain:
    """A transformer without scikit-learn."""

    n_components_: int

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The constructor's arguments."""
        return {name: getattr(self, name) for name in inspect.signature(type(self)).parameters}

    def set_params(self: _Self, **params: Any) -> _Self:
        """Changes some of the constructor's arguments."""
        if unknown := params.keys() - self.get_params().keys():
            raise ValueError(f"{type(self).__name__} has no parameter {min(unknown)!r}")
        vars(self).update(params)
        return self

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """A name for each column of the output."""
        prefix = type(self).__name__.lower()
        return np.array([f"{prefix}{at}" for at in range(self.n_components_)], dtype=object)

    def __repr__(self) -> str:
        given = (f"{name}={value!r}" for name, value in self.get_params().items() if value)
        return f"{type(self).__name__}({', '.join(given)})"

    def _check_columns(self, X: Table) -> None:
        pass

    if TYPE_CHECKING:

        def set_output(self: _Self, *, transform: str | None = None) -> _Self: ...
        def __sklearn_tags__(self) -> Any: ...


class NotFittedError(ValueError, AttributeError):
    """An estimator was used before it was fitted."""


Base = Plain
FitWarning = ConvergenceWarning

if not TYPE_CHECKING:
    try:
        from sklearn import base, exceptions
        from sklearn.exceptions import NotFittedError
        from sklearn.utils.validation import validate_data
    except ImportError:
        pass
    else:

        class Base(base.ClassNamePrefixFeaturesOutMixin, base.TransformerMixin, base.BaseEstimator):
            """A transformer with scikit-learn."""

            @property
            def _n_features_out(self) -> int:
                return self.n_components_

            def _check_columns(self, X: Table) -> None:
                validate_data(self, X, reset=False, skip_check_array=True)

        class FitWarning(ConvergenceWarning, exceptions.ConvergenceWarning):
            """A fit did not converge. A filter for either library's warning catches it."""

"""What the scikit-learn estimators share."""

from __future__ import annotations

from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from . import _files
from ._inputs import FilePath, Floats, Table, as_matrix, column_names
from ._latentia import IcaModel, LandmarkModel, PartsModel
from ._sklearn import Base, FitWarning, NotFittedError
from ._warnings import warn

Model = TypeVar("Model", IcaModel, LandmarkModel, PartsModel)


class Estimator(Base, Generic[Model]):
    """A transformer whose fitted state is one model of the extension."""

    _model: Model
    _attributes: tuple[str, ...] = ()
    n_features_in_: int
    feature_names_in_: NDArray[np.object_]

    def save(self, path: FilePath) -> None:
        """Writes the model with its columns' names and scaling, as `latentia apply` reads it."""
        _files.save(self._fitted(), path)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    def _fitted(self) -> Model:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"this {type(self).__name__} is not fitted yet; call fit first")
        return self._model

    def _adopt(self, model: Model, summary: dict[str, Any]) -> None:
        """Takes a model, and what its fit had to say, in place of any earlier one."""
        columns = model.columns
        attributes = {"n_features_in_": columns.count, **model.attributes(), **summary}
        if columns.names is not None:
            attributes["feature_names_in_"] = np.array(columns.names, dtype=object)
        for name in self._attributes:
            vars(self).pop(name, None)
        vars(self).update(attributes, _model=model, _attributes=tuple(attributes))
        if not summary.get("converged_", True):
            warn(f"the fit had not converged after {summary['n_iter_']} iterations", FitWarning)

    def _rows(self, X: Table) -> Floats:
        """New rows, as the model must see them."""
        columns, names = self._fitted().columns, column_names(X)
        if names is not None:
            # Wrong names explain more than the gaps that they tend to leave.
            self._check_columns(X)
        matrix = as_matrix(X, "X")
        if names is None:
            self._check_columns(matrix)
        elif columns.names not in (None, names):
            raise ValueError("the columns differ from the fit's; pass X[model.feature_names_in_]")
        return columns.scaled(matrix)


def training_rows(X: Table) -> Floats:
    matrix = as_matrix(X, "X")
    if matrix.shape[1] == 0:
        # scikit-learn's checks look for these words.
        raise ValueError(f"0 feature(s) (shape={matrix.shape}) while a minimum of 1 is required.")
    return matrix

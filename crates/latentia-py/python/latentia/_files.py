"""Models as files and as pickles, which hold the same bytes."""

import copyreg
from typing import Any, TypeAlias

from . import _latentia
from ._inputs import FilePath
from ._latentia import BasketModel, IcaModel, LandmarkModel, MemoryModel, PartsModel

Model: TypeAlias = BasketModel | IcaModel | LandmarkModel | MemoryModel | PartsModel


def save(model: Model, path: FilePath) -> None:
    _latentia.write_model(path, model.to_bytes())


def _reduce(model: Any) -> tuple[Any, tuple[bytes]]:
    return type(model), (model.to_bytes(),)


for _kind in (BasketModel, IcaModel, LandmarkModel, MemoryModel, PartsModel):
    copyreg.pickle(_kind, _reduce)

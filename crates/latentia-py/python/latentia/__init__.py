"""Find structure in data: diverse subsets, independent sources, parts and missing covariances.

A row is always an item or a sample. A setting of None means the library's own default.

>>> import latentia
>>> latentia.select([[1.0, 0.0], [1.0, 0.1], [0.0, 1.0]], k=2, scores=[3, 2.9, 2])
array([0, 2])
"""

from importlib import import_module
from typing import TYPE_CHECKING

from ._audio import Separation, complex_ica, iva, separate
from ._baskets import BasketFit
from ._complete import Completion, complete
from ._design import Design, design
from ._dpp import Dpp, Draws, Recommendation
from ._ellipsoid import Ellipsoid, ellipsoid
from ._fever import FeverNetwork, fever
from ._latentia import __version__
from ._memory import PredictionScore, PredictiveMemory
from ._outliers import OutlierScores, outliers
from ._permanent import Permanent, permanent
from ._select import Selection, select
from ._threads import get_threads, set_threads
from ._warnings import ConvergenceWarning, LatentiaWarning

__all__ = [
    "ICA",
    "NNSAE",
    "BasketFit",
    "Completion",
    "ConvergenceWarning",
    "Design",
    "Dpp",
    "Draws",
    "Ellipsoid",
    "FeverNetwork",
    "LatentiaWarning",
    "Nystrom",
    "OutlierScores",
    "Permanent",
    "PredictionScore",
    "PredictiveMemory",
    "Recommendation",
    "Selection",
    "Separation",
    "__version__",
    "complete",
    "complex_ica",
    "design",
    "ellipsoid",
    "fever",
    "get_threads",
    "iva",
    "outliers",
    "permanent",
    "select",
    "separate",
    "set_threads",
]

if TYPE_CHECKING:
    from . import distributed as distributed
    from ._ica import ICA
    from ._nnsae import NNSAE
    from ._nystrom import Nystrom
else:

    def __getattr__(name: str) -> object:
        # These import scikit-learn or Dask, which takes far longer than all the rest.
        if name == "distributed":
            return import_module(".distributed", __name__)
        if name in ("ICA", "NNSAE", "Nystrom"):
            globals()[name] = getattr(import_module(f"._{name.lower()}", __name__), name)
            return globals()[name]
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__

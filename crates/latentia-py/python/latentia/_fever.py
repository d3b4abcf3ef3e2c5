"""Networks that hold a stimulus while their activity changes."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal, overload

from . import _latentia
from ._inputs import Doubles, Seed, Table, as_matrix, as_seed


@dataclass(frozen=True, eq=False)
class FeverNetwork:
    """What `fever` returns with `details=True`, after a trial run from random activity.

    Attributes:
        excitation: Under Dale's law, the excitatory synapses alone.
        drift: How far the stimulus moved, relative to its length; None if the run diverged.
        triads: Each class of triples: its name, count, expected count, ratio and cortex_ratio.
    """

    weights: Doubles
    excitation: Doubles | None
    neurons: int
    rank: int
    drift: float | None
    activity_change: float | None
    stable: bool
    rightmost_eigenvalue: float
    interneurons: int | None
    density: float
    reciprocity: float
    triads: list[dict[str, Any]]


@overload
def fever(
    dictionary: Table,
    *,
    dale: bool = ...,
    fade: float | None = ...,
    lasso: float | None = ...,
    seed: Seed = ...,
    details: Literal[False] = ...,
) -> Doubles: ...
@overload
def fever(
    dictionary: Table,
    *,
    dale: bool = ...,
    fade: float | None = ...,
    lasso: float | None = ...,
    seed: Seed = ...,
    details: Literal[True],
) -> FeverNetwork: ...
def fever(
    dictionary: Table,
    *,
    dale: bool = False,
    fade: float | None = None,
    lasso: float | None = None,
    seed: Seed = None,
    details: bool = False,
) -> Doubles | FeverNetwork:
    """Connects neurons so that they hold a stimulus. Weight (i, j) goes from neuron j to i.

    Args:
        dictionary: A row for each neuron: the feature that it stands for.
        dale: Obeys Dale's law: excitatory synapses, less the inhibition of a few interneurons.
        fade: From 0 to 1; the stimulus fades as exp(-(1 - fade) t).
        lasso: Uses the Lasso with this penalty: fewer synapses, but the stimulus leaks.
        seed: The start of the trial run; fixed by default.
        details: Also runs the network, and returns a `FeverNetwork`.

    >>> features = np.random.default_rng(0).normal(size=(40, 5))
    >>> weights = latentia.fever(features)
    >>> bool(np.allclose(features.T @ weights, features.T))
    True
    """
    if dale and lasso is not None:
        raise ValueError("give dale or lasso, not both")
    options = {"dale": dale, "fade": fade, "lasso": lasso, "seed": as_seed(seed)}
    fields = _latentia.fever(as_matrix(dictionary, "dictionary"), options | {"details": details})
    weights: Doubles = fields["weights"]
    return FeverNetwork(**fields) if details else weights

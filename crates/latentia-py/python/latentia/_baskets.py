"""Baskets of the caller's items, as lists of positions in a catalogue."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import chain
from numbers import Integral
from os import PathLike
from typing import Any

import numpy as np

from ._inputs import as_matrix, is_frame


@dataclass(frozen=True)
class BasketFit:
    """How a `Dpp` was learned. Log-likelihoods are in mean nats a basket.

    Attributes:
        baselines: The same scores for independent items, popularity and co-occurrence.
        unseen_items: The items of the test baskets that were left out, since training never saw
            them.
    """

    kind: str
    iterations: int
    converged: bool
    train_log_likelihood: float
    test_log_likelihood: float | None = None
    mean_percentile_rank: float | None = None
    auc: float | None = None
    baselines: dict[str, dict[str, float | None]] | None = None
    unseen_items: list[Any] = field(default_factory=list)


def as_basket(basket: Iterable[Any]) -> list[Any]:
    """A list of its items. A set's are sorted, since its own order changes from run to run."""
    if isinstance(basket, str | bytes) or not isinstance(basket, Iterable):
        raise ValueError(f"expected a list of items, but found {basket!r}")
    if isinstance(basket, set | frozenset):
        return sorted(basket, key=str)
    return basket.tolist() if isinstance(basket, np.ndarray) else list(basket)


def read(baskets: Any) -> tuple[list[list[Any]], list[Any]]:
    """Lists of items, and the catalogue: a 0/1 table's columns, or the items as first met."""
    if isinstance(baskets, str | bytes | PathLike):
        raise ValueError("expected a list of baskets; `latentia learn` reads them from a file")
    if not _is_table(baskets):
        lists = [basket if type(basket) is list else as_basket(basket) for basket in baskets]
        catalogue = list(dict.fromkeys(chain.from_iterable(lists)))
        for item in catalogue:
            if isinstance(item, bool | np.bool_) or not isinstance(item, str | Integral):
                raise ValueError(f"an item must be text or a whole number, but one is {item!r}")
        if len(lists) == 0 or not set(catalogue) <= {0, 1} or min(map(len, lists)) <= 2:
            return lists, catalogue
        baskets = lists
    table = as_matrix(baskets, "baskets")
    if not np.isin(table, (0, 1)).all():
        raise ValueError("a table of baskets must hold only 0 and 1; or give lists of items")
    catalogue = list(getattr(baskets, "columns", range(table.shape[1])))
    return [[catalogue[item] for item in np.flatnonzero(row)] for row in table], catalogue


def _is_table(baskets: Any) -> bool:
    if isinstance(baskets, np.ndarray) and baskets.ndim == 2 and baskets.dtype.kind in "biuf":
        return bool(np.isin(baskets, (0, 1)).all())
    return is_frame(baskets) or hasattr(baskets, "toarray")


def number(baskets: list[list[Any]], catalogue: list[Any]) -> tuple[list[list[int]], list[Any]]:
    """The baskets as positions, and the items that the catalogue lacks.

    Those are left out, and so is a basket that holds no others.
    """
    position = {item: at for at, item in enumerate(catalogue)}
    try:
        return [list(map(position.__getitem__, basket)) for basket in baskets], []
    except KeyError:
        unseen = dict.fromkeys(item for item in chain(*baskets) if item not in position)
    kept = ([position[item] for item in basket if item in position] for basket in baskets)
    return [new for new, old in zip(kept, baskets, strict=True) if new or not old], list(unseen)

"""Determinantal point processes."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, overload

import numpy as np
from numpy.typing import ArrayLike

from . import _baskets, _files
from ._baskets import BasketFit, as_basket
from ._columns import Scale, Similarity, describe
from ._inputs import (
    Doubles,
    FilePath,
    Floats,
    Seed,
    Table,
    as_indices,
    as_matrix,
    as_seed,
    as_vector,
    by_label,
    fresh_seed,
    row_labels,
)
from ._latentia import DEFAULT_RECOMMENDATIONS, BasketModel, Process
from ._warnings import ConvergenceWarning, warn


@dataclass(frozen=True)
class Draws:
    """What `Dpp.sample` returns with `details=True`.

    Attributes:
        seed: It repeats these draws.
        diagnostic: None for exact draws. For Markov chains: converged, r_hat, autocorrelation_time,
            burn_in, thinning and rungs.
    """

    samples: list[list[Any]]
    seed: int
    diagnostic: dict[str, Any] | None


@dataclass(frozen=True)
class Recommendation:
    """What `Dpp.recommend` returns with `details=True`.

    Attributes:
        probabilities: For each, the probability that a set with the basket's items holds it too.
        unknown: The items of the basket that were left out, since the model does not know them.
    """

    items: list[Any]
    probabilities: list[float]
    unknown: list[Any]


class Dpp:
    """A distribution over sets, under which a set S has a probability in proportion to det(L_S).

    `Dpp(L)` is `Dpp.from_kernel(L)`; see also `from_features`, `from_marginal`, `from_baskets` and
    `load`. Items are row numbers, or for baskets the caller's own. It never changes, and keeps its
    decomposition between calls. It borrows its array, so do not write to that while it is in use.

    >>> dpp = latentia.Dpp([[1.0, 0.9, 0.0], [0.9, 1.0, 0.0], [0.0, 0.0, 1.0]])
    >>> round(float(np.exp(dpp.log_probability([0, 2]))), 4)
    0.1567
    >>> dpp.recommend([0], k=2)
    [2, 1]
    >>> dpp.condition(include=[1], exclude=[0]).sample(k=2)
    [1, 2]
    """

    fit: BasketFit | None = None
    """How it was learned, if it comes straight from `from_baskets`."""
    _core: Process | BasketModel
    _source: tuple[Floats, dict[str, Any]]
    _include: tuple[int, ...] = ()
    _exclude: tuple[int, ...] = ()

    def __init__(self, kernel: Table, *, repair: bool = False) -> None:
        self._start(as_matrix(kernel, "kernel"), similarity="precomputed", repair=repair)

    def _start(self, matrix: Floats, **options: Any) -> Dpp:
        options = dict.fromkeys(("marginal", "bandwidth", "repair", "quality")) | options
        self._source, self._core = (matrix, options), Process(matrix, options)
        return self

    @classmethod
    def from_kernel(cls, kernel: Table, *, repair: bool = False) -> Dpp:
        """From the likelihood kernel L. With `repair`, from the nearest valid one."""
        return cls(kernel, repair=repair)

    @classmethod
    def from_marginal(cls, kernel: Table) -> Dpp:
        """From the marginal kernel K, under which a set holds A with probability det(K_A)."""
        return cls.__new__(cls)._start(as_matrix(kernel, "kernel"), marginal=True)

    @classmethod
    def from_features(
        cls,
        features: Table,
        similarity: Similarity = "cosine",
        *,
        bandwidth: float | None = None,
        scale: Scale = "auto",
        quality: ArrayLike | None = None,
    ) -> Dpp:
        """From a row for each item, without forming the kernel.

        `similarity`, `bandwidth` and `scale` are as for `select`; "linear" gives L = X Xᵀ.
        `quality` multiplies entry (i, j) by `quality[i] * quality[j]`.

        >>> points = np.random.default_rng(0).uniform(size=(500, 2))
        >>> len(latentia.Dpp.from_features(points, "rbf", bandwidth=0.1).sample(k=20))
        20
        """
        matrix = as_matrix(features, "features")
        quality = by_label(quality, row_labels(features), "quality")
        return cls.__new__(cls)._start(
            describe(features, matrix, scale, similarity).scaled(matrix),
            similarity=similarity,
            bandwidth=bandwidth,
            quality=None if quality is None else as_vector(quality, "quality").tolist(),
        )

    @classmethod
    def from_baskets(
        cls,
        baskets: Any,
        *,
        test: Any = None,
        kind: str | None = None,
        rank: int | None = None,
        penalty: float | None = None,
        max_iterations: int | None = None,
        tolerance: float | None = None,
        seed: Seed = None,
    ) -> Dpp:
        """Learns which items go together, and which stand in for each other.

        Args:
            baskets: Lists of items, which are text or whole numbers; or a table of 0 and 1 with a
                column for each item.
            test: Baskets on which to score the model and its baselines; see `fit`.
            kind: "nonsymmetric" (the default), "low-rank", "full", "fixed-size", "picard", "em"
                or "moments".
            rank: The width of the factors, for the nonsymmetric, low-rank and fixed-size kinds.
            penalty: The pull towards independent items, in baskets' worth of evidence.
            max_iterations: The most steps.
            tolerance: Stops once steps gain less than this share of the log-likelihood.
            seed: Fixed by default.

        >>> baskets = 20 * [["tea", "milk"], ["beer", "crisps"], ["tea", "milk", "beer", "crisps"]]
        >>> latentia.Dpp.from_baskets(baskets).recommend(["beer"], k=1)
        ['crisps']
        """
        train, catalogue = _baskets.read(baskets)
        names = list(map(str, catalogue))
        if len(set(names)) < len(names):
            raise ValueError("two items have the same name")
        held_out, unseen = _baskets.number(
            [] if test is None else _baskets.read(test)[0], catalogue
        )
        if test is not None and not any(held_out):
            raise ValueError("test: none of its items is in the training baskets")
        options = {
            "items": names,
            "numbered": all(isinstance(item, int | np.integer) for item in catalogue),
            "baskets": _baskets.number(train, catalogue)[0],
            "test": None if test is None else held_out,
            "kind": kind,
            "rank": rank,
            "penalty": penalty,
            "max_iterations": max_iterations,
            "tolerance": tolerance,
            "seed": as_seed(seed),
        }
        dpp = cls.__new__(cls)
        dpp._core, summary = BasketModel.learn(options)
        dpp.fit = BasketFit(**summary, unseen_items=unseen)
        if unseen:
            warn(f"left {len(unseen)} items out of the test, since training never saw them")
        if not dpp.fit.converged:
            warn(f"the fit had not converged after {dpp.fit.iterations} steps", ConvergenceWarning)
        return dpp

    @classmethod
    def load(cls, path: FilePath) -> Dpp:
        """Reads a model from `save`, or from `latentia learn`."""
        dpp = cls.__new__(cls)
        dpp._core = BasketModel(path)
        return dpp

    def save(self, path: FilePath) -> None:
        """Writes a model of baskets, which `latentia recommend` reads. Any `Dpp` pickles."""
        _files.save(self._learned("be saved"), path)

    def kernel(self) -> Doubles:
        """The L that was learned from baskets, with rows and columns in the order of `items`."""
        return self._learned("give its kernel").kernel()[np.ix_(self._order, self._order)]

    @cached_property
    def items(self) -> range | list[Any]:
        """The catalogue. Whole numbers are in rising order, and names in the order first met."""
        if isinstance(self._core, Process):
            return self._names
        return [self._names[at] for at in self._order]

    def __len__(self) -> int:
        return len(self.items)

    def __repr__(self) -> str:
        return f"<Dpp of {len(self)} items, {len(self._include)} in and {len(self._exclude)} out>"

    def condition(self, include: Iterable[Any] = (), exclude: Iterable[Any] = ()) -> Dpp:
        """This process, given that the set holds all of `include` and none of `exclude`.

        Items keep their names, and sets go on listing the included ones.
        """
        include = [at for at in dict.fromkeys(self._positions(include)) if at not in self._include]
        exclude = [at for at in dict.fromkeys(self._positions(exclude)) if at not in self._exclude]
        given = copy(self)
        given._include, given._exclude = (*self._include, *include), (*self._exclude, *exclude)
        if isinstance(self._core, BasketModel):
            self._core.check(given._options())
        elif include or exclude:
            given._core = self._core.given({"include": include, "exclude": exclude})
        return given

    @overload
    def sample(
        self,
        k: int | None = ...,
        draws: int | None = ...,
        *,
        expected_size: float | None = ...,
        method: str | None = ...,
        power: float | None = ...,
        labels: Iterable[Any] | None = ...,
        quota: Mapping[Any, int] | None = ...,
        burn_in: int | None = ...,
        thinning: int | None = ...,
        seed: Seed = ...,
        details: Literal[False] = ...,
    ) -> list[Any]: ...
    @overload
    def sample(
        self,
        k: int | None = ...,
        draws: int | None = ...,
        *,
        expected_size: float | None = ...,
        method: str | None = ...,
        power: float | None = ...,
        labels: Iterable[Any] | None = ...,
        quota: Mapping[Any, int] | None = ...,
        burn_in: int | None = ...,
        thinning: int | None = ...,
        seed: Seed = ...,
        details: Literal[True],
    ) -> Draws: ...
    def sample(
        self,
        k: int | None = None,
        draws: int | None = None,
        *,
        expected_size: float | None = None,
        method: str | None = None,
        power: float | None = None,
        labels: Iterable[Any] | None = None,
        quota: Mapping[Any, int] | None = None,
        burn_in: int | None = None,
        thinning: int | None = None,
        seed: Seed = None,
        details: bool = False,
    ) -> list[Any] | Draws:
        """Draws a set, as a list in the order of `items`; or with `draws`, a list of sets.

        Draws are exact, except that a `power` or a `quota` takes Markov chains, which warn if they
        have not mixed. A model of baskets takes only `k`, `draws` and `seed`.

        Args:
            k: The size of each set; random by default.
            draws: How many sets.
            expected_size: Leaves the size random, with this mean.
            method: "auto", "spectral", "dual", "accept-reject", "ldl" or "intermediate".
            power: Weighs a set by its determinant to this power. Above 1 repels more.
            labels: Each item's label, for `quota`.
            quota: How many items to take of some labels. Those of other labels fill up `k`.
            burn_in: The chains' sweeps before the first draw.
            thinning: The chains' sweeps between draws.
            seed: Fresh by default.
            details: Returns `Draws`.

        >>> dpp = latentia.Dpp(np.eye(4) + 1.0)
        >>> [len(items) for items in dpp.sample(k=2, draws=3, power=2.0, seed=0)]
        [2, 2, 2]
        >>> dpp.sample(labels="aabc", quota={"a": 2, "c": 1})
        [0, 1, 3]
        """
        is_chained = quota is not None or power not in (None, 1)
        if expected_size is not None and k is not None:
            raise ValueError("give k or expected_size, not both")
        if is_chained and (expected_size, method) != (None, None):
            raise ValueError("a power or a quota takes no expected_size or method")
        if (labels is None) != (quota is None):
            raise ValueError("labels and quota go together")
        seed, diagnostic = fresh_seed(seed), None
        options = self._options(k=k, draws=1 if draws is None else draws, seed=seed)
        if is_chained:
            options |= {"power": 1 if power is None else power, "burn_in": burn_in}
            options |= {"thinning": thinning, "quotas": _quotas(labels, quota, k)}
            sets, diagnostic = self._given("a power or a quota").sample_power(options)
            if not diagnostic["converged"]:
                message = "the chains had not mixed; raise burn_in and thinning, or lower power"
                warn(message, ConvergenceWarning)
        else:
            is_plain = (expected_size, method) == (None, None)
            core = self._core if is_plain else self._given("expected_size or method")
            sets = core.sample(options | {"expected_size": expected_size, "method": method})
        if isinstance(self._core, BasketModel):
            sets = [[self._names[at] for at in positions] for positions in sets]
            sets = list(map(sorted, sets)) if self._core.numbered else sets
        if details:
            return Draws(sets, options["seed"], diagnostic)
        return sets[0] if draws is None else sets

    def log_probability(self, items: Iterable[Any], k: int | None = None) -> float:
        """The log-probability of exactly this set: among all sets, or among those of size k."""
        core = self._core if k is None else self._given("k")
        return core.log_probability(self._options(items=self._positions(items), k=k))

    def inclusion_probabilities(self, k: int | None = None) -> Doubles:
        """For each of `items`, the probability of being in a set: of any size, or of size k."""
        core = self._core if k is None else self._given("k")
        chances = core.inclusion_probabilities(self._options(k=k))
        return chances if isinstance(core, Process) else chances[self._order]

    @overload
    def recommend(
        self, basket: Iterable[Any] = ..., k: int = ..., *, details: Literal[False] = ...
    ) -> list[Any]: ...
    @overload
    def recommend(
        self, basket: Iterable[Any] = ..., k: int = ..., *, details: Literal[True]
    ) -> Recommendation: ...
    def recommend(
        self, basket: Iterable[Any] = (), k: int = DEFAULT_RECOMMENDATIONS, *, details: bool = False
    ) -> list[Any] | Recommendation:
        """The k items likeliest to be in a set that holds `basket`, best first.

        A model of baskets leaves out items that it does not know, and warns. With `details` it
        returns a `Recommendation`.
        """
        basket, unknown = as_basket(basket), []
        if isinstance(self._core, BasketModel):
            if unknown := [item for item in basket if str(item) not in self._catalogue]:
                warn(f"left out what the model does not know: {unknown}")
            known = self._positions(item for item in basket if item not in unknown)
            best = self._core.recommend(self._options(k=k, include=[*self._include, *known]))
        else:
            if k < 0:
                raise ValueError(f"k is {k}, which is negative")
            given = self.condition(basket)
            chances = given.inclusion_probabilities()
            chances[list(given._include)] = 0.0
            order = np.argsort(-chances, kind="stable")[:k].tolist()
            best = [(at, float(chances[at])) for at in order if chances[at] > 0.0]
        items = [self._names[at] for at, _ in best]
        return Recommendation(items, [chance for _, chance in best], unknown) if details else items

    def __copy__(self) -> Dpp:
        twin = type(self).__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    def __getstate__(self) -> dict[str, Any]:
        return {name: part for name, part in vars(self).items() if not isinstance(part, Process)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if "_core" not in state:
            self._core = Process(*self._source)
            if self._include or self._exclude:
                self._core = self._core.given(self._options())

    @cached_property
    def _names(self) -> range | list[Any]:
        """The items in the model's own order, which for baskets is the command line's."""
        if isinstance(self._core, Process):
            return range(len(self._core))
        return list(map(int, self._core.items)) if self._core.numbered else self._core.items

    @cached_property
    def _order(self) -> list[int]:
        """The model's position for each of `items`, so that item 3 of 0 to 9 is row 3."""
        positions = list(range(len(self._names)))
        is_numbered = isinstance(self._core, BasketModel) and self._core.numbered
        return sorted(positions, key=self._names.__getitem__) if is_numbered else positions

    @cached_property
    def _catalogue(self) -> dict[str, int]:
        return {str(item): at for at, item in enumerate(self._names)}

    def _positions(self, items: Iterable[Any]) -> list[int]:
        if isinstance(self._core, Process):
            return as_indices(as_basket(items), "items")
        try:
            return [self._catalogue[str(item)] for item in as_basket(items)]
        except KeyError as error:
            raise ValueError(f"the model has no item {error}") from None

    def _options(self, **options: Any) -> dict[str, Any]:
        return {"include": self._include, "exclude": self._exclude} | options

    def _given(self, option: str) -> Process:
        if isinstance(self._core, BasketModel):
            raise ValueError(
                f"a model of baskets does not take {option} here; "
                "for a symmetric kind, use Dpp.from_kernel(model.kernel())"
            )
        return self._core

    def _learned(self, action: str) -> BasketModel:
        if isinstance(self._core, Process) or self._include or self._exclude:
            raise ValueError(f"only a model of baskets, with no condition, can {action}")
        return self._core


def _quotas(
    labels: Iterable[Any] | None, quota: Mapping[Any, int] | None, size: int | None
) -> tuple[list[int], list[int]] | None:
    """Each item's group and each group's quota. The last group holds the labels not named."""
    if labels is None or quota is None:
        return None
    group = {label: at for at, label in enumerate(quota)}
    groups, named = [group.get(label, len(group)) for label in labels], sum(quota.values())
    if absent := [label for label, at in group.items() if at not in groups]:
        raise ValueError(f"no item has the label {absent[0]!r}")
    if size is not None and size < named:
        raise ValueError(f"the quotas add up to {named}, more than k")
    return groups, [*quota.values(), 0 if size is None else size - named]

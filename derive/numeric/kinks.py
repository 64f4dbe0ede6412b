"""Where a norm has no gradient. Newton's method holds the entries under it still, and a subgradient judges them."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from derive.algebra.expr import Entry, free_indices
from derive.duality.derivation import Derivation
from derive.duality.functions import recognise
from derive.duality.problem import Problem
from derive.duality.scope import Elementwise, Scope
from derive.duality.separation import own_variable
from derive.numeric.epigraphs import Axes
from derive.numeric.model import Model, Point

# A norm this small beside its terms is taken for zero: the likeliest first.
_SHARES = (1e-6, 0, 1e-10, 1e-3, np.inf)


def guesses_at_kinks(model: Model, guess: Point) -> Iterator[tuple[Point, np.ndarray]]:
    """The guess with some norms made zero, and for each entry of the variables whether it is under one of those."""
    variables, seen = model.variables, set[bytes]()
    norms = [_measured(model, guess, *norm) for norm in _norms(model.derivation.standard)]
    for share in _SHARES:
        point, held = dict(guess), variables.split(np.zeros(variables.size, dtype=bool))
        for name, kink, shares in norms:
            held[name] = shares <= share
            point[name] = np.where(held[name], kink, guess[name])
        if (key := (mask := variables.join(held).astype(bool)).tobytes()) not in seen:
            seen.add(key)
            yield point, mask


def _measured(model: Model, point: Point, argument: Elementwise, over: Axes) -> tuple[str, np.ndarray, np.ndarray]:
    """The variable, its value at the kink, and for each entry how far its own norm is from there."""
    entry = argument.entry
    (kink,) = model.evaluate([(-argument.shift / argument.scale, entry.indices)], point)
    sizes = [point[entry.name], kink, *(sums.sizes for sums in model.sums(_terms(model.derivation, entry), point))]
    axes = tuple(entry.indices.index(index) for index in over)
    distances = np.abs(point[entry.name] - kink).max(axis=axes, keepdims=True)
    largest = max(np.abs(part).max() for part in sizes) or 1
    return entry.name, kink, np.broadcast_to(distances / largest, kink.shape)


def _terms(derivation: Derivation, entry: Entry) -> list[tuple[Entry, Axes]]:
    return [(lift.term, free_indices(lift.term)) for lift in derivation.lifts if lift.entry.name == entry.name]


@lru_cache(maxsize=256)
def _norms(standard: Problem) -> list[tuple[Elementwise, Axes]]:
    """Lifting has given each norm a variable of its own."""
    scope = Scope(standard)
    calls = (recognise(term.core, scope) for expression in scope.expressions for term in scope.terms(expression))
    owned = ((own_variable(call, scope), call.over) for call in calls if call and call.function.dual_norm)
    return list({own.entry.name: (own, over) for own, over in owned if own}.values())

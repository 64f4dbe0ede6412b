"""One empty column of a sparse matrix standing in for them all. The residuals, on the whole, say if that was right."""

from dataclasses import dataclass, field, replace

import numpy as np
from sympy import Symbol

from derive.numeric.data.sparse import Sparse
from derive.numeric.model import Model, Point


@dataclass(frozen=True)
class Narrowed:
    model: Model
    axis: Symbol | None = None
    kept: np.ndarray = field(default_factory=lambda: np.arange(0))  # the columns that stay
    stand_ins: np.ndarray = field(default_factory=lambda: np.arange(0))  # for each column, a place in `kept`

    def narrow(self, point: Point) -> Point:
        return self._taken(point, self.kept)

    def widened(self, point: Point) -> Point:
        return self._taken(point, self.stand_ins)

    def _taken(self, point: Point, places: np.ndarray) -> Point:
        taken = dict(point)
        for quantity in self.model.symbols:
            if quantity.name in point and self.axis in quantity.axes:
                taken[quantity.name] = point[quantity.name].take(places, quantity.axes.index(self.axis))
        return taken


def narrowed(model: Model) -> Narrowed:
    for name in model.sparse:
        axis, stored = model.derivation.standard.symbols[name].axes[1], model.data[name].stored.tocsr()
        used = np.bincount(stored.indices, minlength=stored.shape[1]) > 0
        if not used.all() and _only_sums_over(model, axis, name):
            kept = np.append(np.flatnonzero(used), used.argmin())
            data = {**model.data, name: Sparse(stored[:, kept]), axis: len(kept)}
            return Narrowed(replace(model, data=data), axis, kept, np.where(used, used.cumsum() - 1, len(kept) - 1))
    return Narrowed(model)


def _only_sums_over(model: Model, axis: Symbol, name: str) -> bool:
    """Whether nothing else tells the columns apart, or counts them."""
    standard = model.derivation.standard
    formulas = [standard.objective, *(constraint.relation for constraint in standard.constraints)]
    holders = [
        q.name for q in model.symbols if q.role == "data" and q.name in model.data for own in q.axes if own == axis
    ]
    once = all(quantity.axes.count(axis) <= 1 for quantity in model.symbols)
    return holders == [name] and once and not axis.name.isdigit() and not any(axis in f.atoms(Symbol) for f in formulas)

"""Moving the samples to the origin, where the algebra proves that this changes nothing but a known shift."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from sympy import Expr

from derive.algebra.expr import Entry, Total, fresh
from derive.algebra.normal import TooLarge, vanishes
from derive.algebra.quantity import Quantity
from derive.algebra.substitute import substitute
from derive.duality.problem import Problem
from derive.numeric.data.sparse import Sparse
from derive.numeric.model import Model
from derive.numeric.recovery import Recovered

_CENTRE = "#centre"


@dataclass(frozen=True)
class Symmetry:
    """Adding the centre to every sample, and `shift` to one variable, leaves the problem as it was."""

    samples: str
    axis: int  # along which the samples lie
    variable: Entry
    shift: Expr


@dataclass(frozen=True)
class Centred:
    model: Model
    symmetry: Symmetry | None = None

    def restore(self, found: Recovered) -> Recovered:
        """The solution for the samples where they were."""
        if self.symmetry is None:
            return found
        name = self.symmetry.variable.name
        (shift,) = self.model.evaluate([(self.symmetry.shift, self.symmetry.variable.indices)], found.point)
        intervals = dict(found.intervals)
        if name in intervals:
            intervals[name] = intervals[name][0] + float(shift), intervals[name][1] + float(shift)
        return Recovered(found.point | {name: np.asarray(found.point[name] + shift)}, intervals)


def centred(model: Model) -> Centred:
    symmetry = find_symmetry(model.derivation.standard)
    if symmetry is None or isinstance(model.data[symmetry.samples], Sparse):  # a shift would fill its zeros
        return Centred(model)
    samples = model.data[symmetry.samples]
    # A median that is one of the values keeps the subtraction exact for nearby samples.
    centre = np.quantile(samples, 0.5, axis=symmetry.axis, method="lower")
    moved = samples - np.expand_dims(centre, symmetry.axis)
    return Centred(replace(model, data={**model.data, symmetry.samples: moved, _CENTRE: centre}), symmetry)


@lru_cache(maxsize=256)
def find_symmetry(problem: Problem) -> Symmetry | None:
    return next((candidate for candidate in _candidates(problem) if _holds(problem, candidate)), None)


def _candidates(problem: Problem) -> Iterator[Symmetry]:
    """A centre moves with the samples, and a bias makes up for the weights times the shift."""
    for samples in problem.quantities:
        plain = samples.role == "data" and not (samples.signs or samples.low or samples.high)
        for axis in (0, 1) if plain and len(set(samples.axes)) == len(samples.axes) == 2 else ():
            feature = fresh(samples.axes[1 - axis])
            for vector in (v for v in problem.variables if v.axes == (feature.size,)):
                product = Total(Entry(vector.name, feature) * Entry(_CENTRE, feature), feature)
                for scalar in (v for v in problem.variables if not v.axes):
                    yield from (Symmetry(samples.name, axis, Entry(scalar.name), s * product) for s in (-1, 1))
                yield Symmetry(samples.name, axis, Entry(vector.name, feature), Entry(_CENTRE, feature))


def _holds(problem: Problem, symmetry: Symmetry) -> bool:
    sample = Entry(symmetry.samples, *map(fresh, problem.symbols[symmetry.samples].axes))
    feature = sample.indices[1 - symmetry.axis]
    quantities = {**problem.symbols, _CENTRE: Quantity(_CENTRE, (feature.size,))}

    def unchanged(expression: Expr) -> bool:
        moved = substitute(expression, sample, sample + Entry(_CENTRE, feature))
        moved = substitute(moved, symmetry.variable, symmetry.variable + symmetry.shift)
        return moved == expression or vanishes(moved - expression, quantities)

    try:
        return all(map(unchanged, [*(c.expression for c in problem.constraints), problem.objective]))
    except TooLarge:
        return False

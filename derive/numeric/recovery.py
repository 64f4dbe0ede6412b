"""From the dual's multipliers to every multiplier and every primal variable, by the KKT conditions."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from derive.algebra.expr import Entry
from derive.algebra.lambdify import Output
from derive.duality.derivation import Equation
from derive.numeric.model import Layout, Model, Point, flat
from derive.numeric.structure import differentiated, lone_entry, mentions
from solve.arithmetic import NOISE, zeros
from solve.completion import Affine, complete

# A float within such a share of the terms that it sums is zero. Multipliers must be, to say which rows are tight.
FINE, COARSE = NOISE / 100, NOISE * 100

_MOST_WORK = 1e10


@dataclass(frozen=True)
class Recovered:
    point: Point  # all variables and multipliers
    intervals: dict[str, tuple[float, float]] = field(default_factory=dict)


@dataclass(frozen=True)
class Recovery:
    """Stationarity gives the variables in which the Lagrangian is curved; slackness and feasibility give the rest."""

    model: Model

    @cached_property
    def unknown(self) -> list[str]:
        given = {minimiser.entry.name for minimiser in self.model.derivation.minimisers}
        return [name for name in self.model.variables.shapes if name not in given]

    @cached_property
    def squared(self) -> list[str]:
        """Scalars such as a radius, which occur only squared. Their square is what is solved for."""
        lagrangian = self.model.derivation.lagrangian
        return [
            name
            for name in self.unknown
            if mentions([lagrangian], [name]) and not mentions([lagrangian.xreplace({Entry(name) ** 2: 1})], [name])
        ]

    @cached_property
    def constraints(self) -> list[Output]:
        plain = {Entry(name) ** 2: Entry(name) for name in self.squared}
        return [(expression.xreplace(plain), axes) for expression, axes in self.model.constraints]

    @cached_property
    def is_possible(self) -> bool:
        """Whether the Lagrangian is linear in all that stationarity leaves open, and slackness entrywise."""
        model = self.model
        slopes = [
            g.expression for g in model.derivation.gradients if g.entry.name in set(self.unknown) - set(self.squared)
        ]
        slopes += [differentiated(c, name, model.symbols)[0] for c in self.constraints for name in self.squared]
        return not model.has_matrices and not mentions(slopes, model.variables.shapes)

    @cached_property
    def has_scalars(self) -> bool:
        """Whether one of the unknowns could be given an interval."""
        return any(not self.model.variables.shapes[name] for name in self.unknown)

    @cached_property
    def is_cheap(self) -> bool:
        """Whether it is possible, and the unknowns other than slacks are few enough for a full matrix."""
        return self.is_possible and self._layouts[1].size ** 2 * self.model.multipliers.size <= _MOST_WORK

    @cached_property
    def _layouts(self) -> tuple[Layout, Layout]:
        """The slacks, of which no constraint holds more than one entry, and the other unknowns."""
        model, slacks = self.model, list[str]()
        for name in sorted(self.unknown, key=lambda name: -model.layout([name]).size):
            holding = [c for c in self.constraints if mentions(c[:1], [name])]
            alone = all(lone_entry(c, name, model.symbols) and not mentions(c[:1], slacks) for c in holding)
            if alone and model.variables.shapes[name]:
                slacks.append(name)
        return model.layout(slacks), model.layout(name for name in self.unknown if name not in slacks)

    def from_stationarity(self, multipliers: Point, rounding: float = FINE) -> Point:
        derivation = self.model.derivation
        point = dict(multipliers)
        for equation in derivation.eliminated:
            point |= self._values([equation], point, COARSE)
        return point | self._values(derivation.minimisers, point, rounding)

    def recover(self, multipliers: Point, rounding: float = FINE) -> Recovered:
        return self.completed(self.from_stationarity(multipliers, rounding))

    def completed(self, point: Point) -> Recovered:
        """The unknowns afresh, from all the multipliers and the other variables."""
        point = dict(point)
        if not self.unknown:
            return Recovered(point)
        slacks, shared = self._layouts
        scalars = {shared.spans[name].start: name for name, shape in shared.shapes.items() if not shape}
        tight = self.model.equalities | (self.model.multipliers.join(point) > 0)
        found = complete(self._system(point), tight, list(scalars))
        point |= shared.split(found.shared) | slacks.split(found.slacks)
        intervals = {scalars[number]: ends for number, ends in found.intervals.items()}
        for name in self.squared:
            point[name] = np.sqrt(np.maximum(point[name], 0))
            if name in intervals:
                low, high = np.sqrt(np.maximum(intervals[name], 0)).tolist()
                intervals[name] = low, high
        return Recovered(point, intervals)

    def with_ample_slacks(self, point: Point) -> Point:
        """The same point with slacks that meet every constraint, as a point short of the optimum needs."""
        slacks, shared = self._layouts
        system = self._system(point)
        values = shared.join(point | {name: point[name] ** 2 for name in self.squared})
        fixed = Affine(
            system.offset + system.shared @ values, system.shared[:, :0], system.owner, system.weight, slacks.size
        )
        return point | slacks.split(complete(fixed, np.zeros(len(fixed.offset), dtype=bool), []).slacks)

    def _values(self, equations: Sequence[Equation], point: Point, rounding: float) -> Point:
        outputs = [(equation.expression, equation.entry.indices) for equation in equations]
        if self.model.exact:
            arrays = self.model.evaluate(outputs, point)
        else:
            sums = self.model.sums(outputs, point)
            arrays = [np.where(np.abs(s.values) < rounding * s.sizes, 0, s.values) for s in sums]
        return {equation.entry.name: array for equation, array in zip(equations, arrays, strict=True)}

    def _system(self, point: Point) -> Affine:
        model, (slacks, shared) = self.model, self._layouts
        point = point | slacks.zeros() | shared.zeros()
        offset = flat(model.evaluate(self.constraints, point), model.like)
        owner, weight = np.full(len(offset), slacks.size), zeros(len(offset), model.like)
        numbers = slacks.split(np.arange(slacks.size))
        for output, rows in zip(self.constraints, model.multipliers.spans.values(), strict=True):
            for name in slacks.shapes:
                if lone := lone_entry(output, name, model.symbols):
                    owner[rows] = _spread(numbers[name], lone[0], output, model)
                    weight[rows] = model.evaluate([lone[1]], point)[0].ravel()
        return Affine(offset, model.jacobian(self.constraints, shared)(point), owner, weight, slacks.size)


def _spread(array: np.ndarray, entry: Entry, output: Output, model: Model) -> np.ndarray:
    """For each row of the constraint, the entry of the array that it holds."""
    grid = dict(zip(output[1], np.indices(model.shape(output)), strict=True))
    return array[tuple(grid[index] for index in entry.indices)].ravel()

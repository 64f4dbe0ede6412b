"""Make a counterexample small enough to check by hand: first its sizes, then its values."""

from collections.abc import Container, Iterable, Iterator
from fractions import Fraction
from functools import partial
from itertools import chain
from random import Random
from typing import Any

from sympy import Expr

from derive.algebra.effort import within
from derive.algebra.evaluate import Irrational, evaluate, extent
from derive.algebra.expr import AllOf, Index, Opaque
from derive.algebra.instances import described, is_parameter
from derive.algebra.quantity import Quantity
from derive.prove.logic import TRUE
from derive.prove.points import (
    PLAIN,
    Place,
    Point,
    allows,
    array,
    entries,
    entry_at,
    mirrored,
    places,
    shape_of,
)
from derive.prove.sampler import READABLE, labels_among
from derive.prove.setting import Refuted
from derive.prove.trial import Trial

MOST_SOLVES = 24
MOST_CANDIDATES = 400
MOST_EFFORT = 30_000
_SIMPLEST = tuple(map(Fraction, (0, 1, -1, 2)))


def refutation(trial: Trial, point: Point) -> Refuted:
    if trial.sampler.arrays and (_oddities(trial, point) or sum(point.sizes.values()) > 4):
        others = chain(trial.failures(READABLE), [point])
        point = within(MOST_EFFORT, lambda: fairest(trial, others))[0] or point
    point = shrunk(trial, point)
    at, left, right = trial.culprit(point)
    instances = tuple(described([name for name in point.values if is_parameter(name)]))
    return Refuted(point.sizes, point.values | _calls(trial, point), at, left, right, instances)


def _calls(trial: Trial, point: Point) -> dict[str, Any]:
    """The value of each f(x) and of its derivatives, under names such as "∂f(x)/∂x"."""
    values = {}
    for call in sorted(AllOf(trial.statement, trial.sampler.condition).atoms(Opaque), key=str):
        head, of, by = call.args
        name = f"{head.name}({', '.join(argument.name for argument in of)})"
        name = f"∂{name}/" + "".join(f"∂{entry.name}" for entry in by) if by else name
        indices = tuple(index for entry in (head, *by) for index in entry.indices)
        if len(set(indices)) == len(indices):
            shape = tuple(extent(index.size, point.sizes) for index in indices)
            values[name] = array(shape, partial(_value_at, call, indices, point))
    return values


def _value_at(expr: Expr, indices: tuple[Index, ...], point: Point, place: Place) -> Any:
    return evaluate(expr, point.sizes, point.values, dict(zip(indices, place, strict=True)))


def shrunk(trial: Trial, point: Point) -> Point:
    shrinker = _Shrinker(trial, point)
    within(MOST_EFFORT, shrinker.run)
    return shrinker.best


def fairest(trial: Trial, points: Iterable[Point]) -> Point | None:
    """The first point that is not degenerate, or else the least degenerate."""
    seen = []
    for point in points:
        if not _oddities(trial, point):
            return point
        seen.append(point)
    return min(seen, key=lambda point: _oddities(trial, point), default=None)


def _oddities(trial: Trial, point: Point) -> int:
    """Samples that coincide look like a trick, and so does a solution that is all zeros."""
    arrays = trial.sampler.arrays.values()
    tables = [point.values[q.name] for q in arrays if q.role == "data" and q.axes[1:] and not is_parameter(q.name)]
    repeats = any(len(rows) > len({tuple(entries(row)) for row in rows}) for rows in tables)
    leading = next((point.values[q.name] for q in arrays if q.role == "variable"), 1)
    return repeats + (not any(entries(leading)))


def _length(number: Any) -> int:
    if isinstance(number, Irrational):
        return 100 + len(str(number))
    return 2 * abs(number.numerator) + 3 * (number.denominator - 1) + (number < 0)


class _Shrinker:
    def __init__(self, trial: Trial, point: Point) -> None:
        self._trial, self.best = trial, point
        self._solves, self._candidates = MOST_SOLVES, MOST_CANDIDATES
        self._unknowns = {name for name, quantity in trial.sampler.arrays.items() if quantity.role != "data"}

    def run(self) -> None:
        while any(self._accept(smaller, resolve=True) for smaller in self._deletions()):
            pass
        self._accept(self.best, resolve=True, afresh=True)
        for _ in range(2):
            for name, quantity in self._trial.arrays.items():
                for place in places(shape_of(quantity, self.best.sizes)):
                    resolve = name in self._trial.sampler.arrays and name not in self._unknowns
                    any(self._accept(simpler, resolve) for simpler in self._simplifications(quantity, place))
        # Where a variable is free to move, the solver's choice is seldom a round number.
        for name, quantity in self._trial.sampler.arrays.items():
            if quantity.role == "variable" and not quantity.axes and _length(self.best.values[name]) > 4:
                self._solves = len(_SIMPLEST)
                scalars = {q.name for q in self._trial.arrays.values() if q.role == "variable" and not q.axes}
                any(self._accept(simpler, True, held=scalars) for simpler in self._simplifications(quantity, ()))

    def _cost(self, point: Point) -> tuple[int, int, int]:
        lengths = map(_length, entries(list(point.values.values())))
        return _oddities(self._trial, point), sum(point.sizes.values()), sum(lengths)

    def _accept(self, candidate: Point, resolve: bool, afresh: bool = False, held: Container[str] = ()) -> bool:
        """Keep a candidate that is simpler and still fails, solving the hypotheses anew if its data changed."""
        trial = self._trial
        self._candidates -= 1
        if self._candidates < 0 or self._cost(candidate)[:2] > self._cost(self.best)[:2]:
            return False
        if any(len(set(candidate.values[label.name])) < 2 for label in labels_among(trial.sampler.arrays)):
            return False
        found = candidate if trial.fails_at(candidate) and trial.sampler.admits(candidate, trial.arrays) else None
        if (afresh or not found) and resolve and self._unknowns and self._solves:
            self._solves -= 1
            given = Point(
                candidate.sizes, {k: v for k, v in candidate.values.items() if k in held or k not in self._unknowns}
            )
            for wanted in (TRUE, trial.claim.failure)[: 1 + (self._solves > MOST_SOLVES // 2)]:
                found = trial.sampler.solve(wanted, trial.arrays, given, PLAIN, Random(self._solves))
                if found is None or trial.fails_at(found):
                    break
                found = None
        if found is None or self._cost(found) >= self._cost(self.best):
            return False
        self.best = found
        return True

    def _deletions(self) -> Iterator[Point]:
        point = self.best
        for name, count in point.sizes.items():
            for gone in reversed(range(count if count > 1 else 0)):
                values = {key: _without(point.values[key], q.axes, name, gone) for key, q in self._trial.arrays.items()}
                yield Point(point.sizes | {name: count - 1}, values)

    def _simplifications(self, quantity: Quantity, place: Place) -> Iterator[Point]:
        point = self.best
        old, shape = point.values[quantity.name], shape_of(quantity, point.sizes)
        changed = {place, mirrored(place)} if quantity.is_symmetric else {place}
        for number in _SIMPLEST:
            if _length(number) < _length(entry_at(old, place)) and allows(quantity, number):
                cells = {p: number if p in changed else entry_at(old, p) for p in places(shape)}
                yield Point(point.sizes, point.values | {quantity.name: array(shape, cells.__getitem__)})


def _without(values: Any, axes: tuple[Any, ...], size: str, gone: int) -> Any:
    if not axes:
        return values
    kept = [part for position, part in enumerate(values) if (axes[0].name, position) != (size, gone)]
    return [_without(part, axes[1:], size, gone) for part in kept]

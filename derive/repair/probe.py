"""Measures how far an edited formula is from true, at a few points. It weeds out candidates and proves nothing."""

from dataclasses import dataclass
from functools import cached_property
from itertools import islice, product
from math import nan, sqrt

from derive.algebra.evaluate import SIGNS, Undefined, evaluate, extent
from derive.algebra.expr import AllOf, Compare, Condition, Implies, Index, free_indices
from derive.prove import Point
from derive.prove.logic import claims_of, conjuncts
from derive.prove.points import arrays_in, sizes_in
from derive.prove.sampler import QUICK, sampler_for, sized
from derive.prove.setting import Unsupported
from derive.prove.trial import drawn, trial_of
from derive.repair.retrial import Retrial
from derive.repair.splices import Edit
from derive.roles.steps import Claim, Sequent, Way

_PLANS = QUICK[3], QUICK[1]
_MOST_FREE_INDICES = 3
_SPARE_SIZE = 2


@dataclass(frozen=True)
class Gap:
    """A formula's errors at all points, mixed into one number, so that the effects of separate edits add up."""

    size: float = nan
    holds: bool = False
    ties: int = 0  # comparisons whose sides were equal, whether or not the premise held


class Probe:
    """For a claim that has a meaning, and fails in one of its ways."""

    def __init__(self, retrial: Retrial, way: Way, broken: Sequent) -> None:
        step = retrial.outcome.step
        assert isinstance(step, Claim)
        self._retrial, self._way, self._broken = retrial, way, broken
        self._place = next(k for k, other in enumerate(step.ways) if other is way), way.sequents.index(broken)
        self.text = retrial.target.math.text

    @cached_property
    def original(self) -> Gap:
        return self._gap(self._broken)

    def gap(self, edit: Edit) -> Gap:
        step = self._retrial.step(self._retrial.drafted(edit))
        way = next(islice(step.ways, self._place[0], None), None) if isinstance(step, Claim) else None
        if way is None or len(way.sequents) != len(self._way.sequents) or len(way.slips) > len(self._way.slips):
            return Gap()
        try:
            return self._gap(way.sequents[self._place[1]])
        except Unsupported:
            return Gap()

    @cached_property
    def _points(self) -> list[Point]:
        goal, setting = self._broken
        solved = [(plan, sampler_for(setting).point(plan)) for plan in _PLANS]
        points = [Point(sized(plan, setting.symbols, goal, at.sizes), at.values) for plan, at in solved if at]
        points += islice(filter(None, (trial_of(claim, setting).quick_failure for claim in claims_of(goal))), 1)
        return points

    def _completed(self, given: Point, sequent: Sequent) -> Point:
        """Symbols that no hypothesis mentions may take any value, and get the same one for every candidate."""
        point = Point(dict(given.sizes), dict(given.values))
        for name, quantity in arrays_in(sequent.goal, sequent.setting.symbols).items():
            if name not in point.values:
                for size in sizes_in(AllOf(*quantity.axes)):
                    point.sizes.setdefault(size, _SPARE_SIZE)
                point.values[name] = drawn(quantity, tuple(point.sizes.items()), _PLANS[0])
        for size in sizes_in(sequent.goal):
            point.sizes.setdefault(size, _SPARE_SIZE)
        return point

    def _gap(self, sequent: Sequent) -> Gap:
        goal, known = sequent.goal, self._broken.setting.symbols
        indices = tuple(dict.fromkeys((*free_indices(self._broken.goal), *free_indices(goal))))
        is_reshaped = any(q.axes != known.get(q.name, q).axes for q in sequent.setting.quantities)
        if len(indices) > _MOST_FREE_INDICES or is_reshaped:
            return Gap()
        premise, claim = goal.args if isinstance(goal, Implies) else (AllOf(), goal)
        errors: list[tuple[float, bool]] = []
        for point in (self._completed(given, sequent) for given in self._points):
            for place in product(*(range(extent(index.size, point.sizes)) for index in indices)):
                errors += _errors(premise, list(conjuncts(claim)), point, dict(zip(indices, place, strict=True)))
        size = sum(error * sqrt(k + 2) for k, (error, _) in enumerate(errors))
        return Gap(size, not any(error for error, _ in errors), sum(tie for _, tie in errors))


def _errors(
    premise: Condition, claims: list[Condition], point: Point, at: dict[Index, int]
) -> list[tuple[float, bool]]:
    def error(claim: Condition) -> tuple[float, bool]:
        if not isinstance(claim, Compare):
            return float(not evaluate(claim, point.sizes, point.values, at)), False
        left, right = (float(evaluate(side, point.sizes, point.values, at)) for side in (claim.left, claim.right))
        sign = 0 if abs(left - right) <= 1e-11 * abs(left) else 1 if left > right else -1
        return 0.0 if sign in SIGNS[claim.sign] else (left - right) or 1.0, not sign

    try:
        applies = evaluate(premise, point.sizes, point.values, at)
        return [(size * applies, tie) for size, tie in map(error, claims)]
    except (Undefined, OverflowError, IndexError):
        return [(0.0, False)] * len(claims)

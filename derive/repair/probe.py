"""Measures how far an edited formula is from true, at a few points. It weeds out candidates and proves nothing."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import product
from math import sqrt

from sympy import Basic, Expr

from derive.algebra.evaluate import SIGNS, Undefined, evaluate, extent
from derive.algebra.expr import AllOf, Compare, Condition, Implies, Index, free_indices, names_in
from derive.check.frame import Level
from derive.check.judgement import Judgement
from derive.check.reading import read, relation_job
from derive.repair.splices import Splice, spliced
from derive.notation import names
from derive.elaborate.conditions import components
from derive.elaborate.scope import Context, Env
from derive.elaborate.tensor import Unlowerable
from derive.prove import Point, Refuted, Setting, refute
from derive.prove.logic import conjuncts
from derive.prove.points import VARIED, arrays_in, draw, sizes_in
from derive.prove.sampler import QUICK, sampler_for, sized
from derive.read import tree
from derive.read.grammar import parse
from derive.read.tree import Node

_PLANS = QUICK[3], QUICK[5], QUICK[6]
_MOST_FREE_INDICES = 3
_SPARE_SIZE = 2


@dataclass(frozen=True)
class Reading:
    claims: tuple[Condition, ...]
    value: Expr | None  # of a formula that is no relation
    slips: int
    ctx: Context


@dataclass(frozen=True)
class Gap:
    """A formula's errors at all points, mixed into one number, so that the effects of separate edits add up."""

    size: float
    holds: bool
    ties: int  # comparisons whose sides were equal, whether or not the premise held


class Probe:
    """For one part of a wrong statement: a relation, or a formula that should equal `target`."""

    def __init__(self, judgement: Judgement, node: Node, target: Expr | None) -> None:
        assert judgement.case is not None
        self._case, self._judgement, self._target = judgement.case, judgement, target
        self.node, self.text = node, judgement.statement.math.text
        goal = judgement.goal
        self.premise = goal.args[0] if isinstance(goal, Implies) else AllOf()
        self._indices = free_indices(goal) if goal is not None else ()
        self._points: list[Point] | None = None
        self.original = self.lowered(node)

    @property
    def setting(self) -> Setting:
        """A Lagrangian should be right everywhere, even where it is only required to be so at stationary points."""
        if self._judgement.code == "lagrangian-mismatch" or self._judgement.setting is None:
            return self._case.frame.setting(Level.EVERYWHERE)
        return self._judgement.setting

    def _job(self, node: Node) -> Callable[[Context], Callable[[], tuple[tuple[Condition, ...], Expr | None]]]:
        def job(ctx: Context) -> Callable[[], tuple[tuple[Condition, ...], Expr | None]]:
            if isinstance(node, tree.Relation):
                build = relation_job(node)(ctx)
                return lambda: (tuple(build()), None)
            tensor = ctx.value(node, Env())

            def value() -> tuple[tuple[Condition, ...], Expr]:
                written = tensor.at(*components(tensor))
                return () if self._target is None else (Compare(written, "=", self._target),), written

            return value

        return job

    def lowered(self, node: Node) -> Reading | None:
        try:
            ctx, (claims, value) = read(self._case.frame, self._judgement.statement, self._job(node))
        except Unlowerable:
            return None
        return Reading(claims, value, sum(slip.cost > 0 for slip in ctx.slips), ctx)

    def read(self, splices: Iterable[Splice]) -> Reading | None:
        """None where the edit leaves no meaning, or needs more liberties of reading than the formula did."""
        items = parse(spliced(self.text, splices, self.node.span))
        if len(items) != 1 or isinstance(items[0], tree.Relation) != isinstance(self.node, tree.Relation):
            return None
        signs = getattr(items[0], "signs", ())
        if {"<", "<="} & set(signs) and {">", ">="} & set(signs):
            return None
        reading = self.lowered(names.as_symbols(items[0]))
        if reading is None or self._judgement.goal is None or self.original is None:
            return reading
        return reading if reading.slips <= self.original.slips and not self._is_trivial(reading) else None

    def _is_trivial(self, reading: Reading) -> bool:
        assert self.original is not None
        if reading.value is not None:
            return reading.value == 0 and self._target != 0
        unknown = self._case.frame.variables | self._case.frame.multipliers
        before = names_in(AllOf(*self.original.claims)) & unknown
        kept = names_in(AllOf(*reading.claims)) & unknown
        if before and not before & kept:
            return True  # it would be another claim altogether
        # No symbol may be made to cancel.
        if (
            reading.ctx.used.keys() - self.original.ctx.used.keys() | before & reading.ctx.used.keys()
        ) & unknown - kept:
            return True
        sides = [claim.args[::2] for claim in reading.claims if isinstance(claim, Compare)]
        return any(not names_in(left - right) & unknown for left, right in sides)

    def points(self) -> list[Point]:
        if self._points is None:
            setting, goal = self.setting, self._judgement.goal
            assert goal is not None
            solved = [(plan, sampler_for(setting).point(plan)) for plan in _PLANS]
            self._points = [
                Point(sized(plan, setting.symbols, goal, point.sizes), dict(point.values))
                for plan, point in solved
                if point is not None
            ]
            witness = refute(goal, setting) if setting.hypotheses and self.gap(self.original).holds else None
            if isinstance(witness, Refuted):
                self._points.append(Point(dict(witness.sizes), dict(witness.values)))
        return self._points

    def _completed(self, point: Point, node: Basic) -> Point:
        """Symbols that no hypothesis mentions may take any value, and keep it from one candidate to the next."""
        for name, quantity in arrays_in(node, self.setting.symbols).items():
            if name not in point.values:
                for size in sizes_in(AllOf(*quantity.axes)):
                    point.sizes.setdefault(size, _SPARE_SIZE)
                point.values[name] = draw(
                    quantity, point.sizes, VARIED[1:], _PLANS[0].random(name, *point.sizes.values())
                )
        for size in sizes_in(node):
            point.sizes.setdefault(size, _SPARE_SIZE)
        return point

    def gap(self, reading: Reading | None) -> Gap:
        """Its size is NaN where there is none to speak of."""
        unknown = Gap(float("nan"), False, 0)
        if reading is None or not reading.claims:
            return unknown
        whole = AllOf(*reading.claims, self.premise)
        indices = tuple(dict.fromkeys((*self._indices, *free_indices(whole))))
        if len(indices) > _MOST_FREE_INDICES:
            return unknown
        claims = list(conjuncts(AllOf(*reading.claims)))
        errors: list[tuple[float, bool]] = []
        for point in self.points():
            self._completed(point, AllOf(whole, *indices))
            for place in product(*(range(extent(index.size, point.sizes)) for index in indices)):
                errors += self._errors(claims, point, dict(zip(indices, place, strict=True)))
        size = sum(error * sqrt(k + 2) for k, (error, _) in enumerate(errors))
        return Gap(size, not any(error for error, _ in errors), sum(tie for _, tie in errors))

    def _errors(self, claims: list[Condition], point: Point, at: dict[Index, int]) -> list[tuple[float, bool]]:
        def error(claim: Condition) -> tuple[float, bool]:
            if not isinstance(claim, Compare):
                return float(not evaluate(claim, point.sizes, point.values, at)), False
            left, right = (float(evaluate(side, point.sizes, point.values, at)) for side in (claim.left, claim.right))
            sign = 0 if abs(left - right) <= 1e-11 * abs(left) else 1 if left > right else -1
            return 0.0 if sign in SIGNS[claim.sign] else (left - right) or 1.0, not sign

        try:
            applies = evaluate(self.premise, point.sizes, point.values, at)
            return [(size * applies, tie) for size, tie in map(error, claims)]
        except (Undefined, OverflowError, IndexError):
            return [(0.0, False)] * len(claims)

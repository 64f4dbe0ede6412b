"""One claim, tried on points that satisfy the hypotheses."""

from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import chain
from math import prod

from sympy import Basic

from derive.algebra.effort import within
from derive.algebra.evaluate import Undefined, Unsettled, evaluate, extent, nested
from derive.algebra.expr import (
    AllOf,
    Compare,
    Condition,
    Exists,
    ForAll,
    Implies,
    Index,
    Total,
    Within,
    bound_by,
    free_indices,
)
from derive.algebra.quantity import Quantity
from derive.prove.logic import TRUE, Claim, everywhere
from derive.prove.points import VARIED, Point, arrays_in, draw, sizes_in
from derive.prove.ranges import is_about_positions
from derive.prove.sampler import FURTHER, OUTLIERS, QUICK, TINY, Plan, sampler_for, sized
from derive.prove.setting import Setting

MOST_WORK = 20_000  # nodes evaluated at one point
LARGEST_SIZE = 12
LARGEST_SOLVED_SIZE = 6
_MOST_EFFORT = 60_000  # for each kind of search

Culprit = tuple[dict[Index, int], str, str]


class Trial:
    def __init__(self, claim: Claim, setting: Setting) -> None:
        self.claim, self.sampler = claim, sampler_for(setting)
        self.statement = everywhere(claim.statement)
        self.arrays = self.sampler.arrays | arrays_in(self.statement, self.sampler.arrays | setting.symbols)

    def fails_at(self, point: Point) -> bool:
        return point.truth(self.statement) is False

    def culprit(self, point: Point) -> Culprit:
        return _culprit(self.statement, point, {})

    def applies_at(self, point: Point) -> bool:
        """Whether premises and conclusion hold together at some index. Sides that agree to all digits count."""
        conclusion = self.claim.conclusion
        try:
            return evaluate(self.claim.success, point.sizes, point.values)
        except Unsettled:
            return isinstance(conclusion, Compare) and conclusion.sign in ("=", "<=", ">=")
        except Undefined:
            return False

    @cached_property
    def quick_failure(self) -> Point | None:
        return next(self.failures(self._quick_plans()), None)

    @cached_property
    def quick_success(self) -> bool:
        return any(map(self.applies_at, self._points(self._quick_plans())))

    def _quick_plans(self) -> Iterator[Plan]:
        yield from QUICK
        if sum(self.sampler.point(plan) is not None for plan in QUICK) < len(QUICK) // 2:
            yield from TINY[:2]  # some hypotheses can be solved only in one dimension

    def failures(self, plans: Iterable[Plan]) -> Iterator[Point]:
        return filter(self.fails_at, self._points(plans))

    @cached_property
    def plain_failure(self) -> Point | None:
        """A failure at small whole numbers, where ties are common."""
        return next(self.failures(TINY), None)

    @cached_property
    def applies(self) -> bool:
        """Whether some point meets the hypotheses and the premises, and gives the conclusion a value."""
        return any(map(self.applies_at, self._points(QUICK + FURTHER))) or any(map(self.applies_at, self._occasions()))

    def failure(self) -> tuple[Point | None, int]:
        """A counterexample, or else the number of distinct points at which the claim applied and held."""
        passed = set()

        def among_samples() -> Point | None:
            for point in self._thorough():
                if self.fails_at(point):
                    return point
                if self.applies_at(point):
                    passed.add(repr(point))
            return None

        def asked_for() -> Point | None:
            """Failures on a boundary or at a tie are too rare to draw."""
            points = chain(self._searched(FURTHER, self.claim.failure), self._points(OUTLIERS))
            return next(filter(self.fails_at, points), None)

        return within(_MOST_EFFORT, among_samples)[0] or within(_MOST_EFFORT, asked_for)[0], len(passed)

    def _thorough(self) -> Iterator[Point]:
        applied = 0
        for point in self._points(QUICK + FURTHER + self._large()):
            applied += self.applies_at(point)
            yield point
        if self.claim.occasion != TRUE and applied < len(QUICK):
            yield from self._occasions()

    def _occasions(self) -> Iterator[Point]:
        if self.claim.occasion != TRUE:
            yield from self._searched(QUICK + FURTHER, self.claim.occasion)

    def _searched(self, plans: Iterable[Plan], wanted: Condition) -> Iterator[Point]:
        small = [plan for plan in plans if plan.leading * plan.others <= 6 and self.sampler.has_points]
        return filter(None, (self.sampler.search(plan, wanted, self.arrays) for plan in small))

    def _large(self) -> tuple[Plan, ...]:
        """An identity in m indices of one range can hold at every size up to m and fail at the next."""
        needed = 1 + max((_indices(self.statement, name) for name in sizes_in(self.statement)), default=0)
        # One that speaks of the third index or the seventh shows nothing at smaller sizes.
        ranges = filter(is_about_positions, self.statement.atoms(Compare))
        needed += max((abs(int((test.left - test.right).as_coeff_Add()[0])) for test in ranges), default=0)
        top = min(needed, LARGEST_SIZE if self.sampler.condition == TRUE else LARGEST_SOLVED_SIZE)
        shapes = [shape for size in range(4, top + 1) for shape in ((size, 2), (2, size), (size, size))]
        repeats = 4 if self.sampler.condition == TRUE else 1
        return tuple(Plan(*shape, VARIED, 1000 + seed) for shape in shapes for seed in range(repeats))

    def _points(self, plans: Iterable[Plan]) -> Iterator[Point]:
        for plan in plans:
            if (solved := self.sampler.point(plan)) is None:
                continue
            sizes = sized(plan, self.arrays, self.statement, solved.sizes)
            if _work(self.statement, tuple(sizes.items())) <= MOST_WORK:
                free = {name: q for name, q in self.arrays.items() if name not in solved.values}
                values = {name: drawn(quantity, tuple(sizes.items()), plan) for name, quantity in free.items()}
                yield Point(sizes, solved.values | values)


trial_of = lru_cache(maxsize=1024)(Trial)


@lru_cache(maxsize=4096)
def drawn(quantity: Quantity, sizes: tuple[tuple[str, int], ...], plan: Plan) -> object:
    return draw(quantity, dict(sizes), plan.menu, plan.random(quantity.name))


def _indices(node: Basic, size: str) -> int:
    """The most indices of this range that one term has when all is multiplied out."""
    counts = [_indices(part, size) for part in node.args]
    if node.is_Pow and node.exp.is_Integer:
        return counts[0] * abs(int(node.exp))
    own = sum(index.size.name == size for index in bound_by(node))
    return own + (sum(counts) if node.is_Mul else max(counts, default=0))


def _work(node: Basic, sizes: tuple[tuple[str, int], ...]) -> int:
    extents = dict(sizes)
    return sum(prod(extents.get(name) or int(name) for name in loop) for loop in _loops(node))


@lru_cache(maxsize=4096)
def _loops(node: Basic) -> tuple[tuple[str, ...], ...]:
    """The ranges that each binder runs through. The evaluator computes it once for each value of its free indices."""
    node = nested(node) if isinstance(node, Total) else node
    own = [tuple(index.size.name for index in free_indices(node) + bound_by(node))] if bound_by(node) else []
    return (*own, *(loop for part in node.args for loop in _loops(part)))


def _culprit(condition: Condition, point: Point, at: dict[Index, int]) -> Culprit:
    """Where a false condition fails, and the sides of a comparison that is false there."""
    if isinstance(condition, Compare):
        sides = (evaluate(side, point.sizes, point.values, at) for side in (condition.left, condition.right))
        left, right = (str(value).replace("inf", "∞") for value in sides)
        return at, left, right
    if isinstance(condition, Within):
        return at, "false", "true"
    if isinstance(condition, ForAll | Exists):
        body, index = condition.args
        cases = [(body, at | {index: position}) for position in range(extent(index.size, point.sizes))]
    else:
        cases = [(part, at) for part in (condition.args[1:] if isinstance(condition, Implies) else condition.args)]
    if isinstance(condition, ForAll | AllOf):
        cases = [case for case in cases if _is_false(*case, point)]
    return _culprit(cases[0][0], point, cases[0][1]) if cases else (at, "false", "true")


def _is_false(condition: Condition, at: dict[Index, int], point: Point) -> bool:
    try:
        return not evaluate(condition, point.sizes, point.values, at)
    except Undefined:
        return False

"""Points that satisfy the hypotheses of a Setting. Solvers propose them, and the evaluator has the last word."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import islice
from random import Random
from typing import Any

from sympy import Pow, exp, log

from derive.algebra.effort import within
from derive.algebra.evaluate import Undefined
from derive.algebra.expr import AllOf, Condition, names_in
from derive.algebra.instances import is_parameter
from derive.algebra.quantity import Quantities, Quantity
from derive.prove import smt
from derive.prove.ground import Cell, Ground, Weight
from derive.prove.logic import TRUE, all_of, everywhere, settled
from derive.prove.points import (
    PLAIN,
    POSITIVE,
    SMALL,
    VARIED,
    WIDE,
    Menu,
    Point,
    arrays_in,
    draw,
    entries,
    meets_facts,
    sizes_in,
)
from derive.prove.propagate import propagate
from derive.prove.setting import Setting, Unsupported
from derive.prove.system import Junction, System, both

# For each data set of a search. Nothing is proved without a point, so the smallest plans get more.
MOST_EFFORT, MOST_EFFORT_WHEN_SMALL = 3_000, 12_000
DRAWS = 3  # data sets for one plan: some have no solution
GUESSES = 4  # attempts by propagation when the data are fixed
GUESSES_AT_DATA = 8
FEW_CHOICES = 3  # with more, guessing which constraints are active is hopeless
LARGEST_ORDER = 3  # of a square matrix that is solved for
MOST_MODELS = 4  # from z3, of a system in numbers alone


@dataclass(frozen=True)
class Plan:
    """The size of the leading range (the samples, as a rule), the size of the others, and the values to draw from."""

    leading: int
    others: int
    menu: Menu = field(compare=False)
    seed: int  # differs between plans of the same sizes

    def random(self, *purpose: object) -> Random:
        return Random(repr((self.leading, self.others, self.seed, *purpose)))


def _plans(*rows: tuple[Menu, str], start: int) -> tuple[Plan, ...]:
    shapes = [(pair.split("x"), menu) for menu, sizes in rows for pair in sizes.split()]
    return tuple(Plan(int(n), int(d), menu, seed) for seed, ((n, d), menu) in enumerate(shapes, start))


QUICK = _plans((PLAIN, "2x1"), (VARIED, "2x2 3x1 3x2 4x1"), (POSITIVE, "2x3"), (VARIED, "4x2 5x2"), start=0)
TINY = _plans((PLAIN, "1x1 1x2 2x1 2x2 3x1 3x1 3x2 4x1 4x2"), start=100)
FURTHER = TINY + _plans(
    (VARIED, "2x1 3x1 3x3 4x1 4x3 5x1 5x2 2x4"),
    (POSITIVE, "2x1 3x2 4x2"),
    (WIDE, "2x1 3x1 3x2 4x2"),
    start=109,
)
# Where none of these gives a point, no other plan is tried.
PROBES = (*QUICK[:4], *TINY[:2])
# Only with several samples in a line is one of them far on the wrong side at the optimum.
OUTLIERS = _plans((VARIED, "6x1 " * 8), start=124)
# For witnesses, which deleting samples alone may leave large.
READABLE = _plans((SMALL, "2x1 " * 3 + "3x1 " * 10), start=200)


class Sampler:
    """Solves one set of hypotheses, and remembers the point that each plan gave."""

    def __init__(self, quantities: tuple[Quantity, ...], hypotheses: tuple[Condition, ...]) -> None:
        self.arrays = {quantity.name: quantity for quantity in quantities}
        self.condition = all_of(*map(everywhere, hypotheses))
        about_data = [h for h in hypotheses if all(q.role == "data" for q in arrays_in(h, self.arrays).values())]
        self._of_data = all_of(*map(everywhere, about_data))
        self._points: dict[Plan, Point | None] = {}
        self.is_fixed = not any(q.axes or q.role == "data" for q in quantities) and not sizes_in(self.condition)

    @cached_property
    def has_points(self) -> bool:
        return any(map(self.attempt, PROBES))

    def point(self, plan: Plan) -> Point | None:
        return self.attempt(plan) if self.has_points else None

    def attempt(self, plan: Plan) -> Point | None:
        if plan not in self._points:
            self._points[plan] = self._one_of_few(plan) if self.is_fixed else self.search(plan, TRUE, self.arrays)
        return self._points[plan]

    def _one_of_few(self, plan: Plan) -> Point | None:
        """Without sizes or data every plan asks the same question, so the first answers serve all of them."""
        if len(self.fixed_points) > MOST_MODELS:
            return self.search(plan, TRUE, self.arrays)
        return self.fixed_points[plan.seed % len(self.fixed_points)] if self.fixed_points else None

    @cached_property
    def fixed_points(self) -> list[Point]:
        """Of hypotheses in numbers alone. The search ends at one more than MOST_MODELS."""
        points: dict[str, Point] = {}
        for point in _solutions(self.condition, self.arrays, Point({}, {}), VARIED, Random(0), exhaustive=True):
            if repr(point) not in points and self.admits(point, self.arrays):
                points[repr(point)] = point
            if len(points) > MOST_MODELS:
                break
        return list(points.values())

    def search(self, plan: Plan, wanted: Condition, arrays: Quantities) -> Point | None:
        """A point at which `wanted` holds as well. `arrays` are those of the hypotheses and of `wanted`."""
        sizes = sized(plan, arrays, AllOf(self.condition, wanted), {})
        for quantity in self.arrays.values():
            if quantity.role != "data" and len(set(quantity.axes)) < len(quantity.axes):
                sizes |= {
                    axis.name: min(sizes[axis.name], LARGEST_ORDER) for axis in quantity.axes if axis.name in sizes
                }
        random = plan.random()
        data = {name: q for name, q in arrays.items() if q.role == "data"}
        # Every other search leaves the scalars and vectors to the solver. They tend to occur linearly.
        loose = wanted != TRUE and plan.seed % 2 == 0
        # Nothing is linear in these, so they are never solved for.
        exponents = set().union(*(names_in(p.exp) for p in AllOf(self.condition, wanted).atoms(Pow)))
        rigid = [name for name, q in data.items() if q.signs or q.definite or is_parameter(name) or name in exponents]
        fixed = [name for name, q in data.items() if not loose or name in rigid or self._is_table(q)]
        for _ in range(DRAWS if data and wanted == TRUE and not self.condition.has(exp, log) else 1):
            if (drawn := self._data(data, sizes, plan.menu, random)) is not None:
                given = Point(sizes, {name: drawn[name] for name in fixed})
                if point := self._solve_briefly(wanted, arrays, given, plan, random):
                    return point
        if not data or (wanted != TRUE and plan.leading * plan.others > 3):
            return None
        # Working backwards, from a solution to data that suit it, succeeds where most data have none that is rational.
        known = {name: draw(q, sizes, plan.menu, random) for name, q in data.items() if name in rigid}
        if drawn:  # these meet what the hypotheses say of them
            known |= {name: drawn[name] for name in exponents.intersection(data)}
        return self._solve_briefly(wanted, arrays, Point(sizes, known), plan, random)

    def _solve_briefly(
        self, wanted: Condition, arrays: Quantities, given: Point, plan: Plan, random: Random
    ) -> Point | None:
        """Each try has its own allowance, so a point depends neither on hopeless data nor on earlier questions."""
        allowed = MOST_EFFORT_WHEN_SMALL if wanted == TRUE and plan.leading * plan.others <= 2 else MOST_EFFORT
        return within(allowed, lambda: self.solve(wanted, arrays, given, plan.menu, random))[0]

    def solve(self, wanted: Condition, arrays: Quantities, given: Point, menu: Menu, random: Random) -> Point | None:
        """Complete the given values to a point at which the hypotheses and `wanted` hold."""
        solutions = _solutions(all_of(self.condition, wanted), arrays, given, menu, random)
        return next((point for point in solutions if self.admits(point, arrays) and point.truth(wanted)), None)

    def admits(self, point: Point, arrays: Quantities) -> bool:
        """Labels that the hypotheses mention must take both signs: a problem with one class is no fair test."""
        try:
            facts = all(meets_facts(quantity, point.values[name]) for name, quantity in arrays.items())
        except Undefined:
            return False
        classes = all(len(set(entries(point.values[label.name]))) == 2 for label in labels_among(self.arrays))
        return facts and classes and bool(point.truth(self.condition))

    def _is_table(self, quantity: Quantity) -> bool:
        return quantity.name in self.arrays and len(quantity.axes) > 1

    def _data(self, data: Quantities, sizes: dict[str, int], menu: Menu, random: Random) -> dict[str, Any] | None:
        known = {name: draw(quantity, sizes, menu, random) for name, quantity in data.items()}
        if Point(sizes, known).truth(self._of_data):
            return known
        tied = arrays_in(self._of_data, data)
        rest = {name: value for name, value in known.items() if name not in tied or tied[name].definite}
        solutions = _solutions(self._of_data, data, Point(sizes, rest), menu, random)
        return within(MOST_EFFORT, lambda: next((point.values for point in solutions), None))[0]


def labels_among(arrays: Quantities) -> list[Quantity]:
    return [q for q in arrays.values() if q.signs and len(q.axes) == 1 and q.role == "data"]


@lru_cache(maxsize=256)
def sampler_for(setting: Setting) -> Sampler:
    """Settings that differ only in arrays that no hypothesis mentions share their points."""
    arrays = arrays_in(AllOf(*setting.hypotheses), setting.symbols)
    return _sampler(tuple(arrays.values()), setting.hypotheses)


_sampler = lru_cache(maxsize=128)(Sampler)


def sized(plan: Plan, arrays: Quantities, node: Condition, chosen: Mapping[str, int]) -> dict[str, int]:
    """The chosen sizes, and one by the plan for each other size. The leading range carries most arrays."""
    names = sizes_in(node).union(*(sizes_in(axis) for quantity in arrays.values() for axis in quantity.axes))

    def weight(name: str) -> tuple[int, str]:
        return -sum(1 + 9 * q.signs + len(q.axes) for q in arrays.values() if q.axes and q.axes[0].name == name), name

    ranked = sorted(names, key=weight)
    sizes = [plan.leading, plan.others, *(plan.random(name).randint(1, plan.leading) for name in ranked[2:])]
    return dict(zip(ranked, sizes, strict=False)) | dict(chosen)


def _solutions(
    condition: Condition, arrays: Quantities, given: Point, menu: Menu, random: Random, exhaustive: bool = False
) -> Iterator[Point]:
    try:
        ground = Ground(arrays, given.sizes, given.values)
        ground.require(ground.formula(settled(condition, True)))
    except (Unsupported, Undefined):
        return
    system = ground.system
    if (whole := both(*system.formulas)) is False:
        return
    unknown = [quantity for name, quantity in arrays.items() if name not in given.values]
    parts = whole.parts if isinstance(whole, Junction) and whole.every else [whole]
    choices = sum(isinstance(part, Junction) for part in parts)
    nonlinear = system.exponentials or any(q.role == "function" or (q.role == "data" and q.axes[1:]) for q in unknown)
    guesses = GUESSES_AT_DATA if nonlinear or exhaustive else 0 if choices > FEW_CHOICES else GUESSES
    if system.exponentials and len(system.exponentials) <= 2 and any(q.role == "data" for q in unknown):
        guesses *= 4  # z3 cannot help here, and larger systems are hopeless
    for attempt in range(guesses):
        order = _order(system, arrays, attempt, random)
        state = random.getstate()
        with suppress(Unsupported, Undefined):
            if (values := propagate(system, order, menu, random)) is not None:
                yield ground.point(values)
            if random.getstate() == state:
                return  # nothing was guessed, so there is nothing else to find
    if not system.exponentials:
        with suppress(Unsupported, Undefined):
            yield from map(ground.point, islice(smt.solutions(system), MOST_MODELS + 1 if exhaustive else 1))


def _order(system: System, arrays: Quantities, attempt: int, random: Random) -> list[int]:
    """Multipliers are guessed first and data solved for last. Other attempts shuffle, or start with function values."""
    ranks = {"multiplier": 0, "variable": 1, "function": 2, "data": 3}
    names = sorted(arrays, key=lambda name: (ranks[arrays[name].role], not arrays[name].low, -len(arrays[name].axes)))
    if attempt % 2:
        random.shuffle(names)
    elif attempt % 4:
        names.sort(key=lambda name: arrays[name].role != "data" or not arrays[name].axes)
    helpers = -1 if attempt % 4 == 2 else len(names)
    position = {
        number: names.index(key.name) if isinstance(key, Cell) else -2 if isinstance(key, Weight) else helpers
        for key, number in system.unknowns.items()
    }
    return sorted(position, key=position.__getitem__)

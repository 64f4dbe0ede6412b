"""Points: sizes, and a value for every array. How to draw them at random, and how to read them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import product
from random import Random
from typing import Any

from sympy import Basic, Symbol

from derive.algebra.evaluate import Number, Undefined, array_of, evaluate, extent
from derive.algebra.evaluate_numbers import sign
from derive.algebra.expr import Condition, Entry, Index, Opaque
from derive.algebra.quantity import Quantities, Quantity

Place = tuple[int, ...]
Menu = tuple[Fraction, ...]


def _menu(numbers: str) -> Menu:
    return tuple(map(Fraction, numbers.split()))


# Plain values make readable witnesses and ties; varied ones make coincidences rare.
PLAIN = _menu("0 1 1 -1 2")
SMALL = _menu("0 1 -1 1/2 -1/2")
VARIED = _menu("0 1 2 3 4 5 -1 -2 -3 -4 2 3 -2 1/2 3/2 -1/2 1/3 1/4")
POSITIVE = _menu("1 2 3 4 5 7 1/2 3/2 1/3 1/4")
WIDE = _menu("0 1 -1 7 -6 11 -13 30 -25 100 1/10 -1/7 1/50 9/10 5/3")


@dataclass(frozen=True)
class Point:
    sizes: dict[str, int]
    values: dict[str, Any]

    def truth(self, condition: Condition) -> bool | None:
        """None where the condition is undefined."""
        try:
            return evaluate(condition, self.sizes, self.values)
        except Undefined:
            return None


@lru_cache(maxsize=4096)
def _uses(node: Basic) -> dict[str, Quantity]:
    if isinstance(node, Entry | Opaque):
        name, indices = array_of(node)
        axes = tuple(index.size for index in indices)
        return {name: Quantity(name, axes, "function" if isinstance(node, Opaque) else "data")}
    return {name: quantity for part in node.args for name, quantity in _uses(part).items()}


def arrays_in(node: Basic, declared: Quantities) -> dict[str, Quantity]:
    """The arrays that occur, in the order of declaration. Of an undeclared one only the shape is known."""
    used = _uses(node)
    return {name: q for name, q in declared.items() if name in used} | {
        name: used[name] for name in sorted(used) if name not in declared
    }


@lru_cache(maxsize=4096)
def sizes_in(node: Basic) -> frozenset[str]:
    if isinstance(node, Index | Symbol):
        name = node.size.name if isinstance(node, Index) else node.name
        return frozenset() if name.isdigit() else frozenset([name])
    return frozenset().union(*map(sizes_in, node.args))


def shape_of(quantity: Quantity, sizes: Mapping[str, int]) -> Place:
    return tuple(extent(axis, sizes) for axis in quantity.axes)


def places(shape: Place) -> Iterator[Place]:
    return product(*map(range, shape))


def array(shape: Place, entry: Callable[[Place], Any], start: Place = ()) -> Any:
    if len(start) == len(shape):
        return entry(start)
    return [array(shape, entry, (*start, position)) for position in range(shape[len(start)])]


def entry_at(values: Any, place: Place) -> Any:
    for position in place:
        values = values[position]
    return values


def entries(values: Any) -> list[Any]:
    return [entry for part in values for entry in entries(part)] if isinstance(values, list) else [values]


def is_symmetric(quantity: Quantity) -> bool:
    return quantity.symmetric or bool(quantity.definite)


def allows(quantity: Quantity, number: Number) -> bool:
    if quantity.signs and number not in (1, -1):
        return False
    sides = ((quantity.low, 1), (quantity.high, -1))
    return all(side * sign(number - bound.value) >= bound.strict for bound, side in sides if bound)


def meets_facts(quantity: Quantity, values: Any) -> bool:
    if not all(allows(quantity, number) for number in entries(values)):
        return False
    if is_symmetric(quantity) and values != [list(column) for column in zip(*values, strict=True)]:
        return False
    return not quantity.definite or _is_definite(values, strictly=quantity.definite == "positive")


def _is_definite(matrix: Sequence[Sequence[Fraction]], strictly: bool) -> bool:
    if not matrix:
        return True
    (pivot, *top), *rest = matrix
    if pivot < 0 or (pivot == 0 and (strictly or any(top))):
        return False
    scale = 1 / Fraction(pivot or 1)
    schur = [[value - row[0] * above * scale for value, above in zip(row[1:], top, strict=True)] for row in rest]
    return _is_definite(schur, strictly)


@lru_cache(maxsize=1024)
def _choices(quantity: Quantity, menu: Menu) -> list[Fraction]:
    if quantity.signs:
        return [Fraction(1), Fraction(-1)]
    low, high = (bound.value if bound else None for bound in (quantity.low, quantity.high))
    return [number for number in menu if allows(quantity, number)] or near_bounds(low, high)


def near_bounds(low: Any, high: Any) -> list[Any]:
    """A few numbers strictly inside the bounds, of which at least one is given."""
    if low is not None and high is not None:
        return [low + (high - low) * Fraction(share, 4) for share in (2, 1, 3)]
    return [low + step if high is None else high - step for step in (1, 2)]


def draw(quantity: Quantity, sizes: Mapping[str, int], menu: Menu, random: Random) -> Any:
    """Random values. Labels take both signs where there is room."""
    shape = shape_of(quantity, sizes)
    choices = _choices(quantity, menu)
    if quantity.definite:
        rank = shape[0] if quantity.definite == "positive" else random.randint(1, shape[0])
        root = [[random.choice(choices) for _ in range(rank)] for _ in range(shape[0])]
        ridge = quantity.definite == "positive"
        return array(shape, lambda p: sum(map(Fraction.__mul__, root[p[0]], root[p[1]])) + ridge * (p[0] == p[1]))
    cells = {place: random.choice(choices) for place in places(shape)}
    if quantity.signs and len(cells) > 1 and len(set(cells.values())) == 1:
        cells[max(cells)] *= -1
    return array(shape, lambda place: cells[tuple(sorted(place)) if quantity.symmetric else place])

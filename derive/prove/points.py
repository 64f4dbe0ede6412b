"""Points: sizes, and a value for every array. How to draw them at random, and how to read them."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import product
from random import Random
from typing import Any

from sympy import Basic, Symbol, Tuple

from derive.algebra.effort import within
from derive.algebra.evaluate import Number, Undefined, evaluate, extent
from derive.algebra.evaluate_matrices import is_definite
from derive.algebra.evaluate_numbers import sign
from derive.algebra.expr import Apply, Condition, Entry, Index, Opaque, Within
from derive.algebra.instances import coordinates, instance_of, named_arguments
from derive.algebra.quantity import Quantities, Quantity
from derive.prove.setting import Unsupported

Place = tuple[int, ...]
Menu = tuple[Fraction, ...]
_MOST_EFFORT = 30_000  # at one point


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
            return within(_MOST_EFFORT, lambda: evaluate(condition, self.sizes, self.values))[0]
        except Undefined:
            return None


@lru_cache(maxsize=4096)
def _uses(node: Basic) -> dict[Quantity | Apply, None]:
    """The arrays, and the unspecified functions."""
    if isinstance(node, Entry):
        return {Quantity(node.name, tuple(index.size for index in node.indices)): None}
    if isinstance(node, Opaque | Apply):
        call = node.as_apply() if isinstance(node, Opaque) else node
        by_name = (entry for entry in node.args[2] if isinstance(entry, Entry))
        return {call: None} | _uses(Tuple(call.arguments, *by_name))
    if isinstance(node, Within):
        return _uses(node.array) | dict.fromkeys(() if node.is_matrix_inequality else coordinates(node)[1])
    return {use: None for part in node.args for use in _uses(part)}


def arrays_in(node: Basic, declared: Quantities) -> dict[str, Quantity]:
    """The arrays that need values, in the order of declaration. Of an undeclared one only the shape is known."""
    used = {use.name: use for use in _uses(node) if isinstance(use, Quantity)}
    for use in (use for use in _uses(node) if isinstance(use, Quantity)):
        own = declared.get(use.name, used[use.name])
        if use.axes != own.axes or (own.is_symmetric and len(set(own.axes[-2:])) > 1):
            raise Unsupported(f"{use.name} is used with two shapes")
    for call in (use for use in _uses(node) if isinstance(use, Apply)):
        names = named_arguments(call)
        shapes = {name: declared.get(name, used.setdefault(name, Quantity(name))).axes for name in names}
        for parameter in instance_of(call, shapes).parameters:
            if declared.get(parameter.name, used.setdefault(parameter.name, parameter)) != parameter:
                raise Unsupported(f"{call.head.name} is applied to arrays of different shapes")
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


def mirrored(place: Place) -> Place:
    return (*place[:-2], *place[:-3:-1])


def stored_at(quantity: Quantity, place: Place) -> Place:
    """One place for the two that symmetry makes equal."""
    return min(place, mirrored(place)) if quantity.is_symmetric else place


def allows(quantity: Quantity, number: Number) -> bool:
    if quantity.signs and number not in (1, -1):
        return False
    sides = ((quantity.low, 1), (quantity.high, -1))
    return all(side * sign(number - bound.value) >= bound.strict for bound, side in sides if bound)


def meets_facts(quantity: Quantity, values: Any) -> bool:
    if not all(allows(quantity, number) for number in entries(values)):
        return False
    return not quantity.is_symmetric or _is_as_declared(quantity, values, len(quantity.axes) - 2)


def _is_as_declared(quantity: Quantity, matrices: Any, depth: int) -> bool:
    if depth:
        return all(_is_as_declared(quantity, part, depth - 1) for part in matrices)
    if matrices != [list(column) for column in zip(*matrices, strict=True)]:
        return False
    return not quantity.definite or is_definite(matrices, strictly=quantity.definite == "positive")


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
        return array(shape[:-2], lambda _: _gram(shape[-1], quantity.definite == "positive", choices, random))
    cells = {place: random.choice(choices) for place in places(shape)}
    if quantity.signs and len(cells) > 1 and len(set(cells.values())) == 1:
        cells[max(cells)] *= -1
    return array(shape, lambda place: cells[stored_at(quantity, place)])


def _gram(order: int, strictly: bool, choices: list[Fraction], random: Random) -> Any:
    rank = order if strictly else random.randint(1, order)
    root = [[random.choice(choices) for _ in range(rank)] for _ in range(order)]

    def entry(place: Place) -> Fraction:
        return sum(map(Fraction.__mul__, root[place[0]], root[place[1]]), Fraction(strictly and place[0] == place[1]))

    return array((order, order), entry)

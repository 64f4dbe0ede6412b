"""The exact value of an expression or a condition at one point.

This is the judge of every counterexample, so it reads the tree as it stands and shares nothing with the normal form.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache, reduce
from itertools import product
from math import inf, prod
from typing import Any

import sympy
from sympy import Basic, Expr, Mul, Symbol

from derive.algebra import expr as nodes
from derive.algebra.effort import spend
from derive.algebra.evaluate_matrices import determinant, inverse, is_definite
from derive.algebra.evaluate_numbers import Irrational, Number, Undefined, Unsettled, exp, log, power, sign
from derive.algebra.expr import Entry, Index, Opaque, free_indices
from derive.algebra.instances import coordinates, instance_of, named_arguments

__all__ = ["SIGNS", "Irrational", "Number", "Undefined", "Unsettled", "can_be_infinite", "evaluate", "extent", "nested"]

MOST_STEPS = 100_000  # terms of sums and cases of quantifiers, in one evaluation

# The signs of left - right that each comparison allows.
SIGNS = {"=": (0,), "!=": (-1, 1), "<": (-1,), "<=": (-1, 0), ">": (1,), ">=": (0, 1)}


@dataclass(slots=True)
class _Point:
    sizes: Mapping[str, int]
    values: Mapping[str, Any]
    at: dict[tuple[str, str], int]
    known: dict[Any, Any]  # sums and inverses that were computed already
    steps: list[int]  # how many are left


_Code = Callable[[_Point], Any]


def evaluate(
    node: Basic, sizes: Mapping[str, int], values: Mapping[str, Any], at: Mapping[Index, int] | None = None
) -> Any:
    """A Fraction, an Irrational or ±inf for an expression, and a bool for a condition.

    `at` counts from 0. A condition must hold at every value of the free indices that `at` leaves out.
    Raises Undefined where there is no value. A product with a false Holds is 0 whatever its other factors are, and
    a condition is undefined only if its defined parts do not settle it. An infinite term settles a sum likewise.
    `values` gives an unspecified function, norm or cone by the parameters of its instance.
    """
    at = at or {}
    if isinstance(node, nodes.Condition):
        node = reduce(nodes.ForAll, (index for index in _free(node) if index not in at), node)
    point = _Point(sizes, values, {_slot(index): place for index, place in at.items()}, {}, [MOST_STEPS])
    spend(1)
    value = _extended(node)(point)
    return Fraction(value) if type(value) is int else value


def extent(size: Symbol, sizes: Mapping[str, int]) -> int:
    return int(size.name) if size.name.isdigit() else sizes[size.name]


@lru_cache(maxsize=8192)
def can_be_infinite(node: Basic) -> bool:
    if isinstance(node, nodes.Indicator) or node in (sympy.oo, -sympy.oo):
        return True
    return not isinstance(node, nodes.Condition) and any(map(can_be_infinite, node.args))


@lru_cache(maxsize=8192)
def nested(total: nodes.Total) -> nodes.Total:
    """The same sum with each index around only the factors that have it, so that a chain costs no more than a link."""
    factors, indices = list(Mul.make_args(total.body)), list(total.indices)
    if len(set(indices)) < max(3, len(indices)) or any(isinstance(factor, nodes.Holds) for factor in factors):
        return total
    while indices[1:]:
        users = {index: [factor for factor in factors if index in _free(factor)] for index in indices}
        index = min(indices, key=lambda index: len(_free(sympy.Tuple(*users[index]))))
        factors = [factor for factor in factors if factor not in users[index]]
        factors.append(nodes.Total(Mul(*users[index]), index))
        indices.remove(index)
    return nodes.Total(Mul(*factors), *indices)


_free = lru_cache(maxsize=8192)(free_indices)


def _slot(index: Index) -> tuple[str, str]:
    return index.name, index.size.name


def _larger(first: Number, second: Number) -> Number:
    return first if sign(first - second) >= 0 else second


def _power(base: Number, exponent: Number) -> Number:
    """With 0⁰ = 1 the laws of exponents would fail at a point."""
    if not base and not exponent:
        raise Undefined("zero to the power zero")
    return power(base, exponent)


_FUNCTIONS: dict[type, Callable[..., Any]] = {
    sympy.Add: lambda first, *rest: sum(rest, first),
    sympy.Pow: _power,
    sympy.log: log,
    sympy.exp: exp,
    sympy.tanh: lambda value: 1 - 2 * power(exp(2 * value) + 1, -1),
    sympy.sign: sign,
    sympy.Abs: lambda value: value * sign(value),
    type(sympy.E): lambda: exp(1),
    nodes.Absolute: lambda value: value * sign(value),
    nodes.Maximum: lambda *values: reduce(_larger, values),
    nodes.Delta: lambda first, second: int(first == second),
    nodes.Holds: int,
}


@lru_cache(maxsize=8192)
def _compile(node: Basic) -> _Code:
    if node.is_Rational:
        number = node.p if node.q == 1 else Fraction(node.p, node.q)
        return lambda point: number
    if isinstance(node, Index):
        slot = _slot(node)
        return lambda point: point.at[slot] + 1
    if isinstance(node, Symbol):
        return lambda point: extent(node, point.sizes)
    if isinstance(node, nodes.Inverse | nodes.Inverted):
        table = _remembered(node.matrix, _of_table(inverse, node.matrix))
        row, column = map(_slot, node.args[1:])
        return lambda point: table(point)[point.at[row]][point.at[column]]
    if isinstance(node, Entry):
        return _entry(node)
    if isinstance(node, nodes.Determinant):
        return _remembered(node, _of_table(determinant, node.matrix))
    if isinstance(node, Opaque | nodes.Apply):
        return _remembered(node, _unspecified(node.as_apply() if isinstance(node, Opaque) else node))
    if isinstance(node, nodes.Condition):
        return _condition(node)
    if isinstance(node, nodes.Total | nodes.Greatest):
        return _remembered(node, _total(nested(node)) if isinstance(node, nodes.Total) else _greatest(node))
    if node.is_Mul:
        return _product(node)
    if type(node) not in _FUNCTIONS:
        raise Undefined(f"{node} is not a real number that can be computed")
    function, parts = _FUNCTIONS[type(node)], [_compile(part) for part in node.args]
    return lambda point: function(*[part(point) for part in parts])


def _entry(node: Entry) -> _Code:
    name, slots = node.name, [_slot(index) for index in node.indices]

    def code(point: _Point) -> Number:
        value = point.values[name]
        for slot in slots:
            value = value[point.at[slot]]
        # Whole numbers are many times faster as ints.
        return value.numerator if type(value) is Fraction and value.denominator == 1 else value

    return code


def _of_table(function: Callable[[list[list[Number]]], Any], matrix: nodes.Array) -> _Code:
    body, rows, columns = _compile(matrix.body), matrix.indices[:1], matrix.indices[1:]
    return lambda point: function([[body(cell) for cell in _over(columns, row)] for row in _over(rows, point)])


def _unspecified(call: nodes.Apply) -> _Code:
    names = named_arguments(call)

    def axes(value: Any) -> tuple[Symbol, ...]:
        return (nodes.size(str(len(value))), *axes(value[0])) if isinstance(value, list) else ()

    return lambda point: _compile(instance_of(call, {name: axes(point.values[name]) for name in names}).formula)(point)


@lru_cache(maxsize=8192)
def _extended(node: Expr) -> _Code:
    """Its value may be ±inf. Only sums and multiples pass that on."""
    if not can_be_infinite(node):
        return _compile(node)
    if node.is_Number:
        return lambda point: float(node)
    if isinstance(node, nodes.Indicator):
        condition = _compile(node.args[0])
        return lambda point: 0 if condition(point) else inf
    if node.is_Add:
        terms = [(_extended(term), can_be_infinite(term)) for term in node.args]
        return lambda point: _extended_sum((*term, point) for term in terms)
    if isinstance(node, nodes.Total):
        body = _extended(node.body)
        return lambda point: _extended_sum((body, True, inner) for inner in _over(node.indices, point))
    infinite = [factor for factor in node.args if can_be_infinite(factor)]
    if not node.is_Mul or len(infinite) > 1:
        raise Undefined("a function of what may be infinite")
    guards = _compile(Mul(*(factor for factor in node.args if isinstance(factor, nodes.Holds))))
    weight, part = _compile(Mul(*(factor for factor in node.args if factor not in infinite))), _extended(infinite[0])

    def code(point: _Point) -> Any:
        if not guards(point):
            return 0
        scale, value = weight(point), part(point)
        if not isinstance(value, float):
            return scale * value
        if not sign(scale):
            raise Undefined("zero times infinity")
        return sign(scale) * value

    return code


def _extended_sum(terms: Iterable[tuple[_Code, bool, _Point]]) -> Any:
    total: Number = 0
    infinities, trouble = set(), None
    for term, is_extended, point in terms:
        try:
            value = term(point)
        except Undefined as error:
            if is_extended:
                raise
            trouble = error
        else:
            if isinstance(value, float):
                infinities.add(value)
            else:
                total = total + value
    if len(infinities) > 1 or (trouble and not infinities):
        raise trouble or Undefined("infinity less infinity")
    return infinities.pop() if infinities else total


def _product(node: Basic) -> _Code:
    guards = [_compile(factor) for factor in node.args if isinstance(factor, nodes.Holds)]
    # A rational coefficient comes first in SymPy's order, and is cheapest last.
    factors = [_compile(factor) for factor in reversed(node.args) if not isinstance(factor, nodes.Holds)]

    def code(point: _Point) -> Number:
        if guards and _settles(False, guards, lambda guard: guard(point)):
            return 0
        value = 1
        for factor in factors:
            value = value * factor(point)
        return value

    return code


def _remembered(node: Basic, compute: _Code) -> _Code:
    slots = [_slot(index) for index in _free(node)]

    def code(point: _Point) -> Number:
        key = (compute, *[point.at[slot] for slot in slots])
        if key not in point.known:
            point.known[key] = compute(point)
        return point.known[key]

    return code


def _over(indices: Sequence[Index], point: _Point) -> Iterable[_Point]:
    """The point at each value of the indices. One object is reused, so each must be consumed in turn."""
    inner = _Point(point.sizes, point.values, dict(point.at), point.known, point.steps)
    slots, extents = [_slot(index) for index in indices], [extent(index.size, point.sizes) for index in indices]
    point.steps[0] -= prod(extents)
    if point.steps[0] < 0:
        raise Undefined("it takes too many steps")
    spend(prod(extents))
    for places in product(*map(range, extents)):
        inner.at.update(zip(slots, places, strict=True))
        yield inner


def _total(node: nodes.Total) -> _Code:
    body, indices = _compile(node.body), node.indices
    return lambda point: sum(map(body, _over(indices, point)))


def _greatest(node: nodes.Greatest) -> _Code:
    body, condition = _compile(node.args[0]), _compile(node.args[1])

    def code(point: _Point) -> Number:
        candidates = [body(inner) for inner in _over(node.args[2:], point) if condition(inner)]
        if not candidates:
            raise Undefined("the greatest of no numbers")
        return reduce(_larger, candidates)

    return code


def _settles(outcome: bool, cases: Iterable[Any], test: Callable[[Any], Any]) -> bool:
    """Whether some case has this outcome. An undefined case matters only if none has."""
    trouble = None
    for case in cases:
        try:
            if test(case) == outcome:
                return True
        except Undefined as error:
            trouble = error
    if trouble:
        raise trouble
    return False


def _order(left: Any, right: Any) -> int:
    if isinstance(left, float) or isinstance(right, float):
        left, right = (int(side > 0) * 2 - 1 if isinstance(side, float) else 0 for side in (left, right))
    return sign(left - right)


def _condition(node: nodes.Condition) -> _Code:
    if isinstance(node, nodes.Compare):
        left, right, allowed = _extended(node.left), _extended(node.right), SIGNS[node.sign]
        return lambda point: _order(left(point), right(point)) in allowed
    if isinstance(node, nodes.Within):
        if node.is_matrix_inequality:
            return _of_table(lambda matrix: is_definite(matrix, strictly=node.cone == nodes.DEFINITE), node.array)
        image, _ = coordinates(node)
        return _compile(reduce(nodes.ForAll, image.indices, nodes.Compare(image.body, ">=", 0)))
    decisive = not isinstance(node, nodes.AllOf | nodes.ForAll)
    if isinstance(node, nodes.Exists | nodes.ForAll):
        body = _compile(node.args[0])
        return lambda point: _settles(decisive, _over(node.args[1:], point), body) == decisive
    parts = [_compile(part) for part in node.args]
    if isinstance(node, nodes.Implies):
        premise = parts[0]
        parts[0] = lambda point: not premise(point)
    return lambda point: _settles(decisive, parts, lambda part: part(point)) == decisive

"""Make random data feasible: draw a point, then move the right-hand sides until it meets the constraints.

Done to the primal this gives a feasible instance, and done to the dual a bounded one. It is exact, because
dependent equalities, such as a transport plan's, are spoilt by any rounding.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction

import numpy as np
from sympy import Add, Expr, Symbol

from derive.algebra.evaluate import Undefined, evaluate
from derive.algebra.expr import Compare, Entry, Index, Within, names_in
from derive.algebra.normal import normal
from derive.algebra.quantity import Quantities, Quantity
from derive.numeric.structure import at_most_zero

Arrays = dict[str, np.ndarray]


class _Irrational(Exception):
    pass


def plant(
    relations: Sequence[Compare | Within],
    quantities: Quantities,
    movable: Sequence[Quantity],
    sizes: Mapping[Symbol, int],
    data: Arrays,
    positive: Callable[[Quantity], np.ndarray],
) -> Arrays:
    """The data, with those of `movable` that are a relation's right-hand side moved to fit a point from `positive`."""
    offsets = {}
    for quantity in movable:
        users = [relation for relation in relations if quantity.name in names_in(relation)]
        if len(users) == 1 and (offset := _offset(users[0], quantity, quantities)):
            offsets[users[0]] = offset
    if not offsets:
        return data
    unknown = sorted({name for relation in relations for name in names_in(relation)} - set(data))
    values = data | {name: positive(quantities[name]) for name in unknown}
    try:
        for relation in relations:
            if relation not in offsets and isinstance(relation, Compare):
                _shrink_onto(relation, sorted(names_in(relation) - set(data)), sizes, values)
        for relation, (entry, factor) in offsets.items():
            quantity = quantities[entry.name]
            is_equality = isinstance(relation, Compare) and relation.sign == "="
            excess = _tabulate(at_most_zero(relation)[0], entry.indices, sizes, values, roughly=not is_equality)
            room = 0 if is_equality else positive(replace(quantity, symmetric=isinstance(relation, Within)))
            moved = np.array(values[entry.name] - (excess + room) / factor, dtype=object)
            if all(_admits(quantity, value) for value in moved.flat):
                values[entry.name] = moved
    except (Undefined, _Irrational):
        return data
    return {name: values[name] for name in data}


def _offset(relation: Compare | Within, quantity: Quantity, quantities: Quantities) -> tuple[Entry, Fraction] | None:
    """The quantity's entry and its coefficient, if it is a term on its own with one entry for each instance."""
    excess, indices = at_most_zero(relation)
    terms = [term for term in Add.make_args(normal(excess, quantities)) if quantity.name in names_in(term)]
    if len(terms) != 1 or quantity.signs or quantity.definite or quantity.symmetric != isinstance(relation, Within):
        return None
    factor, entry = terms[0].as_coeff_Mul()
    if type(entry) is Entry and sorted(entry.indices, key=str) == sorted(indices, key=str):
        return entry, Fraction(factor.p, factor.q)
    return None


def _tabulate(
    expression: Expr, indices: Sequence[Index], sizes: Mapping[Symbol, int], values: Arrays, roughly: bool = False
) -> np.ndarray:
    table = np.empty([sizes[index.size] for index in indices], dtype=object)
    lists = {name: array.tolist() for name, array in values.items()}
    lengths = {axis.name: length for axis, length in sizes.items()}
    for place in np.ndindex(table.shape):
        table[place] = evaluate(expression, lengths, lists, dict(zip(indices, place, strict=True)))
        if not isinstance(table[place], Fraction):
            if not roughly:
                raise _Irrational
            table[place] = Fraction(round(100 * float(table[place])), 100)
    return table


def _shrink_onto(relation: Compare, names: list[str], sizes: Mapping[Symbol, int], values: Arrays) -> None:
    """Scale the point until it meets a relation, such as Σp = 1, in which no data can move."""

    def excess(changes: Arrays) -> Fraction:
        return max(_tabulate(*at_most_zero(relation), sizes, values | changes, roughly=relation.sign != "=").flat)

    def scaled(factor: Fraction) -> Arrays:
        return {name: np.array(values[name] * factor, dtype=object) for name in names}

    here, origin = excess({}), excess(scaled(Fraction(0)))
    if not names or origin >= 0 or here <= origin or (here <= 0 and relation.sign != "="):
        return
    # A round factor keeps the data in short decimals; the first entry then takes up what is left.
    values.update(scaled(Fraction(int(100 * origin / (origin - here)), 100)))
    if relation.sign == "=":
        nudged = values[names[0]].copy()
        nudged.flat[0] += 1
        if slope := excess({names[0]: nudged}) - excess({}):
            values[names[0]].flat[0] -= excess({}) / slope


def _admits(quantity: Quantity, value: Fraction) -> bool:
    low, high = quantity.low, quantity.high
    above = low is None or value > low.value or (value == low.value and not low.strict)
    return above and (high is None or value < high.value or (value == high.value and not high.strict))

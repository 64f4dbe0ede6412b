"""From SymPy nodes to polynomials in atoms."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import lru_cache

import sympy
from sympy import Basic, Expr
from sympy.core.symbol import Str

from derive.algebra import expr as nodes
from derive.algebra.normal import arrays, functions
from derive.algebra.normal.ring import absolute, multiply_all
from derive.algebra.normal.sums import delta, indexed, size_of, total
from derive.algebra.normal.terms import (
    CACHED,
    FREE,
    ONE,
    ZERO,
    Poly,
    Sign,
    Slot,
    TooLarge,
    add,
    constant,
    scale,
    subtract,
)
from derive.algebra.quantity import Quantities, Quantity

Facts = frozenset[tuple[str, tuple[Sign, str]]]


def _fact(quantity: Quantity) -> tuple[Sign, str]:
    if quantity.signs:
        return Sign.UNKNOWN, "signs"
    low, sign = quantity.low, Sign.UNKNOWN
    if low is not None and low.value >= 0:
        sign = Sign.POSITIVE if low.strict or low.value > 0 else Sign.NONNEGATIVE
    return sign, "definite" if quantity.definite == "positive" else "symmetric" if quantity.is_symmetric else ""


def facts_of(quantities: Quantities) -> Facts:
    """All that the normal form uses of the declarations."""
    return frozenset(
        (name, _fact(q)) for name, q in quantities.items() if q.signs or q.low or q.symmetric or q.definite
    )


def _slots(indices: Iterable[nodes.Index]) -> tuple[Slot, ...]:
    return tuple((FREE, index.name, index.size.name) for index in indices)


@lru_cache(CACHED)
def lower(node: Basic, facts: Facts) -> Poly:
    if node.is_Rational:
        return constant(Fraction(node.p, node.q))
    if isinstance(node, nodes.Inverse | nodes.Inverted):
        return arrays.inverse(_open(node.matrix, facts), *_slots(node.args[1:]))
    if isinstance(node, nodes.Entry):
        return indexed("entry", node.name, _slots(node.indices), *dict(facts).get(node.name, (Sign.UNKNOWN, "")))
    if node.is_Add:
        return add(*(lower(term, facts) for term in node.args))
    if node.is_Mul:
        return multiply_all(_lower_factor(factor, node, facts) for factor in node.args)
    if node.is_Pow:
        return functions.symbolic_power(lower(node.base, facts), lower(node.exp, facts))
    if isinstance(node, nodes.Total):
        slots = _slots(node.indices)
        # An index that is listed twice is summed once, and counted once more.
        repeats = [size_of(slot[2]) for position, slot in enumerate(slots) if slot in slots[:position]]
        return multiply_all([total(lower(node.body, facts), frozenset(slots)), *repeats])
    if isinstance(node, nodes.Condition):
        return _lower_condition(node, facts)
    return _lower_function(node, facts) if node.args else _lower_leaf(node)


def _open(node: nodes.Array | Expr, facts: Facts) -> arrays.Open:
    body, indices = (node.body, node.indices) if isinstance(node, nodes.Array) else (node, ())
    return arrays.Open(lower(body, facts), _slots(indices))


def _lower_factor(factor: Expr, product: Expr, facts: Facts) -> Poly:
    if not isinstance(factor, nodes.Holds):
        return lower(factor, facts)
    indices = set(nodes.free_indices(factor))
    guards = any(indices & set(nodes.free_indices(argument)) for argument in _restricted(product))
    return functions.indicator(lower(factor.args[0], facts), guards)


def _restricted(node: Basic) -> Iterator[Expr]:
    """The compound arguments of logarithms, roots and reciprocals."""
    for part in node.atoms(sympy.Pow, sympy.log):
        if not (part.is_Pow and part.exp.is_Integer and part.exp > 0) and not isinstance(part.args[0], nodes.Entry):
            yield part.args[0]


def _lower_leaf(node: Basic) -> Poly:
    if isinstance(node, nodes.Index):
        return indexed("index", "", _slots([node]), Sign.POSITIVE)
    if node is sympy.E:
        return functions.exp(ONE)
    if node in (sympy.oo, -sympy.oo):
        return scale(functions.infinite_unless(ZERO), 1 if node > 0 else -1)
    if node is sympy.pi:
        return indexed("pi", "", (), Sign.POSITIVE)
    if node.is_Symbol and node == nodes.size(node.name):
        return size_of(node.name)
    if node.is_Float:
        return constant(Fraction(str(node)))
    raise TooLarge(f"{node} is not a real number that the normal form knows")


def _choices(node: Basic) -> Iterator[Expr]:
    """The arguments of a maximum, with inner maxima opened."""
    for argument in node.args:
        yield from _choices(argument) if isinstance(argument, nodes.Maximum | sympy.Max) else [argument]


def _lower_function(node: Basic, facts: Facts) -> Poly:
    if isinstance(node, nodes.Delta):
        return delta(*_slots(node.args))
    if isinstance(node, nodes.Opaque | nodes.Apply):
        node = node.as_apply() if isinstance(node, nodes.Opaque) else node
        arguments = [part.name if isinstance(part, Str) else _open(part, facts) for part in node.arguments]
        by = [(int(place), _slots(indices)) for place, *indices in node.by]
        return arrays.call(type(node).__name__, node.head.name, _slots(node.head.indices), arguments, by)
    if isinstance(node, nodes.Determinant):
        return arrays.determinant(_open(node.matrix, facts))
    if isinstance(node, nodes.Indicator):
        return functions.infinite_unless(lower(node.args[0], facts))
    if isinstance(node, nodes.Maximum | sympy.Max):
        return functions.maximum(lower(choice, facts) for choice in _choices(node))
    if isinstance(node, sympy.Min):
        return scale(functions.maximum(scale(lower(choice, facts), -1) for choice in node.args), -1)
    if isinstance(node, nodes.Greatest):
        body, condition, index = node.args
        return functions.greatest(lower(body, facts), lower(condition, facts), *_slots([index]))
    if isinstance(node, nodes.Holds):
        return functions.indicator(lower(node.args[0], facts), guards=False)
    if isinstance(node, nodes.Absolute | sympy.Abs):
        return absolute(lower(node.args[0], facts))
    if isinstance(node, sympy.exp):
        return functions.exp(lower(node.args[0], facts))
    if isinstance(node, sympy.log):
        return functions.log(lower(node.args[0], facts))
    if isinstance(node, sympy.tanh | sympy.sign):
        return functions.odd_function(type(node).__name__, lower(node.args[0], facts))
    raise TooLarge(f"the normal form has no rule for {type(node).__name__}")


def _lower_condition(node: nodes.Condition, facts: Facts) -> Poly:
    if isinstance(node, nodes.Compare):
        if node.has(nodes.Indicator, sympy.oo, -sympy.oo):
            raise TooLarge("what may be infinite cannot change sides")
        return functions.compare(subtract(lower(node.left, facts), lower(node.right, facts)), node.sign)
    if isinstance(node, nodes.Within):
        return arrays.within(_open(node.array, facts), node.cone.name, _slots(node.cone.indices))
    if isinstance(node, nodes.Exists | nodes.ForAll):
        kind = "exists" if isinstance(node, nodes.Exists) else "forall"
        return functions.quantified(kind, lower(node.args[0], facts), *_slots(node.args[1:]))
    parts = [lower(part, facts) for part in node.args]
    if isinstance(node, nodes.Implies):
        return functions.implies(*parts)
    return functions.connective("all" if isinstance(node, nodes.AllOf) else "any", parts)

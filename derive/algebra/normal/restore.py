"""From polynomials in atoms back to SymPy nodes."""

from functools import lru_cache

import sympy
from sympy import Add, Basic, Expr, Mul, Rational, Tuple
from sympy.core.symbol import Str

from derive.algebra import expr as nodes
from derive.algebra.build import differentiated, inverse_entry
from derive.algebra.normal.arrays import split_slots
from derive.algebra.normal.sums import MOST_INDICES
from derive.algebra.normal.terms import CACHED, CONDITIONS, FREE, Atom, Number, Product, Slot, Terms, free_in
from derive.algebra.substitute import rename


def prefix_for(terms: Terms) -> str:
    """A start for the names of bound indices that no free index has."""
    names = {label for product, _ in terms for _, label, _ in free_in(product)}
    prefix = "#b"
    while any(name.startswith(prefix) for name in names):
        prefix += "b"
    return prefix


def _index(slot: Slot, prefix: str) -> nodes.Index:
    level, label, size = slot
    return nodes.Index(label if level == FREE else f"{prefix}{level}.{label}", nodes.size(size))


@lru_cache(CACHED)
def restore(terms: Terms, prefix: str) -> Expr:
    return Add(*(Mul(Rational(number), *(_factor(*f, prefix) for f in product)) for product, number in terms))


def restore_condition(terms: Terms, prefix: str) -> nodes.Condition:
    if not terms:
        return nodes.AnyOf()
    ((product, _),) = terms
    return _node(product[0][0], prefix) if product else nodes.AllOf()


@lru_cache(CACHED)
def flatten(product: Product, prefix: str) -> tuple[tuple[nodes.Index, ...], tuple[Expr, ...]]:
    """The bound indices and the factors of a product, with its sums pulled to the front."""
    bound: list[nodes.Index] = []
    factors = []
    for part, exponent in product:
        if part.kind != "total" or exponent.denominator != 1 or not 0 < exponent <= MOST_INDICES:
            factors.append(_factor(part, exponent, prefix))
            continue
        ((body, _),) = part.args[0]
        for _ in range(int(exponent)):
            names = {
                _index(slot, prefix): nodes.Index(f"{prefix}0.{position}", nodes.size(slot[2]))
                for position, slot in enumerate(part.slots, len(bound))
            }
            bound.extend(names.values())
            factors.extend(rename(_factor(*factor, prefix), names) for factor in body)
    return tuple(bound), tuple(factors)


@lru_cache(CACHED)
def _factor(part: Atom, exponent: Number, prefix: str) -> Expr:
    node = _node(part, prefix)
    return (nodes.Holds(node) if part.kind in CONDITIONS else node) ** Rational(exponent)


def _node(part: Atom, prefix: str) -> Basic:
    indices = [_index(slot, prefix) for slot in part.slots]
    if part.kind == "compare":
        return nodes.Compare(restore(part.args[0], prefix), part.name, 0)
    if part.kind in _CONNECTIVES:
        return _CONNECTIVES[part.kind](*(restore_condition(terms, prefix) for terms in part.args), *indices)
    if part.kind == "greatest":
        return nodes.Greatest(restore(part.args[0], prefix), restore_condition(part.args[1], prefix), *indices)
    if part.kind == "infinite":
        return nodes.Indicator(restore_condition(part.args[0], prefix))
    if part.kind in ("inverse", "det", "call", "within"):
        return _of_arrays(part, [_node(array, prefix) for array in part.arrays], indices)
    args = [restore(terms, prefix) for terms in part.args]
    match part.kind:
        case "entry":
            return nodes.Entry(part.name, *indices)
        case "size":
            return nodes.size(part.name)
        case "prime":
            return sympy.Integer(part.name)
        case "pi":
            return sympy.pi
        case "index" | "group":
            return (indices or args)[0]
        case "odd":
            return getattr(sympy, part.name)(*args)
    return _FUNCTIONS[part.kind](*args, *indices)


def _of_arrays(part: Atom, arrays: list[nodes.Array], indices: list[nodes.Index]) -> Basic:
    if part.kind == "inverse":
        # The prover takes the inverse that has a name to be defined everywhere.
        return (inverse_entry if part.trait == "definite" else nodes.Inverted)(*arrays, *indices)
    if part.kind == "det":
        return nodes.Determinant(*arrays)
    if part.kind == "within":
        return nodes.Within(*arrays, nodes.Entry(part.name, *indices))
    held = (array if array.indices else array.body for array in arrays)
    arguments = Tuple(*(Str(name) if name else next(held) for name in part.name.arguments))
    own, derivatives = split_slots(part.name, indices)
    head, by = nodes.Entry(part.name.head, *own), Tuple(*(Tuple(place, *at) for place, at in derivatives))
    build = differentiated if part.name.kind == "Apply" else getattr(nodes, part.name.kind)
    return build(head, arguments, by)


_CONNECTIVES = {
    "all": nodes.AllOf,
    "any": nodes.AnyOf,
    "implies": nodes.Implies,
    "exists": nodes.Exists,
    "forall": nodes.ForAll,
}
_FUNCTIONS = {
    "total": nodes.Total,
    "array": nodes.Array,
    "delta": nodes.Delta,
    "absolute": nodes.Absolute,
    "maximum": nodes.Maximum,
    "exp": sympy.exp,
    "log": sympy.log,
    "power": sympy.Pow,
}

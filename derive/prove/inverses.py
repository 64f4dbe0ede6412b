"""An equation that holds an inverse, restated without it: M E = 0 shows that E = 0."""

from collections.abc import Iterator
from itertools import islice

from sympy import Add, Expr, Tuple
from sympy.utilities.iterables import uniq

from derive.algebra.derivative import derivative
from derive.algebra.expr import Entry, Index, Inverse, Inverted, Total, free_indices, names_in
from derive.algebra.normal import monomials, normal, vanishes
from derive.algebra.quantity import Quantities
from derive.algebra.substitute import apart, entry_of, rename
from derive.prove.logic import defined

DEPTH = 3
MOST_TERMS = 24  # in a product that is still worth working on


def multiplied_through(difference: Expr, quantities: Quantities, depth: int = DEPTH) -> Iterator[Expr]:
    """Expressions that vanish at all their indices only if the difference does."""
    difference = normal(difference, quantities)
    if depth and difference.has(Inverse, Inverted) and len(Add.make_args(difference)) <= 2 * MOST_TERMS:
        products = list(islice(uniq(_products(difference, quantities)), 2))
        for simpler in products or islice(_coefficients(difference, quantities), 2):
            if len(Add.make_args(simpler)) > MOST_TERMS:
                continue
            yield simpler
            yield from multiplied_through(simpler, quantities, depth - 1)


def _products(difference: Expr, quantities: Quantities) -> Iterator[Expr]:
    free = set(free_indices(difference))
    # A product mixes the entries, so each must be defined if one is.
    mixable = free.difference(free_indices(defined(difference)))
    factors = (factor for term in monomials(difference, quantities) for factor in term.factors)
    for inverse in uniq(factor for factor in factors if isinstance(factor, Inverse | Inverted)):
        for side, index in zip((1, -1), inverse.args[1:], strict=True):
            if index in mixable and set(free_indices(inverse.matrix)) <= free - {index}:
                (inner,) = apart([index], Tuple(difference))
                product = entry_of(inverse.matrix, *(index, inner)[::side]) * rename(difference, {index: inner})
                yield normal(Total(product, inner), quantities)


def _coefficients(difference: Expr, quantities: Quantities) -> Iterator[Expr]:
    """G, where the difference is vᵀG for a vector v: that brings an inverse to the front."""
    vectors = {entry.name: entry for entry in difference.atoms(Entry) if len(entry.indices) == 1}
    for name in sorted(vectors.keys() - names_in(defined(difference))):
        vector = Entry(name, *apart([Index("v", vectors[name].indices[0].size)], difference))
        slope = derivative(difference, vector, quantities)
        is_linear = name not in names_in(slope) and not free_indices(defined(slope))
        if is_linear and vanishes(difference - Total(vector * slope, *vector.indices), quantities):
            yield slope

"""What is true of any finite sum, told to an Abstraction that otherwise sees sums as unrelated numbers."""

from collections.abc import Iterable, Iterator
from itertools import combinations

from sympy import Add, Expr, Mul, Symbol, Tuple

from derive.algebra.expr import AnyOf, Compare, Delta, Entry, Index, Total, free_indices
from derive.algebra.normal import Monomial, monomials, normal
from derive.algebra.quantity import Quantities
from derive.algebra.substitute import rename
from derive.prove.abstraction import Abstraction
from derive.prove.logic import is_partial

MOST_VECTORS = 4


def as_single_sums(expr: Expr, quantities: Quantities) -> Iterator[tuple[Expr, Index]]:
    """For each range, the terms of the expression that are summed over it, gathered under one index."""
    terms = monomials(expr, quantities)
    for size in dict.fromkeys(index.size for term in terms for index in term.bound):
        index = Index("@each", size)
        yield Add(*(_summand(term, index, quantities) for term in terms)), index


def _summand(term: Monomial, index: Index, quantities: Quantities) -> Expr:
    product = term.coefficient * Mul(*term.factors)
    choices = [bound for bound in term.bound if bound.size == index.size]
    if not choices:
        return Total(product / index.size, *term.bound) if index.size in term.factors else Add()

    def interest(bound: Index) -> tuple[int, int]:
        """Hypotheses speak of unknowns, and cases arise from functions that are not products."""
        bases = [factor.as_base_exp()[0] for factor in term.factors if bound in free_indices(factor)]
        entries = [base for base in bases if isinstance(base, Entry)]
        unknowns = [entry for entry in entries if entry.name in quantities and quantities[entry.name].role != "data"]
        return len(bases) - len(entries), len(unknowns)

    chosen = max(choices, key=interest)
    return rename(Total(product, *(bound for bound in term.bound if bound != chosen)), {chosen: index})


def bound_by_extremes(abstraction: Abstraction, summand: Expr, index: Index, counted: bool) -> None:
    """A sum has a least and a greatest term. If no term is negative it is at least the greatest, and likewise."""
    total = Total(summand, index)
    least, greatest = (rename(summand, {index: abstraction.name(index.size)}) for _ in range(2))
    abstraction.assume(Compare(least, "<=", greatest))
    abstraction.assume(AnyOf(Compare(least, "<", 0), Compare(total, ">=", greatest)))
    abstraction.assume(AnyOf(Compare(greatest, ">", 0), Compare(total, "<=", least)))
    if counted:
        abstraction.assume(Compare(total, ">=", index.size * least))
        abstraction.assume(Compare(total, "<=", index.size * greatest))
    # At an index that occurs already, the normal form could cancel a quotient that is undefined.
    if not is_partial(summand):
        abstraction.assume(Compare(least, "<=", summand), index)
        abstraction.assume(Compare(summand, "<=", greatest), index)


def bound_inner_products(abstraction: Abstraction, sums: Iterable[Total]) -> None:
    """Squared lengths are nonnegative, and the Cauchy-Schwarz inequality holds, under any semidefinite metric."""
    spaces: dict[Expr, dict[Expr, None]] = {}
    for total in sums:
        for term in monomials(total, abstraction.quantities) if not is_partial(total) else ():
            for metric, vectors in _as_inner_products(term, abstraction.quantities):
                spaces.setdefault(metric, {}).update(dict.fromkeys(vectors))
    for metric, space in spaces.items():
        vectors = list(space)[:MOST_VECTORS]
        for u in vectors:
            abstraction.assume(Compare(_inner(u, u, metric), ">=", 0))
        for u, v in combinations(vectors, 2):
            first, second, mixed = _inner(u, u, metric), _inner(v, v, metric), _inner(u, v, metric)
            abstraction.assume(Compare(first + second, ">=", 2 * mixed))
            abstraction.assume(Compare(first + second, ">=", -2 * mixed))
            abstraction.assume(Compare(first * second, ">=", mixed**2))


def _axes(size: Symbol) -> tuple[Index, Index]:
    return Index("@row", size), Index("@column", size)


def _inner(u: Expr, v: Expr, metric: Expr) -> Expr:
    row, column = metric.args[-2:]
    return Total(u * metric * rename(v, {row: column}), row, column)


def _as_inner_products(term: Monomial, quantities: Quantities) -> Iterator[tuple[Expr, list[Expr]]]:
    """The ways to cut a connected sum into two vectors, at an index or at a semidefinite matrix."""
    factors = [part for f in term.factors for part in ([f.base] * 2 if f.is_Pow and f.exp == 2 else [f])]
    cuts: list[tuple[Expr, list[Expr], tuple[Index, ...]]]
    cuts = [(Delta(*_axes(index.size)), factors, (index,)) for index in term.bound]
    for position, matrix in enumerate(factors):
        if isinstance(matrix, Entry) and matrix.name in quantities and quantities[matrix.name].definite:
            family, ends = matrix.indices[:-2], matrix.indices[-2:]
            if set(family).isdisjoint(term.bound):
                metric = type(matrix)(matrix.name, *family, *_axes(ends[0].size))
                cuts.append((metric, factors[:position] + factors[position + 1 :], ends))
    for metric, rest, ends in cuts:
        inner = [index for index in term.bound if index not in ends]
        pieces = _pieces(rest, set(inner))
        own = [[index for index in free_indices(Tuple(*piece)) if index in term.bound] for piece in pieces]
        if len(pieces) == 2 and all(len(set(indices) & set(ends)) == 1 for indices in own):
            names = dict.fromkeys(ends, metric.args[-2])
            vectors = [
                Total(Mul(*p), *(i for i in indices if i in inner)) for p, indices in zip(pieces, own, strict=True)
            ]
            yield metric, [normal(rename(vector, names), quantities) for vector in vectors]


def _pieces(factors: list[Expr], links: set[Index]) -> list[list[Expr]]:
    pieces: list[list[Expr]] = []
    for factor in factors:
        own = links.intersection(free_indices(factor))
        joined = [piece for piece in pieces if own.intersection(free_indices(Tuple(*piece)))]
        pieces = [piece for piece in pieces if piece not in joined] + [[factor, *(f for p in joined for f in p)]]
    return pieces

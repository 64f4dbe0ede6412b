"""Square matrices of polynomials: their determinants, and when they are semidefinite."""

from collections.abc import Sequence
from itertools import combinations

from derive.algebra.evaluate_matrices import determinant
from derive.algebra.evaluate_numbers import Number
from derive.prove.setting import Unsupported
from derive.prove.system import (
    Formula,
    Polynomial,
    add,
    both,
    compare,
    constant,
    junction,
    multiply,
    relation,
    value_of,
)

LARGEST_EXPANDED = 3  # the order of a determinant with unknown entries

Table = Sequence[Sequence[Polynomial]]


def numbers_of(table: Table) -> list[list[Number]] | None:
    """Its entries, if all are known."""
    known = [[number for entry in row if (number := value_of(entry)) is not None] for row in table]
    return known if list(map(len, known)) == list(map(len, table)) else None


def expanded(table: Table) -> Polynomial:
    """The determinant."""
    if (known := numbers_of(table)) is not None:
        return constant(determinant(known))
    if len(table) > LARGEST_EXPANDED:
        raise Unsupported("a determinant is too large to expand")
    minors = (expanded([[*row[:place], *row[place + 1 :]] for row in table[1:]]) for place in range(len(table)))
    signed = (multiply(entry, constant((-1) ** place)) for place, entry in enumerate(table[0]))
    return add(*map(multiply, signed, minors))


def by_minors(table: Table, strictly: bool, outcome: bool) -> Formula:
    """That a symmetric matrix is semidefinite, or definite, or is not."""
    order = range(len(table))
    subsets = (subset for length in order for subset in combinations(order, length + 1))
    chosen = (subset for subset in subsets if not strictly or subset[-1] < len(subset))
    sign = (">" if strictly else ">=") if outcome else ("<=" if strictly else "<")
    minors = (expanded([[table[row][column] for column in subset] for row in subset]) for subset in chosen)
    return junction(outcome, (relation(minor, sign) for minor in minors))


def has_spectrum(table: Table, weights: Sequence[Polynomial]) -> Formula:
    """That it is Σ weight vvᵀ over one fixed orthogonal basis. That is linear, and keeps complementarity simple."""
    order = range(len(table))
    # Each vector is orthogonal to those before it: (1, 1, 1), (1, -1, 0), (1, 1, -2).
    basis = [[1 if k == 0 or row < k else -k * (row == k) for row in order] for k in order]

    def entry(row: int, column: int) -> Polynomial:
        return add(*(multiply(weight, constant(v[row] * v[column])) for weight, v in zip(weights, basis, strict=True)))

    return both(*(compare(table[row][column], "=", entry(row, column)) for row in order for column in order[row:]))

"""Conditions at fixed sizes, written out entry by entry."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple

from sympy import Basic, Expr, Symbol, exp, log

from derive.algebra.build import semidefinite
from derive.algebra.effort import spend
from derive.algebra.evaluate import Number, extent
from derive.algebra.evaluate_matrices import inverse
from derive.algebra.expr import (
    DEFINITE,
    Apply,
    Array,
    Compare,
    Condition,
    Delta,
    Determinant,
    Entry,
    ForAll,
    Greatest,
    Index,
    Inverse,
    Inverted,
    Opaque,
    Total,
    Within,
    free_indices,
)
from derive.algebra.instances import coordinates, instance_of
from derive.algebra.quantity import Quantities, Quantity
from derive.prove.encode import Encoder
from derive.prove.ground_matrices import LARGEST_EXPANDED, Table, by_minors, expanded, has_spectrum, numbers_of
from derive.prove.logic import taken
from derive.prove.points import Place, Point, array, entry_at, places, shape_of, stored_at
from derive.prove.setting import Unsupported
from derive.prove.system import (
    Formula,
    Polynomial,
    add,
    both,
    compare,
    constant,
    either,
    junction,
    multiply,
    relation,
    value_of,
)

MOST_STEPS = 20_000

_free = lru_cache(maxsize=4096)(free_indices)


class Cell(NamedTuple):
    name: str
    place: Place


class Weight(NamedTuple):
    """An unknown from which a member of a cone is built."""

    membership: Hashable
    place: int


class Ground(Encoder):
    """Arrays without a known value become unknowns, one for each entry.

    Its solutions are only proposals, so it may leave some out: it takes every inverse to exist, for one.
    """

    def __init__(self, arrays: Quantities, sizes: dict[str, int], known: Mapping[str, Any]) -> None:
        super().__init__()
        self._arrays, self._sizes, self._known = arrays, sizes, known
        self._at: dict[Index, int] = {}
        self._sums: dict[Hashable, Polynomial] = {}
        self._inverses: dict[Hashable, Table] = {}
        self._steps = 0
        for name, quantity in arrays.items():
            if name not in known:
                for place in places(shape_of(quantity, sizes)):
                    self._declared(self._cell(name, place), quantity)
                if quantity.definite:
                    self._require_definite(quantity)

    def point(self, solution: Sequence[Number]) -> Point:
        def values(name: str) -> Any:
            def entry(place: Place) -> Number:
                number = solution[self.system.unknowns[self._cell(name, place)]]
                return Fraction(number) if isinstance(number, int) else number

            return self._known[name] if name in self._known else array(shape_of(self._arrays[name], self._sizes), entry)

        return Point(self._sizes, {name: values(name) for name in self._arrays})

    def _cell(self, name: str, place: Place) -> Cell:
        return Cell(name, stored_at(self._arrays[name], place))

    def _key(self, node: Basic) -> Hashable:
        return node, *(self._at[index] for index in _free(node))

    def _over(self, indices: Sequence[Index]) -> Iterator[None]:
        outer = self._at
        try:
            for place in places(tuple(extent(index.size, self._sizes) for index in indices)):
                spend(1)
                self._steps += 1
                if self._steps > MOST_STEPS:
                    raise Unsupported("it is too long to write out")
                self._at = outer | dict(zip(indices, place, strict=True))
                yield
        finally:
            self._at = outer

    def _quantified(self, condition: Condition) -> Formula:
        cases = [self.formula(condition.args[0]) for _ in self._over(condition.args[1:])]
        return junction(isinstance(condition, ForAll), cases)

    def _other(self, node: Basic) -> Polynomial:
        if isinstance(node, Inverse | Inverted):
            return self._inverse(node.matrix)[self._at[node.args[1]]][self._at[node.args[2]]]
        if isinstance(node, Entry):
            return self._entry(node)
        if isinstance(node, Opaque | Apply):
            shapes = {name: quantity.axes for name, quantity in self._arrays.items()}
            return self.term(instance_of(node.as_apply() if isinstance(node, Opaque) else node, shapes).formula)
        if isinstance(node, Determinant):
            return expanded(self._table(node.matrix))
        if node.is_Pow:
            return self._transcendental(exp(node.exp * log(node.base, evaluate=False), evaluate=False))
        if isinstance(node, Total):
            key = self._key(node)
            if key not in self._sums:
                self._sums[key] = add(*[self.term(node.body) for _ in self._over(node.indices)])
            return self._sums[key]
        if isinstance(node, Greatest):
            return self._greatest(node)
        if isinstance(node, Delta):
            return constant(int(self._at[node.args[0]] == self._at[node.args[1]]))
        if isinstance(node, Index | Symbol):
            return constant(self._at[node] + 1 if isinstance(node, Index) else extent(node, self._sizes))
        raise Unsupported(f"{node} cannot be written out")

    def _difference(self, comparison: Compare) -> Polynomial:
        if isinstance(comparison.left, Determinant) and comparison == Compare(comparison.left, "!=", 0):
            self._inverse(comparison.left.matrix)
            return constant(1)
        return super()._difference(comparison)

    def _power(self, node: Expr) -> Polynomial:
        exponent = value_of(self.term(node.exp))
        if not node.exp.is_Rational and not (isinstance(exponent, int | Fraction) and exponent.denominator == 1):
            self.require(relation(self.term(node.base), ">"))
        return super()._power(node)

    def _entry(self, node: Entry) -> Polynomial:
        place = tuple(self._at[index] for index in node.indices)
        if node.name in self._known:
            number = entry_at(self._known[node.name], place)
            return constant(number.numerator if isinstance(number, Fraction) and number.denominator == 1 else number)
        return self.system.unknown(self._cell(node.name, place))

    def _table(self, matrix: Array) -> Table:
        rows, columns = matrix.indices[:1], matrix.indices[1:]
        table = [[self.term(matrix.body) for _ in self._over(columns)] for _ in self._over(rows)]
        if len(table) != len(table[0]):
            raise Unsupported("a matrix is not square")
        return table

    def _inverse(self, matrix: Array) -> Table:
        # The same matrix may be spelt in several ways, so it is known by its entries.
        table = self._table(matrix)
        key = tuple(frozenset(entry.items()) for row in table for entry in row)
        if key not in self._inverses:
            order = range(len(table))
            if (known := numbers_of(table)) is not None:
                self._inverses[key] = [list(map(constant, row)) for row in inverse(known)]
            else:
                self._inverses[key] = new = [[self.system.unknown((key, r, c)) for c in order] for r in order]
                for row, column in places((len(table),) * 2):
                    product = add(*(multiply(table[row][k], new[k][column]) for k in order))
                    self.require(compare(product, "=", constant(int(row == column))))
        return self._inverses[key]

    def _require_definite(self, quantity: Quantity) -> None:
        indices = [Index(f"@{place}", axis) for place, axis in enumerate(quantity.axes)]
        matrix = Array(Entry(quantity.name, *indices), *indices[-2:])
        membership = semidefinite(matrix, strictly=quantity.definite == "positive")
        self.require(*[self._membership(membership, True) for _ in self._over(indices[:-2])])

    def _weights(self, membership: Within, count: int) -> tuple[list[Polynomial], Formula]:
        """Nonnegative unknowns. Zero is a case of its own, since complementarity needs it and guesses miss it."""
        weights = [self.system.unknown(Weight(self._key(membership), place)) for place in range(count)]
        signs = (">",) if membership.cone == DEFINITE else ("=", ">")
        return weights, both(*(either(*(relation(weight, sign) for sign in signs)) for weight in weights))

    def _membership(self, membership: Within, outcome: bool) -> Formula:
        if not membership.is_matrix_inequality:
            image, _ = coordinates(membership)
            values = [self.term(image.body) for _ in self._over(image.indices)]
            if not outcome or numbers_of([values]) is not None:
                return junction(outcome, (relation(value, ">=" if outcome else "<") for value in values))
            weights, signs = self._weights(membership, len(values))
            return both(signs, *(compare(value, "=", weight) for value, weight in zip(values, weights, strict=True)))
        table, strictly = self._table(membership.array), membership.cone == DEFINITE
        if not outcome or numbers_of(table) is not None:
            return by_minors(table, strictly, outcome)
        weights, signs = self._weights(membership, len(table))
        general = 1 < len(table) <= LARGEST_EXPANDED and by_minors(table, strictly, True)
        return either(both(signs, has_spectrum(table, weights)), general)

    def _greatest(self, node: Greatest) -> Polynomial:
        value, new = self._named(self._key(node))
        if new:
            body, condition, index = node.args
            cases = [
                (self.term(body), self.formula(taken(condition, True)), self.formula(taken(condition, False)))
                for _ in self._over([index])
            ]
            self.require(*(either(out, compare(value, ">=", term)) for term, _, out in cases))
            attained = [both(among, compare(value, "=", term)) for term, among, _ in cases]
            self.require(either(*attained, both(*(out for _, _, out in cases))))
        return value

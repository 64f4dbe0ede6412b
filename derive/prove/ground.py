"""Conditions at fixed sizes, written out entry by entry."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple

from sympy import Basic, Symbol

from derive.algebra.evaluate import Number, array_of, extent, inverse
from derive.algebra.expr import (
    Condition,
    Delta,
    Entry,
    ForAll,
    Greatest,
    Index,
    Inverse,
    Opaque,
    Total,
    free_indices,
)
from derive.algebra.quantity import Quantities
from derive.prove.encode import Encoder
from derive.prove.logic import taken
from derive.prove.points import Place, Point, array, entry_at, is_symmetric, places, shape_of
from derive.prove.setting import Unsupported
from derive.prove.system import Formula, Polynomial, add, both, compare, constant, either, junction

MOST_STEPS = 20_000

_free = lru_cache(maxsize=4096)(free_indices)


class Cell(NamedTuple):
    name: str
    place: Place


class Ground(Encoder):
    """Arrays without a known value become unknowns, one for each entry."""

    def __init__(self, arrays: Quantities, sizes: dict[str, int], known: Mapping[str, Any]) -> None:
        super().__init__()
        self._arrays, self._sizes, self._known = arrays, sizes, known
        self._at: dict[Index, int] = {}
        self._sums: dict[Hashable, Polynomial] = {}
        self._steps = 0
        for name, quantity in arrays.items():
            if name not in known:
                for place in places(shape_of(quantity, sizes)):
                    self._declared(self._cell(name, place), quantity)

    def point(self, solution: Sequence[Number]) -> Point:
        def values(name: str) -> Any:
            def entry(place: Place) -> Number:
                number = solution[self.system.unknowns[self._cell(name, place)]]
                return Fraction(number) if isinstance(number, int) else number

            return self._known[name] if name in self._known else array(shape_of(self._arrays[name], self._sizes), entry)

        return Point(self._sizes, {name: values(name) for name in self._arrays})

    def _cell(self, name: str, place: Place) -> Cell:
        return Cell(name, tuple(sorted(place)) if is_symmetric(self._arrays[name]) else place)

    def _key(self, node: Basic) -> Hashable:
        return node, *(self._at[index] for index in _free(node))

    def _over(self, indices: Sequence[Index]) -> Iterator[None]:
        outer = self._at
        try:
            for place in places(tuple(extent(index.size, self._sizes) for index in indices)):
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
        if isinstance(node, Entry | Opaque):
            return self._entry(node)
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

    def _entry(self, node: Entry | Opaque) -> Polynomial:
        name, indices = array_of(node)
        place = tuple(self._at[index] for index in indices)
        if name in self._known:
            number = entry_at(inverse(self._known[name]) if isinstance(node, Inverse) else self._known[name], place)
            return constant(number.numerator if isinstance(number, Fraction) and number.denominator == 1 else number)
        if isinstance(node, Inverse):
            raise Unsupported("the inverse of an unknown matrix")
        return self.system.unknown(self._cell(name, place))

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

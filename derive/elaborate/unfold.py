"""Writes out what has fixed places: axes of a known length entirely, and others up to the last place named."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import product

from sympy import Add, Basic, Integer, S, Symbol

from derive.algebra.expr import (
    AllOf,
    AnyOf,
    Compare,
    Condition,
    Delta,
    Entry,
    Exists,
    ForAll,
    Greatest,
    Holds,
    Index,
    Maximum,
    Opaque,
    Total,
    bound_by,
    free_indices,
    size,
)
from derive.algebra.quantity import Quantities, Quantity
from derive.elaborate.tensor import Unlowerable, is_position

_MOST_PLACES = 12
_MOST_WORK = 8000
Place = int | Index  # a fixed place from 1, or an index that runs over the rest of its axis


def has_positions(node: Basic) -> bool:
    return any(map(is_position, node.atoms(Index)))


class Unfolding:
    """The entry x[1] becomes the number x_1, and the rest of x an array of its own."""

    def __init__(self, nodes: Iterable[Basic], quantities: Quantities, lengths: Mapping[str, int]) -> None:
        indices = {index for node in nodes for index in node.atoms(Index)}
        self._known, self._work = quantities, 0
        self._whole = {i.size.name: int(i.size.name) for i in indices if i.size.name.isdigit()} | dict(lengths)
        self._fixed = dict(self._whole)
        for index in filter(is_position, indices):
            self._fixed[index.size.name] = max(self._fixed.get(index.size.name, 0), int(index.name))
        if any(count > min(_MOST_PLACES, self._whole.get(name, count)) for name, count in self._fixed.items()):
            raise Unlowerable("it names a place past the end of an axis, or too many places")
        self.quantities: dict[str, Quantity] = dict(quantities)

    def conditions(self, condition: Condition) -> list[Condition]:
        """The condition at each value of its free indices."""
        indices = [index for index in free_indices(condition) if not is_position(index)]
        return [self._visit(condition, at) for at in self._over(indices, {})]

    def value(self, node: Basic) -> Basic:
        return self._visit(node, {})

    def _over(self, indices: Iterable[Index], at: Mapping[Index, Place]) -> list[dict[Index, Place]]:
        indices = list(indices)
        return [{**at, **dict(zip(indices, places, strict=True))} for places in product(*map(self._places, indices))]

    def _places(self, index: Index) -> list[Place]:
        name = index.size.name
        if name not in self._fixed:
            return [index]
        return [
            *range(1, self._fixed[name] + 1),
            *([] if name in self._whole else [Index(index.name, self._rest(name))]),
        ]

    def _rest(self, name: str) -> Symbol:
        return size(f"{name}-{self._fixed[name]}")

    def _place(self, index: Index, at: Mapping[Index, Place]) -> Place:
        return int(index.name) if is_position(index) else at.get(index, index)

    def _visit(self, node: Basic, at: Mapping[Index, Place]) -> Basic:
        self._work += 1
        if self._work > _MOST_WORK:
            raise Unlowerable("it is too long when written out entry by entry")
        if isinstance(node, Index):
            place = self._place(node, at)
            return Integer(place) if isinstance(place, int) else place + self._fixed.get(node.size.name, 0)
        if isinstance(node, Symbol) and node.name in self._fixed:
            return Integer(self._fixed[node.name]) + (0 if node.name in self._whole else self._rest(node.name))
        if isinstance(node, Symbol) and node.name.isdigit():
            return Integer(node.name)
        if type(node) is Entry:
            return self._entry(node, [self._place(index, at) for index in node.indices])
        if isinstance(node, Delta):
            left, right = (self._place(index, at) for index in node.args)
            return Delta(left, right) if isinstance(left, Index) and isinstance(right, Index) else S(int(left == right))
        if any(index.size.name in self._fixed for index in (*bound_by(node), *getattr(node, "indices", ()))):
            return self._binder(node, at)
        inner = {index: place for index, place in at.items() if index not in bound_by(node)}
        if isinstance(node, Opaque) and set(map(str, node.args[1])) & self._split_names():
            raise Unlowerable("it takes entries of the argument of an unspecified function")
        return _settled(node.func(*(self._visit(part, inner) for part in node.args))) if node.args else node

    def _split_names(self) -> set[str]:
        return {q.name for q in self._known.values() if any(axis.name in self._fixed for axis in q.axes)}

    def _binder(self, node: Basic, at: Mapping[Index, Place]) -> Basic:
        cases = [
            (inner, [p for i in bound_by(node) if isinstance(p := inner[i], Index)])
            for inner in self._over(bound_by(node), at)
        ]
        if isinstance(node, Total):
            terms = ((self._visit(node.body, inner), running) for inner, running in cases)
            return Add(*(Total(term, *running) for term, running in terms if term != 0))
        if isinstance(node, Exists | ForAll):
            parts = [(self._visit(node.args[0], inner), running) for inner, running in cases]
            return (AnyOf if isinstance(node, Exists) else AllOf)(*(type(node)(p, *r) if r else p for p, r in parts))
        if isinstance(node, Greatest) and node.args[1] == AllOf() and not any(running for _, running in cases):
            return Maximum(*(self._visit(node.args[0], inner) for inner, _ in cases))
        raise Unlowerable("it names fixed places in an array that it also takes whole")

    def _entry(self, node: Entry, places: list[Place]) -> Entry:
        if not any(index.size.name in self._fixed for index in node.indices):
            return Entry(node.name, *(place for place in places if isinstance(place, Index)))
        old = self._known.get(node.name, Quantity(node.name))
        if old.definite and any(index.size.name not in self._whole for index in node.indices):
            raise Unlowerable("it names fixed places in a definite matrix")
        if old.symmetric:
            places = sorted(places, key=lambda place: place if isinstance(place, int) else _MOST_PLACES + 1)
        marks = [str(p) if isinstance(p, int) else "*" for p in places]
        while marks and marks[-1] == "*" and any(isinstance(place, int) for place in places):
            marks.pop()
        running = [place for place in places if isinstance(place, Index)]
        name = "_".join([node.name, *marks]) if len(running) < len(places) else f"{node.name}_rest"
        spelt = f"{{{old.latex or node.name}}}" + (
            f"_{{{','.join(m for m in marks if m != '*')}}}" if len(running) < len(places) else ""
        )
        shown = sum(isinstance(place, Index) for place in places[: old.shown])
        axes = tuple(index.size for index in running)
        self.quantities.setdefault(
            name,
            replace(
                old,
                name=name,
                axes=axes,
                latex=spelt,
                shown=shown,
                definite="",
                symmetric=old.symmetric and len(axes) == 2,
            ),
        )
        return Entry(name, *running)


def _settled(node: Basic) -> Basic:
    """A restriction on places, decided where they are known."""
    if not isinstance(node, Holds):
        return node
    kept = []
    for part in node.args[0].args if isinstance(node.args[0], AllOf) else node.args:
        truth = _truth(part) if isinstance(part, Compare) and not part.has(Entry) else None
        if truth is False:
            return S.Zero
        kept += [part] * (truth is None)
    return Holds(AllOf(*kept)) if kept else S.One


def _truth(comparison: Compare) -> bool | None:
    gap = comparison.left - comparison.right
    gap = gap.xreplace({index: 1 + Symbol(index.name, integer=True, nonnegative=True) for index in gap.atoms(Index)})
    known = {"=": gap.is_zero, "!=": gap.is_nonzero, "<": gap.is_negative, ">": gap.is_positive}
    return (known | {"<=": gap.is_nonpositive, ">=": gap.is_nonnegative})[comparison.sign]

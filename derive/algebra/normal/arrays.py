"""Atoms that take a whole array: inverses, determinants, unspecified functions and membership of a cone."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import NamedTuple

from derive.algebra.normal.functions import bind, symbolic_power
from derive.algebra.normal.ring import content, multiply, multiply_all, power, rebuilds, rename
from derive.algebra.normal.sums import delta, entries, linked, opened, size_of, total, unused
from derive.algebra.normal.terms import (
    CONDITIONS,
    ONE,
    ZERO,
    Atom,
    Poly,
    Renaming,
    Sign,
    Slot,
    Terms,
    TooLarge,
    add,
    atom,
    free_in,
    freeze,
    leading,
    leading_size,
    lone,
    ordered,
    scale,
    single,
)

_NEVER_DIVIDED = {"absolute", "prime", "delta", "infinite", *CONDITIONS}


class Open(NamedTuple):
    """An array whose indices are not yet bound. A scalar has none."""

    body: Poly
    slots: tuple[Slot, ...]

    def closed(self) -> Atom:
        return bind("array", self.slots, self.body)

    def transposed(self) -> "Open":
        return Open(self.body, self.slots[::-1])

    def free(self) -> frozenset[Slot]:
        return frozenset(self.slots).union(*map(free_in, self.body))


def _holding(*arrays: Atom) -> tuple[Terms, ...]:
    return tuple(freeze(single(array)) for array in arrays)


def _reopened(part: Atom, renaming: Renaming) -> tuple[list[Open], tuple[Slot, ...]]:
    """The arrays and the indices of an atom, renamed."""
    arrays = [opened(array, tuple(pair for pair in renaming if pair[0] in array.free)) for array in part.arrays]
    return [Open(body, slots) for slots, (body,) in arrays], tuple(dict(renaming).get(s, s) for s in part.slots)


def _factored(array: Open, movable: Callable[[Atom], bool], signed: bool) -> tuple[Poly, Atom]:
    """A scalar, and the array that it multiplies."""
    common, rest = content(
        array.body, lambda part: part.kind not in _NEVER_DIVIDED and part.free.isdisjoint(array.slots) and movable(part)
    )
    # Which term leads is settled only once the indices have their names.
    named = dict(Open(rest, array.slots).closed().args[0])
    lead = leading(named) if signed and named else leading_size(named)
    return {common: lead}, Open(scale(rest, 1 / Fraction(lead)), array.slots).closed()


def _is_positive(part: Atom) -> bool:
    return part.sign == Sign.POSITIVE


def _is_definite(array: Atom) -> bool:
    entry = lone(dict(array.args[0]))
    return entry is not None and entry.trait == "definite" and set(entry.slots[-2:]) == set(array.slots)


def _square(matrix: Open) -> str:
    """The name of its order."""
    if len(matrix.slots) != 2 or matrix.slots[0][2] != matrix.slots[1][2] or len(set(matrix.slots)) < 2:
        raise TooLarge("a matrix is not square")
    return matrix.slots[0][2]


def _inverted(matrix: Open) -> Open | None:
    """The matrix that it is the inverse of."""
    entry = lone(matrix.body)
    if entry is None or entry.kind != "inverse" or set(entry.slots) != set(matrix.slots):
        return None
    (inner,) = entry.arrays
    return Open(entries(inner, entry.slots), matrix.slots) if inner.free.isdisjoint(matrix.slots) else None


def _as_product(matrix: Open) -> tuple[Open, Open] | None:
    """Two square matrices whose product it is."""
    whole = lone(matrix.body)
    if whole is None or whole.kind != "total":
        return None
    (row, column), (bound, (body,)) = matrix.slots, opened(whole, ())
    if len(body) != 1:
        return None
    ((product, number),) = body.items()
    for cut in (slot for slot in bound if slot[2] == row[2]):
        inner = frozenset(bound) - {cut}
        left = linked(product, row, inner)
        right = tuple(factor for factor in product if factor not in left)
        if column in free_in(right) - free_in(left):
            first, second = (total({side: 1}, inner & free_in(side)) for side in (left, right))
            return Open(scale(first, number), (row, cut)), Open(second, (cut, column))
    return None


def _unscaled(array: Atom, *taken: Slot) -> Open:
    slots = unused(array.slots, (*array.free, *taken))
    return Open(entries(array, slots), slots)


def inverse(matrix: Open, row: Slot, column: Slot) -> Poly:
    _square(matrix)
    (factor, array), (twin_factor, twin) = (_factored(m, lambda _: True, True) for m in (matrix, matrix.transposed()))
    if twin.key < array.key:
        factor, array, row, column = twin_factor, twin, column, row
    plain, reciprocal = _unscaled(array, row, column), power(factor, -1)
    first, second = plain.slots
    identity = next(iter(delta(first, second)))[0]
    if all(identity in product for product in plain.body):
        diagonal = rename(plain.body.items(), ((first, row), (second, row)))
        return multiply_all([reciprocal, delta(row, column), power(diagonal, -1)])
    if original := _inverted(plain):
        return multiply(reciprocal, rename(original.body.items(), ((first, row), (second, column))))
    if pair := _as_product(plain):
        (middle,) = unused((row,), {row, column} | pair[0].free() | pair[1].free())
        chain = multiply(inverse(pair[1], row, middle), inverse(pair[0], middle, column))
        return multiply(reciprocal, total(chain, frozenset([middle])))
    trait = "definite" if _is_definite(array) else "symmetric" if _is_symmetric(plain) else ""
    slots = ordered((row, column), trait)
    return multiply(reciprocal, single(atom("inverse", slots=slots, args=_holding(array), trait=trait)))


def _is_symmetric(matrix: Open) -> bool:
    return matrix.closed() is matrix.transposed().closed()


def determinant(matrix: Open) -> Poly:
    order = size_of(_square(matrix))
    options = (_factored(m, _is_positive, False) for m in (matrix, matrix.transposed()))
    factor, array = min(options, key=lambda option: option[1].key)
    plain = _unscaled(array)
    if not plain.body or plain.body == delta(*plain.slots):
        value = ONE if plain.body else ZERO
    elif original := _inverted(plain):
        value = power(determinant(original), -1)
    elif pair := _as_product(plain):
        value = multiply_all(map(determinant, pair))
    else:
        value = single(atom("det", args=_holding(array), sign=Sign.POSITIVE if _is_definite(array) else Sign.UNKNOWN))
    return multiply(symbolic_power(factor, order), value)


class Call(NamedTuple):
    """What an unspecified function's atom is named by. Its slots are those of the head, then of each derivative."""

    kind: str  # the name of its node's class
    head: str
    arguments: tuple[str, ...]  # the name of each whole array, and "" where the atom holds the argument
    by: tuple[tuple[int, int], ...]  # for each derivative, the argument's position and its number of indices


Derivative = tuple[int, tuple[Slot, ...]]


def _whole_name(array: Open) -> str:
    entry = lone(array.body)
    is_whole = entry is not None and entry.kind == "entry" and entry.slots == ordered(array.slots, entry.trait)
    return entry.name if entry is not None and is_whole else ""


def call(kind: str, head: str, slots: tuple[Slot, ...], arguments: Sequence[Open | str], by: list[Derivative]) -> Poly:
    """Derivatives may be taken in any order. A norm is even and positively homogeneous."""
    names = [a if isinstance(a, str) else _whole_name(a) if kind == "Apply" else "" for a in arguments]
    held = [a for a, name in zip(arguments, names, strict=True) if isinstance(a, Open) and not name]
    factor, arrays, sign = ONE, [array.closed() for array in held], Sign.UNKNOWN
    if kind in ("Norm", "DualNorm") and not by:
        if not held[0].body:
            return ZERO
        factor, arrays[0] = _factored(held[0], lambda part: bool(part.sign), True)
        factor, sign = scale(factor, 1 if leading(factor) > 0 else -1), Sign.NONNEGATIVE
    by = sorted(by)
    name = Call(kind, head, tuple(names), tuple((place, len(own)) for place, own in by))
    slots += tuple(slot for _, own in by for slot in own)
    return multiply(factor, single(atom("call", name, slots, _holding(*arrays), sign)))


def split_slots(name: Call, slots: Sequence) -> tuple[tuple, list[tuple[int, tuple]]]:
    """Those of the head, and the derivatives."""
    start = cut = len(slots) - sum(count for _, count in name.by)
    by = []
    for place, count in name.by:
        by.append((place, tuple(slots[start : start + count])))
        start += count
    return tuple(slots[:cut]), by


def within(array: Open, cone: str, slots: tuple[Slot, ...]) -> Poly:
    """A matrix is semidefinite or not only where it equals its symmetric part."""
    if cone in ("⪰", "≻"):
        _square(array)
        mirrored = rename(array.body.items(), tuple(zip(array.slots, array.slots[::-1], strict=True)))
        array = Open(add(array.body, mirrored), array.slots)
    if not array.body:
        return ZERO if cone == "≻" else ONE
    return single(atom("within", cone, slots, _holding(_factored(array, _is_positive, False)[1]), Sign.NONNEGATIVE))


@rebuilds("inverse", "det", "call", "within")
def _rebuild(part: Atom, renaming: Renaming) -> Poly:
    if part.kind == "inverse" and part.arrays[0].free.isdisjoint(dict(renaming)):
        slots = ordered(tuple(dict(renaming).get(slot, slot) for slot in part.slots), part.trait)
        return single(atom("inverse", slots=slots, args=part.args, trait=part.trait))
    arrays, slots = _reopened(part, renaming)
    if part.kind == "call":
        held, (head, by) = iter(arrays), split_slots(part.name, slots)
        return call(part.name.kind, part.name.head, head, [name or next(held) for name in part.name.arguments], by)
    if part.kind == "within":
        return within(arrays[0], part.name, slots)
    return inverse(arrays[0], *slots) if part.kind == "inverse" else determinant(arrays[0])

"""Summation over indices: contraction, connected components, and the least relabelling of each."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain, groupby, permutations
from itertools import product as choices
from math import factorial, prod
from typing import Any

from derive.algebra.normal.ring import multiply, multiply_all, power, rebuilds, rename, rename_product
from derive.algebra.normal.terms import (
    BINDERS,
    CACHED,
    ONE,
    OPENED,
    SYMMETRIC,
    ZERO,
    Atom,
    Poly,
    Product,
    Renaming,
    Sign,
    Slot,
    TooLarge,
    atom,
    combine,
    constant,
    free_in,
    freeze,
    ordered,
    product_key,
    product_sign,
    scale,
    single,
    subtract,
    terms_key,
)

MOST_LABELLINGS = 720
MOST_INDICES = 16


def size_of(name: str) -> Poly:
    return constant(int(name)) if name.isdecimal() else single(atom("size", name, sign=Sign.POSITIVE))


def delta(first: Slot, second: Slot) -> Poly:
    if first == second:
        return ONE
    return single(atom("delta", slots=tuple(sorted((first, second))), sign=Sign.NONNEGATIVE))


def indexed(kind: str, name: Any, slots: tuple[Slot, ...], sign: Sign = Sign.UNKNOWN, trait: str = "") -> Poly:
    return single(atom(kind, name, ordered(slots, trait), (), sign, trait))


@rebuilds("entry", "index", "delta")
def _rebuild_indexed(part: Atom, renaming: Renaming) -> Poly:
    new = dict(renaming)
    slots = tuple(new.get(slot, slot) for slot in part.slots)
    return delta(*slots) if part.kind == "delta" else indexed(part.kind, part.name, slots, part.sign, part.trait)


def unused(slots: tuple[Slot, ...], taken: Iterable[Slot]) -> tuple[Slot, ...]:
    """Stand-ins for bound indices that differ from all that are taken."""
    start = 1 + max((label for level, label, _ in taken if level == OPENED), default=-1)
    return tuple((OPENED, start + offset, slot[2]) for offset, slot in enumerate(slots))


def opened(binder: Atom, renaming: Renaming) -> tuple[tuple[Slot, ...], list[Poly]]:
    """Its bound indices and its arguments, renamed without capture."""
    slots = unused(binder.slots, chain(binder.free, (new for _, new in renaming)))
    both = renaming + tuple(zip(binder.slots, slots, strict=True))
    return slots, [rename(argument, both) for argument in binder.args]


def entries(array: Atom, slots: tuple[Slot, ...]) -> Poly:
    """The entry of an array at these indices."""
    return rename(array.args[0], tuple(zip(array.slots, slots, strict=True)))


def linked(product: Product, start: Slot, through: frozenset[Slot]) -> Product:
    """The factors that have the index, and those that a path through the other indices joins to them."""
    reached = frozenset([start])
    while True:
        found = tuple(factor for factor in product if factor[0].free & reached)
        if (wider := reached | (free_in(found) & through)) == reached:
            return found
        reached = wider


def canonical(slots: Iterable[Slot], parts: list[Atom]) -> tuple[Slot, ...]:
    """The names that these indices take when they are bound over the atoms."""
    slots = tuple(slots)
    level = 1 + max((part.height for part in parts), default=0)
    taken = {slot[0] for part in parts for slot in part.free if slot not in slots}
    while level in taken:
        level += 1
    return tuple((level, position, slot[2]) for position, slot in enumerate(slots))


@rebuilds("total")
def _rebuild_total(part: Atom, renaming: Renaming) -> Poly:
    slots, (body,) = opened(part, renaming)
    return total(body, frozenset(slots))


def total(poly: Poly, bound: frozenset[Slot]) -> Poly:
    return combine((_total(product, bound), number) for product, number in poly.items()) if bound else poly


@lru_cache(CACHED)
def _total(product: Product, bound: frozenset[Slot]) -> Poly:
    if len(bound) > MOST_INDICES:
        raise TooLarge(f"a term is summed over more than {MOST_INDICES} indices")
    simpler = _contract_delta(product, bound) or _merge_inner(product, bound) or _contract_inverse(product, bound)
    if simpler:
        return total(*simpler)
    pieces = [size_of(slot[2]) for slot in sorted(bound - free_in(product))]
    pieces.append({tuple(factor for factor in product if not factor[0].free & bound): 1})
    pieces.extend(_close(component, bound & free_in(component)) for component in _components(product, bound))
    return multiply_all(pieces)


Simpler = tuple[Poly, frozenset[Slot]] | None


def _contract_delta(product: Product, bound: frozenset[Slot]) -> Simpler:
    for part, exponent in product:
        if part.kind == "delta" and exponent > 0 and part.slots[0][2] == part.slots[1][2]:
            for gone, kept in (part.slots, part.slots[::-1]):
                if gone in bound:
                    return rename_product(product, ((gone, kept),)), bound - {gone}
    return None


def _merge_inner(product: Product, bound: frozenset[Slot]) -> Simpler:
    """Pull to the front one inner sum that depends on a bound index."""
    for part, exponent in product:
        if part.kind == "total" and exponent >= 1 and exponent.denominator == 1 and part.free & bound:
            slots = unused(part.slots, free_in(product) | bound)
            body = rename(part.args[0], tuple(zip(part.slots, slots, strict=True)))
            rest = tuple((other, e - (other is part)) for other, e in product if other is not part or e > 1)
            return multiply({rest: 1}, body), bound.union(slots)
    return None


def _contract_inverse(product: Product, bound: frozenset[Slot]) -> Simpler:
    """M M⁻¹ = I. Where M is a sum, its leading term times M⁻¹ is I less the other terms times M⁻¹."""
    for inverse, exponent in product:
        if inverse.kind != "inverse" or exponent != 1 or inverse.slots[0] == inverse.slots[1]:
            continue
        (matrix,), others = inverse.arrays, tuple(factor for factor in product if factor[0] is not inverse)
        for side, (near, far) in ((1, inverse.slots), (-1, inverse.slots[::-1])):
            if near not in bound or near in matrix.free:
                continue
            for end in sorted(slot for slot in free_in(others) if slot[2] == near[2] and slot != near):
                through = bound - matrix.free - {near, far, end}
                neighbour = linked(others, near, through)
                inner = through & free_in(neighbour)
                if found := _leading_term(matrix, (end, near)[::side], neighbour, inner):
                    weight, remainder = found
                    rest = multiply({tuple(f for f in others if f not in neighbour): 1}, power(weight, -1))
                    tail = total(multiply(remainder, single(inverse)), frozenset([near]))
                    return multiply(rest, subtract(delta(end, far), tail)), bound - inner - {near}
    return None


def _leading_term(
    matrix: Atom, slots: tuple[Slot, ...], factors: Product, inner: frozenset[Slot]
) -> tuple[Poly, Poly] | None:
    """If the summed factors are the leading term of the matrix at these indices: its weight, and the other terms."""
    lead = _lead(matrix)
    if lead is None or not matrix.free.isdisjoint(slots):
        return None
    part, weight = lead
    if free_in(factors) - inner != part.free.difference(matrix.slots).union(slots):
        return None
    term = rename_product(((part, 1),), tuple(zip(matrix.slots, slots, strict=True)))
    if total({factors: 1}, inner) != term:
        return None
    return weight, subtract(entries(matrix, slots), multiply(weight, term))


@lru_cache(CACHED)
def _lead(matrix: Atom) -> tuple[Atom, Poly] | None:
    """Its longest term that is one factor in both indices, and that term's weight, if the weight cannot be zero."""
    options = []
    for product, number in matrix.args[0]:
        own = [factor for factor in product if not factor[0].free.isdisjoint(matrix.slots)]
        if len(own) == 1 and own[0][1] == 1 and own[0][0].kind != "delta" and own[0][0].free >= set(matrix.slots):
            part, weight = own[0][0], tuple(factor for factor in product if factor not in own)
            length = sum(e for _, e in part.args[0][0][0]) if part.kind == "total" else 1
            options.append(((length, part.key, product_key(weight)), part, weight, number))
    if not options:
        return None
    _, part, weight, number = max(options, key=lambda option: option[0])
    is_alone = sum(option[1] is part for option in options) == 1
    return (part, {weight: number}) if is_alone and product_sign(weight) == Sign.POSITIVE else None


def _components(product: Product, bound: frozenset[Slot]) -> Iterator[Product]:
    """The groups of factors that bound indices link."""
    linked: list[frozenset[Slot]] = []
    for part, _ in product:
        if slots := part.free & bound:
            apart = [group for group in linked if not group & slots]
            linked = [*apart, slots.union(*(group for group in linked if group & slots))]
    return (tuple(factor for factor in product if factor[0].free & group) for group in linked)


def _colours(product: Product, bound: frozenset[Slot]) -> dict[Slot, int]:
    """Ranks that tell bound indices apart by how they are used, whatever their names."""
    colours = dict.fromkeys(bound, 0)

    def use(slot: Slot, part: Atom) -> tuple[Any, ...]:
        plain = part.slots and part.kind not in BINDERS
        marks = [
            (other == slot, colours.get(other, -1), () if other in bound else other)
            for other in (part.slots if plain else part.free)
        ]
        in_order = plain and part.kind not in ("delta", "call") and part.trait not in SYMMETRIC
        return part.kind, part.name if plain else "", marks if in_order else sorted(marks)

    while True:
        uses = {
            slot: (colours[slot], slot[2], sorted((use(slot, part), e) for part, e in product if slot in part.free))
            for slot in bound
        }
        ranking = sorted(uses.values())
        refined = {slot: ranking.index(uses[slot]) for slot in bound}
        if refined == colours or len(set(refined.values())) == len(bound):
            return refined
        colours = refined


@lru_cache(CACHED)
def _close(product: Product, bound: frozenset[Slot]) -> Poly:
    """A connected sum as one atom, under the least of its labellings."""
    colours = _colours(product, bound) if len(bound) > 1 else dict.fromkeys(bound, 0)
    order = sorted(bound, key=lambda slot: (colours[slot], slot))
    classes = [tuple(group) for _, group in groupby(order, key=colours.__getitem__)]
    if prod(factorial(len(group)) for group in classes) > MOST_LABELLINGS:
        raise TooLarge("a sum has too many indices that are used alike")
    names = canonical(order, [part for part, _ in product])
    bodies = [
        rename_product(product, tuple(zip(chain.from_iterable(choice), names, strict=True)))
        for choice in choices(*map(permutations, classes))
    ]
    least = min(bodies, key=lambda body: (len(body), terms_key(freeze(body)))) if bodies[1:] else bodies[0]
    if bodies[1:] and scale(least, -1) in bodies:
        return ZERO
    return combine(
        (single(atom("total", slots=names, args=(((body, 1),),), sign=product_sign(body))), number)
        for body, number in least.items()
    )

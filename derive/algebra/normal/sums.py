"""Summation over indices: contraction, connected components, and the least relabelling of each."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain, groupby, permutations
from itertools import product as choices
from math import factorial, prod
from typing import Any

from derive.algebra.normal.ring import multiply, multiply_all, rebuilds, rename, rename_product
from derive.algebra.normal.terms import (
    BINDERS,
    CACHED,
    ONE,
    OPENED,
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
    product_sign,
    scale,
    single,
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
    return single(atom(kind, name, tuple(sorted(slots)) if trait == "symmetric" else slots, (), sign, trait))


@rebuilds("entry", "inverse", "opaque", "index", "delta")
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
    if not any(part.kind == "inverse" for part, _ in product):
        return None
    for slot in sorted(bound):
        users = [factor for factor in product if slot in factor[0].free]
        if [(part.kind, len(set(part.slots)), exponent) for part, exponent in users] != [
            ("entry", 2, 1),
            ("inverse", 2, 1),
        ]:
            continue
        (matrix, _), (inverse, _) = users
        left, right = matrix.slots.index(slot), inverse.slots.index(slot)
        if matrix.name == inverse.name and len(matrix.slots) == 2 and (matrix.trait == "symmetric" or left != right):
            rest = tuple(factor for factor in product if factor not in users)
            return multiply({rest: 1}, delta(matrix.slots[1 - left], inverse.slots[1 - right])), bound - {slot}
    return None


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
        ordered = plain and part.kind != "delta" and part.trait != "symmetric"
        return part.kind, part.name if plain else "", marks if ordered else sorted(marks)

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

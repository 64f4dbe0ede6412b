"""The plain values on which the normal form works: polynomials in atoms."""

from collections.abc import Iterable
from enum import IntEnum
from fractions import Fraction
from typing import Any
from weakref import WeakValueDictionary

MOST_TERMS = 4000
CACHED = 1 << 15

Number = int | Fraction
# An index: its level, its label and the name of its size. A bound index has the height of its binder as level,
# so that a sum is spelt the same wherever it stands.
Slot = tuple[int, Any, str]
OPENED, FREE = -1, 0
Product = tuple[tuple["Atom", Number], ...]  # atoms in order, with their exponents
Poly = dict[Product, Number]  # shared through caches: never changed once returned
Terms = tuple[tuple[Product, Number], ...]  # a Poly in order
Renaming = tuple[tuple[Slot, Slot], ...]

BINDERS = frozenset({"total", "greatest", "exists", "forall", "array"})
CONDITIONS = frozenset({"compare", "all", "any", "implies", "exists", "forall", "within"})
SYMMETRIC = frozenset({"symmetric", "definite"})  # traits
ZERO: Poly = {}
ONE: Poly = {(): 1}


class TooLarge(Exception):
    """The work would pass a fixed budget."""


class Sign(IntEnum):
    UNKNOWN = 0
    NONNEGATIVE = 1
    POSITIVE = 2


class Atom:
    """A factor that does not multiply out. Atoms are interned, so they hash and compare by identity.

    An atom carries the facts declared of it, which keeps every rule a pure function that can be cached.
    """

    __slots__ = ("__weakref__", "args", "free", "height", "key", "kind", "name", "sign", "slots", "trait")

    def __init__(
        self, kind: str, name: Any, slots: tuple[Slot, ...], args: tuple[Terms, ...], sign: Sign, trait: str
    ) -> None:
        self.kind, self.name, self.slots, self.args, self.sign, self.trait = kind, name, slots, args, sign, trait
        self.key: tuple[Any, ...] = (kind, name, slots, tuple(map(terms_key, args)))
        inner = [part for terms in args for product, _ in terms for part, _ in product]
        below = frozenset().union(*(part.free for part in inner))
        self.free: frozenset[Slot] = below.difference(slots) if kind in BINDERS else below.union(slots)
        self.height: int = max((part.height for part in inner), default=0) + (kind in BINDERS)

    @property
    def arrays(self) -> list["Atom"]:
        """The arguments of an atom that takes whole arrays."""
        return [terms[0][0][0][0] for terms in self.args]


_interned: WeakValueDictionary[tuple[Any, ...], Atom] = WeakValueDictionary()


def atom(
    kind: str,
    name: Any = "",
    slots: tuple[Slot, ...] = (),
    args: tuple[Terms, ...] = (),
    sign: Sign = Sign.UNKNOWN,
    trait: str = "",
) -> Atom:
    """The one Atom with these fields. `trait` is "signs" for ±1, or says that a matrix is symmetric or definite."""
    fields = (kind, name, slots, args, sign, trait)
    found = _interned.get(fields)
    if found is None:
        found = _interned[fields] = Atom(*fields)
    return found


def product_key(product: Product) -> tuple[Any, ...]:
    return tuple((part.key, exponent) for part, exponent in product)


def terms_key(terms: Terms) -> tuple[Any, ...]:
    return tuple((product_key(product), number) for product, number in terms)


def freeze(poly: Poly) -> Terms:
    return tuple(sorted(poly.items(), key=lambda term: product_key(term[0])))


def whole(number: Number) -> Number:
    """An int where it can be one: Fractions are slow to hash."""
    return number.numerator if number.denominator == 1 else number


def constant(number: Number) -> Poly:
    return {(): whole(number)} if number else ZERO


def single(part: Atom) -> Poly:
    return {((part, 1),): 1}


def lone(poly: Poly) -> Atom | None:
    """The atom that it is, if it is one."""
    if len(poly) != 1:
        return None
    ((product, number),) = poly.items()
    return product[0][0] if number == 1 and len(product) == 1 and product[0][1] == 1 else None


def ordered(slots: tuple[Slot, ...], trait: str) -> tuple[Slot, ...]:
    """The two indices of a symmetric matrix go in order."""
    return (*slots[:-2], *sorted(slots[-2:])) if trait in SYMMETRIC else slots


def value_of(poly: Poly) -> Number | None:
    """The number that it is, if it is one."""
    return poly.get((), 0) if poly.keys() <= {()} else None


def combine(parts: Iterable[tuple[Poly, Number]]) -> Poly:
    """The sum of the polynomials, each times its number."""
    result: Poly = {}
    for poly, weight in parts:
        for product, number in poly.items():
            term = number if weight == 1 else number * weight
            result[product] = result[product] + term if product in result else term
        if len(result) > MOST_TERMS:
            raise TooLarge(f"it expands to more than {MOST_TERMS} terms")
    return {product: whole(number) for product, number in result.items() if number}


def add(*polys: Poly) -> Poly:
    return combine((poly, 1) for poly in polys)


def subtract(left: Poly, right: Poly) -> Poly:
    return combine(((left, 1), (right, -1)))


def scale(poly: Poly, number: Number) -> Poly:
    return poly if number == 1 else combine(((poly, number),))


def free_in(product: Product) -> frozenset[Slot]:
    return frozenset().union(*(part.free for part, _ in product))


def factor_sign(part: Atom, exponent: Number) -> Sign:
    """An even power is nonnegative, and so is a root wherever it is defined."""
    if part.sign == Sign.UNKNOWN and exponent % 2 == 1:
        return Sign.UNKNOWN
    return Sign.POSITIVE if part.sign == Sign.POSITIVE else Sign.NONNEGATIVE


def product_sign(product: Product) -> Sign:
    return min((factor_sign(*factor) for factor in product), default=Sign.POSITIVE)


def sign_of(terms: Iterable[tuple[Product, Number]]) -> Sign:
    signs = [product_sign(product) if number > 0 else Sign.UNKNOWN for product, number in terms]
    return Sign.UNKNOWN if Sign.UNKNOWN in signs else max(signs, default=Sign.NONNEGATIVE)


def graded(product: Product) -> tuple[Any, ...]:
    """An order that multiplication respects, so that division by a leading term ends."""
    return sum(exponent for _, exponent in product), product_key(product[::-1])


def leading(poly: Poly) -> Number:
    return poly[max(poly, key=graded)]


def leading_size(poly: Poly) -> Number:
    """The magnitude of the leading coefficient; 1 for zero."""
    lead = leading(poly) if poly else 1
    return lead if lead > 0 else -lead

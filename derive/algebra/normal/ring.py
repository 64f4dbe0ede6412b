"""Products, powers and renaming of polynomials."""

from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import lru_cache, reduce
from math import floor

from sympy import factorint

from derive.algebra.effort import spend
from derive.algebra.normal.terms import (
    CACHED,
    CONDITIONS,
    ONE,
    ZERO,
    Atom,
    Number,
    Poly,
    Product,
    Renaming,
    Sign,
    TooLarge,
    atom,
    combine,
    constant,
    factor_sign,
    freeze,
    graded,
    leading,
    leading_size,
    scale,
    sign_of,
    single,
    whole,
)

MOST_PAIRS = 40_000
MOST_BITS = 20_000
HIGHEST_POWER = 64

Rebuild = Callable[[Atom, Renaming], Poly]
_rebuilders: dict[str, Rebuild] = {}


def rebuilds(*kinds: str) -> Callable[[Rebuild], Rebuild]:
    """Register how atoms of these kinds are made anew when their indices change."""

    def register(rebuild: Rebuild) -> Rebuild:
        _rebuilders.update(dict.fromkeys(kinds, rebuild))
        return rebuild

    return register


def multiply(left: Poly, right: Poly) -> Poly:
    if left == ONE or right == ONE:
        return right if left == ONE else left
    if len(left) * len(right) > MOST_PAIRS:
        raise TooLarge(f"a product has more than {MOST_PAIRS} terms")
    spend(2 * len(left) * len(right))
    return combine((_merge(p, q), a * b) for p, a in left.items() for q, b in right.items())


def multiply_all(polys: Iterable[Poly]) -> Poly:
    return reduce(multiply, polys, ONE)


@lru_cache(CACHED)
def _merge(left: Product, right: Product) -> Poly:
    return settle(left + right) if left and right else {left or right: 1}


def settle(factors: Iterable[tuple[Atom, Number]]) -> Poly:
    """The product of any factors, with every rule for products applied."""
    powers: dict[Atom, Number] = {}
    for part, exponent in factors:
        powers[part] = whole(powers.get(part, 0) + exponent)
    spilt = []
    for part, exponent in powers.items():
        powers[part], rest = _reduce_power(part, exponent)
        if rest is not None:
            spilt.append(rest)
    product = tuple(sorted((factor for factor in powers.items() if factor[1]), key=lambda factor: factor[0].key))
    for part, exponent in product:
        changed = None
        if part.kind == "delta" and exponent > 0:
            changed = _identify(product, part)
        elif part.kind == "group" and exponent < 0:
            changed = _divide(product, part)
        if changed is not None:
            return multiply_all([changed, *spilt])
    return multiply_all([{product: 1}, *spilt])


def _reduce_power(part: Atom, exponent: Number) -> tuple[Number, Poly | None]:
    """The exponent that the atom keeps, and what the rest of the power multiplies out to."""
    if part.trait == "signs" and exponent.denominator == 1:
        return exponent % 2, None
    if exponent > 0 and (part.kind == "delta" or part.kind in CONDITIONS):
        return 1, None
    if part.kind == "prime" and not 0 <= exponent < 1:
        return exponent % 1, constant(_number_power(part.name, floor(exponent)))
    if part.kind == "absolute" and not 0 <= exponent < 2:
        return exponent % 2, power(dict(part.args[0]), whole(exponent - exponent % 2))
    if part.kind == "group" and exponent >= 1:
        return exponent % 1, power(dict(part.args[0]), floor(exponent))
    if part.kind == "group" and exponent < 0 and exponent.denominator == 1 and part.args[0]:
        inner = dict(part.args[0])
        if len(inner) == 1 or leading(inner) < 0:
            return 0, power(inner, exponent)
    return exponent, None


def _identify(product: Product, delta: Atom) -> Poly | None:
    """Beside a delta, the other factors use the lesser of its indices."""
    low, high = delta.slots
    others = tuple(factor for factor in product if factor[0] is not delta)
    if low[2] != high[2] or not any(high in part.free for part, _ in others):
        return None
    return multiply(single(delta), rename_product(others, ((high, low),)))


def _is_free_of_rules(part: Atom) -> bool:
    return part.trait != "signs" and part.kind not in {"absolute", "group", "prime", "delta", *CONDITIONS}


def _divide(product: Product, group: Atom) -> Poly | None:
    """One step of long division by a sum: C/(1+C) is 1 - 1/(1+C), and 1/(C(1+C)) is 1/C - 1/(1+C)."""
    divisor, powers = dict(group.args[0]), dict(product)
    if len(divisor) < 2 or not all(_is_free_of_rules(part) and e > 0 for term in divisor for part, e in term):
        return None
    pivot = max(divisor, key=graded)
    if not all(powers.get(part, 0) >= exponent for part, exponent in pivot):
        pivot = ()
        cancels = all(powers.get(part, 0) <= -exponent for term in divisor for part, exponent in term)
        if pivot not in divisor or not cancels:
            return None
    rest = product + tuple((part, -exponent) for part, exponent in pivot)
    unit = 1 / Fraction(divisor.pop(pivot))
    remainder = [(settle(rest + term), -number * unit) for term, number in divisor.items()]
    return combine([(settle((*rest, (group, 1))), unit), *remainder])


def content(poly: Poly, allowed: Callable[[Atom], bool]) -> tuple[Product, Poly]:
    """The highest product of allowed atoms that divides every term, denominators included, and the quotient."""
    terms = [dict(product) for product in poly]
    parts = sorted({part for term in terms for part in term if allowed(part)}, key=lambda part: part.key)
    common = tuple((part, low) for part in parts if (low := min(term.get(part, 0) for term in terms)))
    if not common:
        return (), poly
    reciprocal = tuple((part, -exponent) for part, exponent in common)
    return common, combine((settle(product + reciprocal), number) for product, number in poly.items())


def cleared(poly: Poly) -> Poly:
    """The polynomial times the sums that divide its terms."""
    while any(part.kind == "group" and exponent <= -1 for product in poly for part, exponent in product):
        _, poly = content(poly, lambda part: part.kind == "group" and bool(part.args[0]))
        if any(part.kind == "group" and not part.args[0] for product in poly for part, _ in product):
            break
    return poly


def _number_power(number: Number, exponent: int) -> Number:
    if (max(number.numerator.bit_length(), number.denominator.bit_length()) - 1) * abs(exponent) > MOST_BITS:
        raise TooLarge("a number has too many digits")
    return whole(Fraction(number) ** exponent)


def primes(number: Number) -> Product:
    """A positive number as powers of primes. A large factor that resists trial division stays whole."""
    return tuple(
        (atom("prime", int(base), sign=Sign.POSITIVE), side * int(exponent))
        for integer, side in ((number.numerator, 1), (number.denominator, -1))
        for base, exponent in factorint(integer, limit=1000, use_rho=False, use_pm1=False).items()
    )


def _group(poly: Poly) -> Atom:
    return atom("group", args=(freeze(poly),), sign=sign_of(poly.items()))


def _raised(product: Product, exponent: Number) -> Poly:
    return settle((part, inner * exponent) for part, inner in product)


def power(poly: Poly, exponent: Number) -> Poly:
    if exponent in (0, 1):
        return poly if exponent else ONE
    if not poly:
        return ZERO if exponent > 0 else {((_group(poly), -1),): 1}
    if exponent.denominator != 1:
        return _root(poly, exponent)
    if len(poly) == 1:
        ((product, number),) = poly.items()
        return scale(_raised(product, exponent), _number_power(number, int(exponent)))
    if abs(int(exponent)) > HIGHEST_POWER:
        raise TooLarge(f"a sum is raised to a power above {HIGHEST_POWER}")
    if exponent > 0:
        return multiply_all([poly] * int(exponent))
    common, rest = content(poly, lambda part: part.kind not in {"absolute", "prime"})
    if len(rest) < 2:
        return multiply(_raised(common, exponent), power(rest, exponent))
    lead = leading(rest)
    group = _group(scale(rest, 1 / Fraction(lead)))
    return scale(_raised((*common, (group, 1)), exponent), _number_power(lead, int(exponent)))


def _root(poly: Poly, exponent: Number) -> Poly:
    common, rest = content(poly, lambda part: part.sign == Sign.POSITIVE and part.kind != "prime")
    if len(poly) == 1:
        common += tuple(factor for factor in next(iter(rest)) if factor[0].kind == "prime")
        rest = {tuple(f for f in product if f[0].kind != "prime"): number for product, number in rest.items()}
    if not rest:
        return power(rest, exponent)
    lead = leading_size(rest)
    outside, rest = _raised(common + primes(lead), exponent), scale(rest, 1 / Fraction(lead))
    (product, number), *others = rest.items()
    if not others and number == 1 and (len(product) == 1 or all(factor_sign(*factor) for factor in product)):
        # An even power hides the sign of its base: the root of t² is |t|.
        pieces = [
            _raised(((_magnitude(part), inner),), exponent) if inner % 2 == 0 else _raised(((part, inner),), exponent)
            for part, inner in product
            if not (inner % 2 == 0 and part.trait == "signs")
        ]
        return multiply_all([outside, *pieces])
    return multiply(outside, settle([(_group(rest), exponent)]))


def _magnitude(part: Atom) -> Atom:
    if part.sign:
        return part
    inner = part.args[0] if part.kind == "group" else freeze(single(part))
    return atom("absolute", args=(inner,), sign=Sign.NONNEGATIVE)


def absolute(poly: Poly) -> Poly:
    if sign_of(poly.items()):
        return poly
    if sign_of(scale(poly, -1).items()):
        return scale(poly, -1)
    common, rest = content(poly, lambda part: len(poly) == 1 or part.kind not in {"absolute", "prime"})
    outside = settle((_magnitude(part), exponent) for part, exponent in common if part.trait != "signs")
    lead = leading(rest) if rest else 1
    rest = scale(rest, 1 / Fraction(lead))
    if not sign_of(rest.items()):
        rest = single(atom("absolute", args=(freeze(rest),), sign=Sign.NONNEGATIVE))
    return scale(multiply(outside, rest), lead if lead > 0 else -lead)


def rename(terms: Iterable[tuple[Product, Number]], renaming: Renaming) -> Poly:
    """Replace free indices, all at once."""
    return combine((rename_product(product, renaming), number) for product, number in terms)


def rename_product(product: Product, renaming: Renaming) -> Poly:
    plain: list[tuple[Atom, Number]] = []
    compound = []
    for part, exponent in product:
        relevant = tuple(pair for pair in renaming if pair[0] in part.free and pair[0] != pair[1])
        if not relevant:
            plain.append((part, exponent))
            continue
        renamed = _rename_atom(part, relevant)
        if len(renamed) == 1:
            ((inner, number),) = renamed.items()
            if number == 1 and len(inner) == 1 and inner[0][1] == 1:
                plain.append((inner[0][0], exponent))
                continue
        compound.append(power(renamed, exponent))
    return multiply_all([settle(plain), *compound])


@lru_cache(CACHED)
def _rename_atom(part: Atom, renaming: Renaming) -> Poly:
    return _rebuilders[part.kind](part, renaming)


@rebuilds("group")
def _rebuild_group(part: Atom, renaming: Renaming) -> Poly:
    return rename(part.args[0], renaming)


@rebuilds("absolute")
def _rebuild_absolute(part: Atom, renaming: Renaming) -> Poly:
    return absolute(rename(part.args[0], renaming))

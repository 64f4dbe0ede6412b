"""The laws of logarithms, exponentials, maxima and conditions that hold wherever their left side is defined."""

import operator
from collections.abc import Iterable
from fractions import Fraction

from derive.algebra.normal.ring import absolute, content, multiply, multiply_all, power, primes, rebuilds, rename
from derive.algebra.normal.sums import canonical, delta, opened
from derive.algebra.normal.terms import (
    ONE,
    ZERO,
    Atom,
    Number,
    Poly,
    Product,
    Renaming,
    Sign,
    Slot,
    add,
    atom,
    combine,
    constant,
    factor_sign,
    free_in,
    freeze,
    leading,
    leading_size,
    scale,
    sign_of,
    single,
    subtract,
    terms_key,
    value_of,
)

HALF = Fraction(1, 2)
_TESTS = {"=": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}


def _apply(kind: str, *args: Poly, name: str = "", sign: Sign = Sign.UNKNOWN) -> Poly:
    return single(atom(kind, name, args=tuple(map(freeze, args)), sign=sign))


def _lone(product: Product, kind: str) -> Atom | None:
    """The atom that the product consists of, if it has this kind."""
    return product[0][0] if len(product) == 1 and product[0][1] == 1 and product[0][0].kind == kind else None


def exp(poly: Poly) -> Poly:
    factors = []
    for product, number in poly.items():
        inner = _lone(product, "log")
        base = dict(inner.args[0]) if inner else _apply("exp", {product: 1}, sign=Sign.POSITIVE)
        factors.append(power(base, number))
    return multiply_all(factors)


def log(poly: Poly) -> Poly:
    """A factor known to be nonnegative splits off: under a logarithm it cannot be zero."""
    if len(poly) == 1:
        ((product, number),) = poly.items()
        common = tuple(factor for factor in product if factor_sign(*factor))
        unknown = tuple(factor for factor in product if not factor_sign(*factor))
        if number > 0 and len(unknown) == 1:
            common, unknown = product, ()
        rest = {unknown: number}
    else:
        common, rest = content(poly, lambda part: bool(part.sign) and part.kind not in {"absolute", "prime"})
    if not rest:
        return _apply("log", rest)
    lead = leading_size(rest)
    rest = scale(rest, 1 / Fraction(lead))
    pieces = [(_log_of_base(part, exponent), exponent) for part, exponent in common + primes(lead)]
    return combine([*pieces, (ZERO if rest == ONE else _apply("log", rest), 1)])


def _log_of_base(part: Atom, exponent: Number) -> Poly:
    if part.kind == "exp":
        return dict(part.args[0])
    if part.kind == "power" and part.sign == Sign.POSITIVE:
        return multiply(dict(part.args[1]), log(dict(part.args[0])))
    base = dict(part.args[0]) if part.kind == "group" else single(part)
    if exponent % 2 == 0 and not part.sign:
        return log(absolute(base))
    if part.kind == "group":
        return log(base)
    return _apply("log", constant(part.name), sign=Sign.POSITIVE) if part.kind == "prime" else _apply("log", base)


def symbolic_power(base: Poly, exponent: Poly) -> Poly:
    """b^(2p + 1) is (b^p)² b. A fraction stays inside, since the root of b^p need not be b^(p/2)."""
    if base == ONE:
        return ONE
    if sign_of(base.items()) == Sign.POSITIVE and value_of(exponent) is None:
        if len(base) > 1:
            return _positive_power(base, exponent)
        ((product, number),) = base.items()
        return multiply_all(_power_of(part, scale(exponent, own)) for part, own in product + primes(number))
    return multiply_all(
        power(_apply("power", base, scale({product: 1}, Fraction(1, number.denominator))), number.numerator)
        if product
        else power(base, number)
        for product, number in exponent.items()
    )


def _power_of(part: Atom, exponent: Poly) -> Poly:
    """Of a positive atom."""
    if part.kind == "exp":
        return exp(multiply(dict(part.args[0]), exponent))
    if part.kind == "power":
        return symbolic_power(dict(part.args[0]), multiply(dict(part.args[1]), exponent))
    if part.kind == "group":
        return symbolic_power(dict(part.args[0]), exponent)
    return _positive_power(constant(part.name) if part.kind == "prime" else single(part), exponent)


def _positive_power(base: Poly, exponent: Poly) -> Poly:
    return multiply_all(
        power(_apply("power", base, {product: 1}, sign=Sign.POSITIVE) if product else base, number)
        for product, number in exponent.items()
    )


def odd_function(name: str, poly: Poly) -> Poly:
    """tanh or sign."""
    if not poly:
        return ZERO
    lead = leading(poly)
    side = 1 if lead > 0 else -1
    poly = scale(poly, 1 / Fraction(lead) if name == "sign" else side)
    if name == "sign" and sign_of(poly.items()) == Sign.POSITIVE:
        return constant(side)
    return scale(_apply("odd", poly, name=name), side)


def _distinct(polys: Iterable[Poly]) -> list[Poly]:
    return [dict(terms) for terms in sorted(set(map(freeze, polys)), key=terms_key)]


def maximum(polys: Iterable[Poly]) -> Poly:
    """The larger of two is written with an absolute value, so that the laws of one serve both."""
    every = _distinct(polys)
    kept = [p for p in every if not any(q is not p and sign_of(subtract(q, p).items()) for q in every)]
    if len(kept) == 1:
        return kept[0]
    if len(kept) == 2:
        return scale(add(*kept, absolute(subtract(*kept))), HALF)
    return _apply("maximum", *kept, sign=max(sign_of(poly.items()) for poly in kept))


def is_whole(poly: Poly) -> bool:
    """Whether it is a sum of indices, sizes and numbers with whole coefficients, and has an index."""
    kinds = {part.kind if exponent == 1 else "" for product in poly for part, exponent in product}
    return "index" in kinds and kinds <= {"index", "size"} and all(n.denominator == 1 for n in poly.values())


def compare(poly: Poly, sign: str) -> Poly:
    """The condition "poly sign 0", as 1, 0 or an atom."""
    number = value_of(poly)
    if number is not None:
        return ONE if _TESTS[sign](number, 0) else ZERO
    if sign in ("<", ">") and is_whole(poly):
        return compare(add(poly, constant(1 if sign == "<" else -1)), sign + "=")
    lead = leading(poly)
    sign = _MIRRORED.get(sign, sign) if lead < 0 else sign
    return _apply("compare", scale(poly, 1 / Fraction(lead)), name=sign, sign=Sign.NONNEGATIVE)


def connective(kind: str, conditions: Iterable[Poly]) -> Poly:
    """The conjunction ("all") or disjunction ("any")."""
    neutral, decisive = (ONE, ZERO) if kind == "all" else (ZERO, ONE)
    flat: list[Poly] = []
    for condition in conditions:
        if condition == decisive:
            return decisive
        if condition != neutral:
            nested = _lone(next(iter(condition)), kind)
            flat.extend(map(dict, nested.args) if nested else [condition])
    flat = _distinct(flat)
    if len(flat) < 2:
        return flat[0] if flat else neutral
    return _apply(kind, *flat, sign=Sign.NONNEGATIVE)


def implies(premise: Poly, conclusion: Poly) -> Poly:
    if premise in (ZERO, conclusion) or conclusion == ONE:
        return ONE
    return conclusion if premise == ONE else _apply("implies", premise, conclusion, sign=Sign.NONNEGATIVE)


def indicator(condition: Poly, guards: bool) -> Poly:
    """1 where the condition holds. Unless it guards a term that is undefined elsewhere, it may become arithmetic."""
    if value_of(condition) is not None:
        return condition
    part = next(iter(condition))[0][0]
    if part.kind == "all":
        return multiply_all(indicator(dict(inner), guards) for inner in part.args)
    if part.kind != "compare" or guards:
        return condition
    poly = dict(part.args[0])
    atoms = [product[0][0] if len(product) == 1 and product[0][1] == 1 else None for product in poly if product]
    first, last = atoms[0], atoms[-1]
    if first and len(atoms) == 1 and first.trait == "signs":
        above, below = (int(_TESTS[part.name](label + poly.get((), 0), 0)) for label in (1, -1))
        return combine([(ONE, HALF * (above + below)), (single(first), HALF * (above - below))])
    if first and last and len(poly) == len(atoms) == 2 and first.kind == last.kind == "index":
        same = delta(first.slots[0], last.slots[0])
        if sum(poly.values()) == 0 and part.name in ("=", "!="):
            return same if part.name == "=" else subtract(ONE, same)
    return condition


def bind(kind: str, slots: tuple[Slot, ...], *args: Poly, sign: Sign = Sign.UNKNOWN) -> Atom:
    names = canonical(slots, [part for poly in args for product in poly for part, _ in product])
    renamed = tuple(freeze(rename(poly.items(), tuple(zip(slots, names, strict=True)))) for poly in args)
    return atom(kind, slots=names, args=renamed, sign=sign)


def infinite_unless(condition: Poly) -> Poly:
    return ZERO if condition == ONE else _apply("infinite", condition)


def quantified(kind: str, condition: Poly, slot: Slot) -> Poly:
    """The kind is "exists" or "forall". No range is empty."""
    if not any(slot in free_in(product) for product in condition):
        return condition
    return single(bind(kind, (slot,), condition, sign=Sign.NONNEGATIVE))


def greatest(body: Poly, condition: Poly, slot: Slot) -> Poly:
    """Terms and positive factors that do not vary with the index move outside."""
    varying = {product: number for product, number in body.items() if slot in free_in(product)}
    common, rest = content(varying, lambda part: part.sign == Sign.POSITIVE and slot not in part.free)
    lead = leading_size(rest)
    inner = bind("greatest", (slot,), scale(rest, 1 / Fraction(lead)), condition, sign=sign_of(rest.items()))
    return add(subtract(body, varying), multiply({common: lead}, single(inner)))


@rebuilds("exp", "log", "power", "odd", "maximum", "compare", "all", "any", "implies", "infinite")
def _rebuild_function(part: Atom, renaming: Renaming) -> Poly:
    args = [rename(argument, renaming) for argument in part.args]
    match part.kind:
        case "exp":
            return exp(*args)
        case "log":
            return log(*args)
        case "power":
            return symbolic_power(*args)
        case "odd":
            return odd_function(part.name, *args)
        case "maximum":
            return maximum(args)
        case "compare":
            return compare(args[0], part.name)
        case "infinite":
            return infinite_unless(*args)
        case "implies":
            return implies(*args)
    return connective(part.kind, args)


@rebuilds("greatest", "exists", "forall")
def _rebuild_binder(part: Atom, renaming: Renaming) -> Poly:
    (slot,), args = opened(part, renaming)
    return greatest(args[0], args[1], slot) if part.kind == "greatest" else quantified(part.kind, args[0], slot)

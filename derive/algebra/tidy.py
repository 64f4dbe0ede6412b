"""The normal form regrouped as a textbook prints it."""

from collections.abc import Collection, Iterable
from functools import reduce

from sympy import Add, Basic, Expr, Mul, Rational, S

from derive.algebra.expr import Array, Compare, Entry, Index, Total, Within, free_indices, names_in
from derive.algebra.normal import Monomial, monomials, normal
from derive.algebra.quantity import Quantities
from derive.algebra.substitute import rebound, rename

_MIRRORED = {"=": "=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}


def tidy(expr: Expr, quantities: Quantities, unknowns: Collection[str] = ()) -> Expr:
    """Terms that differ only in an unknown share one sum: Σ(αᵢ - βᵢ)xᵢ."""
    return assemble(monomials(expr, quantities), quantities, unknowns)


def assemble(terms: Iterable[Monomial], quantities: Quantities, unknowns: Collection[str]) -> Expr:
    groups: dict[Basic, tuple[tuple[Index, ...], tuple[Expr, ...], list[Expr]]] = {}
    alone = []
    for coefficient, bound, factors in terms:
        leads = [factor for factor in factors if names_in(factor).intersection(unknowns)]
        if len(leads) != 1 or not isinstance(leads[0], Entry):
            alone.append(coefficient * summed(factors, bound, unknowns))
            continue
        own = [index for index in dict.fromkeys(leads[0].indices) if index in bound]
        names = {index: Index(f"#g{position}", index.size) for position, index in enumerate(own)}
        data = tuple(rename(factor, names) for factor in factors if factor is not leads[0])
        rest = tuple(index for index in bound if index not in names)
        key = (*names.values(), normal(Total(Mul(*data), *rest), quantities))
        groups.setdefault(key, ((*names.values(), *rest), data, []))[2].append(coefficient * rename(leads[0], names))
    for bound, data, leads in groups.values():
        number, lead = without_number(Add(*leads))
        alone.append(number * summed((lead, *data), bound, unknowns))
    return Add(*alone)


def summed(factors: Iterable[Expr], bound: tuple[Index, ...], unknowns: Collection[str]) -> Expr:
    """The sum of the product, with constants in front and sums over data alone innermost."""
    uses = [(factor, set(free_indices(factor)).intersection(bound)) for factor in factors]
    outer = {index for factor, used in uses if names_in(factor).intersection(unknowns) for index in used}
    front = Mul(*(factor for factor, used in uses if not used))
    middle = Mul(*(factor for factor, used in uses if used and used <= outer))
    inner = Mul(*(factor for factor, used in uses if used - outer))
    inner = Total(inner, *(index for index in bound if index not in outer))
    return front * Total(middle * inner, *(index for index in bound if index in outer))


def _common_number(numbers: Iterable[Rational]) -> Rational:
    return reduce(Rational.gcd, numbers, S.Zero) or S.One


def without_number(expr: Expr) -> tuple[Rational, Expr]:
    """A number and the rest. Most terms of the rest are positive; on a tie, that with the earliest name is."""
    if expr == 0:
        return S.Zero, S.One
    terms = sorted((term.as_coeff_Mul() for term in Add.make_args(expr)), key=lambda term: sorted(names_in(term[1])))
    balance = sum(1 if number > 0 else -1 for number, _ in terms) or terms[0][0]
    common = _common_number(number for number, _ in terms) * (1 if balance > 0 else -1)
    return common, Add(*(number / common * rest for number, rest in terms))


def square_sum(expr: Expr, indices: tuple[Index, ...], unknowns: Collection[str]) -> Expr:
    """The sum of squares. That of a single sum becomes a double sum of inner products."""
    number, expr = without_number(expr)
    front, rest = expr.as_independent(Total, as_Add=False)
    if not indices or not isinstance(rest, Total) or free_indices(front):
        return number**2 * Total(expr**2, *indices)
    first = rebound(rest, frozenset(indices))
    second = rebound(first, frozenset(first.indices))
    factors = Mul.make_args(first.body) + Mul.make_args(second.body)
    return (number * front) ** 2 * summed(factors, (*first.indices, *second.indices, *indices), unknowns)


def relation(expr: Expr, sign: str, quantities: Quantities, unknowns: Collection[str]) -> Compare:
    """The relation "expr sign 0" with the unknowns on the left: α ≤ C, not C - α ≥ 0."""
    left: list[Monomial] = []
    right: list[Monomial] = []
    for term in monomials(expr, quantities):
        (left if any(names_in(factor).intersection(unknowns) for factor in term.factors) else right).append(term)
    unit = _common_number(term.coefficient for term in left)
    if left and without_number(assemble(left, quantities, unknowns))[0] < 0:
        mixed = any(term.coefficient > 0 for term in left)
        unit *= 1 if mixed and sign in (">", ">=") and not right else -1
    sides = (
        assemble((term._replace(coefficient=term.coefficient / scale) for term in terms), quantities, unknowns)
        for terms, scale in ((left, unit), (right, -unit))
    )
    return Compare(next(sides), sign if unit > 0 else _MIRRORED[sign], next(sides))


def membership(member: Within, quantities: Quantities, unknowns: Collection[str]) -> Within:
    """The same, regrouped and without a positive factor."""
    number, rest = without_number(tidy(member.array.body, quantities, unknowns))
    return Within(Array(rest * (number / abs(number) if number else 0), *member.array.indices), member.cone)


def balanced(compare: Compare) -> Compare:
    """Against zero, negative terms change sides: 0 ≥ 1 - m becomes m ≥ 1."""
    left, sign, right = compare.left, compare.sign, compare.right
    if left == 0:
        left, sign, right = right, _MIRRORED[sign], left
    terms = Add.make_args(left)
    negative = Add(*(term for term in terms if term.as_coeff_Mul()[0] < 0))
    if right != 0 or negative == 0:
        return Compare(left, sign, right)
    left, right = left - negative, -negative
    return Compare(right, _MIRRORED[sign], left) if left.is_number else Compare(left, sign, right)

"""Solve scalar equations with symbolic data as one does by hand: isolate an unknown, substitute, and repeat.

It divides without asking what may be zero, so it can miss solutions, and the caller checks those that it gives.
"""

from collections.abc import Iterator, Sequence

from sympy import Add, Expr, Mul, S, factor, fraction, powsimp, together

from derive.algebra.expr import Entry, names_in
from derive.algebra.normal import is_positive, monomials, normal
from derive.algebra.quantity import Quantities
from derive.algebra.substitute import substitute

MOST_TERMS = 40


def eliminate(zeros: Sequence[Expr], unknowns: Sequence[str], quantities: Quantities) -> Iterator[dict[str, Expr]]:
    """Values of all the unknowns, of which the earlier are isolated first."""
    if not unknowns:
        yield {}
        return
    numerators = [fraction(together(normal(zero, quantities)))[0] for zero in zeros]
    options = (
        (name, place, *found)
        for name in unknowns
        for place, numerator in enumerate(numerators)
        if (found := _as_power(numerator, Entry(name), quantities))
    )
    # An equation that gives the unknown itself goes before one that needs a root.
    if (best := min(options, key=lambda option: option[2] != 1, default=None)) is None:
        return
    name, place, exponent, target = best
    root, rest = target ** (1 / exponent), [other for other in unknowns if other != name]
    has_two = exponent.is_even and not is_positive(Entry(name), quantities)
    for value in (root, -root) if has_two else (root,):
        remaining = [substitute(zero, Entry(name), value) for at, zero in enumerate(numerators) if at != place]
        for known in eliminate(remaining, rest, quantities):
            own = value.xreplace({Entry(other): formula for other, formula in known.items()})
            if not own.has(S.ComplexInfinity, S.NaN, S.ImaginaryUnit):
                yield known | {name: neat(own, quantities)}


def neat(expr: Expr, quantities: Quantities) -> Expr:
    """In factors, with 1 - a where SymPy would write -(a - 1)."""
    number, factors = factor(normal(expr, quantities)).as_coeff_mul()
    for place, part in enumerate(factors):
        if number < 0 and part.is_Add and any(term.could_extract_minus_sign() for term in part.args):
            number, factors = -number, (*factors[:place], -part, *factors[place + 1 :])
    return powsimp(Mul(number, *factors), combine="exp")


def _as_power(zero: Expr, unknown: Entry, quantities: Quantities) -> tuple[Expr, Expr] | None:
    """e and c, if the equation says that the unknown to the power e is c."""
    terms = monomials(zero, quantities)
    groups: dict[Expr, list[Expr]] = {}
    for term in terms if len(terms) <= MOST_TERMS else ():
        powers = [part.as_base_exp() for part in term.factors]
        rest = Mul(term.coefficient, *(base**exponent for base, exponent in powers if base != unknown))
        exponent = normal(Add(*(exponent for base, exponent in powers if base == unknown)), quantities)
        if unknown.name in names_in(rest) | names_in(exponent):
            return None
        groups.setdefault(exponent, []).append(rest)
    if list(groups) == [1] and not any(quantities[name].role != "data" for name in names_in(Add(*groups[S.One]))):
        return S.One, S.Zero
    if len(groups) != 2:
        return None
    (low, below), (high, above) = groups.items()
    exponent, target = normal(high - low, quantities), normal(-Add(*below) / Add(*above), quantities)
    return (-exponent, normal(1 / target, quantities)) if exponent.could_extract_minus_sign() else (exponent, target)

"""One random attempt to solve a System: eliminate what is linear, guess the rest, and never go back.

Unlike z3 it gives points in general position, and it can take logarithms.
"""

from collections.abc import Sequence
from itertools import pairwise
from random import Random
from typing import Any

from derive.algebra.evaluate import SIGNS
from derive.algebra.evaluate_numbers import Irrational, Number, exp, log, power, sign
from derive.prove.points import Menu, near_bounds
from derive.prove.roots import real_roots
from derive.prove.setting import Unsupported
from derive.prove.system import (
    Exponential,
    Formula,
    Junction,
    Polynomial,
    Relation,
    System,
    both,
    compare,
    constant,
    junction,
    multiply,
    relation,
    replace,
    subtract,
    value_of,
)

LONGEST_NUMBER = 120  # characters


def propagate(system: System, order: Sequence[int], menu: Menu, random: Random) -> list[Number] | None:
    """Unknowns early in the order are guessed, and late ones solved for."""
    return _Attempt(system, order, menu, random).run()


def _replaced(formula: Formula, unknown: int, value: Polynomial) -> Formula:
    if isinstance(formula, Junction):
        return junction(formula.every, (_replaced(part, unknown, value) for part in formula.parts))
    if isinstance(formula, bool):
        return formula
    polynomial = replace(formula.polynomial, unknown, value)
    return formula if polynomial is formula.polynomial else relation(polynomial, formula.sign)


def _is_denied(choice: Formula, parts: Sequence[Formula]) -> bool:
    return isinstance(choice, Relation) and any(
        isinstance(part, Relation)
        and part.polynomial == choice.polynomial
        and not set(SIGNS[part.sign]) & set(SIGNS[choice.sign])
        for part in parts
    )


class _Attempt:
    def __init__(self, system: System, order: Sequence[int], menu: Menu, random: Random) -> None:
        self._signs, self._menu, self._random = system.signs, menu, random
        self._open = list(order)
        self._formula = both(*system.formulas)
        self._exponentials = list(system.exponentials)
        self._solved: list[tuple[int, Polynomial]] = []

    def run(self) -> list[Number] | None:
        for unknown in sorted(self._signs):
            self._set(unknown, constant(self._random.choice((1, -1))))
        while self._formula is not False and (self._open or self._exponentials):
            steps = self._eliminate, self._follow_exponential, self._branch, self._solve, self._cancel
            if not any(step() for step in steps):
                self._guess(self._open[0])
        if self._formula is False:
            return None
        values: list[Number] = [0] * len(self._solved)
        for unknown, value in reversed(self._solved):
            total: Number = 0
            for term, number in value.items():
                total = total + (number * values[term[0]] if term else number)
            values[unknown] = total
        return values

    def _parts(self) -> list[Formula]:
        formula = self._formula
        return formula.parts if isinstance(formula, Junction) and formula.every else [formula]

    def _set(self, unknown: int, value: Polynomial) -> None:
        if any(isinstance(number, Irrational) and len(str(number)) > LONGEST_NUMBER for number in value.values()):
            raise Unsupported("the closed forms grow too long")
        self._open.remove(unknown)
        self._solved.append((unknown, value))
        self._formula = _replaced(self._formula, unknown, value)
        self._exponentials = [
            Exponential(*(replace(side, unknown, value) for side in pair)) for pair in self._exponentials
        ]

    def _eliminate(self) -> bool:
        for part in self._parts():
            if not isinstance(part, Relation) or part.sign != "=":
                continue
            terms = [term for term in part.polynomial if term]
            if any(len(term) > 1 for term in terms):
                continue
            # Dividing by a closed form makes the later ones long.
            plain = [term for term in terms if not isinstance(part.polynomial[term], Irrational)]
            pivot = max(plain or terms, key=lambda term: self._open.index(term[0]))
            rest = {term: number for term, number in part.polynomial.items() if term != pivot}
            self._set(pivot[0], multiply(rest, constant(-power(part.polynomial[pivot], -1))))
            return True
        return False

    def _solve(self) -> bool:
        """Take a root of an equation in one unknown."""
        for part in self._parts():
            if isinstance(part, Relation) and part.sign == "=" and len(own := set().union(*part.polynomial)) == 1:
                (unknown,) = own
                degrees = range(max(map(len, part.polynomial)) + 1)
                roots = self._fitting(unknown, real_roots([part.polynomial.get((unknown,) * k, 0) for k in degrees]))
                if not roots:
                    raise Unsupported("no root has a closed form")
                self._set(unknown, constant(self._random.choice(roots)))
                return True
        return False

    def _follow_exponential(self) -> bool:
        for pair in self._exponentials:
            value, exponent = map(value_of, pair)
            if exponent is not None:
                equation = compare(pair.value, "=", constant(exp(exponent)))
            elif value is not None:
                equation = sign(value) <= 0 or compare(pair.exponent, "=", constant(log(value)))
            else:
                continue
            self._exponentials.remove(pair)
            self._formula = both(self._formula, equation)
            return True
        return False

    def _branch(self) -> bool:
        parts = list(self._parts())
        for position, part in enumerate(parts):
            if isinstance(part, Junction):
                parts[position] = self._random.choice([c for c in part.parts if not _is_denied(c, parts)] or part.parts)
                self._formula = both(*parts)
                return True
        return False

    def _cancel(self) -> bool:
        """Make an equation linear by subtracting another that has the same product."""
        parts = list(self._parts())
        seen: dict[tuple[int, ...], Polynomial] = {}
        for position, part in enumerate(parts):
            if isinstance(part, Relation) and part.sign == "=":
                product, *others = (term for term in part.polynomial if len(term) > 1)
                if not others and (earlier := seen.setdefault(product, part.polynomial)) is not part.polynomial:
                    scaled = multiply(earlier, constant(part.polynomial[product] * power(earlier[product], -1)))
                    difference = subtract(part.polynomial, scaled)
                    difference.pop(product, None)
                    parts[position] = relation(difference, "=")
                    self._formula = both(*parts)
                    return True
        return False

    def _bounds(self, unknown: int) -> list[Relation]:
        """The relations that hold no other unknown."""
        relations = (part for part in self._parts() if isinstance(part, Relation) and part.sign != "=")
        return [part for part in relations if set().union(*part.polynomial) == {unknown}]

    def _fitting(self, unknown: int, numbers: Sequence[Any]) -> list[Any]:
        bounds = self._bounds(unknown)
        return [x for x in numbers if all(_replaced(bound, unknown, constant(x)) for bound in bounds)]

    def _guess(self, unknown: int) -> None:
        choices = self._fitting(unknown, self._menu)
        linear = [bound.polynomial for bound in self._bounds(unknown) if bound.polynomial.keys() <= {(), (unknown,)}]
        ends = sorted((-bound.get((), 0) * power(bound[unknown,], -1) for bound in linear), key=float)
        if ends and len(set(choices)) < 2:
            between = [x for pair in pairwise(ends) for x in near_bounds(*pair)]
            choices += self._fitting(unknown, [*near_bounds(None, ends[0]), *between, *near_bounds(ends[-1], None)])
        # An optimum tends to lie on a boundary.
        choices += self._fitting(unknown, [end for end in ends if end]) * (1 + len(choices) // 2)
        self._set(unknown, constant(self._random.choice(choices or self._menu)))

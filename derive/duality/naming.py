"""Multipliers under the names that a user asks for."""

import re
from collections.abc import Sequence
from dataclasses import replace

from sympy import Tuple

from derive.algebra.expr import Index
from derive.algebra.printing.symbols import GREEK
from derive.duality.derivation import Derivation
from derive.duality.dualise import dualise
from derive.duality.problem import Problem
from derive.errors import InputError

_MARKS = {"*": "_star", "+": "_plus", "-": "_minus", "'": "_prime"}
_SPELT_OUT = str.maketrans({letter: word for word, letter in GREEK.items()} | _MARKS | dict.fromkeys("\\{}^$ ", ""))
_NAME = re.compile(rf"({'|'.join(GREEK)}|[A-Za-z])(?:_?([0-9]+))?((?:_(?:hat|bar|tilde|star|plus|minus|prime))?)")


def dualise_with(problem: Problem, multipliers: Sequence[str]) -> Derivation:
    """The names go to the constraints in order, those that the standard form adds included. Any left keep their own."""
    names = tuple(map(_name, multipliers))
    renamed = {constraint.multiplier for constraint in problem.constraints[: len(names)]}
    kept = tuple(quantity for quantity in problem.quantities if quantity.name not in renamed)
    formulas = Tuple(problem.objective, *(constraint.relation for constraint in problem.constraints))
    taken = {quantity.name for quantity in kept} | {size.name for quantity in kept for size in quantity.axes}
    taken |= {index.name for index in formulas.atoms(Index)} | {c.multiplier for c in problem.constraints[len(names) :]}
    for name in names:
        if names.count(name) > 1:
            raise InputError(f"two multipliers cannot both be called {name}")
        if name in taken:
            raise InputError(f"a multiplier cannot be called {name}, since the problem uses that symbol")
    derivation = dualise(replace(problem, quantities=kept, multiplier_names=names))
    if len(names) > (count := len(derivation.standard.constraints)):
        raise InputError(f"too many names of multipliers: the problem has {count}, one for each constraint")
    return derivation


def _name(written: str) -> str:
    r"""As data files have it: `alpha_star` for α*, `\alpha^*` or `alpha_star`."""
    if found := _NAME.fullmatch(written.translate(_SPELT_OUT)):
        return found[1] + (f"_{found[2]}" if found[2] else "") + found[3]
    raise InputError(f"{written!r} cannot name a multiplier: give one letter, as in u, lambda, λ, mu_1 or alpha_star")

"""Ask z3 about a System. Each question gets a new context and a budget of steps, so answers do not vary."""

from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from itertools import combinations
from math import isclose
from typing import Any

from derive.algebra.effort import spend
from derive.algebra.evaluate import Irrational, Number
from derive.prove.roots import real_roots
from derive.prove.setting import Unsupported
from derive.prove.system import (
    Formula,
    Junction,
    Polynomial,
    System,
    add,
    both,
    compare,
    constant,
    either,
    relation,
)

PROOF_STEPS = 150_000
SEARCH_STEPS = 40_000
MOST_PRODUCTS = 20  # of unknowns, in a search. With more, z3 is slow and seldom finds anything.
# z3 counts no steps inside its arithmetic on algebraic numbers, which on rare questions never ends.
LAST_RESORT_MS = 5_000
_EFFORT_OF_ASKING, _STEPS_AS_ONE = 300, 30  # in operations on terms, which take as long


def impossible(system: System) -> bool:
    """Whether no real numbers satisfy it. False may only mean that the budget ran out."""
    return _ask(_script(system), PROOF_STEPS)[0] == "unsat"


def solutions(system: System) -> Iterator[list[Number]]:
    """Distinct values of the unknowns, while they are found. Exponentials are known to z3 by a few laws only."""
    terms = {tuple(u for u in term if u not in system.signs) for f in system.formulas for term in _terms(f)}
    script = _script(system) if sum(len(term) > 1 for term in terms) <= MOST_PRODUCTS else None
    while script is not None and (found := _next_model(script)):
        model, script = found
        yield [model.get(unknown, int(unknown in system.signs)) for unknown in range(len(system.unknowns))]


def _terms(formula: Formula) -> Iterator[tuple[int, ...]]:
    if isinstance(formula, Junction):
        yield from (term for part in formula.parts for term in _terms(part))
    elif not isinstance(formula, bool):
        yield from formula.polynomial


@lru_cache(maxsize=1024)
def _next_model(script: str) -> tuple[dict[int, Number], str | None] | None:
    """A model in closed form, and the script that asks for another."""
    import z3

    answer, solver = _ask(script, SEARCH_STEPS)
    if answer != "sat":
        return None
    model = solver.model()
    values: dict[int, Number] = {}
    same = []
    for declaration in model.decls():
        name, value = declaration.name(), model[declaration]
        if name[0] == "s":
            values[int(name[1:])] = 1 if z3.is_true(value) else -1
        elif name[0] == "v" and z3.is_rational_value(value):
            values[int(name[1:])] = Fraction(value.as_string())
            same.append(f"(= {name} {value.sexpr()})")
        elif name[0] == "v":
            near = Fraction(value.approx(20).as_string())
            roots = real_roots([Fraction(number.as_string()) for number in value.poly()])
            if (root := next((r for r in roots if isclose(float(r), near, rel_tol=1e-9)), None)) is None:
                return None
            values[int(name[1:])] = root
            low, high = (_polynomial(constant(near + side * Fraction(1, 10**9)), set()) for side in (-1, 1))
            same.append(f"(< {low} {name} {high})")
    return values, f"{script}\n(assert (not (and {' '.join(sorted(same))})))" if same else None


def _script(system: System) -> str:
    lines = [
        f"(declare-const s{unknown} Bool)" if unknown in system.signs else f"(declare-const v{unknown} Real)"
        for unknown in range(len(system.unknowns))
    ]
    lines += [f"(assert {_formula(formula, system.signs)})" for formula in system.formulas + _laws(system)]
    return "\n".join([*lines, ""])


def _ask(script: str, steps: int) -> tuple[str, Any]:
    import z3

    solver = z3.SimpleSolver(ctx=z3.Context())
    solver.set("rlimit", steps, "timeout", LAST_RESORT_MS, "ctrl_c", False)
    # These two heuristics take much time for each step, and settle nothing here that the others do not.
    solver.set("arith.nl.grobner", False, "arith.nl.horner", False)
    solver.from_string(script)
    answer = str(solver.check())
    spend(_EFFORT_OF_ASKING + solver.statistics().get_key_value("rlimit count") // _STEPS_AS_ONE)
    return answer, solver


def _laws(system: System) -> list[Formula]:
    """exp is increasing, passes through (0, 1) and lies above its tangent there."""
    pairs = [(constant(1), constant(0)), *system.exponentials]
    laws = [
        either(relation(value, "<="), compare(value, ">=", add(exponent, constant(1))))
        for value, exponent in system.exponentials
    ]
    for (first, at_first), (second, at_second) in combinations(pairs, 2):
        orders = [both(compare(first, sign, second), compare(at_first, sign, at_second)) for sign in "<=>"]
        laws.append(either(relation(first, "<="), relation(second, "<="), *orders))
    return laws


def _formula(formula: Formula, signs: set[int]) -> str:
    if isinstance(formula, bool):
        return str(formula).lower()
    if isinstance(formula, Junction):
        return f"({'and' if formula.every else 'or'} {' '.join(_formula(part, signs) for part in formula.parts)})"
    return f"({'distinct' if formula.sign == '!=' else formula.sign} {_polynomial(formula.polynomial, signs)} 0.0)"


def _polynomial(polynomial: Polynomial, signs: set[int]) -> str:
    terms = []
    for term, number in polynomial.items():
        if isinstance(number, Irrational):
            raise Unsupported("a coefficient is irrational")
        text = f"(/ {abs(number.numerator)}.0 {number.denominator}.0)"
        text = f"(- {text})" if number < 0 else text
        if reals := [f"v{unknown}" for unknown in term if unknown not in signs]:
            text = f"(* {text} {' '.join(reals)})"
        # A label is a choice between two linear terms, where a product would be nonlinear.
        if labels := [f"s{unknown}" for unknown in sorted(signs.intersection(term)) if term.count(unknown) % 2]:
            positive = labels[0]
            for label in labels[1:]:
                positive = f"(= {positive} {label})"
            text = f"(ite {positive} {text} (- {text}))"
        terms.append(text)
    return f"(+ 0.0 {' '.join(terms)})"

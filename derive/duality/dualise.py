"""The textbook recipe, from a primal problem to its dual."""

from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from sympy import Expr

from derive.algebra.derivative import chain_rule, derivative
from derive.algebra.expr import Compare, Entry
from derive.algebra.normal import TooLarge
from derive.algebra.substitute import substitute
from derive.duality.convexity import radii, strength
from derive.duality.derivation import Conditions, Derivation, Dual, Equation, Strength
from derive.duality.infimum import infimum
from derive.duality.lifting import with_residuals
from derive.duality.problem import Problem
from derive.duality.recovery import recovery
from derive.duality.reduction import distinct, reduced
from derive.duality.scope import Scope
from derive.duality.separation import NoClosedForm, separate
from derive.duality.slackness import case_tables
from derive.duality.standard import lagrangian, standard_form, weighted


@lru_cache(256)
def dualise(problem: Problem) -> Derivation:
    """Where there is no closed form, the result has an obstacle and no dual, but all that comes before."""
    try:
        opening = _opening(problem, _strength(problem), lift=True)
    except TooLarge as error:
        unknown = Strength("weak", "Only weak duality is claimed: convexity was not examined.")
        return replace(_opening(problem, unknown, lift=False), obstacle=f"The problem is out of reach: {error}.")
    try:
        return _completed(opening)
    except NoClosedForm as error:
        obstacle = str(error)
    except TooLarge as error:
        obstacle = f"The dual is out of reach: {error}."
    with suppress(TooLarge):
        opening = replace(opening, cases=case_tables(Scope(opening.standard), ()))
    return replace(opening, obstacle=obstacle)


def _strength(problem: Problem) -> Strength:
    """Naming an affine argument changes no curvature, but may bring it to light."""
    first = strength(problem)
    second = strength(with_residuals(problem)) if first.kind == "weak" else first
    return first if second.kind == "weak" else second


def _gradient(function: Expr, entry: Entry, scope: Scope) -> Expr:
    try:
        with suppress(NoClosedForm):
            polynomial, separables = separate(function, scope)
            own = separables.get(entry.name)
            if own and not own.over:
                return own.slope + scope.tidy(derivative(polynomial, entry, scope.problem.symbols))
        return scope.tidy(chain_rule(function, entry))
    except TooLarge:
        return chain_rule(function, entry)


def _opening(problem: Problem, grounds: Strength, *, lift: bool) -> Derivation:
    """All that needs no infimum."""
    standard, lifts = standard_form(problem, lift=lift)
    scope, function = Scope(standard), lagrangian(standard)
    gradients = tuple(Equation(entry, _gradient(function, entry, scope)) for entry in map(scope.entry, scope.variables))
    inequalities = [constraint for constraint in standard.constraints if not constraint.is_equality]
    kkt = Conditions(
        primal=tuple(constraint.relation for constraint in standard.constraints),
        dual=tuple(Compare(scope.multipliers[constraint.multiplier], ">=", 0) for constraint in inequalities),
        slackness=tuple(Compare(weighted(constraint).as_coeff_Mul()[1], "=", 0) for constraint in inequalities),
        stationarity=tuple(Compare(gradient.expression, "=", 0) for gradient in gradients),
    )
    return Derivation(problem, standard, grounds, function, gradients, (), (), None, (), None, kkt, lifts=lifts)


def _completed(opening: Derivation) -> Derivation:
    scope = Scope(opening.standard)
    least = infimum(opening.lagrangian, scope)
    function = Dual(least.value, distinct(opening.kkt.dual + least.domain, scope), tuple(scope.multipliers))
    dual, eliminated = reduced(function, scope, opening.lifts)
    cases = case_tables(scope, eliminated)
    optimal = least.minimisers
    for zero in (equation.entry for equation in eliminated if equation.expression == 0):
        optimal = tuple(replace(known, expression=substitute(known.expression, zero, 0)) for known in optimal)
    return replace(
        opening,
        minimisers=least.minimisers,
        steps=least.steps,
        function=function,
        eliminated=eliminated,
        dual=dual,
        cases=cases,
        recovery=recovery(scope, optimal, opening.lifts, cases),
        assuming=tuple(Compare(radius, "!=", 0) for radius in radii(scope)),
    )

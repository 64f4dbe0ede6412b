"""The textbook recipe, from a primal problem to its dual."""

from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from sympy import Expr, S

from derive.algebra.derivative import chain_rule, derivative
from derive.algebra.expr import Compare, Entry, Total
from derive.algebra.normal import TooLarge
from derive.algebra.substitute import substitute
from derive.duality.convexity import radii, strength
from derive.duality.derivation import Conditions, Derivation, Dual, Equation, Strength
from derive.duality.domains import explicit, taken_for_granted
from derive.duality.functions.norm import EUCLIDEAN
from derive.duality.infimum import Infimum, infimum
from derive.duality.lifting import with_residuals
from derive.duality.problem import Problem
from derive.duality.recovery import recovery
from derive.duality.reduction import distinct, reduced
from derive.duality.scope import Scope
from derive.duality.separation import NoClosedForm, Separable, separate
from derive.duality.slackness import case_tables
from derive.duality.standard import admissible, complementary, lagrangian, standard_form
from derive.duality.unbounded import falls_along_a_line


@lru_cache(256)
def dualise(problem: Problem) -> Derivation:
    """Where there is no closed form, the result has an obstacle and no dual, but all that comes before."""
    try:
        opening = _opening(problem, _strength(explicit(problem)), lift=True)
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
        if opening.strength.kind == "weak" and falls_along_a_line(opening.lagrangian, Scope(opening.standard)):
            obstacle = "The Lagrangian is not convex, and is unbounded below whatever the multipliers."
        opening = replace(opening, cases=case_tables(Scope(opening.standard), ()))
    return replace(opening, obstacle=obstacle)


def _strength(problem: Problem) -> Strength:
    """Naming an affine argument changes no curvature, but may bring it to light."""
    first = strength(problem)
    second = strength(with_residuals(problem)) if first.kind == "weak" else first
    return first if second.kind == "weak" else second


def _own_terms(function: Expr, entry: Entry, scope: Scope) -> tuple[Separable, Expr] | None:
    """The variable's tabled function, and the derivative of all else."""
    with suppress(NoClosedForm, TooLarge):
        polynomial, separables = separate(function, scope)
        if entry.name in separables:
            return separables[entry.name], scope.tidy(derivative(polynomial, entry, scope.problem.symbols))
    return None


def _gradient(function: Expr, entry: Entry, scope: Scope) -> Expr:
    if (own := _own_terms(function, entry, scope)) and not own[0].over:
        return own[0].slope + own[1]
    try:
        return scope.tidy(derivative(function, entry, scope.problem.symbols))
    except TooLarge:
        return chain_rule(function, entry)


def _stationary(function: Expr, gradient: Equation, scope: Scope) -> tuple[Compare, ...]:
    """That the gradient is zero. For a norm, that a subgradient is, since an optimum may lie at its kink."""
    term, rest = _own_terms(function, gradient.entry, scope) or (None, S.Zero)
    if term is None or term.function.dual_norm is None:
        return (Compare(gradient.expression, "=", 0),)
    pull, argument = scope.tidy(-rest / term.scale), term.scale * term.entry + term.shift
    length = term.function.of(argument, term.over)
    aligned = Compare(Total(pull * argument, *term.over), "=", term.weight * length)
    if term.function == EUCLIDEAN:
        aligned = Compare(length * pull, "=", term.weight * argument)
    return aligned, Compare(term.function.dual_norm(pull, term.over), "<=", term.weight)


def _opening(problem: Problem, grounds: Strength, *, lift: bool) -> Derivation:
    """All that needs no infimum."""
    standard, lifts = standard_form(explicit(problem) if lift else problem, lift=lift)
    scope, function = Scope(standard), lagrangian(standard)
    gradients = tuple(Equation(entry, _gradient(function, entry, scope)) for entry in map(scope.entry, scope.variables))
    stationary = [_stationary(function, gradient, scope) for gradient in gradients]
    inequalities = [constraint for constraint in standard.constraints if not constraint.is_equality]
    kkt = Conditions(
        primal=tuple(constraint.relation for constraint in standard.constraints),
        dual=tuple(map(admissible, inequalities)),
        slackness=tuple(map(complementary, inequalities)),
        stationarity=(*(own[0] for own in stationary), *(bound for own in stationary for bound in own[1:])),
    )
    opening = Derivation(problem, standard, grounds, function, gradients, (), (), None, (), None, kkt, lifts=lifts)
    return replace(opening, assuming=tuple(taken_for_granted(problem, standard)) if lift else ())


def _completed(opening: Derivation) -> Derivation:
    scope = Scope(opening.standard)

    def as_dual(found: Infimum) -> Dual:
        return Dual(
            found.value, distinct(opening.kkt.dual + found.domain, scope), tuple(scope.multipliers), found.partial
        )

    whole = infimum(opening.lagrangian, scope)
    # A radius that is not zero makes a bound of the true domain tight, and the dual simpler.
    least = infimum(opening.lagrangian, scope, radii(scope)) if radii(scope) else whole
    dual, eliminated = reduced(as_dual(least), scope, opening.lifts)
    cases = case_tables(scope, eliminated)
    optimal = least.minimisers
    for zero in (equation.entry for equation in eliminated if equation.expression == 0):
        optimal = tuple(replace(known, expression=substitute(known.expression, zero, 0)) for known in optimal)
    return replace(
        opening,
        minimisers=whole.minimisers,
        steps=whole.steps,
        function=as_dual(whole),
        eliminated=eliminated,
        dual=dual,
        cases=cases,
        recovery=recovery(scope, optimal, opening.lifts, cases),
        assuming=(*opening.assuming, *least.assuming, *(Compare(radius, "!=", 0) for radius in radii(scope))),
    )

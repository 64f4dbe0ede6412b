"""Convexity by composition rules, and the ground on which strong duality then stands."""

from dataclasses import replace
from functools import partial

import sympy
from sympy import Add, Expr, Mul, S

from derive.algebra.expr import Absolute, Apply, Entry, Greatest, Indicator, Maximum, Opaque, Within, names_in
from derive.duality.derivation import Strength
from derive.duality.functions import recognise, slope_of
from derive.duality.problem import Constraint, Problem
from derive.duality.quadratics import is_convex as is_convex_quadratic
from derive.duality.scope import Scope, Term


def choices(core: Expr, scope: Scope) -> tuple[Expr, ...]:
    """What a kink is the largest of. Nothing, if it is no kink."""
    if isinstance(core, Absolute | sympy.Abs):
        return core.args[0], -core.args[0]
    if isinstance(core, Greatest):
        return () if scope.varies(core.args[1]) else core.args[:1]
    return core.args if isinstance(core, Maximum | sympy.Max) else ()


def _is_unspecified(expr: Expr) -> bool:
    return any(type(call) in (Opaque, Apply) for call in expr.atoms(Opaque, Apply))


def _is_mean(core: Expr, scope: Scope) -> bool:
    """Whether it is a product of roots of affine terms with exponents that add up to at most 1, which is concave."""
    powers = [factor.as_base_exp() for factor in Mul.make_args(core)]
    if not all(scope.is_affine(base) and not scope.varies(p) and not p.is_Integer for base, p in powers):
        return False
    exponents = [p for _, p in powers]
    return (
        all(scope.is_positive(p) and scope.is_positive(1 - p) for p in exponents) and scope.sign(1 - sum(exponents)) > 0
    )


def _is_convex_term(term: Term, scope: Scope) -> bool:
    if scope.is_affine(term.core):
        return True
    if pieces := choices(term.core, scope):
        return scope.sign(term.weight) > 0 and all(is_convex(piece, scope) for piece in pieces)
    if _is_mean(term.core, scope):
        return scope.sign(term.weight) < 0
    applied = recognise(term.core, scope)
    if (
        not applied
        or _is_unspecified(term.core)
        or isinstance(term.core, Indicator)
        or scope.sign(term.weight * applied.factor) <= 0
    ):
        return False
    if scope.is_affine(applied.argument):
        return True
    slope = slope_of(applied, scope)
    return bool(slope) and is_convex(slope * applied.argument, scope)


def doubtful_term(expr: Expr, scope: Scope) -> Expr | None:
    """A term that keeps it from being shown convex."""
    terms = list(scope.terms(expr))
    doubtful = [term for term in terms if not _is_convex_term(term, scope)]
    others = [term for term in doubtful if scope.degree(term.core) != 2]
    if others or not doubtful:
        return others[0].expression if others else None
    # Products such as xy may be convex together with the squares.
    for group in (doubtful, [term for term in terms if scope.degree(term.core) == 2]):
        if is_convex_quadratic(Add(*(term.expression for term in group)), scope):
            return None
    return doubtful[0].expression


def is_convex(expr: Expr, scope: Scope) -> bool:
    return doubtful_term(expr, scope) is None


def _is_polyhedral(expr: Expr, scope: Scope) -> bool:
    def flat(core: Expr) -> bool:
        pieces = choices(core, scope)
        return all(_is_polyhedral(piece, scope) for piece in pieces) if pieces else scope.is_affine(core)

    return all(flat(term.core) for term in scope.terms(expr))


def radii(scope: Scope) -> tuple[Entry, ...]:
    """The scalars R in whose square the problem is affine, and which other variables push up, as a ball's radius."""
    found = []
    for quantity in scope.problem.variables:
        radius = Entry(quantity.name)
        kept = [c for c in scope.problem.constraints if quantity.name in names_in(c.relation)]
        kept = [c for c in kept if scope.signed_by(c) != radius]
        terms = [
            [term for term in scope.terms(expr) if quantity.name in names_in(term.core)]
            for expr in (scope.problem.objective, *(constraint.expression for constraint in kept))
        ]
        squared = all(term.core == radius**2 for group in terms for term in group)
        if squared and terms[0] and all(scope.is_positive(term.weight) for term in terms[0]):
            below = [
                c.is_inequality and scope.sign(t.weight) < 0 for c, g in zip(kept, terms[1:], strict=True) for t in g
            ]
            shared = any(len(names_in(c.relation).intersection(scope.variables)) > 1 for c in kept)
            found.extend([radius] if shared and all(below) else [])
    return tuple(found)


def _in_squares(problem: Problem, squared: tuple[Entry, ...]) -> Problem:
    swap = {radius**2: radius for radius in squared}
    constraints = tuple(Constraint(c.relation.xreplace(swap)) for c in problem.constraints)
    return replace(problem, objective=problem.objective.xreplace(swap), constraints=constraints)


def _doubt(scope: Scope) -> str:
    problem = scope.problem
    if any(map(_is_unspecified, scope.expressions)):
        return (
            "nothing is known of the functions. It is strong if the objective and the inequalities are convex, "
            "the equalities are affine, and some point meets the inequalities strictly (Slater's condition)"
        )
    side, shape = (S.One, "convex") if problem.sense == "min" else (S.NegativeOne, "concave")
    if (term := doubtful_term(side * problem.objective, scope)) is not None:
        return f"the term {scope.text(Mul(side, term))} of the objective was not shown to be {shape}"
    for constraint in problem.constraints:
        if constraint.is_equality and not scope.is_affine(constraint.expression):
            return f"the equality {scope.text(constraint.relation)} is not affine"
        convex = scope.is_affine if isinstance(constraint.relation, Within) else partial(is_convex, scope=scope)
        if not convex(constraint.expression):
            return f"the constraint {scope.text(constraint.relation)} was not shown to be convex"
    return ""


def strength(problem: Problem) -> Strength:
    squared = radii(Scope(problem))
    scope = Scope(_in_squares(problem, squared) if squared else problem)
    if doubt := _doubt(scope):
        return Strength("weak", f"Only weak duality is claimed: {doubt}.")
    convex = "The problem is convex" + "".join(f" in {scope.text(radius**2)}" for radius in squared)
    convex += " (taken to be positive at the optimum)" if squared else ""
    cores = [term.core for expr in scope.expressions for term in scope.terms(expr)]
    restricted = any(
        _is_mean(core, scope) or ((a := recognise(core, scope)) and a.function.restricted) for core in cores
    )
    inside = " inside the domain of its functions" if restricted else ""
    if any(isinstance(constraint.relation, Within) for constraint in problem.constraints):
        return Strength(
            "slater",
            f"{convex}, so strong duality holds if some feasible point{inside} lies in the interior of each cone and "
            "meets the other inequalities that are not affine strictly (Slater's condition).",
        )
    if all(_is_polyhedral(constraint.expression, scope) for constraint in scope.problem.constraints):
        if not problem.constraints and not inside:
            return Strength("affine", f"{convex} and has no constraints of its own, so strong duality holds.", True)
        return Strength(
            "affine",
            f"{convex} and its constraints are affine, so strong duality holds if some point{inside} is feasible.",
            qualified=not inside,
        )
    return Strength(
        "slater",
        f"{convex}, so strong duality holds if some feasible point{inside} meets the inequalities that are not "
        "affine strictly (Slater's condition).",
    )

"""A point judged by the problem's own formulas, whichever solver gave it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sympy import Add, Expr

from derive.algebra.expr import Absolute
from derive.algebra.lambdify import Output
from derive.numeric.dual_program import is_quadratic
from derive.numeric.model import Model, Point
from derive.numeric.recovery import Recovered
from derive.numeric.structure import at_most_zero, magnitude, mentions
from solve.solution import ROUNDING, TOLERANCE, Family, Residuals, Sums, judge


@dataclass(frozen=True)
class Judged:
    """The two values are in the primal's own sense."""

    found: Recovered
    primal: Any
    dual: Any
    residuals: Residuals


def objectives(model: Model) -> list[Output]:
    """The objective as the author wrote it, and the dual's; where that has no closed form, the Lagrangian."""
    derivation = model.derivation
    dual = derivation.dual.objective if derivation.dual else derivation.lagrangian
    return [(derivation.problem.objective, ()), _in_own_sense(model, dual)]


def _in_own_sense(model: Model, expression: Expr) -> Output:
    return expression if model.derivation.problem.sense == "min" else -expression, ()


def _gradients(model: Model) -> list[Output]:
    return [(gradient.expression, gradient.entry.indices) for gradient in model.derivation.gradients]


def _dual_constraints(model: Model) -> tuple[list[Output], list[bool]]:
    relations = model.derivation.dual.constraints if model.derivation.dual else ()
    return list(map(at_most_zero, relations)), [relation.sign == "=" for relation in relations]


def dual_families(model: Model, point: Point) -> list[Family]:
    outputs, equalities = _dual_constraints(model)
    return list(map(Family, model.sums(outputs, point), equalities))


def primal_families(model: Model, point: Point) -> list[Family]:
    pairs = zip(model.derivation.standard.constraints, model.sums(model.constraints, point), strict=True)
    return [Family(sums, constraint.is_equality, point[constraint.multiplier]) for constraint, sums in pairs]


def _objective_size(model: Model, point: Point) -> np.ndarray:
    derivation = model.derivation
    # In a kernel form, terms with multipliers stand for the weights. Huge multipliers that cancel must not count.
    terms = Add.make_args(derivation.standard.objective)
    sizes = [Absolute(term) if mentions([term], model.multipliers.shapes) else magnitude(term) for term in terms]
    (lifted,) = model.evaluate([(Add(*sizes), ())], point)
    # A perfect fit has the value zero, up to the rounding of the data that it fits.
    origin = model.variables.zeros() | model.multipliers.zeros()
    (of_data,) = model.evaluate([(magnitude(derivation.problem.objective), ())], origin)
    if lifted == 0 and derivation.dual and is_quadratic(model) and not mentions(terms, model.multipliers.shapes):
        # Where every term of the primal is zero, the dual's terms cancel, up to their rounding.
        lifted = ROUNDING / TOLERANCE * model.evaluate([(magnitude(derivation.dual.objective), ())], point)[0]
    return lifted + (ROUNDING / TOLERANCE * of_data if np.isfinite(of_data) else 0)


def judged(model: Model, found: Recovered) -> Judged:
    point = found.point
    primal, dual = model.evaluate(objectives(model), point)
    if not np.isfinite(dual) and model.derivation.strength.kind != "weak":
        # On the edge of its domain the formula divides by zero. A convex Lagrangian is least where it is stationary.
        (dual,) = model.evaluate([_in_own_sense(model, model.derivation.lagrangian)], point)
    families = primal_families(model, point), dual_families(model, point)
    primal_sums = Sums(primal, _objective_size(model, point))
    residuals = judge(primal_sums, float(dual), *families, model.sums(_gradients(model), point))
    return Judged(found, float(primal), float(dual), residuals)


def judged_exactly(model: Model, found: Recovered) -> Judged | None:
    """None unless every KKT condition holds and the gap is zero, in fractions."""
    point, (outputs, equalities) = found.point, _dual_constraints(model)
    primal, dual = (value[()] for value in model.evaluate(objectives(model), point))
    holds = primal == dual and not any(
        gradient.astype(bool).any() for gradient in model.evaluate(_gradients(model), point)
    )
    for values, equality in zip(model.evaluate(outputs, point), equalities, strict=True):
        holds &= bool(np.all(values == 0 if equality else values <= 0))
    for constraint, values in zip(
        model.derivation.standard.constraints, model.evaluate(model.constraints, point), strict=True
    ):
        prices = point[constraint.multiplier]
        slack = (values <= 0) & (prices >= 0) & ((values == 0) | (prices == 0))
        holds &= bool(np.all(values == 0 if constraint.is_equality else slack))
    return Judged(found, primal, dual, Residuals(0.0, 0.0, 0.0, 0.0, 0.0)) if holds else None

"""A point judged by the problem's own formulas, whichever solver gave it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np
from sympy import Add, Expr

from derive.algebra.expr import Absolute, Compare, Determinant, Entry, Within
from derive.algebra.lambdify import Output, inverse_key
from derive.numeric.dual_program import dual_of, is_quadratic
from derive.numeric.model import Model, Point
from derive.numeric.recovery import Recovered
from derive.numeric.structure import at_most_zero, is_affine, magnitude, mentions
from solve.arithmetic import NOISE, inverse, is_definite
from solve.solution import LEEWAY, ROUNDING, TOLERANCE, Family, Residuals, Sums, judge, mixed, semidefinite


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


def _sums(model: Model, outputs: Sequence[Output], point: Point) -> list[Sums]:
    """Where eigenvectors enter, each entry of an unknown carries some of the rounding of the others."""
    if not model.has_matrices:
        return model.sums(outputs, point)
    sizes: dict[Any, np.ndarray] = {f"{name}#size": mixed(np.abs(array)) for name, array in point.items()}
    definite = (variable.name for variable in model.derivation.standard.variables if variable.definite)
    sizes |= {inverse_key(f"{name}#size"): mixed(np.abs(inverse(point[name]))) for name in definite}
    magnitudes = [(_with_sizes(magnitude(expression), tuple(point)), axes) for expression, axes in outputs]
    return list(map(Sums, model.evaluate(outputs, point), model.evaluate(magnitudes, point | sizes)))


@lru_cache(maxsize=1024)
def _with_sizes(expression: Expr, names: tuple[str, ...]) -> Expr:
    entries = [entry for entry in expression.atoms(Entry) if entry.name in names]
    return expression.xreplace({Absolute(entry): entry.func(f"{entry.name}#size", *entry.indices) for entry in entries})


def _family(relation: Compare | Within, sums: Sums, multipliers: np.ndarray | None = None) -> Family:
    if isinstance(relation, Within):
        return semidefinite(sums, multipliers)
    return Family(sums, relation.sign == "=", multipliers)


def dual_families(model: Model, point: Point) -> list[Family]:
    relations = list(model.derivation.dual.constraints if model.derivation.dual else ())
    relations += [cone for cone in model.derivation.kkt.dual if isinstance(cone, Within) and cone not in relations]
    return list(map(_family, relations, _sums(model, list(map(at_most_zero, relations)), point)))


def primal_families(model: Model, point: Point) -> list[Family]:
    pairs = zip(model.derivation.standard.constraints, _sums(model, model.constraints, point), strict=True)
    return [_family(constraint.relation, sums, point[constraint.multiplier]) for constraint, sums in pairs]


def _stationarity(model: Model, point: Point) -> list[Sums]:
    """The gradients, or with a norm the conditions on its subgradient, which hold at its kink too."""
    conditions = model.derivation.kkt.stationarity
    if not model.has_kinks:
        return _sums(model, _gradients(model), point)
    families = map(_family, conditions, _sums(model, list(map(at_most_zero, conditions)), point))
    return [Sums(family.violations, family.sums.sizes) for family in families]


def _objective_size(model: Model, point: Point) -> np.ndarray:
    derivation = model.derivation
    # In a kernel form, terms with multipliers stand for the weights. Huge multipliers that cancel must not count.
    terms = Add.make_args(derivation.standard.objective)
    sizes = [Absolute(term) if mentions([term], model.multipliers.shapes) else magnitude(term) for term in terms]
    (lifted,) = model.evaluate([(Add(*sizes), ())], point)
    # A perfect fit has the value zero, up to the rounding of the data that it fits.
    origin = model.variables.zeros() | model.multipliers.zeros()
    is_fitted = model.has_kinks and lifted == 0  # an unsquared norm keeps the rounding of the fit too
    (of_data,) = model.evaluate([(magnitude(derivation.problem.objective), ())], point if is_fitted else origin)
    if lifted == 0 and derivation.dual and not mentions(terms, model.multipliers.shapes):
        lifted = ROUNDING / TOLERANCE * _size_beside_zero(model, point)
    return lifted + (ROUNDING / TOLERANCE * of_data if np.isfinite(of_data) else 0)


def _size_beside_zero(model: Model, point: Point) -> np.ndarray:
    """Where every term of the primal is zero, the dual's terms cancel, up to their rounding."""
    dual, _ = dual_of(model)
    if not (is_quadratic(model) or is_affine((dual.objective, ()), dual.multipliers, model.symbols)):
        return np.zeros(())
    own, whole = _sums(model, [(dual.objective, ()), (model.derivation.lagrangian, ())], point)
    # A matrix inequality carries rounding even so. Multipliers that run away must not excuse a gap with it.
    return whole.sizes if model.matrix_inequalities and abs(own.values) <= NOISE * own.sizes else own.sizes


def _slopes_under_log_det(model: Model, point: Point) -> Iterator[Sums]:
    """Where log det falls without end its slope fades. What the slope is worth across the whole matrix does not."""
    standard = model.derivation.standard
    terms = Add.make_args(standard.objective)
    worth = Add(*(magnitude(term) if term.has(Determinant) else Absolute(term) for term in terms))
    for gradient in model.derivation.gradients:
        if standard.symbols[gradient.entry.name].definite:
            slope, size = model.evaluate([(gradient.expression, gradient.entry.indices), (worth, ())], point)
            yield Sums(np.sum(slope * point[gradient.entry.name]), LEEWAY * size)


def judged(model: Model, found: Recovered) -> Judged:
    point = found.point
    primal, dual = model.evaluate(objectives(model), point)
    if (
        not np.isfinite(dual)
        and model.derivation.strength.kind != "weak"
        and not objectives(model)[1][0].has(Determinant)
    ):
        # On the edge of its domain the formula divides by zero. A convex Lagrangian is least where it is stationary.
        (dual,) = model.evaluate([_in_own_sense(model, model.derivation.lagrangian)], point)
    families = primal_families(model, point), dual_families(model, point)
    primal_sums = Sums(primal, _objective_size(model, point))
    slopes = [*_stationarity(model, point), *_slopes_under_log_det(model, point)]
    residuals = judge(primal_sums, float(dual), *families, slopes)
    if not all(is_definite(point[q.name]) for q in model.derivation.standard.variables if q.definite):
        residuals = replace(residuals, primal=1.0)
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

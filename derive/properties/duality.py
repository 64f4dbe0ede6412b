"""What must hold of every derivation: weak and strong duality, and the KKT conditions."""

from collections.abc import Sequence
from functools import lru_cache, partial

import numpy as np
import sympy

from derive.algebra.expr import Within, names_in
from derive.algebra.printing import text
from derive.duality.derivation import Derivation
from derive.numeric.structure import is_rational
from derive.properties.trial import (
    TOLERANCE,
    Property,
    Relations,
    Trial,
    Values,
    is_strict,
    require,
    require_equal,
    shown,
)

_HUGE = 1e6


def duality_properties(derivation: Derivation) -> list[Property]:
    always = [Property("gradients", "each gradient is the slope of the Lagrangian", _gradients, False)]
    if derivation.dual:
        always += [
            Property("dual-function", "the dual objective is the Lagrangian at its stationary point", _function, False),
            Property("weak-duality", "no feasible point of the dual beats one of the primal", _weak, False),
        ]
    if derivation.strength.kind == "weak":
        return always
    has_cone = any(isinstance(condition, Within) for condition in derivation.kkt.dual)
    conditions = {
        "primal": ("primal-feasibility", "the optimum meets the primal's constraints"),
        "dual": ("dual-feasibility", "the multipliers of inequalities are nonnegative" + " or semidefinite" * has_cone),
        "slackness": (
            "slackness",
            "each inequality is orthogonal to its multiplier"
            if has_cone
            else "each inequality is tight or has a zero multiplier",
        ),
        "stationarity": ("stationarity", "the Lagrangian is stationary at the optimum"),
    }
    return [
        *always,
        Property("status", "the solver settles the instance, and no feasible point contradicts it", _status, False),
        Property("strong-duality", "the primal and dual values are equal at the optimum", _strong),
        *(
            Property(name, f"KKT: {statement}", partial(_condition, part))
            for part, (name, statement) in conditions.items()
            if getattr(derivation.kkt, part)
        ),
    ]


def require_all(trial: Trial, relations: Relations, values: Values, where: str, scale: float) -> None:
    for relation in relations:
        with np.errstate(all="ignore"):
            excess = trial.excess(relation, values)
        if not excess <= TOLERANCE * scale:
            written = text(relation, trial.formulas.standard.symbols)
            require(False, f"{written} fails by {shown(excess)} {where}")


def _with_optimum(trial: Trial, point: Values, share: float) -> Values:
    """The point, moved that share of the way to the optimum."""
    unknown = point.keys() - trial.given.keys() if share else ()
    return point | {name: (1 - share) * point[name] + share * trial.optimum[name] for name in unknown}


def _shares(trial: Trial) -> tuple[float, ...]:
    return (0, 0.5, 0.99) if trial.status == "optimal" else (0,)


def _random_unknowns(trial: Trial) -> Values:
    generator = trial.random("unknowns")
    unknown = [name for name in trial.formulas.standard.symbols if name not in trial.given]
    return {name: trial.shaped(name, generator.uniform(0.5, 1.5, trial.shape(name)), ridge=1) for name in unknown}


def _gradients(trial: Trial) -> bool:
    values, step, checked = trial.given | _random_unknowns(trial), 1e-4, False
    for gradient in trial.formulas.gradients:
        name = gradient.entry.name
        direction = trial.shaped(name, trial.random(name).uniform(-1, 1, trial.shape(name)))
        far, near, back, behind = (
            trial.value(trial.formulas.lagrangian, values | {name: values[name] + k * step * direction})
            for k in (2, 1, -1, -2)
        )
        slope, coarse = (near - back) / (2 * step), (far - behind) / (4 * step)
        if np.isfinite([slope, coarse]).all():
            derived = np.sum(trial.value(gradient.expression, values, gradient.entry.indices) * direction)
            doubt = 1 + float(abs(near)) + 2 * float(abs(slope - coarse)) / TOLERANCE
            require_equal(derived, slope, f"the gradient in {name} and a difference quotient disagree", doubt)
            checked = True
    return checked


def _function(trial: Trial) -> bool:
    formulas, point = trial.formulas, trial.dual_point
    if formulas.function is None:
        return False
    if inside := trial.feasible(formulas.function.multipliers, formulas.function.constraints, "function"):
        where = f"at {_listed(formulas.function.multipliers, inside)}, where the dual function is finite"
        require_all(trial, trial.dual.constraints, inside, where, 10)
    if point is None:
        return False
    values = _random_unknowns(trial) | _with_optimum(trial, point, _shares(trial)[:2][-1])
    for equation in (*formulas.eliminated, *formulas.minimisers):
        found = trial.value(equation.expression, values, equation.entry.indices)
        if not np.all(np.abs(found) < _HUGE):
            return False  # on the edge of the domain, where the infimum is only a limit
        values[equation.entry.name] = np.broadcast_to(found, trial.shape(equation.entry.name))
    where = f"at the dual-feasible point {_listed(trial.dual.multipliers, values)}"
    scale = (1 + max(float(np.abs(array).max(initial=0)) for array in values.values())) ** 2
    lagrangian = trial.value(formulas.lagrangian, values)
    if not np.isfinite(lagrangian):
        return False
    # Where a variable has no formula and the Lagrangian is curved in it, as in a norm, this point is not the least.
    drawn = {v.name for v in formulas.standard.variables} - {m.entry.name for m in formulas.minimisers}
    least = not any(drawn & names_in(gradient.expression) for gradient in formulas.gradients)
    stationarity = formulas.kkt.stationarity if least else ()
    require_all(trial, (*formulas.function.constraints, *stationarity), values, where, scale)
    for name, dual in (("dual function", formulas.function), ("dual objective", trial.dual)):
        value = trial.value(dual.objective, values)
        if least or value > lagrangian:
            require_equal(value, lagrangian, f"the {name} is not the Lagrangian's least value {where}", scale**0.5)
    return True


def _weak(trial: Trial) -> bool:
    primal, dual, checked = trial.primal_point, trial.dual_point, False
    if primal is None or dual is None:
        return False
    for share in _shares(trial):
        at_primal, at_dual = (_with_optimum(trial, point, share) for point in (primal, dual))
        upper = trial.sense * trial.value(trial.formulas.problem.objective, at_primal)
        lower = trial.value(trial.dual.objective, at_dual)
        # A problem may be convex only in the square of a variable, and rounding may carry a point past a pole.
        outside = any(trial.excess(c.relation, at_primal) > 1e-9 for c in trial.formulas.problem.constraints)
        if np.all(np.abs([upper, lower]) < _HUGE) and not outside:
            require(
                lower <= upper + TOLERANCE * (1 + abs(upper) + abs(lower)),
                f"the dual value {shown(trial.sense * lower)} at {_listed(trial.dual.multipliers, at_dual)} beats "
                f"the primal value {shown(trial.sense * upper)} at {_listed(trial.primal_names, at_primal)}",
            )
            checked = True
    return checked


def _status(trial: Trial) -> bool:
    result = trial.result
    if result.status == "inaccurate":
        # With logarithms or curved constraints an optimum may be only a limit, which no solver can certify.
        require(not _is_quadratic_program(trial.derivation), f"the solver found no optimum: {result.message}")
        return False
    if result.status == "infeasible" and (point := trial.primal_point):
        # A constraint that the objective's domain imposes can make an instance infeasible too.
        outside = not np.isfinite(trial.value(trial.formulas.problem.objective, point))
        require(outside, f"it is called infeasible, but {_listed(trial.primal_names, point)} is feasible")
    if result.status == "unbounded" and (point := trial.dual_point):
        outside = not np.isfinite(trial.value(trial.dual.objective, point))
        require(outside, f"it is called unbounded, but the dual has the point {_listed(trial.dual.multipliers, point)}")
    return True


@lru_cache(maxsize=32)
def _is_quadratic_program(derivation: Derivation) -> bool:
    objective = derivation.standard.objective
    whole_powers = all(power.exp in (-1, 2) for power in objective.atoms(sympy.Pow))
    divided_by = {name for power in objective.atoms(sympy.Pow) if power.exp == -1 for name in names_in(power)}
    variables = {variable.name for variable in derivation.standard.variables}
    polynomial = whole_powers and not divided_by & variables and not objective.has(sympy.log, sympy.exp)
    # A witness is in fractions, which a root among the coefficients rules out.
    is_exact = all(is_rational(constraint.expression) for constraint in derivation.standard.constraints)
    return derivation.strength.kind == "affine" and polynomial and is_exact and derivation.dual is not None


def _strong(trial: Trial) -> bool:
    optimum, scale = trial.optimum, trial.scale
    closed = trial.formulas.dual
    require_all(trial, closed.constraints if closed else (), optimum, "at the optimum", scale)
    primal = trial.value(trial.formulas.problem.objective, optimum)
    dual = trial.sense * trial.value(closed.objective if closed else trial.formulas.lagrangian, optimum)
    if closed and not np.isfinite(dual) and any(map(is_strict, closed.constraints)):
        dual = trial.sense * trial.value(trial.formulas.lagrangian, optimum)  # 0/0 on the edge of an open domain
    require_equal(primal, dual, "the primal and dual values differ", scale)
    reported = np.array([trial.result.primal_value, trial.result.dual_value], dtype=float)
    require_equal(reported, [primal, dual], "the values reported are not those of the solution", scale)
    return True


def _condition(part: str, trial: Trial) -> bool:
    relations = getattr(trial.formulas.kkt, part)
    if part == "primal":
        relations = (*relations, *(constraint.relation for constraint in trial.formulas.problem.constraints))
    require_all(trial, relations, trial.optimum, "at the optimum", trial.scale ** (2 if part == "slackness" else 1))
    return True


def _listed(names: Sequence[str], values: Values) -> str:
    return ", ".join(f"{name} = {shown(values[name])}" for name in names)

"""Proofs that a problem has no optimum, found and checked in fractions from the primal's own constraints."""

from dataclasses import replace

import numpy as np
import sympy

from derive.algebra.expr import Entry
from derive.algebra.normal import is_positive
from derive.duality.problem import Problem
from derive.numeric.model import Model, Point, flat
from derive.numeric.result import Witness
from derive.numeric.structure import differentiated, is_affine, is_rational, mentions
from solve.active_set import Budget, Stop, feasible_point, minimise
from solve.arithmetic import dot, fractions, zeros
from solve.program import Quadratic, Region

_MOST_ENTRIES = 2_000_000  # of the constraints' matrix
_WORK = 1e8


def infeasibility(model: Model, among: np.ndarray | None = None) -> Witness | None:
    """Farkas's lemma on the affine constraints, or on those `among` them: weights that add up to a contradiction."""
    found = _affine_region(model, among)
    if found is None:
        return None
    region, rows = found
    stop = _entry(region, model)
    if stop.reason != "empty":
        return None
    slopes = dot(stop.prices, region.rows)
    # A variable under a logarithm is at least zero, so it may keep a positive coefficient.
    cancels = np.where(region.floored, slopes >= 0, slopes == 0).all()
    if not (cancels and (region.equal | (stop.prices >= 0)).all() and dot(stop.prices, region.limits) < 0):
        return None
    weights = zeros(model.multipliers.size, model.like)
    weights[rows] = stop.prices / abs(stop.prices).max()
    return Witness(multipliers=model.multipliers.split(fractions(weights)))


def unboundedness(model: Model) -> Witness | None:
    """A feasible point, and a direction in the variables in which the problem is linear."""
    standard, variables, prices = model.derivation.standard, model.variables, model.multipliers.zeros()
    found = _affine_region(model, None)
    if found is None or not all(is_rational(expression) for expression, _ in model.constraints):
        return None
    base = _entry(found[0], model)
    if base.reason != "optimal" or (base.point[found[0].floored] == 0).any():
        return None
    parts = [(standard.objective, ()), *model.constraints]
    slopes = {name: [differentiated(part, name, model.symbols)[0] for part in parts] for name in variables.shapes}
    linear = model.layout(
        n for n, s in slopes.items() if not mentions(s, variables.shapes) and all(map(is_rational, s))
    )
    origin = prices | variables.split(base.point) | linear.zeros()
    matrix = model.jacobian(parts, linear)(origin)
    limits = -flat(model.evaluate(model.constraints, origin), model.like)
    region = Region.without_bounds(matrix[1:], limits, model.equalities)
    stop = minimise(Quadratic(None, matrix[0], region), zeros(linear.size, model.like), Budget(_WORK))
    if stop.ray is None:
        return None
    point, ray = origin | linear.split(stop.point), stop.ray / abs(stop.ray).max()
    for values in (flat(model.evaluate(model.constraints, point), model.like), dot(region.rows, ray)):
        if not np.where(region.equal, values == 0, values <= 0).all():
            return None
    if not dot(matrix[0], ray) < 0:
        return None
    direction = variables.zeros() | linear.split(ray)
    return Witness(variables=_of_variables(model, point), direction=_of_variables(model, direction))


def with_common_point(witness: Witness, samples: np.ndarray, signs: np.ndarray) -> Witness:
    """Where the weights average each class to the same point, name it, and scale them to add up to 1 in each."""
    used = {name: weights for name, weights in witness.multipliers.items() if weights.astype(bool).any()}
    if [weights.shape for weights in used.values()] != [signs.shape]:
        return witness
    ((name, weights),) = used.items()
    positive, negative = (np.flatnonzero((signs == sign) & (weights != 0)) for sign in (1, -1))
    total = weights[positive].sum()
    if (weights < 0).any() or not total or total != weights[negative].sum():
        return witness
    point = weights[positive] @ samples[positive] / total
    if (point != weights[negative] @ samples[negative] / total).any():
        return witness
    return replace(witness, multipliers={**witness.multipliers, name: weights / total}, point=point)


def _of_variables(model: Model, point: Point) -> Point:
    return {name: fractions(point[name]) for name in model.variables.shapes}


def _entry(region: Region, model: Model) -> Stop:
    start = zeros(region.size, model.like)
    start[region.floored] += 1
    return feasible_point(region, start, Budget(_WORK))


def _affine_region(model: Model, among: np.ndarray | None) -> tuple[Region, np.ndarray] | None:
    """What the affine constraints and the domain of the objective allow, and which constraints those are."""
    variables, standard = model.variables, model.derivation.standard
    if variables.size * model.multipliers.size > _MOST_ENTRIES:
        return None
    affine = [is_rational(c[0]) and is_affine(c, variables.shapes, model.symbols) for c in model.constraints]
    outputs = [output for output, kept in zip(model.constraints, affine, strict=True) if kept]
    rows = np.flatnonzero(np.repeat(affine, np.array([model.count(c) for c in model.constraints], dtype=int)))
    kept = np.ones(len(rows), dtype=bool) if among is None else among[rows]
    origin = variables.zeros() | model.multipliers.zeros()
    matrix, limits = model.jacobian(outputs, variables)(origin), -flat(model.evaluate(outputs, origin), model.like)
    region = Region.without_bounds(matrix[kept], limits[kept], model.equalities[rows[kept]])
    for name in _under_logarithms(standard):
        region.lower[variables.spans[name]] = zeros(1, model.like)[0]
    return region, rows[kept]


def _under_logarithms(problem: Problem) -> set[str]:
    """The variables of which the objective takes the logarithm, as in log p or log(p / q)."""
    arguments = [logarithm.args[0] for logarithm in problem.objective.atoms(sympy.log)]
    return {
        entry.name
        for argument in arguments
        for entry in sympy.Mul.make_args(argument)
        if isinstance(entry, Entry)
        and problem.symbols[entry.name].role == "variable"
        and len(set(entry.indices)) == len(entry.indices)
        and is_positive(argument / entry, problem.symbols)
    }

"""Proofs that a problem has no optimum, checked in fractions against the primal's own constraints.

Floats guide a search that is quick at any size. A `thorough` one is made in fractions, where rounding hides nothing.
"""

from dataclasses import dataclass, replace
from math import prod

import numpy as np
import sympy

from derive.algebra.expr import Entry
from derive.algebra.normal import is_positive
from derive.duality.problem import Problem
from derive.numeric.model import Model, Point, flat
from derive.numeric.result import Witness
from derive.numeric.sparse_slopes import jacobian_entries
from derive.numeric.structure import differentiated, is_affine, is_rational, mentions
from solve.active_set import Budget, Stop, feasible_point, minimise
from solve.arithmetic import fractions, rational, zeros
from solve.program import Quadratic, Region
from solve.vertex import Entries, vertex

_MOST_ENTRIES = 2_000_000  # of the constraints' matrix, in a thorough search
_WORK = 1e8


@dataclass(frozen=True)
class _Affine:
    """What the affine constraints and the domain of the objective allow."""

    matrix: Entries
    limits: np.ndarray
    equal: np.ndarray
    floored: np.ndarray  # the variables that are at least zero
    places: np.ndarray  # of its rows, among all the constraints

    @property
    def is_modest(self) -> bool:
        return prod(self.matrix.shape) <= _MOST_ENTRIES

    def entered(self) -> Stop:
        region = Region.without_bounds(self.matrix.filled(), self.limits, self.equal)
        region.lower[self.floored] = rational(0)[()]
        return feasible_point(region, rational(self.floored.astype(int).tolist()), Budget(_WORK))


def infeasibility(model: Model, among: np.ndarray | None, thorough: bool) -> Witness | None:
    """Farkas's lemma on the affine constraints, or on those `among` them: weights that add up to a contradiction."""
    affine = _affine(model, among)
    prices = None
    if thorough and affine.is_modest and (stop := affine.entered()).reason == "empty":
        prices = stop.prices
    elif not thorough and len(affine.limits):
        negated = replace(affine.matrix, values=-affine.matrix.values).T
        prices = vertex(negated, zeros(len(affine.floored), model.like), ~affine.floored, ~affine.equal, affine.limits)
    if prices is None:
        return None
    slopes = affine.matrix.T @ prices
    # A variable under a logarithm is at least zero, so it may keep a positive coefficient.
    cancels = np.where(affine.floored, slopes >= 0, slopes == 0).all()
    if not (cancels and (affine.equal | (prices >= 0)).all() and prices @ affine.limits < 0):
        return None
    weights = zeros(model.multipliers.size, model.like)
    weights[affine.places] = prices / abs(prices).max()
    return Witness(multipliers=model.multipliers.split(fractions(weights)))


def unboundedness(model: Model, thorough: bool) -> Witness | None:
    """A feasible point, and a direction in the variables in which the problem is linear."""
    variables, equal = model.variables, model.equalities
    parts = [(model.derivation.standard.objective, ()), *model.constraints]
    slopes = {name: [differentiated(part, name, model.symbols)[0] for part in parts] for name in variables.shapes}
    linear = model.layout(
        n for n, s in slopes.items() if not mentions(s, variables.shapes) and all(map(is_rational, s))
    )
    if model.has_matrices or not linear.size or not all(is_rational(expression) for expression, _ in model.constraints):
        return None
    affine, base = _affine(model, None), zeros(variables.size, model.like)
    if thorough and variables.size * len(equal) > _MOST_ENTRIES:
        return None
    if thorough:
        base = affine.entered().point
    if (base[affine.floored] == 0).any():
        return None
    origin = model.multipliers.zeros() | variables.split(base) | linear.zeros()
    cost = jacobian_entries(model, parts[:1], linear)(origin).filled()[0]
    matrix = jacobian_entries(model, parts[1:], linear)(origin)
    limits, unsigned = -flat(model.evaluate(model.constraints, origin), model.like), np.zeros(linear.size, dtype=bool)
    position: np.ndarray | None
    if thorough:
        program = Quadratic(None, cost, Region.without_bounds(matrix.filled(), limits, equal))
        stop = minimise(program, zeros(linear.size, model.like), Budget(_WORK))
        position, ray = stop.point, stop.ray
    else:
        ray = vertex(matrix, 0 * limits, equal, unsigned, cost)
        position = None if ray is None else vertex(matrix, limits, equal, unsigned)
    if ray is None or position is None or not cost @ ray < 0:
        return None
    point, ray = origin | linear.split(position), ray / abs(ray).max()
    for values in (flat(model.evaluate(model.constraints, point), model.like), matrix @ ray):
        if not np.where(equal, values == 0, values <= 0).all():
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


def _affine(model: Model, among: np.ndarray | None) -> _Affine:
    variables = model.variables
    affine = [
        name not in model.matrix_inequalities and is_rational(c[0]) and is_affine(c, variables.shapes, model.symbols)
        for name, c in zip(model.multipliers.shapes, model.constraints, strict=True)
    ]
    outputs = [output for output, kept in zip(model.constraints, affine, strict=True) if kept]
    rows = np.flatnonzero(np.repeat(affine, np.array([model.count(c) for c in model.constraints], dtype=int)))
    kept = np.ones(len(rows), dtype=bool) if among is None else among[rows]
    origin, floored = variables.zeros() | model.multipliers.zeros(), np.zeros(variables.size, dtype=bool)
    for name in _under_logarithms(model.derivation.standard):
        floored[variables.spans[name]] = True
    matrix = jacobian_entries(model, outputs, variables)(origin).among(kept)
    limits = -flat(model.evaluate(outputs, origin), model.like)[kept]
    return _Affine(matrix, limits, model.equalities[rows[kept]], floored, rows[kept])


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

"""Every part of a derivation, held against an optimum of the primal that a general solver finds."""

from itertools import product

import numpy as np
import pytest
from scipy.optimize import minimize
from sympy import S

from derive.algebra.expr import AllOf, free_indices, names_in
from derive.algebra.lambdify import vectorise
from derive.duality.dualise import dualise
from tests.duality.primals import CONVEX

TOLERANCE = 2e-4
UNFIT = {"transport"}  # SLSQP cannot take its dependent equalities
WIDE = {"least-norm", "basis-pursuit", "lp", "qp-equality", "entropy", "relative-entropy", "quartic", "residual-bound"}


def data_for(name):
    """Feasible and bounded: u = A w at a point inside the simplex, and the labels are separable."""
    rng = np.random.default_rng(3)
    rows, columns = (2, 4) if name in WIDE else (6, 2)
    y = np.resize([1.0, -1.0], rows)
    matrix = rng.normal(size=(rows, columns))
    matrix -= 0 if name in WIDE else matrix.mean(axis=0)
    q = rng.uniform(0.5, 1.5, columns)
    e = rng.uniform(0.5, 1.5, rows)
    room = 0 if name in WIDE else rng.uniform(0.2, 1, rows)
    values = {"x": rng.normal(size=(rows, columns)) / 2 + y[:, None] * 0.8 + 0.3, "y": y, "A": matrix, "q": q}
    values |= {"u": matrix.mean(axis=1) + room, "e": 3 * e}
    values |= {"P": np.eye(columns) + 0.3, "M": rng.uniform(size=(rows, columns)), "C": 0.7, "varepsilon": 0.1}
    return values | {"c": rng.uniform(0.3, 1, rows if name == "weighted" else columns)}, {"n": rows, "d": columns}


class Optimum:
    def __init__(self, name):
        self.derivation = dualise(CONVEX[name]())
        standard = self.derivation.standard
        data, sizes = data_for(name)
        self.values = {key: np.asarray(value, float) for key, value in data.items() if key in standard.symbols}
        self.shapes = {q.name: tuple(sizes[size.name] for size in q.axes) for q in standard.quantities}
        self.sizes = sizes
        names = [quantity.name for quantity in standard.variables]
        ordered = sorted(standard.constraints, key=lambda constraint: not constraint.is_equality)

        def function(expr, axes=()):
            return lambda point: self.spread(names, point) or self.of(expr, axes).ravel()

        rows = [{"type": "eq" if c.is_equality else "ineq", "fun": function(-c.expression, c.indices)} for c in ordered]
        start = np.full(sum(int(np.prod(self.shapes[name])) for name in names), 0.3)
        with np.errstate(all="ignore"):
            found = minimize(function(standard.objective), start, method="SLSQP", constraints=rows, tol=1e-13)
        self.spread(names, found.x)
        self.spread([constraint.multiplier for constraint in ordered], found.multipliers)
        self.value = float(found.fun)

    def spread(self, names, flat):
        for name in names:
            count = int(np.prod(self.shapes[name]))
            self.values[name], flat = flat[:count].reshape(self.shapes[name]), flat[count:]

    def of(self, expr, axes=None):
        return np.asarray(vectorise(S(expr), self.derivation.standard.symbols, axes)(self.values))

    def holds(self, condition, axes):
        if isinstance(condition, AllOf):
            return np.all([self.holds(part, axes) for part in condition.args], axis=0)
        gap = self.of(condition.left - condition.right, axes) * (-1 if "<" in condition.sign else 1)
        return {"=": abs(gap) < TOLERANCE, "<": gap > TOLERANCE, ">": gap > TOLERANCE}.get(
            condition.sign, gap > -TOLERANCE
        )


@pytest.fixture(scope="module", params=[name for name in CONVEX if name not in UNFIT])
def optimum(request):
    return Optimum(request.param)


def test_every_step_and_the_dual_reach_the_primal_value(optimum):
    derivation = optimum.derivation
    own = derivation.problem.objective * (1 if derivation.problem.sense == "min" else -1)
    for expr in (own, *(step.expression for step in derivation.steps), derivation.dual.objective):
        assert optimum.of(expr) == pytest.approx(optimum.value, abs=TOLERANCE)


def test_the_conditions_hold(optimum):
    kkt, dual = optimum.derivation.kkt, optimum.derivation.dual
    for condition in (*kkt.primal, *kkt.dual, *kkt.slackness, *kkt.stationarity, *dual.constraints):
        assert optimum.holds(condition, free_indices(condition)).all(), condition
    for table in optimum.derivation.cases:
        met = [optimum.holds(AllOf(*case.premises), table.multiplier.indices) for case in table.cases]
        assert np.all(np.sum(met, axis=0) == 1)
        for (case, where), position in product(zip(table.cases, met, strict=True), (0, -1)):
            assert np.all(optimum.holds(case.consequences[position], table.multiplier.indices) | ~where), case


def test_the_rules_give_the_variables(optimum):
    derivation = optimum.derivation
    # A lifted variable that costs nothing may have room to spare.
    loose = {lift.entry.name for lift in derivation.lifts} - names_in(derivation.standard.objective)
    rules = (*derivation.minimisers, *derivation.eliminated, *derivation.recovery)
    for rule in (rule for rule in rules if rule.expression is not None and rule.entry.name not in loose):
        condition = getattr(rule, "condition", None)
        axes = free_indices(AllOf(rule.entry, rule.expression, *([] if condition is None else [condition])))
        error = abs(optimum.of(rule.entry - rule.expression, axes))
        where = True if condition is None else optimum.holds(condition, axes)
        assert np.all(np.where(where, error, 0) < 10 * TOLERANCE), rule

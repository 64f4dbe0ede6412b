from fractions import Fraction

import numpy as np
import pytest
from scipy.optimize import linprog

from solve.active_set import Budget, minimise
from solve.arithmetic import dot, fractions, rational, zeros
from solve.program import Quadratic, Region


def floats(array):
    return np.asarray(array, dtype=float)


def nonnegative(number, hessian, linear, rows, limits, equal):
    lower = number([0] * len(linear))
    region = Region(lower, np.full(len(linear), np.inf, lower.dtype), number(rows), number(limits), np.array(equal))
    program = Quadratic(None if hessian is None else number(hessian), number(linear), region)
    return program, minimise(program, zeros(len(linear), lower), Budget(1e8))


@pytest.mark.parametrize("number", [floats, rational])
@pytest.mark.parametrize("seed", range(30))
def test_degenerate_linear_programs_end_as_in_highs(number, seed):
    random = np.random.default_rng(seed)
    rows, limits, cost = (random.integers(-2, 3, shape).tolist() for shape in ((4, 5), 4, 5))
    program, stop = nonnegative(number, None, cost, rows, limits, [True, False, False, False])
    reference = linprog(cost, rows[1:], limits[1:], rows[:1], limits[:1], options={"presolve": False})
    assert stop.reason == {0: "optimal", 2: "empty", 3: "unbounded"}[reference.status]
    if stop.reason == "optimal":
        assert float(dot(program.linear, stop.point)) == pytest.approx(reference.fun, abs=1e-9)
    elif stop.reason == "unbounded":
        assert floats(stop.ray) @ cost < 0 and (floats(rows) @ floats(stop.ray) < 1e-9).all()
    else:
        assert floats(stop.prices) @ limits < 0 and (floats(stop.prices) @ rows > -1e-9).all()


def test_beales_example_does_not_cycle():
    f = Fraction
    rows = [[f(1, 4), -60, f(-1, 25), 9], [f(1, 2), -90, f(-1, 50), 3], [0, 0, 1, 0]]
    program, stop = nonnegative(rational, None, [f(-3, 4), 150, f(-1, 50), 6], rows, [0, 0, 1], [False] * 3)
    assert fractions(dot(program.linear, stop.point)) == f(-1, 20)


@pytest.mark.parametrize("number", [floats, rational])
def test_a_singular_hessian_and_a_repeated_equality(number):
    _, stop = nonnegative(
        number, [[1, 1, 0], [1, 1, 0], [0, 0, 2]], [0, 1, 0], [[1, 1, 1], [2, 2, 2]], [3, 6], [True] * 2
    )
    assert stop.reason == "optimal"
    assert floats(stop.point) == pytest.approx([2, 0, 1])


def test_the_budget_stops_it():
    region = Region(np.zeros(3), np.ones(3), np.zeros((0, 3)), np.zeros(0), np.zeros(0, dtype=bool))
    assert minimise(Quadratic(np.eye(3), -np.ones(3), region), np.zeros(3), Budget(1e8, steps=2)).reason == "budget"

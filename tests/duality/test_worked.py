from fractions import Fraction

import pytest
from sympy import S, log, sqrt

from derive.algebra.expr import Absolute, Entry
from derive.algebra.normal import vanishes
from derive.algebra.quantity import Bound
from derive.duality.dualise import dualise
from derive.duality.worked import work_through
from derive.report.derivation import render
from tests.algebra.matrices import POSITIVE
from tests.duality.chapter import CHAPTER, eq, ge, le, primal

x, y, z, a, b, c, p, q, income = map(Entry, "xyzabcpqm")
positive = {"low": POSITIVE}
PRICES = dict.fromkeys("pqmb", positive) | {"a": {"low": POSITIVE, "high": Bound(Fraction(1), strict=True)}}
HALF = S.Half

# The problem, the variables and the objective at its optimum, and why that is the optimum.
SOLVED = {
    "line": (primal("x y", x**2 + 2 * y**2, mu=eq(x + y, 3)), (2, 1, 6), "convexity"),
    "cases": (
        primal("x y", (x - 2) ** 2 + (y - 1) ** 2, mu=le(x + y, 2), nu=ge(x)),
        (3 * HALF, HALF, HALF),
        "convexity",
    ),
    "circle": (primal("x y", 3 * x + 4 * y, "max", mu=eq(x**2 + y**2, 1)), (S(3) / 5, S(4) / 5, 5), "comparison"),
    "disc": (primal("x y", x + y, mu=le(x**2 + y**2, 1)), (-sqrt(HALF), -sqrt(HALF), -sqrt(2)), "convexity"),
    "linear program": (CHAPTER["linear program in numbers"].problem, (2, 6, 36), "convexity"),
    "logarithms": (primal("x y", log(x) + 2 * log(y), "max", mu=le(x + y, 3)), (1, 2, 2 * log(2)), "convexity"),
    "kink": (primal("x", (x - 1) ** 2 + 3 * Absolute(x)), (0, 1), "convexity"),
    "concave": (primal("x", -(x**2), mu=le(x, 2), nu=ge(x, -1)), (2, -4), "comparison"),
    "box": (
        primal("x y z", x * y * z, "max", mu=eq(x + 2 * y + 3 * z, 18), facts=dict.fromkeys("xyz", positive)),
        (6, 3, 2, 36),
        "comparison",
    ),
    "Cobb-Douglas": (
        primal("x y", x**a * y ** (1 - a), "max", mu=eq(p * x + q * y, income), facts=PRICES),
        (a * income / p, (1 - a) * income / q, income * (a / p) ** a * ((1 - a) / q) ** (1 - a)),
        "convexity",
    ),
    "Cobb-Douglas with a budget to spare": (
        primal("x y", x**a * y ** (1 - a), "max", mu=le(p * x + q * y, income), facts=PRICES),
        (a * income / p, (1 - a) * income / q),
        "convexity",
    ),
    "any returns to scale": (
        primal("x y", x**a * y**b, "max", mu=eq(p * x + q * y, income), facts=PRICES),
        (a * income / (p * (a + b)), b * income / (q * (a + b))),
        "",
    ),
    "logarithmic utility": (
        primal("x y", a * log(x) + (1 - a) * log(y), "max", mu=eq(p * x + q * y, income), facts=PRICES),
        (a * income / p, (1 - a) * income / q),
        "convexity",
    ),
}


@pytest.mark.parametrize("name", SOLVED)
def test_the_answer(name):
    problem, expected, ground = SOLVED[name]
    worked = work_through(dualise(problem))
    (answer,) = worked.answers
    found = (*(answer.values[variable.name] for variable in problem.variables), answer.objective)
    assert all(vanishes(ours - theirs, problem.symbols) for ours, theirs in zip(found, expected, strict=False))
    assert (worked.ground, answer.provided) == (ground, ())


def test_a_case_that_fails_says_which_condition():
    problem = SOLVED["cases"][0]
    worked = work_through(dualise(problem))
    assert [branch.tight for branch in worked.branches] == [(), ("mu",), ("nu",), ("mu", "nu")]
    assert worked.branches[0].candidates[0].violated == problem.constraints[0].relation
    assert all(branch.complete for branch in worked.branches)
    assert "violates x + y ≤ 2" in render(dualise(problem))


def test_cases_that_turn_on_the_data_keep_their_conditions():
    answers = work_through(dualise(primal("x", (x - c) ** 2, mu=ge(x)))).answers
    assert [(answer.values["x"], answer.provided) for answer in answers] == [(c, (ge(c),)), (0, (ge(-2 * c),))]


def test_a_stationary_point_is_not_called_the_optimum_without_proof():
    derivation = dualise(primal("x y", x * y, mu=eq(x + y, 2)))
    worked = work_through(derivation)
    assert (worked.answers[0].values["x"], worked.ground) == (1, "")
    assert "The minimum is" not in render(derivation)


def test_an_optimum_without_multipliers_is_not_said_to_meet_the_conditions():
    derivation = dualise(primal("x y", x, mu=ge(y, 1), nu=le(x**2 + y**2, 1)))
    report = " ".join(render(derivation).split())
    assert not derivation.strength.qualified
    assert "The following conditions are met at every optimum" not in report
    assert "No point meets the KKT conditions" in report


def test_a_problem_with_arrays_is_not_worked():
    assert work_through(dualise(CHAPTER["qcqp"].problem)) is None

"""The judge of the mutants is itself held to known answers."""

from dataclasses import replace

import pytest

from tests.check.soundness.formulas import Dot, SquaredNorm, Symbol, relation
from tests.check.soundness.lectures import HALF, LECTURES, alpha, bias, cost, margin, total, w, x, xi, y
from tests.check.soundness.truth import Truth, holds, points, truth

HARD, SOFT, _, _, LINEAR = LECTURES
each_lecture = pytest.mark.parametrize("lecture", LECTURES, ids=lambda lecture: lecture.name)


@each_lecture
def test_planted_points_are_feasible_and_close_the_gap(lecture):
    objective, *constraints = lecture.rows("primal")
    (dual,) = lecture.rows("objective")
    for point in points(lecture, "optimum"):
        assert all(holds(row, point) for row in constraints + lecture.rows("constraint", "stationarity"))
        assert objective.body.value(point) == dual.body.value(point)


@each_lecture
def test_every_claim_of_a_lecture_holds(lecture):
    for row in lecture.rows():
        context = {"lagrangian": "anywhere", "gradient": "anywhere", "optimum": "optimum"}.get(row.role, "stationary")
        assert row.role == "primal" or all(holds(row, point) for point in points(lecture, context, 10))


@pytest.mark.parametrize(
    ("lecture", "role", "number", "changes", "expected"),
    [
        (HARD, "lagrangian", 0, {"body": HALF * SquaredNorm(w) - HALF * total(alpha * (margin - 1))}, Truth.RESCALED),
        (HARD, "lagrangian", 0, {"body": HALF * SquaredNorm(w) + total(alpha * (margin - 1))}, Truth.FALSE),
        (HARD, "gradient", 1, {"body": total(alpha * y)}, Truth.FALSE),
        (HARD, "stationarity", 1, {"body": relation(-total(alpha * y), "=", 0)}, Truth.TRUE),
        (HARD, "chain", 2, {"body": HALF * total(alpha)}, Truth.FALSE),
        (HARD, "objective", 0, {"body": HALF * HARD.rows("objective")[0].body}, Truth.TRUE),
        (HARD, "objective", 0, {"body": -HARD.rows("objective")[0].body}, Truth.FALSE),
        (HARD, "objective", 0, {"body": -HARD.rows("objective")[0].body, "sense": "min"}, Truth.TRUE),
        (HARD, "optimum", 1, {"premise": relation(margin, "=", 1), "body": relation(alpha, ">", 0)}, Truth.FALSE),
        (HARD, "optimum", 1, {"premise": relation(alpha, "<", 0)}, Truth.MOOT),
        (SOFT, "constraint", 0, {"body": relation(0, "<=", alpha, "<=", cost * 2)}, Truth.LOOSER),
        (SOFT, "constraint", 0, {"body": relation(0, "<", alpha, "<=", cost)}, Truth.FALSE),
        (SOFT, "optimum", 1, {"body": relation(xi["j"], ">=", 0)}, Truth.MOOT),
        (SOFT, "optimum", 5, {"premise": relation(alpha["k"], ">", 0)}, Truth.FALSE),
        (SOFT, "optimum", 5, {"body": relation(bias, ">=", y["k"] - Dot(w, x["k"]))}, Truth.TRUE),
        (LINEAR, "chain", 1, {"body": -Dot(Symbol("c", 1), Symbol("nu", 1))}, Truth.FALSE),
    ],
)
def test_a_claim_is_judged_in_the_context_of_its_role(lecture, role, number, changes, expected):
    original = lecture.rows(role)[number]
    assert truth(lecture, original, replace(original, **changes)) is expected

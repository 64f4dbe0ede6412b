"""Relations between the Lagrangian, its extrema and the optimal values."""

import pytest

from tests.check.notes import (
    ABSTRACT,
    ABSTRACT_L,
    ABSTRACT_TERMS,
    HARD_L,
    LINEAR_L,
    SCALAR_L,
    alarms,
    last_line,
    notes,
    only,
    problem,
    said,
)

THEOREM, FALSE, SENSE, UNDECIDED = "proved theorem", "wrong false-claim", "wrong wrong-sense", "unchecked undecided"
SIGNS = "proved dual-constraint"  # of the range under a supremum
L = r"L(x, \lambda, \nu)"
LOW, HIGH = r"\min_x", r"\max_{\lambda \ge 0, \nu}"
GENERAL = notes(ABSTRACT_L, rf"The dual function is $$q(\lambda, \nu) = \inf_x {L}$$")
CIRCLE = notes(problem(r"\min_x x", "x^2 = 1"), r"The Lagrangian is $$L(x, \nu) = x + \nu (x^2 - 1)$$")
CASES = {
    "the dual function bounds the optimum": (r"We get $$q(\lambda, \nu) \le p^*$$", THEOREM),
    "the bound reversed": (r"We get $$q(\lambda, \nu) \ge p^*$$", FALSE),
    "through the Lagrangian": (rf"We get $$q(\lambda, \nu) \le {L} \le f(x)$$", THEOREM),
    "weak duality": (r"Weak duality says $$d^* \le p^*$$", THEOREM),
    "weak duality reversed": (r"Weak duality says $$d^* \ge p^*$$", FALSE),
    "a gap": (r"It may happen that $$d^* < p^*$$", UNDECIDED),
    "max min": (rf"We get $${HIGH} {LOW} {L} \le {LOW} {HIGH} {L}$$", THEOREM),
    "senses swapped": (rf"We get $$p^* = \max_x \min_{{\lambda \ge 0, \nu}} {L}$$", SENSE),
    "a supremum for the infimum": (rf"Again $$q(\lambda, \nu) = \sup_x {L}$$", SENSE),
    "slackness": (r"At the optimum $$\lambda_i g_i(x^*) = 0$$", "proved optimum"),
    "slackness with a sum": (r"At the optimum $$\lambda_i + g_i(x^*) = 0$$", FALSE),
    "stationarity": (
        r"At the optimum $$\nabla f(x) + \sum_i \lambda_i \nabla g_i(x) + \sum_j \nu_j \nabla h_j(x) = 0$$",
        "proved stationarity",
    ),
    "an infinite supremum": (rf"Outside the feasible set $$\max_{{\lambda, \nu}} {L} = \infty$$", THEOREM),
    "an infinite infimum": (rf"For some multipliers $${LOW} {L} = -\infty$$", THEOREM),
    "an infimum of plus infinity": (rf"For some multipliers $${LOW} {L} = \infty$$", UNDECIDED),
    "the supremum is the objective": (rf"At a feasible point $${HIGH} {L} = f(x)$$", f"{SIGNS}, {THEOREM}"),
    "a saddle point": (r"At the optimum $$f(x^*) = L(x^*, \lambda^*, \nu^*)$$", "proved optimum"),
    "optimal values by their stars": (r"We get $$q(\lambda^*, \nu^*) = f(x^*)$$", THEOREM),
    "min max": (rf"We get $$\min \max {L} = \max \min {L}$$", THEOREM),
    "values that are not ordered": (rf"We get $${L} \le p^*$$", UNDECIDED),
    "a formula as the bound": (rf"We get $$q(\lambda, \nu) \le {ABSTRACT_TERMS}$$", f"proved lagrangian, {THEOREM}"),
}


@pytest.mark.parametrize("case", CASES)
def test_general_theory(case):
    paragraph, expected = CASES[case]
    assert said(GENERAL, paragraph) == expected
    assert [line for line, _ in alarms(notes(GENERAL, paragraph)) if line <= last_line(GENERAL)] == []


@pytest.mark.parametrize(
    ("before", "premise"),
    [(GENERAL, "Slater"), (HARD_L, "feasible"), (LINEAR_L, "feasible")],
    ids=["any", "svm", "lp"],
)
def test_strong_duality_lists_its_premise(before, premise):
    assert premise in " ".join(only("proved", before, "Strong duality says $$p^* = d^*$$").assuming)


def test_strong_duality_is_not_proved_without_convexity():
    assert said(CIRCLE, "Strong duality says $$p^* = d^*$$") == UNDECIDED


def test_a_maximum_turns_weak_duality_round():
    before = notes(problem(r"\max_x -x^2", r"x \ge 1"), r"The Lagrangian is $$L(x, \lambda) = -x^2 + \lambda (x - 1)$$")
    assert said(before, r"Weak duality says $$d^* \ge p^*$$") == THEOREM
    assert said(before, r"Weak duality says $$d^* \le p^*$$") == FALSE


@pytest.mark.parametrize(
    ("value", "condition", "elsewhere", "expected"),
    [
        ("x^2", r"x \ge 1", r"\infty", THEOREM),
        ("x^2", r"\text{if feasible}", r"+\infty", THEOREM),
        ("x^2", r"x \le 1", r"\infty", FALSE),
        ("x", r"x \ge 1", r"\infty", FALSE),
        ("x^2", r"x \ge 1", r"-\infty", SENSE),
    ],
)
def test_the_supremum_over_the_multipliers(value, condition, elsewhere, expected):
    cases = rf"\begin{{cases}} {value} & {condition} \\ {elsewhere} & \text{{otherwise}} \end{{cases}}"
    assert said(SCALAR_L, rf"Note that $$\sup_{{\lambda \ge 0}} L(x, \lambda) = {cases}$$") == f"{SIGNS}, {expected}"


def test_the_multiplier_of_an_equality_has_no_sign():
    stated = rf"The Lagrangian is $$L(x, \lambda, \nu) = {ABSTRACT_TERMS}$$ with "
    assert FALSE in said(ABSTRACT, stated + r"$\nu_j \ge 0$.")
    assert "wrong" not in said(ABSTRACT, stated + r"$\lambda_i \ge 0$.")


@pytest.mark.parametrize(("sense", "expected"), [("max", THEOREM), ("min", "wrong wrong-sense")])
def test_a_named_dual_function_is_maximised(sense, expected):
    assert (
        said(GENERAL, rf"The dual problem is $$\{sense}_{{\lambda, \nu}} q(\lambda, \nu)$$").split(", ")[-1] == expected
    )


def test_a_letter_for_the_negated_dual_is_minimised():
    before = notes(SCALAR_L, r"Put $$W(\lambda) = \lambda^2 / 4 - \lambda$$")
    assert "wrong" not in said(before, problem(r"\min_\lambda W(\lambda)", r"\lambda \ge 0"))
    assert "wrong wrong-sense" in said(before, problem(r"\max_\lambda W(\lambda)", r"\lambda \ge 0"))

"""Statuses, exact answers, intervals and witnesses."""

import re
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

from benchmarks.awkward_svms import awkward_case, mark, ours, truth
from derive.errors import InputError
from derive.numeric import run
from derive.numeric.centring import find_symmetry
from derive.numeric.run import solve_dual
from tests.numeric.solving import FIVE, derived, overlapping, solved

SYSTEM = r"Given $A \in \mathbb{R}^{m \times n}$, $b \in \mathbb{R}^m$, $C > 0$: "


@pytest.fixture(params=["fractions", "floats"])
def either_arithmetic(request, monkeypatch):
    if request.param == "floats":
        monkeypatch.setattr(run, "_SMALL_DUAL", 0)


def test_five_points(either_arithmetic):
    result = solved("hard-margin", FIVE)
    assert (result.status, result.method, result.exact, result.intervals) == ("optimal", "slsqp", None, {})
    assert result.variables["w"] == pytest.approx([-0.4, 1.2])
    assert result.variables["b"] == pytest.approx(-1.4)
    assert result.multipliers["alpha"] == pytest.approx([0, 0.8, 0, 0.4, 0.4])
    assert result.support.tolist() == [1, 3, 4]
    assert result.margin == pytest.approx(1.6**-0.5)


@pytest.mark.parametrize("seed", [*range(20), 289, 337])
def test_awkward_data_gets_the_exact_answer(seed, monkeypatch):
    case = awkward_case(seed)
    exact = truth(case)
    monkeypatch.setattr(run, "_SMALL_DUAL", 0)  # so that floats must know when they are not enough
    assert mark(ours(case), exact) == "right"


def test_decimals_are_exact():
    exact = solved("hard-margin", {"x": [["100000000.1"], ["100000000.3"]], "y": [-1, 1]}, exact=True).exact
    assert (exact.value, exact.variables["w"][0], exact.variables["b"]) == (50, 10, -1000000002)


def test_exact_answers_for_a_linear_program_and_a_definite_matrix():
    exact = solved("linear-program", {"A": [[3, 7]], "b": [1], "c": [1, 2]}, exact=True).exact
    assert exact.variables["x"].tolist() == [0, Fraction(1, 7)]
    data = {"P": [[2, 1], [1, 2]], "q": [0, 0], "A": [[-1, 0]], "b": [-1]}
    assert solved("quadratic-program", data, exact=True).exact.value == Fraction(3, 4)


def test_exact_answer_beyond_the_small_sizes():
    result = solved("soft-margin", overlapping(400, 3) | {"C": 1}, exact=True)
    x, y, (w, b) = result.data["x"], result.data["y"], (result.variables[name] for name in "wb")
    assert result.method == "smo"
    assert float(result.exact.value) == pytest.approx(w @ w / 2 + np.maximum(1 - y * (x @ w + b), 0).sum())


@pytest.mark.parametrize(
    ("name", "kernel", "reason"),
    [("logistic", None, "not a linear or quadratic"), ("soft-margin", "rbf", "irrational")],
)
def test_exact_says_why_it_cannot(name, kernel, reason):
    with pytest.raises(InputError, match=reason):
        solved(name, FIVE | {"C": 1}, exact=True, kernel=kernel)


@pytest.mark.parametrize("shift", [0, 1000])
def test_the_bias_is_an_interval_when_no_multiplier_is_free(either_arithmetic, shift):
    result = solved("soft-margin", {"x": np.array([[0], [4]]) + shift, "y": [-1, 1], "C": 0.1})
    assert result.intervals["b"] == pytest.approx(np.array([-1, -0.6]) - 0.4 * shift)
    assert result.variables["b"] == pytest.approx(-0.8 - 0.4 * shift)
    assert result.variables["xi"] == pytest.approx([0.2, 0.2])


def test_one_class_only(either_arithmetic):
    result = solved("hard-margin", {"x": [[1], [2]], "y": [-1, -1]})
    assert (result.primal_value, result.margin, result.intervals) == (0, None, {"b": pytest.approx((-np.inf, -1))})


@pytest.mark.parametrize("method", ["slsqp", "smo"])
def test_inseparable_classes_share_a_point(method):
    result = solved("hard-margin", {"x": [[0, 0], [2, 2], [0, 1], [3, 1]], "y": [1, 1, -1, -1]}, method=method)
    assert result.status == "infeasible"
    assert result.witness.multipliers["alpha"].tolist() == [Fraction(*p) for p in ((1, 2), (1, 2), (2, 3), (1, 3))]
    assert "(1, 1) lies in the convex hull of both" in result.message and "soft-margin" in result.message


@pytest.mark.parametrize("method", ["slsqp", "smo"])
@pytest.mark.parametrize("kernel", ["rbf", "poly"])
def test_no_kernel_separates_a_point_from_itself(kernel, method):
    result = solved("hard-margin", {"x": [[1, 2], [1, 2], [0, 0]], "y": [1, -1, 1]}, kernel=kernel, method=method)
    assert result.status == "infeasible"
    assert result.witness.multipliers["alpha"].tolist() == [1, 1, 0]


def test_an_unbounded_problem_has_a_point_and_a_direction():
    witness = solved("linear-program", {"A": [[1, -1]], "b": [1], "c": [-1, 0]}).witness
    point, direction = witness.variables["x"], witness.direction["x"]
    assert point[0] - point[1] == 1 and min(point) >= 0 and direction.tolist() == [1, 1]
    assert solved("svdd", FIVE | {"C": 0.1}).status == "unbounded"


def test_a_problem_that_is_infeasible_with_its_dual():
    assert solved("linear-program", {"A": [[1, -1], [1, -1]], "b": [1, 2], "c": [-1, 0]}).status == "infeasible"


def test_the_domain_of_a_logarithm_can_make_a_problem_infeasible():
    notes = r"Given $q_i > 0$, $i = 1, \dots, n$: $$\min_p \sum_i p_i \log(p_i / q_i) \text{ s.t. } \sum_i p_i = -1$$"
    assert solved(notes, {"q": [1, 2]}).status == "infeasible"


def test_data_that_are_consistent_only_within_rounding():
    data = {"M": [[1], [2], [3]], "a": [1 / 3] * 3, "b": [1]}
    result = solved("transport", data)
    assert result.primal_value == pytest.approx(2) and "within rounding" in result.message
    assert solved("transport", data, exact=True).status == "infeasible"


def test_a_wrong_dual_is_never_called_optimal():
    derivation = derived("hard-margin")
    wrong = replace(derivation, dual=replace(derivation.dual, objective=2 * derivation.dual.objective))
    result = solve_dual(wrong, FIVE)
    assert result.status == "inaccurate" and result.residuals.gap > 0.1


@pytest.mark.parametrize(
    ("primal", "value"),
    [
        (r"\min_x \|Ax - b\|^2 \text{ s.t. } \|x\|^2 \le C", 0.5),  # the multiplier ends on the edge of its domain
        (r"\min_x \|Ax - b\|^2 + C \|x\|_2", 5),  # the optimum is at the norm's kink
        (r"\min_x \|Ax - b\|_1", 1),
    ],
)
def test_optima_where_a_formula_is_undefined(primal, value):
    result = solved(f"{SYSTEM}$${primal}$$", {"A": [[1], [1]], "b": [1, 2], "C": 100})
    assert result.status == "optimal"
    assert (result.primal_value, result.dual_value) == pytest.approx((value, value))


def test_a_problem_with_no_closed_dual():
    notes = r"Given $P \in \mathbb{R}^{n \times n}$, $P \succeq 0$, $q \in \mathbb{R}^n$: "
    result = solved(notes + r"$$\min_x x^T P x + q^T x \text{ s.t. } x \ge 0$$", {"P": [[1, 0], [0, 0]], "q": [-2, 1]})
    assert (result.status, result.method) == ("optimal", "clarabel")
    assert result.variables["x"] == pytest.approx([1, 0])


def test_logistic_multipliers_that_underflow():
    result = solved("logistic", {"x": [[-1000], [1], [-1], [5000]], "y": [-1, 1, -1, 1], "C": 1000})
    (w,) = result.variables["w"]
    assert result.status == "optimal" and w == pytest.approx(2000 / (1 + np.exp(w)))


@pytest.mark.parametrize(
    ("name", "moves"), [("soft-margin", "b"), ("svr", "b"), ("svdd", "a"), ("no-bias-svm", None), ("one-class", None)]
)
def test_samples_are_centred_only_where_that_changes_nothing(name, moves):
    symmetry = find_symmetry(derived(name).standard)
    assert (symmetry and symmetry.variable.name) == moves


@pytest.mark.parametrize("name", ["soft-margin", "hard-margin"])
def test_the_history_brackets_the_optimum(name):
    result = solved(name, FIVE | {"C": 0.5})
    primal, dual = np.transpose(result.history)
    assert np.isfinite(primal).sum() > 2 and dual[0] == 0
    assert np.nanmin(primal) >= result.primal_value - 1e-6 and np.nanmax(dual) <= result.dual_value + 1e-6


@pytest.mark.parametrize(
    ("options", "message"),
    [({"kernel": "rbf"}, "has 20,000; about n = 3,000 would fit"), ({"method": "slsqp"}, "leave out --method")],
)
def test_a_problem_that_is_too_large_for_its_method_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        solved("logistic", overlapping(20_000, 1) | {"C": 1}, **options)


def test_smo_is_refused_where_the_dual_lacks_its_structure():
    with pytest.raises(InputError, match="SMO needs"):
        solved("l1-svm", FIVE | {"C": 1}, method="smo")


@pytest.mark.parametrize(
    ("primal", "cause"),
    [
        (r"\min_{s,t} t \text{ s.t. } (s-1)^2 + t^2 \le 1, (s+1)^2 + t^2 \le 1", "Slater's condition fails"),
        (r"\min_s s \text{ s.t. } e^s + e^{-s} \le 1", "always violated by 1 or more"),
        (r"\min_x e^{-x} \text{ s.t. } e^{-2x} \le 1", "within 1e-09.$"),
    ],
)
def test_inaccurate_names_only_a_cause_that_was_shown(primal, cause):
    result = solved(f"$${primal}$$", {})
    assert result.status == "inaccurate" and re.search(cause, result.message)

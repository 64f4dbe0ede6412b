"""Duals beyond SLSQP and SMO, and unscaled tables, against answers that share no code with the solver."""

import tracemalloc
from fractions import Fraction

import cvxpy as cp
import numpy as np
import pytest
from sklearn import svm

from derive.numeric.predict import predict
from tests.numeric.solving import overlapping, solved

TABLE = r"Given $X \in \mathbb{R}^{n \times d}$, $y \in \mathbb{R}^n$, $C > 0$: "
SAMPLES = r"Given $x_i \in \mathbb{R}^d$, $y_i \in \{-1, 1\}$, $i = 1, \dots, n$, and $C > 0$: "
WEIGHTS = r"Given $c_i > 0$, $i = 1, \dots, n$: "
FORM = r"Given $P \in \mathbb{R}^{d \times d}$, $P \succeq 0$, $q \in \mathbb{R}^d$: "


def unscaled(count):
    """Columns like a year, a share, an income and a price, with a target and a label that depend on them."""
    random = np.random.default_rng(0)
    standard = random.normal(size=(count, 4))
    signal = standard @ [1, -1, 0.5, 1] + random.normal(size=count)
    x = (standard * [10, 0.1, 2e4, 3e5] + [2000, 0.5, 5e4, 1e6]).round(3)
    return x, (1e5 * signal + 3e5).round(), np.where(signal > 1.5, 1, -1)


def assert_optimal(result, value, tolerance=1e-9):
    assert result.status == "optimal"
    assert (result.primal_value, result.dual_value) == pytest.approx((value, value), rel=tolerance)


def test_ridge_whose_weights_cancel_to_the_last_digit_in_the_dual():
    x, y, _ = unscaled(1200)
    w = np.linalg.lstsq(np.vstack([x, np.eye(4)]), np.append(y, np.zeros(4)))[0]
    result = solved("ridge", {"x": x, "y": y, "lambda": 1})
    assert_optimal(result, ((y - x @ w) ** 2).sum() + w @ w)
    assert result.method == "newton" and result.variables["w"] == pytest.approx(w, rel=1e-7)


@pytest.mark.parametrize("penalty", [1, 1e8])
def test_the_lasso_on_an_unscaled_table(penalty):
    x, y, _ = unscaled(1200)
    result = solved("lasso", {"X": x, "y": y, "lambda": penalty})
    used, signs = result.variables["beta"] != 0, np.sign(result.variables["beta"])
    beta = np.zeros(4)
    beta[used] = np.linalg.solve(x.T[used] @ x[:, used], x.T[used] @ y - penalty * signs[used])
    assert (np.sign(beta) == signs).all() and (abs(x.T[~used] @ (y - x @ beta)) < penalty).all()
    assert_optimal(result, ((y - x @ beta) ** 2).sum() / 2 + penalty * abs(beta).sum())
    assert used.all() == (penalty == 1)


@pytest.mark.parametrize("name", ["least-squares-svm", "squared-hinge", "logistic", "soft-margin", "l1-svm"])
def test_classifiers_on_an_unscaled_table(name):
    x, _, y = unscaled(1200)
    spread, v, b = x.std(axis=0), cp.Variable(4), cp.Variable()
    margins, w = cp.multiply(y, (x - x.mean(axis=0)) / spread @ v + b), v / spread
    objective = {
        "least-squares-svm": cp.sum_squares(w) / 2 + cp.sum_squares(1 - margins) / 2,
        "squared-hinge": cp.sum_squares(w) / 2 + cp.sum_squares(cp.pos(1 - margins)),
        "logistic": cp.sum_squares(w) / 2 + cp.sum(cp.logistic(-margins)),
        "soft-margin": cp.sum_squares(w) / 2 + cp.sum(cp.pos(1 - margins)),
        "l1-svm": cp.norm1(w) + cp.sum(cp.pos(1 - margins)),
    }[name]
    assert_optimal(
        solved(name, {"x": x, "y": y, "C": 1, "gamma": 1}), cp.Problem(cp.Minimize(objective)).solve("CLARABEL"), 1e-6
    )


def test_a_gaussian_kernel_that_is_nearly_singular_with_a_large_price():
    x, _, y = unscaled(1200)
    result = solved("soft-margin", {"x": x, "y": y, "C": 10_000}, kernel="rbf", method="smo")
    signed, gram = result.multipliers["alpha"] * y, result.kernel.block(x, x)
    losses = np.maximum(1 - y * (gram @ signed + result.variables["b"]), 0)
    assert_optimal(result, signed @ gram @ signed / 2 + 10_000 * losses.sum())


@pytest.mark.parametrize(("kernel", "method"), [("linear", "clarabel"), ("rbf", "smo")])
def test_the_nu_svm(kernel, method):
    data = overlapping(1200, 4)
    result, reference = (
        solved("nu-svm", data | {"nu": 0.601}, kernel=kernel),
        svm.NuSVC(nu=0.601, kernel=kernel, tol=1e-9),
    )
    assert (result.status, result.method) == ("optimal", method)
    expected = reference.fit(data["x"], data["y"]).decision_function(data["x"])
    assert predict(result, data["x"]).decision / result.variables["rho"] == pytest.approx(expected, abs=1e-3)


def test_a_nu_so_small_that_the_optimum_is_the_origin():
    result = solved("nu-svm", overlapping(600, 3) | {"nu": 0.05})
    assert (result.status, result.primal_value, result.variables["w"].tolist()) == ("optimal", 0, [0, 0, 0])


def test_logistic_regression_with_a_kernel():
    data = overlapping(300, 3) | {"C": 2}
    result = solved("logistic", data, kernel="rbf")
    margins = data["y"] * predict(result, data["x"]).decision
    assert result.multipliers["alpha"] == pytest.approx(2 / (1 + np.exp(margins)))


def test_a_transport_that_costs_nothing():
    costs = 1 - np.eye(40)
    result = solved("transport", {"M": costs, "a": np.arange(1, 41), "b": np.arange(1, 41)})
    assert (result.status, result.primal_value) == ("optimal", 0)
    assert result.variables["P"] == pytest.approx(np.diag(np.arange(1, 41)))


def test_clarabel_gives_the_interval_of_a_bias_and_leads_to_fractions():
    data = {"x": [[0], [4]] * 100, "y": [-1, 1] * 100, "C": 0.001}
    result = solved("soft-margin", data, method="clarabel")
    assert result.intervals["b"] == pytest.approx((-1, -0.6)) and result.variables["b"] == pytest.approx(-0.8)
    assert solved("soft-margin", data, method="clarabel", exact=True).exact.value == Fraction(3, 25)


def curved_problems():
    """One for each conic form, with a constraint or a kink that keeps Newton's method from doing without it."""
    data = overlapping(200, 3)
    x, y, c = data["x"], data["y"], np.linspace(1, 3, 200)
    w, p, t, slack = cp.Variable(3), cp.Variable(200), cp.Variable(), cp.Variable(200, nonneg=True)
    error, margins, square = x @ w - y, cp.multiply(y, x @ w), x.T @ x
    numbers = data | {"X": x, "C": 0.1, "c": c, "P": square, "q": [1, 2, 3]}
    for notes, objective, constraints in [
        (TABLE + r"$$\min_w \|Xw - y\|_2 + C \|w\|_1$$", cp.norm(error) + 0.1 * cp.norm1(w), []),
        (
            TABLE + r"$$\min_w \|Xw - y\|^2 \text{ s.t. } \|w\|^2 \le C$$",
            cp.sum_squares(error),
            [cp.norm(w) <= 0.1**0.5],
        ),
        (SAMPLES + r"$$\min_w \sum_i |w^T x_i - y_i|^3 + \|w\|_1$$", cp.sum(cp.abs(error) ** 3) + cp.norm1(w), []),
        (SAMPLES + r"$$\min_w \sum_i e^{-y_i w^T x_i} + \|w\|_1$$", cp.sum(cp.exp(-margins)) + cp.norm1(w), []),
        (
            SAMPLES + r"$$\min_w \sum_i \log(1 + e^{-y_i w^T x_i}) + \|w\|_1$$",
            cp.sum(cp.logistic(-margins)) + cp.norm1(w),
            [],
        ),
        (
            SAMPLES + r"$$\min_w \log \sum_i e^{-y_i w^T x_i} + C \|w\|_1$$",
            cp.log_sum_exp(-margins) + 0.1 * cp.norm1(w),
            [],
        ),
        (
            WEIGHTS + r"$$\min_p \sum_i (p_i \log p_i - c_i p_i) \text{ s.t. } \sum_i p_i \le 1$$",
            -cp.sum(cp.entr(p)) - c @ p,
            [cp.sum(p) <= 1],
        ),
        (WEIGHTS + r"$$\min_p -\sum_i c_i \log p_i \text{ s.t. } \sum_i p_i \le 1$$", -c @ cp.log(p), [cp.sum(p) <= 1]),
        (
            WEIGHTS + r"$$\min_p -\sum_i c_i \sqrt{p_i} \text{ s.t. } \sum_i p_i \le 1$$",
            -c @ cp.sqrt(p),
            [cp.sum(p) <= 1],
        ),
        (
            WEIGHTS + r"$$\min_p \sum_i c_i / p_i \text{ s.t. } \sum_i p_i \le n, p_i \ge 0$$",
            c @ cp.inv_pos(p),
            [cp.sum(p) <= 200],
        ),
        (FORM + r"$$\min_w q^T w \text{ s.t. } w^T P w \le 1$$", w @ np.arange(1, 4), [cp.quad_form(w, square) <= 1]),
        (
            SAMPLES
            + r"$$\min_{R, a, \xi} R^2 + C \sum_i \xi_i \text{ s.t. } \|x_i - a\|^2 \le R^2 + \xi_i, \xi_i \ge 0$$",
            t + 0.1 * cp.sum(slack),
            [(x**2).sum(axis=1) - 2 * x @ w + cp.sum_squares(w) <= t + slack],
        ),
    ]:
        yield pytest.param(
            notes, numbers, cp.Problem(cp.Minimize(objective), constraints), id=notes.split("$$")[1][:50]
        )


@pytest.mark.parametrize(("notes", "data", "reference"), list(curved_problems()))
def test_each_curved_term_has_its_cone(notes, data, reference):
    result = solved(notes, data, method="clarabel")
    assert result.method == "clarabel"
    assert_optimal(result, reference.solve("CLARABEL"), 1e-5)


@pytest.mark.parametrize("name", ["lasso", "logistic", "nu-svm", TABLE + r"$$\min_w \|Xw - y\|_2 + \|w\|_1$$"])
def test_no_matrix_has_a_row_and_a_column_for_each_sample(name):
    few, many = (
        data | {"X": data["x"], "C": 1, "lambda": 1, "nu": 0.6} for data in (overlapping(200, 3), overlapping(3000, 3))
    )
    solved(name, few)
    tracemalloc.start()
    try:
        assert solved(name, many).status == "optimal"
        assert tracemalloc.get_traced_memory()[1] < 3000**2 * 8 / 4
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("kernel", [None, "rbf"])
def test_a_nu_beyond_twice_the_rarer_class_is_unbounded(kernel):
    x, _, y = unscaled(1200)
    ray = solved("nu-svm", {"x": x, "y": y, "nu": 0.9}, kernel=kernel).witness.direction
    assert (y * ray["b"] >= ray["rho"] - ray["xi"]).all() and min(ray["xi"]) >= 0
    assert ray["xi"].sum() / 1200 < Fraction(9, 10) * ray["rho"]


def test_a_large_linear_program_without_an_optimum_has_a_witness():
    matrix = np.random.default_rng(0).integers(1, 9, (3, 1500))
    weights = solved("linear-program", {"A": matrix, "b": [1, 100, 1], "c": np.ones(1500)}).witness.multipliers
    assert (weights["alpha"] @ matrix == weights["beta"]).all() and min(weights["beta"]) >= 0
    assert weights["alpha"] @ [1, 100, 1] < 0
    witness = solved("linear-program", {"A": matrix - 4, "b": [1, 2, 3], "c": -np.ones(1500)}).witness
    point, ray = witness.variables["x"], witness.direction["x"]
    assert ((matrix - 4) @ point).tolist() == [1, 2, 3] and not ((matrix - 4) @ ray).any()
    assert min(point) >= 0 and min(ray) >= 0 < max(ray)
